"""Post-quantum signatures for files, releases and firmware. This code is unaudited.

>>> key = SigningKey.generate("solmae-512")
>>> signature = key.sign(b"data")
>>> key.public_key().verify(signature, b"data")
>>> key.public_key().verify_batch([(signature, b"data"), (signature, b"other")])
[True, False]
"""

from . import _native
from ._exceptions import (
    BadState,
    BadUpdate,
    Conflict,
    ContentChanged,
    CounterTooLow,
    InsecureScheme,
    InvalidSignature,
    KeyExhausted,
    KeyRetired,
    KeyRevoked,
    Malformed,
    PassphraseRequired,
    PetrelError,
    PetrelWarning,
    SignerFailed,
    Stale,
    TooFewSigners,
    TrustExpired,
    UnknownScheme,
    UnknownSigner,
    Unsupported,
    WrongName,
    WrongPassphrase,
    WrongProject,
    WrongPurpose,
)
from ._native import (
    PrecomputedKey,
    PublicKey,
    SigningKey,
    TrustFile,
    Updater,
    VerifyingKey,
    merge_files,
    merge_signatures,
    schemes,
    verify_directory,
    verify_file,
    verify_statement,
)
from ._records import Quorum, Release, Scheme, Statement, Verdicts, Verified

__version__: str = _native.VERSION

__all__ = [
    "BadState",
    "BadUpdate",
    "Conflict",
    "ContentChanged",
    "CounterTooLow",
    "InsecureScheme",
    "InvalidSignature",
    "KeyExhausted",
    "KeyRetired",
    "KeyRevoked",
    "Malformed",
    "PassphraseRequired",
    "PetrelError",
    "PetrelWarning",
    "PrecomputedKey",
    "PublicKey",
    "Quorum",
    "Release",
    "Scheme",
    "SignerFailed",
    "SigningKey",
    "Stale",
    "Statement",
    "TooFewSigners",
    "TrustExpired",
    "TrustFile",
    "UnknownScheme",
    "UnknownSigner",
    "Unsupported",
    "Updater",
    "Verdicts",
    "Verified",
    "VerifyingKey",
    "WrongName",
    "WrongPassphrase",
    "WrongProject",
    "WrongPurpose",
    "merge_files",
    "merge_signatures",
    "schemes",
    "verify_directory",
    "verify_file",
    "verify_statement",
]

# Tracebacks and pickles name the public module, so that the private ones may move.
for _name in __all__:
    if globals()[_name].__module__ != __name__:
        globals()[_name].__module__ = __name__
