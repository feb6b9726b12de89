//! Faults that tests plant in the real decoder, and counts of its rare branches.

use std::cell::{Cell, RefCell};
use std::vec::Vec;

use crate::matrix::Secret;
use crate::trits::{Block, Vector};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fault {
    /// ℓ and g are what plain Prange decoding would give on average.
    NoProposals,
    SkipAcceptV,
    SkipAcceptU,
    /// The V-step's non-zero values favour the low positions.
    UnevenPositions,
    /// u is negated after the U-step.
    Glitch,
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    RejectedV,
    RejectedU,
    RankTooLow,
    ProposedV,
    ProposedU,
    FreedPositions,
}

pub(super) type Counts = [usize; 6];

std::thread_local! {
    static PLANTED: RefCell<Vec<Fault>> = const { RefCell::new(Vec::new()) };
    static COUNTS: Cell<Counts> = const { Cell::new([0; 6]) };
}

/// Runs `test` with `faults`, and returns its result and how often each [`Event`] happened.
pub(super) fn with<T>(faults: &[Fault], test: impl FnOnce() -> T) -> (T, Counts) {
    PLANTED.set(faults.to_vec());
    COUNTS.take();
    let result = test();
    PLANTED.take();
    (result, COUNTS.take())
}

fn planted(fault: Fault) -> bool {
    PLANTED.with_borrow(|faults| faults.contains(&fault))
}

pub(super) fn count(event: Event) {
    let mut counts = COUNTS.get();
    counts[event as usize] += 1;
    COUNTS.set(counts);
}

pub(super) fn proposal(event: Event, proposed: usize, naive: usize) -> usize {
    count(event);
    if planted(Fault::NoProposals) { naive } else { proposed }
}

pub(super) fn verdict(accepted: bool, skip: Fault, rejection: Event) -> bool {
    let accepted = accepted || planted(skip);
    if !accepted {
        count(rejection);
    }
    accepted
}

pub(super) fn uneven(fixed: &mut [u16]) {
    if planted(Fault::UnevenPositions) {
        fixed.sort_unstable();
    }
}

pub(super) fn glitch(mut u: Secret<Block>) -> Secret<Block> {
    if planted(Fault::Glitch) {
        u.update(64, |_, word| -word);
    }
    u
}
