"""SOLMAE-512's verification, from docs/schemes/solmae.md."""

from __future__ import annotations

import hashlib
import re

Q = 12289
DEGREE = 512
BOUND = 33_870_790
COEFFICIENT = re.compile("([01])([01]{7})(0*)1")


def bits(data: bytes) -> str:
    return "".join(f"{byte:08b}" for byte in data)


def decode_key(key: bytes) -> list[int] | None:
    if len(key) != 897 or key[0] != 0x82:
        return None
    fields = bits(key[1:])
    h = [int(fields[at : at + 14], 2) for at in range(0, len(fields), 14)]
    return h if max(h) < Q else None


def decode_s1(code: str) -> list[int] | None:
    s1, at = [], 0
    for _ in range(DEGREE):
        found = COEFFICIENT.match(code, at)
        if not found:
            return None
        negative, size = found[1] == "1", int(found[2], 2) + 128 * len(found[3])
        if negative and size == 0:
            return None
        s1.append(-size if negative else size)
        at = found.end()
    return None if "1" in code[at:] else s1


def hash_to_point(salted: bytes, degree: int = DEGREE) -> list[int]:
    # One word in 16 is skipped, so twice as many words as are needed never run out.
    stream = hashlib.shake_256(salted).digest(4 * degree)
    words = (int.from_bytes(stream[at : at + 2], "big") for at in range(0, len(stream), 2))
    return [word % Q for word in words if word < 5 * Q][:degree]


def multiply(a: list[int], b: list[int]) -> list[int]:
    """The product modulo X^d + 1 and q, as one product of integers with a 64-bit field a term."""
    x, y = (sum(term % Q << 64 * i for i, term in enumerate(p)) for p in (a, b))
    product = (x * y).to_bytes(16 * len(a), "little")
    terms = [int.from_bytes(product[at : at + 8], "little") for at in range(0, len(product), 8)]
    return [(low - high) % Q for low, high in zip(terms, terms[len(a) :])]


def centred(value: int) -> int:
    return (value + Q // 2) % Q - Q // 2


def squared_norm(key: bytes, message: bytes, signature: bytes) -> int | None:
    h, s1 = decode_key(key), decode_s1(bits(signature[41:]))
    if h is None or s1 is None or len(signature) != 666 or signature[0] != 0xA2:
        return None
    c = hash_to_point(signature[1:41] + message)
    s2 = [centred(x + y) for x, y in zip(c, multiply(h, s1))]
    return sum(x * x for x in s1 + s2)


def verify(key: bytes, message: bytes, signature: bytes) -> bool:
    norm = squared_norm(key, message, signature)
    return norm is not None and norm <= BOUND
