//! What only the command, the bindings and Petrel's own tests need. Any release may change it.

pub use petrel_core::{FileKind, Rule, Subject};

#[cfg(feature = "alloc")]
pub use crate::{
    error::Cause,
    formats::{MAX_FILE_BYTES, Malformed, announced_kind, armour, text},
    keys::FlashKey,
    manifest::list::Manifest,
    trust::{ListedKey, SignatureOrManifest, TrustError},
};
#[cfg(feature = "std")]
pub use crate::{
    files::{signature_path, with_suffix},
    git::{Commit, check_git_signer, sign_git_object, verify_git_object},
    image::{ImageError, ImageToSign, verify_image, verify_image_bytes},
    inspect::AnyFile,
    keys::{PrecomputedKey, scheme_of_pem},
    linked::{Link, LinkedFile, Reply, SignerFault, link_key},
    manifest::difference::{Aspect, Change, Difference},
    stateful::error::StateError,
    trust::FileCheck,
};
