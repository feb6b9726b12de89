//! Builds precomputed tables for the Ed25519 keys that are used often, within a memory budget for
//! the whole process. See "Tables" in docs/schemes/ed25519.md.
//!
//! Nothing here waits for a lock. While one thread builds a table the others verify without it, so
//! no thread stalls, and a forked child cannot inherit a lock that is held.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use once_cell::race::OnceBox;
use petrel_base::Error as SchemeError;
use petrel_base::cpu::Backend;
use petrel_base::sha::sha512;
use petrel_base::sha2_lanes::sha512_each;

use super::curve::{AffinePoint, Point};
use super::table::{DIGITS, Table, Term};
use super::{PublicKey, SIGNATURE_BYTES, admitted_halves, kernels, scalar, verdict};

/// A key gets its table at this use. Building one costs what 40 to 70 verifications gain from it,
/// by back end, so the key has by then lost about that much time.
pub(super) const USES_FOR_TABLE: usize = 64;

/// How many items of a batch share an inversion. Their points stay in the L1 cache.
const GROUP: usize = 64;

/// The entries for S and for k.
type Terms<'a> = [[Term<'a>; DIGITS]; 2];
const NO_TERMS: Terms<'static> = [[Term::IDENTITY; DIGITS]; 2];

/// How many more keys may have a table. Each takes 384 KiB, so 64 take 24 MiB.
static BUDGET: AtomicUsize = AtomicUsize::new(64);

/// The table of the base point B, which is built with the first key's and then kept.
static BASE_TABLE: OnceBox<Table> = OnceBox::new();

/// A public key for any number of verifications. Clones share its count of uses and its table.
#[derive(Clone)]
pub struct PreparedKey(Arc<Shared>);

struct Shared {
    key: PublicKey,
    uses: AtomicUsize,
    tables: OnceBox<Tables>,
    budget: &'static AtomicUsize,
}

impl PreparedKey {
    /// Starts the count of the key's uses. No table is built yet.
    pub fn new(key: PublicKey) -> Self {
        Self::with_budget(key, &BUDGET)
    }

    pub(super) fn with_budget(key: PublicKey, budget: &'static AtomicUsize) -> Self {
        Self(Arc::new(Shared { key, uses: AtomicUsize::new(0), tables: OnceBox::new(), budget }))
    }

    /// Gives the verdict of [`PublicKey::verify`].
    pub fn verify(
        &self,
        message: &[u8],
        signature: &[u8; SIGNATURE_BYTES],
    ) -> Result<(), SchemeError> {
        let key = &self.0.key;
        let Some(tables) = self.tables_for(1) else { return key.verify(message, signature) };
        let (r, s) = admitted_halves(signature)?;
        let mut terms = NO_TERMS;
        tables.list_terms(s, || sha512(&key.0.hashed_parts(message, signature)), &mut terms);
        let sum = kernels::sum(Backend::detect(), terms.as_flattened());
        verdict(sum.to_affine().encode() == *r)
    }

    /// The verdict of [`verify`](Self::verify) on each message and signature.
    ///
    /// Each equation is evaluated on its own, and only the hashing and the inversion are shared. A
    /// random linear combination would be no faster than the tables, and could miss a torsion part.
    pub fn verify_batch(
        &self,
        items: &[(&[u8], &[u8; SIGNATURE_BYTES])],
    ) -> Vec<Result<(), SchemeError>> {
        let key = &self.0.key;
        let Some(tables) = self.tables_for(items.len()) else {
            return items.iter().map(|(message, half)| key.verify(message, half)).collect();
        };
        let mut verdicts = Vec::with_capacity(items.len());
        for group in items.chunks(GROUP) {
            tables.verify_group(key, group, &mut verdicts);
        }
        verdicts
    }

    /// Adds `uses` to the key's count, and returns its tables if it has them or is now due them.
    pub(super) fn tables_for(&self, uses: usize) -> Option<&Tables> {
        let Shared { key, uses: count, tables, budget } = &*self.0;
        if let Some(tables) = tables.get() {
            return Some(tables);
        }
        // Only the call that takes the count to `USES_FOR_TABLE` builds the tables.
        let missing = USES_FOR_TABLE.saturating_sub(count.fetch_add(uses, Relaxed));
        if !(1..=uses).contains(&missing) {
            return None;
        }
        let built = tables.get_or_try_init(|| Tables::new(key, budget).map(Box::new).ok_or(()));
        // If the budget or the memory has run out, the count restarts, so that the key tries again
        // later.
        built.inspect_err(|()| count.store(0, Relaxed)).ok()
    }
}

impl fmt::Debug for PreparedKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PreparedKey").field(&self.0.key).finish()
    }
}

/// The multiples of B and of one key's −A.
pub(super) struct Tables {
    base: &'static Table,
    minus_key: Table,
    _share: BudgetShare,
}

impl Tables {
    fn new(key: &PublicKey, budget: &'static AtomicUsize) -> Option<Self> {
        let share = BudgetShare::take(budget)?;
        // The table of B is never freed, so it is built only once the key's own table exists.
        let minus_key = Table::new(AffinePoint::decode_negative(&key.0.encoding)?)?;
        let base = BASE_TABLE
            .get_or_try_init(|| Table::new(AffinePoint::BASE).map(Box::new).ok_or(()))
            .ok()?;
        Some(Self { base, minus_key, _share: share })
    }

    /// Lists the terms of S·B − k·A, where k is `digest` modulo ℓ. That is computed while the
    /// entries for S are fetched.
    fn list_terms<'a>(
        &'a self,
        s: &[u8; 32],
        digest: impl FnOnce() -> [u8; 64],
        [of_s, of_k]: &mut Terms<'a>,
    ) {
        self.base.list_terms(s, of_s);
        self.minus_key.list_terms(&scalar::reduce(&digest()), of_k);
    }

    /// Appends the verdicts on up to [`GROUP`] items.
    fn verify_group(
        &self,
        key: &PublicKey,
        items: &[(&[u8], &[u8; SIGNATURE_BYTES])],
        verdicts: &mut Vec<Result<(), SchemeError>>,
    ) {
        let backend = Backend::detect();
        let hashed: Vec<_> =
            items.iter().map(|(message, half)| key.0.hashed_parts(message, half)).collect();
        let digests = sha512_each(backend, &hashed);
        // The entries for one item are fetched while those of the item before it are summed. An
        // item that is refused already sums stale terms, and its point is not looked at.
        let (mut terms, mut points) = ([NO_TERMS; 2], Vec::with_capacity(items.len()));
        for index in 0..=items.len() {
            if let Some(Ok((_, s))) = items.get(index).map(|(_, half)| admitted_halves(half)) {
                self.list_terms(s, || digests[index], &mut terms[index % 2]);
            }
            if index > 0 {
                points.push(kernels::sum(backend, terms[(index - 1) % 2].as_flattened()));
            }
        }
        let mut affine = vec![AffinePoint::IDENTITY; points.len()];
        Point::all_to_affine(&points, &mut affine);
        for ((_, half), point) in items.iter().zip(affine) {
            verdicts.push(admitted_halves(half).and_then(|(r, _)| verdict(*r == point.encode())));
        }
    }
}

/// One table's place in the budget, which is given back on drop.
struct BudgetShare(&'static AtomicUsize);

impl BudgetShare {
    fn take(budget: &'static AtomicUsize) -> Option<Self> {
        budget.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).ok()?;
        Some(Self(budget))
    }
}

impl Drop for BudgetShare {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}
