"""The features without a target, each at sizes that are ten times apart."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable
from functools import partial

import petrel_sig
from petrel_sig import PublicKey, SigningKey, TrustFile

from whole_jobs.inputs import (
    checking,
    cosignatures,
    file_of,
    image_of,
    listing,
    project_file,
    public_keys,
    signed_files,
    tree_of,
    trust_new,
    trust_of,
    verifying,
)
from whole_jobs.measuring import BUILT, MB, Results, Work, call, growth, petrel

BYTES = [MB // 10, MB, 10 * MB, 100 * MB]
FILES = [100, 1000, 10_000]
ENTRIES = [1000, 10_000, 100_000]
KEYS = [10, 100, 1000]
SIGNERS = [3, 30]


def sizes_command() -> Results:
    def on_file(line: str) -> Callable[[int], Work]:
        return lambda size: petrel(line.replace("@", file_of(size)))

    def on_image(line: str) -> Callable[[int], Work]:
        return lambda size: petrel(line.replace("@", image_of(size)))

    def from_pipe(size: int) -> Work:
        return petrel(f"verify -p a.pub - -s {file_of(size)}.pqsig", source=file_of(size))

    def under_keys(count: int) -> Work:
        return petrel(f"verify {file_of(1000)}", *(f"-p{name}" for name in public_keys(count)))

    def threshold(count: int) -> Work:
        keys = [f"-p{name.replace('.pqsig', '.pub')}" for name in cosignatures(count)]
        return petrel(f"verify {file_of(1000)} -s merged-{count} --threshold {count}", *keys)

    for label, line in [
        ("sign", "sign -k a.key @"),
        ("verify", "verify -p a.pub @"),
        ("sign, SHA-512", "sign -k a.key @ --digest sha512 -o -"),
        ("sign --raw", "sign -k a.key @ --raw"),
        ("verify --raw", "verify -p a.pub @ --raw"),
        ("request", "request @ -o -"),
    ]:
        yield growth(f"{label}, bytes", on_file(line), BYTES)
    yield growth("verify a pipe, bytes", from_pipe, BYTES)
    yield growth("image sign, bytes", on_image("image sign -k a.key @ -o -"), BYTES)
    yield growth("image verify, bytes", on_image("image verify -p a.pub @.signed"), BYTES)
    yield growth("sign, files", lambda n: petrel("sign -k a.key", *signed_files(n)), FILES)
    yield growth("verify, files", lambda n: petrel("verify -p a.pub", *signed_files(n)), FILES)
    yield growth("manifest sign, entries", lambda n: listing(tree_of(n)), ENTRIES)
    yield growth("manifest verify, entries", lambda n: checking(tree_of(n)), ENTRIES)
    yield growth("verify, key files", under_keys, KEYS)
    yield growth("verify, trusted keys", lambda n: verifying(project_file(), trust_of(n)), KEYS)
    yield growth("trust new, keys", lambda n: trust_new("new.trust", public_keys(n)), KEYS)
    yield growth("trust edit, keys", lambda n: petrel(f"trust edit {trust_of(n)} -o -"), KEYS)
    yield growth("merge, signers", lambda n: petrel("merge -o -", *cosignatures(n)), SIGNERS)
    yield growth("verify, signers", threshold, SIGNERS)


def sizes_python() -> Results:
    key = SigningKey.load("a.key")
    public = key.public_key()

    def in_memory(size: int) -> Work:
        data = os.urandom(size)
        signature = key.sign_statement(data)
        return call(partial(petrel_sig.verify_statement, signature, data, keys=[public]))

    def verify_file(size: int, count: int = 1) -> Work:
        keys = [PublicKey.load(name) for name in public_keys(count)]
        return call(partial(petrel_sig.verify_file, file_of(size), keys=keys))

    def directory(function: Callable[[str, str], object]) -> Callable[[int], Work]:
        return lambda n: call(partial(function, tree_of(n), f"{tree_of(n)}.manifest"))

    def batch(count: int) -> Work:
        messages = [os.urandom(32) for _ in range(count)]
        return call(partial(public.verify_batch, [(key.sign(data), data) for data in messages]))

    verify_directory = partial(petrel_sig.verify_directory, keys=[public])
    yield growth("sign_file, bytes", lambda n: call(partial(key.sign_file, file_of(n))), BYTES)
    yield growth("verify_file, bytes", verify_file, BYTES)
    yield growth("verify_statement, bytes", in_memory, BYTES)
    yield growth("sign_directory, entries", directory(key.sign_directory), ENTRIES)
    yield growth("verify_directory, entries", directory(verify_directory), ENTRIES)
    yield growth("verify_batch, signatures", batch, FILES)
    yield growth("verify_file, keys", partial(verify_file, 1000), KEYS)
    yield growth("TrustFile.load, keys", lambda n: call(partial(TrustFile.load, trust_of(n))), KEYS)


def sizes_c() -> Results:
    library = ctypes.CDLL(str(BUILT / "libpetrel.so"))
    library.petrel_last_error.restype = ctypes.c_char_p

    def c(name: str, *arguments: object) -> None:
        encoded = (it.encode() if isinstance(it, str) else it for it in arguments)
        if library[f"petrel_{name}"](*encoded):
            sys.exit(f"petrel_{name}: {library.petrel_last_error().decode()}")

    def handle(name: str, *arguments: object) -> ctypes.c_void_p:
        pointer = ctypes.c_void_p()
        c(name, *arguments, 0, ctypes.byref(pointer))
        return pointer

    key, trust = handle("signing_key_load", "a.key", None), handle("trust_load", "a.pub")
    counter = ctypes.byref(ctypes.c_uint64())

    def sign_file(size: int) -> Work:
        return call(partial(c, "sign_file", key, file_of(size), None, None))

    def check_file(name: str, keys: ctypes.c_void_p = trust) -> Work:
        return call(partial(c, "trust_check_file", keys, name, None, None, counter))

    def in_memory(size: int) -> Work:
        data = os.urandom(size)
        signature = SigningKey.load("a.key").sign_statement(data)
        buffers = data, ctypes.c_size_t(size), signature, ctypes.c_size_t(len(signature))
        return call(partial(c, "trust_check", trust, *buffers, None, counter))

    def directory(count: int) -> Work:
        names = tree_of(count), f"{tree_of(count)}.manifest"
        return call(partial(c, "trust_check_directory", trust, *names, None, counter))

    def load(count: int) -> Work:
        name = trust_of(count)
        return call(lambda: library.petrel_trust_free(handle("trust_load", name)))

    def under_keys(count: int) -> Work:
        return check_file(project_file(), handle("trust_load", trust_of(count)))

    yield growth("sign_file, bytes", sign_file, BYTES)
    yield growth("trust_check_file, bytes", lambda size: check_file(file_of(size)), BYTES)
    yield growth("trust_check, bytes", in_memory, BYTES)
    yield growth("trust_check_directory, entries", directory, ENTRIES)
    yield growth("trust_check_file, keys", under_keys, KEYS)
    yield growth("trust_load, keys", load, KEYS)


JOBS = [sizes_command, sizes_python, sizes_c]
