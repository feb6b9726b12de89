"""Doubles that hold integers, under any rounding mode."""

import struct
from dataclasses import dataclass

from forms import Unsupported, Value, bounds, named, require, unknown
from integers import Integers, trailing_zeros
from words import Opaque, Word, number

FRACTION_BITS = 52
# The exponent field of the doubles from 2^52 to 2^53, which are 1 apart.
UNIT_EXPONENT = 1075


def spacing(value: Value) -> int:
    """log2 of the distance between doubles, which must be the same over the value's range."""
    low, high = bounds(value)
    same = low >> FRACTION_BITS > 0 and low.bit_length() == high.bit_length()
    require(same, "a double's exponent may vary")
    return low.bit_length() - 1 - FRACTION_BITS


@dataclass(eq=False)
class Double(Opaque):
    value: Value

    def number(self, integers: Integers) -> Value:
        shift = spacing(self.value)
        return integers.floor(self.value, shift) + (UNIT_EXPONENT + shift - 1 << FRACTION_BITS)


def value_of(word: Word, integers: Integers) -> Value:
    if isinstance(word, Double):
        return word.value
    bits = integers.exactly(number(word, integers), 64)
    if isinstance(bits, int):
        (double,) = struct.unpack("<d", bits.to_bytes(8, "little"))
        if double != int(double):
            raise Unsupported("a double that is no integer")
        return int(double)
    low, high = (it >> FRACTION_BITS for it in bounds(bits))
    require(UNIT_EXPONENT <= low == high < 2047, "a double's exponent may vary")
    return (bits - (low - 1 << FRACTION_BITS)) * (1 << low - UNIT_EXPONENT)


def rounded(value: Value, integers: Integers) -> Word:
    if isinstance(value, int) and float(value) == value:
        return int.from_bytes(struct.pack("<d", value), "little")
    zeros = trailing_zeros(value)
    if max(map(abs, bounds(value))) >> zeros <= 2 << FRACTION_BITS:
        return Double(value if zeros else named(value))
    shift = spacing(value)
    return Double(integers.floor(value + unknown(0, (1 << shift) - 1), shift) * (1 << shift))
