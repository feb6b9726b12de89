"""The arithmetic modulo 2^255 − 19 is right for all operands, and its lanes never overflow."""

import operator
from collections.abc import Callable, Sequence

import llvm
import thumb
from forms import Residues, Value, bounds, require, unknown
from integers import Integers
from solver import Solver
from words import Memory

P = 2**255 - 19
OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "sum": operator.add,
    "difference": operator.sub,
    "product": operator.mul,
}
# The bounds of crates/ed25519/src/kernels/field.rs.
PRODUCT_BOUND, LOOSE_BOUND = 1 << 59, 1 << 62
# The steps of `kernels::step`.
STEPS = range(8)
# How many table entries a verification adds up.
TERMS = 64

Code = thumb.Library | llvm.Module


def unknown_words(count: int, bits: int) -> list[Value]:
    return [unknown(0, (1 << bits) - 1) for _ in range(count)]


def whole(limbs: Sequence[Value], bits: int) -> Value:
    return sum(limb * (1 << bits * index) for index, limb in enumerate(limbs))


def element_at(memory: Memory, address: int, bits: int) -> Value:
    words = memory.numbers(address, bits // 8, 256 // bits)
    return whole([memory.integers.exactly(word, bits) for word in words], bits)


def require_congruent(a: Value, b: Value, integers: Integers) -> None:
    """Each carry must cancel. Where one is dropped, z3 must show that it is always zero."""
    residues = Residues(P)
    while left_over := residues.of(a - b):
        atoms = [atom for monomial in left_over for atom in monomial if atom.remainder]
        require(bool(atoms), "the result is another polynomial")
        newest = max(atoms, key=lambda it: it.age)
        assert newest.remainder
        value, modulus = newest.remainder
        # The word is its sum as it stands, or an older word plus what was added to that.
        older = (it for it in reversed(integers.remainders.values()) if it.age < newest.age)
        words = [(it.form(), *it.remainder) for it in older if it.remainder]
        guesses = [
            value,
            *(word + value - source for word, source, size in words if size == modulus),
        ]
        solver = Solver(integers.assumptions)
        fitting = next((it for it in guesses if solver.is_within(it, 0, modulus - 1)), None)
        require(fitting is not None, "a carry may be lost")
        newest.name_of, newest.remainder, residues = fitting, None, Residues(P)


def run(code: Code, name: str, count: int, integers: Integers) -> tuple[list[Value], Value]:
    """Runs an operation on `count` unknown operands below 2^256, and gives them and the result."""
    is_narrow = isinstance(code, thumb.Library)
    bits = 32 if is_narrow else 64
    machine = (
        thumb.Machine(code, integers)
        if isinstance(code, thumb.Library)
        else llvm.Machine(code, integers)
    )
    operands = [unknown_words(256 // bits, bits) for _ in range(count)]
    addresses = [machine.memory.array(limbs, bits // 8) for limbs in operands]
    result = machine.memory.allocate(32)
    if isinstance(machine, thumb.Machine):
        machine.call(f"narrow::{name}", result, *addresses)
    else:
        machine.call(machine.module.function(f"probes::{name}"), *addresses, result)
    return [whole(limbs, bits) for limbs in operands], element_at(machine.memory, result, bits)


def prove_operation(code: Code, name: str) -> None:
    def on_path(integers: Integers) -> None:
        (a, b), result = run(code, name, 2, integers)
        require_congruent(result, OPERATIONS[name](a, b), integers)

    list(Integers.on_every_path(on_path))


def prove_residue(code: Code) -> None:
    def on_path(integers: Integers) -> None:
        (a,), result = run(code, "residue", 1, integers)
        require(Solver(integers.assumptions).is_within(result, 0, P - 1), "it may be p or more")
        # Since a is below 3p, it is the result plus 0, p or 2p, as its size decides.
        for multiple in range(3):
            below_p = unknown(0, P - 1)
            solver = Solver([*integers.assumptions, a - multiple * P - below_p])
            require(solver.is_within(result - below_p, 0, 0), "it is another residue")

    list(Integers.on_every_path(on_path))


def prove_lane_products(module: llvm.Module, backend: str, bound: int = LOOSE_BOUND) -> None:
    """Carrying any loose limbs, then multiplying or squaring them, gives the right element."""
    integers = Integers()
    machine = llvm.Machine(module, integers)
    limbs = [[unknown(1 - bound, bound - 1) for _ in range(5)] for _ in range(2)]
    result, addresses = machine.memory.allocate(64), [machine.memory.array(it, 8) for it in limbs]
    machine.call(module.kernel("products", backend), result, *addresses)
    a, b = (whole(it, 51) for it in limbs)
    for address, wanted in (result, a * b), (result + 32, a * a):
        left_over = Residues(P).of(element_at(machine.memory, address, 64) - wanted)
        require(not left_over, "the product is wrong, or a limb may overflow")


def prove_lane_steps(module: llvm.Module, backend: str, bound: int = PRODUCT_BOUND) -> None:
    """No step of the chain overflows, and each leaves limbs that every step takes."""
    least = 0 if backend == "avx512" else 1 - bound
    for step in STEPS:
        integers = Integers(lossless=True)
        machine = llvm.Machine(module, integers)
        limbs = machine.memory.array([unknown(least, bound - 1) for _ in range(40)], 8)
        rows = machine.memory.array(unknown_words(32, 64), 8)
        machine.call(module.kernel("step", backend), step, limbs, rows)
        for limb in machine.memory.numbers(limbs, 8, 40):
            low, high = bounds(integers.signed(limb, 64))
            require(least <= low and high < bound, f"step {step} may leave too large a limb")


def prove_lane_sum(module: llvm.Module, backend: str) -> None:
    """The sum of any table entries does not overflow. Each lane meets both signs."""
    machine = llvm.Machine(module, Integers(lossless=True))
    memory, terms = machine.memory, []
    for index in range(TERMS):
        terms += [memory.array(unknown_words(12, 64), 8), (index + index // 8) % 2]
    machine.call(module.kernel("sum", backend), memory.allocate(128), memory.array(terms, 8), TERMS)
