//! Keys whose secret is outside Petrel, in a token, an agent or a service. A program reaches it,
//! and nothing that the program answers is believed. docs/spec/linked-keys.md specifies the key's
//! file and the protocol.

mod error;
mod file;
mod key;
mod process;
mod program;
mod reply;

pub use error::SignerFault;
pub use file::{Link, LinkedFile};
pub(crate) use key::LinkedKey;
pub use key::link_key;
pub use reply::Reply;
