"""The programs under test. PETREL_COMMAND names the command."""

import hashlib
import os
import re
import subprocess
from pathlib import Path

import petrel_sig

C = Path(__file__).resolve().parents[1] / "c"
VALGRIND = "valgrind", "-q", "--error-exitcode=9", "--leak-check=full"
STATUS = {
    name: int(number)
    for name, number in re.findall(
        r"#define PETREL_(?!ALLOW|DIGEST|LINKS|\w+_BYTES)(\w+) (\d+)",
        (C / "include/petrel.h").read_text(),
    )
}

# A taller tree takes too long to build, and differs only in its height. The same goes for Wave at
# levels 3 and 5, whose public keys alone are over 6 MB.
SCHEMES = [
    scheme.name
    for scheme in petrel_sig.schemes()
    if (scheme.signatures_per_key or 0) <= 1024 and scheme.public_key_bytes < 6_000_000
]


def attempt(*arguments):
    return subprocess.run(arguments, check=False, capture_output=True, text=True, timeout=300)


def run(*arguments):
    result = attempt(*arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def command(*arguments):
    return os.environ["PETREL_COMMAND"], "--allow-insecure", *arguments


def petrel(*arguments):
    return run(*command(*arguments))


def keygen(scheme, name="a"):
    petrel("keygen", "--scheme", scheme, "--no-passphrase", "-o", name)


def export(form, scheme, precomputed):
    """Writes a.key, and a device's key for it as `exported`. Returns the verifier's C name."""
    keygen(scheme)
    source = ["a.pub"]
    if precomputed:
        petrel("key", "precompute", "a.pub", "--no-passphrase", "-o", "a.vk")
        source = ["--secret", "a.vk"]
    petrel("key", "export", "--format", form, *source, "-o", "exported")
    return verifier_of(scheme) + "_precomputed" * precomputed


def verifier_of(name):
    (scheme,) = (scheme for scheme in petrel_sig.schemes() if scheme.name == name)
    prefix = "petrel_insecure_" if scheme.status == "insecure" else "petrel_"
    return prefix + name.removesuffix("+ed25519").replace("-", "_")


def flipped(path, position):
    """A copy of the file with one bit changed."""
    changed = bytearray(Path(path).read_bytes())
    changed[position] ^= 1
    copy = Path(f"{path}.flipped")
    copy.write_bytes(changed)
    return copy


def forged(path):
    """A copy of a binary signature file with a bit of its signature changed, and a true checksum."""
    copy = flipped(path, -300)
    framed = copy.read_bytes()[:-8]
    copy.write_bytes(framed + hashlib.sha256(framed).digest()[:8])
    return copy
