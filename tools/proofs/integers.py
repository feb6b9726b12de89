"""A processor's operations on unknown integers.

A word of w bits is held as any integer that equals it modulo 2^w, so sums and products need no
care. An operation that reads a word as a number asks for it `exactly`. That is free if the bounds
show that it did not wrap, and otherwise gives a new atom, its remainder.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from forms import Atom, Form, Unsupported, Value, bounds, form, interval, require

Result = TypeVar("Result")


def centred(number: int, bits: int) -> int:
    half = 1 << bits >> 1
    return (number + half) % (1 << bits) - half


def unwrapped(value: Value, bits: int, *, in_products: bool = True) -> Value:
    """The same word, without multiples of 2^bits or remainders that it does not need.

    Only the outermost products are opened, since a chain of them would double at every step.
    """
    if isinstance(value, int):
        return value
    kept: dict[Atom, int] = {}
    rest: Value = value.constant
    for atom, factor in value.terms.items():
        if factor % (1 << bits) == 0:
            continue
        product: Value = factor
        is_opened = False
        for part in atom.factors if atom.factors and in_products else [atom]:
            if part.remainder and factor * part.remainder[1] % (1 << bits) == 0:
                product, is_opened = product * part.remainder[0], True
            else:
                product *= part.form()
        if is_opened:
            rest += unwrapped(product, bits, in_products=False)
        else:
            kept[atom] = factor
    return form(kept, 0) + rest


def canonical(value: Value, bits: int) -> Value:
    """One spelling of an unwrapped word, by which equal remainders are known."""
    if isinstance(value, int):
        return value % (1 << bits)
    terms = {atom: rest for atom, it in value.terms.items() if (rest := centred(it, bits))}
    return form(terms, value.constant % (1 << bits))


def moved_into_word(value: Value, bits: int) -> Value | None:
    """`value` less the multiple of 2^bits that brings all its range into 0..2^bits, if one does."""
    if isinstance(value, int):
        return value % (1 << bits)
    low, high = interval(value.terms, value.constant)
    if low >> bits != high >> bits:
        low, high = bounds(value)
    return value - (low >> bits << bits) if low >> bits == high >> bits else None


def trailing_zeros(value: Value) -> int:
    """A number of low bits that are always zero."""
    numbers = [value] if isinstance(value, int) else [value.constant, *value.terms.values()]
    return min(((it & -it).bit_length() - 1 for it in numbers if it), default=1 << 10)


class Integers:
    """The atoms and the branches of one run.

    `modulus` is a hint that comparisons choose whether to add it. It tightens bounds, and no value
    of it makes them wrong. With `lossless`, a shift or a factor that may drop high bits is an error.
    """

    def __init__(self, modulus: int = 0, *, lossless: bool = False) -> None:
        self.modulus, self.lossless = modulus, lossless
        self.remainders: dict[object, Atom] = {}
        self._floors: dict[object, Value] = {}
        self._dividends: dict[Atom, Value] = {}
        self._signs: dict[object, Atom] = {}
        self._choices: list[bool] | None = None
        self._branches: dict[object, bool] = {}
        # Each of these is zero on the path that was taken.
        self.assumptions: list[Value] = []

    @staticmethod
    def on_every_path(run: Callable[["Integers"], Result]) -> Iterator[Result]:
        pending: list[list[bool]] = [[]]
        while pending:
            integers, given = Integers(), pending.pop()
            taken = integers._choices = given.copy()
            yield run(integers)
            pending += [[*taken[:index], True] for index in range(len(given), len(taken))]

    def branch(self, bit: Value) -> bool:
        if isinstance(bit, int):
            return bool(bit)
        if self._choices is None:
            raise Unsupported("a branch on an unknown")
        if bit.key() not in self._branches:
            if len(self._branches) == len(self._choices):
                self._choices.append(False)
            choice = self._branches[bit.key()] = self._choices[len(self._branches)]
            self.assumptions.append(bit - choice)
        return self._branches[bit.key()]

    def select(self, bit: Value, if_set: Value, if_clear: Value, bits: int) -> Value:
        difference = if_set - if_clear
        if isinstance(difference, int):
            return if_clear + bit * centred(difference, bits)
        return if_set if self.branch(bit) else if_clear

    def exactly(self, value: Value, bits: int, least: int = 0) -> Value:
        """The number from `least` on that equals `value` modulo 2^bits."""
        value -= least
        if (fitting := moved_into_word(value, bits)) is not None:
            return fitting + least
        value = unwrapped(value, bits)
        if (fitting := moved_into_word(value, bits)) is not None:
            return fitting + least
        spelling = canonical(value, bits)
        if (fitting := moved_into_word(spelling, bits)) is not None:
            return fitting + least
        assert isinstance(spelling, Form)
        key = spelling.key(), bits
        if key not in self.remainders:
            self.remainders[key] = Atom(0, (1 << bits) - 1, remainder=(value, 1 << bits))
        return self.remainders[key].form() + least

    def signed(self, value: Value, bits: int) -> Value:
        return self.exactly(value, bits, -(1 << bits - 1))

    def operand(self, value: Value, bits: int) -> Value:
        """An unsigned operand of which the code means to lose no bit."""
        if self.lossless:
            require(moved_into_word(value, bits) is not None, f"a value may outgrow {bits} bits")
        return self.exactly(value, bits)

    def floor(self, value: Value, shift: int) -> Value:
        """⌊value / 2^shift⌋."""
        if isinstance(value, int):
            return value >> shift
        divisor = 1 << shift
        whole = {atom: it >> shift for atom, it in value.terms.items() if it % divisor == 0}
        if whole:
            return form(whole, 0) + self.floor(value - form(whole, 0) * divisor, shift)
        key = value.key(), shift
        if key not in self._floors:
            self._floors[key] = self._plantard(value, shift) or self._quotient(value, shift)
        return self._floors[key]

    def _quotient(self, value: Form, shift: int) -> Value:
        low, high = bounds(value)
        if low >> shift == high >> shift:
            return low >> shift
        remainder = self.exactly(value, shift)
        multiple = value - remainder
        least = low - bounds(remainder)[1]
        low = max(low >> shift, -(-least >> shift))
        quotient = Atom(low, high >> shift, quotient=(multiple, 1 << shift))
        self._dividends[quotient] = value
        return quotient.form()

    def _plantard(self, value: Form, shift: int) -> Value | None:
        """Guesses that ⌊(q·⌊t/2^16⌋ + c)/2^16⌋ is q·t/2^32 rounded, and checks the guess."""
        atom, factor = next(iter(value.terms.items()))
        if (shift, factor, len(value.terms)) != (
            16,
            self.modulus,
            1,
        ) or atom not in self._dividends:
            return None
        scaled = self._dividends[atom] * factor
        guess = self.floor(scaled - self.signed(scaled, 32), 32)
        low, high = bounds(value - guess * (1 << shift))
        return guess if low >> shift == high >> shift == 0 else None

    def is_negative(self, value: Value, bits: int) -> Value:
        """1 or 0, for a number within ±2^bits."""
        if not self.modulus or isinstance(value, int):
            return -self.floor(value, bits)
        (low, high), q = bounds(value), self.modulus
        if high < 0 or low >= 0:
            return int(high < 0)
        if value.key() not in self._signs:
            lifted = Atom(min(low + q, 0), max(high, q - 1)).form()
            self._signs[value.key()] = Atom(0, 1, quotient=(lifted - value, q), sign_of=value)
        return self._signs[value.key()].form()

    def less(self, a: Value, b: Value, bits: int, *, signed: bool) -> Value:
        read = self.signed if signed else self.exactly
        return self.is_negative(read(a, bits) - read(b, bits), bits)

    def lesser(self, a: Value, b: Value, bits: int) -> Value:
        """The unsigned minimum."""
        gap = b - a
        if isinstance(gap, int) and isinstance(a, Form):
            lower, gap = a if centred(gap, bits) > 0 else b, abs(centred(gap, bits))
            # The word that is `gap` higher is the lesser exactly when it has wrapped.
            lower = self.exactly(lower, bits, -gap)
            return lower + gap * self.is_negative(lower, bits)
        return self.select(self.less(a, b, bits, signed=False), a, b, bits)

    def times(self, a: Value, b: Value, bits: int) -> Value:
        a, b = (centred(it, bits) if isinstance(it, int) else it for it in (a, b))
        return a * b

    def shifted_right(self, value: Value, shift: int, bits: int, *, signed: bool) -> Value:
        read = self.signed if signed else self.operand
        # A product's high half is often cut to size next, and then its sign does not matter.
        if 2 * shift == bits or self.modulus:
            return read(self.floor(value, shift), bits - shift)
        return self.floor(read(value, bits), shift)

    def both(self, a: Value, b: Value, bits: int) -> Value:
        """The bitwise AND."""
        if isinstance(a, int):
            return a & b if isinstance(b, int) else self.both(b, a, bits)
        if isinstance(b, int):
            return self._masked(a, b % (1 << bits), bits)
        for low, high in (a, b), (b, a):
            if bounds(self.exactly(low, bits))[1] >> trailing_zeros(high) == 0:
                return 0
        first, second = self.exactly(a, bits), self.exactly(b, bits)
        if max(bounds(first)[1], bounds(second)[1]) <= 1:
            return self.floor(first + second, 1)
        raise Unsupported("the AND of two unknowns")

    def _masked(self, value: Form, mask: int, bits: int) -> Value:
        if mask in (0, (1 << bits) - 1):
            return value if mask else 0
        result: Value = 0
        while mask:
            start = trailing_zeros(mask)
            length = trailing_zeros((mask >> start) + 1)
            run = self.floor(self.exactly(value, bits), start) if start else value
            result += self.exactly(run, length) * (1 << start)
            mask &= -1 << start + length
        return result

    def either(self, a: Value, b: Value, bits: int) -> Value:
        return a + b - self.both(a, b, bits)

    def differing(self, a: Value, b: Value, bits: int) -> Value:
        for value, mask in (a, b), (b, a):
            if isinstance(mask, int) and centred(mask, bits) == -1:
                return -1 - value
        return a + b - 2 * self.both(a, b, bits)
