//! Fuzzes the target that `PETREL_FUZZ_TARGET` names, after writing its seeds to `PETREL_FUZZ_SEEDS`.
#![no_main]

use std::path::PathBuf;
use std::{env, fs};

use petrel_hostile::Target;

thread_local! {
    static TARGET: Target = {
        let name = env::var("PETREL_FUZZ_TARGET").expect("PETREL_FUZZ_TARGET is set");
        Target::named(&name).expect("it names a target")
    };
}

fn write_seeds() {
    let Some(folder) = env::var_os("PETREL_FUZZ_SEEDS").map(PathBuf::from) else { return };
    for (number, seed) in TARGET.with(Target::seeds).iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).expect("the folder is writable");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    TARGET.with(|target| target.check(input));
});
