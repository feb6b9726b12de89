"""petrel_device_check on the host, and the example loader on a Cortex-M4."""

import re
from pathlib import Path

import pytest
from support import STATUS, C, attempt, flipped, forged, keygen, petrel, run

NAME_OF = {number: name for name, number in STATUS.items()}
HYBRID = "solmae-512+ed25519"
HASHED = "length 5120"


@pytest.fixture(scope="module")
def check(build):
    """Gives the status, and then the lines that tell what was hashed and agreed."""
    program = build("tests/loader.c")

    def check(keys, threshold=1, digest="sha256", classical="ed25519", file="file", slot=None):
        arguments = digest, str(threshold), classical, file, slot or "file.pqsig"
        result = attempt(program, *arguments, *keys)
        return NAME_OF[result.returncode], *result.stdout.splitlines()

    return check


def flash_keys(*names, scheme=HYBRID):
    for name in names:
        keygen(scheme, name)
        petrel("key", "export", "--format", "flash", f"{name}.pub", "-o", name)


def sign(key, counter, *options, digest="sha256", file="file"):
    fixed = "--binary", "--digest", digest, "--counter", str(counter)
    petrel("sign", "-k", f"{key}.key", *fixed, *options, file)


def test_a_threshold_of_keys_agrees_on_the_counter(check):
    flash_keys("a", "b", "c", "d")
    sign("a", 7)
    assert check("dcba") == ("OK", HASHED, "counter 7")
    assert check("bcd") == ("UNKNOWN_SIGNER",)
    assert check("aa", 2) == ("TOO_FEW_SIGNERS",)
    sign("b", 900, "--append")
    sign("c", 5, "--append")
    for threshold, counter in (1, 900), (2, 7), (3, 5):
        assert check("abcd", threshold) == ("OK", HASHED, f"counter {counter}")
    assert check("abcd", 4) == ("TOO_FEW_SIGNERS",)


def test_only_the_named_key_is_read_and_a_damaged_one_spoils_no_other(check):
    flash_keys("a", "b")
    Path("erased").write_bytes(b"\xff" * 1057)
    sign("a", 1)
    assert check(["erased", flipped("b", -1), "a"])[0] == "OK"
    assert check(["b", flipped("a", -1)]) == ("KEY_CHANGED",)
    assert check(["erased", "b"]) == ("MALFORMED",)


def test_a_hybrid_key_needs_the_loader_to_name_ed25519(check):
    flash_keys("a")
    flash_keys("p", scheme="solmae-512")
    sign("a", 1)
    assert check("ap", classical="none") == ("MALFORMED",)
    sign("p", 2, "--append")
    assert check("ap", classical="none") == ("OK", HASHED, "counter 2")
    assert check("ap", 2) == ("OK", HASHED, "counter 1")


def test_the_image_is_hashed_last_to_its_signed_length_under_the_loaders_digest(check):
    flash_keys("a")
    for digest in "blake3", "sha512", "sha256":
        sign("a", 1, digest=digest)
        for named in "blake3", "sha512", "sha256":
            assert check("a", digest=named)[0] == ("OK" if named == digest else "UNSUPPORTED")
    image = Path("file").read_bytes()
    Path("slot").write_bytes(image + b"\xff" * 100)
    Path("short").write_bytes(image[:-1])
    assert check("a", file="slot") == ("OK", HASHED, "counter 1")
    assert check("a", file="short") == ("SHORT_BUFFER", HASHED)
    assert check("a", file=flipped("file", -1)) == ("CONTENT_CHANGED", HASHED)
    assert check("a", slot=forged("file.pqsig")) == ("INVALID_SIGNATURE",)
    assert check("a", slot=flipped("file.pqsig", -1)) == ("MALFORMED",)


def test_the_example_fits_27_kb_falls_back_and_rotates_its_key(monkeypatch):
    example = C / "examples/loader/run", "cortex-m4"
    for name in "current", "next":
        keygen(HYBRID, name)
        array = "--format", "c", "--name", f"{name}_key"
        petrel("key", "export", *array, f"{name}.pub", "-o", f"{name}.h")
    run(*example, "image", "image")

    def boot(key, counter, confirmed=False):
        sign(key, counter, "--replace", "--purpose", "firmware", file="image")
        monkeypatch.setenv("CONFIRMED", str(int(confirmed)))
        result = attempt(*example, "boot", "image")
        sizes = dict(re.findall(r"(flash|stack): (\d+)\n", result.stdout))
        assert int(sizes["flash"]) <= 27_000 and int(sizes["stack"]) <= 5120
        said = re.sub(r"(flash|stack): \d+\n", "", result.stdout).strip()
        assert (result.returncode == 0) == (said == "the application runs")
        return said

    runs, too_low = "the application runs", "refuse: its counter is too low"
    assert boot("current", 0) == too_low
    assert boot("current", 6) == runs
    assert boot("current", 5, confirmed=True) == runs
    assert boot("current", 4) == too_low
    assert boot("current", 1_000_000, confirmed=True) == "refuse: no trusted key signed it"
    assert boot("next", 1_000_000) == runs
    assert boot("current", 999_999, confirmed=True) == runs
    assert boot("current", 999_999) == runs
    assert boot("next", 1_000_000, confirmed=True) == runs
    assert boot("current", 2_000_000) == "refuse: no trusted key signed it"
    assert boot("next", 1_000_001) == runs


def test_the_example_with_one_ml_dsa_44_key_is_smaller_than_wolfboot(monkeypatch):
    example = C / "examples/loader/run", "cortex-m4"
    keygen("ml-dsa-44", "a")
    petrel("key", "export", "--format", "c", "--name", "current_key", "a.pub", "-o", "current.h")
    run(*example, "image", "image")
    monkeypatch.setenv("NDEBUG", "1")
    monkeypatch.setenv("CONFIRMED", "1")
    for counter, runs in (5, True), (4, False):
        sign("a", counter, "--replace", "--purpose", "firmware", file="image")
        result = attempt(*example, "boot", "image")
        assert ("the application runs" in result.stdout) == runs
        assert int(re.search(r"flash: (\d+)", result.stdout)[1]) < 19_578
