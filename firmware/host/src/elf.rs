//! Turns a linked program into the bytes that go into flash.

use crate::{Outcome, layout, path_from};

const LOADED: usize = 1;

/// The program of this name in `device/src/bin`, from the address `origin` on.
pub(crate) fn program(name: &str, origin: usize) -> Outcome<Vec<u8>> {
    let path = path_from("PETREL_PROGRAMS")?.join(name);
    let elf = std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(flatten(&elf, origin).ok_or(format!("{name} is not linked for {origin:#x}"))?)
}

fn flatten(elf: &[u8], origin: usize) -> Option<Vec<u8>> {
    // 32 bits, little-endian.
    elf.strip_prefix(b"\x7fELF\x01\x01")?;
    let word = |at: usize| Some(u32::from_le_bytes(*elf.get(at..)?.first_chunk()?) as usize);
    let (table, count) = (word(28)?, word(44)? & 0xffff);
    let mut flash = Vec::new();
    for header in (table..).step_by(32).take(count) {
        let (offset, address, length) = (word(header + 4)?, word(header + 12)?, word(header + 16)?);
        if word(header)? == LOADED && length > 0 {
            let start = address.checked_sub(origin).filter(|_| address < layout::INTERNAL.end)?;
            let bytes = elf.get(offset..)?.get(..length)?;
            flash.resize(flash.len().max(start + length), 0xff);
            flash[start..][..length].copy_from_slice(bytes);
        }
    }
    Some(flash)
}
