"""Makes one call of run.py with the Python package."""

from __future__ import annotations

import sys
from pathlib import Path

import petrel_sig
from petrel_sig import SigningKey, TrustFile, Updater


def call(verb: str, first: str, *paths: str) -> int | None:
    """The agreed counter, if the call has one."""
    if verb == "verify-file":
        return petrel_sig.verify_file(paths[0], keys=TrustFile.load(first)).counter
    if verb == "verify-bytes":
        signature, data = Path(f"{paths[0]}.pqsig").read_bytes(), Path(paths[0]).read_bytes()
        return petrel_sig.verify_statement(signature, data, keys=TrustFile.load(first)).counter
    if verb == "verify-directory":
        return petrel_sig.verify_directory(paths[0], paths[1], keys=TrustFile.load(first)).counter
    if verb == "verify-download":
        return petrel_sig.verify_file(paths[0], paths[1], keys=TrustFile.load(first)).counter
    if verb == "install":
        updater = Updater(first, "seen")
        updater.follow(paths[2:])
        return updater.verify(paths[0], paths[1]).counter
    if verb == "update":
        TrustFile.update(first, paths)
    elif verb == "sign-file":
        SigningKey.load(first).sign_file(paths[0])
    elif verb == "sign-under":
        SigningKey.load(first).sign_file(paths[0], trust=TrustFile.load(paths[1]))
    elif verb == "cosign":
        trust = TrustFile.load(paths[1])
        SigningKey.load(first).cosign(paths[0], trust=trust, approve=lambda release: True)
    else:
        SigningKey.load(first).sign_directory(paths[0], paths[1])
    return None


try:
    counter = call(*sys.argv[1:])
    print("Valid" if counter is None else f"Valid {counter}")
except petrel_sig.PetrelError as error:
    print(type(error).__name__, error)
except ValueError as error:
    print("Argument", error)
except OSError as error:
    print("Io", error)
