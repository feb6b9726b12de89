"""Holds the plain verifier to the vectors, and docs/spec/verifying.md to its example."""

from __future__ import annotations

import re
import unittest
from pathlib import Path

import cases
from verifier import keys, solmae, trust
from verifier.container import Refused
from verifier.policy import Policy
from verifier.statements import read_statements
from verifier.verify import verify_directory, verify_file

HERE = Path(__file__).resolve().parent


def result_of(case: cases.Case, folder: Path) -> int | None:
    if case.fields["type"] == "raw":
        key = keys.raw_key(case.fields["scheme"].encode(), case["key"])
        keys.verify_raw(key, case["message"], case["signature"])
        return None
    trusted = case.each("keys") if "keys" in case.fields else [case["trust_file"]]
    policy = Policy(**case.policy)
    if case.fields["type"] == "file":
        return verify_file(trusted, policy, case["signature"], case["content"], case.own_name)
    return verify_directory(trusted, policy, case["manifest"], case.write_directory(folder))


def judge(case: cases.Case, folder: Path) -> tuple[str, int | None]:
    if case.fields["type"] == "update":
        held, is_sound = trust.update(trust.read_trust(case["trust_file"]), case.each("updates"))
        return "Valid" if is_sound else "Refused", held.version
    try:
        return "Valid", result_of(case, folder)
    except Refused:
        return "Refused", None


def without_cause(verdict: str) -> str:
    """The manual does not say which cause to name."""
    return verdict if verdict == "Valid" else "Refused"


class Conformance(unittest.TestCase):
    def test_each_vector_of_its_schemes_gets_its_verdict(self) -> None:
        cases.run(judge, cases.NEEDS - {"context"}, 750, keys.SCHEMES.__contains__, without_cause)

    def test_the_worked_example_is_true(self) -> None:
        names = "alice.pub", "hello.txt", "hello.txt.pqsig"
        key_file, content, file = ((HERE / "example" / name).read_bytes() for name in names)
        self.assertEqual(verify_file([key_file], Policy(at=0), file, content, "hello.txt"), 7)
        (key,), (statement,) = keys.read_keys(key_file), read_statements(file)
        signed, signature = key.signed_bytes(statement.message), statement.signature[64:]
        text = (HERE.parent / "docs/spec/verifying.md").read_text()
        page = text.partition("## A worked example")[2]

        def spelled(pattern: str) -> bytes:
            return bytes.fromhex("".join(re.findall(pattern, page, re.MULTILINE)))

        self.assertEqual(spelled(r"\| `([0-9a-f ]+)` \|$"), statement.message)
        self.assertEqual(spelled(r"^    ([0-9a-f ]+)$"), signed)
        h = solmae.decode_key(key.post_quantum)
        s1 = solmae.decode_s1(code := solmae.bits(signature[41:]))
        assert h and s1
        c = solmae.hash_to_point(signature[1:41] + signed)
        s2 = [solmae.centred(x + y) for x, y in zip(c, solmae.multiply(h, s1))]
        rows = {"h": h, "s1": s1, "c": c, "s2": s2}.items()
        for fact in [
            f"`{key.scheme.decode()}`, {len(key.classical)} bytes of Ed25519 and {len(key.post_quantum)} of",
            f"length {statement.length}, counter {statement.counter},",
            f"these {len(signed)} bytes",
            f"The other {len(signature)} are",
            f"`{signature[0]:x}`,",
            f"starts `{signature[41:44].hex(' ')}`",
            f"`{code[0]} {code[1:8]} {code[8:10]}`, are +({s1[0] - 128} + 128)",
            *(f"| {name} | {', '.join(map(str, poly[:4]))} |" for name, poly in rows),
            f"The squared norm is {sum(x * x for x in s1 + s2):,},",
        ]:
            self.assertIn(fact, page)


if __name__ == "__main__":
    unittest.main()
