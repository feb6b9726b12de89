//! The calls of the scheme crates that the manual of version 0.1.0 shows.

use crate::Outcome;

const DATA: &[u8] = b"data";

pub fn check() -> Outcome {
    solmae()?;
    ml_dsa()?;
    tachyon()?;
    wave()?;
    trees()
}

fn solmae() -> Outcome {
    use petrel_solmae::{Signature, SigningKey, Solmae512, SysRng, VerifyingKey};

    let key = SigningKey::<Solmae512>::generate(&mut SysRng)?;
    let signature: Signature<Solmae512> = key.sign(DATA)?;
    let public = VerifyingKey::<Solmae512>::from_bytes(&key.verifying_key().to_bytes())?;
    assert!(public.verify_batch(&[(DATA, signature.as_ref())])[0].is_ok());
    Ok(public.verify(DATA, signature.as_ref())?)
}

fn ml_dsa() -> Outcome {
    use petrel_ml_dsa::{MlDsa44, SigningKey, SysRng, verify_in_place};

    let key = SigningKey::<MlDsa44>::generate(&mut SysRng)?;
    let public = key.verifying_key();
    verify_in_place::<MlDsa44>(&public.to_bytes(), DATA, key.sign(DATA)?.as_ref())?;
    let signature = key.sign_with_context(&mut SysRng, DATA, b"context")?;
    Ok(public.verify_with_context(DATA, b"context", signature.as_ref())?)
}

fn tachyon() -> Outcome {
    use petrel_tachyon::{SigningKey, SysRng, TachyonL1, Tuned, verify_from_source};

    type Small = Tuned<TachyonL1, 256, 31, 32768>;
    let key = SigningKey::<Small>::from_seed(&[7; 32]).with_cached_secrets();
    let public = key.verifying_key();
    public.verify(DATA, key.sign_with_rng(&mut SysRng, DATA)?.as_ref())?;
    let signature = key.sign_deterministic(DATA)?;
    Ok(verify_from_source::<Small>(&mut public.as_bytes(), DATA, signature.as_ref())?)
}

fn wave() -> Outcome {
    use petrel_wave::insecure::Wave64;
    use petrel_wave::{BfpKey, BfpKeyRef, KeyLayout, SigningKey, SysRng, verify_from_source};

    let key = SigningKey::<Wave64>::generate(&mut SysRng)?;
    let (public, signature) = (key.verifying_key(), key.sign(DATA)?);
    let signature = signature.as_ref();
    verify_from_source::<Wave64>(&mut &public.to_bytes()[..], KeyLayout::Compact, DATA, signature)?;
    let bfp = BfpKey::precompute(&public, &mut SysRng)?;
    bfp.verify(DATA, signature)?;
    bfp.verify_leaking_key_by_early_exit(DATA, signature)?;
    BfpKeyRef::<Wave64>::from_bytes(&bfp.to_bytes())?.verify(DATA, signature)?;
    let weak = BfpKey::precompute_with_rows(&public, &mut SysRng, 1)?;
    assert!(weak.require_full_strength().is_err());
    Ok(())
}

fn trees() -> Outcome {
    use petrel_k2sn::insecure::K2snH10;
    use petrel_xmss::{SigningKey, StateError, Tree, XmssSha2_10_256};

    let seed = [7; 32];
    let cache = SigningKey::<XmssSha2_10_256>::from_seed(&seed).tree().to_bytes();
    let tree = Tree::<XmssSha2_10_256>::from_bytes(&seed, cache)?;
    let mut key = SigningKey::restore(&seed, tree, 1..1024)?;
    key.advance_to(1023)?;
    let signature = key.sign(DATA)?;
    key.verifying_key().verify(DATA, signature.as_ref())?;
    assert!(matches!(key.sign(DATA), Err(StateError::Exhausted)));

    let mut key = petrel_k2sn::SigningKey::<K2snH10>::from_seed(&seed);
    let signature = key.sign(DATA)?;
    let _ = (
        petrel_k2sn::swifft::swifft,
        petrel_k2sn::swifft::swifft_1152,
        petrel_k2sn::swifft::gswifft,
    );
    Ok(key.verifying_key().verify(DATA, signature.as_ref())?)
}
