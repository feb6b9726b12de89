//! Counts the instructions, stack and key bytes of a piece of work.
#![allow(unsafe_code)]

use core::arch::asm;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use cortex_m::peripheral::syst::SystClkSource;

use crate::board;

/// With `-icount shift=0` an instruction takes 1 ns, and the board's clock runs at 25 MHz.
const INSTRUCTIONS_PER_TICK: u32 = 40;
const LONGEST_TICKS: u32 = (1 << 24) - 1;
const PAINT: u32 = 0xc5ac_ce55;

static KEY_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Notes that so many bytes of a key were read.
pub fn count_key_bytes(count: usize) {
    KEY_BYTES.store(KEY_BYTES.load(Relaxed).wrapping_add(count), Relaxed);
}

/// Runs `work`, and prints `cost INSTRUCTIONS STACK_BYTES KEY_BYTES`. Above 671 million
/// instructions the timer wraps, and it prints nothing.
#[inline(never)]
pub fn measure(work: &mut dyn FnMut()) {
    // SAFETY: nothing else uses SysTick.
    let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(LONGEST_TICKS);
    KEY_BYTES.store(0, Relaxed);
    let top = paint_stack();
    timer.clear_current();
    timer.enable_counter();

    // Hidden from the compiler, or the work's frame might become part of this one.
    core::hint::black_box(work)();

    let ticks = (LONGEST_TICKS + 1 - timer.cvr.read()) & LONGEST_TICKS;
    let has_wrapped = timer.has_wrapped();
    timer.disable_counter();
    // SAFETY: these are words of RAM below the stack pointer, where no value lives.
    let is_used = |&address: &usize| unsafe { (address as *const u32).read_volatile() } != PAINT;
    let stack = top - (stack_floor()..top).step_by(4).find(is_used).unwrap_or(top);
    if !has_wrapped {
        let (instructions, key_bytes) = (ticks * INSTRUCTIONS_PER_TICK, KEY_BYTES.load(Relaxed));
        board::say(format_args!("cost {instructions} {stack} {key_bytes}"));
    }
}

/// The end of the static variables.
fn stack_floor() -> usize {
    cortex_m_rt::heap_start() as usize
}

/// Fills the unused stack with [`PAINT`], and returns the stack pointer.
#[inline(always)]
fn paint_stack() -> usize {
    let top;
    // SAFETY: it writes only between the static variables and the stack pointer.
    unsafe {
        asm!(
            "2: str {paint}, [{address}], #4",
            "cmp {address}, sp",
            "blo 2b",
            paint = in(reg) PAINT,
            address = inout(reg) stack_floor() => top,
        );
    }
    top
}
