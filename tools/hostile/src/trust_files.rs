//! Trust files, as a user holds them and as updates.

use petrel_sig::{Insecure, TrustFile};

use crate::{Case, frozen};

pub(crate) fn cases() -> Vec<Case> {
    let [first, second] = [1, 2].map(|version| frozen(&format!("../trust-1/{version}.trust")));
    let [held, genuine] = [&first, &second].map(|text| TrustFile::parse(text).unwrap());
    let (lines, blocks) = second.split_at(second.windows(5).position(|it| it == b"-----").unwrap());
    let (lines, blocks) = (lines.to_vec(), blocks.to_vec());
    let check = move |input: &[u8]| {
        let Ok(file) = TrustFile::parse(input) else { return false };
        assert_eq!(TrustFile::parse(file.to_text().as_bytes()).unwrap(), file);
        if let Ok(next) = file.edit().finish(Insecure::Refuse) {
            assert_eq!(TrustFile::parse(next.to_text().as_bytes()).unwrap(), next);
        }
        let (newest, verdict) = held.updated(&[input], Insecure::Refuse);
        let lines = |file: &TrustFile| file.to_text().split("-----").next().map(str::to_owned);
        assert!(newest == held || lines(&newest) == lines(&genuine), "a forgery");
        verdict.is_ok()
    };
    let check_lines = check.clone();
    vec![
        Case::new([first, second], check),
        Case::new([lines], move |input| check_lines(&[input, &blocks].concat())),
    ]
}
