//! Keys from flash and from a stream.

use std::io::Read;

use petrel_boot::{FlashSource, OnePass};
use petrel_core::{KeySource, SchemeError};

use crate::mock::Mock;

fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251) as u8).collect()
}

fn read(source: &mut impl KeySource, offset: usize, length: usize) -> Option<Vec<u8>> {
    let mut buffer = vec![0; length];
    source.read(offset, &mut buffer).ok().map(|()| buffer)
}

fn serves_what_a_slice_does<const UNIT: usize>(places: &[usize]) {
    let bytes = pattern(3 * UNIT);
    let mut flash = Mock::<UNIT>::new(bytes.clone());
    for &base in places {
        let mut source = FlashSource::new(&mut flash, base as u32);
        for (&offset, &length) in places.iter().flat_map(|a| places.iter().map(move |b| (a, b))) {
            let expected = bytes.get(base + offset..base + offset + length);
            assert_eq!(read(&mut source, offset, length).as_deref(), expected);
        }
    }
}

#[test]
fn flash_serves_any_range_at_any_base_up_to_its_end() {
    let every: Vec<usize> = (0..26).collect();
    serves_what_a_slice_does::<1>(&every);
    serves_what_a_slice_does::<3>(&every);
    serves_what_a_slice_does::<4>(&every);
    serves_what_a_slice_does::<8>(&every);
    serves_what_a_slice_does::<512>(&[0, 1, 2, 511, 512, 513, 1024, 1535, 1536, 1537]);
}

#[test]
fn an_address_never_wraps() {
    for (base, offset) in [(u32::MAX, 1), (1, usize::MAX), (0, usize::MAX), (4, u32::MAX as usize)]
    {
        let mut source = FlashSource::new(Mock::<4>::new(pattern(16)), base);
        assert_eq!(read(&mut source, offset, 4), None);
    }
}

fn stream(mut bytes: &[u8]) -> impl KeySource {
    OnePass::new(move |buffer: &mut [u8]| {
        bytes.read_exact(buffer).map_err(|_| SchemeError::KeySource)
    })
}

#[test]
fn a_stream_skips_to_each_range() {
    let bytes = pattern(1000);
    let mut source = stream(&bytes);
    for (offset, length) in [(0, 3), (3, 1), (5, 10), (100, 0), (700, 7), (999, 1)] {
        assert_eq!(read(&mut source, offset, length).unwrap(), bytes[offset..][..length]);
    }
    assert_eq!(read(&mut source, 1000, 1), None);
}

#[test]
fn a_stream_that_is_asked_to_go_back_fails_for_good() {
    let bytes = pattern(100);
    let mut source = stream(&bytes);
    assert!(read(&mut source, 10, 5).is_some());
    assert_eq!(read(&mut source, 14, 1), None);
    assert_eq!(read(&mut source, 15, 1), None);
}
