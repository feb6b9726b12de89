//! Searches every state that the rollback counter's code can bring a small flash into.
//!
//! A state is the content of two pages, and the floor: the greatest value that a finished raise has
//! stored. The code only compares values, so a few of them are enough.

use std::collections::{HashSet, VecDeque};
use std::hash::{Hash, Hasher};
use std::ops::Range;

use petrel_core::device::{Counter, CounterFault, CounterFlash};

const RECORD_BYTES: usize = 32;
const MOST_SLOTS: usize = 6;
const MARK: &[u8] = b"PetCount";

/// The place of one record, which is one word of the flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Word {
    Erased,
    /// It reads as erased, but a write to it fails.
    Refusing,
    Garbled,
    Unreadable,
    Marked(u8),
    /// A record of version 0.1.0, or one that was torn before its mark.
    Unmarked(u8),
    /// A torn record that reads well, until at some time it becomes unreadable.
    Weak(u8),
}
use Word::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct State {
    words: [Word; MOST_SLOTS],
    floor: u8,
    /// How many more times the power may fail. `None` is any number.
    cuts_left: Option<u8>,
}

// Hashing one number is several times as fast as hashing each field.
impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let code = |word| match word {
            Erased => 0,
            Refusing => 1,
            Garbled => 2,
            Unreadable => 3,
            Marked(value) => 4 + value,
            Unmarked(value) => 8 + value,
            Weak(value) => 12 + value,
        };
        let codes = self.words.into_iter().map(code);
        hasher.write_u32(codes.fold(self.floor.into(), |all, code| all << 4 | u32::from(code)));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Change {
    Write(usize, Word),
    /// The erasure of the page that starts at this slot.
    Erase(usize),
}

/// A fault in the driver or the algorithm, which the search must find.
#[derive(Clone, Copy, PartialEq)]
enum Planted {
    ReadErrorsPassForErased,
    ErasureSparesTheLastSlot,
    /// No record can be added to a page that has one.
    OnlyTheFirstSlotIsWritten,
    /// The algorithm of version 0.1.0, which appended to both pages.
    Appending,
}

#[derive(Clone, Copy)]
struct Model {
    page_slots: usize,
    greatest_value: u8,
    /// Whether any set of words may fail to read in any call. That covers words that are torn so
    /// that they never read, or read only once, as garbled and whole words whose reads fail.
    /// Otherwise those are kinds of their own, and no read may give an error.
    reads_fail: bool,
    has_weak_words: bool,
    planted: Option<Planted>,
}

/// The flash during one call. It notes each change, and the words before it.
struct Flash {
    model: Model,
    words: [Word; MOST_SLOTS],
    /// A bit for each slot whose reads fail until it is changed.
    failing: u32,
    changes: Vec<([Word; MOST_SLOTS], Change)>,
}

impl Flash {
    fn counter(&mut self) -> Counter<&mut Self> {
        let page_bytes = self.model.page_slots * RECORD_BYTES;
        Counter::new(self, page_bytes, RECORD_BYTES).unwrap()
    }

    fn value(&mut self) -> Result<u64, CounterFault> {
        if self.model.planted == Some(Planted::Appending) {
            return Ok(self.appended_pages()?[1].greatest.unwrap_or(0).into());
        }
        self.counter().read()
    }

    fn raise(&mut self, value: u8) -> Result<(), CounterFault> {
        if self.model.planted == Some(Planted::Appending) {
            return self.raise_by_appending(value);
        }
        self.counter().raise(value.into())
    }

    fn word(&self, slot: usize) -> Word {
        if self.failing >> slot & 1 == 1 { Unreadable } else { self.words[slot] }
    }
}

/// A page as version 0.1.0 saw it.
struct AppendedPage {
    /// Its slots after the last that is in use.
    free: Range<usize>,
    greatest: Option<u8>,
    is_readable: bool,
}

impl Flash {
    /// Both pages, in the order in which version 0.1.0 changed them.
    fn appended_pages(&self) -> Result<[AppendedPage; 2], CounterFault> {
        let mut pages = [0, self.model.page_slots].map(|start| {
            let free = start..start + self.model.page_slots;
            let mut page = AppendedPage { free, greatest: None, is_readable: true };
            for slot in page.free.clone() {
                match self.word(slot) {
                    Erased | Refusing => {}
                    Unreadable => page.is_readable = false,
                    Garbled => page.free.start = slot + 1,
                    Marked(value) | Unmarked(value) | Weak(value) => {
                        page.free.start = slot + 1;
                        page.greatest = page.greatest.max(Some(value));
                    }
                }
            }
            page
        });
        let is_unused = pages.iter().all(|page| page.greatest.is_none());
        if !pages[1].is_readable && (!pages[0].is_readable || is_unused) {
            return Err(CounterFault);
        }
        pages.sort_by_key(|page| (page.greatest, page.is_readable));
        Ok(pages)
    }

    fn raise_by_appending(mut self: &mut Self, value: u8) -> Result<(), CounterFault> {
        let pages = self.appended_pages()?;
        let old = pages[1].greatest;
        let new = old.unwrap_or(0).max(value);
        let record = [new; RECORD_BYTES];
        for page in pages.into_iter().filter(|page| page.greatest.unwrap_or(0) < new) {
            let can_append = !page.free.is_empty() && page.is_readable && page.greatest == old;
            if !can_append || self.write(page.free.start * RECORD_BYTES, &record).is_err() {
                let start = (page.free.end - self.model.page_slots) * RECORD_BYTES;
                self.erase(start)?;
                self.write(start, &record)?;
            }
        }
        Ok(())
    }
}

impl CounterFlash for &mut Flash {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), CounterFault> {
        let word = self.word(offset / RECORD_BYTES);
        buffer.fill(if word == Garbled { 0xa5 } else { 0xff });
        if let Marked(value) | Weak(value) | Unmarked(value) = word {
            buffer[..8].copy_from_slice(&u64::from(value).to_le_bytes());
            buffer[8..16].copy_from_slice(&(!u64::from(value)).to_le_bytes());
        }
        if let Marked(_) | Weak(_) = word {
            buffer[16..24].copy_from_slice(MARK);
        }
        let is_silent = self.model.planted == Some(Planted::ReadErrorsPassForErased);
        if word == Unreadable && !is_silent { Err(CounterFault) } else { Ok(()) }
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), CounterFault> {
        let slot = offset / RECORD_BYTES;
        assert!(matches!(self.words[slot], Erased | Refusing), "written twice: {:?}", self.words);
        let is_barred = self.model.planted == Some(Planted::OnlyTheFirstSlotIsWritten)
            && !slot.is_multiple_of(self.model.page_slots);
        if self.words[slot] == Refusing || is_barred {
            return Err(CounterFault);
        }
        let word = if &bytes[16..24] == MARK { Marked(bytes[0]) } else { Unmarked(bytes[0]) };
        self.changes.push((self.words, Change::Write(slot, word)));
        self.words[slot] = word;
        self.failing &= !(1 << slot);
        Ok(())
    }

    fn erase(&mut self, offset: usize) -> Result<(), CounterFault> {
        let start = offset / RECORD_BYTES;
        let spared = usize::from(self.model.planted == Some(Planted::ErasureSparesTheLastSlot));
        self.changes.push((self.words, Change::Erase(start)));
        for slot in start..start + self.model.page_slots - spared {
            self.words[slot] = Erased;
            self.failing &= !(1 << slot);
        }
        Ok(())
    }
}

impl Model {
    const fn failing_reads(page_slots: usize) -> Self {
        Self {
            page_slots,
            greatest_value: 3,
            reads_fail: true,
            has_weak_words: false,
            planted: None,
        }
    }

    const fn cuts_alone(page_slots: usize) -> Self {
        Self { reads_fail: false, ..Self::failing_reads(page_slots) }
    }

    fn state(self, pages: [&[Word]; 2], floor: u8, cuts_left: Option<u8>) -> State {
        let mut words = [Erased; MOST_SLOTS];
        for (index, page) in pages.into_iter().enumerate() {
            words[index * self.page_slots..][..page.len()].copy_from_slice(page);
        }
        State { words, floor, cuts_left }
    }

    /// Erased pages, and what version 0.1.0 left with one copy or two in pages of each fullness.
    fn every_start(self) -> Vec<State> {
        let mut starts = vec![self.state([&[], &[]], 0, None)];
        let floor = self.greatest_value - 1;
        let full = vec![Unmarked(floor - 1); self.page_slots];
        for older in 0..self.page_slots {
            let page = &[&full[..older], &[Unmarked(floor)]].concat()[..];
            for pages in [[page, &[]], [page, page], [page, &full], [&full, page]] {
                starts.push(self.state(pages, floor, None));
            }
        }
        starts
    }

    /// What a power cut can leave of a word that holds `record` before or after its change.
    fn tears(self, record: Word) -> Vec<Word> {
        let mut tears = vec![Erased, Refusing, Garbled];
        tears.extend((!self.reads_fail).then_some(Unreadable));
        tears.extend((!tears.contains(&record)).then_some(record));
        if let Marked(value) = record {
            tears.push(Unmarked(value));
            tears.extend(self.has_weak_words.then_some(Weak(value)));
        }
        tears
    }

    /// Every content that a power cut during `change` can leave.
    fn after_cut(self, before: [Word; MOST_SLOTS], change: Change) -> Vec<[Word; MOST_SLOTS]> {
        let torn: Vec<_> = match change {
            Change::Write(slot, record) => vec![(slot, record)],
            Change::Erase(start) => {
                (start..start + self.page_slots).map(|at| (at, before[at])).collect()
            }
        };
        torn.into_iter().fold(vec![before], |contents, (slot, record)| {
            let tears = self.tears(record);
            let with = |mut words: [Word; MOST_SLOTS], tear| {
                words[slot] = tear;
                words
            };
            contents
                .iter()
                .flat_map(|&words| tears.iter().map(move |&it| with(words, it)))
                .collect()
        })
    }

    /// Returns how many states can be reached from `starts`, or the first that breaks a promise.
    fn search(self, starts: Vec<State>) -> Result<usize, String> {
        let mut seen: HashSet<State> = starts.iter().copied().collect();
        let (mut waiting, mut cut_already) = (VecDeque::from(starts), HashSet::new());
        let failing_sets = if self.reads_fail { 1 << (2 * self.page_slots) } else { 1 };
        while let Some(state) = waiting.pop_front() {
            let mut reach = |next| waiting.extend(seen.insert(next).then_some(next));
            for slot in (0..MOST_SLOTS).filter(|&slot| matches!(state.words[slot], Weak(_))) {
                let mut faded = state;
                faded.words[slot] = Unreadable;
                reach(faded);
            }
            for failing in 0..failing_sets {
                let flash = || Flash { model: self, words: state.words, failing, changes: vec![] };
                let shown = match flash().value() {
                    Ok(value) if value >= state.floor.into() => value as u8,
                    Err(CounterFault) if self.reads_fail => 0,
                    wrong => return Err(format!("{wrong:?} in {state:?}, failing {failing:06b}")),
                };
                // A lower value has the same effect as the one that shows.
                for value in shown..=self.greatest_value {
                    let mut flash = flash();
                    let floor = match flash.raise(value) {
                        Ok(()) => value.max(state.floor),
                        Err(CounterFault) if self.reads_fail => state.floor,
                        Err(CounterFault) => return Err(format!("no raise in {state:?}")),
                    };
                    reach(State { words: flash.words, floor, ..state });
                    if state.cuts_left == Some(0) {
                        continue;
                    }
                    let cuts_left = state.cuts_left.map(|cuts| cuts - 1);
                    for (words, change) in flash.changes {
                        let cut = State { words, cuts_left, ..state };
                        if cut_already.insert((cut, change)) {
                            let contents = self.after_cut(words, change).into_iter();
                            contents.for_each(|words| reach(State { words, ..cut }));
                        }
                    }
                }
            }
        }
        Ok(seen.len())
    }

    /// Both pages as a finished raise leaves them.
    fn raised(self, cuts_left: Option<u8>) -> Vec<State> {
        vec![self.state([&[Marked(1)], &[Marked(1)]], 1, cuts_left)]
    }
}

#[track_caller]
fn holds(model: Model, starts: Vec<State>) {
    let states = model.search(starts).unwrap();
    println!("{} slots a page: {states} states", model.page_slots);
    assert!(states > 20);
}

#[test]
fn no_cuts_and_no_failing_reads_make_it_fall() {
    for model in [1, 2].map(Model::failing_reads) {
        holds(model, model.every_start());
    }
}

#[test]
#[ignore = "takes most of a minute"]
fn heavy_nor_do_they_with_three_records_a_page() {
    let model = Model { greatest_value: 2, ..Model::failing_reads(3) };
    holds(model, model.every_start());
}

#[test]
fn once_it_has_been_raised_no_number_of_cuts_stops_it() {
    for model in [1, 2].map(Model::cuts_alone) {
        holds(model, model.raised(None));
    }
}

#[test]
#[ignore = "takes several seconds"]
fn heavy_nor_does_any_with_three_records_a_page() {
    let model = Model { greatest_value: 2, ..Model::cuts_alone(3) };
    holds(model, model.raised(None));
}

#[test]
fn nor_do_two_cuts_whose_words_read_well_at_first() {
    let model = Model { has_weak_words: true, ..Model::cuts_alone(3) };
    holds(model, model.raised(Some(2)));
}

#[test]
fn nor_does_a_cut_in_the_first_raise_if_a_page_has_two_free_slots() {
    let model = Model { has_weak_words: true, ..Model::cuts_alone(3) };
    let old: &[Word] = &[Unmarked(1)];
    for (pages, floor) in [([&[][..], &[]], 0), ([old, &[]], 1), ([old, old], 1)] {
        holds(model, vec![model.state(pages, floor, Some(1))]);
    }
}

#[test]
fn the_search_finds_that_the_counter_of_version_0_1_0_falls() {
    for model in [1, 2, 3].map(Model::failing_reads) {
        let model = Model { planted: Some(Planted::Appending), ..model };
        let start = model.state([&[Unmarked(1)], &[Unmarked(1)]], 1, None);
        assert!(model.search(vec![start]).unwrap_err().starts_with("Ok("));
    }
}

#[test]
fn the_search_finds_planted_faults() {
    for fault in [Planted::ReadErrorsPassForErased, Planted::ErasureSparesTheLastSlot] {
        let model = Model { planted: Some(fault), ..Model::failing_reads(2) };
        assert!(model.search(model.raised(None)).unwrap_err().starts_with("Ok("));
    }
    let planted = Some(Planted::OnlyTheFirstSlotIsWritten);
    let model = Model { planted, has_weak_words: true, ..Model::cuts_alone(3) };
    assert!(model.search(model.raised(Some(2))).unwrap_err().starts_with("Err("));
}
