//! The one dispatcher, which sends a kernel to the code for a back end.

/// Declares kernels: functions that take a [`Backend`](crate::cpu::Backend) before their own
/// arguments, and run the code for it.
///
/// Each kernel lists the code that it has, in the order `portable`, `small`, `avx2`, `avx512`,
/// `neon`. Only `portable` is required. If `avx512` is not listed it falls back to `avx2`, and any
/// other back end to `portable`. `small` takes the place of `portable` on a
/// [small processor](crate::by_cpu_size). A vector path needs to exist only on its own
/// architecture.
///
/// A kernel that lists `avx512` must take only public data: valgrind cannot run that code, so the
/// check of constant time never sees it.
///
/// The code for a back end is called with that back end's CPU features enabled. It is either a
/// `#[target_feature]` function, or an `#[inline(always)]` one, which takes the features on.
///
/// ```
/// use petrel_base::cpu::Backend;
///
/// #[inline(always)]
/// fn count_ones(words: &[u64]) -> u32 {
///     words.iter().map(|word| word.count_ones()).sum()
/// }
///
/// petrel_base::kernels! {
///     /// The Hamming weight.
///     fn weight(words: &[u64]) -> u32 {
///         portable: count_ones,
///         avx2: count_ones,
///     }
/// }
///
/// assert_eq!(weight(Backend::detect(), &[0b101, 0b1]), 3);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! kernels {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $output:ty)? {
            $($paths:tt)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[inline]
        $visibility fn $name(backend: $crate::cpu::Backend, $($argument: $type),*) $(-> $output)? {
            $crate::kernels!(
                @dispatch backend, ($($argument),*), [($($argument: $type),*) $(-> $output)?],
                $($paths)*
            )
        }
    )*};

    (
        @dispatch $backend:ident, $arguments:tt, $signature:tt,
        portable: $portable:path $(, small: $small:path)? $(, avx2: $avx2:path)?
        $(, avx512: $avx512:path)? $(, neon: $neon:path)? $(,)?
    ) => {{
        $(
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            if let $crate::cpu::Backend::Avx512(_) = $backend {
                $crate::kernels!(
                    @enable
                    "avx2,bmi1,bmi2,fma,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512ifma,avx512vbmi,avx512vl",
                    $signature, $avx512, $arguments
                );
            }
        )?
        $(
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            if $backend.avx2().is_some() {
                $crate::kernels!(@enable "avx2,bmi1,bmi2,fma,lzcnt,popcnt", $signature, $avx2, $arguments);
            }
        )?
        $(
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            if let $crate::cpu::Backend::Neon(_) = $backend {
                $crate::kernels!(@enable "neon", $signature, $neon, $arguments);
            }
        )?
        let _ = $backend;
        $(
            if $crate::by_cpu_size! { small { true } other { false } } {
                return $small $arguments;
            }
        )?
        $crate::kernels!(@fall_back $signature, $portable, $arguments)
    }};

    (@enable $features:literal, [$($signature:tt)*], $kernel:path, $arguments:tt) => {
        #[inline(never)]
        #[target_feature(enable = $features)]
        fn with_features $($signature)* {
            $kernel $arguments
        }
        #[allow(unsafe_code)]
        // SAFETY: the variant that matched holds a token, which only the detection of these very
        // features makes.
        return unsafe { with_features $arguments };
    };

    // The portable code is not inlined, so that its stack frame and its saved registers cost the
    // other back ends nothing.
    (@fall_back [$($signature:tt)*], $kernel:path, $arguments:tt) => {{
        #[inline(never)]
        fn fall_back $($signature)* {
            $kernel $arguments
        }
        fall_back $arguments
    }};
}

/// Expands to its `small` block on a small processor, and to its `other` block elsewhere.
///
/// A small processor is a 32-bit Arm or RISC-V core, or WebAssembly, in a build without `std`. It
/// has no vectors and little room, so it gets code that works a 32-bit word at a time.
#[cfg(all(
    any(target_arch = "arm", target_arch = "riscv32", target_arch = "wasm32"),
    not(feature = "std")
))]
#[doc(hidden)]
#[macro_export]
macro_rules! by_cpu_size {
    (small { $($small:tt)* } other { $($other:tt)* }) => { $($small)* };
}

/// Expands to its `small` block on a small processor, and to its `other` block elsewhere.
///
/// A small processor is a 32-bit Arm or RISC-V core, or WebAssembly, in a build without `std`. It
/// has no vectors and little room, so it gets code that works a 32-bit word at a time.
#[cfg(not(all(
    any(target_arch = "arm", target_arch = "riscv32", target_arch = "wasm32"),
    not(feature = "std")
)))]
#[doc(hidden)]
#[macro_export]
macro_rules! by_cpu_size {
    (small { $($small:tt)* } other { $($other:tt)* }) => { $($other)* };
}

/// Expands to its `narrow` block on a small processor that has no 64-bit registers, and to its
/// `wide` block elsewhere. WebAssembly is the one small processor that has them.
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
#[macro_export]
macro_rules! by_word_size {
    (narrow { $($narrow:tt)* } wide { $($wide:tt)* }) => {
        $crate::by_cpu_size! { small { $($narrow)* } other { $($wide)* } }
    };
}

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
#[macro_export]
macro_rules! by_word_size {
    (narrow { $($narrow:tt)* } wide { $($wide:tt)* }) => { $($wide)* };
}

/// Expands to its `dsp` block where the processor has Arm's DSP instructions, and to its `other`
/// block elsewhere.
#[cfg(arm_dsp)]
#[doc(hidden)]
#[macro_export]
macro_rules! by_arm_dsp {
    (dsp { $($dsp:tt)* } other { $($other:tt)* }) => { $($dsp)* };
}

#[cfg(not(arm_dsp))]
#[doc(hidden)]
#[macro_export]
macro_rules! by_arm_dsp {
    (dsp { $($dsp:tt)* } other { $($other:tt)* }) => { $($other)* };
}

/// Repeats a block with a constant, so that it is unrolled at every optimisation level.
#[doc(hidden)]
#[macro_export]
macro_rules! unroll {
    ($name:ident in [$($value:literal),*] $body:block) => {$({
        const $name: usize = $value;
        $body
    })*};
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use crate::cpu::{Backend, on_each_backend};

    fn portable() -> &'static str {
        "portable"
    }

    fn vector() -> &'static str {
        "vector"
    }

    #[allow(dead_code, reason = "only x86-64 has this back end")]
    fn wide() -> &'static str {
        "wide"
    }

    fn small() -> &'static str {
        "small"
    }

    kernels! {
        fn portable_only() -> &'static str { portable: portable }
        fn with_avx2() -> &'static str { portable: portable, small: small, avx2: vector }
        fn with_avx512() -> &'static str { portable: portable, avx2: vector, avx512: wide }
        fn with_neon() -> &'static str { portable: portable, neon: vector }
    }

    #[test]
    fn a_kernel_runs_the_code_that_it_lists_or_else_the_next_best() {
        on_each_backend(|backend| {
            let expected = match backend.name() {
                "avx512" => ["vector", "wide", "portable"],
                "avx2" => ["vector", "vector", "portable"],
                "neon" => ["portable", "portable", "vector"],
                _ => ["portable"; 3],
            };
            assert_eq!(portable_only(backend), "portable");
            assert_eq!([with_avx2(backend), with_avx512(backend), with_neon(backend)], expected);
        });
    }

    #[test]
    fn tests_run_on_every_back_end_up_to_the_fastest() {
        let names = on_each_backend(|_| Backend::detect().name());
        // .ci/bochs looks for this line.
        std::println!("back ends: {}", names.join(" "));
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            let count = 1 + usize::from(has!("avx2")) + usize::from(has!("avx512ifma"));
            assert_eq!(names, ["portable", "avx2", "avx512"][..count]);
        }
        assert_eq!(names[0], "portable");
    }
}
