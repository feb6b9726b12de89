//! A key counts only as far as the trust file says.

use crate::years::Project;

#[test]
fn a_retired_key_counts_only_on_request() {
    let project = Project::new();
    let sandbox = &project.0;
    let edit = "trust edit v1 -o v2 --retire bob=9";
    sandbox.run(edit).exits(0).says("co-sign");
    project.release("new", 0, "alice bob");
    project.release("later", 10, "alice bob");
    sandbox.run("verify -p v2 new").exits(1).says("retired").says("--allow-retired");
    sandbox.run("verify -p v2 new --allow-retired").exits(0).says("retired");
    sandbox.run("verify -p v2 later --allow-retired").exits(1).says("up to the counter 9");
}

#[test]
fn a_key_that_is_listed_twice_is_refused_on_reading() {
    let project = Project::new();
    let (sandbox, text) = (&project.0, project.0.text("v1"));
    let line = text.lines().find(|line| line.starts_with("key carol")).unwrap();
    let block = &text[text.rfind("-----BEGIN").unwrap()..];
    let twice = format!("{line}\n{}", line.replace("active", "revoked"));
    sandbox.write("twice", text.replace(line, &twice) + block);
    project.release("app", 1, "alice bob");
    for line in ["verify -p twice app", "inspect twice", "trust update twice v1"] {
        sandbox.run(line).exits(3).says("line 9").says("a second time");
    }
}

#[test]
fn signing_a_trust_file_shows_the_changes_and_needs_approval() {
    let project = Project::new();
    let sandbox = &project.0;
    sandbox.run("trust edit v1 -o v2 --add thief.pub").exits(0);
    let before = sandbox.snapshot();
    sandbox.run("trust sign v2 -k alice.key").exits(2).says("now key thief").says("--yes");
    assert!(sandbox.snapshot() == before);
}

#[test]
fn a_key_that_cannot_count_does_not_sign_a_trust_file() {
    let project = Project::new();
    let sandbox = &project.0;
    sandbox.run("trust edit v1 -o v2 --revoke carol").exits(0);
    let before = sandbox.snapshot();
    sandbox.run("trust sign v2 -k thief.key").exits(4).says("would not count");
    assert!(sandbox.snapshot() == before);
}

#[test]
fn a_revocation_is_not_drafted_from_an_outdated_version() {
    let sandbox = &Project::new().0;
    sandbox.run("trust new -o app-1.trust --name app --threshold 1 -p alice.pub bob.pub").exits(0);
    let edit = |output| sandbox.run(&format!("trust edit app-1.trust -o {output} --revoke bob"));
    edit("app-4.trust").exits(2).says("would hold version 2");
    assert!(!sandbox.path("app-4.trust").exists());
    edit("app-2.trust").exits(0);
}

#[test]
fn a_revocation_is_kept_although_a_later_version_is_faulty() {
    let project = Project::new();
    let sandbox = &project.0;
    project.edit("v1", "v2", "--revoke carol", "alice bob");
    project.edit("v2", "v3", "--add thief.pub", "alice");
    sandbox.write("garbage", "petrel-trust 1\nversion 3\n");
    for (faulty, code) in [("v3", 1), ("garbage", 3), ("absent", 3)] {
        sandbox.write("pinned", sandbox.read("v1"));
        sandbox.run(&format!("trust update pinned {faulty} v2")).exits(code).says(faulty);
        assert_eq!(sandbox.text("pinned"), sandbox.text("v2"));
    }
}
