//! The hash c = H(salt ‖ message) of Algorithms 3 and 6. The specification leaves H undefined, and
//! docs/schemes/solmae.md defines it.

use petrel_base::cpu::Backend;
use petrel_base::stream::{Shake256Reader, XofReader, shake256};

use crate::kernels;

/// The bytes that SHAKE256 takes or gives for each permutation.
pub(crate) const SHAKE_RATE: usize = 136;

/// Fills `point` with the centred residues of the big-endian words under 5q in
/// SHAKE256(salt ‖ message), and returns the rest of that stream.
#[cfg(feature = "std")]
pub(crate) fn hash_to_point(
    backend: Backend,
    salt: &[u8],
    message: &[u8],
    point: &mut [i16],
) -> Shake256Reader {
    let mut stream = shake256(&[salt, message]);
    next_coefficients(backend, &mut stream, point);
    stream
}

/// Adds the point of [`hash_to_point`] to `sum`, and centres the result.
///
/// `piece` is room for the coefficients that are hashed at a time. Its length is a multiple of 16
/// and divides the degree.
pub(crate) fn add_point(
    backend: Backend,
    [salt, message]: [&[u8]; 2],
    piece: &mut [i16],
    sum: &mut [i16],
) {
    let mut stream = shake256(&[salt, message]);
    for sum in sum.chunks_exact_mut(piece.len()) {
        next_coefficients(backend, &mut stream, piece);
        kernels::add_centred(backend, sum, piece);
    }
}

/// Fills `point` with the next coefficients of c, centred mod q.
fn next_coefficients(backend: Backend, stream: &mut Shake256Reader, point: &mut [i16]) {
    const BLOCKS: usize = if cfg!(feature = "std") { 4 } else { 1 };
    let mut buffer = [0; BLOCKS * SHAKE_RATE];
    let mut filled = 0;
    while filled < point.len() {
        // Asking for no more than is missing never costs a needless permutation, and stops
        // the stream right after the last word that is kept.
        let wanted = buffer.len().min(2 * (point.len() - filled));
        stream.read(&mut buffer[..wanted]);
        filled += kernels::keep_uniform_words(backend, &buffer[..wanted], &mut point[filled..]);
    }
    kernels::centre_words(backend, point);
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn the_point_of_a_zero_salt_starts_as_specified() {
        petrel_testkit::on_each_backend(|backend| {
            let mut point = [0; 512];
            hash_to_point(backend, &[0; 40], b"", &mut point);
            assert_eq!(point[..4], [6570 - 12289, 6201 - 12289, 10313 - 12289, 9613 - 12289]);
        });
    }

    #[test]
    fn points_match_a_word_by_word_reading() {
        for message in 0..200u8 {
            let mut bytes = [0; 4096];
            shake256(&[&[1; 40], &[message]]).read(&mut bytes);
            let words = bytes.as_chunks().0.iter().map(|&word| i32::from(u16::from_be_bytes(word)));
            let centred = words.filter(|&w| w < 61445).map(|w| ((w + 6144) % 12289 - 6144) as i16);
            let expected: Vec<_> = centred.take(1024).collect();
            petrel_testkit::on_each_backend(|backend| {
                let mut point = [0; 1024];
                hash_to_point(backend, &[1; 40], &[message], &mut point);
                assert_eq!(point[..], expected);
                for piece in [16, 128, 1024] {
                    let mut sum = [0; 1024];
                    add_point(backend, [&[1; 40], &[message]], &mut point[..piece], &mut sum);
                    assert_eq!(sum[..], expected, "in pieces of {piece}");
                }
            });
        }
    }
}
