//! Errors and rejections, sorted by what a caller can do about them.

/// Defines the enum and its list together, so that no kind can be missing from the list.
macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The kind of an `Error` or a [`Rejection`](crate::Rejection). A front end maps these to
        /// its own codes or exceptions, and tests that map against [`ALL`](Self::ALL).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[$doc])* $name,)*
        }

        impl ErrorKind {
            /// Every kind that this release has.
            pub const ALL: &'static [Self] = &[$(Self::$name),*];
        }
    };
}

kinds! {
    /// A signature is invalid, or its statement is of a kind that cannot vouch for this content.
    InvalidSignature,
    /// No trusted key signed it.
    UnknownSigner,
    /// It was signed for another project, or for none where the trust file requires one.
    WrongProject,
    /// It was signed for another purpose.
    WrongPurpose,
    /// It was signed under another name, or the manifest has no one file of its name.
    WrongName,
    /// Its counter is below the minimum.
    CounterTooLow,
    /// The file or directory is not the one that was signed.
    ContentChanged,
    /// Too few distinct keys signed it.
    TooFewSigners,
    /// The key that signed it is revoked.
    KeyRevoked,
    /// The key that signed it is retired, and no longer counts for it.
    KeyRetired,
    /// It was signed too long ago, or is dated ahead.
    Stale,
    /// The trust file has expired.
    TrustExpired,
    /// A trust file may not take the place of the one that is held.
    BadUpdate,
    /// A trusted key's storage did not give the key that its header pins.
    KeyChanged,
    /// Statements cannot be joined in one file.
    Conflict,
    /// The caller broke a documented rule.
    Argument,
    /// A raw message starts with the reserved prefix.
    ReservedPrefix,
    /// The scheme or the key does not offer what was asked.
    Unsupported,
    /// A file is damaged, of another kind, or over a limit.
    Malformed,
    /// This release has no scheme of that name.
    UnknownScheme,
    /// A file could not be read or written.
    Io,
    /// An output would replace something that it may not.
    Exists,
    /// The scheme is insecure, and that was not allowed.
    Insecure,
    /// The key is encrypted and no passphrase was given, or a new passphrase is empty.
    PassphraseRequired,
    /// The passphrase does not open the key.
    WrongPassphrase,
    /// A stateful key has no index left.
    Exhausted,
    /// A stateful key's index cannot be trusted.
    BadState,
    /// The key's signature would not count for what it is asked to sign.
    NotASigner,
    /// A linked key's program is missing, has refused or failed, or gave a wrong answer.
    SignerFailed,
    /// An allocation or the random source failed, or a signer's check of its own result did.
    System,
}

impl ErrorKind {
    /// The kind of a scheme crate's error.
    pub const fn of_scheme(error: petrel_base::Error) -> Self {
        use petrel_base::Error;
        match error {
            Error::InvalidSignature => Self::InvalidSignature,
            Error::InvalidPublicKey(_) | Error::InvalidSecretKey(_) => Self::Malformed,
            Error::KeySource => Self::KeyChanged,
            Error::InvalidParameters(_) => Self::Argument,
            _ => Self::System,
        }
    }
}
