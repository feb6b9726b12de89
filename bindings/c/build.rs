//! Gives the shared library a versioned name.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libpetrel.so.0");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
