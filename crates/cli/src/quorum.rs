//! Words who has signed, and who is still needed.

use petrel_sig::{Quorum, TrustFile};

fn owners(owners: &[String]) -> String {
    if owners.is_empty() { "nobody".to_owned() } else { owners.join(", ") }
}

pub(crate) fn sentence(Quorum { signed, needed, could_sign, .. }: &Quorum) -> String {
    let (count, signed) = (signed.len(), owners(signed));
    match needed {
        0 => format!("signatures: {count} ({signed}), which is enough"),
        _ => format!(
            "signatures: {count} of {} ({signed}); {needed} more needed, from {}",
            count + needed,
            owners(could_sign)
        ),
    }
}

/// An indented line for each set of keys that must sign this version of a trust file.
pub(crate) fn of_update(file: &TrustFile) -> String {
    file.quorums().map_or(String::new(), |[previous, own]| {
        let (version, [previous, own]) = (file.version(), [&previous, &own].map(sentence));
        format!(
            "\n  keys of version {}, {previous}\n  keys of version {version}, {own}",
            version - 1
        )
    })
}
