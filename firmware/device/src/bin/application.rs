//! The image that the boot loaders start.
#![no_std]
#![no_main]

use petrel_device::board;

#[cortex_m_rt::entry]
fn main() -> ! {
    board::say(format_args!("the application runs"));
    board::power_off(true)
}
