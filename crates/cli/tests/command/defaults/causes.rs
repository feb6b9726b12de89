//! A success is usable, and a refusal names its cause.

use sha2::{Digest, Sha256};

use super::with_two_keys;
use crate::images::IMAGE;
use crate::sandbox::{Sandbox, with_checksum};
use crate::years::Project;

#[test]
fn a_secret_key_that_does_not_match_its_fingerprint_does_not_sign() {
    let sandbox = with_two_keys();
    let [mut a, b] = ["a.key", "b.key"].map(|key| sandbox.binary(key));
    // The fingerprint follows the container's 13 bytes, and the scheme's name with its length.
    let start = 14 + "solmae-512+ed25519".len();
    a[start..][..32].copy_from_slice(&b[start..][..32]);
    sandbox.write("a.key", with_checksum(a));
    sandbox.run("sign -k a.key file").exits(3).says("fingerprint");
}

#[test]
fn a_new_passphrase_must_be_one_that_can_be_typed() {
    let sandbox = Sandbox::new();
    sandbox.write("words", "sesame\n\n");
    sandbox.run("keygen -o b --passphrase-file words").exits(3).says("blank line");
}

#[test]
fn a_trust_file_that_has_expired_already_is_not_written() {
    let new = "trust new -o v1 --name app --threshold 1 -p a.pub --expires 2001-01-01T00:00:00Z";
    Sandbox::new().run(new).exits(2).says("--expires");
}

#[test]
fn a_keyword_of_c_names_no_array() {
    let sandbox = Sandbox::new();
    sandbox.run("key export --format c --name static a.pub -o -").exits(2).says("keyword");
    sandbox.run("key export --format rust --name static a.pub -o -").exits(0).says("STATIC");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "writes a large image, and many large trust files"]
fn heavy_updates_are_not_all_held_and_an_image_is_held_once() {
    use crate::unix::shell;

    let sandbox = Sandbox::new();
    sandbox.run("keygen -o large --scheme tachyon-l1 --no-passphrase").exits(0);
    sandbox.run("trust new -o pinned --name app --threshold 1 -p large.pub").exits(0);
    sandbox.write("same", sandbox.read("pinned"));
    let update = format!("ulimit -v 150000; $0 trust update pinned{}", " same".repeat(60));
    shell(&sandbox, &update).exits(0);

    // MCUboot's header for a body of 48 MiB, the body, and the area of plain TLVs with the hash.
    let mut image = [0x96f3_b83d, 0, 32, 48 << 20].map(u32::to_le_bytes).concat();
    image.resize(32 + (48 << 20), 0);
    let hash = Sha256::digest(&image);
    image.extend([0x07, 0x69, 40, 0, 0x10, 0, 32, 0].iter().chain(&hash));
    sandbox.write("in", image);
    shell(&sandbox, "ulimit -v 150000; $0 image sign -k a.key in -o out").exits(0);
}

#[test]
fn a_fault_in_a_trust_file_or_a_manifest_has_the_line_that_an_editor_shows() {
    let project = Project::new();
    let sandbox = &project.0;
    let spaced = sandbox.text("v1").replace("threshold 2", "\r\n\nthreshold two");
    sandbox.write("edited", spaced);
    sandbox.run("inspect edited").exits(3).says("line 6").omits("petrel inspect");
    sandbox.write("dist/a", "");
    sandbox.write("dist/b", "");
    sandbox.run("manifest sign dist -k a.key -o list").exits(0);
    sandbox.write("edited", sandbox.text("list").replace(" 0 b\n", " 00 b\n"));
    sandbox.run("inspect edited").exits(3).says("line 3");
}

#[test]
fn a_hint_fits_its_command_and_its_cause() {
    let sandbox = Sandbox::signed();
    let new = "trust new -o v1 --name app -p a.pub --threshold";
    sandbox.run(&format!("{new} 33")).exits(2).says("at most 32").omits("Wave");
    sandbox.run("merge file.pqsig -o file").exits(3).omits("--force");
    sandbox.run(&format!("{new} 1")).exits(0);
    sandbox.write("headless", format!("Our keys:\n{}", sandbox.text("v1")));
    sandbox.run("inspect headless").exits(3).says("no text above").omits("petrel inspect");
}

#[test]
fn an_extra_directory_takes_one_line() {
    let sandbox = Sandbox::new();
    sandbox.write("dist/app", "");
    sandbox.run("manifest sign dist -k a.key -o list").exits(0);
    sandbox.write("dist/cache/deep/entry", "");
    sandbox.run("manifest verify dist -p a.pub -s list").exits(1).says("cache").omits("entry");
}

#[test]
fn a_file_that_was_mangled_on_its_way_is_recognised() {
    use base64ct::{Base64, Encoding};

    let sandbox = Sandbox::signed();
    sandbox.write("wrapped", Base64::encode_string(&sandbox.read("a.key")));
    sandbox.run("sign -k wrapped file").exits(3).says("one more Base64");
    sandbox.run("trust new -o v1 --name app --threshold 1 -p a.pub").exits(0);
    sandbox.write("flat", sandbox.text("v1").replace('\n', " "));
    sandbox.run("verify -p flat file").exits(3).says("on one line");
    sandbox.write("aligned", [IMAGE, &[0xff; 12]].concat());
    sandbox.run("image sign -k a.key aligned -o out").exits(3).says("filled to an alignment");
}

#[test]
#[cfg(windows)]
fn a_pattern_is_expanded_where_the_shell_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("dist/one", "1");
    sandbox.write("dist/two", "2");
    sandbox.run("sign -k a.key dist/*").exits(0);
    sandbox.run("verify -p a.pub dist/*").exits(0).says("one: OK").says("two: OK");
}
