//! A counter in NOR flash that never falls, whenever the power fails.
//!
//! Two pages hold records, each a value and its complement, and the counter is the greatest.
//! Writing only clears bits and erasing only sets them, so a record that is cut short in either
//! has a bit set in both halves, and is ignored. The page with the greatest is never erased.

use core::fmt;

use embedded_storage::nor_flash::NorFlash;

/// A multiple of the read and write sizes of internal flash. The second half stays erased.
const RECORD_BYTES: usize = 32;
const ERASED: Record = [0xff; RECORD_BYTES];

type Record = [u8; RECORD_BYTES];

/// The flash failed, or did not keep what was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CounterFault;

/// The counter of the newest image that has booted. It is 0 while its pages are erased.
#[derive(Debug)]
pub struct RollbackCounter<F> {
    flash: F,
    pages: [u32; 2],
}

/// What a page holds.
struct Survey {
    greatest: Option<u64>,
    first_erased: Option<u32>,
}

impl<F: NorFlash> RollbackCounter<F> {
    /// Uses the two erase pages from `base` on, which nothing else may write.
    pub fn new(flash: F, base: u32) -> Self {
        const {
            assert!(RECORD_BYTES.is_multiple_of(F::READ_SIZE));
            assert!(RECORD_BYTES.is_multiple_of(F::WRITE_SIZE));
            assert!(F::ERASE_SIZE.is_multiple_of(RECORD_BYTES));
        }
        Self { flash, pages: [base, base.saturating_add(F::ERASE_SIZE as u32)] }
    }

    /// The counter's value.
    ///
    /// # Errors
    /// If the flash cannot be read.
    pub fn read(&mut self) -> Result<u64, CounterFault> {
        let [first, second] = self.pages;
        Ok(self.survey(first)?.greatest.max(self.survey(second)?.greatest).unwrap_or(0))
    }

    /// Makes the counter at least `value`. It writes nothing if that holds already.
    ///
    /// # Errors
    /// If the flash fails. The counter then has its old value or the new one.
    pub fn raise(&mut self, value: u64) -> Result<(), CounterFault> {
        let [first, second] = self.pages;
        let (current, spare) = match (self.survey(first)?, self.survey(second)?) {
            (low, high) if low.greatest < high.greatest => (high, first),
            (high, _) => (high, second),
        };
        if current.greatest.unwrap_or(0) >= value {
            return Ok(());
        }
        if current.first_erased.is_none() {
            self.flash.erase(spare, spare + F::ERASE_SIZE as u32).map_err(|_| CounterFault)?;
        }
        let address = current.first_erased.unwrap_or(spare);
        self.flash.write(address, &encode(value)).map_err(|_| CounterFault)?;
        if self.record(address)? == encode(value) { Ok(()) } else { Err(CounterFault) }
    }

    fn survey(&mut self, page: u32) -> Result<Survey, CounterFault> {
        let end = page.checked_add(F::ERASE_SIZE as u32).ok_or(CounterFault)?;
        let mut survey = Survey { greatest: None, first_erased: None };
        for address in (page..end).step_by(RECORD_BYTES) {
            match self.record(address)? {
                ERASED => _ = survey.first_erased.get_or_insert(address),
                record => survey.greatest = survey.greatest.max(decode(&record)),
            }
        }
        Ok(survey)
    }

    fn record(&mut self, address: u32) -> Result<Record, CounterFault> {
        let mut record = ERASED;
        self.flash.read(address, &mut record).map_err(|_| CounterFault)?;
        Ok(record)
    }
}

fn encode(value: u64) -> Record {
    let mut record = ERASED;
    record[..8].copy_from_slice(&value.to_le_bytes());
    record[8..16].copy_from_slice(&(!value).to_le_bytes());
    record
}

fn decode(record: &Record) -> Option<u64> {
    let words = record.as_chunks().0;
    let (value, complement) = (u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]));
    (value == !complement).then_some(value)
}

impl fmt::Display for CounterFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the rollback counter's flash failed")
    }
}

impl core::error::Error for CounterFault {}
