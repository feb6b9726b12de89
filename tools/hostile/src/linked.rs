//! A linked key's file, and the lines of its signer.

use petrel_sig::frontend::text::is_misleading;
use petrel_sig::frontend::{Reply, armour};
use petrel_sig::{Insecure, LockedKey, Unattended};

use crate::files::{framed, unframed};
use crate::{Case, frozen};

pub(crate) fn cases() -> Vec<Case> {
    let keys = ["ml-dsa-44", "ml-dsa-44+ed25519", "mldsa44-ed25519-sha512"];
    let replies = [
        r#"{"algorithm": "ed25519", "key": "AAECAw==", "later": [1, {"a": null}]}"#,
        r#"{"signature": "AAECAwQ="}"#,
        r#"{"ask": "\u001b[2J PIN \u202e é"}"#,
        r#"{"error": "no\r\n"}"#,
    ];
    vec![
        // No signer is made, so no input runs a program.
        Case::new(keys.map(|it| unframed(&frozen(&format!("../linked-1/{it}.key")))), |input| {
            let bytes = framed(input);
            let Ok(file) = LockedKey::parse(&bytes) else { return false };
            let Some(linked) = file.linked().cloned() else { return false };
            assert_eq!(*armour::decode(file.to_text().as_bytes()).unwrap(), bytes);
            assert!((1..=2).contains(&linked.links().len()));
            for link in linked.links().iter().map(ToString::to_string) {
                let (name, _) = link.split_once(':').unwrap();
                assert!(
                    !name.is_empty() && !name.contains(['/', '\\', '.']) && !link.contains('\0')
                );
            }
            let key = file.unlock(Insecure::Refuse, &Unattended(None)).unwrap();
            assert!(key.to_raw(&Unattended(None)).is_err());
            assert_eq!(&key.public_key(&Unattended(None)).unwrap(), linked.public_key());
            true
        }),
        Case::new(replies.map(Vec::from), |input| match Reply::parse(input) {
            Ok(Reply::Key(text, _) | Reply::Ask(text, _) | Reply::Error(text)) => {
                assert!(!text.contains(is_misleading) && !text.contains('\n') && text.len() < 5000);
                true
            }
            Ok(Reply::Signature(bytes)) => {
                assert!(bytes.len() < input.len());
                true
            }
            Err(_) => false,
        }),
    ]
}
