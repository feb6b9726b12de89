"""Prints frozen/reference.json: multiprecision values for the parts of the sampler.

It shares no code with the crate, and follows the paper's formulas, not the signer's.
"""

import hashlib
import json
import math
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 200
Q = 12289
ETA = mpf(132) / 100
SETS = {"solmae-512": (512, 6, "173.54"), "solmae-1024": (1024, 5, "245.62")}


def words(label, count, size=8):
    stream = hashlib.shake_256(label.encode()).digest(size * count)
    return [
        int.from_bytes(stream[size * i : size * (i + 1)], "little")
        for i in range(count)
    ]


def row(*values):
    """Floats as text, which no JSON reader rounds."""
    return " ".join(repr(value) for value in values)


def split(value):
    """Two floats whose sum is the value to 106 bits."""
    return float(value), float(value - float(value))


def tails():
    weights = [mp.exp(-(y**2) / (2 * ETA**2)) for y in range(60)]
    scaled = [int(mp.floor(2**80 * weight / sum(weights))) for weight in weights]
    return [str(sum(scaled[y:])) for y in range(1, 60) if sum(scaled[y:])]


def logarithms():
    half_root = math.sqrt(0.5)
    edges = [1 - 2**-53, 0.5, 2**-86, half_root, math.nextafter(half_root, 0)]
    drawn = [
        math.ldexp(2**52 + word % 2**52, -53 - (i % 4) * (word >> 60))
        for i, word in enumerate(words("ln", 100))
    ]
    return [row(u, *split(-mp.log(u))) for u in edges + drawn]


def square_roots():
    drawn = [
        math.ldexp(2**52 + word % 2**52, -104 + (word >> 58))
        for word in words("sqrt", 60)
    ]
    return [row(x, *split(mp.sqrt(x))) for x in [1.0, 2.0, 4 - 2**-51, *drawn]]


def directions():
    rows = []
    for word in [0, 2**52 - 1, 2**64 - 1, *words("angle", 80)]:
        angle = mp.pi / 4 * (word % 2**52) / 2**52
        x, y = mp.cos(angle), mp.sin(angle)
        x, y = (y, x) if word >> 63 else (x, y)
        x, y = x * (-1) ** (word >> 62 & 1), y * (-1) ** (word >> 61 & 1)
        rows.append(row(word, *split(x), *split(y)))
    return rows


def acceptances():
    drawn = [(word >> 11) / 2**53 for word in words("exp", 14 * 8)]
    cases = [(y, gap) for y in (0, 13) for gap in (0.0, 2**-40, 1.0)]
    cases += [(i % 14, gap) for i, gap in enumerate(drawn)]
    return [
        row(y, gap, *split(mp.exp((y**2 - (y + mpf(gap)) ** 2) / (2 * ETA**2))))
        for y, gap in cases
    ]


def transform(values, sign):
    if len(values) == 1:
        return values
    even, odd = transform(values[::2], sign), transform(values[1::2], sign)
    odd = [x * mp.expjpi(mpf(sign * k) / len(odd)) for k, x in enumerate(odd)]
    return [a + b for a, b in zip(even, odd)] + [a - b for a, b in zip(even, odd)]


def slots(poly):
    twisted = [x * mp.expjpi(mpf(k) / len(poly)) for k, x in enumerate(poly)]
    return transform(twisted, 1)


def coefficients(values):
    d = len(values)
    twisted = transform(values, -1)
    return [(x * mp.expjpi(mpf(-k) / d)).real / d for k, x in enumerate(twisted)]


def read_basis(name):
    d, small_bits, _ = SETS[name]
    key = (Path(__file__).parent / "frozen" / f"{name}.secret").read_bytes()
    bits = iter("".join(f"{byte:08b}" for byte in key[1:]))

    def field(width):
        value = int("".join(next(bits) for _ in range(width)), 2)
        return value - (value >> (width - 1) << width)

    return [[field(width) for _ in range(d)] for width in (small_bits, small_bits, 8)]


def centres(name):
    """Every 16th centre of z1 and z2, where z2 is its own centre rounded."""
    d, _, sigma = SETS[name]
    f, g, big_f = (slots(poly) for poly in read_basis(name))
    c = slots([word % Q - Q // 2 for word in words("c", d, 2)])
    n1, n2 = (slots([w % 5 - 2 for w in words(n, d, 2)]) for n in ("n1", "n2"))
    energy = [abs(f[i]) ** 2 + abs(g[i]) ** 2 for i in range(d)]

    def width(squared_length):
        return mp.sqrt(mpf(sigma) ** 2 / squared_length - ETA**2)

    t2 = [f[i] * c[i] / Q for i in range(d)]
    second = coefficients([t2[i] - width(Q**2 / energy[i]) * n2[i] for i in range(d)])
    z2 = slots([mp.nint(x) for x in second])

    def first_slot(i):
        big_g = (Q + g[i] * big_f[i]) / f[i]
        mu = (mp.conj(f[i]) * big_f[i] + mp.conj(g[i]) * big_g) / energy[i]
        t1 = -big_f[i] * c[i] / Q
        return t1 + mu * (t2[i] - z2[i]) - width(energy[i]) * n1[i]

    first = coefficients([first_slot(i) for i in range(d)])
    return [row(*split(first[i]), *split(second[i])) for i in range(0, d, 16)]


if __name__ == "__main__":
    reference = {
        "tails": tails(),
        "minus_ln": logarithms(),
        "sqrt": square_roots(),
        "direction": directions(),
        "acceptance": acceptances(),
    }
    reference.update({name: centres(name) for name in SETS})
    print(json.dumps(reference, indent=0))
