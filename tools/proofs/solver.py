"""Asks z3 about the atoms of a run, as linear constraints on integers.

A product of atoms is only an unknown within its bounds. That allows more cases than exist, so
what z3 finds impossible is impossible.
"""

from typing import Any

import z3  # type: ignore[import-untyped, import-not-found, unused-ignore]

from forms import Atom, Form, Value

# A limit on work, and not on time, so that a busy machine gives the same answer.
WORK_LIMIT = 20_000_000


class Solver:
    def __init__(self, assumptions: list[Value]) -> None:
        self._solver = z3.SolverFor("QF_LIA")
        self._solver.set(rlimit=WORK_LIMIT)
        self._variables: dict[Atom, Any] = {}
        for zero in assumptions:
            self._solver.add(self._term(zero) == 0)

    def _term(self, value: Value) -> Any:
        if not isinstance(value, Form):
            return z3.IntVal(value)
        return (
            z3.Sum([it * self._variable(atom) for atom, it in value.terms.items()]) + value.constant
        )

    def _variable(self, atom: Atom) -> Any:
        if atom not in self._variables:
            variable = self._variables[atom] = z3.FreshInt()
            self._solver.add(atom.low <= variable, variable <= atom.high)
            if atom.quotient:
                self._solver.add(variable * atom.quotient[1] == self._term(atom.quotient[0]))
            if atom.remainder:
                value, modulus = atom.remainder
                self._solver.add(variable == self._term(value) - modulus * z3.FreshInt())
        return self._variables[atom]

    def is_within(self, value: Value, low: int, high: int) -> bool:
        term = self._term(value)
        return bool(self._solver.check(z3.Or(term < low, term > high)) == z3.unsat)
