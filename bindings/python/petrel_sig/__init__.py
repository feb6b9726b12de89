"""Post-quantum signatures for files, releases and firmware. This code is unaudited.

>>> key = SigningKey.generate("solmae-512")
>>> signature = key.sign(b"data")
>>> key.public_key().verify(signature, b"data")
>>> key.public_key().verify_batch([(signature, b"data"), (signature, b"other")])
[True, False]
"""

from ._exceptions import (
    BadState,
    ContentChanged,
    CounterTooLow,
    InsecureScheme,
    InvalidSignature,
    KeyExhausted,
    Malformed,
    PassphraseRequired,
    PetrelError,
    TooFewSigners,
    UnknownScheme,
    UnknownSigner,
    Unsupported,
    WrongName,
    WrongPassphrase,
    WrongPurpose,
)
from ._native import (
    PrecomputedKey,
    PublicKey,
    SigningKey,
    VerifyingKey,
    schemes,
    verify_file,
    verify_statement,
)
from ._records import Scheme, Statement

__all__ = [
    "BadState",
    "ContentChanged",
    "CounterTooLow",
    "InsecureScheme",
    "InvalidSignature",
    "KeyExhausted",
    "Malformed",
    "PassphraseRequired",
    "PetrelError",
    "PrecomputedKey",
    "PublicKey",
    "Scheme",
    "SigningKey",
    "Statement",
    "TooFewSigners",
    "UnknownScheme",
    "UnknownSigner",
    "Unsupported",
    "VerifyingKey",
    "WrongName",
    "WrongPassphrase",
    "WrongPurpose",
    "schemes",
    "verify_file",
    "verify_statement",
]

# Tracebacks and pickles name the public module, so that the private ones may move.
for _name in __all__:
    if globals()[_name].__module__ != __name__:
        globals()[_name].__module__ = __name__
