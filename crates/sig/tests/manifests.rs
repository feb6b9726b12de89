//! Manifests as files.

mod common;

use common::frozen;
use petrel_sig::FormatError;
use petrel_sig::manifest::SignedManifest;

#[test]
fn a_heading_without_a_version_is_refused() {
    let text = String::from_utf8(frozen("directory.manifest")).unwrap();
    let (_, below_heading) = text.split_once('\n').unwrap();
    let parsed = SignedManifest::parse(format!("petrel-manifest \n{below_heading}").as_bytes());
    assert_eq!(parsed.err(), Some(FormatError::Unsupported("manifest version")));
}
