"""A release under a trust file gets the same verdicts from the command, C and Python."""

import shutil
from pathlib import Path

import petrel_sig
import pytest
from petrel_sig import PublicKey, TrustFile, verify_file
from support import STATUS, attempt, command, flipped, keygen, petrel, run


@pytest.fixture(scope="module")
def c(build):
    return build("tests/trust.c")


@pytest.fixture(autouse=True)
def release(folder):
    for owner in "abc":
        keygen("solmae-512+ed25519", owner)
    keys = ["a.pub", "b.pub", "c.pub"]
    petrel("trust", "new", "-o", "trust", "--name", "app", "--threshold", "2", "-p", *keys)
    petrel("sign", "-k", "a.key", "file", "--counter", "7")
    petrel("sign", "-k", "b.key", "file", "--counter", "9", "--append")


def assert_all_refuse(c, file, status, exception, words):
    assert attempt(c, "check", "trust", file, "file.pqsig").returncode == STATUS[status]
    with pytest.raises(exception):
        verify_file(
            file, "file.pqsig", keys=[TrustFile.parse(Path("trust").read_text())], name="file"
        )
    result = attempt(
        *command("verify", "-p", "trust", file, "-s", "file.pqsig", "--expect-name", "file")
    )
    assert result.returncode == 1 and words in result.stderr


def test_two_of_three_pass_and_a_changed_file_does_not(c):
    petrel("verify", "-p", "trust", "file")
    assert run(c, "check", "trust", "file", "file.pqsig") == "7\n"
    verified = verify_file("file", keys=TrustFile.load("trust"))
    assert (verified.counter, [signed.owner for signed in verified]) == (7, ["a", "b"])
    assert_all_refuse(
        c, flipped("file", 9), "CONTENT_CHANGED", petrel_sig.ContentChanged, "content"
    )

    late = str(verified[1].time + 1000)
    assert (
        attempt(c, "check", "trust", "file", "file.pqsig", "999", late).returncode
        == STATUS["STALE"]
    )
    run(c, "check", "trust", "file", "file.pqsig", "5000", late)
    with pytest.raises(ValueError, match="beside"):
        verify_file("file", keys=[TrustFile.load("trust"), PublicKey.load("a.pub")])


def test_an_update_revokes_a_key(c):
    petrel(*["trust", "edit", "trust", "-o", "next", "--revoke", "b"])
    petrel("trust", "sign", "next", "-k", "a.key", "--yes")
    assert attempt(c, "update", "trust", "next").returncode == STATUS["BAD_UPDATE"]
    with pytest.raises(petrel_sig.BadUpdate):
        TrustFile.update("trust", ["next"])
    petrel("trust", "sign", "next", "-k", "c.key", "--yes")
    shutil.copy("trust", "copy")
    updated = TrustFile.update("copy", ["next"])
    assert (updated.project, updated.version, updated.threshold, updated.expires) == (
        "app",
        2,
        2,
        None,
    )
    run(c, "update", "trust", "next")
    assert_all_refuse(c, "file", "KEY_REVOKED", petrel_sig.KeyRevoked, "revoked")


def test_c_checks_part_of_a_directory(c):
    Path("dist/bin").mkdir(parents=True)
    for owner in "ab":
        petrel("manifest", "sign", "dist", "-k", f"{owner}.key", "-o", "list", "--append")
    Path("dist/extra").touch()
    Path("dist/bin/a.log").touch()
    run(c, "directory", "trust", "dist", "list", "bin", "*.log")
    for only, exclude in [(".", "*.log"), ("bin", "extra")]:
        result = attempt(c, "directory", "trust", "dist", "list", only, exclude)
        assert result.returncode == STATUS["CONTENT_CHANGED"]
