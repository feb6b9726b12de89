//! Links each program for its place in the chip's flash.

use std::path::PathBuf;
use std::{env, fs, io};

#[allow(dead_code, unreachable_pub)]
#[path = "src/layout.rs"]
mod layout;

use layout::{IMAGE, LOADER, RAM};

fn main() -> io::Result<()> {
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let choose = |image: usize, loader: usize| format!("DEFINED(is_image) ? {image} : {loader}");
    let memory = format!(
        "MEMORY {{\n  FLASH : ORIGIN = {}, LENGTH = {}\n  RAM : ORIGIN = {}, LENGTH = {}\n}}\n",
        choose(IMAGE.start, LOADER.start),
        choose(IMAGE.len(), LOADER.len()),
        RAM.start,
        RAM.len(),
    );
    fs::write(directory.join("memory.x"), memory)?;
    println!("cargo::rerun-if-changed=src/layout.rs");
    println!("cargo::rustc-link-search={}", directory.display());
    println!("cargo::rustc-link-arg-bin=application=--defsym=is_image=1");
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    Ok(())
}
