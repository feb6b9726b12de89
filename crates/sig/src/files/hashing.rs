//! Hashes files and streams in bounded memory.
//!
//! Files are read, never memory-mapped: a mapped file that shrinks kills the process.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::vec;
use std::vec::Vec;

use blake3::hazmat::{self, ChainingValue, HasherExt, Mode};
use petrel_core::{Content, Digest, Hasher};

use super::stamp::{Stamp, changed, regular_length};
use crate::observer::{Observer, Task};

/// Small enough to stay in a core's cache between the read and the hash.
const BUFFER_BYTES: usize = 128 << 10;
/// A smaller file is read through a buffer of this size on the stack, since zeroing the large
/// buffer would cost more than hashing the file.
const SMALL_FILE_BYTES: usize = 8 << 10;
/// The smallest piece of a file that a thread hashes at a time.
const MIN_PIECE_BYTES: u64 = 2 << 20;
/// Pieces grow with the file, to keep their number at about this.
const MAX_PIECES: u64 = 4096;

/// Hashes all that `reader` gives.
pub(crate) fn hash_reader(hasher: Hasher, reader: impl Read) -> io::Result<Content> {
    hash_through(&mut vec![0; BUFFER_BYTES], hasher, reader, |_| ())
}

/// Hashes a file from its position on, and fails if it changes meanwhile. BLAKE3 of a large file
/// runs on all cores.
pub(crate) fn hash_file(
    hasher: Hasher,
    mut file: &File,
    observer: &dyn Observer,
) -> io::Result<Content> {
    let (stamp, done) = (Stamp::of(file)?, AtomicU64::new(0));
    let progress = |bytes| {
        let total = stamp.length.unwrap_or(0);
        observer.progress(Task::Hashing, done.fetch_add(bytes, Relaxed) + bytes, total);
    };
    let content = if let Some(length) = stamp.length
        && length > MIN_PIECE_BYTES
        && hasher.is_fresh_blake3()
        && cfg!(any(unix, windows))
        && file.stream_position()? == 0
    {
        blake3_in_pieces(file, length, &progress)?
    } else if stamp.length.is_some_and(|length| length < SMALL_FILE_BYTES as u64) {
        hash_through(&mut [0; SMALL_FILE_BYTES], hasher, file, progress)?
    } else {
        hash_through(&mut vec![0; BUFFER_BYTES], hasher, file, progress)?
    };
    stamp.require_unchanged(file).map(|()| content)
}

/// Hashes the rest of `file`, but reads no more than is needed to see that it is longer than
/// `longest`.
pub(crate) fn hash_at_most(
    longest: u64,
    hasher: Hasher,
    mut file: &File,
    observer: &dyn Observer,
) -> io::Result<Content> {
    let claimed = regular_length(file)?.unwrap_or(0);
    // Pipes and devices have no length, and the files of /proc and /sys claim a false one: zero, or
    // a small size that may exceed the signed length. These are read as streams.
    if claimed == 0 || (longest..1 << 20).contains(&(claimed - 1)) {
        return hash_reader(hasher, file.take(longest.saturating_add(1)));
    }
    match claimed.saturating_sub(file.stream_position()?) {
        length if length > longest => Ok(hasher.finish_unread(length)),
        _ => hash_file(hasher, file, observer),
    }
}

/// Copies `input` to a nameless temporary file, and returns that, at its start, with its content.
/// One byte more than `longest` is enough to refuse it, and spares the disk.
pub(crate) fn spool_at_most(
    longest: u64,
    hasher: Hasher,
    input: &File,
) -> io::Result<(File, Content)> {
    let mut copy = tempfile::tempfile()?;
    let content = hash_reader(hasher, Copying(input.take(longest.saturating_add(1)), &copy))?;
    copy.rewind().map(|()| (copy, content))
}

/// A reader that writes all that it gives to a file too.
struct Copying<'a, R>(R, &'a File);

impl<R: Read> Read for Copying<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.write_all(&buffer[..length]).map(|()| length)
    }
}

/// Feeds `hasher` from `reader`. `progress` gets the size of each piece that is read.
fn hash_through(
    buffer: &mut [u8],
    mut hasher: Hasher,
    mut reader: impl Read,
    progress: impl Fn(u64),
) -> io::Result<Content> {
    loop {
        match reader.read(buffer) {
            Ok(0) => return Ok(hasher.finish()),
            Ok(length) => {
                hasher.update(&buffer[..length]);
                progress(length as u64);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

/// BLAKE3 of a file on all cores. A piece is a power of two long, so it is a subtree of BLAKE3's
/// tree, and threads can read and hash the pieces independently.
fn blake3_in_pieces(
    file: &File,
    length: u64,
    progress: &(impl Fn(u64) + Sync),
) -> io::Result<Content> {
    let piece_bytes = (length / MAX_PIECES).next_power_of_two().max(MIN_PIECE_BYTES);
    let mut pieces: Vec<_> = (0..length.div_ceil(piece_bytes)).map(|_| Ok([0; 32])).collect();
    petrel_base::parallel::for_each(pieces.iter_mut().zip(0..), |(piece, number): (_, u64)| {
        let start = number * piece_bytes;
        let bytes = piece_bytes.min(length - start);
        *piece = hash_piece(file, start, start + bytes);
        progress(bytes);
    });
    let pieces = pieces.into_iter().collect::<io::Result<Vec<_>>>()?;
    let [left, right] = children(&pieces);
    let root = hazmat::merge_subtrees_root(&left, &right, Mode::Hash);
    Ok(Content::from_digest(Digest::Blake3, root.as_bytes(), length).expect("32 bytes"))
}

fn hash_piece(file: &File, mut offset: u64, end: u64) -> io::Result<ChainingValue> {
    let mut buffer = vec![0; BUFFER_BYTES];
    let mut hasher = blake3::Hasher::new();
    hasher.set_input_offset(offset);
    while offset < end {
        let wanted = (end - offset).min(BUFFER_BYTES as u64) as usize;
        match read_at(file, &mut buffer[..wanted], offset) {
            Ok(0) => return Err(changed()),
            Ok(length) => {
                hasher.update(&buffer[..length]);
                offset += length as u64;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(hasher.finalize_non_root())
}

/// The chaining values of the left and the right subtree over two or more pieces. As BLAKE3
/// requires, the left one has the largest power of two of them that leaves the right one some.
fn children(pieces: &[ChainingValue]) -> [ChainingValue; 2] {
    let halves: [_; 2] = pieces.split_at(pieces.len().next_power_of_two() / 2).into();
    halves.map(|half| match half {
        [piece] => *piece,
        _ => {
            let [left, right] = children(half);
            hazmat::merge_subtrees_non_root(&left, &right, Mode::Hash)
        }
    })
}

fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
    #[cfg(not(any(unix, windows)))]
    Err(ErrorKind::Unsupported.into())
}
