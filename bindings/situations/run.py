"""Holds one front end to table.py. PETREL_COMMAND names the command.

    run.py command
    run.py rust|c|python|js DRIVER...

A driver takes one of these calls as its arguments, and makes it with no optional argument:

    verify-file TRUST FILE          verify-bytes TRUST FILE     verify-directory TRUST DIR MANIFEST
    update TRUST NEXT...            sign-file KEY FILE          sign-directory KEY DIR MANIFEST
    sign-under KEY FILE TRUST       cosign KEY SIGNATURE TRUST  verify-download TRUST FILE MANIFEST
    install TRUST FILE MANIFEST NEXT...     an updater's three calls, with the counter file `seen`

It prints `Valid` and any agreed counter, or the kind of its error and the message.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from table import COMMON, SITUATIONS, Situation

# The calls that a library does not have.
LACKS: dict[str, set[str]] = {
    "command": set(),
    "rust": set(),
    "c": {"sign-directory"},
    "python": set(),
    "js": {
        "verify-directory",
        "verify-download",
        "install",
        "sign-file",
        "sign-directory",
        "sign-under",
        "cosign",
    },
}
COMMAND_LINES = {
    "verify-file": "petrel verify --json -p $1 $2",
    "verify-bytes": "petrel verify --json -p $1 -s $2.pqsig - <$2",
    "verify-directory": "petrel manifest verify --json -p $1 $2 -s $3",
    "update": 'petrel trust update "$@"',
    "sign-file": "petrel sign -k $1 $2",
    "sign-directory": "petrel manifest sign -k $1 $2 -o $3",
    "sign-under": "petrel sign -k $1 $2 -p $3",
    "cosign": "petrel cosign -k $1 $2 -p $3 --yes",
    "verify-download": "petrel verify --json -p $1 $2 -s $3",
    "install": """petrel trust update -q $1 "${@:4}" &&
        petrel verify --json -p $1 $2 -s $3 --counter-file seen""",
}
# Every other refusal has the exit code 1.
EXIT_CODES = {"Valid": 0, "Argument": 2, "Malformed": 3, "Io": 3, "NotASigner": 4}
# C and Python have no kind of their own for a key that would not count.
SPELLINGS = {(front_end, "NotASigner"): "UnknownSigner" for front_end in ("c", "python")}


def execute(folder: str, *words: str) -> subprocess.CompletedProcess[str]:
    programs = f"{Path(os.environ['PETREL_COMMAND']).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        words,
        cwd=folder,
        env={**os.environ, "PATH": programs, "XDG_STATE_HOME": folder},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def ask_command(folder: str, call: str) -> tuple[str, str]:
    """The exit code, and the agreed counter or the refusal."""
    verb, *paths = call.split()
    result = execute(folder, "bash", "-c", COMMAND_LINES[verb], "bash", *paths)
    if result.returncode != 0:
        return str(result.returncode), result.stderr
    if not verb.startswith(("verify", "install")):
        return "0", ""
    verdict = json.loads(result.stdout)
    return "0", str((verdict if verb == "verify-directory" else verdict[0])["counter"])


def ask_driver(folder: str, call: str, driver: list[str]) -> tuple[str, str]:
    """The verdict, and the agreed counter or the refusal."""
    result = execute(folder, *driver, *call.split())
    if result.returncode != 0:
        return "a failure of the driver", result.stderr
    verdict, _, said = result.stdout.strip().partition(" ")
    return verdict, said


def fault_in(situation: Situation, front_end: str, driver: list[str]) -> str | None:
    with TemporaryDirectory() as folder:
        setup = execute(folder, "bash", "-ec", COMMON + situation.setup)
        if setup.returncode != 0:
            return f"its setup failed: {setup.stderr}"
        if driver:
            expected = SPELLINGS.get((front_end, situation.verdict), situation.verdict)
            verdict, said = ask_driver(folder, situation.call, driver)
        else:
            expected = str(EXIT_CODES.get(situation.verdict, 1))
            verdict, said = ask_command(folder, situation.call)
        is_said = said == situation.says if situation.verdict == "Valid" else situation.says in said
        if verdict != expected or not is_said:
            return f"{verdict} {said!r}, and not {expected} {situation.says!r}"
        if execute(folder, "bash", "-ec", situation.afterwards).returncode != 0:
            return f"this failed afterwards: {situation.afterwards}"
    return None


def main(front_end: str, *driver: str) -> int:
    situations = [
        situation
        for situation in SITUATIONS
        if situation.call.split()[0] not in LACKS[front_end]
        and not (situation.needs_paths and front_end == "js")
    ]
    faults = [
        (it.title, fault) for it in situations if (fault := fault_in(it, front_end, list(driver)))
    ]
    for title, fault in faults:
        print(f"{title}: {fault}")
    print(f"{front_end}: {len(situations) - len(faults)} of {len(situations)} situations are right")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
