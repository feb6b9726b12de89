//! The public interface, on every parameter set.
#![cfg(feature = "std")]

use std::sync::LazyLock;

use petrel_testkit::{FailingRng, SeededRng, on_each_backend, on_small_stack};
use petrel_wave::insecure::{Wave64, Wave80, Wave96, Wavelet64};
use petrel_wave::paper::{ClassicKey, Code, TritString};
use petrel_wave::{
    BfpKey, BfpKeyRef, Error, FullForm, KeyLayout, KeySource, ParameterSet, Signature, SigningKey,
    VerifyingKey, Wave128, WaveL1, WaveL3, WaveL5, Wavelet128, WaveletL1, WaveletL3, WaveletL5,
    verify_from_source,
};

static SMALL: LazyLock<SigningKey<Wave64>> = LazyLock::new(|| SigningKey::from_seed(&[1; 32]));

fn sign<P: ParameterSet>(key: &SigningKey<P>, message: &[u8]) -> Signature<P> {
    key.sign_with_rng(&mut SeededRng::new(0), message).unwrap()
}

/// Serves a key once, front to back, and counts what it hands out.
struct Stream<'a> {
    key: &'a [u8],
    position: usize,
    served: usize,
}

impl KeySource for Stream<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), Error> {
        assert!(offset >= self.position, "a stream cannot go back");
        (self.position, self.served) = (offset + buffer.len(), self.served + buffer.len());
        self.key.read(offset, buffer)
    }
}

/// A signature, then variants that must all fail.
fn with_variants(signature: &[u8], salt_bytes: usize, len: usize) -> Vec<Vec<u8>> {
    let (salt, body) = signature.split_at(salt_bytes);
    let digits = Code::ThreeTmr.decompress(body, len).unwrap().to_digits();
    let changed = |change: &dyn Fn(&mut [u8])| {
        let mut digits = digits.clone();
        change(&mut digits);
        [salt, &Code::ThreeTmr.compress(&TritString::from_digits(&digits).unwrap())].concat()
    };
    let first = digits.iter().position(|&digit| digit != 0).unwrap();
    let last = digits.iter().rposition(|&digit| digit != 0).unwrap();
    vec![
        signature.to_vec(),
        changed(&|digits| digits[first] = 3 - digits[first]),
        changed(&|digits| digits[last] = 3 - digits[last]),
        changed(&|digits| digits[last] = 0),
        changed(&|digits| digits.fill(0)),
        changed(&|digits| digits.fill(2)),
        [&[!salt[0]], &signature[1..]].concat(),
        [&salt[..salt_bytes - 1], &[!salt[salt_bytes - 1]], body].concat(),
        [signature, &[0]].concat(),
        signature[..signature.len() - 1].to_vec(),
        salt.to_vec(),
        vec![],
        vec![0xff; 5000],
    ]
}

fn only_the_first_passes(variants: &[Vec<u8>], verify: impl Fn(&[u8]) -> Result<(), Error>) {
    for (index, signature) in variants.iter().enumerate() {
        let expected = if index == 0 { Ok(()) } else { Err(Error::InvalidSignature) };
        assert_eq!(verify(signature), expected, "variant {index}");
    }
}

fn public_verifiers_agree<P: ParameterSet>(key: &VerifyingKey<P>, variants: &[Vec<u8>]) {
    only_the_first_passes(variants, |signature| key.verify(b"m", signature));
    assert_eq!(key.verify(b"n", &variants[0]), Err(Error::InvalidSignature));
    let (compact, bitsliced) = (key.to_bytes(), key.to_bitsliced_bytes());
    assert_eq!((compact.len(), bitsliced.len()), (P::PUBLIC_KEY_BYTES, P::BITSLICED_KEY_BYTES));
    let shared = petrel_base::SharedBytes::from([&[255; 32], &compact[..], &[255]].concat());
    let shared = shared.slice(32..32 + compact.len());
    for loaded in [VerifyingKey::<P>::from_bytes(&compact), VerifyingKey::from_shared(shared)] {
        let loaded = loaded.unwrap();
        only_the_first_passes(variants, |signature| loaded.verify(b"m", signature));
        assert_eq!((&loaded, &loaded.to_bitsliced_bytes()), (key, &bitsliced));
    }
    for (layout, bytes) in [(KeyLayout::Compact, compact), (KeyLayout::Bitsliced, bitsliced)] {
        only_the_first_passes(variants, |signature| {
            let mut stream = Stream { key: &bytes, position: 0, served: 0 };
            let verdict = verify_from_source::<P>(&mut stream, layout, b"m", signature);
            // The words of levels 1 to 5 have more zeros, and so their pairs have fewer.
            let percent = if P::NAME.contains("-l") { 62 } else { 58 };
            assert!(stream.served < bytes.len() * percent / 100);
            assert!(stream.served <= 2_400_000 || P::NAME.contains("-l"));
            verdict
        });
        let half = &mut &bytes[..bytes.len() / 2];
        assert_eq!(
            verify_from_source::<P>(half, layout, b"m", &variants[0]),
            Err(Error::KeySource)
        );
    }
    let items = Vec::from_iter(variants.iter().cycle().take(120).map(|s| (&b"m"[..], &s[..])));
    assert!(key.verify_batch(&items).into_iter().eq(items.iter().map(|(m, s)| key.verify(m, s))));
}

fn every_verifier_gives_one_verdict<P: FullForm>(
    n: usize,
    k: usize,
    bfp_rows: usize,
    salt_bytes: usize,
) {
    on_each_backend(|_| {
        let secret = SigningKey::<P>::from_seed(&[9; 32]);
        let (key, full) = (secret.verifying_key(), sign(&secret, b"m"));
        let variants = with_variants(full.as_ref(), salt_bytes, n);
        public_verifiers_agree(&key, &variants);

        let bfp = BfpKey::precompute(&key, &mut SeededRng::new(1)).unwrap();
        let stored = bfp.to_bytes();
        assert_eq!((bfp.rows(), stored.len()), (bfp_rows, P::BFP_KEY_BYTES));
        let unaligned = [&[0], &stored[..]].concat();
        let in_place = BfpKeyRef::<P>::from_bytes(&unaligned[1..]).unwrap();
        assert_eq!(in_place.rows(), bfp_rows);
        let (loaded, classic) = (BfpKey::<P>::from_bytes(&stored).unwrap(), ClassicKey::new(&key));
        only_the_first_passes(&variants, |signature| bfp.verify(b"m", signature));
        only_the_first_passes(&variants, |signature| loaded.verify(b"m", signature));
        only_the_first_passes(&variants, |signature| bfp.verify_batch(&[(b"m", signature)])[0]);
        only_the_first_passes(&variants, |signature| in_place.verify(b"m", signature));
        only_the_first_passes(&variants, |s| bfp.verify_leaking_key_by_early_exit(b"m", s));
        only_the_first_passes(&variants, |signature| classic.verify(b"m", signature));

        // The forms share their keys, and a Wavelet signature is the last k trits of Wave's.
        let loaded = SigningKey::<P::Truncated>::from_bytes(&secret.to_bytes()).unwrap();
        let (short_key, short) = (loaded.verifying_key(), sign(&loaded, b"m"));
        assert!(short_key.to_bytes() == key.to_bytes());
        let (salt, body) = full.as_ref().split_at(salt_bytes);
        let word = Code::ThreeTmr.decompress(body, n).unwrap().to_digits();
        let tail = Code::ThreeTmr.compress(&TritString::from_digits(&word[n - k..]).unwrap());
        assert_eq!(short.as_ref(), [salt, &tail].concat());
        assert!(short_key.verify(b"m", full.as_ref()).is_err());
        assert!(key.verify(b"m", short.as_ref()).is_err());
        public_verifiers_agree(&short_key, &with_variants(short.as_ref(), salt_bytes, k));
    });
}

#[test]
fn the_small_sets_work() {
    every_verifier_gives_one_verdict::<Wave64>(4246, 2803, 41, 32);
    every_verifier_gives_one_verdict::<Wave80>(5308, 3504, 51, 32);
    every_verifier_gives_one_verdict::<Wave96>(6368, 4203, 61, 32);
}

#[test]
fn the_128_bit_sets_work_on_a_small_stack() {
    on_small_stack(256, || every_verifier_gives_one_verdict::<Wave128>(8492, 5605, 81, 32));
    assert_eq!(Wavelet128::PUBLIC_KEY_BYTES, 3_239_690);
    assert_eq!(Wave128::BFP_KEY_BYTES, 173_052);
}

#[test]
#[ignore = "makes large keys"]
fn heavy_level_1_works_on_a_small_stack() {
    on_small_stack(256, || every_verifier_gives_one_verdict::<WaveL1>(8576, 4288, 81, 32));
}

#[test]
#[ignore = "takes a minute"]
fn long_run_of_levels_3_and_5_on_a_small_stack() {
    on_small_stack(256, || {
        every_verifier_gives_one_verdict::<WaveL3>(12544, 6272, 122, 48);
        every_verifier_gives_one_verdict::<WaveL5>(16512, 8256, 162, 64);
    });
}

#[test]
fn levels_1_to_5_have_the_designers_key_sizes_but_for_whole_bytes_in_a_row() {
    let sizes =
        [WaveletL1::PUBLIC_KEY_BYTES, WaveletL3::PUBLIC_KEY_BYTES, WaveletL5::PUBLIC_KEY_BYTES];
    let published = [(3_677_389, 4288), (7_867_597, 6272), (13_632_308, 8256)];
    for (size, (theirs, rows)) in sizes.into_iter().zip(published) {
        assert!((theirs..theirs + rows).contains(&size), "{size}");
    }
}

#[test]
fn a_loaded_key_signs_rightly_when_the_elimination_skipped_columns() {
    let mut skipping = 0;
    for seed in 0..8 {
        let made = SigningKey::<Wavelet64>::from_seed(&[seed; 32]);
        let (key, stored) = (made.verifying_key(), made.to_bytes());
        let loaded = SigningKey::<Wavelet64>::from_bytes(&stored).unwrap();
        assert_eq!(key.verify(b"m", sign(&loaded, b"m").as_ref()), Ok(()));
        assert_eq!(loaded.verifying_key(), key);
        // Without a skip, the last pivots are columns 1440 to 1442.
        skipping += usize::from(stored[32 + 180] != 0b111);
    }
    assert!(skipping >= 2, "{skipping}");
}

#[test]
fn batches_of_any_size_keep_their_order() {
    let key = SMALL.verifying_key();
    let signatures = Vec::from_iter((0..7).map(|number| sign(&SMALL, &[number])));
    let messages = Vec::from_iter((0..11).map(|number| [number]));
    for size in [0, 1, 39, 40, 119, 120, 1024, 1025, 1100] {
        let item = |at: usize| (&messages[at % 11][..], signatures[at % 7].as_ref());
        let verdicts = key.verify_batch(&Vec::from_iter((0..size).map(item)));
        assert!(verdicts.iter().map(Result::is_ok).eq((0..size).map(|at| at % 11 == at % 7)));
    }
}

#[test]
fn malformed_public_keys_are_refused() {
    // A row is 1443 trits, so its last byte, 288, holds three.
    let good = SMALL.verifying_key().to_bytes();
    let load = |bytes: &[u8]| VerifyingKey::<Wavelet64>::from_bytes(bytes).is_ok();
    let with = |at: usize, byte| load(&[&good[..at], &[byte], &good[at + 1..]].concat());
    assert!(with(0, 242) && !with(0, 243) && !with(good.len() - 2, 255));
    assert!(with(288, 26) && !with(288, 27) && !with(good.len() - 1, 27));
    assert!(!load(&good[1..]) && !load(&[&good[..], &[0]].concat()) && !load(&[]));
}

#[test]
fn the_padding_of_a_bitsliced_key_is_ignored() {
    let (mut key, signature) = (SMALL.verifying_key().to_bitsliced_bytes(), sign(&SMALL, b"m"));
    // The last of a row's 46 words holds three trits.
    for row in 0..8 {
        key[8 * (46 * row + 45)] |= 0xf8;
        let verdict = verify_from_source::<Wave64>(
            &mut &key[..],
            KeyLayout::Bitsliced,
            b"m",
            signature.as_ref(),
        );
        assert_eq!(verdict, Ok(()));
    }
}

#[test]
fn any_damage_to_a_secret_is_detected() {
    let signing = SMALL.to_bytes();
    let bfp = BfpKey::precompute_with_rows(&SMALL.verifying_key(), &mut SeededRng::new(2), 2);
    let bfp = bfp.unwrap().to_bytes();
    type Loads = fn(&[u8]) -> bool;
    let loaders: [(&[u8], Loads); 2] = [
        (&signing, |bytes| SigningKey::<Wave64>::from_bytes(bytes).is_ok()),
        (&bfp, |bytes| BfpKey::<Wave64>::from_bytes(bytes).is_ok()),
    ];
    for (good, loads) in loaders {
        assert!(loads(good) && !loads(&[good, &[0]].concat()) && !loads(&vec![0; good.len()]));
        for at in 0..good.len() {
            assert!(!loads(&good[..at]));
            assert!(!loads(&[&good[..at], &[good[at] ^ 1 << (at % 8)], &good[at + 1..]].concat()));
        }
    }
    assert_eq!(signing.len(), Wave64::SECRET_KEY_BYTES);
    assert!(SigningKey::<Wave80>::from_bytes(&signing).is_err());
    assert!(BfpKeyRef::<Wave80>::from_intact_bytes(&bfp).is_err());
}

#[test]
fn a_bfp_key_has_one_encoding_even_under_a_good_checksum() {
    use petrel_base::stream::{XofReader, tagged_shake256};

    const ROW: usize = 8 * (46 + 88);
    let loads_with = |places: &[usize], byte| {
        let mut bytes = vec![0; 4 + 2 * ROW + 32];
        bytes[0] = 2;
        // The rows must be neither zero nor equal.
        (bytes[4 + 1], bytes[4 + ROW + 1]) = (1, 2);
        places.iter().for_each(|at| bytes[4 + at] = byte);
        let (body, checksum) = bytes.split_last_chunk_mut::<32>().unwrap();
        tagged_shake256("wave-64", 8, &[body]).read(checksum);
        BfpKeyRef::<Wave64>::from_bytes(&bytes).is_ok()
    };
    let loads = |at, byte| loads_with(&[at], byte);
    assert!(loads(0, 1) && !loads(4, 1), "a sign on a zero");
    assert!(loads(8 * 45, 4) && !loads(8 * 45, 8), "past the 1443 trits of c");
    assert!(loads(8 * 133 + 2, 4) && !loads(8 * 133 + 2, 8), "past the 2803 trits of cM");
    for other in [4 + 8, 4 + 8 * 46, 4 + ROW, 4 + 8 * 46 + ROW] {
        assert!(!loads_with(&[4, other], 1) && !loads_with(&[other, 4 + 8 * 47], 1), "two flaws");
    }
}

#[test]
fn a_bfp_key_with_blank_rows_is_refused_even_under_a_good_checksum() {
    use petrel_base::stream::{XofReader, tagged_shake256};

    const ROW: usize = 8 * (46 + 88);
    let good = BfpKey::precompute(&SMALL.verifying_key(), &mut SeededRng::new(2)).unwrap();
    let flaws = |rows: std::ops::Range<usize>, fill| {
        let mut bytes = good.to_bytes();
        bytes[4 + ROW * rows.start..4 + ROW * rows.end].fill(fill);
        let (body, checksum) = bytes.split_last_chunk_mut::<32>().unwrap();
        tagged_shake256("wave-64", 8, &[body]).read(checksum);
        [
            BfpKey::<Wave64>::from_bytes(&bytes).err(),
            BfpKeyRef::<Wave64>::from_bytes(&bytes).err(),
            BfpKeyRef::<Wave64>::from_intact_bytes(&bytes).err(),
        ]
    };
    assert_eq!(flaws(0..0, 0), [None; 3]);
    let refused = [Some(Error::InvalidSecretKey("a row is blank or repeated")); 3];
    for (rows, fill) in
        [(0..41, 0), (0..41, 0xff), (0..41, 0x55), (0..1, 0), (40..41, 0), (7..8, 0xff)]
    {
        assert_eq!(flaws(rows.clone(), fill), refused, "{rows:?} of {fill}");
    }
}

#[test]
fn a_row_that_is_nearly_blank_is_not_refused() {
    let key = BfpKey::precompute_with_rows(&SMALL.verifying_key(), &mut SeededRng::new(2), 1);
    let mut bytes = key.unwrap().to_bytes();
    for start in [[1, 0], [0, 1], [1, 1], [u64::MAX, !1], [!1, u64::MAX]] {
        bytes[4..20].copy_from_slice(start.map(u64::to_le_bytes).as_flattened());
        assert!(BfpKeyRef::<Wave64>::from_intact_bytes(&bytes).is_ok(), "{start:x?}");
    }
}

#[test]
fn full_strength_starts_at_the_default_row_count() {
    let key = SMALL.verifying_key();
    for rows in [1, Wave64::BFP_ROWS - 1, Wave64::BFP_ROWS, Wave64::BFP_ROWS + 1] {
        let bfp = BfpKey::precompute_with_rows(&key, &mut SeededRng::new(2), rows).unwrap();
        let stored = bfp.to_bytes();
        let in_place = BfpKeyRef::<Wave64>::from_intact_bytes(&stored).unwrap();
        assert_eq!(in_place.require_full_strength().is_ok(), rows >= 41);
        assert_eq!(bfp.require_full_strength().is_ok(), rows >= 41);
    }
}

/// Under a key whose rows are all alike, the first part of the word is the hash plus a multiple of
/// that row. So it has a weight near 2r/3, and even with no zero in s the word is too light.
#[test]
fn blank_flash_passes_no_signature() {
    let heaviest = |ones: usize| {
        let digits = Vec::from_iter((0..2803).map(|index| 1 + u8::from(index >= ones)));
        let body = Code::ThreeTmr.compress(&TritString::from_digits(&digits).unwrap());
        [&[0; 32], &body[..]].concat()
    };
    let mut signatures = Vec::from_iter((0..3).map(heaviest));
    let small = SigningKey::<Wavelet64>::from_bytes(&SMALL.to_bytes()).unwrap();
    signatures.push(sign(&small, b"m").into());
    for fill in [0x00, 0xff] {
        let flash = vec![fill; Wavelet64::BITSLICED_KEY_BYTES];
        for (signature, layout) in
            signatures.iter().flat_map(|s| [(s, KeyLayout::Compact), (s, KeyLayout::Bitsliced)])
        {
            let expected = match (fill, layout) {
                (0xff, KeyLayout::Compact) => Error::InvalidPublicKey("a byte is not five trits"),
                _ => Error::InvalidSignature,
            };
            assert_eq!(
                verify_from_source::<Wavelet64>(&mut &flash[..], layout, b"m", signature),
                Err(expected)
            );
        }
    }
}

#[test]
fn bfp_passes_a_wrong_message_once_in_three_per_row() {
    let (key, signature) = (SMALL.verifying_key(), sign(&SMALL, b"right"));
    let mut rng = SeededRng::new(3);
    for rows in 1..=4 {
        let bfp = BfpKey::precompute_with_rows(&key, &mut rng, rows).unwrap();
        let stored = bfp.to_bytes();
        let in_place = BfpKeyRef::<Wave64>::from_bytes(&stored).unwrap();
        let passes = |number: &u32| {
            let (message, signature) = (number.to_le_bytes(), signature.as_ref());
            let verdict = bfp.verify(&message, signature);
            assert_eq!(in_place.verify(&message, signature), verdict);
            assert_eq!(bfp.verify_leaking_key_by_early_exit(&message, signature), verdict);
            verdict.is_ok()
        };
        let (passed, mean) = ((0..8100).filter(passes).count(), 8100.0 / 3f64.powi(rows as i32));
        assert!((passed as f64 - mean).abs() < 4.0 * mean.sqrt(), "{rows} rows: {passed}");
    }
    for (rows, allowed) in [(0, false), (256, true), (257, false)] {
        assert_eq!(BfpKey::precompute_with_rows(&key, &mut rng, rows).is_ok(), allowed);
    }
}

#[test]
fn entropy_is_used_and_its_failure_reported() {
    assert_ne!(SMALL.sign(b"m").unwrap().as_ref()[..32], SMALL.sign(b"m").unwrap().as_ref()[..32]);
    let failure = Some(Error::RandomSource);
    assert_eq!(SMALL.sign_with_rng(&mut FailingRng, b"m").err(), failure);
    assert_eq!(SigningKey::<Wave64>::generate(&mut FailingRng).err(), failure);
    assert_eq!(BfpKey::precompute(&SMALL.verifying_key(), &mut FailingRng).err(), failure);
}

#[test]
fn keys_have_the_usual_traits_and_print_no_secret() {
    use signature::{Keypair, SignatureEncoding, Signer, Verifier};

    fn shareable<T: Send + Sync + Clone>(value: T) -> T {
        value
    }
    let signature = Signer::sign(&shareable(SMALL.clone()), b"m");
    let key = shareable(Keypair::verifying_key(&*SMALL));
    let bfp = shareable(BfpKey::precompute(&key, &mut SeededRng::new(4)).unwrap());
    assert!(Verifier::verify(&key, b"m", &signature).is_ok());
    assert!(Verifier::verify(&key, b"n", &signature).is_err());
    assert!(Verifier::verify(&bfp, b"n", &signature).is_err());
    assert_ne!(key, SigningKey::from_seed(&[2; 32]).verifying_key());
    assert_eq!(Vec::from(signature.clone()), signature.as_ref());
    assert_eq!(Signature::try_from(&signature.to_bytes()[..]), Ok(signature));
    assert_eq!(format!("{:?}", *SMALL), r#"SigningKey { scheme: "wave-64", .. }"#);
    assert_eq!(format!("{bfp:?}"), r#"BfpKey { scheme: "wave-64", .. }"#);
}
