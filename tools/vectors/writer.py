"""One file of vectors, in the schema of conformance/README.md."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any

VALID, INVALID, MALFORMED = "Valid", "InvalidSignature", "Malformed"
CONTENT = b"a release\n"
NOW = 1_800_000_000
LAST_COUNTER = 2**64 - 1
# A shorter string is always spelled out, and so is a shorter run in a longer one.
LONG_STRING, LONG_RUN = 1500, 400


def common_start(a: bytes, b: bytes) -> int:
    return bisect_left(range(min(len(a), len(b))), True, key=lambda at: a[: at + 1] != b[: at + 1])


def literal(data: bytes) -> object:
    text = data.decode("utf-8", "replace")
    return (
        {"text": text} if text and not re.search("[\0-\x08\x0e-\x1f\ufffd]", text) else data.hex()
    )


class Vectors:
    def __init__(self, *schemes: str, slow: bool = False) -> None:
        self.schemes, self.slow = schemes, slow
        self.shared: dict[str, bytes] = {}
        self.written_shared: dict[str, object] = {}
        self.cases: dict[str, dict[str, object]] = {}

    def share(self, name: str, data: bytes, written: object = None) -> bytes:
        """Lets later cases refer to `data`, or to its two ends."""
        self.shared[name], self.written_shared[name] = data, written or literal(data)
        return data

    def pieces(self, data: bytes) -> list[object]:
        for name, whole in self.shared.items():
            if whole in data:
                before, _, after = data.partition(whole)
                return [*self.pieces(before), {"shared": name}, *self.pieces(after)]
        for name, whole in self.shared.items() if len(data) >= LONG_STRING else ():
            if (start := common_start(data, whole)) >= LONG_RUN:
                end = min(common_start(data[::-1], whole[::-1]), len(data) - start)
                tail = [{"shared": name, "start": len(whole) - end}] if end >= LONG_RUN else []
                middle = data[start : len(data) - end * len(tail)]
                return [{"shared": name, "end": start}, *self.pieces(middle), *tail]
            if (end := common_start(data[::-1], whole[::-1])) >= LONG_RUN:
                return [*self.pieces(data[:-end]), {"shared": name, "start": len(whole) - end}]
        return [literal(data)] if data else []

    def written(self, value: object) -> object:
        if isinstance(value, bytes):
            pieces = self.pieces(value) or [""]
            return pieces if len(pieces) > 1 else pieces[0]
        if isinstance(value, dict):
            return {name: self.written(it) for name, it in value.items() if it is not None}
        return [self.written(it) for it in value] if isinstance(value, list) else value

    def add(
        self, title: str, verdict: str, kind: str, result: int | None, **fields: object
    ) -> None:
        assert title not in self.cases and (
            result is None or verdict == VALID or kind == "update"
        ), title
        stated = None if result is None else str(result)
        self.cases[title] = {
            "name": title,
            "type": kind,
            "verdict": verdict,
            "result": stated,
            **fields,
        }

    def raw(
        self,
        title: str,
        verdict: str,
        scheme: str,
        key: bytes,
        message: bytes,
        signature: bytes,
        context: bytes | None = None,
    ) -> None:
        needs = ["context"] if context else None
        self.add(
            f"{scheme}: {title}",
            verdict,
            "raw",
            None,
            needs=needs,
            scheme=scheme,
            key=key,
            message=message,
            context=context,
            signature=signature,
        )

    def statements(
        self,
        title: str,
        verdict: str,
        kind: str,
        trusted: bytes | Sequence[bytes],
        inputs: dict[str, object],
        result: int | None = None,
        needs: str | None = None,
        own_name: str | None = "app",
        **rules: Any,
    ) -> None:
        """`trusted` is a trust file, or a list of key files."""
        if "min_counter" in rules:
            rules["min_counter"] = str(rules["min_counter"])
        self.add(
            title,
            verdict,
            kind,
            result,
            needs=needs and [needs],
            own_name=own_name,
            policy={"at": NOW, **rules},
            **{"trust_file" if isinstance(trusted, bytes) else "keys": trusted},
            **inputs,
        )

    def file(
        self,
        title: str,
        verdict: str,
        trusted: bytes | Sequence[bytes],
        signature: bytes,
        content: bytes = CONTENT,
        **options: Any,
    ) -> None:
        self.statements(
            title, verdict, "file", trusted, {"content": content, "signature": signature}, **options
        )

    def save(self, path: Path) -> None:
        cases = [self.written(case) for case in self.cases.values()]
        file = {
            "schemes": self.schemes,
            "slow": self.slow,
            "shared": self.written_shared,
            "cases": cases,
        }
        path.write_text(json.dumps(file, indent=1) + "\n")
