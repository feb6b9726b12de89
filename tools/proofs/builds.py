"""Builds the code that the proofs are about."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

import llvm
import thumb
from wave_law import Tables

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / "target/proofs"
# ML-DSA's `std` would add only libcrux's signer, which is slow to build.
FEATURES = {
    "ed25519": ["testing"],
    "ml-dsa": ["alloc"],
    "proofs": [],
    "solmae": ["std"],
    "tachyon": ["std", "testing"],
}


@cache
def cortex_m4() -> thumb.Library:
    """The C library for devices, as its Makefile builds it."""
    target = f"CARGO_TARGET_DIR={ROOT / 'target'}"
    subprocess.check_call(["make", "-s", "-C", ROOT / "bindings/c", "cortex-m4", target])
    TARGET.mkdir(exist_ok=True)
    return thumb.Library(ROOT / "target/thumbv7em-none-eabihf/device/libpetrel.a", TARGET)


@cache
def _host_files() -> list[Path]:
    command = ["cargo", "build", "--quiet", "--locked", "--release", "--no-default-features"]
    command += [f"--target-dir={TARGET}", "--message-format=json-render-diagnostics"]
    for crate, features in FEATURES.items():
        command += [f"--package=petrel-{crate}", *(f"-Fpetrel-{crate}/{it}" for it in features)]
    environment = os.environ | {"RUSTFLAGS": "--emit=llvm-ir"}
    messages = subprocess.check_output(command, cwd=ROOT, env=environment).splitlines()
    return [Path(name) for it in messages for name in json.loads(it).get("filenames", [])]


@cache
def x86(crate: str) -> llvm.Module:
    """A crate's release build for this host, after LLVM's optimiser."""
    # Cargo names a library's metadata but not its LLVM code, which has the same hash.
    pattern = f"libpetrel_{crate.replace('-', '_')}-*.rmeta"
    (metadata,) = (it for it in _host_files() if it.match(pattern))
    return llvm.Module(metadata.with_name(metadata.stem.removeprefix("lib") + ".ll").read_text())


@cache
def wave_tables(name: str) -> Tables:
    (program,) = (it for it in _host_files() if it.name == "petrel-wave-tables")
    return Tables.parse(subprocess.check_output([program, name], text=True))
