//! Keys that are too large to hold in memory.

use crate::Error;

/// Where a heap-free verifier reads a large key: flash, a file, or a one-pass stream.
///
/// Within one verification the ranges asked for ascend and never overlap, so a stream can serve
/// them by skipping.
pub trait KeySource {
    /// Fills `buffer` with the key's bytes from `offset` on.
    ///
    /// # Errors
    /// [`Error::KeySource`] if those bytes cannot be had.
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), Error>;
}

impl KeySource for &[u8] {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), Error> {
        let bytes = self.get(offset..).and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(Error::KeySource)?);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_serves_ranges_up_to_its_end() {
        let mut source = &[1u8, 2, 3, 4][..];
        let mut buffer = [0; 2];
        assert_eq!(source.read(2, &mut buffer), Ok(()));
        assert_eq!(buffer, [3, 4]);
        assert_eq!(source.read(3, &mut buffer), Err(Error::KeySource));
        assert_eq!(source.read(usize::MAX, &mut buffer), Err(Error::KeySource));
    }
}
