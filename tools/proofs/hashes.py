"""The machine code of Keccak-f[1600] and of SHA-256's compression equals FIPS 202 and 180-4.

Each bit is a polynomial over GF(2), whose spelling is unique. A sum of words is kept as the list
of its terms, and its bits are new variables, which equal sums share.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from math import isqrt
from operator import xor

from forms import Unsupported, require
from integers import Integers
from thumb import Library, Machine
from words import Opaque, Word, known

# A bit is the XOR of its monomials, and a monomial the AND of its variables.
Bit = frozenset[frozenset[int]]
ZERO: Bit = frozenset()
ONE: Bit = frozenset([frozenset()])
VARIABLES = count()

ROUND, PERMUTE, COMPRESS = "keccak32::thumb2::round", "keccak32::.*State>::permute", "compress_256"


def product(a: Bit, b: Bit) -> Bit:
    return frozenset(it for it, times in Counter(x | y for x in a for y in b).items() if times % 2)


@dataclass(frozen=True)
class Bits(Opaque):
    """A word's bits, lowest first."""

    bits: tuple[Bit, ...]
    # If the word is a sum: how often it has each word, with the key 1 for its constant.
    terms: Counter[Bits | int] | None = field(default=None, compare=False)

    @staticmethod
    def unknown(length: int = 32) -> Bits:
        return Bits(tuple(frozenset([frozenset([next(VARIABLES)])]) for _ in range(length)))

    @staticmethod
    def of(word: Word, length: int = 32) -> Bits:
        if isinstance(word, Bits):
            return word
        return Bits(tuple(ONE if known(word, length) >> it & 1 else ZERO for it in range(length)))

    def __xor__(self, other: Bits) -> Bits:
        return Bits(tuple(map(xor, self.bits, other.bits)))

    def __and__(self, other: Bits) -> Bits:
        return Bits(tuple(map(product, self.bits, other.bits)))

    def __invert__(self) -> Bits:
        return Bits(tuple(bit ^ ONE for bit in self.bits))

    def __rshift__(self, shift: int) -> Bits:
        return Bits(self.bits[shift:] + (ZERO,) * shift)

    def rotated_right(self, shift: int) -> Bits:
        shift %= len(self.bits)
        return Bits(self.bits[shift:] + self.bits[:shift])

    def bytes_reversed(self) -> Bits:
        return Bits(tuple(self.bits[index ^ 24] for index in range(32)))


class BitMachine(Machine):
    def __init__(self, library: Library) -> None:
        super().__init__(library, Integers())
        self._sums: dict[object, Bits] = {}

    def sum(self, *words: Word) -> Bits:
        terms: Counter[Bits | int] = Counter()
        for word in words:
            if isinstance(word, Bits):
                terms.update(word.terms or [word])
            else:
                terms[1] += known(word, 32)
        key = frozenset((term, rest) for term, it in terms.items() if (rest := it % (1 << 32)))
        return self._sums.setdefault(key, Bits(Bits.unknown().bits, terms))

    def combine(self, operation: str, left: Word, right: Word) -> Word:
        if isinstance(left, int) and isinstance(right, int):
            return super().combine(operation, left, right)
        if operation == "add":
            return self.sum(left, right)
        a, b = Bits.of(left), Bits.of(right)
        if operation in ("eor", "orr"):
            return a ^ b if operation == "eor" else a ^ b ^ (a & b)
        return a & (b if operation == "and" else ~b)

    def shift(self, operation: str, word: Word, count: int) -> Word:
        if not isinstance(word, Bits):
            return super().shift(operation, word, count)
        if operation not in ("ror", "lsr"):
            raise Unsupported(operation)
        return word.rotated_right(count) if operation == "ror" else word >> count

    def reverse_bytes(self, word: Word) -> Word:
        return Bits.of(word).bytes_reversed()

    def words(self, address: int, length: int) -> list[Word]:
        return [self.memory.load(address + 4 * index, 4) for index in range(length)]


def rho_offsets() -> dict[tuple[int, int], int]:
    """FIPS 202, algorithm 2."""
    offsets, x, y = {(0, 0): 0}, 1, 0
    for t in range(24):
        offsets[x, y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def round_constant(index: int) -> int:
    """FIPS 202, algorithms 5 and 6."""

    def rc(t: int) -> int:
        register = [1, 0, 0, 0, 0, 0, 0, 0]
        for _ in range(t % 255):
            register = [0, *register]
            register = [bit ^ register[8] * (at in (0, 4, 5, 6)) for at, bit in enumerate(register)]
            register.pop()
        return register[0]

    return sum(rc(j + 7 * index) << 2**j - 1 for j in range(7))


Lanes = dict[tuple[int, int], Bits]


def keccak_round(a: Lanes, constant: Bits) -> Lanes:
    """FIPS 202, section 3.3."""
    c = [reduce(xor, (a[x, y] for y in range(5))) for x in range(5)]
    a = {(x, y): a[x, y] ^ c[x - 1] ^ c[(x + 1) % 5].rotated_right(-1) for x, y in a}
    a = {place: a[place].rotated_right(-offset) for place, offset in rho_offsets().items()}
    a = {(x, y): a[(x + 3 * y) % 5, x] for x, y in a}
    a = {(x, y): a[x, y] ^ (~a[(x + 1) % 5, y] & a[(x + 2) % 5, y]) for x, y in a}
    return a | {(0, 0): a[0, 0] ^ constant}


def interleaved(even: Word, odd: Word) -> Bits:
    pairs = zip(Bits.of(even).bits, Bits.of(odd).bits, strict=True)
    return Bits(tuple(bit for pair in pairs for bit in pair))


def lanes_of(words: list[Word]) -> Lanes:
    """The state that 50 stored words stand for. Each still lacks its last rotation by ρ."""
    lanes, offsets = {}, rho_offsets()
    for x, y in offsets:
        offset = offsets[(x + 3 * y) % 5, x]
        even, odd = (Bits.of(words[half + x + 5 * y]) for half in (0, 25))
        lanes[x, y] = interleaved(
            even.rotated_right(-((offset + 1) // 2)), odd.rotated_right(-(offset // 2))
        )
    return lanes


def prove_keccak_round(library: Library) -> None:
    machine = BitMachine(library)
    state: list[Word] = [Bits.unknown() for _ in range(50)]
    constant, result = [Bits.unknown(), Bits.unknown()], machine.memory.allocate(200)
    machine.call(ROUND, machine.memory.array(state, 4), result, machine.memory.array(constant, 4))
    wanted = keccak_round(lanes_of(state), interleaved(*constant))
    require(lanes_of(machine.words(result, 50)) == wanted, "the round is not Keccak's")


def prove_keccak_permutation(library: Library) -> None:
    """The permutation chains 24 rounds, with the standard's constants."""
    machine = BitMachine(library)
    states: list[list[Word]] = [[Bits.unknown() for _ in range(50)]]

    def stand_in(source: int, target: int, constant: int) -> None:
        require(abs(source - target) >= 200, "a round's two states overlap")
        require(machine.words(source, 50) == states[-1], "a round misses the last one's state")
        wanted = Bits.of(round_constant(len(states) - 1), 64)
        require(interleaved(*machine.words(constant, 2)) == wanted, "a round's constant is wrong")
        states.append([Bits.unknown() for _ in range(50)])
        machine.memory.copy(target, machine.memory.array(states[-1], 4), 200)

    machine.stand_ins[machine.static(ROUND)] = stand_in
    state = machine.memory.array(states[0], 4)
    machine.call(PERMUTE, state)
    require(len(states) == 25 and machine.words(state, 50) == states[-1], "a round is missing")


def sha256_constants() -> list[int]:
    """FIPS 180-4, section 4.2.2: the cube roots of the first 64 primes."""
    primes = [n for n in range(2, 312) if all(n % it for it in range(2, isqrt(n) + 1))]

    def cube_root(n: int) -> int:
        bits = (1 << it for it in reversed(range(36)))
        return reduce(lambda root, bit: root + bit * ((root + bit) ** 3 <= n), bits, 0)

    return [cube_root(prime << 96) % (1 << 32) for prime in primes]


def prove_sha256(library: Library) -> None:
    machine = BitMachine(library)
    state, block = [Bits.unknown() for _ in range(8)], [Bits.unknown() for _ in range(16)]
    address = machine.memory.array(state, 4)
    machine.call(COMPRESS, address, machine.memory.array(block, 4))

    def rotations(word: Bits, *shifts: int) -> Bits:
        return reduce(xor, map(word.rotated_right, shifts))

    # FIPS 180-4, section 6.2.2.
    w = [word.bytes_reversed() for word in block]
    for t in range(16, 64):
        sigma0 = rotations(w[t - 15], 7, 18) ^ w[t - 15] >> 3
        sigma1 = rotations(w[t - 2], 17, 19) ^ w[t - 2] >> 10
        w.append(machine.sum(sigma1, w[t - 7], sigma0, w[t - 16]))
    a, b, c, d, e, f, g, h = state
    for constant, word in zip(sha256_constants(), w, strict=True):
        t1 = machine.sum(h, rotations(e, 6, 11, 25), (e & f) ^ (~e & g), constant, word)
        t2 = machine.sum(rotations(a, 2, 13, 22), (a & b) ^ (a & c) ^ (b & c))
        a, b, c, d, e, f, g, h = machine.sum(t1, t2), a, b, c, machine.sum(d, t1), e, f, g
    wanted = list(map(machine.sum, state, (a, b, c, d, e, f, g, h)))
    require(machine.words(address, 8) == wanted, "the compression is not SHA-256's")
