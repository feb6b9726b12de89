//! The rollback counter, on flash with ECC that loses power.

use petrel_core::device::{Counter, CounterFault, CounterFlash};

const WORD_SIZES: [usize; 7] = [8, 16, 32, 64, 128, 256, 512];

/// What is left of the word that was being written or erased when the power failed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Torn {
    Unreadable,
    /// It reads as erased, and a write to it is refused.
    Refusing,
    /// It reads as erased, and a write to it seems to work but makes it unreadable.
    Treacherous,
    /// It reads without an error, as bytes that nobody wrote.
    Garbled,
    /// The word was just finished.
    Done,
}

const TEARS: [Torn; 5] =
    [Torn::Unreadable, Torn::Refusing, Torn::Treacherous, Torn::Garbled, Torn::Done];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Word {
    Erased,
    Written,
    Torn(Torn),
}

/// Two pages, whose words can be written once between erasures.
#[derive(Clone)]
struct Flash {
    bytes: Vec<u8>,
    words: Vec<Word>,
    erased: u8,
    /// How many more words change whole, and what becomes of the next.
    cut: Option<(usize, Torn)>,
    is_off: bool,
}

impl Flash {
    fn new(word_bytes: usize, records: usize, erased: u8) -> Self {
        let length = 2 * records * word_bytes.max(32);
        let words = vec![Word::Erased; length / word_bytes];
        Self { bytes: vec![erased; length], words, erased, cut: None, is_off: false }
    }

    fn word_bytes(&self) -> usize {
        self.bytes.len() / self.words.len()
    }

    fn counter(&mut self) -> Counter<&mut Self> {
        let (page_bytes, word_bytes) = (self.bytes.len() / 2, self.word_bytes());
        Counter::new(self, page_bytes, word_bytes).unwrap()
    }

    /// The words of a range, which must be whole ones, while there is power.
    fn span(&self, offset: usize, length: usize) -> Result<std::ops::Range<usize>, CounterFault> {
        let size = self.word_bytes();
        assert!(offset.is_multiple_of(size) && length.is_multiple_of(size));
        if self.is_off { Err(CounterFault) } else { Ok(offset / size..(offset + length) / size) }
    }

    fn change(&mut self, index: usize, word: Word, new: &[u8]) -> Result<(), CounterFault> {
        let bytes = &mut self.bytes[index * new.len()..][..new.len()];
        bytes.copy_from_slice(new);
        self.words[index] = word;
        let Some((left, torn)) = self.cut else { return Ok(()) };
        self.cut = left.checked_sub(1).map(|left| (left, torn));
        self.is_off = left == 0;
        if self.is_off && torn != Torn::Done {
            bytes.fill(if torn == Torn::Garbled { 0xa5 } else { self.erased });
            self.words[index] = Word::Torn(torn);
        }
        if self.is_off { Err(CounterFault) } else { Ok(()) }
    }

    /// This flash after each cut that raising the counter to `value` can meet.
    fn after_each_cut(&self, value: u64) -> impl Iterator<Item = Self> {
        TEARS.into_iter().flat_map(move |torn| {
            (0..).map_while(move |words| {
                let mut flash = Self { cut: Some((words, torn)), ..self.clone() };
                let result = flash.counter().raise(value);
                assert_eq!(result.is_err(), flash.is_off);
                flash.is_off.then_some(Self { is_off: false, ..flash })
            })
        })
    }
}

impl CounterFlash for &mut Flash {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), CounterFault> {
        assert!(buffer.as_ptr().cast::<u64>().is_aligned());
        if self.words[self.span(offset, buffer.len())?].contains(&Word::Torn(Torn::Unreadable)) {
            return Err(CounterFault);
        }
        buffer.copy_from_slice(&self.bytes[offset..][..buffer.len()]);
        Ok(())
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), CounterFault> {
        for (index, new) in self.span(offset, bytes.len())?.zip(bytes.chunks(self.word_bytes())) {
            let word = match self.words[index] {
                Word::Erased => Word::Written,
                Word::Torn(Torn::Treacherous) => Word::Torn(Torn::Unreadable),
                _ => return Err(CounterFault),
            };
            self.change(index, word, new)?;
        }
        Ok(())
    }

    fn erase(&mut self, offset: usize) -> Result<(), CounterFault> {
        let (page_bytes, blank) = (self.bytes.len() / 2, vec![self.erased; self.word_bytes()]);
        assert!(offset.is_multiple_of(page_bytes));
        self.span(offset, page_bytes)?.try_for_each(|at| self.change(at, Word::Erased, &blank))
    }
}

/// Cuts the power at every point of a raise, and of the `further` raises that follow each cut.
fn survives_cuts(flash: &Flash, old: u64, further: usize) -> usize {
    let mut cuts = 0;
    for mut cut in flash.after_each_cut(old + 10) {
        let left = cut.counter().read().unwrap();
        assert!(left == old || left == old + 10, "{left} after {old}: {:?}", cut.words);
        cuts += 1 + further.checked_sub(1).map_or(0, |further| survives_cuts(&cut, left, further));
        assert_eq!(cut.counter().raise(old + 11), Ok(()));
        assert_eq!(cut.counter().read(), Ok(old + 11));
    }
    cuts
}

fn survives_cuts_at_each_age(word_bytes: usize, records: usize, erased: u8, further: usize) {
    let mut flash = Flash::new(word_bytes, records, erased);
    assert_eq!(flash.counter().raise(0), Ok(()));
    for old in (0..=records as u64).map(|age| 10 * age) {
        assert!(survives_cuts(&flash, old, further) >= 2 * TEARS.len());
        assert_eq!(flash.counter().raise(old + 10), Ok(()));
    }
}

#[test]
fn a_cut_at_any_word_leaves_the_old_value_or_the_new() {
    for word_bytes in WORD_SIZES {
        for (records, erased) in [(1, 0xff), (3, 0xff), (3, 0)] {
            survives_cuts_at_each_age(word_bytes, records, erased, 0);
        }
    }
}

#[test]
fn so_does_a_cut_while_it_recovers_from_one() {
    for word_bytes in WORD_SIZES {
        survives_cuts_at_each_age(word_bytes, 2, 0xff, 1);
    }
}

#[test]
#[ignore = "takes several seconds"]
fn heavy_three_cuts_in_a_row_leave_a_counter_that_works() {
    for word_bytes in [16, 32, 512] {
        survives_cuts_at_each_age(word_bytes, 2, 0xff, 2);
    }
}

#[test]
fn reads_that_fail_give_the_value_or_a_fault_but_never_less() {
    for raises in 1..=4 {
        let mut flash = Flash::new(32, 3, 0xff);
        (1..=raises).for_each(|value| flash.counter().raise(value).unwrap());
        for failing in 0..1 << 6 {
            let mut flash = flash.clone();
            for index in (0..6).filter(|index| failing >> index & 1 == 1) {
                flash.words[index] = Word::Torn(Torn::Unreadable);
            }
            let is_in_both = failing & 1 == 1 && failing >> 3 & 1 == 1;
            assert_eq!(flash.counter().read().ok(), (!is_in_both).then_some(raises));
        }
    }
}

#[test]
fn nor_do_they_give_less_after_a_cut_or_two() {
    let mut flash = Flash::new(32, 3, 0xff);
    for old in (1..=4).map(|age| 100 * age) {
        assert_eq!(flash.counter().raise(old), Ok(()));
        for once in flash.after_each_cut(old + 1) {
            for cut in once.after_each_cut(old + 2).chain([once.clone()]) {
                for failing in 0..1 << 6 {
                    let mut flash = cut.clone();
                    for index in (0..6).filter(|index| failing >> index & 1 == 1) {
                        flash.words[index] = Word::Torn(Torn::Unreadable);
                    }
                    assert!(flash.counter().read().unwrap_or(old) >= old, "{:?}", flash.words);
                    _ = flash.counter().raise(3);
                    assert!(flash.counter().read().unwrap_or(old) >= old, "{:?}", flash.words);
                }
            }
        }
    }
}

#[test]
fn without_ecc_a_flipped_bit_in_the_only_record_gives_the_value_or_a_fault() {
    let mut flash = Flash::new(32, 1, 0xff);
    assert_eq!(flash.counter().raise(100), Ok(()));
    flash.bytes[32..].fill(0xff);
    for bit in 0..8 * 32 {
        let mut flash = flash.clone();
        flash.bytes[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(flash.counter().read().ok(), (bit >= 128).then_some(100));
    }
}

#[test]
fn a_cut_in_the_first_raise_leaves_zero_or_the_new_value() {
    for word_bytes in WORD_SIZES {
        for (records, erased) in [(2, 0xff), (3, 0xff), (3, 0)] {
            assert!(survives_cuts(&Flash::new(word_bytes, records, erased), 0, 0) > 0);
        }
    }
}

/// A frozen counter, on flash with these words.
fn frozen(name: &str, word_bytes: usize) -> Flash {
    let bytes = std::fs::read(format!("../sig/tests/frozen/counter/{name}.bin")).unwrap();
    let is_erased = |record: &[u8]| record.iter().all(|&byte| byte == 0xff);
    let records = bytes.chunks(word_bytes.max(32));
    let words = records.flat_map(|record| {
        vec![
            if is_erased(record) { Word::Erased } else { Word::Written };
            record.len() / word_bytes
        ]
    });
    Flash { words: words.collect(), bytes, ..Flash::new(word_bytes, 1, 0xff) }
}

#[test]
fn the_counters_of_version_0_1_0_are_read_and_then_kept_in_either_page() {
    // The first has one copy: it was raised to 1, 2, … 6 in pages of 128 bytes, and cut off while
    // writing 7. The second has two, and was raised to 2^40 and then to the greatest value.
    for (name, word_bytes, value) in [("0.1.0", 8, 6), ("words-of-64", 64, u64::MAX)] {
        let mut flash = frozen(name, word_bytes);
        assert_eq!(flash.counter().read(), Ok(value));
        for mut cut in flash.after_each_cut(0) {
            // These pages are too full for the first write to go where no record can be.
            let may_fail = cut.words.contains(&Word::Torn(Torn::Unreadable));
            assert_eq!(cut.counter().read().ok().or(may_fail.then_some(value)), Some(value));
        }
        assert_eq!(flash.counter().raise(0), Ok(()));
        let page_words = flash.words.len() / 2;
        for page in [0..page_words, page_words..2 * page_words] {
            let mut flash = flash.clone();
            flash.words[page].fill(Word::Torn(Torn::Unreadable));
            assert_eq!(flash.counter().read(), Ok(value));
        }
    }
}

#[test]
fn an_only_copy_that_cannot_be_read_is_a_fault() {
    let mut flash = frozen("0.1.0", 8);
    flash.words[5 * 4] = Word::Torn(Torn::Unreadable);
    assert_eq!(flash.counter().read(), Err(CounterFault));
    assert_eq!(flash.counter().raise(3), Err(CounterFault));
}

#[test]
fn records_are_as_frozen_and_a_value_that_is_no_higher_writes_nothing() {
    let mut flash = Flash::new(64, 2, 0xff);
    [0, 1 << 40, u64::MAX].into_iter().for_each(|value| flash.counter().raise(value).unwrap());
    assert_eq!(flash.bytes, frozen("marked", 64).bytes);
    assert_eq!([0, 5, u64::MAX].map(|value| flash.after_each_cut(value).count()), [0; 3]);
}

#[test]
fn only_a_geometry_that_holds_records_makes_a_counter() {
    let mut flash = Flash::new(8, 1, 0xff);
    for (page, word, is_valid) in [
        (32, 1, true),
        (512, 512, true),
        (16, 8, false),
        (48, 8, false),
        (256, 512, false),
        (1024, 1024, false),
        (96, 24, false),
        (0, 8, false),
        (64, 0, false),
        (usize::MAX / 2 + 1, 8, false),
    ] {
        assert_eq!(Counter::new(&mut flash, page, word).is_some(), is_valid, "{page}, {word}");
    }
}
