//! Trust files, as a user holds them, as updates, and as copies that were signed apart.

use petrel_sig::frontend::armour;
use petrel_sig::{Insecure, TrustFile};

use crate::files::{framed, unframed};
use crate::{Case, frozen, lines_and_blocks, seed};

pub(crate) fn cases() -> Vec<Case> {
    let format_1 = [1, 2].map(|version| frozen(&format!("../trust-1/{version}.trust")));
    let format_2 = [1, 2].map(|version| seed(&format!("{version}.trust")));
    [format_1, format_2].into_iter().flat_map(cases_of).collect()
}

/// The parts of two versions that a forger can change: everything, the lines, or the statements.
fn cases_of([first, second]: [Vec<u8>; 2]) -> [Case; 3] {
    let [held, genuine] = [&first, &second].map(|text| TrustFile::parse(text).unwrap());
    let (lines, blocks) = lines_and_blocks(&second);
    let (lines, blocks) = (lines.to_vec(), blocks.to_vec());
    let (text, statements) = (genuine.to_text(), genuine.signatures().unwrap().to_bytes());
    let unsigned = text[..text.rfind("-----BEGIN").unwrap()].to_owned();
    let whole = move |input: &[u8]| check(&held, &genuine, input);
    let (of_lines, of_statements) = (whole.clone(), whole.clone());
    [
        Case::new([first, second], whole),
        Case::new([lines], move |input| of_lines(&[input, &blocks].concat())),
        Case::new([unframed(&statements)], move |input| {
            let Ok(block) = armour::encode(&framed(input)) else { return false };
            of_statements(&[unsigned.as_bytes(), block.as_bytes()].concat())
        }),
    ]
}

fn lines(file: &TrustFile) -> String {
    file.to_text()
        .lines()
        .take_while(|line| !line.starts_with("-----"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Whether `input` is accepted as an update of `held`, whose one `genuine` successor is given.
fn check(held: &TrustFile, genuine: &TrustFile, input: &[u8]) -> bool {
    let Ok(file) = TrustFile::parse(input) else { return false };
    assert_eq!(TrustFile::parse(file.to_text().as_bytes()).unwrap(), file);
    if let Ok(next) = file.edit().finish(Insecure::Refuse) {
        assert_eq!(TrustFile::parse(next.to_text().as_bytes()).unwrap(), next);
        assert_eq!(next.requires_project(), file.requires_project());
    }
    let is_copy = lines(&file) == lines(genuine);
    let (newest, verdict) = held.updated(&[input], Insecure::Refuse);
    assert!(newest == *held || (newest == file && is_copy), "a forgery");

    if let Some(quorums) = file.quorums() {
        assert!(is_copy || quorums.iter().all(|it| it.signed.is_empty()), "a forged signer");
        assert_eq!(quorums.iter().all(|it| it.needed == 0), newest != *held);
    }
    for (mut merged, other) in [(file.clone(), genuine), (genuine.clone(), &file)] {
        if merged.merge(other).is_ok() {
            assert!(is_copy, "two versions were merged");
            assert_eq!(merged.quorums(), genuine.quorums(), "a signature was lost");
        }
    }
    verdict.is_ok()
}
