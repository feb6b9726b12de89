"""One table of images, which the hook and `petrel image verify` must judge alike."""

import hashlib
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from support import Hook, built, exported, petrel

Tlv = tuple[int, bytes]
# The exit codes of `image verify`.
VALID, REFUSED, MALFORMED = 0, 1, 3
SIGNATURE, SHA256 = 0x50A0, 0x10
COUNTER = (0x50, struct.pack("<I", 7))
# A signature file is a header of 13 bytes that ends with the body's length, the body, and a checksum.
FILE_HEADER_BYTES, CHECKSUM_BYTES = 13, 8
# This has room for two statements, so that it is not their length that is refused.
BUFFER_BYTES = 4096


def area(magic: int, tlvs: Iterable[Tlv]) -> bytes:
    content = b"".join(struct.pack("<HH", kind, len(value)) + value for kind, value in tlvs)
    return struct.pack("<HH", magic, 4 + len(content)) + content


def with_entries(file: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    """An undamaged signature file, whose body is an edit of this one's."""
    body = edit(file[FILE_HEADER_BYTES:-CHECKSUM_BYTES])
    framed = file[: FILE_HEADER_BYTES - 4] + struct.pack("<I", len(body)) + body
    return framed + hashlib.sha256(framed).digest()[:CHECKSUM_BYTES]


def and_a_later_version(entry: bytes) -> bytes:
    version_at = 2 + 17
    return entry + entry[:version_at] + b"\xff" + entry[version_at + 1 :]


def image(
    *,
    key: str = "a",
    purpose: str = "firmware",
    digest: str = "sha256",
    counter: int = 7,
    flags: int = 0,
    before: Sequence[Tlv] = (COUNTER,),
    after: Sequence[Tlv] = (),
    plain: Sequence[Tlv] = (),
    hashes: int = 1,
    unsigned_bytes: int = 0,
    edit: Callable[[bytes], bytes] = lambda file: file,
) -> bytes:
    """An image with a valid signature and a true hash, however it breaks the other rules.

    `before` and `after` are the protected TLVs around the signature, and `edit` changes its file.
    """

    def signature_of(content: bytes) -> bytes:
        Path("part").write_bytes(content)
        claims = f"--name= --purpose {purpose} --digest {digest} --counter {counter}"
        petrel(f"sign -k {key}.key part --binary --replace {claims}")
        return edit(Path("part.pqsig").read_bytes())

    def covered(signature: bytes) -> bytes:
        body, protected = b"code", area(0x6908, [*before, (SIGNATURE, signature), *after])
        header = struct.pack("<IIHHII12x", 0x96F3B83D, 0, 32, len(protected), len(body), flags)
        return header + body + protected

    stand_in = signature_of(b"")
    draft = covered(stand_in)
    signed = covered(signature_of(draft[: draft.index(stand_in) - unsigned_bytes]))
    return signed + area(0x6907, [(SHA256, hashlib.sha256(signed).digest())] * hashes + [*plain])


def table() -> Iterator[tuple[str, bytes, int]]:
    yield "good", image(), VALID
    yield "the spare key", image(key="spare"), VALID
    yield "a stranger", image(key="stranger"), REFUSED
    yield "a placeholder", image(edit=lambda file: bytes(len(file))), REFUSED
    yield "another purpose", image(purpose="software"), REFUSED
    yield "BLAKE3", image(digest="blake3"), REFUSED
    yield "SHA-512 at level 1", image(digest="sha512"), REFUSED
    yield "a signed prefix", image(unsigned_bytes=4), REFUSED

    yield "a lower counter", image(counter=6), REFUSED
    yield "a higher counter", image(counter=8), REFUSED
    yield "a counter 2^32 higher", image(counter=7 + 2**32), REFUSED
    yield "no counter", image(counter=0, before=[]), VALID
    yield "a counter only in the statement", image(before=[]), REFUSED
    yield "two counters", image(before=[COUNTER, COUNTER]), MALFORMED
    yield "a long counter", image(before=[(0x50, struct.pack("<Q", 7))]), MALFORMED
    yield "only an unsigned counter", image(counter=0, before=[], plain=[COUNTER]), MALFORMED

    yield "a spare byte", image(edit=lambda file: file + b"\0"), MALFORMED
    yield "a short file", image(edit=lambda file: file[:40]), MALFORMED
    # A hook that followed this statement's length would read just past its buffer.
    cut = struct.pack("<H", BUFFER_BYTES - FILE_HEADER_BYTES - 2)
    yield "only a length", image(edit=lambda file: file[:FILE_HEADER_BYTES] + cut), MALFORMED
    for name, entries, code in [
        ("one statement", lambda entry: entry, VALID),
        ("two statements", lambda entry: entry * 2, MALFORMED),
        ("a second statement of a later version", and_a_later_version, MALFORMED),
    ]:
        yield name, image(edit=partial(with_entries, edit=entries)), code

    yield "a protected TLV of a vendor", image(before=[COUNTER, (0xA1, b"v")]), VALID
    yield "the signature not last", image(after=[(0xA1, b"v")]), MALFORMED
    yield "two signatures", image(before=[COUNTER, (SIGNATURE, b"\0")]), MALFORMED
    yield "no hash", image(hashes=0), MALFORMED
    yield "two hashes", image(hashes=2), MALFORMED
    yield "a protected hash", image(before=[COUNTER, (SHA256, bytes(32))]), MALFORMED
    for kind in 0x01, 0x02, 0x20, 0x25, 0x30, 0x34:
        yield f"the plain TLV {kind:#x}", image(plain=[(kind, b"v")]), VALID
    for kind in 0x00, 0x03, 0x0F, 0x12, 0x13, 0x1F, 0x26, 0x2F, 0x35, 0x50, 0xA1, SIGNATURE:
        yield f"the plain TLV {kind:#x}", image(plain=[(kind, bytes(4))]), MALFORMED

    for bit in range(13):
        is_refused = 1 << bit in (0x4, 0x8, 0x10, 0x200, 0x400, 0x800)
        yield f"the flag {1 << bit:#x}", image(flags=1 << bit), MALFORMED if is_refused else VALID


def judge(hook: Hook, trust: str, rows: Iterable[tuple[str, bytes, int]]) -> None:
    for name, content, code in rows:
        print(name)
        assert hook(content) == str(int(code == VALID))
        petrel(f"image verify {trust} slot", code=code)


def test_a_valid_signature_does_not_save_an_image_that_breaks_a_rule(keys: Path) -> None:
    hook = built(Path.cwd(), keys, f"PETREL_MCUBOOT_SIGNATURE_BYTES={BUFFER_BYTES}")
    judge(hook, "-p a.pub -p spare.pub", table())


def test_each_key_of_a_loader_has_the_digests_of_its_own_level() -> None:
    petrel("keygen --scheme ml-dsa-87 --no-passphrase -o high")
    petrel("keygen --scheme ml-dsa-65+ed25519 --no-passphrase -o middle")
    rows = {
        key: [
            (f"{key}, {digest}", image(key=key, digest=digest), code)
            for digest, code in [("sha256", VALID), ("sha512", sha512), ("blake3", REFUSED)]
        ]
        for key, sha512 in [("a", REFUSED), ("middle", VALID), ("high", VALID)]
    }
    for first, spare in [("a", "high"), ("high", "a"), ("high", "middle")]:
        Path("petrel_key.h").write_text(exported(first, spare))
        hook = built(Path.cwd(), Path.cwd())
        judge(hook, f"-p {first}.pub -p {spare}.pub", rows[first] + rows[spare])
