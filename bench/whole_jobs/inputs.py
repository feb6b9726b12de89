"""Inputs. Each is made once, in the working directory, and is signed by the key pair `a`."""

from __future__ import annotations

import hashlib
import os
import shutil
import struct
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from petrel_sig import SigningKey

from whole_jobs.measuring import MB, Work, petrel, process


@cache
def file_of(size: int) -> str:
    name, piece = f"file-{size}", os.urandom(min(size, MB))
    with open(name, "wb") as file:
        file.writelines(piece[: size - start] for start in range(0, size, len(piece)))
        os.fsync(file)
    petrel(f"sign -k a.key {name}")()
    return name


@cache
def minisign_of(name: str) -> Work:
    """Minisign's verification of a file."""
    minisign_signing([name])()
    return process("minisign", "-V", "-q", "-p", "minisign.pub", "-m", name)


def minisign_signing(names: Sequence[str]) -> Work:
    if not Path("minisign.key").exists():
        process("minisign", "-G", "-W", "-p", "minisign.pub", "-s", "minisign.key")()
    return process("minisign", "-S", "-s", "minisign.key", "-m", *names)


@cache
def small_files(folder: str, count: int) -> list[str]:
    """Unsigned files of 200 bytes, a thousand to a folder."""
    names = [f"{folder}/part-{n // 1000}/file-{n % 1000}.dat" for n in range(count)]
    for name in names[::1000]:
        Path(name).parent.mkdir(parents=True)
    for name in names:
        Path(name).write_bytes(os.urandom(200))
    os.sync()
    return names


@cache
def signed_files(count: int) -> list[str]:
    names = small_files(f"signed-{count}", count)
    petrel("sign -k a.key", *names)()
    return names


@cache
def tree_of(count: int) -> str:
    name = f"tree-{count}"
    small_files(name, count)
    petrel(f"manifest sign {name} -k a.key -o {name}.manifest")()
    return name


@cache
def key_pair(number: int) -> str:
    stem, key = f"keys/owner-{number}", SigningKey.generate()
    Path("keys").mkdir(exist_ok=True)
    key.save(f"{stem}.key", None)
    key.public_key().save(f"{stem}.pub")
    return stem


def public_keys(count: int) -> list[str]:
    """So many key files. The signer's comes last, where a search takes longest."""
    return [f"{key_pair(number)}.pub" for number in range(count - 1)] + ["a.pub"]


def trust_new(name: str, keys: Sequence[str]) -> Work:
    return petrel(f"trust new --name app --threshold 1 --force -o {name} -p", *keys)


@cache
def trust_of(count: int) -> str:
    trust_new(f"keys-{count}.trust", public_keys(count))()
    return f"keys-{count}.trust"


@cache
def project_file() -> str:
    """A small file that passes under every trust file here."""
    shutil.copy(file_of(1000), "release")
    petrel(f"sign -k a.key -p {trust_of(1)} --counter 1 release")()
    return "release"


@cache
def image_of(size: int) -> str:
    """An MCUboot image with the security counter 1. Its signed form has `.signed` appended."""
    name, counter = f"image-{size}", struct.pack("<HHHHI", 0x6908, 12, 0x50, 4, 1)
    hashed = struct.pack("<IIHHI16x", 0x96F3B83D, 0, 32, len(counter), size)
    hashed += os.urandom(size) + counter
    plain = struct.pack("<HHHH", 0x6907, 40, 0x10, 32) + hashlib.sha256(hashed).digest()
    Path(name).write_bytes(hashed + plain)
    petrel(f"image sign -k a.key {name} -o {name}.signed")()
    return name


@cache
def cosignatures(count: int) -> list[str]:
    names = [f"{key_pair(number)}.pqsig" for number in range(count)]
    for number, name in enumerate(names):
        petrel(f"sign -k {key_pair(number)}.key {file_of(1000)} -o {name}")()
    petrel(f"merge -o merged-{count}", *names)()
    return names


def remove(names: Sequence[str], suffix: str) -> None:
    for name in names:
        Path(name + suffix).unlink(missing_ok=True)


def verifying(name: str, keys: str = "a.pub") -> Work:
    return petrel(f"verify -p {keys} {name}")


def listing(tree: str, *flags: str) -> Work:
    return petrel(f"manifest sign {tree} -k a.key -o -", *flags)


def checking(tree: str, *flags: str) -> Work:
    return petrel(f"manifest verify {tree} -p a.pub -s {tree}.manifest", *flags)
