//! A key that goes by once, as on a serial line.

use petrel_core::{KeySource, SchemeError};

/// Serves a verifier's ascending reads from a stream, and drops the bytes between them.
#[derive(Debug)]
pub struct OnePass<R> {
    receive: R,
    /// Unknown once a read has failed.
    position: Option<usize>,
}

impl<R: FnMut(&mut [u8]) -> Result<(), SchemeError>> OnePass<R> {
    /// `receive` fills all of a buffer with the stream's next bytes, or fails.
    pub fn new(receive: R) -> Self {
        Self { receive, position: Some(0) }
    }
}

impl<R: FnMut(&mut [u8]) -> Result<(), SchemeError>> KeySource for OnePass<R> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
        if buffer.is_empty() {
            return Ok(());
        }
        let gap = self.position.take().and_then(|position| offset.checked_sub(position));
        let mut gap = gap.ok_or(SchemeError::KeySource)?;
        while gap > 0 {
            let count = gap.min(buffer.len());
            (self.receive)(&mut buffer[..count])?;
            gap -= count;
        }
        (self.receive)(buffer)?;
        self.position = offset.checked_add(buffer.len());
        Ok(())
    }
}
