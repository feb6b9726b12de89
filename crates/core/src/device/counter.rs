//! A rollback counter in flash, which gives an error and never a value below that of a raise that
//! has finished. See "The counter" in docs/firmware.md, and the records in docs/spec/formats.md.
//!
//! A raise erases and rewrites each of two pages in turn. So when it has finished, no lower record
//! is left anywhere, and any one record that can be read is enough. Appending would save erasures,
//! but a torn erasure can take a page back to any earlier content.
//!
//! Version 0.1.0 did append. Its records lack the mark that ours have, and they count only if no
//! greater one can be hidden in a word that fails to read.

use core::fmt;

/// The shortest record.
const MIN_RECORD_BYTES: usize = 32;
const MAX_RECORD_BYTES: usize = 512;
/// Follows the value and its complement in a record that is erased before the counter passes it.
const MARK: [u8; 8] = *b"PetCount";

/// The flash failed, or did not keep what was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CounterFault;

/// Two erase pages, which nothing else may write. Offsets count from the start of the first.
///
/// Offsets and lengths are whole words, and buffers are aligned to 8 bytes. Erased flash must read
/// as 0xFF or as 0x00. Each method fails if the flash does.
#[allow(clippy::missing_errors_doc, reason = "they are stated once, above")]
pub trait CounterFlash {
    /// Fills `buffer`. An ECC error must come back as an error, and not as a bus fault.
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), CounterFault>;
    /// Programs words that read as erased. It may refuse one that an earlier write has torn.
    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), CounterFault>;
    /// Erases the page that starts at `offset`.
    fn erase(&mut self, offset: usize) -> Result<(), CounterFault>;
}

/// The rollback counter: the lowest counter that an image may have. It is 0 while both pages are
/// erased.
#[derive(Debug)]
pub struct Counter<F> {
    flash: F,
    page_bytes: usize,
    record_bytes: usize,
}

/// What the place of one record holds.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Erased,
    /// The read failed, or gave a marked record that is damaged, as it may on flash without ECC.
    Unreadable,
    /// Bytes that are no record, as a power cut leaves them.
    Torn,
    Unmarked,
    Marked,
}

/// What a page holds.
#[derive(Clone, Copy)]
struct Page {
    start: usize,
    /// The greatest value among its records.
    greatest: Option<u64>,
    has_mark: bool,
    /// The greatest marked value in a slot that [`Page::may_hide_a_record`] always covers. That is
    /// every slot but the last of several.
    anchor: Option<u64>,
    /// The greatest unmarked value in a slot that is certainly covered too.
    inherited: Option<u64>,
    /// Its value, if it starts with a marked record, and has only that record and erased slots.
    settled: Option<u64>,
    /// Whether a slot is unreadable, other than a last one that follows an erased one. Version
    /// 0.1.0 filled the slots in order, so it stored nothing there.
    may_hide_a_record: bool,
    /// The first slot after all those in use, not counting the last.
    free: usize,
    is_last_erased: bool,
}

impl Page {
    /// Of two pages, the one with the lower rank may be erased first.
    #[inline(never)]
    fn rank(&self) -> [Option<u64>; 4] {
        let value = if self.anchor.is_some() { self.greatest } else { self.inherited };
        [self.anchor, value, Some(self.has_mark.into()), self.settled]
    }

    fn is_settled_on(&self, value: u64) -> bool {
        self.settled == Some(value)
    }
}

#[repr(align(8))]
struct Buffer([u8; MAX_RECORD_BYTES]);

impl<F: CounterFlash> Counter<F> {
    /// Makes a counter over `flash`, whose smallest unit of reading and writing is `word_bytes`.
    /// Returns `None` unless that is a power of two up to 512, and `page_bytes` is a multiple of it
    /// and of 32.
    pub fn new(flash: F, page_bytes: usize, word_bytes: usize) -> Option<Self> {
        let record_bytes = word_bytes.max(MIN_RECORD_BYTES);
        let is_valid = word_bytes.is_power_of_two()
            && record_bytes <= page_bytes.min(MAX_RECORD_BYTES)
            && page_bytes.is_multiple_of(record_bytes)
            && page_bytes <= usize::MAX / 2;
        is_valid.then_some(Self { flash, page_bytes, record_bytes })
    }

    /// The counter's value. It writes nothing.
    ///
    /// It is never below that of a raise that has finished. The value of a raise that was cut off
    /// may show, and later give way to the old one.
    ///
    /// # Errors
    /// If reads fail that may hide a greater value.
    pub fn read(&mut self) -> Result<u64, CounterFault> {
        value_of(&self.scan_pages())
    }

    /// Makes the counter at least `value`. It writes nothing if both pages hold that already, and
    /// otherwise erases each page at most once.
    ///
    /// # Errors
    /// If the flash fails. The counter then has its old value or the new one.
    pub fn raise(&mut self, value: u64) -> Result<(), CounterFault> {
        let pages = self.scan_pages();
        let new = value_of(&pages)?.max(value);
        let is_second_spare = usize::from(pages[1].rank() <= pages[0].rank());
        let (spare, keeper) = (&pages[is_second_spare], &pages[1 - is_second_spare]);
        if !spare.is_settled_on(new) {
            let is_anchored = self.append(keeper, new) || keeper.anchor.is_some();
            // Without an anchor, the other page may be the only one whose loss would show.
            if !is_anchored && spare.may_hide_a_record {
                return Err(CounterFault);
            }
            self.rewrite(spare, new)?;
        } else if !keeper.is_settled_on(new) {
            self.append(spare, new);
        }
        if keeper.is_settled_on(new) { Ok(()) } else { self.rewrite(keeper, new) }
    }

    /// Adds a record to the page that will hold the counter alone, if there is room, since what it
    /// has may be torn and only read well for now. Returns whether the page has gained an anchor.
    fn append(&mut self, page: &Page, value: u64) -> bool {
        let last = page.start + self.page_bytes - self.record_bytes;
        // The first marked record goes into the last slot, where a torn word is not a fault.
        let is_first = !page.has_mark && page.is_last_erased;
        if is_first {
            _ = self.store(last, value);
        }
        // A write can fail, since a torn word may look erased until it is written.
        let mut slots = (page.free..last).step_by(self.record_bytes);
        let is_stored = slots.any(|offset| self.store(offset, value).is_ok());
        if !is_stored && !is_first && page.is_last_erased {
            _ = self.store(last, value);
        }
        is_stored
    }

    #[inline(never)]
    fn rewrite(&mut self, page: &Page, value: u64) -> Result<(), CounterFault> {
        self.flash.erase(page.start)?;
        self.store(page.start, value)
    }

    fn scan_pages(&mut self) -> [Page; 2] {
        [self.scan_page(0), self.scan_page(self.page_bytes)]
    }

    fn scan_page(&mut self, start: usize) -> Page {
        let mut page = Page {
            start,
            greatest: None,
            has_mark: false,
            anchor: None,
            inherited: None,
            settled: None,
            may_hide_a_record: false,
            free: start,
            is_last_erased: false,
        };
        let buffer = &mut Buffer([0; MAX_RECORD_BYTES]).0[..self.record_bytes];
        let last = start + self.page_bytes - self.record_bytes;
        let mut latest = Slot::Erased;
        let mut offset = start;
        while offset <= last {
            let (slot, value) = self.read_slot(offset, buffer);
            let is_last_of_several = offset == last && offset != start;
            let previous = core::mem::replace(&mut latest, slot);
            match slot {
                Slot::Erased => page.is_last_erased = offset == last,
                Slot::Unreadable => {
                    page.may_hide_a_record |= !is_last_of_several || previous != Slot::Erased;
                }
                Slot::Torn => {}
                Slot::Unmarked => {
                    keep_greater(&mut page.greatest, value);
                    let may_follow_a_gap = matches!(previous, Slot::Erased | Slot::Unreadable);
                    if !is_last_of_several || !may_follow_a_gap {
                        keep_greater(&mut page.inherited, value);
                    }
                }
                Slot::Marked => {
                    page.has_mark = true;
                    keep_greater(&mut page.greatest, value);
                    if !is_last_of_several {
                        keep_greater(&mut page.anchor, value);
                    }
                }
            }
            if slot != Slot::Erased {
                let is_settled =
                    slot == Slot::Marked && (offset == start || page.is_settled_on(value));
                page.settled = is_settled.then_some(value);
                if offset != last {
                    page.free = offset + self.record_bytes;
                }
            }
            offset += self.record_bytes;
        }
        page
    }

    /// What the slot at `offset` holds, and its value if that is a record.
    #[inline(never)]
    fn read_slot(&mut self, offset: usize, buffer: &mut [u8]) -> (Slot, u64) {
        self.flash.read(offset, buffer).map_or((Slot::Unreadable, 0), |()| decode(buffer))
    }

    /// Writes a record, and reads it back.
    fn store(&mut self, offset: usize, value: u64) -> Result<(), CounterFault> {
        let record = &mut Buffer([0xff; MAX_RECORD_BYTES]).0[..self.record_bytes];
        let fields = [value.to_le_bytes(), (!value).to_le_bytes(), MARK];
        record[..24].copy_from_slice(fields.as_flattened());
        self.flash.write(offset, record)?;
        record.fill(0);
        (self.read_slot(offset, record) == (Slot::Marked, value)).then_some(()).ok_or(CounterFault)
    }
}

/// The counter's value. Beside a page with a mark, one without has nothing newer that is whole.
fn value_of(pages: &[Page; 2]) -> Result<u64, CounterFault> {
    let has_mark = pages.iter().any(|page| page.has_mark);
    if !has_mark && pages.iter().any(|page| page.may_hide_a_record) {
        return Err(CounterFault);
    }
    let counted = pages.iter().filter(|page| page.has_mark == has_mark);
    Ok(counted.fold(0, |value, page| value.max(page.greatest.unwrap_or(0))))
}

#[inline(never)]
fn keep_greater(greatest: &mut Option<u64>, value: u64) {
    *greatest = Some(value.max(greatest.unwrap_or(0)));
}

/// A slot counts as erased if its value and complement are. If the rest spoils a write, reading it
/// back shows that.
fn decode(record: &[u8]) -> (Slot, u64) {
    let [value, complement, mark, ..] = record.as_chunks().0 else { return (Slot::Torn, 0) };
    let (value, complement) = (u64::from_le_bytes(*value), u64::from_le_bytes(*complement));
    let slot = match (value == !complement, *mark == MARK) {
        _ if matches!((value, complement), (0, 0) | (u64::MAX, u64::MAX)) => Slot::Erased,
        (false, true) => Slot::Unreadable,
        (false, false) => Slot::Torn,
        (true, true) => Slot::Marked,
        (true, false) => Slot::Unmarked,
    };
    (slot, value)
}

impl fmt::Display for CounterFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the rollback counter's flash failed")
    }
}

impl core::error::Error for CounterFault {}
