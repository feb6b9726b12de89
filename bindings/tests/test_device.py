"""The heap-free C calls: every verifier on the host, and the boot check on a Cortex-M4."""

import re
import shutil
from pathlib import Path

import pytest
from support import SCHEMES, STATUS, C, attempt, export, flipped, forged, keygen, petrel, run

HEADER_BYTES = 160
NAME_OF = {number: name for name, number in STATUS.items()}


@pytest.fixture(scope="module")
def check(build):
    program = build("tests/device.c")
    return lambda *arguments: NAME_OF[attempt(program, *arguments).returncode]


@pytest.mark.parametrize(
    ("scheme", "precomputed"),
    [(scheme, False) for scheme in SCHEMES]
    + [(scheme, True) for scheme in SCHEMES if scheme.startswith("wave-")],
)
def test_every_verifier(check, scheme, precomputed):
    verifier = export("flash", scheme, precomputed)
    petrel("sign", "-k", "a.key", "--binary", "file")
    petrel("sign", "-k", "a.key", "--raw", "file")
    changed = flipped("file", 0)
    assert check(verifier, "statement", "exported", "file", "file.pqsig") == "OK"
    assert check(verifier, "statement", "exported", changed, "file.pqsig") == "CONTENT_CHANGED"
    spoilt = forged("file.pqsig")
    assert check(verifier, "statement", "exported", "file", spoilt) == "INVALID_SIGNATURE"

    raw = "file", "file.sig"
    assert check(verifier, "raw", "exported", *raw) == "OK"
    assert check(verifier, "raw", "exported", changed, "file.sig") == "INVALID_SIGNATURE"
    assert check(verifier, "raw", flipped("exported", -1), *raw) == "KEY_CHANGED"
    other = "petrel_ml_dsa_44" if "solmae" in scheme else "petrel_solmae_512"
    assert check(other, "raw", "exported", *raw) == "MALFORMED"


@pytest.mark.parametrize("scheme", ["wavelet-64", "tachyon-l1+ed25519"])
def test_a_body_outside_the_chip_is_held_to_its_header(check, scheme):
    verifier = export("flash", scheme, False)
    petrel("sign", "-k", "a.key", "--binary", "file")
    body = Path("exported").read_bytes()[HEADER_BYTES:]
    Path("body").write_bytes(body)
    Path("short").write_bytes(body[:-1])
    arguments = verifier, "statement", "exported", "file", "file.pqsig"
    assert check(*arguments, "body") == "OK"
    assert check(*arguments, flipped("body", 0)) == "KEY_CHANGED"
    assert check(*arguments, "short") == "IO"


def test_a_small_key_is_read_only_in_place_and_whole(check):
    verifier = export("flash", "solmae-512", False)
    petrel("sign", "-k", "a.key", "--raw", "file")
    assert check(verifier, "raw", "exported", "file", "file.sig", "exported") == "UNSUPPORTED"
    for length, status in (HEADER_BYTES - 1, "MALFORMED"), (-1, "KEY_CHANGED"):
        Path("short").write_bytes(Path("exported").read_bytes()[:length])
        assert check(verifier, "raw", "short", "file", "file.sig") == status


@pytest.mark.parametrize(
    ("scheme", "precomputed", "flash_kb", "stack_kb"),
    [
        ("solmae-512+ed25519", False, 44, 10),
        ("ml-dsa-44", False, 44, 11),
        ("xmss-sha2-10-256", False, 56, 10),
        ("wave-128", True, 240, 10),
    ],
)
def test_the_cortex_m4_boots_only_a_good_image(
    scheme, precomputed, flash_kb, stack_kb, monkeypatch
):
    example = C / "examples/loader/run", "cortex-m4"
    export("c", scheme, precomputed)
    monkeypatch.setenv("CONFIRMED", "1")
    header = Path("exported").read_text().replace("petrel_key", "current_key")
    Path("current.h").write_text(header.replace("PETREL_KEY", "CURRENT_KEY"))
    keygen("solmae-512", "next")
    petrel("key", "export", "--format", "c", "--name", "next_key", "next.pub", "-o", "next.h")
    keygen("solmae-512", "stranger")
    run(*example, "image", "image")

    def boot(key="a.key", purpose="firmware", counter="5", change=False, spoil=False):
        Path("image.pqsig").unlink(missing_ok=True)
        claims = "--purpose", purpose, "--counter", counter, "--digest", "sha256"
        petrel("sign", "-k", key, "--binary", *claims, "image")
        shutil.copy(flipped("image", -1) if change else "image", "update")
        shutil.copy(forged("image.pqsig") if spoil else "image.pqsig", "update.pqsig")
        result = attempt(*example, "boot", "update")
        sizes = dict(re.findall(r"(flash|stack): (\d+)\n", result.stdout))
        assert int(sizes["flash"]) < 1000 * flash_kb, result.stdout + result.stderr
        assert int(sizes["stack"]) < 1000 * stack_kb
        said = re.sub(r"(flash|stack): \d+\n", "", result.stdout).strip()
        assert (result.returncode == 0) == (said == "the application runs")
        return said

    assert boot() == "the application runs"
    assert boot(change=True) == "refuse: the content is not what was signed"
    assert boot(counter="4") == "refuse: its counter is too low"
    assert boot(purpose="file") == "refuse: it was signed for another purpose"
    assert boot(key="stranger.key") == "refuse: no trusted key signed it"
    assert boot(spoil=True) == "refuse: the signature is invalid"
