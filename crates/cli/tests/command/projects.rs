//! Statements that name their project, and the rules that a trust file carries.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::{fs, thread};

use petrel_sig::{ErrorKind, Policy, Updater};

use crate::sandbox::Sandbox;

pub(crate) const BUILD: &str = "manifest sign dist -k ci.key -p app.trust -o app.manifest";

/// A folder with `dist`, and with two of the keys ci, alice, bob and carol needed in `app.trust`.
pub(crate) fn project(rules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for owner in ["ci", "alice", "bob", "carol"] {
        sandbox.run(&format!("keygen -o {owner} --no-passphrase")).exits(0);
    }
    for name in ["app", "tool"] {
        let keys = "--purposes ci=file -p ci.pub alice.pub bob.pub carol.pub";
        let line = format!("trust new -o {name}.trust --name {name} --threshold 2 {rules} {keys}");
        sandbox.run(&line).exits(0);
    }
    sandbox.write("dist/linux/app.tar", "version 1");
    sandbox.write("dist/install.sh", "a script");
    sandbox
}

/// Makes `name` a trust file such as release 0.1.0 wrote.
pub(crate) fn as_in_0_1_0(sandbox: &Sandbox, name: &str) {
    let text = sandbox.text(name).replacen("petrel-trust 2", "petrel-trust 1", 1);
    sandbox.write(name, text.replacen("require-project\n", "", 1));
}

/// Serves the files in `folder` on loopback, for as long as the test runs.
fn serve(folder: PathBuf) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let answer = match fs::read(folder.join(&request[0].split(' ').nth(1).unwrap()[1..])) {
                Ok(body) => [&b"HTTP/1.0 200 OK\r\n\r\n"[..], &body].concat(),
                Err(_) => b"HTTP/1.0 404 Not Found\r\n\r\n".to_vec(),
            };
            stream.write_all(&answer).unwrap();
        }
    });
    address
}

/// Fetches and checks the newest release, and returns its counter.
fn update(user: &Sandbox, server: SocketAddr) -> Result<u64, ErrorKind> {
    let fetch = |name: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(server).unwrap(), Vec::new());
        write!(stream, "GET /{name} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_end(&mut answer).unwrap();
        user.write(name, answer.strip_prefix(b"HTTP/1.0 200 OK\r\n\r\n")?);
        Some(user.path(name))
    };
    let mut updater = Updater::open(user.path("app.trust"), user.path("app.counter")).unwrap();
    let versions =
        (updater.trust_version() + 1..).map_while(|it| fetch(&format!("app-{it}.trust")));
    updater.follow(versions).map_err(|error| error.kind())?;
    let [file, manifest] = ["dist/linux/app.tar", "app.manifest"].map(|it| fetch(it).unwrap());
    let accepted = updater.verify(file, manifest, Policy::new()).map_err(|error| error.kind())?;
    Ok(accepted.verified().agreed_counter())
}

#[test]
fn a_project_from_its_build_to_its_users() {
    let (build, user, device) = (project("--max-age 90d"), Sandbox::new(), Sandbox::new());
    let server = serve(build.path(""));
    let cosign = |owner: &str, manifest: &str, trust: &str| {
        let maintainer = Sandbox::new();
        let key = &format!("{owner}.key");
        [key, manifest, trust].iter().for_each(|name| maintainer.write(name, build.read(name)));
        let ran = maintainer.run(&format!("cosign {manifest} -k {key} -p {trust} --yes")).exits(0);
        build.write(manifest, maintainer.read(manifest));
        ran
    };
    let verify = |manifest: &str, file: &str| {
        user.write("app.manifest", build.read(manifest));
        user.write(file, build.read("dist/linux/app.tar"));
        user.run(&format!("verify -p app.trust -s app.manifest {file}"))
    };
    [&user, &device].iter().for_each(|it| it.write("app.trust", build.read("app.trust")));

    let first = build.run(&format!("{BUILD} --counter 11")).exits(0);
    first.says("signatures: 1 of 2 (ci); 1 more needed, from alice, bob, carol");
    verify("app.manifest", "app.tar").exits(1).says("the threshold is 2").says("signatures of 1");
    assert_eq!(update(&device, server), Err(ErrorKind::TooFewSigners));
    cosign("alice", "app.manifest", "app.trust").says("linux/app.tar").says("counter 11");
    cosign("bob", "app.manifest", "app.trust").says("3 (ci, alice, bob), which is enough");
    verify("app.manifest", "app.tar").exits(0).says("app.tar: OK").says("project \"app\"");
    verify("app.manifest", "app-2.tar").exits(1).says("lists no file \"app-2.tar\"");
    assert_eq!(update(&device, server), Ok(11));
    build.write("11.manifest", build.read("app.manifest"));

    // The same keys sign the same bytes for another project, with a far higher counter.
    build.run("manifest sign dist -k ci.key -p tool.trust --counter 900 -o tool.manifest").exits(0);
    cosign("alice", "tool.manifest", "tool.trust");
    verify("tool.manifest", "app.tar").exits(1).says("for another project, \"tool\", not for app");
    build.write("app.manifest", build.read("tool.manifest"));
    assert_eq!(update(&device, server), Err(ErrorKind::WrongProject));

    build.run(&format!("{BUILD} --counter 12 --replace")).exits(0);
    cosign("carol", "app.manifest", "app.trust");
    assert_eq!(update(&device, server), Ok(12));
    build.write("12.manifest", build.read("app.manifest"));
    build.write("app.manifest", build.read("11.manifest"));
    assert_eq!(update(&device, server), Err(ErrorKind::CounterTooLow));
    build.write("app.manifest", build.read("12.manifest"));

    let follow = |version: u64, changes: &str| {
        let next = &format!("app-{version}.trust");
        build.run(&format!("trust edit app.trust -o {next} {changes}")).exits(0);
        build.run(&format!("trust sign {next} -k ci.key --yes")).exits(4).says("purpose trust");
        for owner in ["alice", "bob"] {
            build.run(&format!("trust sign {next} -k {owner}.key --yes")).exits(0);
        }
        user.write(next, build.read(next));
        for sandbox in [&build, &user] {
            sandbox.run(&format!("trust update app.trust {next}")).exits(0);
        }
    };
    follow(2, "--min-counter 12");
    verify("11.manifest", "app.tar").exits(1).says("withdrawn").says("minimum 12");
    verify("12.manifest", "app.tar").exits(0);
    assert_eq!(update(&device, server), Ok(12));

    // A release that the same keys signed 91 days ago.
    let signed = build.run("inspect 12.manifest --json").json()["statements"][1]["time"].clone();
    resign_at(&build, "12.manifest", signed.as_u64().unwrap() - 91 * 86_400);
    verify("12.manifest", "app.tar").exits(1).says("it is stale").says("an age of 90d");
    cosign("alice", "12.manifest", "app.trust").says("1 of 2 (alice)");
    verify("12.manifest", "app.tar").exits(1);
    cosign("carol", "12.manifest", "app.trust").says("2 (alice, carol), which is enough");
    verify("12.manifest", "app.tar").exits(0);

    follow(3, "--revoke carol");
    assert_eq!(update(&device, server), Err(ErrorKind::KeyRevoked));
    assert_eq!(device.read("app.trust"), build.read("app-3.trust"));
    assert_eq!(device.text("app.counter"), "12\n");
}

/// Has ci and carol sign `manifest` afresh, at this `time`.
fn resign_at(sandbox: &Sandbox, manifest: &str, time: u64) {
    use petrel_sig::{Content, Digest, Insecure, Signatures, Signer, Unattended};

    let text = sandbox.text(manifest);
    let (list, armour) = text.split_at(text.find("-----BEGIN").unwrap());
    let old = Signatures::parse(armour.as_bytes()).unwrap();
    let claims = old.file().statements().next().unwrap().claims().time(time);
    let [mut all, second] = ["ci.key", "carol.key"].map(|key| {
        let signer = Signer::open(sandbox.path(key), Insecure::Refuse, &Unattended(None)).unwrap();
        signer.sign(&Content::of(list.as_bytes(), &[Digest::Blake3]), &claims).unwrap()
    });
    all.merge(&second).unwrap();
    sandbox.write(manifest, [list.as_bytes(), &all.to_bytes()].concat());
}

#[test]
fn an_older_trust_file_keeps_its_meaning_until_it_requires_the_project() {
    let sandbox = project("");
    as_in_0_1_0(&sandbox, "app.trust");
    let each_maintainer = |line: &str| {
        for owner in ["alice", "bob"] {
            sandbox.run(&format!("{line} -k {owner}.key")).exits(0);
        }
    };
    let sign = |file: &str, flags: &str| {
        sandbox.write(file, "bytes");
        each_maintainer(&format!("sign {file} {flags}"));
    };
    let follow = |next: &str, changes: &str| {
        let edited = sandbox.run(&format!("trust edit app.trust -o {next} {changes}")).exits(0);
        each_maintainer(&format!("trust sign {next} --yes"));
        sandbox.run(&format!("trust update app.trust {next}")).exits(0);
        edited
    };
    sign("plain", "--counter 5");
    sign("bound", "--counter 5 -p app.trust");
    sign("other", "--counter 5 -p tool.trust");
    follow("v2", "--expires 2years").omits("0.2.0");
    assert!(sandbox.text("app.trust").starts_with("petrel-trust 1\n"));
    sandbox.run("verify -p app.trust plain bound").exits(0);
    sandbox.run("verify -p app.trust --counter-file seen other").exits(1).says("another project");
    assert!(!sandbox.path("seen").exists());
    sandbox.run("verify -p alice.pub plain bound other").exits(0);

    // The changelog's steps bind a release, and keep the statements that older verifiers read.
    sign("left", "--counter 5");
    each_maintainer("cosign plain.pqsig -p app.trust --yes");
    let statements = sandbox.run("inspect plain.pqsig --json").json()["statements"].clone();
    assert_eq!(statements.as_array().unwrap().len(), 4);
    follow("v3", "--require-project").says("0.2.0");
    sandbox.run("verify -p app.trust plain bound").exits(0);
    sandbox.run("verify -p app.trust left").exits(1).says("names no project").says("sign with -p");

    sandbox.run("trust edit app.trust -o v4").exits(0);
    let lifted = sandbox.text("v4").replacen("require-project\n", "", 1);
    sandbox.write("v4", lifted.replacen("-----BEGIN", "was require-project\n-----BEGIN", 1));
    each_maintainer("trust sign v4 --yes");
    sandbox.run("trust update app.trust v4").exits(1).says("no longer requires");
}

#[test]
fn what_would_not_count_is_refused_before_the_passphrase() {
    let sandbox = project("--min-counter 10");
    sandbox.write("secret", "sesame");
    for key in ["a", "ci"] {
        sandbox.run(&format!("key passphrase {key}.key --passphrase-file secret")).exits(0);
    }
    sandbox.run("request file -p app.trust --counter 10").exits(0).says("project");
    sandbox.run("request file -p tool.trust --counter 10 -o tool.pqreq").exits(0);
    let before = sandbox.snapshot();
    for (line, code, message) in [
        ("sign file -k a.key --counter 10", 4, "no active key for the purpose file"),
        ("sign file -k ci.key --counter 10 --purpose nightly", 4, "for the purpose nightly"),
        ("sign file -k ci.key", 2, "needs a counter"),
        ("sign file -k ci.key --counter 9", 2, "minimum 10"),
        ("sign --request --yes file.pqreq -k a.key", 4, "no active key"),
        ("sign --request --yes tool.pqreq -k ci.key", 1, "another project"),
        ("manifest sign dist -o m -k a.key --counter 10", 4, "no active key"),
        ("manifest sign dist -o m -k ci.key", 2, "needs a counter"),
        ("manifest request dist -o r", 2, "needs a counter"),
        ("request file --counter 9", 2, "minimum 10"),
    ] {
        sandbox.run(&format!("{line} -p app.trust")).exits(code).says(message).omits("passphrase");
    }
    sandbox.run("sign file -k alice.key --counter 10 -p alice.pub").exits(2).says("trust file");
    assert!(sandbox.snapshot() == before);
    sandbox.run("sign file -k ci.key --counter 10 -p app.trust").exits(4).says("passphrase");
}

#[test]
fn a_second_signer_takes_its_claims_only_from_statements_that_verify() {
    let sandbox = project("");
    let second = "sign file -k bob.key -p app.trust";
    sandbox.run("sign file -k a.key --counter 999 --name evil").exits(0);
    sandbox.run("sign file -k carol.key -p tool.trust --counter 998").exits(0);
    sandbox.run(second).exits(2).says("needs a counter");
    sandbox.run("sign file -k alice.key -p app.trust --counter 7 --name n --purpose beta").exits(0);
    sandbox.run(second).exits(0).says("2 (alice, bob), which is enough");
    let verdict = sandbox.run("verify file -p app.trust --expect-name n --purpose beta --json");
    assert_eq!(verdict.exits(0).json()[0]["counter"], 7);

    // A user who has gone past 7 would refuse it, so the earlier signers do not make it enough.
    let raised = sandbox.run("sign file -k carol.key -p app.trust --counter 8").exits(0);
    raised.says("disagree").says("1 of 2 (carol)").omits("enough");
    sandbox.run(second).exits(1).says("disagree on the counter");
    sandbox.write("file", "other bytes");
    sandbox.run(second).exits(2).says("needs a counter");
}

#[test]
fn the_digest_suits_every_active_key_and_a_request_carries_the_project() {
    let sandbox = project("");
    sandbox.run("keygen -o strong --scheme ml-dsa-87 --no-passphrase").exits(0);
    sandbox.run("trust edit app.trust -o next --add strong.pub").exits(0);
    sandbox.write("second", "more");
    sandbox.run("sign -k ci.key -p next --counter 3 file second").exits(0);
    sandbox.run("request -p next file file.pqsig second").exits(0).says("sha512");
    sandbox.run("request -p next file file.pqreq").exits(0).says("Passing over file.pqreq");
    sandbox.run("sign -k strong.key --request --yes file.pqreq second.pqreq").exits(0);
    sandbox.run("verify -p next file second").exits(0);

    sandbox.run("manifest sign dist -k ci.key -p next --counter 4 -o m").exits(0);
    sandbox.run("manifest request dist -p next -s m -o m.pqreq").exits(0);
    sandbox.run("sign -k strong.key -p next --request --yes m.pqreq").exits(0).says("(strong)");
    sandbox.run("manifest merge dist m.pqsig -o m").exits(0);
    assert_eq!(
        sandbox.run("manifest verify dist -p next -s m --json").exits(0).json()["counter"],
        4
    );
}

#[test]
fn a_signature_for_a_device_says_that_it_needs_a_new_loader() {
    let sandbox = Sandbox::new();
    sandbox.run("trust new -o trust --name app --threshold 1 -p a.pub").exits(0);
    sandbox.write("image", include_bytes!("../../../sig/tests/frozen/image/unsigned.bin"));
    for line in ["sign file --binary --counter 1 -o out.pqsig", "image sign image -o out.bin"] {
        sandbox.run(&format!("{line} -k a.key")).exits(0).omits("boot loader");
        sandbox
            .run(&format!("{line} -k a.key -p trust"))
            .exits(0)
            .says("boot loader with Petrel 0.2.0");
    }
    sandbox.run("image verify out.bin -p trust").exits(0).says("project \"app\"");
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.run("image sign image -o b.bin -k b.key -p trust").exits(4);
}

#[test]
fn a_replaced_key_keeps_its_purposes_and_a_reused_counter_is_pointed_out() {
    let sandbox = project("");
    sandbox.write("new/ci.pub", sandbox.read("a.pub"));
    sandbox.run("trust edit app.trust -o next --revoke ci --add new/ci.pub").exits(0);
    sandbox.run("trust sign next -k a.key --yes").exits(4);

    sandbox.run(&format!("{BUILD} --counter 10")).exits(0).omits("warning");
    sandbox.run(&format!("{BUILD} --counter 10")).exits(0).omits("warning");
    sandbox.write("dist/install.sh", "the next script");
    sandbox
        .run(&format!("{BUILD} --counter 10"))
        .exits(0)
        .says("other content with the counter 10");
    sandbox.write("dist/install.sh", "a third");
    sandbox.run(&format!("{BUILD} --counter 11")).exits(0).omits("warning");
}

#[test]
fn a_users_flags_only_tighten_the_rules() {
    let sandbox = project("--max-age 2d --min-counter 5");
    for owner in ["alice", "bob"] {
        sandbox.run(&format!("sign file -k {owner}.key -p app.trust --counter 5")).exits(0);
    }
    let times = sandbox.run("inspect file.pqsig --json").json()["statements"].clone();
    let first = times[0]["time"].as_u64().unwrap();
    let verify = |seconds: u64, flags: &str| {
        let at = petrel_sig::frontend::text::date(first + seconds);
        sandbox.run(&format!("verify file -p app.trust --at {at} {flags}"))
    };
    verify(2 * 86_400, "--min-counter 1 --max-age 9d").exits(0);
    verify(2 * 86_400 + 1, "--max-age 9d").exits(1).says("an age of 2d");
    verify(86_401, "--max-age 1d").exits(1).says("--max-age");
    verify(0, "--min-counter 6").exits(1).says("below the minimum 6");

    sandbox.run("trust edit app.trust -o next --max-age never --min-counter 0").exits(0);
    let facts = sandbox.run("inspect next --json").json();
    assert!(facts["max_age"].is_null() && facts["min_counter"] == 0);
    sandbox.run("verify file -p next --at 2999-01-01T00:00:00Z").exits(0);
}

#[test]
fn a_trust_file_warns_of_its_last_month_and_of_having_no_spare_key() {
    let sandbox = project("");
    let edit = |flags: &str| sandbox.run(&format!("trust edit app.trust -o next --force {flags}"));
    edit("--expires 31d").exits(0).omits("warning");
    edit("--expires 29d").exits(0).says("warning: next expires at");
    edit("--retire carol=1").exits(0).says("losing one key would end all updates");
    edit("--expires soon").exits(2);
    edit("--max-age 0d").exits(2).says("would verify nothing");

    edit("--threshold 1 --expires 2999-01-31T00:00:00Z").exits(0);
    sandbox.run("sign file -k alice.key -p next --counter 1").exits(0);
    sandbox.run("verify file -p next --at 2998-12-31T23:59:59Z").exits(0).omits("warning");
    sandbox
        .run("verify file -p next --at 2999-01-01T00:00:00Z")
        .exits(0)
        .says("expires at 2999-01-31");
}

#[test]
fn copies_of_a_trust_file_that_were_signed_apart_are_joined() {
    let sandbox = project("");
    sandbox.run("trust edit app.trust -o draft --revoke bob --add a.pub --threshold 3").exits(0);
    for owner in ["alice", "bob", "carol", "a"] {
        sandbox.write(owner, sandbox.read("draft"));
        sandbox.run(&format!("trust sign {owner} -k {owner}.key --yes")).exits(0);
    }
    let merged = sandbox.run("merge alice bob -o next").exits(0);
    merged
        .says("version 1, signatures: 2 (alice, bob), which is enough")
        .says("version 2, signatures: 1 of 3 (alice); 2 more needed, from carol, a");
    let quorums = sandbox.run("inspect next --json").json()["quorums"].clone();
    assert_eq!((&quorums[0]["still_needed"], &quorums[1]["still_needed"]), (&0.into(), &2.into()));
    sandbox.run("trust update app.trust next").exits(1);

    // A copy with a forged statement in Alice's name does not displace hers, in either order.
    let text = sandbox.text("alice");
    let (lines, armour) = text.split_at(text.find("-----BEGIN PETREL SIGNATURE").unwrap());
    sandbox.write("armour", armour);
    let mut forged = sandbox.binary("armour");
    let last = forged.len() - 100;
    forged[last] ^= 1;
    let forged = petrel_sig::Signatures::parse(&crate::sandbox::with_checksum(forged)).unwrap();
    sandbox.write("forged", [lines.as_bytes(), &forged.binary(false).to_bytes()].concat());
    sandbox.run("inspect forged").exits(0).says("nobody");
    for order in ["forged alice", "alice forged"] {
        sandbox.run(&format!("merge {order} -o -")).exits(0).says("1 of 3 (alice)");
    }

    sandbox.run("trust edit app.trust -o other --threshold 1").exits(0);
    let before = sandbox.snapshot();
    sandbox.run("merge carol other -o next").exits(1).says("no copy of the same version");
    sandbox.run("merge carol -o app.trust").exits(1).says("no copy of the same version");
    assert!(sandbox.snapshot() == before);
    sandbox.run("merge forged carol a -o next").exits(0);
    sandbox.run("trust update app.trust next").exits(0);
}
