"""`petrel image` on what imgtool writes, and imgtool on what it writes."""

import json
from pathlib import Path

import pytest

from support import SLOT_BYTES, imgtool, make_image, petrel, sign

SIGNATURE_BYTES = 897
SECOND_PASS = "--custom-tlv-file 0x50a0 tlv"


def signature_in(image: bytes) -> bytes:
    start = image.index(b"\x89Petrel")
    return image[start : start + int.from_bytes(image[start - 2 : start], "little")]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--security-counter 7 --custom-tlv 0xa1 0xbeef --boot-record app",
        "--security-counter 7 --pad --confirm",
        "--pad --erased-val 0 --max-align 32",
        "--sha 384",
        "--sha 512 --pad --overwrite-only",
    ],
)
def test_a_signed_image_is_just_what_imgtool_makes_of_its_signature(options: str) -> None:
    unsigned = make_image("in.bin", options)
    signed = sign()
    assert len(signed) == len(unsigned) or "--pad" not in options
    assert "correctly validated" in imgtool("verify out.bin")
    Path("tlv").write_bytes(signature_in(signed))
    assert make_image("again.bin", f"{options} {SECOND_PASS}") == signed

    (signer,) = json.loads(petrel("image verify -p a.pub out.bin --json"))["signers"]
    assert (signer["purpose"], signer["counter"]) == ("firmware", 7 * ("counter" in options))


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa-p256"])
def test_a_classic_signature_takes_two_passes_and_is_never_voided(kind: str) -> None:
    imgtool(f"keygen -t {kind} -k classic.pem")
    options = "--key classic.pem --security-counter 3 --boot-record app --pad"
    make_image("in.bin", options)
    assert "--tlv-only" in petrel("image sign -k a.key in.bin -o out.bin", code=2)
    assert not Path("out.bin").exists()

    petrel("image sign -k a.key in.bin --tlv-only -o tlv")
    both = make_image("both.bin", f"{options} {SECOND_PASS}")
    assert "correctly validated" in imgtool("verify --key classic.pem both.bin")
    petrel("image verify -p a.pub --min-counter 3 both.bin")

    make_image("plain.bin")
    petrel("image sign -k a.key plain.bin -o both.bin", code=3)
    assert Path("both.bin").read_bytes() == both
    make_image("other.bin", f"{options} --version 1.2.4 {SECOND_PASS}")
    petrel("image verify -p a.pub other.bin", code=1)


def test_a_second_pass_with_other_options_is_explained() -> None:
    make_image("in.bin")
    petrel("image sign -k a.key in.bin --tlv-only -o tlv")
    make_image("out.bin", f"--version 9.9.9 {SECOND_PASS}")
    assert "the same options in both" in petrel("image verify -p a.pub out.bin", code=1)


def test_the_second_pass_can_write_intel_hex() -> None:
    from intelhex import IntelHex  # type: ignore[import-untyped]

    make_image("in.bin")
    petrel("image sign -k a.key in.bin --tlv-only -o tlv")
    make_image("out.hex", f"--hex-addr 0xc000 {SECOND_PASS}")
    assert "Intel HEX" in petrel("image verify -p a.pub out.hex", code=3)
    IntelHex("out.hex").tobinfile("out.bin")
    petrel("image verify -p a.pub out.bin")


def test_a_padded_image_is_full_just_where_imgtool_says() -> None:
    growth = 4 + SIGNATURE_BYTES
    trailer = 128 * 3 * 8 + 4 * 8 + 16
    least = len(make_image("in.bin", "-s 1")) + growth + trailer
    make_image("in.bin", "-s 1 --pad", least)
    Path("tlv").write_bytes(signature_in(sign()))
    make_image("again.bin", f"-s 1 --pad {SECOND_PASS}", least)

    make_image("in.bin", "-s 1 --pad", least - 1)
    assert "no room" in petrel("image sign -k a.key in.bin -o other.bin", code=3)
    with pytest.raises(AssertionError, match="exceeds"):
        make_image("again.bin", f"-s 1 --pad {SECOND_PASS}", least - 1)


def test_an_encrypted_compressed_or_big_endian_image_is_refused() -> None:
    imgtool("keygen -t x25519 -k cipher.pem")
    Path("app").write_bytes(bytes(SLOT_BYTES // 2))
    for options, word in [
        ("--encrypt cipher.pem", "encrypted"),
        ("--compression lzma2", "compressed"),
        ("--endian big", "big-endian"),
    ]:
        make_image("in.bin", options)
        assert word in petrel("image sign -k a.key in.bin -o out.bin", code=3)
        assert word in petrel("image verify -p a.pub in.bin", code=3)


def test_bytes_after_an_image_are_refused() -> None:
    second = make_image("in.bin", "-s 1")
    for image in second, sign():
        Path("joined.bin").write_bytes(image + b"\xff" * 2000 + second)
        assert "second image" in petrel("image sign -k a.key joined.bin -o other.bin", code=3)
    assert "second image" in petrel("image verify -p a.pub joined.bin", code=1)


def test_an_image_without_a_security_counter_is_warned_of() -> None:
    for options in "", "-s 0":
        make_image("in.bin", options)
        said = petrel("image sign -k a.key in.bin -o out.bin")
        assert ("security counter" in said) == (options == "")


def test_another_keys_signature_is_dropped_only_on_request() -> None:
    make_image("in.bin", "-s 1")
    Path("signed.bin").write_bytes(sign())
    sign("signed.bin")
    assert "--replace" in petrel("image sign -k spare.key signed.bin -o out.bin", code=1)
    petrel("image verify -p a.pub out.bin")
    sign("signed.bin", "spare", "--replace")
    petrel("image verify -p spare.pub out.bin")
