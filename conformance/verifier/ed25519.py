"""Ed25519 with the rules of docs/spec/verifying.md, in projective coordinates."""

from __future__ import annotations

import hashlib

P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
Point = tuple[int, int, int]
IDENTITY = (0, 1, 1)


def add(p: Point, q: Point) -> Point:
    xx, yy, zz = p[0] * q[0] % P, p[1] * q[1] % P, p[2] * q[2] % P
    plus, minus = (zz * zz + D * xx * yy) % P, (zz * zz - D * xx * yy) % P
    x = zz * minus * (p[0] * q[1] + p[1] * q[0])
    return x % P, zz * plus * (yy + xx) % P, plus * minus % P


def multiply(scalar: int, point: Point) -> Point:
    total = IDENTITY
    for bit in f"{scalar:b}":
        total = add(total, total)
        if bit == "1":
            total = add(total, point)
    return total


def encode(point: Point) -> bytes:
    x, y = (value * pow(point[2], -1, P) % P for value in point[:2])
    return (y | x % 2 << 255).to_bytes(32, "little")


def decode(data: bytes) -> Point | None:
    """The point whose canonical encoding this is, if there is one."""
    y = int.from_bytes(data, "little") % 2**255
    square = (y * y - 1) * pow(D * y * y + 1, -1, P) % P
    root = pow(square, (P + 3) // 8, P)
    other = root * pow(2, (P - 1) // 4, P) % P
    for x in root, -root, other, -other:
        if x * x % P == square and encode((x, y, 1)) == data:
            return x % P, y, 1
    return None


BASE = decode((4 * pow(5, -1, P) % P).to_bytes(32, "little")) or IDENTITY


def has_small_order(point: Point) -> bool:
    return encode(multiply(8, point)) == encode(IDENTITY)


def is_key(key: bytes) -> bool:
    point = decode(key)
    return point is not None and not has_small_order(point)


def challenge(r: bytes, key: bytes, message: bytes) -> int:
    return int.from_bytes(hashlib.sha512(r + key + message).digest(), "little") % ORDER


def verify(key: bytes, message: bytes, signature: bytes) -> bool:
    a, r, s = decode(key), signature[:32], int.from_bytes(signature[32:], "little")
    if a is None or len(signature) != 64 or s >= ORDER:
        return False
    point = add(multiply(s, BASE), multiply(challenge(r, key, message), (-a[0], a[1], a[2])))
    return encode(point) == r and not has_small_order(point)
