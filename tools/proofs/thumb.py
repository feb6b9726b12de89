"""Runs the disassembly of the Cortex-M4 library on unknowns."""

from __future__ import annotations

import copy
import re
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

from forms import Unproved, Unsupported, Value, require
from integers import Integers
from words import Memory, Undefined, Word, known, number

BASE, STACK, RETURN = 0x10000, 0x1000_0000, 0xFFFF_FFFE
REGISTERS = {f"r{it}": it for it in range(10)} | {
    "sl": 10,
    "fp": 11,
    "ip": 12,
    "sp": 13,
    "lr": 14,
    "pc": 15,
}
MOST_STEPS = 300_000
KEPT_BY_CALLS = [*range(4, 12), 13]
MNEMONIC = re.compile(
    r"(add|adc|sub|sbc|rsb|neg|and|bic|orr|eor|mov|lsl|lsr|asr|ror|mul|cmp|cmn|b|bl|bx|cbn?z|addw"
    r"|subw|mov[wt]|ml[as]|umaal|[us]mull|smlal|smmul|smlatb|udiv|clz|rev|push|pop|it[te]*"
    r"|(?:ldr|str)(?:s?[bh]|d)?|(?:ldm|stm)(?:ia|db)?)"
    r"(s??)(eq|ne|cs|cc|mi|pl|hi|ls|ge|lt|gt|le)?(?:\.[nw])?"
)
OPPOSITES = {"ne": "eq", "cc": "cs", "pl": "mi", "ls": "hi", "ge": "lt", "le": "gt"}


def binutils(tool: str, *arguments: str | Path) -> str:
    return subprocess.check_output([f"arm-none-eabi-{tool}", *arguments], text=True)


class Library:
    """A static library, linked whole so that every address is settled."""

    def __init__(self, archive: Path, scratch: Path) -> None:
        program, image = scratch / "library.elf", scratch / "library.bin"
        exported = re.findall(r" T (petrel_\w+)", binutils("nm", "--quiet", archive))
        roots = [f"--undefined={name}" for name in exported]
        options = [f"-Ttext={BASE:x}", "--entry=0", "--defsym=petrel_panic=0", "-z", "noexecstack"]
        binutils("ld", *options, *roots, archive, "-o", program)
        binutils("objcopy", "-O", "binary", "-j", ".text", "-j", ".rodata", program, image)
        self.image = image.read_bytes()
        symbols = re.findall(r"^(\w+) (\w+) \w (.*)", binutils("nm", "-CS", program), re.MULTILINE)
        self.symbols = {
            name: range(int(start, 16), int(start, 16) + int(size, 16))
            for start, size, name in symbols
        }
        listing = binutils("objdump", "-dC", program)
        lines = re.findall(r"^ *(\w+):\t([\w ]+)\t(\S+)\t?([^@;\n]*)", listing, re.MULTILINE)
        # For each address, the instruction's text and its length.
        self.code = {
            int(address, 16): (f"{name} {operands}".strip(), len(raw.replace(" ", "")) // 2)
            for address, raw, name, operands in lines
        }

    def symbol(self, pattern: str) -> range:
        found = [it for name, it in self.symbols.items() if re.search(pattern + "$", name)]
        if len(found) != 1:
            raise Unsupported(f"{len(found)} symbols match {pattern}")
        return found[0]

    def with_fault(self, symbol: str, old: str, new: str) -> Library:
        """A copy in which the last instruction of `symbol` that matches `old` is changed."""
        faulty, inside = copy.copy(self), self.symbol(symbol)
        at = max(it for it in inside if it in self.code and re.search(old, self.code[it][0]))
        text, length = self.code[at]
        faulty.code = self.code | {at: (re.sub(old, new, text), length)}
        return faulty


@cache
def decoded(text: str) -> tuple[str, bool, str | None, list[str]]:
    """The operation, whether it sets flags, its condition and its operands."""
    mnemonic, _, operands = text.partition(" ")
    if not (parts := MNEMONIC.fullmatch(mnemonic)):
        raise Unsupported(text)
    fields = re.findall(r"\[.*\]!?|\{.*\}|[^, ][^,]*", operands)
    if parts[1] == "neg":
        return "rsb", bool(parts[2]), parts[3], [*fields, "#0"]
    return parts[1], bool(parts[2]) or parts[1] in ("cmp", "cmn"), parts[3], fields


class Machine:
    """One run. Addresses and loop counts must be known, and all data may be unknown."""

    def __init__(self, library: Library, integers: Integers) -> None:
        self.library, self.integers, self.memory = library, integers, Memory(integers)
        self.memory.map(BASE, library.image)
        self.registers: list[Word] = [Undefined() for _ in range(16)]
        # Stand-ins for functions, by address. Each takes r0 to r2.
        self.stand_ins: dict[int, Callable[[int, int, int], None]] = {}
        # The flags are worked out only when they are read: N and Z from the last result, and C and
        # V from the last sum a + sign·b + extra.
        self._result: Word = Undefined()
        self._sum: tuple[Word, int, Word, Value] | None = None

    def static(self, pattern: str) -> int:
        return self.library.symbol(pattern).start

    def call(self, symbol: str, *arguments: int) -> None:
        """Calls a function, which must keep the registers that the convention has it keep."""
        registers = self.registers
        registers[: min(len(arguments), 4)] = arguments[:4]
        for index, argument in enumerate(arguments[4:]):
            self.memory.store(STACK + 4 * index, 4, argument)
        registers[13:] = STACK, RETURN, self.static(symbol)
        before = registers.copy()
        steps = 0
        while (address := self._address(15) & ~1) != RETURN:
            if (steps := steps + 1) > MOST_STEPS:
                raise Unsupported("the code does not end; its arguments may have moved")
            if address in self.stand_ins:
                self.stand_ins[address](*map(self._address, range(3)))
                self._return()
            else:
                text, length = self.library.code[address]
                registers[15] = address + length
                try:
                    self._execute(text, address)
                except (Unproved, Unsupported) as error:
                    error.add_note(f"at {address:x}: {text}")
                    raise
        require(all(registers[it] == before[it] for it in KEPT_BY_CALLS), "a register is lost")

    def _return(self) -> None:
        self.registers[15] = self.registers[14]
        for scratch in 0, 1, 2, 3, 12, 14:
            self.registers[scratch] = Undefined()

    def _address(self, register: int) -> int:
        return known(self.registers[register], 32)

    def number(self, word: Word) -> Value:
        return number(word, self.integers)

    def unsigned(self, word: Word) -> Value:
        return self.integers.exactly(self.number(word), 32)

    def signed(self, word: Word) -> Value:
        return self.integers.signed(self.number(word), 32)

    def combine(self, operation: str, left: Word, right: Word) -> Word:
        a, b, integers = self.number(left), self.number(right), self.integers
        match operation:
            case "add":
                return a + b
            case "and":
                return integers.both(a, b, 32)
            case "bic":
                return integers.both(a, -1 - b, 32)
            case "orr":
                return integers.either(a, b, 32)
        return integers.differing(a, b, 32)

    def shift(self, operation: str, word: Word, count: int) -> Word:
        if operation == "lsl":
            return self.number(word) * (1 << count)
        if operation == "ror":
            raise Unsupported("a rotation of an integer")
        if operation == "asr" and count >= 31:
            return -self.integers.is_negative(self.signed(word), 32)
        if operation == "lsr" and self.integers.modulus:
            # The compiler shifts a signed product so, when it stores only the low half.
            return self.integers.exactly(self.integers.floor(self.signed(word), count), 32 - count)
        read = self.signed if operation == "asr" else self.unsigned
        return self.integers.floor(read(word), count)

    def reverse_bytes(self, word: Word) -> Word:
        raise Unsupported("a reversal of an integer's bytes")

    def _operand(self, text: str, shifting: str | None = None) -> Word:
        word = int(text[1:], 0) if text[0] == "#" else self.registers[REGISTERS[text]]
        if shifting is None:
            return word
        return self.shift(shifting[:3], word, int(shifting[5:]))

    def _total(self, read: Callable[[Word], Value]) -> Value:
        if self._sum is None:
            raise Unsupported("a carry that no sum gave")
        a, sign, b, extra = self._sum
        return read(a) + sign * read(b) + extra

    def _carry(self) -> Value:
        carry = self.integers.floor(self._total(self.unsigned), 32)
        return carry + 1 if self._sum and self._sum[1] < 0 else carry

    def _holds(self, condition: str) -> Value:
        if condition in OPPOSITES:
            return 1 - self._holds(OPPOSITES[condition])
        match condition:
            case "eq":
                return int(known(self._result, 32) == 0)
            case "mi":
                return self.integers.is_negative(self.signed(self._result), 32)
            case "cs":
                return self._carry()
            case "hi":
                return self._carry() * self._holds("ne")
            case "lt":
                return self.integers.is_negative(self._total(self.signed), 32)
        if not self._sum or self._sum[1] > 0 or self._sum[3] != 0:
            raise Unsupported("gt, after anything but a comparison")
        return self.integers.is_negative(-self._total(self.signed), 32)

    def _execute(self, text: str, address: int) -> None:
        operation, sets_flags, condition, operands = decoded(text)
        holds = self._holds(condition) if condition else 1
        if not isinstance(holds, int) and operation in ("add", "sub") and not sets_flags:
            target = REGISTERS[operands[0]]
            old, new = self.registers[target], self._arithmetic(operation, False, operands)
            chosen = self.integers.select(holds, self.number(new), self.number(old), 32)
            self.registers[target] = chosen
        elif not self.integers.branch(holds) or operation.startswith("it"):
            pass
        elif operation in ("b", "bl", "bx", "cbz", "cbnz"):
            self._jump(operation, text, operands)
        elif operation in ("push", "pop"):
            self._move_many("stmdb" if operation == "push" else "ldmia", "sp!", operands[0])
        elif operation[:3] in ("ldm", "stm"):
            self._move_many(operation, *operands)
        elif operation[:3] in ("ldr", "str"):
            self._move(operation, operands, address)
        elif operation in ("umaal", "umull", "smull", "smlal"):
            self._long_product(operation, operands)
        else:
            result = self._arithmetic(operation, sets_flags, operands)
            if sets_flags:
                self._result = result
            if operation not in ("cmp", "cmn"):
                self.registers[REGISTERS[operands[0]]] = result

    def _jump(self, operation: str, text: str, operands: list[str]) -> None:
        if operation == "bx":
            self.registers[15] = self._operand(operands[0])
            return
        if operation[0] == "c":
            if (known(self._operand(operands[0]), 32) == 0) != (operation == "cbz"):
                return
            operands = operands[1:]
        if operation == "bl":
            self.registers[14] = self.registers[15]
        self.registers[15] = int(operands[0].split()[0], 16)
        if re.search("<core::.*(panic|_fail)", text):
            raise Unproved("the code panics")
        if re.search(r"<__aeabi_memclr\d?>", text):
            self.memory.fill(self._address(0), 0, self._address(1))
            self._return()

    def _move_many(self, operation: str, base: str, listed: str) -> None:
        registers = [REGISTERS[name] for name in listed[1:-1].split(", ")]
        pointer, size = REGISTERS[base.rstrip("!")], 4 * len(registers)
        start = self._address(pointer) - (size if operation.endswith("db") else 0)
        for index, register in enumerate(registers):
            if operation[0] == "l":
                self.registers[register] = self.memory.load(start + 4 * index, 4)
            else:
                self.memory.store(start + 4 * index, 4, self.registers[register])
        if base.endswith("!"):
            self.registers[pointer] = start if operation.endswith("db") else start + size

    def _move(self, operation: str, operands: list[str], at: int) -> None:
        count = 2 if operation.endswith("d") else 1
        place, *after = operands[count:]
        base, *offset = place.strip("[]!").split(", ")
        address = at + 4 & ~3 if base == "pc" else self._address(REGISTERS[base])
        address = (address + (known(self._operand(*offset), 32) if offset else 0)) % (1 << 32)
        size = {"b": 1, "h": 2}.get(operation[-1], 4)
        for index, name in enumerate(operands[:count]):
            if operation[0] == "s":
                self.memory.store(address + 4 * index, size, self._operand(name))
                continue
            word = self.memory.load(address + 4 * index, size)
            if size < 4:
                read = self.integers.signed if "s" in operation else self.integers.exactly
                word = read(self.number(word), 8 * size)
            self.registers[REGISTERS[name]] = word
        if after or place.endswith("!"):
            self.registers[REGISTERS[base]] = address + (int(after[0][1:]) if after else 0)

    def _unsigned_by_sign(self, word: Word) -> Value:
        value = self.signed(word)
        return value + self.integers.is_negative(value, 32) * (1 << 32)

    def _long_product(self, operation: str, operands: list[str]) -> None:
        low, high, a, b = map(self._operand, operands)
        read = self.signed if operation[0] == "s" else self.unsigned
        if operation == "umull" and self.integers.modulus:
            # The compiler makes some signed products of this one, and takes the sign out again.
            read = self._unsigned_by_sign
        total = read(a) * read(b)
        if operation in ("umaal", "smlal"):
            total += self.unsigned(low) + read(high) * (1 if operation == "umaal" else 1 << 32)
        self.registers[REGISTERS[operands[0]]] = total
        self.registers[REGISTERS[operands[1]]] = self.integers.floor(total, 32)

    def _arithmetic(self, operation: str, sets_flags: bool, operands: list[str]) -> Word:
        integers, is_shifted = self.integers, " #" in operands[-1]
        *others, last = operands[:-1] if is_shifted else operands
        # With two operands, the target is also the first source.
        a, b = self._operand(others[-1]), self._operand(last, operands[-1] if is_shifted else None)
        if operation in ("add", "addw", "cmn", "adc", "sub", "subw", "cmp", "sbc", "rsb"):
            a, b = (b, a) if operation == "rsb" else (a, b)
            sign = 1 if operation in ("add", "addw", "cmn", "adc") else -1
            extra = self._carry() - (sign < 0) if operation in ("adc", "sbc") else 0
            if sets_flags:
                self._sum = a, sign, b, extra
            if sign > 0 and extra == 0:
                return self.combine("add", a, b)
            return self.number(a) + sign * self.number(b) + extra
        # A shift or a wide constant may set the carry too.
        is_wide = last[0] == "#" and not 0 <= int(last[1:], 0) < 256
        if sets_flags and (is_shifted or is_wide or operation in ("lsl", "lsr", "asr", "ror")):
            self._sum = None
        match operation:
            case "and" | "bic" | "orr" | "eor":
                return self.combine(operation, a, b)
            case "lsl" | "lsr" | "asr" | "ror":
                return self.shift(operation, a, known(b, 8))
            case "mov" | "movw":
                return b
            case "movt":
                return known(a, 16) + (known(b, 16) << 16)
            case "rev":
                return self.reverse_bytes(b)
            case "mul":
                return integers.times(self.number(a), self.number(b), 32)
            case "mla" | "mls":
                product = integers.times(self.number(self._operand(others[1])), self.number(a), 32)
                return self.number(b) + (product if operation == "mla" else -product)
            case "smmul":
                return integers.floor(self.signed(a) * self.signed(b), 32)
            case "smlatb":
                top = integers.floor(self.signed(self._operand(others[1])), 16)
                return top * integers.signed(self.number(a), 16) + self.number(b)
            case "udiv":
                return known(a, 32) // known(b, 32)
            case "clz":
                return 32 - known(b, 32).bit_length()
        raise Unsupported(operation)
