//! Measures a million instructions on 1,024 bytes of stack. Its size is that of the harness.
#![no_std]
#![no_main]
#![allow(unsafe_code)]

use petrel_device::trial;

#[cortex_m_rt::entry]
fn main() -> ! {
    trial::run(0, |_, _| {
        // SAFETY: it writes only the stack that it reserves, and then gives that back.
        unsafe {
            core::arch::asm!(
            "sub sp, #1024",
            "str {count}, [sp]",
            "2: subs {count}, #1",
            "bne 2b",
            "add sp, #1024",
            count = inout(reg) 500_000 => _,
            );
        }
        Ok(())
    })
}
