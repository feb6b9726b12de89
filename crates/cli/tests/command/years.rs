//! A project's keys over the years, and a user who pins one file once.

use crate::projects::as_in_0_1_0;
use crate::sandbox::{Ran, Sandbox};

/// The maintainers' folder. The user's files are `pinned` and `seen`, and `vN` is version N.
pub(crate) struct Project(pub(crate) Sandbox);

impl Project {
    /// Two of alice, bob and carol, in a trust file of release 0.1.0, which must go on working.
    /// Dave and the thief have keys that are not listed.
    pub(crate) fn new() -> Self {
        let sandbox = Sandbox::new();
        for (owner, scheme) in [
            ("alice", "solmae-512+ed25519"),
            ("bob", "ml-dsa-44+ed25519"),
            ("carol", "ml-dsa-44"),
            ("dave", "solmae-512"),
            ("thief", "ml-dsa-44+ed25519"),
        ] {
            sandbox.run(&format!("keygen -o {owner} --scheme {scheme} --no-passphrase")).exits(0);
        }
        sandbox
            .run("trust new -o v1 --name app --threshold 2 -p alice.pub bob.pub -p carol.pub")
            .exits(0);
        as_in_0_1_0(&sandbox, "v1");
        sandbox.write("pinned", sandbox.read("v1"));
        Self(sandbox)
    }

    pub(crate) fn release(&self, name: &str, counter: u64, signers: &str) {
        self.0.write(name, name);
        for owner in signers.split(' ') {
            self.0
                .run(&format!("sign -k {owner}.key {name} --counter {counter} --append"))
                .exits(0);
        }
    }

    fn sign(&self, version: &str, signers: &str) {
        for owner in signers.split(' ') {
            self.0.run(&format!("trust sign {version} -k {owner}.key --yes")).exits(0);
        }
    }

    pub(crate) fn edit(&self, from: &str, to: &str, changes: &str, signers: &str) {
        self.0.run(&format!("trust edit {from} -o {to} {changes}")).exits(0);
        self.sign(to, signers);
    }

    fn verify(&self, arguments: &str) -> Ran {
        self.0.run(&format!("verify -p pinned {arguments}"))
    }

    #[track_caller]
    fn refuses(&self, updates: &str, message: &str) {
        let before = self.0.snapshot();
        self.0.run(&format!("trust update pinned {updates}")).exits(1).says(message).says("hint: ");
        assert!(self.0.snapshot() == before);
    }
}

#[test]
fn three_years_of_releases() {
    let project = Project::new();
    let sandbox = &project.0;
    sandbox.write("sleeper", sandbox.read("v1"));

    // The first year: two of three sign.
    project.release("app-1", 10, "alice bob");
    project
        .verify("app-1 --counter-file seen")
        .exits(0)
        .says("signed by alice")
        .says("signed by bob");
    project.release("alone", 11, "carol");
    project.verify("alone --threshold 1").exits(1).says("the threshold is 2");
    project.verify("app-1 --threshold 3").exits(1).says("the threshold is 3");

    // Bob leaves, and Dave comes. Old releases verify on request, and Bob counts for no later one.
    project.edit("v1", "v2", "--retire bob=10 --add dave.pub", "bob");
    project
        .refuses("v2", "signed by 1 of the previous version's active keys, and the threshold is 2");
    sandbox
        .run("trust sign v2 -k alice.key --yes")
        .exits(0)
        .says("retired 10")
        .says("now key dave")
        .omits("warning");
    project.refuses("v2", "signed by 1 of its own active keys");
    project.sign("v2", "dave");
    sandbox.run("trust update pinned v2").exits(0).says("from version 1 to 2");
    project.verify("app-1").exits(1).says("retired");
    project.verify("app-1 --allow-retired").exits(0).says("retired");
    project.release("late", 11, "alice bob");
    project
        .verify("late")
        .exits(1)
        .says("the key of bob is retired: it counts up to the counter 10");

    // The second year: Carol's key is stolen. The thief can neither lock the user out nor take over.
    project.release("app-2", 20, "alice dave");
    project.release("app-2", u64::MAX, "carol");
    assert_eq!(
        project.verify("app-2 --counter-file seen --json").exits(0).json()[0]["counter"],
        20
    );
    assert_eq!(sandbox.text("seen"), "20\n");
    project.edit("v2", "coup", "--add thief.pub --revoke alice --threshold 1", "carol thief");
    project.refuses("coup", "signed by 1 of the previous version's active keys");

    project.edit("v2", "v3", "--revoke carol", "alice dave");
    sandbox.run("trust update pinned v3").exits(0);
    project.verify("app-2").exits(0).omits("carol");
    project
        .verify("app-2 --min-counter 21")
        .exits(1)
        .says("below the minimum 21; also, the key of carol is revoked");
    project.release("forged", 21, "carol dave");
    project
        .verify("forged")
        .exits(1)
        .says("the key of carol is revoked")
        .omits("public key from a source");

    // A user who missed two updates catches up, and cannot skip one.
    sandbox.run("trust update sleeper v3").exits(1).says("version 2 must be applied first");
    sandbox.run("trust update sleeper v3 v1 v2").exits(0).says("from version 1 to 3");
    assert_eq!(sandbox.read("sleeper"), sandbox.read("pinned"));
    sandbox.run("trust update sleeper v2 v3 sleeper").exits(0).says("already");

    // The revoked key does not come back inside a hybrid, even if every maintainer signs for it.
    sandbox.run("key export --format raw thief.pub -o thief.raw").exits(0);
    sandbox.run("key export --format raw carol.pub -o carol.raw").exits(0);
    sandbox.write("raw", [&sandbox.read("thief.raw")[..32], &sandbox.read("carol.raw")].concat());
    sandbox.run("key import --scheme ml-dsa-44+ed25519 --format raw raw -o eve.pub").exits(0);
    sandbox
        .run("trust edit v3 -o back --add eve.pub")
        .exits(2)
        .says("brings back a revoked key of carol");
    sandbox.run("trust new -o f1 --name app --threshold 2 -p alice.pub dave.pub eve.pub").exits(0);
    for version in 1..4 {
        project.edit(&format!("f{version}"), &format!("f{}", version + 1), "", "alice dave");
    }
    project.refuses("f4", "no longer lists the revoked key of carol");
    project.refuses("f3", "differs from the version 3 that is held");
    project.refuses("v2 v1", "older than the version 3");
    sandbox.run("trust new -o o1 --name other --threshold 1 -p alice.pub dave.pub").exits(0);
    project.refuses("o1", "belongs to another project, other");

    // The third year: Carol has a new key, the threshold rises, and the file gets an expiry.
    sandbox.run("keygen -o carol --force --no-passphrase").exits(0);
    let changes = "--add carol.pub --threshold 3 --expires 2200-01-01T00:00:00Z";
    project.edit("v3", "v4", changes, "alice dave");
    project.refuses("v4", "signed by 2 of its own active keys, and its threshold is 3");
    project.edit(
        "v3",
        "new-only",
        "--add carol.pub --add thief.pub --retire alice=20 --retire dave=20",
        "carol thief",
    );
    project.refuses("new-only", "signed by 0 of the previous version's active keys");
    project.sign("v4", "carol");
    project.edit("v4", "v5", "--expires never", "alice");
    sandbox.run("trust update pinned v4 v5").exits(1).says("v5: it is signed by 1").says("3 to 4");
    project.release("app-3", 30, "alice carol");
    project.verify("app-3").exits(1).says("the threshold is 3");
    project.release("app-3", 30, "dave");
    project.verify("app-3 --counter-file seen --max-age 30d").exits(0);

    // A mirror serves what is stale or older, and at last the file expires and is renewed.
    project.verify("app-3 --max-age 30d --at 2199-01-01T00:00:00Z").exits(1).says("it is stale");
    project.release("older", 29, "alice carol dave");
    project
        .verify("older --counter-file seen")
        .exits(1)
        .says("the counter 29, below the minimum 30");
    project.verify("app-3 --at 2199-12-31T23:59:59Z").exits(0);
    let expired = "app-3 --at 2200-01-01T01:00:00+01:00";
    project.verify(expired).exits(1).says("expired at 2200-01-01T00:00:00Z").says("trust update");
    project.sign("v5", "carol dave");
    sandbox.run("trust update pinned v5").exits(0);
    project.verify(expired).exits(0);
}

#[test]
fn a_trust_file_stands_alone_and_is_described() {
    let project = Project::new();
    let sandbox = &project.0;
    project.release("app-1", 1, "alice bob");
    assert_eq!(project.verify("app-1 --json").exits(0).json()[0]["signers"][1]["owner"], "bob");
    sandbox.run("verify -p a.pub -p pinned app-1").exits(2).says("beside other keys");
    sandbox.run("verify -p pinned --raw app-1").exits(2).says("raw signature");
    sandbox.pipe(&sandbox.read("v1"), "verify -p - app-1").exits(0);
    sandbox.write("keys/app.pub", sandbox.read("v1"));
    sandbox.run("verify -p keys app-1").exits(2);
    sandbox.write("quoted", format!("Our keys:\n{}", sandbox.text("v1")));
    sandbox.run("verify -p quoted app-1").exits(3).says("no text above it");
    sandbox.run("sign -k v1 file").exits(3).says("it is a trust file");
    sandbox.run("sign -k a.key file -o v1 --force").exits(3);
    sandbox.run("trust new -o T --name app --threshold 1 -p a.key").exits(3).says("secret key");
    sandbox.run("trust new -o T --name app --threshold 2 -p a.pub").exits(2).says("threshold is 2");

    let changes = "--retire bob=4 --retire carol=4 --add dave.pub --purposes dave=git,trust --expires 2199-01-01T00:00:00Z";
    sandbox.run(&format!("trust edit v1 -o v2 {changes}")).exits(0);
    sandbox.run("trust sign v2 -k bob.key --yes").exits(0);
    let facts = sandbox.run("inspect v2 --json").exits(0).json();
    assert_eq!((&facts["version"], &facts["expires"]), (&2.into(), &7_226_582_400u64.into()));
    assert_eq!(
        (&facts["keys"][1]["last_counter"], &facts["keys"][3]["purposes"][0]),
        (&4.into(), &"git".into())
    );
    sandbox.run("inspect v2").exits(0).says("2199-01-01T00:00:00Z").says("git trust");

    project.release("app-2", 1, "dave alice");
    sandbox.run("verify -p v2 app-2").exits(1).says("dave may not sign for the purpose file");
    sandbox.run("verify -p v2 app-1 --at 2199-01-01T00:00:00Z").exits(1).says("expired");
}

#[test]
fn signers_and_updaters_at_once_lose_nothing() {
    let project = Project::new();
    let sandbox = &project.0;
    let at_once = |lines: &[&str]| {
        let runs: Vec<_> =
            lines.iter().map(|line| sandbox.command(line).spawn().unwrap()).collect();
        runs.into_iter().for_each(|run| _ = Ran(run.wait_with_output().unwrap()).exits(0));
    };
    sandbox.run("trust edit v1 -o v2 --threshold 3").exits(0);
    at_once(&[
        "trust sign v2 -k alice.key --yes",
        "trust sign v2 -k bob.key --yes",
        "trust sign v2 -k carol.key --yes",
    ]);
    at_once(&["trust update pinned v2"; 4]);
    assert_eq!(sandbox.read("pinned"), sandbox.read("v2"));
}
