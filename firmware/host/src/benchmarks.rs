//! Measures each verifier and each boot loader.

use fn_dsa::{
    DOMAIN_NONE, FN_DSA_LOGN_512, HASH_ID_RAW, KeyPairGenerator, KeyPairGenerator512, SigningKey,
    SigningKey512, sign_key_size, signature_size, vrfy_key_size,
};
use rand_core::OsRng;
use sha2::{Digest, Sha256, Sha512};

use crate::{Chip, Cost, Outcome, Place, Run, Signer, TARGETS, Target, application, layout};

/// The peer's rows, and their programs.
const PEER: [(&str, &str); 2] = [
    ("peer/fn-dsa-512/verify", "verify-falcon"),
    ("peer/fn-dsa-512/parse-verify", "verify-falcon-encoded"),
];
/// The boot loaders' targets that `c/build` links a C program for.
const IN_C: [&str; 4] = ["solmae", "hybrid", "ml-dsa", "composite"];
/// It has only a C program, which takes the image's SHA-512.
const ML_DSA_87: Target = Target { name: "ml-dsa-87", scheme: "ml-dsa-87", place: Place::Inside };
/// It has only a verifier.
const WAVELET_L1: Target =
    Target { name: "wavelet-l1", scheme: "wavelet-l1", place: Place::Outside };
/// Signatures for each row. Hashing a whole key is slow to emulate, and its cost hardly varies.
const SAMPLES: u8 = 9;
const SAMPLES_OF_WHOLE_KEY: u8 = 1;

type Message = [u8; 32];

/// A benchmark's row.
#[derive(Debug)]
pub struct Figures {
    /// `SCHEME/OPERATION`.
    pub name: String,
    /// The median of the instructions, and the greatest of each other cost.
    pub cost: Cost,
    /// Flash for code and constants: all of a boot loader or a C program, or what a verifier adds to the harness.
    pub code_bytes: usize,
}

impl Figures {
    /// Instructions, stack bytes, code bytes and key bytes read.
    pub fn columns(&self) -> [usize; 4] {
        [self.cost.instructions, self.cost.stack_bytes, self.code_bytes, self.cost.key_bytes_read]
    }
}

/// Runs the benchmarks whose names pass `is_wanted`, and the peer's.
pub fn measure_all(is_wanted: impl Fn(&str) -> bool) -> Outcome<Vec<Figures>> {
    let (_, harness_bytes) = Chip::with_program("calibrate")?;
    let (mut in_c, mut verifiers, mut loaders) = (vec![], measure_peer()?, vec![]);
    for target in TARGETS {
        let (mut trials, boot) = names(target);
        trials.retain(|(name, ..)| is_wanted(name));
        let check = IN_C.contains(&target.name).then(|| format!("c/{}/check", target.scheme));
        let check = check.filter(|name| is_wanted(name));
        if trials.is_empty() && check.is_none() && !is_wanted(&boot) {
            continue;
        }
        let mut signer = Signer::new(target)?;
        for (name, program, samples) in trials {
            if name.ends_with("-pinned") {
                signer.use_hash_tree()?;
            }
            let sign = |message: &Message| signer.sign(message, "--raw");
            verifiers.push(measure(name, signer.provision_for(&program)?, samples, sign)?);
        }
        if let Some(name) = check {
            in_c.push(measure_in_c::<Sha256>(name, target, &signer)?);
        }
        if is_wanted(&boot) {
            if target.place == Place::Outside {
                signer.use_hash_tree()?;
            }
            loaders.push(measure_boot(boot, target, &signer)?);
        }
    }
    if let Some(name) = Some("c/ml-dsa-87/check").filter(|name| is_wanted(name)) {
        in_c.push(measure_in_c::<Sha512>(name.into(), ML_DSA_87, &Signer::new(ML_DSA_87)?)?);
    }
    if let Some(name) = Some("wavelet-l1/verify").filter(|name| is_wanted(name)) {
        let signer = Signer::new(WAVELET_L1)?;
        let sign = |message: &Message| signer.sign(message, "--raw");
        let program = signer.provision_for("verify-wavelet-l1")?;
        verifiers.push(measure(name.into(), program, SAMPLES, sign)?);
    }
    verifiers.iter_mut().for_each(|figures| figures.code_bytes -= harness_bytes);
    Ok(in_c.into_iter().chain(verifiers).chain(loaders).collect())
}

/// What the meter makes of a million instructions on 1,024 bytes of stack.
pub fn calibrate() -> Outcome<Cost> {
    Ok(trial(&mut Chip::with_program("calibrate")?.0, &Message::default(), &[])?.cost)
}

/// The row, program and samples of each verifier of a target, and the row of its boot loader.
fn names(Target { name, scheme, place }: Target) -> (Vec<(String, String, u8)>, String) {
    let row = |operation: &str| format!("{scheme}/{operation}");
    let program = format!("verify-{name}");
    let pinned = (row("verify-pinned"), format!("{program}-pinned"), SAMPLES_OF_WHOLE_KEY);
    match place {
        // The one scheme whose parsing is real work, as the peer's is.
        Place::Inside if name == "solmae" => {
            let parsing = (row("parse-verify"), format!("{program}-encoded"), SAMPLES);
            (vec![(row("verify"), program, SAMPLES), parsing], row("boot"))
        }
        Place::Inside => (vec![(row("verify"), program, SAMPLES)], row("boot")),
        Place::Secret => (vec![(row("bfp-verify"), program, SAMPLES)], row("bfp-boot")),
        Place::Outside => (vec![(row("verify"), program, SAMPLES), pinned], row("boot")),
        Place::Stream => {
            (vec![(row("verify-stream"), program, SAMPLES_OF_WHOLE_KEY)], row("boot-stream"))
        }
    }
}

/// The program gets the digest of a 32-byte image in place of a message.
fn measure_in_c<Sha: Digest>(name: String, target: Target, signer: &Signer) -> Outcome<Figures> {
    let program = signer.provision_for(&format!("c-check-{}", target.name))?;
    measure_signed(name, program, SAMPLES, |image| {
        let digest = Sha::digest(image).to_vec();
        let bits = 8 * digest.len();
        let options = format!("--binary --purpose firmware --counter 1 --digest sha{bits}");
        Ok((digest, signer.sign(image, &options)?))
    })
}

fn measure(
    name: String,
    program: (Chip, usize),
    samples: u8,
    mut sign: impl FnMut(&Message) -> Outcome<Vec<u8>>,
) -> Outcome<Figures> {
    measure_signed(name, program, samples, |message| Ok((message.to_vec(), sign(message)?)))
}

/// `sign` gives what the program is to verify, and its signature.
fn measure_signed(
    name: String,
    (mut chip, code_bytes): (Chip, usize),
    samples: u8,
    mut sign: impl FnMut(&Message) -> Outcome<(Vec<u8>, Vec<u8>)>,
) -> Outcome<Figures> {
    let mut costs = Vec::new();
    for sample in 0..samples {
        let (message, signature) = sign(&[sample; 32])?;
        let run = trial(&mut chip, &message, &signature)?;
        let other = vec![!sample; message.len()];
        // A verifier that accepted everything would be the fastest.
        if run.lines != ["valid"]
            || (sample == 0 && trial(&mut chip, &other, &signature)?.lines != ["invalid"])
        {
            return Err(format!("{name} gives a wrong verdict").into());
        }
        costs.push(run.cost);
    }
    costs.sort_by_key(|cost| cost.instructions);
    let greatest = |of: fn(&Cost) -> usize| costs.iter().map(of).fold(0, usize::max);
    let cost = Cost {
        instructions: costs[costs.len() / 2].instructions,
        stack_bytes: greatest(|cost| cost.stack_bytes),
        key_bytes_read: greatest(|cost| cost.key_bytes_read),
    };
    Ok(Figures { name, cost, code_bytes })
}

fn trial(chip: &mut Chip, message: &[u8], signature: &[u8]) -> Outcome<Run> {
    let length = u32::try_from(signature.len())?.to_le_bytes();
    chip.write(layout::SIGNATURE, &[message, &length[..], signature].concat())?;
    chip.run()
}

fn measure_boot(name: String, target: Target, signer: &Signer) -> Outcome<Figures> {
    let (mut chip, code_bytes) = signer.provision_for(&format!("boot-{}", target.name))?;
    signer.release(&mut chip, &application()?, 1)?;
    let run = chip.run()?;
    if !run.succeeded {
        return Err(format!("{name}: {}", run.lines.join("; ")).into());
    }
    Ok(Figures { name, cost: run.cost, code_bytes })
}

fn measure_peer() -> Outcome<Vec<Figures>> {
    let mut secret = [0; sign_key_size(FN_DSA_LOGN_512)];
    let mut public = [0; vrfy_key_size(FN_DSA_LOGN_512)];
    KeyPairGenerator512::default().keygen(FN_DSA_LOGN_512, &mut OsRng, &mut secret, &mut public);
    let mut key = SigningKey512::decode(&secret).ok_or("fn-dsa refuses its own key")?;
    let measure_row = |(name, program): (&str, &str)| {
        let (mut chip, code_bytes) = Chip::with_program(program)?;
        chip.write(layout::KEY, &public)?;
        measure(name.to_owned(), (chip, code_bytes), SAMPLES, |message| {
            let mut signature = vec![0; signature_size(FN_DSA_LOGN_512)];
            key.sign(&mut OsRng, &DOMAIN_NONE, &HASH_ID_RAW, message, &mut signature)
                .ok_or("fn-dsa fails to sign")?;
            Ok(signature)
        })
    };
    PEER.into_iter().map(measure_row).collect()
}
