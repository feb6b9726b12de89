"""Writes the keys, statements and files of docs/spec/formats.md, with any field wrong."""

from __future__ import annotations

import base64
import hashlib
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from verifier import ed25519 as curve
from verifier.digests import blake3
from writer import CONTENT, NOW

PREFIX = b"\xffPetrel signed\n\0"
MESSAGE = b"a message"
DIGESTS: dict[int, Callable[[bytes], bytes]] = {
    1: blake3,
    2: lambda data: hashlib.sha512(data).digest(),
    3: lambda data: hashlib.sha256(data).digest(),
}


def seeded(label: str, length: int) -> bytes:
    return hashlib.shake_256(f"Petrel vectors: {label}".encode()).digest(length)


def little(number: int, width: int) -> bytes:
    return number.to_bytes(width, "little")


def number_of(data: bytes) -> int:
    return int.from_bytes(data, "little")


def string(width: int, data: bytes) -> bytes:
    return little(len(data), width) + data


def patched(data: bytes, at: int, new: bytes) -> bytes:
    at %= len(data)
    return data[:at] + new + data[at + len(new) :]


def flipped(data: bytes, at: int) -> bytes:
    return patched(data, at, bytes([data[at] ^ 1]))


def with_checksum(start: bytes) -> bytes:
    return start + hashlib.sha256(start).digest()[:8]


def container(kind: bytes, body: bytes, version: int = 1) -> bytes:
    return with_checksum(b"\x89Petrel" + kind + bytes([version]) + string(4, body))


def armour(label: str, binary: bytes) -> bytes:
    digits = base64.b64encode(binary).decode()
    lines = "".join(f"{digits[at : at + 64]}\n" for at in range(0, len(digits), 64))
    return f"-----BEGIN PETREL {label}-----\n{lines}-----END PETREL {label}-----\n".encode()


def signatures(*entries: bytes) -> bytes:
    return container(b"S", b"".join(entries))


def entry(message: bytes, signature: bytes = b"") -> bytes:
    return string(2, message) + string(4, signature)


@dataclass(frozen=True)
class Half:
    """A key of one scheme, and the way to sign under it."""

    scheme: str
    public: bytes
    sign: Callable[[bytes], bytes]


@cache
def honest(scheme: str, number: int = 0) -> tuple[Half, str]:
    """A key from src/main.rs, and its seed. Each signature takes the next coins of that key."""
    command = os.environ["PETREL_SIGNER"], scheme, str(number)
    signer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    requests, answers = signer.stdin, signer.stdout
    assert requests and answers

    def sign(message: bytes) -> bytes:
        print(message.hex(), file=requests, flush=True)
        return bytes.fromhex(next(answers))

    seed, public = next(answers).strip(), bytes.fromhex(next(answers))
    return Half(scheme, public, cache(sign)), seed


class Ed25519:
    """RFC 8032's signer, with a say in the torsion part of the key and in R."""

    def __init__(self, label: str, torsion: curve.Point = curve.IDENTITY) -> None:
        self.secret = number_of(seeded(f"ed25519 {label}", 64)) % curve.ORDER
        self.public = curve.encode(curve.add(curve.multiply(self.secret, curve.BASE), torsion))

    def sign_with(self, nonce: int, r: bytes, message: bytes) -> bytes:
        k = curve.challenge(r, self.public, message)
        return r + little((nonce + k * self.secret) % curve.ORDER, 32)

    def sign(self, message: bytes) -> bytes:
        nonce = number_of(seeded(f"{self.secret} {message.hex()}", 64)) % curve.ORDER
        return self.sign_with(nonce, curve.encode(curve.multiply(nonce, curve.BASE)), message)


@dataclass(frozen=True)
class Key:
    half: Half
    classical: Ed25519 | None = None

    @property
    def scheme(self) -> str:
        return self.half.scheme + ("+ed25519" if self.classical else "")

    @property
    def classical_public(self) -> bytes:
        return self.classical.public if self.classical else b""

    @property
    def raw(self) -> bytes:
        return self.classical_public + self.half.public

    @property
    def body(self) -> bytes:
        return string(1, self.scheme.encode()) + string(4, self.raw)

    @property
    def file(self) -> bytes:
        return container(b"P", self.body)

    @property
    def fingerprint(self) -> bytes:
        halves = self.classical_public + hashlib.sha256(self.half.public).digest()
        name = string(1, self.scheme.encode())
        return hashlib.sha256(b"Petrel fingerprint" + name + halves).digest()

    def bound(self, message: bytes) -> bytes:
        """What both halves of a hybrid sign."""
        name = string(1, self.scheme.encode())
        return PREFIX + b"\x02" + hashlib.sha512(name + self.fingerprint + message).digest()

    def sign(self, message: bytes) -> bytes:
        if not self.classical:
            return self.half.sign(message)
        return self.classical.sign(self.bound(message)) + self.half.sign(self.bound(message))

    def message(
        self,
        content: bytes = CONTENT,
        *,
        kind: int = 1,
        version: int | None = None,
        scheme: bytes | None = None,
        algorithm: int = 1,
        digest: bytes | None = None,
        length: int | None = None,
        counter: int = 7,
        time: int = NOW,
        purpose: bytes = b"file",
        name: bytes = b"app",
        comment: bytes = b"",
        project: bytes | None = None,
    ) -> bytes:
        if version is None:
            version = 1 if project is None else 2
        fields = [
            PREFIX + bytes([kind, version]),
            string(1, self.scheme.encode() if scheme is None else scheme) + self.fingerprint,
            bytes([algorithm])
            + string(1, DIGESTS[algorithm](content) if digest is None else digest),
            little(len(content) if length is None else length, 8),
            little(counter, 8) + little(time, 8),
            string(1, purpose) + string(2, name) + string(2, comment),
            b"" if project is None else string(1, project),
        ]
        return b"".join(fields)

    def signed(self, message: bytes) -> bytes:
        return entry(message, self.sign(message))

    def entry(self, content: bytes = CONTENT, **fields: Any) -> bytes:
        return self.signed(self.message(content, **fields))


def person(number: int) -> Key:
    """A key of the default scheme."""
    return Key(honest("solmae-512", number)[0], Ed25519(str(number)))
