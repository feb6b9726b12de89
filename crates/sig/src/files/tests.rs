//! Files are hashed, read within a limit, and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::string::ToString;
use std::vec;

use petrel_core::{Content, Digest, Hasher};
use petrel_testkit::{Rng, SeededRng};

use super::hashing::hash_reader;
use super::{Access, StagedFile, hash_file, read_limited};
use crate::formats::MAX_FILE_BYTES;
use crate::observer::{Observer, Task, Unattended};

const MIB: usize = 1 << 20;

fn file_of(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file.rewind().unwrap();
    file
}

#[test]
fn hashing_in_pieces_gives_the_digest_of_the_whole() {
    let mut bytes = vec![0; 17 * MIB];
    SeededRng::new(1).fill_bytes(&mut bytes);
    for length in [
        0,
        1,
        2 * MIB,
        2 * MIB + 1,
        4 * MIB - 1,
        4 * MIB,
        4 * MIB + 1025,
        10 * MIB,
        14 * MIB,
        17 * MIB,
    ] {
        for algorithms in [&[Digest::Blake3], Digest::ALL] {
            let content =
                hash_file(Hasher::new(algorithms), &file_of(&bytes[..length]), &Unattended(None));
            assert_eq!(content.unwrap(), Content::of(&bytes[..length], algorithms), "{length}");
        }
    }
    let mut file = file_of(&bytes);
    file.seek(SeekFrom::Start(5)).unwrap();
    let rest = hash_file(Hasher::new(&[Digest::Blake3]), &file, &Unattended(None)).unwrap();
    assert_eq!(rest, Content::of(&bytes[5..], &[Digest::Blake3]));
}

/// Gives a file this length at each report of progress.
struct Resizing<'a>(&'a File, u64);

impl Observer for Resizing<'_> {
    fn progress(&self, _: Task, _: u64, _: u64) {
        self.0.set_len(self.1).unwrap();
    }
}

#[test]
fn a_file_that_shrinks_or_grows_while_it_is_read_is_an_error() {
    for algorithm in [Digest::Blake3, Digest::Sha256] {
        for new_length in [0, 15 * MIB, 17 * MIB] {
            let file = file_of(&vec![1; 16 * MIB]);
            let resize = Resizing(&file, new_length as u64);
            let error = hash_file(Hasher::new(&[algorithm]), &file, &resize).unwrap_err();
            assert!(error.to_string().contains("changed while it was being read"));
        }
    }
}

/// Fails once in this way, and then ends.
struct Failing(Option<ErrorKind>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), |kind| Err(kind.into()))
    }
}

#[test]
fn hashing_goes_on_after_an_interruption_but_after_no_other_error() {
    let hashed = |kind| {
        let reader = b"a".chain(Failing(Some(kind))).chain(&b"b"[..]);
        hash_reader(Hasher::new(Digest::ALL), reader).ok()
    };
    assert_eq!(hashed(ErrorKind::Interrupted), Some(Content::of(b"ab", Digest::ALL)));
    assert_eq!(hashed(ErrorKind::TimedOut), None);
}

#[test]
fn reading_stops_at_its_limit() {
    assert_eq!(read_limited(&file_of(&[1; 10]), 10).unwrap(), [1; 10]);
    assert_eq!(read_limited(&file_of(&[1; 11]), 10).unwrap_err().kind(), ErrorKind::FileTooLarge);
    #[cfg(unix)]
    assert_eq!(
        read_limited(&File::open("/dev/zero").unwrap(), 10).unwrap_err().kind(),
        ErrorKind::FileTooLarge
    );
}

#[test]
fn a_staged_file_appears_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let stage = |bytes: &[u8]| StagedFile::new(&path, bytes, Access::Owner).unwrap();
    let (first, second) = (stage(b"first"), stage(b"second"));
    assert!(!path.exists());
    first.commit(false).unwrap();
    assert_eq!(second.commit(false).unwrap_err().kind(), ErrorKind::AlreadyExists);
    drop(stage(b"third"));
    assert_eq!(fs::read(&path).unwrap(), b"first");
    stage(b"fourth").commit(true).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"fourth");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn hashing_on_all_cores_loses_no_algorithm_and_no_earlier_input() {
    let bytes = vec![1; 2 * MIB + 2];
    for (algorithm, start) in [(Digest::Sha512, 0), (Digest::Blake3, 1)] {
        let mut hasher = Hasher::new(&[algorithm]);
        hasher.update(&bytes[..start]);
        let content = hash_file(hasher, &file_of(&bytes[start..]), &Unattended(None)).unwrap();
        assert_eq!(content, Content::of(&bytes, &[algorithm]));
    }
}

#[test]
fn the_limit_holds_on_both_sides_and_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |length, limit| {
        file.as_file().set_len(length).unwrap();
        read_limited(&File::open(file.path()).unwrap(), limit).map(|bytes| bytes.len() as u64)
    };
    for (limit, words) in [(5, "of 5 bytes"), (1 << 20, "of 1 MiB"), (MAX_FILE_BYTES, "of 32 MiB")]
    {
        assert_eq!(read(limit, limit).unwrap(), limit);
        let error = read(limit + 1, limit).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::FileTooLarge);
        assert!(error.to_string().ends_with(words), "{error}");
    }
}

#[test]
fn a_file_that_is_too_large_is_not_read_at_all() {
    let mut file = tempfile::tempfile().unwrap();
    file.set_len(100).unwrap();
    assert!(read_limited(&file, 10).is_err());
    assert_eq!(file.stream_position().unwrap(), 0);
}

#[test]
#[cfg(unix)]
fn the_limit_holds_for_a_pipe_and_its_buffer_need_not_grow() {
    let read = |limit| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, b"12345").unwrap();
        drop(writer);
        read_limited(&File::from(std::os::fd::OwnedFd::from(reader)), limit)
    };
    assert!(read(5).is_ok_and(|bytes| bytes == b"12345" && bytes.capacity() >= 8192));
    assert_eq!(read(4).unwrap_err().kind(), ErrorKind::FileTooLarge);
}

/// Writes to a pipe once it hears that the pipe is waited for.
#[cfg(unix)]
struct LateWriter;

#[cfg(unix)]
impl Observer for LateWriter {
    fn notice(&self, notice: crate::Notice<'_>) {
        if let crate::Notice::Waiting(pipe) = notice {
            fs::write(pipe, "late").unwrap();
        }
    }
}

#[test]
#[cfg(unix)]
fn a_pipe_has_no_name_of_its_own_and_the_wait_for_its_writer_is_told() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = super::Input::from(folder.path().join("pipe"));
    assert!(std::process::Command::new("mkfifo").arg(pipe.path()).status().unwrap().success());
    assert_eq!(pipe.own_name(), None);
    assert_eq!(*pipe.read(4, &LateWriter).unwrap(), b"late");
}

#[test]
fn only_replace_takes_a_name_that_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let staged = |bytes: &[u8], access| StagedFile::new(&path, bytes, access).unwrap();
    staged(b"first", Access::Public).commit(false).unwrap();
    let refused = staged(b"second", Access::Public).commit(false);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::AlreadyExists);
    assert_eq!(fs::read(&path).unwrap(), b"first");
    staged(b"third", Access::Owner).commit(true).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"third");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}
