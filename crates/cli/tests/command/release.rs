//! A whole release, from the maintainers to a user.

use std::fs;

use crate::sandbox::Sandbox;

const VERIFY: &str = "manifest verify app-2.0 -p maintainers -s app.manifest --threshold 2 \
                      --min-counter 20 --expect-name app-2.0";

/// The first key signs beside the directory, and the `offline` one sees only a request.
fn release(builder: &Sandbox, offline: &Sandbox, claims: &str) {
    let first = "manifest sign app-2.0 -k first.key -o app.manifest --digest sha512 --replace";
    builder.run(&format!("{first} {claims}")).exits(0);
    let request = format!("manifest request app-2.0 -s app.manifest -o app.pqreq {claims}");
    builder.run(&request).exits(0);
    offline.write("app.pqreq", builder.read("app.pqreq"));
    offline.run("sign -k second.key --request app.pqreq --yes").exits(0).says("directory");
    builder.write("app.pqsig", offline.read("app.pqsig"));
    builder.run("manifest merge app-2.0 app.pqsig -o app.manifest").exits(0);
}

#[test]
fn two_of_three_maintainers_sign_a_directory_and_every_substitute_is_refused() {
    let (builder, offline, user) = (Sandbox::new(), Sandbox::new(), Sandbox::new());
    for (machine, name, scheme) in [
        (&builder, "first", "solmae-512+ed25519"),
        (&offline, "second", "xmss-sha2-10-256"),
        (&builder, "third", "ml-dsa-65"),
    ] {
        machine.run(&format!("keygen -o {name} --scheme {scheme} --no-passphrase")).exits(0);
        user.write(&format!("maintainers/{name}.pub"), machine.read(&format!("{name}.pub")));
    }
    for machine in [&builder, &user] {
        machine.write("app-2.0/bin/app", "a program");
        machine.write("app-2.0/notes", "its notes");
    }
    let download = || {
        user.write("app.manifest", builder.read("app.manifest"));
        user.run(VERIFY)
    };

    release(&builder, &offline, "--counter 20 --comment stable");
    download().exits(0).says("app-2.0: OK").says("first.pub").says("second.pub").says("stable");

    fs::rename(user.path("app-2.0/notes"), user.path("app-2.0/install")).unwrap();
    user.run(VERIFY).exits(1).says("extra    install").says("missing  notes").omits("OK");
    fs::rename(user.path("app-2.0/install"), user.path("app-2.0/notes")).unwrap();

    for (claims, message) in [
        ("--counter 19", "the counter 19, below the minimum 20"),
        ("--counter 20 --name tool-2.0", "under the name \"tool-2.0\", not \"app-2.0\""),
        ("--counter 20 --purpose firmware", "for the purpose firmware, not file"),
    ] {
        release(&builder, &offline, claims);
        download().exits(1).says(message);
    }

    // One key, as itself and as the half of a hybrid, and under two file names.
    let sign = "manifest sign app-2.0 -o app.manifest --counter 20 -k";
    builder.run("key export --format raw --secret first.key -o both").exits(0);
    builder.write("half", &builder.read("both")[32..]);
    builder
        .run(
            "key import --scheme solmae-512 --format raw --secret half -o half.key --no-passphrase",
        )
        .exits(0);
    builder.run("key public half.key -o half.pub").exits(0);
    user.write("maintainers/half.pub", builder.read("half.pub"));
    user.write("maintainers/copy.pub", builder.read("first.pub"));
    builder.run(&format!("{sign} first.key --digest sha512 --replace")).exits(0);
    builder.run(&format!("{sign} half.key --append")).exits(0);
    download().exits(1).says("the threshold is 2 distinct keys, but it has valid signatures of 1");

    builder.run(&format!("{sign} third.key --append")).exits(0);
    download().exits(0).says("third.pub");
}
