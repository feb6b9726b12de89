//! `petrel-signer-ssh-agent`, against an agent that the test starts on a socket of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::{GIT, follow_section, shell};
use crate::sandbox::{Ran, Run, Sandbox};

struct Agent {
    process: Child,
    sandbox: Sandbox,
    prelude: String,
}

impl Agent {
    /// OpenSSH's prompts are answered by a program that notes each of them in `prompts`.
    fn start() -> Self {
        let sandbox = Sandbox::new();
        let [socket, askpass, prompts] =
            ["socket", "askpass", "prompts"].map(|name| sandbox.path(name).display().to_string());
        sandbox.write("askpass", format!("#!/bin/sh\necho >>{prompts}; echo sesame\n"));
        let prelude = format!(
            "{GIT}; export SSH_AUTH_SOCK={socket} SSH_ASKPASS={askpass} SSH_ASKPASS_REQUIRE=force"
        );
        shell(&sandbox, &prelude, "chmod +x askpass; git init -q -b main app").ran().exits(0);
        let mut command = sandbox.program("ssh-agent");
        // It declines to confirm the use of a key.
        command.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
        let mut process =
            command.args(["-D", "-a", &socket]).stderr(Stdio::null()).spawn().unwrap();
        // It prints its address once it listens.
        let output = BufReader::new(process.stdout.as_mut().unwrap());
        assert!(output.lines().next().unwrap().unwrap().contains(&socket));
        Self { process, sandbox, prelude }
    }

    fn run(&self, line: &str) -> Ran {
        shell(&self.sandbox, &self.prelude, line).ran()
    }

    /// Adds a new key of this type, and returns its link.
    fn add(&self, kind: &str, name: &str) -> String {
        let line = format!(
            "ssh-keygen -qt {kind} -N '' -f {name}; ssh-add -q {name}; ssh-keygen -lf {name}.pub"
        );
        format!("ssh-agent:{}", self.run(&line).exits(0).text().split(' ').nth(1).unwrap())
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[ignore = "needs OpenSSH 10.4, git and the signers"]
fn real_agent_signs_a_rebase_with_a_composite_and_no_prompt() {
    let agent = Agent::start();
    follow_section("In ssh-agent", &agent.sandbox, &agent.prelude);
    agent
        .run("rm signing prompts; petrel inspect alice.pub")
        .exits(0)
        .says("mldsa44-ed25519-sha512");
    let history = "export PETREL_ASKPASS=$SSH_ASKPASS; cd app
        git commit -q --allow-empty -m root; git checkout -qb topic
        for n in $(seq 20); do echo $n >$n; git add $n; git commit -q --no-gpg-sign -m $n; done
        git checkout -q main; git commit -q --allow-empty -m ahead
        git rebase -q main topic; git log --format=%G? main..topic";
    assert_eq!(agent.run(history).exits(0).text(), "G\n".repeat(20));
    assert!(!agent.sandbox.path("prompts").exists());
    agent.run("petrel sign -k alice.key --raw --context c file").exits(2).says("no context");
}

#[test]
#[ignore = "needs OpenSSH 10.4 and the signers"]
fn real_agent_refusals_are_named() {
    let agent = Agent::start();
    let (ecdsa, composite) = (agent.add("ecdsa", "ec"), agent.add("mldsa44-ed25519", "both"));
    agent.run(&format!("petrel key link {ecdsa} -o k")).exits(4).says("not ecdsa-sha2");
    agent.run("petrel key link ssh-agent:MD5:00 -o k").exits(4).says("not a SHA256:");
    agent.run(&format!("petrel key link {composite} -o k")).exits(0);
    let sign = "petrel sign -k k.key file";
    agent.sandbox.write("long", vec![0; 256 << 10]);
    agent.sandbox.write("fits", vec![0; 254 << 10]);
    agent.run("petrel sign -k k.key --raw long").exits(4).says("too long for an agent");
    agent.run("petrel sign -k k.key --raw fits; petrel verify -p k.pub --raw fits").exits(0);
    for (before, cause) in [
        ("unset SSH_AUTH_SOCK", "is not set"),
        ("SSH_AUTH_SOCK=$PWD/nothing", "cannot reach"),
        ("ssh-add -x", "is locked"),
        ("ssh-add -X; ssh-add -c both", "not confirmed"),
        ("ssh-add -d both", "no key with that fingerprint"),
    ] {
        agent.run(&format!("{before}; {sign}")).exits(4).says(cause);
    }
    assert!(!agent.sandbox.path("file.pqsig").exists());
}

#[test]
#[ignore = "needs OpenSSH and the signers"]
fn real_agent_holds_the_classical_half_of_a_hybrid() {
    let (agent, scripted) = (Agent::start(), super::scripted::Scripted::new());
    let link = format!(
        "key link {} script:ml --scheme ml-dsa-44+ed25519 -o k",
        agent.add("ed25519", "ed")
    );
    for line in [&link, "sign -k k.key file", "verify -p k.pub file"] {
        scripted.command(line).env("SSH_AUTH_SOCK", agent.sandbox.path("socket")).ran().exits(0);
    }
}
