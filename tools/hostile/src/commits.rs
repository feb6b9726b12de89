//! Git's commit objects, which anyone who can push has written.

use petrel_sig::frontend::Commit;

use crate::{Case, project, seed};

/// One case for each of git's hash functions, which the length of a commit's name tells apart.
pub(crate) fn cases() -> Vec<Case> {
    let case = |(name, digits)| {
        let (genuine, id, trust) = (seed(name), "0".repeat(digits), project());
        Case::new([genuine.clone()], move |input| {
            let commit = Commit::parse(&id, input);
            if commit.verify(&trust, false).is_err() {
                return false;
            }
            assert_eq!(without_signatures(input), without_signatures(&genuine), "a forgery");
            let parents = genuine.split(|&byte| byte == b'\n').take_while(|line| !line.is_empty());
            let parents: Vec<_> = parents.filter_map(|it| it.strip_prefix(b"parent ")).collect();
            assert_eq!(commit.parents(), parents);
            true
        })
    };
    [("sha1.commit", 40), ("sha256.commit", 64)].map(case).into()
}

/// The lines of a commit, less its two kinds of signature header and their continuations.
fn without_signatures(object: &[u8]) -> Vec<&[u8]> {
    let mut lines: Vec<_> = object.split_inclusive(|&byte| byte == b'\n').collect();
    let is_signature = |it: &&[u8]| it.starts_with(b"gpgsig ") || it.starts_with(b"gpgsig-sha256 ");
    while let Some(start) = lines.iter().take_while(|line| **line != b"\n").position(is_signature) {
        let continued = lines[start + 1..].iter().take_while(|line| line.starts_with(b" ")).count();
        lines.drain(start..=start + continued);
    }
    lines
}
