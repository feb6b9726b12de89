//! Boots each loader under QEMU, with files that the `petrel` command wrote.

use petrel_host::{Chip, Place, Signer, TARGETS, Target, application, layout};

const TOO_OLD: &str = "its counter is too low";
const BAD_KEY: &str = "a trusted key could not be read";
const BAD_LENGTH: &str = "the signed length does not suit the image slot";

fn target(name: &str) -> Target {
    TARGETS.into_iter().find(|target| target.name == name).unwrap()
}

/// A signer, and a chip that holds its key and its release 5.
fn released(name: &str) -> (Signer, Chip) {
    let signer = Signer::new(target(name)).unwrap();
    let mut chip = signer.provision().unwrap();
    signer.release(&mut chip, &application().unwrap(), 5).unwrap();
    (signer, chip)
}

#[track_caller]
fn boots(chip: &mut Chip, counter: u64) {
    let run = chip.run().unwrap();
    assert_eq!(run.lines, [&format!("accepted: counter {counter}"), "the application runs"]);
    assert!(run.succeeded);
}

#[track_caller]
fn refuses(chip: &Chip, why: &str) {
    let mut after = chip.clone();
    let run = after.run().unwrap();
    assert!(
        run.lines.len() == 1 && run.lines[0].starts_with(&format!("refused: {why}")),
        "{run:?}"
    );
    assert!(!run.succeeded);
    assert!(after.internal == chip.internal, "a refused image changed the flash");
}

fn changed(chip: &Chip, change: impl FnOnce(&mut Chip)) -> Chip {
    let mut chip = chip.clone();
    change(&mut chip);
    chip
}

/// Changes a signature file and mends its checksum, so that only the scheme can object.
fn reseal(file: &mut [u8], change: impl FnOnce(&mut [u8])) {
    use sha2::{Digest, Sha256};
    let (framed, checksum) = file.split_last_chunk_mut::<8>().unwrap();
    change(framed);
    checksum.copy_from_slice(&Sha256::digest(framed)[..8]);
}

fn only_the_right_image_boots(name: &str) {
    let ((signer, mut chip), image) = (released(name), application().unwrap());
    let last = layout::IMAGE.start + image.len() - 1;
    refuses(&changed(&chip, |chip| chip.internal[last] ^= 1), "the content is not what was signed");
    boots(&mut chip, 5);
    refuses(&changed(&chip, |chip| signer.release(chip, &image, 4).unwrap()), TOO_OLD);

    let stranger = Signer::new(target(name)).unwrap();
    let foreign = changed(&chip, |chip| stranger.release(chip, &image, 6).unwrap());
    refuses(&foreign, "no trusted key signed it");

    let mut raised =
        signer.sign(&image, "--binary --purpose firmware --counter 286331153").unwrap();
    reseal(&mut raised, |bytes| {
        let counter = bytes.windows(8).position(|word| word == 0x1111_1111u64.to_le_bytes());
        bytes[counter.unwrap()] += 1;
    });
    let forged = changed(&chip, |chip| chip.write(layout::SIGNATURE, &raised).unwrap());
    refuses(&forged, "the signature is invalid");

    let damaged = changed(&chip, |chip| match target(name).place {
        Place::Inside | Place::Secret => chip.internal[layout::KEY.start + 200] ^= 1,
        Place::Outside => *chip.external.last_mut().unwrap() ^= 0x80,
        Place::Stream => *chip.stream.last_mut().unwrap() ^= 1,
    });
    refuses(&damaged, BAD_KEY);
}

macro_rules! for_each_loader {
    ($($test:ident: $name:literal,)*) => {
        const _: () = assert!([$($name),*].len() == TARGETS.len());
        $(#[test]
        fn $test() {
            only_the_right_image_boots($name);
        })*
    };
}

for_each_loader! {
    solmae: "solmae",
    hybrid: "hybrid",
    wavelet: "wavelet",
    wavelet_stream: "wavelet-stream",
    bfp: "bfp",
    tachyon: "tachyon",
    ml_dsa: "ml-dsa",
    composite: "composite",
    xmss: "xmss",
    k2sn: "k2sn",
}

#[test]
fn the_counter_outlasts_the_power_and_rises_with_each_release() {
    let ((signer, mut chip), image) = (released("solmae"), application().unwrap());
    boots(&mut chip, 5);
    let first = chip.clone();
    boots(&mut chip, 5);
    assert!(chip.internal == first.internal, "booting again wears the flash");

    // One record in one page is enough.
    chip.internal[layout::COUNTER][32..].fill(0);
    for counter in [6, 1 << 32, u64::MAX] {
        signer.release(&mut chip, &image, counter).unwrap();
        boots(&mut chip, counter);
        signer.release(&mut chip, &image, counter - 1).unwrap();
        refuses(&chip, TOO_OLD);
    }
}

#[test]
fn the_signature_must_be_binary_and_for_firmware_under_the_loaders_digest() {
    let ((signer, mut chip), image) = (released("solmae"), application().unwrap());
    let mut signed = |options: &str| {
        chip.write(layout::SIGNATURE, &signer.sign(&image, options).unwrap()).unwrap();
        chip.clone()
    };
    refuses(&signed("--binary"), "it was signed for another purpose");
    refuses(&signed("--purpose firmware"), "no signature file");
    boots(&mut signed("--binary --purpose firmware --digest blake3 --counter 1"), 1);
    for digest in ["sha256", "sha512"] {
        let chip = signed(&format!("--binary --purpose firmware --counter 1 --digest {digest}"));
        refuses(&chip, "its digest algorithm is not available");
    }
}

#[test]
fn the_loaders_own_minimum_holds_while_the_stored_counter_is_lower() {
    let ((signer, mut chip), image) = (released("solmae"), application().unwrap());
    refuses(&changed(&chip, |chip| signer.release(chip, &image, 0).unwrap()), TOO_OLD);
    signer.release(&mut chip, &image, 1).unwrap();
    boots(&mut chip, 1);
}

#[test]
fn an_update_can_fall_back_until_it_is_confirmed() {
    let ((signer, mut chip), image) = (released("solmae"), application().unwrap());
    boots(&mut chip, 5);
    signer.install(&mut chip, &image, 6).unwrap();
    let installed = chip.clone();
    boots(&mut chip, 6);
    assert!(chip.internal == installed.internal, "an image that is on trial moved the counter");
    boots(&mut changed(&chip, |chip| signer.install(chip, &image, 5).unwrap()), 5);

    chip.write(layout::CONFIRMATION, &[0; 4]).unwrap();
    boots(&mut chip, 6);
    refuses(&changed(&chip, |chip| signer.install(chip, &image, 5).unwrap()), TOO_OLD);
}

#[test]
fn an_image_may_fill_its_slot_but_not_exceed_it() {
    let ((signer, mut chip), mut image) = (released("solmae"), application().unwrap());
    for length in [layout::IMAGE.len() - 3, layout::IMAGE.len()] {
        image.resize(length, 7);
        signer.release(&mut chip, &image, 5).unwrap();
        boots(&mut chip, 5);
    }
    for wrong in [&[&image[..], &[0]].concat(), &image[..7]] {
        let signature = signer.sign(wrong, "--binary --purpose firmware --counter 6").unwrap();
        chip.write(layout::SIGNATURE, &signature).unwrap();
        refuses(&chip, BAD_LENGTH);
    }
}

#[test]
fn an_erased_slot_boots_nothing() {
    let (_, chip) = released("solmae");
    for (slot, why) in [
        (layout::KEY, "the device's key is missing"),
        (layout::SIGNATURE, "no signature file"),
        (layout::IMAGE, "the content is not what was signed"),
    ] {
        refuses(&changed(&chip, |chip| chip.write(slot, &[]).unwrap()), why);
    }
}

#[test]
fn a_hybrid_needs_both_halves() {
    // The half that comes last is SOLMAE's in Petrel's own hybrid, and Ed25519's in a composite.
    for (name, last_half_bytes) in [("hybrid", 666), ("composite", 64)] {
        let (signer, chip) = released(name);
        let file = signer.sign(&application().unwrap(), "--binary --purpose firmware").unwrap();
        for from_end in [last_half_bytes + 10, last_half_bytes - 10] {
            let mut file = file.clone();
            reseal(&mut file, |bytes| bytes[bytes.len() - from_end] ^= 1);
            let forged = changed(&chip, |chip| chip.write(layout::SIGNATURE, &file).unwrap());
            refuses(&forged, "the signature is invalid");
        }
    }
}

#[test]
fn an_external_key_works_at_any_base_and_cannot_be_swapped() {
    for (name, base) in [("wavelet", 0x12_3451), ("tachyon", 7)] {
        let [mut signer, mut stranger] = [(); 2].map(|()| Signer::new(target(name)).unwrap());
        signer.use_hash_tree().unwrap();
        stranger.use_hash_tree().unwrap();
        let mut chip = signer.provision().unwrap();
        signer.release(&mut chip, &application().unwrap(), 5).unwrap();
        signer.place_outside(&mut chip, base).unwrap();
        boots(&mut chip, 5);
        stranger.place_outside(&mut chip, base).unwrap();
        refuses(&chip, BAD_KEY);
        chip.write(layout::KEY_BASE, &[]).unwrap();
        refuses(&chip, BAD_KEY);
    }
}

#[test]
fn a_stream_that_ends_early_boots_nothing() {
    let (_, mut chip) = released("wavelet-stream");
    chip.stream.pop();
    refuses(&chip, BAD_KEY);
}
