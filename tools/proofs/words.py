"""Words that are cut up, put together and stored, and come back as they were."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from forms import Form, Unsupported, Value, unknown
from integers import Integers


class Opaque:
    """A word that is no plain integer."""

    def number(self, integers: Integers) -> Value:
        raise Unsupported(f"integer arithmetic on {type(self).__name__}")


Word = Value | Opaque


def number(word: Word, integers: Integers) -> Value:
    return word.number(integers) if isinstance(word, Opaque) else word


def known(word: Word, bits: int) -> int:
    if not isinstance(word, int):
        raise Unsupported("an address, a count or a test of equality that is not known")
    return word % (1 << bits)


class Undefined(Opaque):
    def number(self, integers: Integers) -> Value:
        return unknown(0, (1 << 128) - 1)


@dataclass(eq=False)
class Piece(Opaque):
    """The bits of a word from `start` up."""

    whole: Word
    start: int

    def number(self, integers: Integers) -> Value:
        return integers.floor(number(self.whole, integers), self.start)


@dataclass(eq=False)
class Joined(Opaque):
    """Words side by side, each with its number of bits, lowest first."""

    parts: list[tuple[Word, int]]

    def number(self, integers: Integers) -> Value:
        total = number(self.parts[-1][0], integers)
        for word, bits in reversed(self.parts[:-1]):
            total = total * (1 << bits) + integers.exactly(number(word, integers), bits)
        return total


def cut(word: Word, start: int, bits: int) -> Word:
    if isinstance(word, int):
        return word >> start & (1 << bits) - 1
    if isinstance(word, Joined):
        parts, offset = [], 0
        for part, size in word.parts:
            first, end = max(start, offset), min(start + bits, offset + size)
            if first < end:
                parts.append((cut(part, first - offset, end - first), end - first))
            offset += size
        return join(parts)
    if isinstance(word, Piece):
        return Piece(word.whole, word.start + start)
    return Piece(word, start) if start else word


def join(parts: Sequence[tuple[Word, int]]) -> Word:
    merged: list[tuple[Word, int]] = []
    for word, bits in parts:
        last, size = merged[-1] if merged else (None, 0)
        whole, start = (last.whole, last.start) if isinstance(last, Piece) else (last, 0)
        if isinstance(last, int) and isinstance(word, int):
            merged[-1] = last % (1 << size) + (word << size), size + bits
        elif isinstance(word, Piece) and word.whole is whole and word.start == start + size:
            merged[-1] = merged[-1][0], size + bits
        else:
            merged += word.parts if isinstance(word, Joined) else [(word, bits)]
    return merged[0][0] if len(merged) == 1 else Joined(merged)


class Memory:
    """Little-endian memory, in which each byte knows the word that it is part of."""

    def __init__(self, integers: Integers) -> None:
        self.integers = integers
        self._bytes: dict[int, tuple[Word, int]] = {}
        self._images: list[tuple[int, bytes]] = []
        self._free = 1 << 29
        self._watched: list[tuple[range, int, Callable[[Form], Value]]] = []

    def allocate(self, size: int) -> int:
        address = self._free
        self._free += size + 127 & -64
        return address

    def map(self, address: int, image: bytes) -> None:
        self._images.append((address, image))

    def array(self, words: Sequence[Word], size: int) -> int:
        address = self.allocate(size * len(words))
        for index, word in enumerate(words):
            self.store(address + size * index, size, word)
        return address

    def numbers(self, address: int, size: int, count: int) -> list[Value]:
        words = (self.load(address + size * index, size) for index in range(count))
        return [number(word, self.integers) for word in words]

    def watch(self, address: int, size: int, count: int, rewrite: Callable[[Form], Value]) -> None:
        """Passes each unknown that is stored in this array through `rewrite`."""
        self._watched.append((range(address, address + size * count), size, rewrite))

    def load(self, address: int, size: int) -> Word:
        parts, end = [], address + size
        while address < end:
            length = 1
            if address in self._bytes:
                word, start = self._bytes[address]
                while address + length < end:
                    other, offset = self._bytes.get(address + length, (None, 0))
                    if other is not word or offset != start + length:
                        break
                    length += 1
                parts.append((cut(word, 8 * start, 8 * length), 8 * length))
            else:
                parts.append((self._constant(address), 8))
            address += length
        return join(parts)

    def _constant(self, address: int) -> Word:
        for start, image in self._images:
            if 0 <= address - start < len(image):
                return image[address - start]
        return Undefined()

    def store(self, address: int, size: int, word: Word) -> None:
        for addresses, element, rewrite in self._watched:
            if address in addresses and size > element:
                for offset in range(0, size, element):
                    self.store(address + offset, element, cut(word, 8 * offset, 8 * element))
                return
            if address in addresses and size == element:
                value = number(word, self.integers)
                word = value if isinstance(value, int) else rewrite(value)
        for offset in range(size):
            self._bytes[address + offset] = word, offset

    def copy(self, target: int, source: int, size: int) -> None:
        sizes = [(offset, min(8, size - offset)) for offset in range(0, size, 8)]
        words = [self.load(source + offset, length) for offset, length in sizes]
        for (offset, length), word in zip(sizes, words, strict=True):
            self.store(target + offset, length, word)

    def fill(self, target: int, byte: int, size: int) -> None:
        for offset in range(size):
            self.store(target + offset, 1, byte)
