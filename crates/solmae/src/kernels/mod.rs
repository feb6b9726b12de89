//! The hot loops. Each is written once, over the vector types of `lanes`, and compiled for each
//! back end. So both do the same operations in the same order, and give the same bytes.
//!
//! The verify-only build for 32-bit Arm takes its ring arithmetic from `scalar` instead.
#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(feature = "std")]
pub(crate) mod elementary;
#[cfg(feature = "std")]
pub(crate) mod fft;
#[cfg(feature = "std")]
pub(crate) mod gaussian;
#[cfg_attr(all(target_arch = "arm", not(feature = "std")), allow(dead_code))]
mod lanes;
#[cfg(feature = "std")]
pub(crate) mod normal;
#[cfg(not(all(target_arch = "arm", not(feature = "std"))))]
pub(crate) mod ntt;
mod portable;
#[cfg_attr(all(target_arch = "arm", not(feature = "std")), allow(dead_code))]
mod ring;
mod roots;
#[cfg(any(all(test, feature = "std"), all(target_arch = "arm", not(feature = "std"))))]
pub(crate) mod scalar;
pub(crate) mod unpack;

use petrel_base::cpu::Backend;
#[cfg(all(target_arch = "arm", not(feature = "std")))]
pub(crate) use scalar as ntt;

/// Declares `name(backend, ..)`, which runs `module::name` on that back end's `Lanes`.
macro_rules! kernels {
    ($lanes:ident: $(fn $module:ident::$name:ident($($arg:ident: $type:ty),*) $(-> $output:ty)?;)*) => {$(
        pub(crate) fn $name(backend: Backend, $($arg: $type),*) $(-> $output)? {
            #[inline(never)]
            fn on_portable($($arg: $type),*) $(-> $output)? {
                $module::$name::<portable::$lanes>($($arg),*)
            }
            match backend {
                Backend::Portable => on_portable($($arg),*),
                #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
                Backend::Avx2(_) => {
                    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
                    fn on_avx2($($arg: $type),*) $(-> $output)? {
                        $module::$name::<avx2::$lanes>($($arg),*)
                    }
                    // SAFETY: the token in `Backend::Avx2` proves that the CPU has these features.
                    unsafe { on_avx2($($arg),*) }
                }
            }
        }
    )*};
}

/// As `kernels`, for those that have a namesake in `scalar`.
macro_rules! ring_kernels {
    ($(fn $module:ident::$name:ident($($arg:ident: $type:ty),*);)*) => {$(
        #[cfg(not(all(target_arch = "arm", not(feature = "std"))))]
        kernels! { I16x16: fn $module::$name($($arg: $type),*); }

        #[cfg(all(target_arch = "arm", not(feature = "std")))]
        pub(crate) fn $name(_: Backend, $($arg: $type),*) {
            scalar::$name($($arg),*);
        }
    )*};
}

ring_kernels! {
    fn ntt::prepare(tables: &ntt::Tables, poly: &mut [i16]);
    fn ntt::multiply(tables: &ntt::Tables, poly: &mut [i16], prepared: &[i16]);
    fn ring::add_centred(sum: &mut [i16], term: &[i16]);
    fn ring::centre_words(words: &mut [i16]);
}

kernels! {
    I16x16:
    fn ring::squared_norm(poly: &[i16]) -> u64;
    fn ring::keep_uniform_words(bytes: &[u8], words: &mut [i16]) -> usize;
    fn unpack::unpack_s1(body: &[u8], s1: &mut [i16]) -> Option<()>;
}

#[cfg(feature = "std")]
kernels! {
    I16x16:
    fn ntt::invert(prepared: &mut [i16]) -> bool;
}

#[cfg(feature = "std")]
kernels! {
    F64x4:
    fn fft::fft(poly: &[i16], spectrum: &mut [f64]);
    fn fft::fft_in_place(poly: &mut [f64]);
    fn fft::inverse_fft(spectrum: &mut [f64]);
    fn fft::add_product(sum: &mut [f64], left: &[f64], right: &[f64]);
    fn normal::scaled_normals(coins: &[normal::Record], scales: [&[f64]; 2], pairs: [&mut [f64]; 2]);
    fn normal::annulus_points(coins: &[normal::AnnulusRecord], squared_radii: [f64; 2], f: &mut [f64], g: &mut [f64]);
    fn gaussian::split_centres(centres: &mut [f64], floors: &mut [i16]);
    fn gaussian::propose(coins: &[gaussian::Record], fractions: &[f64], proposals: &mut [i16]) -> u64;
}

#[cfg(all(test, feature = "std"))]
mod tests;
