"""The hook, between mocks of MCUboot and of its flash."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import pytest

from support import compile_hook, make_image, petrel, run, sign

ENABLED = "MCUBOOT_IMAGE_ACCESS_HOOKS"
# Each defence that the hook requires, and the macro that waives it.
DEFENCES = {
    "MCUBOOT_VALIDATE_PRIMARY_SLOT": "PETREL_MCUBOOT_ALLOW_UNCHECKED_PRIMARY",
    "MCUBOOT_HW_ROLLBACK_PROT": "PETREL_MCUBOOT_ALLOW_ROLLBACK",
}
SECTOR_BYTES = 4096
PLAIN_AREA_BYTES = 40

Hook = Callable[..., str]


def built(folder: Path, keys: Path, *settings: str) -> Hook:
    result = compile_hook(folder / "loader", keys, ENABLED, *DEFENCES, *settings)
    assert result.returncode == 0, result.stderr

    def verdicts(image: bytes, *mode: str, start: int = 0) -> str:
        Path("slot").write_bytes(image)
        return run(folder / "loader", "slot", str(start), *mode)

    return verdicts


@pytest.fixture(scope="module")
def hook(keys: Path, tmp_path_factory: pytest.TempPathFactory) -> Hook:
    return built(tmp_path_factory.mktemp("hook"), keys, "MCUBOOT_SWAP_USING_OFFSET")


def signed_by_hand(
    image: bytes, claims: str = "--purpose firmware --digest sha256", skipped: int = 0
) -> bytes:
    """Fills in a placeholder of 897 zeros, and signs all but the `skipped` bytes before it."""
    start = image.index(b"\xa0\x50\x81\x03" + bytes(897)) + 4
    Path("part").write_bytes(image[: start - skipped])
    petrel(f"sign -k a.key part --binary --replace --name= {claims}")
    filled = image[:start] + Path("part.pqsig").read_bytes() + image[start + 897 :]
    end = filled.index(b"\x07\x69", start + 897)
    return filled[: end + 8] + hashlib.sha256(filled[:end]).digest() + filled[end + 40 :]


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


def test_a_valid_signature_does_not_save_an_image_that_breaks_a_rule(hook: Hook) -> None:
    Path("zeros").write_bytes(bytes(897))
    placeholder = "--custom-tlv-file 0x50a0 zeros"
    blank = make_image("in.bin", placeholder)
    good = signed_by_hand(blank)
    in_plain_area = good[:-38] + b"\x2c\0" + good[-36:] + b"\xa0\x50\0\0"
    repeated = make_image("in.bin", f"--custom-tlv 0x50a1 0x00 {placeholder}")
    not_last = make_image("in.bin", f"{placeholder} --custom-tlv-file 0xa1 app")
    cases = {
        "good": good,
        "placeholder": blank,
        "purpose": signed_by_hand(blank, "--purpose software --digest sha256"),
        "digest": signed_by_hand(blank, "--purpose firmware --digest blake3"),
        "prefix": signed_by_hand(blank, skipped=4),
        "not last": signed_by_hand(not_last),
        "repeated": signed_by_hand(repeated.replace(b"\xa1\x50\x01\0", b"\xa0\x50\x01\0")),
        "also plain": in_plain_area,
        "encrypted": signed_by_hand(blank[:16] + b"\x04" + blank[17:]),
        "compressed": signed_by_hand(blank[:17] + b"\x04" + blank[18:]),
    }
    for name, image in cases.items():
        assert hook(image) == str(int(name == "good")), name
        is_malformed = name in ("not last", "repeated", "also plain", "encrypted", "compressed")
        petrel("image verify -p a.pub slot", code=3 if is_malformed else int(name != "good"))


def test_an_unsigned_security_counter_is_refused(hook: Hook) -> None:
    make_image("in.bin")
    image = sign()
    for kind, verdict in [(b"\xa1", "1"), (b"\x50", "0")]:
        added = kind + b"\0\x04\0" + b"\xff" * 4
        assert hook(image[:-38] + b"\x30\0" + image[-36:] + added) == verdict


def test_the_settings_choose_the_scheme_and_the_longest_signature(tmp_path: Path) -> None:
    petrel("keygen --scheme ml-dsa-44 --no-passphrase -o m")
    petrel("key export --format c m.pub -o petrel_key.h --force")
    settings = "VERIFIER=petrel_ml_dsa_44", "HYBRID=0", "SIGNATURE_BYTES=2578"
    hook = built(tmp_path, tmp_path, *(f"PETREL_MCUBOOT_{setting}" for setting in settings))
    make_image("in.bin")
    assert hook(sign(key="m")) == "1"
    assert hook(sign(key="m", options="--name n")) == "0"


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
