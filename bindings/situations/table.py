"""Unsafe situations, and the one verdict that the command and every library must give.

The command makes each situation in an empty folder, after COMMON. Then one call is made, with no
optional argument. run.py lists the calls.
"""

from __future__ import annotations

from dataclasses import dataclass

# The trust file `trust` needs one of alice and bob, and `app-1` is a release that alice has signed.
COMMON = """
petrel keygen --no-passphrase -o alice
petrel keygen --no-passphrase -o bob
petrel trust new -o trust --name app --threshold 1 -p alice.pub bob.pub
echo one >app-1
petrel sign -k alice.key -p trust --counter 7 app-1
mkdir dist
cp app-1 dist/app
"""
SIGN_DIST = "petrel manifest sign dist -k alice.key -p trust --counter 7 -o list"
# Another project has the same maintainers.
OTHER = "petrel trust new -o other --name other --threshold 1 -p alice.pub bob.pub\n"
REVOKE_BOB = """
petrel trust edit trust -o next-2 --revoke bob
petrel trust sign next-2 -k alice.key --yes
"""


@dataclass(frozen=True)
class Situation:
    title: str
    setup: str
    call: str
    verdict: str
    """`Valid`, or the library's kind of error."""
    says: str = ""
    """Words of the refusal, or the agreed counter of a release that passes."""
    afterwards: str = ""
    """A script that must then succeed."""
    needs_paths: bool = False
    """Whether it arises only where the call is given a path rather than its bytes."""


SITUATIONS = [
    Situation("a sound file", "", "verify-file trust app-1", "Valid", "7"),
    Situation(
        "an old release under a new name",
        "cp app-1 app-2; cp app-1.pqsig app-2.pqsig",
        "verify-file trust app-2",
        "WrongName",
        '"app-1"',
    ),
    Situation(
        "an old release in memory, in place of a new one",
        "cp app-1 app-2; cp app-1.pqsig app-2.pqsig",
        "verify-bytes trust app-2",
        "WrongName",
        '"app-1"',
    ),
    Situation(
        "a file whose statement has no name",
        "petrel sign -k alice.key -p trust --name '' app-1",
        "verify-file trust app-1",
        "WrongName",
        "name",
    ),
    Situation(
        "another project's file, from the same key",
        OTHER + "echo two >app-2; petrel sign -k alice.key -p other --counter 99 app-2",
        "verify-file trust app-2",
        "WrongProject",
        '"other"',
    ),
    Situation(
        "a file that names no project",
        "echo two >app-2; petrel sign -k alice.key --counter 8 app-2",
        "verify-file trust app-2",
        "WrongProject",
        "no project",
    ),
    Situation(
        "a withdrawn release",
        "petrel trust edit trust -o newer --min-counter 8",
        "verify-file newer app-1",
        "CounterTooLow",
        "counter",
    ),
    Situation(
        "the oldest release that is not withdrawn, within the maximum age",
        "petrel trust edit trust -o newer --min-counter 7 --max-age 1d",
        "verify-file newer app-1",
        "Valid",
        "7",
    ),
    Situation(
        "a stale release",
        "petrel trust edit trust -o newer --max-age 1s; sleep 2",
        "verify-file newer app-1",
        "Stale",
        "signed",
        "petrel verify -p trust app-1",
    ),
    Situation(
        "new content from a retired key",
        """petrel trust edit trust -o retired --retire bob=7
        echo forged >app-2; petrel sign -k bob.key -p trust --counter 7 app-2""",
        "verify-file retired app-2",
        "KeyRetired",
        "retired",
    ),
    Situation(
        "a key that is listed as active and as revoked",
        """{
          sed '/^key bob/q' trust
          sed -n '/^key bob/s/active/revoked/p' trust
          awk '/^-----BEGIN/ { blocks++ } blocks' trust
          awk '/^-----BEGIN/ { blocks++ } blocks == 2' trust
        } >twice""",
        "verify-file twice app-1",
        "Malformed",
        "a second time",
    ),
    Situation(
        "one key tries to hold the counter at 0",
        "petrel sign -k bob.key -p trust --counter 0 app-1",
        "verify-file trust app-1",
        "Valid",
        "7",
    ),
    Situation(
        "a sound update that revokes a key, and then an unsigned one",
        REVOKE_BOB + "petrel trust edit next-2 -o next-3 --expires 2200-01-01T00:00:00Z",
        "update trust next-2 next-3",
        "BadUpdate",
        "signed",
        "grep -q '^key bob: .* revoked' trust",
    ),
    Situation(
        "a sound update that revokes a key, and then a damaged one",
        REVOKE_BOB + "sed 's/^version 2/version 3/; s/^threshold 1/threshold/' next-2 >next-3",
        "update trust next-2 next-3",
        "Malformed",
        "line 4",
        "grep -q '^key bob: .* revoked' trust",
    ),
    Situation(
        "a published trust file in place of the pinned one",
        REVOKE_BOB + "cp trust next-1",
        "update next-1 next-2",
        "Argument",
        "published",
        "cmp trust next-1",
        needs_paths=True,
    ),
    Situation("a sound directory", SIGN_DIST, "verify-directory trust dist list", "Valid", "7"),
    Situation(
        "an old directory under a new name",
        f"{SIGN_DIST}; mv dist dist-2",
        "verify-directory trust dist-2 list",
        "WrongName",
        '"dist"',
    ),
    Situation(
        "a link out of the directory, whose target has changed",
        f"ln -s ../app-1 dist/weights; {SIGN_DIST} --links text; echo other >app-1",
        "verify-directory trust dist list",
        "ContentChanged",
        "uncovered  weights",
    ),
    Situation(
        "a set-id bit, under a list without modes",
        f"{SIGN_DIST} --no-modes; chmod 4755 dist/app",
        "verify-directory trust dist list",
        "ContentChanged",
        "app (its mode)",
    ),
    Situation(
        "a file that has become executable",
        f"{SIGN_DIST}; chmod 755 dist/app",
        "verify-directory trust dist list",
        "ContentChanged",
        "app (its mode)",
    ),
    Situation(
        "a sound download",
        f"{SIGN_DIST}; mv dist/app .; chmod 755 app",
        "verify-download trust app list",
        "Valid",
        "7",
    ),
    Situation(
        "a download under the name of another file in the list",
        f"echo two >dist/tool; {SIGN_DIST}; cp dist/app tool",
        "verify-download trust tool list",
        "ContentChanged",
        "not what the manifest lists",
    ),
    Situation(
        "a download whose name stands in two folders",
        f"mkdir dist/old; echo old >dist/old/app; {SIGN_DIST}; cp dist/old/app .",
        "verify-download trust app list",
        "WrongName",
        "old/app",
    ),
    Situation(
        "a download with a set-id bit",
        f"{SIGN_DIST}; cp dist/app .; chmod 4755 app",
        "verify-download trust app list",
        "ContentChanged",
        "set-id",
    ),
    Situation(
        "an update and a sound release",
        REVOKE_BOB + SIGN_DIST,
        "install trust dist/app list next-2",
        "Valid",
        "7",
        "grep -qx 7 seen; grep -qx 'version 2' trust",
    ),
    Situation(
        "an updater is offered an older release",
        f"{REVOKE_BOB}{SIGN_DIST}; echo 8 >seen",
        "install trust dist/app list next-2",
        "CounterTooLow",
        "counter",
        "grep -qx 8 seen",
    ),
    Situation(
        "an updater is offered a release from the key that the update revokes",
        REVOKE_BOB + SIGN_DIST.replace("alice", "bob"),
        "install trust dist/app list next-2",
        "KeyRevoked",
        "revoked",
        "test ! -e seen",
    ),
    Situation(
        "an updater is offered another project's release, with a high counter",
        REVOKE_BOB + OTHER + "petrel manifest sign dist -k alice.key -p other --counter 99 -o list",
        "install trust dist/app list next-2",
        "WrongProject",
        '"other"',
        "test ! -e seen",
    ),
    Situation(
        "a second signer under the trust file takes the counter",
        "",
        "sign-under bob.key app-1 trust",
        "Valid",
        afterwards="petrel verify -p trust --threshold 2 --min-counter 7 app-1",
    ),
    Situation(
        "a release under the trust file with no counter",
        "echo two >app-2",
        "sign-under alice.key app-2 trust",
        "Argument",
        "needs a counter",
        "test ! -e app-2.pqsig",
    ),
    Situation(
        "a revoked key signs under the trust file",
        REVOKE_BOB + "cp app-1.pqsig before",
        "sign-under bob.key app-1 next-2",
        "NotASigner",
        "would not count",
        "cmp before app-1.pqsig",
    ),
    Situation(
        "a co-signer who has only the manifest",
        f"{SIGN_DIST}; mv dist away",
        "cosign bob.key list trust",
        "Valid",
        afterwards="petrel verify -p trust -s list --threshold 2 --min-counter 7 away/app",
    ),
    Situation(
        "a co-signer is handed a manifest whose list has changed",
        f"{SIGN_DIST}; sed -i 's/ app$/ apq/' list; cp list before",
        "cosign bob.key list trust",
        "ContentChanged",
        "is not what",
        "cmp before list",
    ),
    Situation(
        "a co-signer is handed another project's release",
        OTHER + "cp app-1.pqsig before",
        "cosign bob.key app-1.pqsig other",
        "WrongProject",
        '"app"',
        "cmp before app-1.pqsig",
    ),
    Situation(
        "a second signer",
        "echo two >app-2; petrel sign -k alice.key app-2",
        "sign-file bob.key app-2",
        "Valid",
        afterwards="petrel verify -p alice.pub -p bob.pub --threshold 2 app-2",
    ),
    Situation(
        "a second signer who would lower the agreed counter",
        "cp app-1.pqsig before",
        "sign-file bob.key app-1",
        "Conflict",
        "the counter 7",
        "cmp before app-1.pqsig",
    ),
    Situation(
        "a signer who signs the same bytes again",
        "petrel sign -k alice.key --counter 7 --replace app-1",
        "sign-file alice.key app-1",
        "Valid",
        afterwards="petrel verify -p alice.pub --min-counter 7 app-1",
    ),
    Situation(
        "a secret key as the file to sign",
        "cp bob.key notes",
        "sign-file alice.key notes",
        "Argument",
        "secret key",
        "test ! -e notes.pqsig",
    ),
    Situation(
        "a second signer of a directory",
        "petrel manifest sign dist -k alice.key -o list",
        "sign-directory bob.key dist list",
        "Valid",
        afterwards="petrel manifest verify dist -p alice.pub -p bob.pub -s list --threshold 2",
    ),
    Situation(
        "a new list records the execute bit",
        "chmod 755 dist/app",
        "sign-directory alice.key dist list",
        "Valid",
        afterwards="grep -q '^exec ' list",
    ),
    Situation(
        "a secret key in the directory to sign",
        "cp bob.key dist/notes",
        "sign-directory alice.key dist list",
        "Argument",
        "secret key",
        "test ! -e list",
    ),
    Situation(
        "a link out of the directory to sign",
        "ln -s ../app-1 dist/weights",
        "sign-directory alice.key dist list",
        "Argument",
        "leads out",
        "test ! -e list",
    ),
    Situation(
        "a set-id bit in the directory to sign",
        "chmod 4755 dist/app",
        "sign-directory alice.key dist list",
        "Io",
        "set-id",
        "test ! -e list",
    ),
]
