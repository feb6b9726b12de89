"""The hook, between mocks of MCUboot and of its flash."""

import re
from pathlib import Path

import pytest

from support import (
    DEFENCES,
    ENABLED,
    Hook,
    built,
    compile_hook,
    exported,
    make_image,
    petrel,
    run,
    sign,
)

SECTOR_BYTES = 4096
PLAIN_AREA_BYTES = 40


def hook_for(header: str, *settings: str) -> Hook:
    Path("petrel_key.h").write_text(header)
    return built(Path.cwd(), Path.cwd(), *(f"PETREL_MCUBOOT_{setting}" for setting in settings))


def as_of_0_1_0(header: str) -> str:
    """The header without the macros that release 0.1.0 did not write."""
    return re.sub(r"#define \w+_(VERIFIER|HYBRID|MCUBOOT_\w+) .*\n", "", header)


def test_either_key_signs_at_either_offset_and_no_other_does(hook: Hook) -> None:
    assert hook(make_image("in.bin", "-s 2 --pad")) == "0"
    for key, verdict in [("a", "1"), ("spare", "1"), ("stranger", "0")]:
        image = sign(key=key)
        assert hook(image) == hook(image, start=SECTOR_BYTES) == verdict


def test_every_signed_byte_every_read_and_the_end_of_the_slot_count(hook: Hook) -> None:
    make_image("in.bin", "-s 2")
    image = sign()
    assert hook(image) == "1"
    # The plain TLVs are left to MCUboot.
    assert hook(image, "flip").startswith("0" * (len(image) - PLAIN_AREA_BYTES))
    assert set(hook(image, "fail")) == {"0"}
    assert hook(image, "cut", start=8) == "0" * (8 + len(image))


@pytest.mark.parametrize(
    ("scheme", "digest", "room"),
    [
        ("solmae-512+ed25519", "sha256", 127),
        ("solmae-512", "sha256", 199),
        ("mldsa44-ed25519-sha512", "sha256", 127),
        ("mldsa65-ed25519-sha512", "sha512", 127),
        ("ml-dsa-87", "sha512", 127),
    ],
)
def test_with_no_setting_the_hook_takes_the_longest_signature_that_is_made(
    scheme: str, digest: str, room: int
) -> None:
    petrel(f"keygen --scheme {scheme} --no-passphrase -o m")
    hook = hook_for(exported("m"))
    make_image("in.bin", "-s 1")
    assert hook(sign(key="m")) == "1"
    full = f"--digest {digest} --name n --comment {'c' * (room - 1)}"
    assert hook(sign(key="m", options=full)) == "1"
    assert "--signature-bytes" in petrel(f"image sign -k m.key in.bin -o other {full}c", code=2)
    assert hook(sign(key="m", options=f"{full}c --signature-bytes 9999")) == "0"


def test_the_longest_signature_can_be_set() -> None:
    hook = hook_for(exported("a"), "SIGNATURE_BYTES=1100")
    make_image("in.bin", "-s 1")
    full = f"--comment {'c' * (1100 - 897)}"
    assert hook(sign(options=f"--signature-bytes 1100 {full}")) == "1"
    assert hook(sign(options=f"--signature-bytes 1101 {full}c")) == "0"


def test_keys_that_0_1_0_exported_follow_the_settings() -> None:
    make_image("in.bin", "-s 1")
    hook = hook_for(as_of_0_1_0(exported("a", "spare")))
    assert [hook(sign(key=key)) for key in ("a", "spare", "stranger")] == ["1", "1", "0"]

    petrel("keygen --scheme ml-dsa-87 --no-passphrase -o m")
    settings = "VERIFIER=petrel_ml_dsa_87", "HYBRID=0", "SIGNATURE_BYTES=5000"
    hook = hook_for(as_of_0_1_0(exported("m")), *settings)
    assert hook(sign(key="m")) == "1"
    assert hook(sign(key="m", options="--digest sha512")) == "0"


def test_the_hook_names_only_the_code_that_its_keys_need() -> None:
    optional = {"petrel_ed25519", "petrel_device_sha512", "petrel_solmae_512"}
    for scheme, needed in [
        ("solmae-512+ed25519", {"petrel_ed25519", "petrel_solmae_512"}),
        ("mldsa44-ed25519-sha512", set()),
        ("ml-dsa-87", {"petrel_device_sha512"}),
    ]:
        petrel(f"keygen --scheme {scheme} --no-passphrase -o {scheme}")
        hook_for(exported(scheme))
        assert optional & set(run("nm", "loader").split()) == needed


@pytest.mark.parametrize("mode", ["", "SINGLE_APPLICATION_SLOT", "FIRMWARE_LOADER", "RAM_LOAD"])
def test_a_loader_that_the_hook_cannot_protect_does_not_compile(keys: Path, mode: str) -> None:
    settings = [ENABLED, f"MCUBOOT_{mode}"] if mode else []
    result = compile_hook(Path("loader"), keys, *DEFENCES, *settings)
    assert result.returncode != 0 and "#error" in result.stderr


@pytest.mark.parametrize(("missing", "waiver"), DEFENCES.items())
def test_a_defence_is_left_out_only_on_purpose(keys: Path, missing: str, waiver: str) -> None:
    settings = [ENABLED, "MCUBOOT_DOWNGRADE_PREVENTION", *DEFENCES.keys() - {missing}]
    for said in [], [f"{waiver}=0"]:
        result = compile_hook(Path("loader"), keys, *settings, *said)
        assert result.returncode != 0 and missing in result.stderr and waiver in result.stderr
    assert compile_hook(Path("loader"), keys, *settings, waiver).returncode == 0
