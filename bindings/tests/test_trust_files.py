"""A release under a trust file gets the same verdicts from the command, C and Python."""

import hashlib
import io
import shutil
import warnings
from datetime import datetime, timedelta, timezone
from pathlib import Path

import petrel_sig
import pytest
from petrel_sig import PublicKey, SigningKey, TrustFile, Updater, verify_file, verify_statement
from support import STATUS, VALGRIND, attempt, command, flipped, keygen, petrel, run


@pytest.fixture(scope="module")
def c(build):
    return build("tests/trust.c")


@pytest.fixture(autouse=True)
def release(folder):
    for owner in "abc":
        keygen("solmae-512+ed25519", owner)
    keys = ["a.pub", "b.pub", "c.pub"]
    petrel("trust", "new", "-o", "trust", "--name", "app", "--threshold", "2", "-p", *keys)
    petrel("sign", "-k", "a.key", "-p", "trust", "file", "--counter", "7")
    petrel("sign", "-k", "b.key", "-p", "trust", "file", "--counter", "9", "--append")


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
        signer = "-k", f"{owner}.key", "-p", "trust", "--counter", "7"
        petrel("manifest", "sign", "dist", *signer, "-o", "list", "--append")
    Path("dist/extra").touch()
    Path("dist/bin/a.log").touch()
    run(c, "directory", "trust", "dist", "list", "bin", "*.log")
    for only, exclude in [(".", "*.log"), ("bin", "extra")]:
        result = attempt(c, "directory", "trust", "dist", "list", only, exclude)
        assert result.returncode == STATUS["CONTENT_CHANGED"]


def test_c_signs_co_signs_and_updates_under_valgrind(build):
    rules = "--max-age", "90d", "--min-counter", "5", "--expires", "2200-01-01T00:00:00Z"
    petrel("trust", "edit", "trust", "-o", "next", "--retire", "c=4", *rules)
    for owner in "ab":
        petrel("trust", "sign", "next", "-k", f"{owner}.key", "--yes")
    Path("dist/bin").mkdir(parents=True)
    Path("dist/bin/app").write_text("data")
    signer = "-k", "a.key", "-p", "trust", "--counter", "8", "--digest", "sha256"
    petrel("manifest", "sign", "dist", *signer, "-o", "list")
    listing = Path("list").read_text().partition("-----")[0]
    digest = hashlib.sha256(listing.encode()).hexdigest()
    shown = f"dist file 8 sha256 {digest}\n{listing}"
    assert run(*VALGRIND, build("tests/project.c")) == shown * 2
    assert Path("seen").read_text() == "8\n"
    petrel("manifest", "verify", "dist", "-p", "next", "-s", "list")


def test_python_reads_the_rules_and_warns_of_the_expiry():
    first = TrustFile.load("trust")
    assert (first.max_age, first.min_counter, first.requires_project) == (None, 0, True)
    rules = "--max-age", "99999d", "--min-counter", "5", "--expires", "2200-01-01T00:00:00Z"
    petrel("trust", "edit", "trust", "-o", "next", *rules)
    trust, expiry = TrustFile.load("next"), datetime(2200, 1, 1, tzinfo=timezone.utc)
    assert (trust.max_age, trust.min_counter) == (99999 * 86400, 5)
    for check in (
        lambda at: verify_file("file", keys=trust, at=at),
        lambda at: Updater("next", "seen").verify("file", "file.pqsig", at=at),
    ):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            check(expiry - timedelta(days=31))
        with pytest.warns(petrel_sig.PetrelWarning, match="the trust file expires at 2200"):
            check(expiry - timedelta(microseconds=1))
        with pytest.raises(petrel_sig.TrustExpired):
            check(expiry)


def test_python_signs_under_the_trust_file():
    trust, (a, b) = TrustFile.load("trust"), (SigningKey.load(f"{it}.key") for it in "ab")
    assert a.sign_file("file", replace=True) is None
    with pytest.raises(petrel_sig.WrongProject) as refusal:
        verify_file("file", keys=trust)
    assert refusal.value.project is None
    assert a.sign_file("file", trust=trust, counter=8) == petrel_sig.Quorum(["a"], 1, ["b", "c"])
    assert b.sign_file("file", trust=trust) == petrel_sig.Quorum(["a", "b"], 0, ["c"])
    petrel("verify", "-p", "trust", "file", "--min-counter", "8")

    signature = a.sign_statement(b"data", trust=trust, counter=1)
    assert verify_statement(signature, b"data", keys=[a.public_key()])[0].project == "app"
    petrel("trust", "new", "-o", "other", "--name", "other", "--threshold", "1", "-p", "a.pub")
    with pytest.raises(petrel_sig.WrongProject) as refusal:
        verify_statement(signature, b"data", keys=TrustFile.load("other"))
    assert refusal.value.project == "app"


@pytest.mark.parametrize("path", ["file.pqsig", "list"])
def test_python_co_signs_only_what_is_approved(path):
    trust, (a, b) = TrustFile.load("trust"), (SigningKey.load(f"{it}.key") for it in "ab")
    claims = {"trust": trust, "name": "app", "counter": 8, "digest": "sha256", "replace": True}
    Path("dist").mkdir()
    shutil.copy("file", "dist")
    a.sign_file("file", **claims)
    assert a.sign_directory("dist", "list", **claims).needed == 1
    before, shown = Path(path).read_bytes(), []

    def decline(release):
        shown.append(release)
        return False

    assert b.cosign(path, trust=trust, approve=decline) is None
    assert b.cosign(path, trust=trust, approve=lambda release: None) is None
    with pytest.raises(TypeError):
        b.cosign(path, trust=trust, approve=lambda release: "no")
    with pytest.raises(petrel_sig.UnknownSigner, match="would not count"):
        SigningKey.generate().cosign(path, trust=trust, approve=decline)
    assert Path(path).read_bytes() == before

    (release,) = shown
    listing = before.decode().partition("-----")[0] if path == "list" else None
    content = listing.encode() if listing else Path("file").read_bytes()
    facts = "sha256", hashlib.sha256(content).digest(), len(content), listing
    assert release == petrel_sig.Release(release.statements, b"app", "file", 8, *facts)
    assert [signed.owner for signed in release.statements] == ["a"]
    assert b.cosign(path, trust=trust, approve=lambda release: True).signed == ["a", "b"]
    petrel("verify", "-p", "trust", "-s", path, "--any-name", "file")


def test_python_signs_nothing_that_changed_while_it_was_shown():
    trust, (a, c) = TrustFile.load("trust"), (SigningKey.load(f"{it}.key") for it in "ac")
    Path("dist").mkdir()
    a.sign_directory("dist", "list", trust=trust, counter=8)

    def swap(release):
        Path("dist/extra").touch()
        a.sign_directory("dist", "list", trust=trust, counter=8)
        return True

    with pytest.raises(petrel_sig.Conflict, match="changed"):
        c.cosign("list", trust=trust, approve=swap)


def test_python_checks_a_stream_against_a_manifest():
    key = SigningKey.load("a.key")
    Path("dist/bin").mkdir(parents=True)
    Path("dist/bin/app").write_text("data")
    key.sign_directory("dist", "list", counter=8)
    manifest, rules = Path("list").read_bytes(), {"keys": [key.public_key()], "name": "bin/app"}
    assert verify_statement(manifest, io.BytesIO(b"data"), **rules).counter == 8
    longer = io.BytesIO(b"data" * 9)
    with pytest.raises(petrel_sig.ContentChanged):
        verify_statement(manifest, longer, **rules)
    assert longer.tell() == 5


def test_an_updaters_keywords_tighten_the_rules():
    updater = Updater("trust", "seen")
    for rule, exception in [
        ({"name": "other"}, petrel_sig.WrongName),
        ({"purpose": "git"}, petrel_sig.WrongPurpose),
        ({"min_counter": 8}, petrel_sig.CounterTooLow),
        ({"threshold": 3}, petrel_sig.TooFewSigners),
        ({"max_age": timedelta(days=1), "at": 2**40}, petrel_sig.Stale),
    ]:
        with pytest.raises(exception):
            updater.verify("file", "file.pqsig", **rule)
    assert not Path("seen").exists()
    assert [signed.owner for signed in updater.verify("file", "file.pqsig")] == ["a", "b"]
