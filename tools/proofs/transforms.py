"""Each transform gives its definition modulo q, within its stated bounds, for all inputs.

Every coefficient that a kernel stores is shown to be a linear function, modulo q, of those stored
before it. A sum that might overflow is not. The unit vectors then decide which function it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import llvm
import thumb
from forms import Atom, Form, Residues, Value, bounds, bounds_by_cases, require, unknown
from integers import Integers
from words import known

Matrix = NDArray[np.int64]
Range = tuple[int, int]
Code = thumb.Library | llvm.Module


def within(bound: int) -> Range:
    return -bound, bound


def reversed_bits(index: int, degree: int) -> int:
    return int(f"{index:0{degree.bit_length() - 1}b}"[::-1], 2)


def powers(bases: Sequence[int], count: int, q: int) -> Matrix:
    """Row i holds the first `count` powers of base i."""
    column, result = np.array(bases, np.int64), np.ones((count, len(bases)), np.int64)
    for exponent in range(1, count):
        result[exponent] = result[exponent - 1] * column % q
    return result.T


def standard_roots(psi: int, degree: int, q: int) -> list[int]:
    """The roots of X^N + 1 in the order of FIPS 204's slots."""
    require(pow(psi, degree, q) == q - 1, "psi is no root")
    return [pow(psi, 2 * reversed_bits(index, degree) + 1, q) for index in range(degree)]


class Run:
    """One call of a kernel on polynomials with coefficients of `size` bytes."""

    def __init__(self, code: Code, backend: str, q: int, size: int) -> None:
        self.backend, self.q, self.size = backend, q, size
        self.integers, self.residues = Integers(q), Residues(q)
        self.machine = (
            thumb.Machine(code, self.integers)
            if isinstance(code, thumb.Library)
            else llvm.Machine(code, self.integers)
        )
        self.memory = self.machine.memory
        # What each input and each stored coefficient is, as multiples of the unit vectors.
        self._rows: dict[Atom, Matrix] = {}
        self._stored: dict[Atom, Value] = {}
        # For each slot of a second operand, its index, and the function that it multiplies.
        self._slots: dict[Atom, int] = {}
        self.cofactors: dict[int, Matrix] = {}

    def call(self, crate: str, kernel: str, **arguments: int | tuple[int, int]) -> None:
        """A pair among the arguments is a slice."""
        if isinstance(self.machine, llvm.Machine):
            function = self.machine.module.kernel(kernel, self.backend)
            self.machine.call_by_name(function, arguments)
        else:
            words = [
                x for it in arguments.values() for x in (it if isinstance(it, tuple) else [it])
            ]
            self.machine.call(f"{crate}::kernels::{kernel}::fall_back", *words)

    def unknowns(self, count: int, limits: Range) -> tuple[list[Value], int]:
        values = [unknown(*limits) for _ in range(count)]
        return values, self.memory.array(values, self.size)

    def polynomial(self, degree: int, limits: Range) -> int:
        """The operand that the kernel works on in place."""
        atoms, self._units = (
            [Atom(*limits) for _ in range(degree)],
            np.eye(2 * degree, dtype=np.int64),
        )
        self._rows.update(zip(atoms, self._units, strict=False))
        address = self.memory.array([atom.form() for atom in atoms], self.size)
        self.memory.watch(address, self.size, degree, self._name)
        return address

    def factor(self, degree: int, limits: Range) -> int:
        """A second operand. The product with its slot j counts as the unit vector N + j."""
        self._slots = {Atom(*limits): index for index in range(degree)}
        return self.memory.array([atom.form() for atom in self._slots], self.size)

    def _name(self, word: Form) -> Value:
        value = self.integers.signed(word, 8 * self.size)
        if isinstance(value, Form) and not value.constant and len(value.terms) == 1:
            ((atom, factor),) = value.terms.items()
            if factor == 1 and atom in self._rows:
                return value
        name = Atom(*bounds(value))
        self._rows[name], self._stored[name] = self._row(value), value
        return name.form()

    def _row(self, value: Value) -> Matrix:
        row: Matrix = np.zeros_like(self._units[0])
        for monomial, factor in self.residues.of(value).items():
            others = [atom for atom in monomial if atom not in self._slots]
            is_linear = len(others) == 1 and others[0] in self._rows and len(monomial) <= 2
            require(is_linear, "a coefficient may overflow, or is wrongly reduced")
            term = self._rows[others[0]]
            for slot in (self._slots[atom] for atom in monomial if atom in self._slots):
                is_same = np.array_equal(self.cofactors.setdefault(slot, term), term)
                require(is_same, "a slot multiplies two values")
                term = self._units[len(self._slots) + slot]
            row = (row + factor * term) % self.q
        return row

    def results(self, address: int, count: int, limits: Range) -> list[Value]:
        words = self.memory.numbers(address, self.size, count)
        values = [self.integers.signed(word, 8 * self.size) for word in words]
        for value in values:
            low, high = bounds(value)
            if isinstance(value, Form) and not limits[0] <= low <= high <= limits[1]:
                named = (
                    it * self._stored.get(atom, atom.form()) for atom, it in value.terms.items()
                )
                low, high = bounds_by_cases(sum(named) + value.constant)
            require(limits[0] <= low and high <= limits[1], f"a result may be {low} or {high}")
        return values

    def matrix(self, address: int, degree: int, limits: Range) -> Matrix:
        """Row i is what coefficient i now holds."""
        return np.array([self._row(value) for value in self.results(address, degree, limits)])

    def require_congruent(self, values: list[Value], wanted: list[Value]) -> None:
        differences = (self.residues.of(a - b) for a, b in zip(values, wanted, strict=True))
        require(not any(differences), "a slot may overflow, or is wrong")


def require_matrix(found: Matrix, wanted: Matrix, q: int) -> None:
    require(np.array_equal(found[:, : len(found)], wanted % q), "it is another linear function")


ML_DSA_Q = 8_380_417
ML_DSA_ROOTS = standard_roots(1753, 256, ML_DSA_Q)
BELOW_Q, BELOW_10_Q = within(ML_DSA_Q - 1), within(10 * ML_DSA_Q - 1)


def prove_ml_dsa_ntt(code: Code, backend: str) -> None:
    run = Run(code, backend, ML_DSA_Q, 4)
    poly = run.polynomial(256, BELOW_Q)
    run.call("ml_dsa", "ntt", poly=poly)
    require_matrix(run.matrix(poly, 256, BELOW_10_Q), powers(ML_DSA_ROOTS, 256, run.q), run.q)


def prove_ml_dsa_inverse(code: Code, backend: str, limits: Range = BELOW_Q) -> None:
    run, q = Run(code, backend, ML_DSA_Q, 4), ML_DSA_Q
    poly = run.polynomial(256, limits)
    run.call("ml_dsa", "inverse_ntt", poly=poly)
    wanted = powers([pow(root, -1, q) for root in ML_DSA_ROOTS], 256, q).T * (2**32 // 256)
    require_matrix(run.matrix(poly, 256, (0, q - 1)), wanted, q)


def prove_ml_dsa_inner_product(code: Code, backend: str, limits: Range = BELOW_Q) -> None:
    """A row has ℓ entries of the matrix and one transform, for ℓ = 4, 5 and 7."""
    for length in 5, 6, 8:
        run = Run(code, backend, ML_DSA_Q, 4)
        row = [unknown(*limits) for _ in range(256 * (length - 1))] + run.unknowns(256, BELOW_10_Q)[
            0
        ]
        vector, address = run.unknowns(256 * length, BELOW_10_Q)
        product = run.memory.allocate(1024)
        slices = {"row": (run.memory.array(row, 4), length), "vector": (address, length)}
        run.call("ml_dsa", "inner_product", **slices, product=product)
        terms = [a * b * pow(2, -32, run.q) for a, b in zip(row, vector, strict=True)]
        sums: list[Value] = [sum(terms[slot::256]) for slot in range(256)]
        run.require_congruent(run.results(product, 256, BELOW_Q), sums)


SOLMAE_Q = 12289


def solmae_tables(run: Run, degree: int) -> int:
    """The address of a set's `Tables`, which start with the first pointer to its twiddles."""
    parameters, twiddles = (
        run.machine.static(rf"Solmae{degree}\b.*{name}.*") for name in ("PARAMS", "TWIDDLES")
    )
    fields = range(parameters, parameters + 128, 4)
    return next(it for it in fields if 0 <= known(run.memory.load(it, 4), 32) - twiddles < 1 << 15)


def prove_solmae(code: Code, backend: str, degree: int, hundredths: int = 150) -> None:
    """`multiply` by what `prepare` gives is the product in the ring, whatever the slots' order."""
    q, centred, limits = SOLMAE_Q, within(SOLMAE_Q // 2), within(hundredths * SOLMAE_Q // 100)
    run = Run(code, backend, q, 2)
    poly = run.polynomial(degree, limits)
    run.call("solmae", "prepare", tables=solmae_tables(run, degree), poly=(poly, degree))
    right = run.matrix(poly, degree, centred)

    run = Run(code, backend, q, 2)
    poly, prepared = run.polynomial(degree, limits), run.factor(degree, centred)
    slices = {"poly": (poly, degree), "prepared": (prepared, degree)}
    tables = solmae_tables(run, degree)
    if isinstance(code, thumb.Library):
        # On a device this kernel reads only the twiddles, so the optimiser passes their slice.
        start, length = (known(run.memory.load(tables + it, 4), 32) for it in (0, 4))
        run.call("solmae", "multiply", twiddles=(start, length), **slices)
    else:
        run.call("solmae", "multiply", tables=tables, **slices)
    result = run.matrix(poly, degree, within(78 * q // 100))
    require(len(run.cofactors) == degree and not result[:, :degree].any(), "a slot is left out")
    left = np.array([run.cofactors[slot] for slot in range(degree)])
    require(not left[:, degree:].any(), "a product is multiplied again")

    # Slot j of each operand must be a multiple of its value at one root of X^d + 1, and the result
    # must interpolate their products.
    scales = [int(it) for it in left[:, 0] * right[:, 0] % q]
    require(all(scales), "a slot is zero")
    roots = [int(row[1]) * pow(int(row[0]), -1, q) % q for row in left]
    require(len({it for it in roots if pow(it, degree, q) == q - 1}) == degree, "a root is missing")
    for operand in left, right:
        require_matrix(operand, powers(roots, degree, q) * operand[:, :1], q)
    interpolation = powers([pow(root, -1, q) for root in roots], degree, q).T * pow(degree, -1, q)
    require_matrix(result[:, degree:] * np.array(scales) % q, interpolation, q)


@dataclass(frozen=True)
class TachyonSet:
    """A row of the table in docs/schemes/tachyon.md, and its place in `sets::RINGS`."""

    place: int
    degree: int
    q: int
    psi: int

    def ring(self, run: Run) -> int:
        return run.machine.static("RINGS") + 32 * self.place


TACHYON_SETS = {
    "l1": TachyonSet(0, 1024, 331_777, 92),
    "l3": TachyonSet(1, 1024, 268_369_921, 326_097),
    "l5": TachyonSet(2, 2048, 2_056_193, 55),
    "paper-128": TachyonSet(3, 256, 134_215_681, 765_483),
    "paper-192": TachyonSet(4, 256, 1_073_479_681, 7_739_825),
    "paper-256": TachyonSet(5, 256, 2_147_483_137, 906_224),
}
ANY_WORD = (-(1 << 31), (1 << 31) - 1)


def prove_tachyon_transform(code: Code, backend: str, name: str, bound: int = 1 << 18) -> None:
    ring = TACHYON_SETS[name]
    run, q = Run(code, backend, ring.q, 4), ring.q
    poly = run.polynomial(ring.degree, within(bound))
    run.call("tachyon", "transform", ring=ring.ring(run), polynomial=(poly, ring.degree))
    wanted = powers(standard_roots(ring.psi, ring.degree, q), ring.degree, q)
    require_matrix(run.matrix(poly, ring.degree, ANY_WORD), wanted, q)


def prove_tachyon_multiply_add(code: Code, backend: str, name: str) -> None:
    ring = TACHYON_SETS[name]
    q = ring.q
    run, reduced = Run(code, backend, q, 4), (0, q - 1)
    operands = [run.unknowns(ring.degree, it) for it in (within(q - 1), ANY_WORD, reduced)]
    names = "factors", "slots", "sums"
    slices = {name: (it[1], ring.degree) for name, it in zip(names, operands, strict=True)}
    run.call("tachyon", "multiply_add", ring=ring.ring(run), **slices)
    columns = zip(*(values for values, _ in operands), strict=True)
    sums = [total + factor * slot * pow(2, -32, q) for factor, slot, total in columns]
    run.require_congruent(run.results(operands[2][1], ring.degree, reduced), sums)
