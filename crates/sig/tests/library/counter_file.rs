//! The file in which a verifier keeps its counter.
#![cfg(unix)]

use std::fs;
use std::io::ErrorKind;

use petrel_sig::Unattended;
use petrel_sig::files::{CounterFile, Plan};
use petrel_sig::frontend::Cause;

use crate::common::assert_cause;

#[test]
fn a_counter_file_may_lie_behind_a_link_but_must_be_a_small_regular_file() {
    let folder = tempfile::tempdir().unwrap();
    let (link, counter) = (folder.path().join("link"), folder.path().join("counter"));
    let open = |path| CounterFile::open(path, &mut Plan::reading([]).unwrap(), &Unattended(None));
    std::os::unix::fs::symlink(&counter, &link).unwrap();
    for (path, refusal) in
        [(&*link, Cause::DanglingLink), ("/dev/null".as_ref(), Cause::NotARegularFile)]
    {
        let error = open(path).unwrap_err().to_string();
        assert!(error.contains(&refusal.to_string()), "{error}");
    }
    fs::write(&counter, "7\n").unwrap();
    assert_eq!(open(&link).unwrap().minimum(), 7);
    fs::write(&counter, format!("{:4097}", 7)).unwrap();
    assert_eq!(open(&link).unwrap_err().io().unwrap().kind(), ErrorKind::FileTooLarge);
}

#[test]
fn a_counter_that_raises_nothing_is_still_held_to_the_file_as_it_is_now() {
    let (folder, silent) = (tempfile::tempdir().unwrap(), &Unattended(None));
    let path = folder.path().join("counter");
    fs::write(&path, "7\n").unwrap();
    let file = CounterFile::open(&path, &mut Plan::reading([]).unwrap(), silent).unwrap();
    file.raise([7], silent).unwrap();
    assert_cause!(file.raise([0], silent), Cause::NoCounter);
    fs::write(&path, "8\n").unwrap();
    assert_cause!(file.raise([7], silent), Cause::CounterOvertaken { agreed: 7, minimum: 8 });
    file.confirm([9], silent).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"8\n");
}
