"""Unknown integers, as sums of atoms whose ranges are known."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import count


class Unproved(Exception):
    """The claim is false, or the proof could not show it."""


class Unsupported(Exception):
    """The code does something that the proof has no model of."""


def require(condition: bool, claim: str) -> None:
    if not condition:
        raise Unproved(claim)


@dataclass(eq=False, slots=True)
class Atom:
    """An unknown from `low` to `high`. One with no other field set is an input."""

    low: int
    high: int
    # (n, d), if the atom is exactly n / d. Bounds are tightened through this equation.
    quotient: tuple[Value, int] | None = None
    # (n, d), if the atom is n mod d.
    remainder: tuple[Value, int] | None = None
    # n, if the atom is 1 when n < 0, and otherwise 0.
    sign_of: Value | None = None
    factors: tuple[Atom, Atom] | None = None
    # A sum that the atom names. Bounds do not look behind the name, which keeps them cheap.
    name_of: Value | None = None
    age: int = field(default_factory=count().__next__)
    products: dict[Atom, Atom] | None = None

    def form(self) -> Value:
        return self.low if self.low == self.high else Form({self: 1}, 0)

    def times(self, other: Atom) -> Atom:
        if other.age < self.age:
            return other.times(self)
        self.products = self.products or {}
        if other not in self.products:
            corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
            self.products[other] = Atom(min(corners), max(corners), factors=(self, other))
        return self.products[other]


class Form:
    """A constant plus multiples of atoms. A result without atoms is a plain `int`."""

    __slots__ = ("constant", "terms", "tightest")

    def __init__(self, terms: dict[Atom, int], constant: int) -> None:
        self.terms, self.constant = terms, constant
        self.tightest: tuple[int, int] | None = None

    def __add__(self, other: Value) -> Value:
        if isinstance(other, int):
            return Form(self.terms, self.constant + other) if other else self
        terms = self.terms.copy()
        add_terms(terms, other.terms, 1)
        return form(terms, self.constant + other.constant)

    def __mul__(self, other: Value) -> Value:
        if isinstance(other, int):
            terms = {atom: other * it for atom, it in self.terms.items()}
            return Form(terms, self.constant * other) if other else 0
        terms = {}
        for atom, factor in self.terms.items():
            add_terms(terms, {atom.times(it): by for it, by in other.terms.items()}, factor)
        add_terms(terms, self.terms, other.constant)
        add_terms(terms, other.terms, self.constant)
        return form(terms, self.constant * other.constant)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Value:
        return self * -1

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def key(self) -> object:
        return frozenset(self.terms.items()), self.constant


Value = int | Form


def form(terms: dict[Atom, int], constant: int) -> Value:
    return Form(terms, constant) if terms else constant


def unknown(low: int, high: int) -> Value:
    return Atom(low, high).form()


def named(value: Value) -> Value:
    low, high = bounds(value)
    return Atom(low, high, name_of=value).form()


def add_terms(terms: dict[Atom, int], more: dict[Atom, int], factor: int) -> None:
    for atom, coefficient in more.items():
        if total := terms.get(atom, 0) + factor * coefficient:
            terms[atom] = total
        else:
            terms.pop(atom, None)


def interval(terms: dict[Atom, int], constant: int) -> tuple[int, int]:
    low = high = constant
    for atom, factor in terms.items():
        if factor > 0:
            low, high = low + factor * atom.low, high + factor * atom.high
        else:
            low, high = low + factor * atom.high, high + factor * atom.low
    return low, high


def bounds(value: Value) -> tuple[int, int]:
    """The tightest interval that is met while quotients are replaced, newest first.

    In x·w − q·⌊x·w′/2^32⌋ the two terms are large and nearly cancel. Once the quotient is written
    as (x·w′ − r)/2^32, the multiples of x cancel exactly, and plain intervals give Barrett's bound.
    """
    if isinstance(value, int):
        return value, value
    if value.tightest is None:
        terms, constant, scale = value.terms, value.constant, 1
        low, high = interval(terms, constant)
        while quotients := [(atom.age, atom, atom.quotient) for atom in terms if atom.quotient]:
            _, newest, (numerator, divisor) = max(quotients)
            assert isinstance(numerator, Form)
            factor = terms[newest]
            terms = {atom: it * divisor for atom, it in terms.items() if atom is not newest}
            add_terms(terms, numerator.terms, factor)
            constant, scale = constant * divisor + factor * numerator.constant, scale * divisor
            least, most = interval(terms, constant)
            low, high = max(low, -(-least // scale)), min(high, most // scale)
        value.tightest = low, high
    return value.tightest


def bounds_by_cases(value: Value) -> tuple[int, int]:
    """As `bounds`, but with each sign in the sum taken both ways."""

    def cases(rest: Value, conditions: list[Value]) -> list[tuple[int, int]]:
        for atom, factor in rest.terms.items() if isinstance(rest, Form) else ():
            if atom.sign_of is not None:
                rest = rest - factor * atom.form()
                negative = cases(rest + factor, [*conditions, -1 - atom.sign_of])
                return negative + cases(rest, [*conditions, atom.sign_of])
        low, high = bounds(rest)
        for not_negative in conditions:
            low = max(low, bounds(rest - not_negative)[0])
            high = min(high, bounds(rest + not_negative)[1])
        return [(low, high)] if low <= high else []

    lows, highs = zip(*cases(value, []), strict=True)
    return min(lows), max(highs)


Polynomial = dict[tuple[Atom, ...], int]


class Residues:
    """Writes values modulo an odd prime, as polynomials in the atoms that nothing defines.

    Quotients are divided out, so each carry must cancel against the word that it left. A word that
    may have wrapped leaves a remainder that nothing cancels.
    """

    def __init__(self, modulus: int) -> None:
        self.modulus = modulus
        self.known: dict[Atom, Polynomial] = {}

    def of(self, value: Value) -> Polynomial:
        if isinstance(value, int):
            return self._reduced({(): value})
        total: Polynomial = {(): value.constant}
        for atom, factor in value.terms.items():
            if factor % self.modulus:
                for monomial, coefficient in self._of_atom(atom).items():
                    total[monomial] = total.get(monomial, 0) + factor * coefficient
        return self._reduced(total)

    def _reduced(self, polynomial: Polynomial) -> Polynomial:
        return {key: rest for key, it in polynomial.items() if (rest := it % self.modulus)}

    def _of_atom(self, atom: Atom) -> Polynomial:
        if atom not in self.known:
            result: Polynomial = {}
            if atom.factors:
                left, right = map(self._of_atom, atom.factors)
                for first, a in left.items():
                    for second, b in right.items():
                        monomial = tuple(sorted(first + second, key=lambda it: it.age))
                        result[monomial] = result.get(monomial, 0) + a * b
            elif atom.name_of is not None:
                result = self.of(atom.name_of)
            elif atom.quotient and atom.sign_of is None:
                numerator, divisor = atom.quotient
                result = self.of(numerator * pow(divisor, -1, self.modulus))
            else:
                result = {(atom,): 1}
            self.known[atom] = result
        return self.known[atom]
