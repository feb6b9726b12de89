//! Hybrids, raw signatures and passphrases.

use crate::common::{
    PREFIX, assert_cause, file_of, frozen, frozen_key, statement_of, string, unlocked,
};
use ed25519_dalek::Verifier as _;
use petrel_sig::frontend::{Cause, PrecomputedKey, armour};
use petrel_sig::stateful::StatefulSecret;
use petrel_sig::{
    Claims, Content, Digest, Error, Insecure, LockedKey, PublicKeyFile, Scheme, SigningKey,
    TrustStore, Unattended, VerifyingKey,
};
use petrel_testkit::on_small_stack;
use sha2::{Digest as _, Sha512};

const HYBRID: &str = "solmae-1024+ed25519";

fn prepared(scheme: &str, raw: &[u8]) -> Result<VerifyingKey, Error> {
    VerifyingKey::new(&PublicKeyFile::from_raw(scheme.parse()?, raw)?, Insecure::Refuse)
}

fn bound_message(key: &SigningKey, message: &[u8]) -> Vec<u8> {
    let hashed =
        [&string(1, HYBRID.as_bytes())[..], key.fingerprint().as_bytes(), message].concat();
    [PREFIX, &[2], &Sha512::digest(hashed)].concat()
}

#[test]
fn both_halves_of_a_hybrid_sign_the_documented_string() {
    let key = frozen_key(HYBRID);
    let (signature, bound) = (key.sign_raw(b"m").unwrap(), bound_message(&key, b"m"));
    let (ed25519, solmae) = key.public_key().as_raw().split_first_chunk().unwrap();
    let ed25519 = ed25519_dalek::VerifyingKey::from_bytes(ed25519).unwrap();
    ed25519.verify_strict(&bound, &signature[..64].try_into().unwrap()).unwrap();
    let solmae =
        petrel_solmae::VerifyingKey::<petrel_solmae::Solmae1024>::from_bytes(solmae).unwrap();
    solmae.verify(&bound, &signature[64..]).unwrap();
}

#[test]
fn a_half_is_of_no_use_alone_or_beside_another() {
    let key = frozen_key(HYBRID);
    let (public, raw) = (key.verifying_key().unwrap(), key.public_key().as_raw());
    let [good, other] = [b"m", b"n"].map(|message| key.sign_raw(message).unwrap());
    public.verify_raw(b"m", &good).unwrap();
    let mixed = [[&good[..64], &other[64..]].concat(), [&other[..64], &good[64..]].concat()];
    for bad in [&mixed[0], &mixed[1], &good[..64], &good[64..], &good[..63], &[]] {
        assert!(public.verify_raw(b"m", bad).is_err());
    }

    let alone = prepared("solmae-1024", &raw[32..]).unwrap();
    assert!(alone.verify_raw(b"m", &good[64..]).is_err());
    assert_cause!(
        alone.verify_raw(&bound_message(&key, b"m"), &good[64..]),
        Cause::ReservedMessage
    );

    let thief = SigningKey::from_raw(
        key.scheme(),
        &[&[1; 32], &key.to_raw()[32..]].concat(),
        Insecure::Refuse,
    )
    .unwrap();
    let grafted = [&thief.sign_raw(b"m").unwrap()[..64], &good[64..]].concat();
    assert!(thief.verifying_key().unwrap().verify_raw(b"m", &grafted).is_err());
}

#[test]
fn ed25519_is_strict() {
    let key = frozen_key(HYBRID);
    let raw = key.public_key().as_raw();
    let point = |first: u8, middle: u8, last: u8| {
        [&[first][..], &[middle; 30], &[last], &raw[32..]].concat()
    };
    assert!(prepared(HYBRID, &point(3, 0, 0)).is_ok());
    assert!(prepared(HYBRID, &point(0xf0, 0xff, 0x7f)).is_err(), "y = p + 3");
    assert!(prepared(HYBRID, &point(1, 0, 0)).is_err(), "the neutral point");
    assert!(prepared(HYBRID, &point(2, 0, 0)).is_err(), "not on the curve");

    // With R the neutral point and S = ka, the lenient equation holds.
    let secret = ed25519_dalek::SigningKey::from_bytes(key.to_raw().first_chunk().unwrap());
    let (r, bound) = (&point(1, 0, 0)[..32], bound_message(&key, b"m"));
    let k = curve25519_dalek::Scalar::from_bytes_mod_order_wide(
        &Sha512::digest([r, &raw[..32], &bound].concat()).into(),
    );
    let lenient = [r, (k * secret.to_scalar()).as_bytes()].concat();
    secret.verifying_key().verify(&bound, &lenient[..].try_into().unwrap()).unwrap();
    let signature = [&lenient, &key.sign_raw(b"m").unwrap()[64..]].concat();
    assert!(key.verifying_key().unwrap().verify_raw(b"m", &signature).is_err());
}

#[test]
fn raw_signing_cannot_yield_a_statement() {
    let key = frozen_key("solmae-512");
    let signed = key.sign(&Content::of(b"", Digest::ALL), &Claims::new()).unwrap();
    let file = file_of(&[&signed]);
    let statement = &file[15..file.len() - 8 - 666 - 4];
    assert_cause!(key.sign_raw(statement), Cause::ReservedPrefix);
    assert!(
        key.verifying_key()
            .unwrap()
            .verify_raw(statement, statement_of(&signed).signature())
            .is_err()
    );
    assert!(key.sign_raw(&PREFIX[..15]).is_ok());
    assert!(key.sign_raw(&file).is_ok());
}

#[test]
fn keys_are_shared_among_threads_and_print_no_secret() {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let key = shareable(frozen_key(HYBRID));
    shareable(key.verifying_key().unwrap());
    let expected = format!(
        "SigningKey {{ scheme: Scheme({HYBRID}), fingerprint: Fingerprint({}), .. }}",
        key.fingerprint()
    );
    assert_eq!(format!("{key:?}"), expected);
}

/// What a stored copy of `key` holds once its passphrase is changed.
fn with_passphrase(
    key: &LockedKey,
    old: Option<&[u8]>,
    new: Option<&[u8]>,
) -> Result<LockedKey, Error> {
    let (folder, observer) = (tempfile::tempdir().unwrap(), &Unattended(old));
    let path = folder.path().join("key");
    key.save(&path)?;
    let unlocked = LockedKey::open(&path, observer)?.unlock(Insecure::Refuse, observer)?;
    unlocked.set_passphrase(new, observer)?;
    LockedKey::open(&path, observer)
}

#[test]
fn a_passphrase_hides_the_key_and_can_be_changed() {
    let clear = LockedKey::parse(&frozen("solmae-512.key")).unwrap();
    let secret = frozen_key("solmae-512").to_raw();
    let shows_secret = |file: &LockedKey| {
        let binary = armour::decode(file.to_text().as_bytes()).unwrap();
        binary.windows(16).any(|window| window == &secret[100..116])
    };
    let [locked, again] = [(); 2].map(|()| with_passphrase(&clear, None, Some(b"one")).unwrap());
    assert!(shows_secret(&clear) && !shows_secret(&locked));
    assert_ne!(locked.to_text(), again.to_text());
    assert!(locked.is_encrypted() && !clear.is_encrypted());

    assert_cause!(
        locked.clone().unlock(Insecure::Refuse, &Unattended(None)),
        Cause::PassphraseRequired
    );
    assert_cause!(with_passphrase(&locked, Some(b"two"), None), Cause::WrongPassphrase);
    assert_cause!(with_passphrase(&clear, None, Some(b"")), Cause::PassphraseRequired);
    assert_eq!(with_passphrase(&locked, Some(b"one"), None).unwrap().to_text(), clear.to_text());
}

#[test]
fn a_new_passphrase_keeps_a_keys_state() {
    let file = LockedKey::parse(&frozen("xmss-sha2-10-256.key")).unwrap();
    let changed = with_passphrase(&file, None, None).unwrap();
    assert_eq!(changed.unused_indices(), Some(2..1024));
    assert_eq!(changed.to_text(), file.to_text());
    assert!(!changed.is_encrypted());
    assert!(LockedKey::parse(&frozen("solmae-512+ed25519.key")).unwrap().is_encrypted());
}

#[test]
fn public_keys_are_equal_only_in_the_same_scheme_and_bytes() {
    let key = |scheme: &str, fill| {
        let scheme: Scheme = scheme.parse().unwrap();
        PublicKeyFile::from_raw(scheme, &vec![fill; scheme.public_key_bytes()]).unwrap()
    };
    assert_eq!(key("xmss-sha2-10-256", 0), key("xmss-sha2-10-256", 0));
    assert_ne!(key("xmss-sha2-10-256", 0), key("xmss-sha2-10-256", 1));
    assert_ne!(key("xmss-sha2-10-256", 0), key("xmss-sha2-16-256", 0));
}

#[test]
fn solmae_takes_no_seed_and_short_keys_are_errors() {
    assert_cause!(
        SigningKey::from_seed(Scheme::default(), &[0; 32], Insecure::Refuse),
        Cause::Unsupported(..)
    );
    for scheme in Scheme::all() {
        assert!(SigningKey::from_raw(scheme, &[0; 31], Insecure::Allow).is_err());
        assert!(PublicKeyFile::from_raw(scheme, &[0; 31]).is_err());
    }
}

#[test]
fn a_key_is_made_stored_and_used_on_a_small_thread() {
    on_small_stack(256, || {
        let key = SigningKey::generate(HYBRID.parse().unwrap(), Insecure::Refuse).unwrap();
        let file = key.to_file(Some(b"p")).unwrap();
        let opened = file.unlock(Insecure::Refuse, &Unattended(Some(b"p"))).unwrap();
        let opened = opened.signing_key().unwrap();
        key.verifying_key().unwrap().verify_raw(b"", &opened.sign_raw(b"").unwrap()).unwrap();
    });
}

#[test]
fn every_way_to_an_insecure_key_is_gated() {
    let (refuse, key) = (Insecure::Refuse, frozen_key("wave-64"));
    let (scheme, public, k2sn) = (key.scheme(), key.public_key(), "k2sn-h10".parse().unwrap());
    for error in [
        SigningKey::generate(scheme, refuse).err(),
        SigningKey::from_seed(scheme, &[0; 32], refuse).err(),
        SigningKey::from_raw(scheme, &key.to_raw(), refuse).err(),
        unlocked(&frozen("wave-64.key"), refuse).err(),
        VerifyingKey::new(public, refuse).err(),
        PrecomputedKey::new(public, refuse).err(),
        unlocked(&frozen("wave-64.vk"), refuse).err(),
        StatefulSecret::generate(k2sn, refuse, |_, _| ()).err(),
        StatefulSecret::with_tree(k2sn, &[0; 32], Vec::new(), refuse).err(),
        unlocked(&frozen("k2sn-h10.key"), refuse).err(),
        VerifyingKey::parse(&frozen("wave-64.vk"), refuse, &Unattended(None)).err(),
        TrustStore::parse(&frozen("k2sn-h10.pub"), refuse).err(),
    ] {
        assert!(matches!(error.as_ref().map(Error::cause), Some(Cause::Insecure(_))), "{error:?}");
    }
}

#[test]
fn a_precomputed_key_with_too_few_rows_is_refused() {
    use petrel_wave::{BfpKey, insecure::Wave64};
    let key = frozen_key("wave-64");
    let public =
        petrel_wave::VerifyingKey::<Wave64>::from_bytes(key.public_key().as_raw()).unwrap();
    for (rows, valid) in [(40, false), (41, true)] {
        let bare =
            BfpKey::precompute_with_rows(&public, &mut petrel_testkit::SeededRng::new(0), rows)
                .unwrap();
        let raw = [&[0; 32], &bare.to_bytes()[..]].concat();
        let parsed = PrecomputedKey::from_raw(key.scheme(), &raw, Insecure::Allow);
        assert_eq!(parsed.ok().map(|it| it.as_raw() == raw), valid.then_some(true));
    }
}

#[test]
fn a_hybrids_halves_come_from_separately_derived_seeds() {
    use petrel_base::stream::{XofReader, shake256};
    let mut seeds = [0; 64];
    shake256(&[b"\x11ml-dsa-44+ed25519\0", &[7; 32]]).read(&mut seeds);
    let key =
        SigningKey::from_seed("ml-dsa-44+ed25519".parse().unwrap(), &[7; 32], Insecure::Refuse);
    assert_eq!(*key.unwrap().to_raw(), seeds);
}
