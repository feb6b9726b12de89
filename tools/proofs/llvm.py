"""Runs the optimised LLVM code of a crate on unknowns."""

from __future__ import annotations

import copy
import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

import doubles
from forms import Unproved, Unsupported, Value
from integers import Integers, centred
from words import Joined, Memory, Undefined, Word, cut, join, known, number

# A scalar is a vector of one lane.
Vector = list[Word]
Frame = dict[str, Vector]

MOST_BLOCKS = 100_000
NAME = r'[%@](?:"[^"]*"|[-\w.$]+)'
# What the optimiser has deduced about a value. The proofs rely on none of it.
REMARKS = re.compile(
    r", (?:align \d+|!.*)|#\d+|\b(?:range|captures|dereferenceable\w*|initializes|sret)"
    r"\((?:[^()]|\([^()]*\))*\)|\balign \d+|(?<= )(?:tail|fastcc|nuw|nsw|nusw|nneg|exact|disjoint"
    r"|samesign|inbounds|noundef|nonnull|noalias|readonly|writeonly|writable|dead_on_\w+|zeroext"
    r"|signext|volatile)(?= )"
)


@cache
def fields(text: str) -> list[str]:
    """Splits at the commas that are outside all brackets and strings."""
    parts, depth = [""], 0
    for token in re.findall(r'"[^"]*"|.', text):
        depth += (token in "([{<") - (token in ")]}>")
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


@cache
def typed(text: str) -> tuple[str, str]:
    """Splits off the type that `text` starts with."""
    depth, end = 0, 0
    for token in re.findall(r'"[^"]*"|.', text):
        depth += (token in "([{<") - (token in ")]}>")
        if token == " " and depth == 0:
            break
        end += len(token)
    return text[:end], text[end:].strip()


@cache
def shape(kind: str) -> tuple[int, int]:
    """The number of lanes of a type, and the bits of each."""
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", kind):
        return int(vector[1]), shape(vector[2])[1]
    if re.fullmatch(r"i\d+|ptr|double|float", kind):
        return 1, {"ptr": 64, "double": 64, "float": 32}.get(kind) or int(kind[1:])
    raise Unsupported(f"the type {kind}")


@dataclass(frozen=True)
class Function:
    symbol: str
    path: str
    header: str
    body: str

    def parameters(self) -> dict[str, str]:
        """The type of each name."""
        inside = REMARKS.sub("", self.header).split(self.symbol + "(")[1].split(")")[0]
        return {name: kind for kind, name in map(typed, fields(inside))}


@cache
def blocks(body: str) -> dict[str, list[tuple[str, str, str]]]:
    """For each label, the name, the operation and the operands of each instruction."""
    result: dict[str, list[tuple[str, str, str]]] = {}
    # A switch and an invoke take several lines.
    for line in re.sub(r"\n(?:   +|  (?=\]))", " ", body).splitlines():
        if label := re.match(r'("[^"]*"|[-\w.$]+):', line):
            block = result.setdefault("%" + label[1], [])
        elif parts := re.match(rf"  (?:({NAME}) =)? *(\w+) *(.*)", REMARKS.sub("", line)):
            block.append((parts[1], parts[2], re.sub(" +", " ", parts[3]).strip()))
    return result


class Module:
    def __init__(self, text: str) -> None:
        self.types = dict(re.findall(rf"^({NAME}) = type (.*)", text, re.MULTILINE))
        self.constants = dict(
            re.findall(rf"^({NAME}) = [\w ]*?constant (.*), align", text, re.MULTILINE)
        )
        pattern = rf"^; (.*)\n(?:; Function.*\n)?(define [^@\n]*({NAME}).*)\n((?:.*\n)*?)}}\n"
        found = re.findall(pattern, text, re.MULTILINE)
        self.functions = {it[2]: Function(it[2], it[0], it[1], it[3]) for it in found}

    def kernel(self, name: str, backend: str) -> Function:
        """The function that `kernels!` declares for a back end."""
        if backend == "portable":
            return self.function(f"kernels::{name}::fall_back")
        path = f"::kernels::{name}::with_features"
        (function,) = (
            it
            for it in self.functions.values()
            if it.path.endswith(path) and ("x86.avx512" in it.body) == (backend == "avx512")
        )
        return function

    def function(self, path: str) -> Function:
        (function,) = (it for it in self.functions.values() if it.path.endswith("::" + path))
        return function

    def with_fault(self, function: Function, old: str, new: str) -> Module:
        """A copy in which the last match of `old` in `function` is changed."""
        faulty, (*_, last) = copy.copy(self), re.finditer(old, function.body)
        body = function.body[: last.start()] + last.expand(new) + function.body[last.end() :]
        faulty.functions = self.functions | {function.symbol: replace(function, body=body)}
        return faulty

    def layout(self, kind: str) -> tuple[int, int]:
        """The size and the alignment of a type."""
        kind = self.types.get(kind, kind)
        if array := re.fullmatch(r"\[(\d+) x (.*)\]", kind):
            size, alignment = self.layout(array[2])
            return int(array[1]) * size, alignment
        if kind.startswith("{"):
            size, alignment = 0, 1
            for length, own in map(self.layout, fields(kind[1:-1])):
                size, alignment = size + -size % own + length, max(alignment, own)
            return size + -size % alignment, alignment
        lanes, bits = shape(kind)
        return (lanes * bits + 7) // 8, (lanes * bits + 7) // 8


class Machine:
    """One run. Addresses and loop counts must be known, and all data may be unknown."""

    def __init__(self, module: Module, integers: Integers) -> None:
        self.module, self.integers, self.memory = module, integers, Memory(integers)
        self._addresses: dict[str, int] = {}

    def static(self, pattern: str) -> int:
        (symbol,) = (it for it in self.module.constants if re.search(pattern, it))
        return self._address(symbol)

    def _address(self, symbol: str) -> int:
        if symbol not in self._addresses:
            image = self._image(self.module.constants[symbol])
            self._addresses[symbol] = self.memory.allocate(len(image))
            self.memory.map(self._addresses[symbol], image)
        return self._addresses[symbol]

    def _image(self, constant: str) -> bytes:
        kind, text = typed(constant)
        if text.startswith("<{"):
            return b"".join(map(self._image, fields(text[2:-2])))
        if text.startswith('c"'):
            return bytes(
                92 if it == "\\\\" else int(it[1:], 16) if it[1:] else ord(it)
                for it in re.findall(r"\\\\|\\..|.", text[2:-1])
            )
        if kind == "ptr":
            return self._known({}, constant).to_bytes(8, "little")
        if text in ("undef", "zeroinitializer"):
            return bytes(self.module.layout(kind)[0])
        raise Unsupported(f"the constant {constant[:80]}")

    def call(self, function: Function, *arguments: Word) -> Vector:
        return self._run(function, [[it] for it in arguments])

    def call_by_name(self, function: Function, given: Mapping[str, int | tuple[int, int]]) -> None:
        """The optimiser passes a slice as `name.0` and `name.1`, and may pass `name.OFFSET.val` for
        a field behind a reference.
        """
        arguments: list[Word] = []
        for parameter, kind in function.parameters().items():
            name, *parts = parameter[1:].split(".")
            argument = given[name]
            if isinstance(argument, tuple):
                arguments.append(argument[int(parts[0])])
            elif parts:
                arguments.append(self.memory.load(argument + int(parts[0]), shape(kind)[1] // 8))
            else:
                arguments.append(argument)
        self.call(function, *arguments)

    def _run(self, function: Function, arguments: list[Vector]) -> Vector:
        frame = dict(zip(function.parameters(), arguments, strict=True))
        code = blocks(function.body)
        previous, label = "", next(iter(code))
        for _ in range(MOST_BLOCKS):
            *steps, (_, last, operands) = code[label]
            phis = [(name, text) for name, operation, text in steps if operation == "phi"]
            frame.update([(name, self._phi(frame, text, previous)) for name, text in phis])
            for name, operation, text in steps[len(phis) :]:
                try:
                    frame[name] = self._step(frame, operation, text)
                except (Unproved, Unsupported) as error:
                    error.add_note(f"in {function.path}: {name} = {operation} {text}")
                    raise
            if last == "ret":
                return [] if operands == "void" else self._operand(frame, operands)
            previous, label = label, self._jump(frame, last, operands)
        raise Unsupported("the code does not end")

    def _phi(self, frame: Frame, text: str, previous: str) -> Vector:
        kind, choices = typed(text)
        sources = (fields(choice[1:-1]) for choice in fields(choices))
        return next(self._value(frame, kind, it) for it, label in sources if label == previous)

    def _jump(self, frame: Frame, operation: str, text: str) -> str:
        labels: list[str] = re.findall(rf"label ({NAME})", text)
        if operation == "br" and len(labels) == 1:
            return labels[0]
        if operation == "br":
            bit = self._bit(self._operand(frame, fields(text)[0])[0])
            return labels[not self.integers.branch(bit)]
        if operation == "switch":
            cases = [self._known(frame, it) for it in re.findall(r"(i\d+ -?\d+), label", text)]
            key = self._known(frame, fields(text)[0])
            return labels[cases.index(key) + 1 if key in cases else 0]
        raise Unsupported(operation)

    def _bit(self, word: Word) -> Value:
        return self.integers.exactly(number(word, self.integers), 1)

    def _operand(self, frame: Frame, text: str) -> Vector:
        return self._value(frame, *typed(text))

    def _known(self, frame: Frame, text: str) -> int:
        return known(self._operand(frame, text)[0], shape(typed(text)[0])[1])

    def _value(self, frame: Frame, kind: str, text: str) -> Vector:
        if text[0] == "%":
            return frame[text]
        if text[0] == "@":
            return [self._address(text)]
        if text[0] == "<":
            return [self._operand(frame, lane)[0] for lane in fields(text[1:-1])]
        if text.startswith("splat"):
            return self._operand(frame, text[7:-1]) * shape(kind)[0]
        if text.startswith("getelementptr"):
            return self._step(frame, "getelementptr", text[text.index("(") + 1 : -1])
        if text in ("poison", "undef"):
            return [Undefined()] * shape(kind)[0]
        if text in ("zeroinitializer", "false", "null", "true"):
            return [int(text == "true")] * shape(kind)[0]
        if kind == "double" and not text.startswith("0x"):
            return [int.from_bytes(struct.pack("<d", float(text)), "little")]
        return [int(text, 0)]

    def _step(self, frame: Frame, operation: str, text: str) -> Vector:
        if operation == "call":
            return self._call(frame, text)
        if operation == "icmp":
            operation, text = text.split(" ", 1)
        parts = fields(text)
        kind, first = typed(parts[0])
        match operation:
            case "alloca":
                return [self.memory.allocate(self.module.layout(kind)[0])]
            case "getelementptr":
                address = self._known(frame, parts[1])
                for index in parts[2:]:
                    steps = centred(self._known(frame, index), shape(typed(index)[0])[1])
                    address += steps * self.module.layout(kind)[0]
                    if index is not parts[-1] and not kind.startswith("["):
                        raise Unsupported("an index into a structure")
                    kind = kind.partition(" x ")[2][:-1]
                return [address]
        lanes, bits = shape(kind)
        match operation:
            case "load":
                start, size = self._known(frame, parts[1]), (bits + 7) // 8
                return [self.memory.load(start + size * lane, size) for lane in range(lanes)]
            case "store":
                start, size = self._known(frame, parts[1]), (bits + 7) // 8
                for lane, word in enumerate(self._value(frame, kind, first)):
                    self.memory.store(start + size * lane, size, word)
                return []
            case "trunc" | "zext" | "sext" | "bitcast" | "ptrtoint" | "inttoptr":
                source, target = first.rsplit(" to ", 1)
                return self._cast(operation, self._value(frame, kind, source), bits, target)
        vector = self._value(frame, kind, first)
        match operation:
            case "extractelement":
                return [vector[self._known(frame, parts[1])]]
            case "insertelement":
                lane = self._known(frame, parts[2])
                return vector[:lane] + self._operand(frame, parts[1]) + vector[lane + 1 :]
            case "shufflevector":
                both, lanes_of = (
                    vector + self._operand(frame, parts[1]),
                    self._operand(frame, parts[2]),
                )
                return [both[it] if isinstance(it, int) else it for it in lanes_of]
            case "select":
                lanes, bits = shape(typed(parts[1])[0])
                sides = [self._operand(frame, it) for it in parts[1:]]
                choices = zip(vector * (lanes // len(vector)), *sides, strict=True)
                return [self._select(self._bit(bit), a, b, bits) for bit, a, b in choices]
        pairs = zip(vector, self._value(frame, kind, parts[1]), strict=True)
        return [self._binary(operation, a, b, bits) for a, b in pairs]

    def _select(self, bit: Value, a: Word, b: Word, bits: int) -> Word:
        if isinstance(bit, int):
            return a if bit else b
        return self.integers.select(bit, number(a, self.integers), number(b, self.integers), bits)

    def _cast(self, operation: str, vector: Vector, bits: int, target: str) -> Vector:
        lanes, size = shape(target)
        if operation in ("zext", "sext"):
            read = self.integers.exactly if operation == "zext" else self.integers.signed
            return [read(number(word, self.integers), bits) for word in vector]
        if lanes == len(vector):
            return [cut(word, 0, size) for word in vector]
        if size < bits:
            return [cut(word, start, size) for word in vector for start in range(0, bits, size)]
        count = size // bits
        groups = (vector[count * lane : count * (lane + 1)] for lane in range(lanes))
        return [join([(word, bits) for word in group]) for group in groups]

    def _binary(self, operation: str, left: Word, right: Word, bits: int) -> Word:
        integers = self.integers
        if isinstance(left, Undefined) or isinstance(right, Undefined):
            return Undefined()
        if operation in ("fadd", "fsub"):
            a, b = doubles.value_of(left, integers), doubles.value_of(right, integers)
            return doubles.rounded(a + b if operation == "fadd" else a - b, integers)
        if operation in ("shl", "lshr", "ashr"):
            return self._shift(operation, left, known(right, bits), bits)
        a, b = number(left, integers), number(right, integers)
        match operation:
            case "add":
                return a + b
            case "sub":
                return a - b
            case "mul":
                return integers.times(a, b, bits)
            case "and":
                return integers.both(a, b, bits)
            case "or":
                return integers.either(a, b, bits)
            case "xor":
                return integers.differing(a, b, bits)
            case "umin":
                return integers.lesser(a, b, bits)
            case "umax":
                return max(known(a, bits), known(b, bits))
            case "udiv" | "urem":
                return divmod(known(a, bits), known(b, bits))[operation == "urem"]
            case "eq" | "ne":
                return int((known(a - b, bits) == 0) == (operation == "eq"))
            case "ult" | "slt" | "uge" | "sge" | "ugt" | "sgt" | "ule" | "sle":
                a, b = (a, b) if operation[1:] in ("lt", "ge") else (b, a)
                less = integers.less(a, b, bits, signed=operation[0] == "s")
                return 1 - less if operation[2] == "e" else less
        raise Unsupported(operation)

    def _shift(self, operation: str, word: Word, shift: int, bits: int) -> Word:
        integers, kept = self.integers, bits - shift
        if shift == 0:
            return word
        if isinstance(word, Joined) and operation == "shl":
            return join([(0, shift), (cut(word, 0, kept), kept)])
        if isinstance(word, Joined) and operation == "lshr":
            return join([(cut(word, shift, kept), kept), (0, shift)])
        if isinstance(word, Joined):
            return integers.signed(number(cut(word, shift, kept), integers), kept)
        value = number(word, integers)
        if operation == "shl":
            return value * (1 << shift)
        return integers.shifted_right(value, shift, bits, signed=operation == "ashr")

    def _call(self, frame: Frame, text: str) -> Vector:
        kind, rest = typed(text)
        # Empty assembly only hides a value from the optimiser.
        if barrier := re.fullmatch(r'asm [\w ]*"(?:/\* \$\{[\w:]*\} \*/)?", "[^"]*"\((.*)\)', rest):
            return self._operand(frame, barrier[1])
        if not (call := re.fullmatch(rf"({NAME})\((.*)\)", rest)):
            raise Unsupported(f"call {text}")
        symbol, parts = call[1], fields(call[2])
        if re.match(r"@llvm\.(lifetime|assume|experimental\.noalias)", symbol):
            return []
        if re.search("panic|_fail", symbol):
            raise Unproved("the code panics")
        arguments = [self._operand(frame, part) for part in parts]
        if symbol in self.module.functions:
            return self._run(self.module.functions[symbol], arguments)
        intrinsic = self._intrinsic(symbol, shape(kind)[1])
        return [intrinsic(*lane) for lane in zip(*arguments, strict=True)]

    def _intrinsic(self, symbol: str, bits: int) -> Callable[..., Word]:
        integers = self.integers

        def fused(*words: Word) -> Word:
            a, b, c = (doubles.value_of(word, integers) for word in words)
            return doubles.rounded(a * b + c, integers)

        def ifma(total: Word, *factors: Word) -> Word:
            a, b = (integers.operand(number(word, integers), 52) for word in factors)
            part = integers.exactly if "52l" in symbol else integers.floor
            return number(total, integers) + part(a * b, 52)

        def rounded_product(*words: Word) -> Word:
            a, b = (integers.signed(number(word, integers), 16) for word in words)
            return integers.floor(a * b + (1 << 14), 15)

        def funnel(high: Word, low: Word, count: Word) -> Word:
            shift = known(count, bits) % bits
            carried = integers.shifted_right(
                number(low, integers), bits - shift, bits, signed=False
            )
            return number(high, integers) * (1 << shift) + carried

        match symbol.split(".")[1:]:
            case ["umin" | "umax" as name, _]:
                return lambda a, b: self._binary(name, a, b, bits)
            case ["ctlz", _]:
                return lambda a, _: bits - known(a, bits).bit_length()
            case ["cttz", _]:
                return lambda a, _: (
                    (known(a, bits) - 1 & ~known(a, bits)) % (1 << bits)
                ).bit_length()
            case ["fshl", _]:
                return funnel
            case ["fma", _]:
                return fused
            case ["x86", "avx512", "vpmadd52l" | "vpmadd52h", *_]:
                return ifma
            case ["x86", "avx2", "pmul", "hr", "sw"]:
                return rounded_product
        raise Unsupported(symbol)
