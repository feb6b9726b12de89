"""The composites of docs/spec/formats.md, from this folder's own signers of both halves."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from formats import MESSAGE, PREFIX, Ed25519, Half, Key, entry, flipped, little, person, signatures
from ml_dsa import Signer
from writer import INVALID, MALFORMED, VALID, Vectors

SIZES = 44, 65


def name(size: int) -> str:
    return f"mldsa{size}-ed25519-sha512"


def label_of(size: int) -> bytes:
    return b"COMPSIG-MLDSA%d-Ed25519-SHA512" % size


def bound(label: bytes, message: bytes, context: bytes = b"") -> bytes:
    start = b"CompositeAlgorithmSignatures2025" + label + bytes([len(context) % 256])
    return start + context + hashlib.sha512(message).digest()


@dataclass(frozen=True)
class Composite(Key):
    """Its `half` has the composite's name, and signs with the label as its context."""

    label: bytes = b""

    @property
    def scheme(self) -> str:
        return self.half.scheme

    @property
    def raw(self) -> bytes:
        return self.half.public + self.classical_public

    def sign(self, message: bytes, context: bytes = b"") -> bytes:
        assert self.classical
        signed = bound(self.label, message, context)
        return self.half.sign(signed) + self.classical.sign(signed)


def vectors(size: int) -> Vectors:
    scheme, label, signer, classical = name(size), label_of(size), Signer(size), Ed25519("0")
    half = Half(scheme, signer.public, lambda message: signer.sign(message, label))
    key = Composite(half, classical, label)
    out = Vectors(scheme, signer.name, "solmae-512+ed25519")
    out.share("ML-DSA key", half.public)
    ordinary, signed = key.sign(MESSAGE), bound(label, MESSAGE)
    first, last = out.share("ML-DSA half", ordinary[:-64]), ordinary[-64:]

    def case(title: str, verdict: str, signature: bytes, context: bytes | None = None) -> None:
        out.raw(title, verdict, scheme, key.raw, MESSAGE, signature, context)

    case("an ordinary signature", VALID, ordinary)
    out.raw("the empty message", VALID, scheme, key.raw, b"", key.sign(b""))
    out.raw("another message", INVALID, scheme, key.raw, flipped(MESSAGE, 0), ordinary)
    out.raw(
        "a message with the reserved prefix",
        "ReservedPrefix",
        scheme,
        key.raw,
        PREFIX,
        key.sign(PREFIX),
    )
    other_label = label_of(sum(SIZES) - size)
    for title, changed in {
        "no signature": b"",
        "a signature that is a byte short": ordinary[:-1],
        "a signature with a zero after it": ordinary + b"\0",
        "a zero between the halves": first + b"\0" + last,
        "a changed ML-DSA half": flipped(ordinary, 8),
        "a changed Ed25519 half": flipped(ordinary, -20),
        "the ML-DSA half alone": first,
        "the Ed25519 half alone": last,
        "the halves in the other order": last + first,
        "ML-DSA signs with an empty context": signer.sign(signed) + last,
        "ML-DSA signs the message itself": half.sign(MESSAGE) + last,
        "Ed25519 signs the message itself": first + classical.sign(MESSAGE),
        "Ed25519 signs another composite's label": first
        + classical.sign(bound(other_label, MESSAGE)),
    }.items():
        case(title, INVALID, changed)

    longest = out.share("with a context", key.sign(MESSAGE, b"c" * 255))
    case("a context of 255 bytes", VALID, longest, b"c" * 255)
    case("a context of 256 bytes", "Argument", key.sign(MESSAGE, b"c" * 256), b"c" * 256)
    case("another context", INVALID, longest, b"d" * 255)
    case("a context that the verifier lacks", INVALID, longest)
    case("a context that the signer lacked", INVALID, ordinary, b"c")
    case("a context in ML-DSA's half only", INVALID, longest[:-64] + last, b"c" * 255)
    case("a context in Ed25519's half only", INVALID, first + longest[-64:], b"c" * 255)

    for title, raw in {
        "a key that is a byte short": key.raw[:-1],
        "a key with a zero after it": key.raw + b"\0",
        "the ML-DSA key alone": half.public,
        "an Ed25519 key of small order": half.public + little(1, 32),
        "a degenerate ML-DSA key": bytes(len(half.public)) + classical.public,
    }.items():
        out.raw(title, MALFORMED, scheme, raw, MESSAGE, ordinary)

    message = key.message()
    signature = out.share("statement's signature", key.sign(message))
    for title, verdict, changed in [
        ("a statement", VALID, signature),
        ("a statement with a changed ML-DSA signature", INVALID, flipped(signature, 8)),
        ("a statement with a changed Ed25519 signature", INVALID, flipped(signature, -20)),
    ]:
        out.file(title, verdict, [key.file], signatures(entry(message, changed)))

    solmae = person(1).half
    for title, verdict, other in [
        ("halves of its own", VALID, person(1)),
        ("its Ed25519 half", "TooFewSigners", Key(solmae, classical)),
        ("its ML-DSA half", "TooFewSigners", Key(Half(signer.name, half.public, signer.sign))),
    ]:
        both = signatures(entry(message, signature), other.entry())
        out.file(
            f"two signers, of whom the other has {title}",
            verdict,
            [key.file, other.file],
            both,
            threshold=2,
        )
    return out
