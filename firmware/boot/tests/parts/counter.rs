//! The rollback counter.

use petrel_boot::{CounterFault, RollbackCounter};

use crate::mock::{Mock, PAGE};

type Flash = Mock<8>;

/// The counter's two pages lie between two that are someone else's.
fn erased() -> Flash {
    Mock::new([[0x5a; PAGE], [0xff; PAGE], [0xff; PAGE], [0x5a; PAGE]].concat())
}

fn counter(flash: &mut Flash) -> RollbackCounter<&mut Flash> {
    RollbackCounter::new(flash, PAGE as u32)
}

#[test]
fn it_starts_at_zero_and_only_rises_within_its_pages() {
    let mut flash = erased();
    assert_eq!(counter(&mut flash).read(), Ok(0));
    for value in (1..40).chain([1 << 32, u64::MAX]) {
        assert_eq!(counter(&mut flash).raise(value), Ok(()));
        let before = flash.bytes.clone();
        for no_higher in [0, value - 1, value] {
            assert_eq!(counter(&mut flash).raise(no_higher), Ok(()));
        }
        assert_eq!(flash.bytes, before);
        assert_eq!(counter(&mut flash).read(), Ok(value));
    }
    assert_eq!(flash.erasures, 2 * 41, "each raise erases each page once");
    assert_eq!([&flash.bytes[..PAGE], &flash.bytes[3 * PAGE..]], [[0x5a; PAGE]; 2]);
}

#[test]
fn losing_power_at_any_bit_leaves_the_old_or_the_new_value_and_a_counter_that_works() {
    for stride in [1, 37, 8 * PAGE - 1] {
        let mut flash = Flash { stride, ..erased() };
        for old in (0..14).map(|step| 10 * step) {
            for power in 0.. {
                let mut cut = Flash { power, ..flash.clone() };
                if counter(&mut cut).raise(old + 10).is_ok() {
                    assert!(power >= 128, "two records clear 64 bits each");
                    break;
                }
                let left = counter(&mut cut).read().unwrap();
                assert!(left == old || (left == old + 10 && power >= 64), "after {power} bits");
                cut.power = usize::MAX;
                assert_eq!(counter(&mut cut).raise(left + 1), Ok(()));
                assert_eq!(counter(&mut cut).read(), Ok(left + 1));
            }
            assert_eq!(counter(&mut flash).raise(old + 10), Ok(()));
        }
    }
}

#[test]
fn a_page_filled_by_failed_writes_keeps_its_value() {
    let mut flash = erased();
    assert_eq!(counter(&mut flash).raise(5), Ok(()));
    for _ in 0..20 {
        flash.power = 30;
        assert_eq!(counter(&mut flash).raise(6), Err(CounterFault));
        assert_eq!(counter(&mut flash).read(), Ok(5));
    }
    assert!(flash.erasures > 0);
}

#[test]
fn a_write_that_does_not_stick_is_a_fault() {
    let mut flash = Flash { power: 63, is_silent: true, ..erased() };
    assert_eq!(counter(&mut flash).raise(1), Err(CounterFault));
}

#[test]
fn pages_outside_the_flash_or_at_an_unaligned_base_are_a_fault() {
    for base in [3 * PAGE as u32, u32::MAX - 7, PAGE as u32 + 32] {
        let mut counter = RollbackCounter::new(erased(), base);
        assert_eq!((counter.read(), counter.raise(1)), (Err(CounterFault), Err(CounterFault)));
    }
}
