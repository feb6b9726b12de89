//! `petrel image`, and firmware that is signed in a form that no device holds.

use crate::sandbox::Sandbox;

/// From imgtool, with the security counter 7.
pub(crate) const IMAGE: &[u8] = include_bytes!("image.bin");

#[test]
fn an_image_is_signed_and_held_to_the_policy() {
    let sandbox = Sandbox::new();
    sandbox.write("in", IMAGE);
    sandbox.run("image verify -p a.pub in").exits(1).says("no Petrel signature");
    sandbox.run("image sign -k a.key in -o out --name app").exits(0).omits("warning");
    let verify = "image verify -p a.pub out";
    sandbox.run(&format!("{verify} --expect-name app --min-counter 7")).exits(0).says("firmware");
    sandbox.run(&format!("{verify} --min-counter 8")).exits(1).says("counter 7");
    sandbox.run(&format!("{verify} --check-names")).exits(1);
    sandbox.run(&format!("{verify} --purpose file")).exits(2);
    sandbox.run(&format!("{verify} --help")).exits(2);
    sandbox.run("image verify --help").exits(0);
    let piped = sandbox.pipe(&sandbox.read("out"), "image verify -p a.pub - --json").exits(0);
    assert_eq!(piped.json()["signers"][0]["counter"], 7);

    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.run("image sign -k b.key out -o again --replace").exits(0);
    sandbox.run("image verify -p a.pub again").exits(1);
    sandbox.run("image verify -p b.pub again").exits(0);
}

#[test]
fn only_a_signed_image_is_replaced_without_force() {
    let sandbox = Sandbox::new();
    sandbox.write("in", IMAGE);
    sandbox.write("out", IMAGE);
    let sign = "image sign -k a.key in -o";
    sandbox.run(&format!("{sign} out")).exits(3).says("--force");
    sandbox.run(&format!("{sign} out --force")).exits(0);
    sandbox.run(&format!("{sign} out")).exits(0);
    sandbox.run(&format!("{sign} out --tlv-only")).exits(3);
    sandbox.run(&format!("{sign} a.pub --force")).exits(3).says("key");
    sandbox.run(&format!("{sign} out.hex")).exits(2).says("--tlv-only");
}

#[test]
fn a_refusal_comes_before_the_passphrase() {
    let sandbox = Sandbox::new();
    sandbox.write("in", IMAGE);
    sandbox.write("words", "sesame");
    sandbox.run("keygen -o locked --passphrase-file words").exits(0);
    sandbox.run("image sign -k locked.key file -o out").exits(3).says("file: expected a binary");
    let sign = "image sign -k locked.key in -o out";
    sandbox.run(&format!("{sign} --digest sha512")).exits(2).says("level 3 or 5");
    sandbox.run(&format!("{sign} --name {}", "n".repeat(128))).exits(2).says("at most 1024");
    sandbox.run(&format!("{sign} --signature-bytes 896")).exits(2).says("897 bytes");
    sandbox.run(sign).exits(4);
}

#[test]
fn hex_and_elf_are_signed_as_firmware_with_a_warning() {
    let sandbox = Sandbox::new();
    let long = format!("\u{feff}:020000040000FA\r\n{}", ":00000001FF\r\n".repeat(9));
    for (content, is_warned) in
        [(&long[..], true), ("\x7fELF\x01", true), (":0200 is no record", false), ("", false)]
    {
        sandbox.write("app", content);
        for ran in [
            sandbox
                .pipe(content.as_bytes(), "sign -k a.key --purpose firmware - -o piped --name app"),
            sandbox.run("sign -k a.key --purpose firmware app"),
            sandbox.run("request --purpose firmware app"),
        ] {
            assert_eq!(ran.exits(0).text().contains("will see other bytes"), is_warned);
        }
        sandbox.run("verify -p a.pub --purpose firmware app").exits(0);
        sandbox.run("verify -p a.pub --purpose firmware app -s piped").exits(0);
        sandbox.run("sign -k a.key app").exits(0).omits("other bytes");
    }
}
