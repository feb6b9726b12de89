"""Reads the vectors for each runner that is written in Python. README.md gives the schema."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from verifier.container import Reader, bodies

VECTORS = Path(__file__).resolve().parent / "vectors"
NEEDS = {"context", "download", "key list", "utf-16"}


@cache
def key_of_seed(scheme: str, seed: str) -> bytes:
    """Only the Rust library and the command make a key from a seed."""
    with TemporaryDirectory() as folder:
        words = "keygen", "--scheme", scheme, "--seed-file", "-", "--no-passphrase", "-o", "key"
        command = [os.environ["PETREL_COMMAND"], "-q", *words]
        subprocess.run(command, input=bytes.fromhex(seed), cwd=folder, check=True)
        body = Reader(*bodies(Path(folder, "key.pub").read_bytes(), "P"))
    body.string(1)
    return body.string(4)


@dataclass
class Case:
    fields: dict[str, Any]
    shared: dict[str, Any]

    def decode(self, value: Any) -> bytes:
        if isinstance(value, str):
            return bytes.fromhex(value)
        if isinstance(value, list):
            return b"".join(map(self.decode, value))
        if "text" in value:
            return str(value["text"]).encode()
        if "shared" in value:
            return self.decode(self.shared[value["shared"]])[value.get("start") : value.get("end")]
        return key_of_seed(value["scheme"], value["seed"])

    def __getitem__(self, field: str) -> bytes:
        return self.decode(self.fields[field])

    def each(self, field: str) -> list[bytes]:
        return list(map(self.decode, self.fields[field]))

    @property
    def policy(self) -> dict[str, Any]:
        rules = self.fields["policy"]
        return {**rules, "min_counter": int(rules.get("min_counter", 0))}

    @property
    def own_name(self) -> str:
        """It is empty for bytes that are not a file."""
        return str(self.fields.get("own_name", ""))

    def write_directory(self, folder: Path) -> Path:
        top = folder / self.own_name
        top.mkdir()
        for entry in self.fields["entries"]:
            path = top / os.fsdecode(self.decode(entry["path"]))
            if "target" in entry:
                os.symlink(self.decode(entry["target"]), path)
            elif "content" in entry:
                path.write_bytes(self.decode(entry["content"]))
                path.chmod(int(entry["mode"], 8))
            else:
                path.mkdir()
        return top


def load(covers: Callable[[str], bool], offers: set[str]) -> Iterator[tuple[str, Case]]:
    for path in sorted(VECTORS.glob("*.json")):
        file = json.loads(path.read_bytes())
        if not file["slow"] and all(map(covers, file["schemes"])):
            for fields in file["cases"]:
                needs = set(fields.get("needs", ()))
                if not needs <= NEEDS:
                    raise ValueError(f"{fields['name']} needs {needs}")
                if needs <= offers:
                    yield f"{path.stem}: {fields['name']}", Case(fields, file["shared"])


def run(
    judge: Callable[[Case, Path], tuple[str, int | None]],
    offers: set[str],
    at_least: int,
    covers: Callable[[str], bool] = lambda scheme: True,
    spelling: Callable[[str], str] = str,
) -> None:
    """Holds `judge` to each case that it can run, of which there must be `at_least` so many.

    It gets an empty folder, and gives the verdict, in its own `spelling`, and the result.
    """
    count, wrong = 0, []
    for name, case in load(covers, offers):
        with TemporaryDirectory() as folder:
            verdict, result = judge(case, Path(folder))
        stated = spelling(case.fields["verdict"]), case.fields.get("result", str(result))
        if (verdict, str(result)) != stated:
            wrong.append(f"{name}: {verdict} {result}, and not {stated}")
        count += 1
    print(f"ran {count} cases")
    if wrong or count < at_least:
        raise AssertionError("\n".join([f"of {count} cases, {len(wrong)} went wrong", *wrong]))
