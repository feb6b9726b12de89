//! The digests of content.

use petrel_sig::{Content, Digest};

#[test]
fn each_algorithm_gives_its_published_digest_of_abc() {
    let content = Content::of(b"abc", Digest::ALL);
    let start = |algorithm| hex::encode(&content.digest(algorithm).unwrap()[..8]);
    assert_eq!(start(Digest::Blake3), "6437b3ac38465133");
    assert_eq!(start(Digest::Sha512), "ddaf35a193617aba");
    assert_eq!(start(Digest::Sha256), "ba7816bf8f01cfea");
}

#[test]
fn content_that_is_narrowed_to_one_digest_keeps_its_length() {
    let sha256 = Content::of(b"abc", &[Digest::Sha256]);
    assert_eq!(Content::of(b"abc", Digest::ALL).only(Digest::Sha256), sha256);
    assert_eq!(sha256.only(Digest::Blake3), Content::of(b"abc", &[]));
}
