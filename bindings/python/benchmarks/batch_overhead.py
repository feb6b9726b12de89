"""Measures what Python adds to Rust's time for a signature in a batch.

Run it where petrel_sig is installed from this checkout; it builds the Rust side with cargo. The two
take turns on one core over the same items, and the fastest round of each counts. Empty signatures
are refused at once, so their row shows the binding's cost with little noise. The status is 1 if a
row adds a microsecond or more.
"""

from __future__ import annotations

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from petrel_sig import PublicKey, SigningKey

BINDINGS = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", BINDINGS.parent / "target")).absolute()
SCHEMES = "solmae-512", "solmae-512+ed25519", "tachyon-l1", "ml-dsa-44", "wavelet-128"
ITEMS = 1024
ROUNDS = 101


def measure(key: PublicKey, items: list[tuple[bytes, bytes]]) -> list[tuple[float, float]]:
    """Microseconds a signature in Rust and in Python, for each round."""
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        key.save(Path(folder, "key"))
        Path(folder, "items").write_text("".join(f"{a.hex()} {b.hex()}\n" for a, b in items))
        command = [str(TARGET / "release/examples/time_batch"), "key", "items"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, bufsize=0) as rust:
            assert rust.stdin and rust.stdout
            for _ in range(ROUNDS):
                rust.stdin.write(b"\n")
                in_rust, valid = map(int, rust.stdout.readline().split())
                start = time.perf_counter_ns()
                verdicts = key.verify_batch(items)
                in_python = time.perf_counter_ns() - start
                assert valid == sum(verdicts) == sum(bool(signature) for signature, _ in items)
                rounds.append((in_rust / 1000 / len(items), in_python / 1000 / len(items)))
    return rounds


def report(name: str, rounds: list[tuple[float, float]]) -> float:
    rust, python = min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)
    added = python - rust
    print(f"{name:20} {rust:9.2f} {python:9.2f} {added:9.2f}", flush=True)
    return added


def main() -> int:
    build = "cargo build --locked --release --example time_batch --target-dir"
    subprocess.run([*build.split(), str(TARGET)], cwd=BINDINGS, check=True)
    if sys.platform == "linux":
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    messages = [random.Random(seed).randbytes(64) for seed in range(ITEMS)]

    print(f"{'µs a signature':20} {'Rust':>9} {'Python':>9} {'added':>9}")
    empty = [(b"", message) for message in messages]
    added = [
        report("empty signatures", measure(SigningKey.generate(SCHEMES[0]).public_key(), empty))
    ]
    for scheme in SCHEMES:
        key = SigningKey.generate(scheme)
        items = [(key.sign(message), message) for message in messages]
        added.append(report(scheme, measure(key.public_key(), items)))
    return int(max(added) >= 1)


if __name__ == "__main__":
    sys.exit(main())
