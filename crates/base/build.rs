//! Names the Arm instructions that the target has. Stable Rust has no `target_feature` for them.
//! Also tells whether the build is unoptimised.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(thumb2, arm_dsp, unoptimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
    let target = std::env::var("TARGET").unwrap_or_default();
    let architecture = target.split('-').next().unwrap_or_default();
    if ["thumbv7m", "thumbv7em", "thumbv8m.main"].contains(&architecture) {
        println!("cargo::rustc-cfg=thumb2");
    }
    // The extension is optional in Armv8-M, so only Armv7E-M is sure to have it.
    if architecture == "thumbv7em" {
        println!("cargo::rustc-cfg=arm_dsp");
    }
}
