//! Finishes a verification on content that is read from a file or a stream.

use std::fs::File;
use std::io::{self, Read, Seek};

use super::input::hash_with_progress;
use super::stamp::regular_length;
use crate::observer::Observer;
use crate::verify::{Pending, TrustedKey};
use crate::wire::Content;

impl<K: TrustedKey> Pending<'_, '_, K> {
    /// Hashes the rest of `file`, but reads no more than is needed to see that it is longer than
    /// what was signed.
    pub(crate) fn read_content(
        &self,
        mut file: &File,
        observer: &dyn Observer,
    ) -> io::Result<Content> {
        let (longest, claimed) = (self.longest_signed_length(), regular_length(file)?.unwrap_or(0));
        // Pipes and devices have no length, and the files of /proc and /sys claim a false one:
        // zero, or a small size that may exceed the signed length. These are read as streams.
        if claimed == 0 || (longest..1 << 20).contains(&(claimed - 1)) {
            return self.hasher().read(file.take(longest.saturating_add(1)), |_| ());
        }
        match claimed.saturating_sub(file.stream_position()?) {
            length if length > longest => Ok(self.hasher().finish_unread(length)),
            _ => hash_with_progress(file, self.hasher(), observer),
        }
    }

    /// Copies `input` to the empty file `copy`, hashes that, and leaves it at its start.
    pub(crate) fn spool_content(&self, input: impl Read, mut copy: &File) -> io::Result<Content> {
        // One byte more than any statement allows is enough to refuse it, and spares the disk.
        io::copy(&mut input.take(self.longest_signed_length().saturating_add(1)), &mut copy)?;
        copy.rewind()?;
        let content = self.hasher().read_file(copy, |_| ())?;
        copy.rewind().map(|()| content)
    }
}
