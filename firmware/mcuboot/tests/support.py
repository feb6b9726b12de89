"""The programs under test. PETREL names the command, and PETREL_LIBRARY the host's libpetrel.a."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

TESTS = Path(__file__).resolve().parent
HOOK = TESTS.parent / "petrel_hook.c"
SLOT_BYTES = 0x4000
ENABLED = "MCUBOOT_IMAGE_ACCESS_HOOKS"
# Each defence that the hook requires, and the macro that waives it.
DEFENCES = {
    "MCUBOOT_VALIDATE_PRIMARY_SLOT": "PETREL_MCUBOOT_ALLOW_UNCHECKED_PRIMARY",
    "MCUBOOT_HW_ROLLBACK_PROT": "PETREL_MCUBOOT_ALLOW_ROLLBACK",
}

Hook = Callable[..., str]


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


def exported(key: str, spare: str = "") -> str:
    """A petrel_key.h with this key, and with a spare one if that is named."""
    header = petrel(f"key export --format c {key}.pub -o - -q")
    if spare:
        header += petrel(f"key export --format c --name spare_key {spare}.pub -o - -q")
    return header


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


def built(folder: Path, keys: Path, *settings: str) -> Hook:
    """Builds a hook with every defence. Calling it leaves the image in the file `slot`."""
    result = compile_hook(folder / "loader", keys, ENABLED, *DEFENCES, *settings)
    assert result.returncode == 0, result.stderr

    def verdicts(image: bytes, *mode: str, start: int = 0) -> str:
        Path("slot").write_bytes(image)
        return run(folder / "loader", "slot", str(start), *mode)

    return verdicts
