"""The programs under test. PETREL names the command, and PETREL_LIBRARY the host's libpetrel.a."""

import os
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent
HOOK = TESTS.parent / "petrel_hook.c"
SLOT_BYTES = 0x4000


def attempt(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, check=False, capture_output=True, text=True, timeout=300)


def run(*words: str | Path) -> str:
    result = attempt(*words)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def petrel(line: str, code: int = 0) -> str:
    """Runs the command, which must exit with `code`, and gives all that it printed."""
    result = attempt(os.environ["PETREL"], *line.split())
    assert result.returncode == code, result.stdout + result.stderr
    return result.stdout + result.stderr


def imgtool(line: str) -> str:
    return run(sys.executable, "-m", "imgtool.main", *line.split())


def make_image(output: str, options: str = "", slot_bytes: int = SLOT_BYTES) -> bytes:
    common = f"--header-size 0x20 --pad-header --version 1.2.3 --slot-size {slot_bytes} --align 8"
    imgtool(f"sign {common} {options} app {output}")
    return Path(output).read_bytes()


def sign(image: str = "in.bin", key: str = "a", options: str = "") -> bytes:
    petrel(f"image sign -k {key}.key {image} -o out.bin {options}")
    return Path("out.bin").read_bytes()


def compile_program(output: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Builds these sources against the mock headers and the library."""
    strict = "-std=c11 -Wall -Wextra -Wpedantic -Werror -fsanitize=address,undefined"
    return attempt(
        "cc",
        *strict.split(),
        "-fno-sanitize-recover=all",
        *(f"-I{path}" for path in (TESTS / "mock", TESTS.parents[2] / "bindings/c/include")),
        *arguments,
        os.environ["PETREL_LIBRARY"],
        "-Wl,--gc-sections",
        "-lm",
        "-o",
        output,
    )


def compile_hook(output: Path, keys: Path, *settings: str) -> subprocess.CompletedProcess[str]:
    """Builds the mock loader around the hook, with the petrel_key.h in `keys`."""
    macros = (f"-D{setting}" for setting in settings)
    return compile_program(output, *macros, f"-I{keys}", HOOK, TESTS / "mock/loader.c")
