//! The back ends, and the choice among them. The macro `kernels!` acts on that choice.
//!
//! An operation picks its back end once, and passes it down to each kernel. Only that detection
//! can make the token inside a variant, and every use of a CPU feature rests on such a token.
//! Other crates, such as `keccak`, `sha2` and libcrux, choose their code for themselves.
//!
//! To add a back end:
//!
//! 1. Give `Backend` a variant with a token, a name and a detection, and give `kernels!` a label
//!    for it. Every crate still builds, and runs its portable code.
//! 2. List it in the kernels that gain from it. SOLMAE and Wave write their loops once, so each
//!    needs only a vector type.
//! 3. Add its target to `.ci/cross`.

/// The kernels that an operation runs on. All give the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Plain Rust, for every CPU.
    Portable,
    /// x86-64 vector code.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(Avx2),
    /// Wider x86-64 vector code, for public data. Other kernels run as on [`Avx2`](Self::Avx2).
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx512(Avx512),
    /// AArch64 vector code.
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    Neon(Neon),
}

/// Proof that the CPU and the system support AVX2, BMI1, BMI2, FMA, LZCNT and POPCNT.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

/// Proof of all that [`Avx2`] proves, and of AVX-512 F, BW, DQ, IFMA, VBMI and VL.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx512(());

/// Proof that the CPU has NEON, and is little-endian.
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neon(());

impl Backend {
    /// The back end that `PETREL_BACKEND` names, if it works here, and otherwise the fastest.
    #[inline]
    pub fn detect() -> Self {
        #[cfg(any(feature = "testing", all(test, feature = "std")))]
        if let Some(backend) = FORCED.get() {
            return backend;
        }
        Self::chosen()
    }

    /// `"portable"`, `"avx2"`, `"avx512"` or `"neon"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx2(_) => "avx2",
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx512(_) => "avx512",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Self::Neon(_) => "neon",
        }
    }

    /// The proof of AVX2 that this back end holds, if it holds one.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[inline(always)]
    pub fn avx2(self) -> Option<Avx2> {
        match self {
            Self::Portable => None,
            Self::Avx2(_) | Self::Avx512(_) => Some(Avx2(())),
        }
    }

    #[inline]
    fn fastest() -> Self {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        {
            // These also ask whether the system saves the wide registers.
            cpufeatures::new!(avx2, "avx2", "bmi1", "bmi2", "fma", "lzcnt", "popcnt");
            cpufeatures::new!(
                avx512,
                "avx512f",
                "avx512bw",
                "avx512dq",
                "avx512ifma",
                "avx512vbmi",
                "avx512vl"
            );
            if avx2::get() {
                return if avx512::get() { Self::Avx512(Avx512(())) } else { Self::Avx2(Avx2(())) };
            }
        }
        // The target itself promises NEON, so there is nothing to ask.
        #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
        return Self::Neon(Neon(()));
        #[allow(unreachable_code)]
        Self::Portable
    }

    /// Every back end that works here, the fastest first.
    #[cfg(feature = "std")]
    fn available() -> impl Iterator<Item = Self> {
        core::iter::successors(Some(Self::fastest()), |backend| match backend {
            Self::Portable => None,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx512(_) => backend.avx2().map(Self::Avx2),
            #[allow(unreachable_patterns, reason = "some architectures have no other back end")]
            _ => Some(Self::Portable),
        })
    }

    #[cfg(feature = "std")]
    #[inline]
    fn chosen() -> Self {
        static CHOSEN: std::sync::LazyLock<Backend> = std::sync::LazyLock::new(|| {
            let name = std::env::var_os("PETREL_BACKEND").unwrap_or_default();
            Backend::available().find(|it| name == it.name()).unwrap_or_else(Backend::fastest)
        });
        *CHOSEN
    }

    #[cfg(not(feature = "std"))]
    #[inline]
    fn chosen() -> Self {
        Self::fastest()
    }
}

#[cfg(any(feature = "testing", all(test, feature = "std")))]
std::thread_local! {
    static FORCED: core::cell::Cell<Option<Backend>> = const { core::cell::Cell::new(None) };
}

/// Runs `test` once for each back end of this CPU, from the portable one to the fastest, and
/// returns the results. [`Backend::detect`] meanwhile gives that back end on this thread.
#[cfg(any(feature = "testing", all(test, feature = "std")))]
#[doc(hidden)]
pub fn on_each_backend<T>(mut test: impl FnMut(Backend) -> T) -> std::vec::Vec<T> {
    let backends: std::vec::Vec<_> = Backend::available().collect();
    let run = |backend| {
        let outer = FORCED.replace(Some(backend));
        let result = test(backend);
        FORCED.set(outer);
        result
    };
    backends.into_iter().rev().map(run).collect()
}
