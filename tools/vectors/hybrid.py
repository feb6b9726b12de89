"""Ed25519's rules in docs/spec/verifying.md, and how the two halves are bound. SOLMAE's half is
valid throughout unless a case is about it."""

from __future__ import annotations

from itertools import count

from formats import MESSAGE, PREFIX, Ed25519, Key, honest, little, number_of, patched, person
from verifier.ed25519 import BASE, IDENTITY, ORDER, P, add, challenge, decode, encode, multiply
from writer import INVALID, MALFORMED, VALID, Vectors

POINTS = {y: decode(little(y, 32)) for y in range(2, 19)}
# The order of the base point times any point is a point of small order.
EIGHTH = next(
    torsion
    for torsion in (multiply(ORDER, point) for point in POINTS.values() if point)
    if encode(multiply(4, torsion)) != encode(IDENTITY)
)


def vectors() -> Vectors:
    out, key = Vectors("solmae-512", "solmae-512+ed25519"), person(0)
    half, clean, mixed = key.half, Ed25519("0"), Ed25519("mixed", EIGHTH)
    out.share("key", half.public)

    def case(
        title: str, verdict: str, classical: Ed25519, first: bytes, message: bytes = MESSAGE
    ) -> None:
        key = Key(half, classical)
        out.raw(title, verdict, key.scheme, key.raw, message, first + half.sign(key.bound(message)))

    bound = key.bound(MESSAGE)
    first = clean.sign(bound)
    s = number_of(first[32:])
    case("both halves valid", VALID, clean, first)
    case("S plus the order", INVALID, clean, first[:32] + little(s + ORDER, 32))
    case("S with its top bit set", INVALID, clean, first[:32] + little(s + 2**255, 32))
    case("R is the base point", VALID, clean, clean.sign_with(1, encode(BASE), bound))
    case(
        "R with the other sign",
        INVALID,
        clean,
        clean.sign_with(1, encode(multiply(ORDER - 1, BASE)), bound),
    )
    for title, r in ("", 1), (", with y = p + 1", P + 1), (", with the sign bit", 2**255 + 1):
        case(f"R is the identity{title}", INVALID, clean, clean.sign_with(0, little(r, 32), bound))
    off_curve = little(next(y for y, point in POINTS.items() if not point), 32)
    case("R is not on the curve", INVALID, clean, clean.sign_with(1, off_curve, bound))
    case(
        "R has a torsion part, and A none",
        INVALID,
        clean,
        clean.sign_with(1, encode(add(BASE, EIGHTH)), bound),
    )

    # With A = aB + T and R = rB + jT, the equation holds if j + k is a multiple of 8.
    for title, verdict, nonce, part, cancels in [
        ("A and R have torsion parts that cancel", VALID, 1, 3, True),
        ("A and R have torsion parts that do not cancel", INVALID, 1, 3, False),
        ("A has a torsion part that k removes", VALID, 1, 0, True),
        ("A has a torsion part that k leaves", INVALID, 1, 0, False),
        *[
            (f"R is {j} times a point of order 8, and the equation holds", INVALID, 0, j, True)
            for j in range(1, 8)
        ],
    ]:
        point = encode(add(multiply(nonce, BASE), multiply(part, EIGHTH)))
        for message in (b"message %d" % number for number in count()):
            signed = Key(half, mixed).bound(message)
            if ((challenge(point, mixed.public, signed) + part) % 8 == 0) == cancels:
                case(title, verdict, mixed, mixed.sign_with(nonce, point, signed), message)
                break

    small_y = next(y for y, point in POINTS.items() if point)
    for title, verdict, public in [
        *[
            (f"A is {j} times a point of order 8", MALFORMED, encode(multiply(j, EIGHTH)))
            for j in range(8)
        ],
        ("A is not on the curve", MALFORMED, off_curve),
        ("another A, with a small y", INVALID, little(small_y, 32)),
        ("A has that y plus p", MALFORMED, little(small_y + P, 32)),
    ]:
        other = Ed25519("unknown")
        other.public = public
        case(title, verdict, other, encode(BASE) + little(1, 32))

    second = half.sign(bound)
    partner = Key(honest("solmae-512", 1)[0], clean)
    for title, signature in {
        "the Ed25519 half alone": first,
        "the SOLMAE half alone": second,
        "the halves in the other order": second + first,
        "Ed25519 signs the message itself": clean.sign(MESSAGE) + second,
        "SOLMAE signs the message itself": first + half.sign(MESSAGE),
        "an Ed25519 half that was made beside another partner": partner.sign(MESSAGE)[:64] + second,
    }.items():
        out.raw(title, INVALID, key.scheme, key.raw, MESSAGE, signature)

    out.raw(
        "a hybrid's half as a raw signature",
        "ReservedPrefix",
        half.scheme,
        half.public,
        bound,
        second,
    )
    for signer in key, Key(half):
        for title, verdict, message in [
            ("a statement as a raw message", "ReservedPrefix", signer.message()),
            ("a message that is the reserved prefix", "ReservedPrefix", PREFIX),
            ("a message that is all but a byte of that prefix", VALID, PREFIX[:-1]),
            (
                "a message that differs in that prefix's last byte",
                VALID,
                patched(PREFIX, -1, b"\1"),
            ),
        ]:
            out.raw(title, verdict, signer.scheme, signer.raw, message, signer.sign(message))
    return out
