//! The combinations of scheme and key storage that the firmware is built for.

/// Where a device has the body of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A public key in the chip.
    Inside,
    /// A BFP key in the chip.
    Secret,
    /// A public key in the external flash.
    Outside,
    /// A raw public key on the serial line.
    Stream,
}

/// A boot loader, `boot-NAME` in `device/src/bin`.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// What the names of its programs have in common.
    pub name: &'static str,
    /// The scheme's name.
    pub scheme: &'static str,
    /// Where the key is.
    pub place: Place,
}

/// Every boot loader.
pub const TARGETS: [Target; 10] = [
    Target { name: "solmae", scheme: "solmae-512", place: Place::Inside },
    Target { name: "hybrid", scheme: "solmae-512+ed25519", place: Place::Inside },
    Target { name: "wavelet", scheme: "wavelet-128", place: Place::Outside },
    Target { name: "wavelet-stream", scheme: "wavelet-128", place: Place::Stream },
    Target { name: "bfp", scheme: "wave-128", place: Place::Secret },
    Target { name: "tachyon", scheme: "tachyon-l1", place: Place::Outside },
    Target { name: "ml-dsa", scheme: "ml-dsa-44", place: Place::Inside },
    Target { name: "composite", scheme: "mldsa44-ed25519-sha512", place: Place::Inside },
    Target { name: "xmss", scheme: "xmss-sha2-10-256", place: Place::Inside },
    Target { name: "k2sn", scheme: "k2sn-h10", place: Place::Inside },
];
