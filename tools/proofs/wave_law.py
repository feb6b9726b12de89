"""The Wave signer's real tables give the law of a uniform word, and its loops' exits are flat.

The tables come from the signer. All else is counted here, from the definitions in
crates/wave/src/sign/decoder.rs, and taking the free positions' trits to be uniform. Every sum has
positive terms and 100 digits, so rounding here moves no result by as much as 2^-300.
"""

from __future__ import annotations

import json
import struct
from dataclasses import dataclass
from decimal import Context, Decimal, setcontext
from functools import cache
from itertools import accumulate
from math import log2
from operator import mul

from forms import require

setcontext(Context(prec=100))
ZERO = Decimal(0)
FACTORIALS = list(accumulate(map(Decimal, range(1, 17_000)), mul, initial=Decimal(1)))
TOTAL_WEIGHT = 1 << 62

# The figures of docs/schemes/wave.md, as powers of 2.
RELATIVE_ERROR, INSECURE_RELATIVE_ERROR, DIVERGENCE = -47, -45, -27
RENYI_ORDER, SIGNATURES = 512, 2**64
WINDOW_MISS = -259
# These two are claimed only for the sets of 2023, whose gap is 48.
SHORT_GAP, UNUSUAL_KEYS, TRIAL_DEVIATION = 48, -1170, -490

Law = list[Decimal]


@dataclass(frozen=True)
class Step:
    weights: list[int]
    # Each is the bits of a double.
    acceptance: list[int]


@dataclass(frozen=True)
class Tables:
    security: int
    n: int
    w: int
    k_u: int
    k_v: int
    gap: int
    window: int
    # The padded sizes of U's system and of V's.
    unknowns: list[int]
    v_step: Step
    u_steps: dict[int, Step]
    levelling: list[int]

    @staticmethod
    def parse(text: str) -> Tables:
        fields = json.loads(text)
        fields["v_step"] = Step(*fields["v_step"])
        fields["u_steps"] = {t: Step(*step) for t, step in fields["u_steps"]}
        return Tables(*fields.pop("level"), **fields)

    @property
    def half(self) -> int:
        return self.n // 2

    def free(self, dimension: int) -> int:
        return self.half - dimension + self.gap


@cache
def power(base: int, exponent: int) -> Decimal:
    return Decimal(base) ** exponent


def choose(n: int, k: int) -> Decimal:
    return FACTORIALS[n] / (FACTORIALS[k] * FACTORIALS[n - k]) if 0 <= k <= n else ZERO


def not_zero(trits: int, count: int) -> Decimal:
    """The chance that `count` of some uniform trits are not zero."""
    return choose(trits, count) * power(2, count) / power(3, trits)


def dot(a: Law, b: Law) -> Decimal:
    return sum(map(mul, a, b), ZERO)


def coin(bits: int) -> Decimal:
    """The chance that `samplers::coin` gives."""
    (chance,) = struct.unpack("<d", bits.to_bytes(8, "little"))
    require(0 <= chance < 1, "a chance is out of range")
    return +Decimal(chance) if chance >= 2**-321 else ZERO


def proposal(step: Step) -> Law:
    require(sum(step.weights) == TOTAL_WEIGHT, "a proposal has another total")
    return [Decimal(weight) / TOTAL_WEIGHT for weight in step.weights]


def bits(value: Decimal) -> float:
    return float(value.log10()) * log2(10)


def require_below(value: Decimal, exponent: int, name: str) -> str:
    figure = f"{name} 2^{bits(value):.1f}"
    require(value < power(2, exponent), figure)
    return figure


def unevenness(odds: Law) -> Decimal:
    return max(odds) / min(odds) - 1


def uniform_share(tables: Tables, t: int, z: int) -> Decimal:
    """The share of the words of weight w that have this t and z.

    A position with one zero has 4 pairs, all with v ≠ 0. One with none has 2 with v ≠ 0 and 2 with
    v = 0.
    """
    half, single = tables.half, tables.n - tables.w - 2 * z
    places = choose(half, t) * choose(t, single) * choose(half - t, z)
    pairs = power(4, single) * power(2, half - single - z)
    return places * pairs / (choose(tables.n, tables.w) * power(2, tables.w))


def trials(tables: Tables) -> list[Law]:
    """For each g and z, the chance that a trial has weight w and this z."""
    free, zeros = tables.free(tables.k_u), tables.n - tables.w
    return [
        [not_zero(g, g - z) * not_zero(free - g, zeros - 2 * z) for z in range(zeros // 2 + 1)]
        for g in range(len(tables.levelling))
    ]


def law_of_t(tables: Tables) -> dict[int, Decimal]:
    free, shares = tables.free(tables.k_v), proposal(tables.v_step)
    require(len(shares) <= tables.half - free + 1, "ℓ may outnumber the fixed positions")
    solved = [not_zero(free, count) for count in range(tables.half + 1)]
    chances = enumerate(map(coin, tables.v_step.acceptance))
    kept = {t: dot(shares, solved[t::-1]) * chance for t, chance in chances if chance}
    total = sum(kept.values())
    return {t: mass / total for t, mass in kept.items()}


def prove_law(tables: Tables) -> str:
    given_g, free = trials(tables), tables.free(tables.k_u)
    successes = [sum(law, ZERO) for law in given_g]
    trial_exits = list(map(mul, successes, map(coin, tables.levelling)))
    by_z = [
        [mass / it for mass, it in zip(masses, successes, strict=True)]
        for masses in zip(*given_g, strict=True)
    ]

    attempt_exits, error, kept, moment = [], ZERO, ZERO, ZERO
    weights: list[int] = []
    for t, share_of_t in law_of_t(tables).items():
        step = tables.u_steps[t]
        drawn = [g for g, weight in enumerate(step.weights) if weight]
        fits = free - t <= drawn[0] and drawn[-1] <= min(tables.half - t, len(given_g) - 1)
        require(fits, "some g has no free set")
        if step.weights != weights:
            weights, shares = step.weights, proposal(step)
            reached = [dot(shares, masses) for masses in by_z[: len(step.acceptance)]]
        accepted = list(map(mul, reached, map(coin, step.acceptance)))
        attempt_exits.append(sum(accepted, ZERO))
        for z, mass in enumerate(accepted):
            if mass:
                wanted = uniform_share(tables, t, z)
                ratio = share_of_t * mass / attempt_exits[-1] / wanted
                error, kept = max(error, abs(ratio - 1)), kept + wanted
                moment += wanted * ratio**RENYI_ORDER
    require(kept < 1, "the classes have more words than there are")
    is_secure = tables.security >= 128
    limit = RELATIVE_ERROR if is_secure else INSECURE_RELATIVE_ERROR
    figures = [
        require_below(unevenness(trial_exits), limit, "trials flat to"),
        require_below(unevenness(attempt_exits), limit, "attempts flat to"),
        require_below(error, limit, "relative error"),
        require_below(1 - kept, -tables.security - 5, "mass cut off"),
    ]
    if is_secure:
        divergence = moment ** (Decimal(SIGNATURES) / (RENYI_ORDER - 1))
        figures.append(require_below(divergence - 1, DIVERGENCE, "divergence 1 +"))
    return ", ".join(figures)


def overlap(total: int, marked: int, drawn: int) -> Law:
    """The law of how many marked positions a uniform set has."""
    ways = (choose(marked, x) * choose(total - marked, drawn - x) for x in range(drawn + 1))
    return [it / choose(total, drawn) for it in ways]


def prove_redraws(tables: Tables) -> str:
    """Evaluates the bounds of "Free sets" in docs/schemes/wave.md. That page has the arguments."""
    half, outgrown, unusual = tables.half, ZERO, ZERO
    for dimension, size in zip((tables.k_u, tables.k_v), tables.unknowns, strict=True):
        free = tables.free(dimension)
        outgrown = max(outgrown, sum(overlap(half, dimension, free)[size + 1 :], ZERO))
        # By Chebyshev's inequality, with the number x of positions that a second free set adds.
        added = enumerate(overlap(half, half - free, free))
        unusual += 2 * power(3, tables.gap) * sum(mass / power(3, x) for x, mass in added)
    figures = [
        require_below(outgrown, -tables.security - 8, "outgrown"),
        require_below(max(tables.unknowns) / power(3, tables.window), WINDOW_MISS, "window missed"),
    ]
    if tables.gap == SHORT_GAP:
        last_g = {
            t: max(g for g, it in enumerate(s.weights) if it) for t, s in tables.u_steps.items()
        }
        signs = min(half - t - g for t, g in last_g.items())
        least = min(sum(law, ZERO) for law in trials(tables))
        deviation = (2 / (least * power(2, signs))).sqrt()
        figures.append(require_below(unusual, UNUSUAL_KEYS, "unusual keys"))
        figures.append(require_below(deviation, TRIAL_DEVIATION, "trials deviate by"))
    return ", ".join(figures)
