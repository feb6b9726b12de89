"""One exception for each cause. An attribute gives what was signed, in place of what a rule wanted."""

from __future__ import annotations

from collections.abc import Sequence


class PetrelWarning(UserWarning):
    """What the command would warn of, such as choosing another counter than the other signers."""


class PetrelError(Exception):
    """The base of this package's exceptions. Files raise OSError."""


class InvalidSignature(PetrelError):
    """The signature is invalid, or fails a rule that a subclass names."""


class UnknownSigner(InvalidSignature):
    """No trusted key signed it, or the key that is to sign would not count."""


class WrongProject(InvalidSignature):
    """It was signed for another project, or for none where the trust file requires one."""

    project: str | None = None


class WrongPurpose(InvalidSignature):
    """It was signed for another purpose, or for one that its key may not sign for."""

    purpose: str


class WrongName(InvalidSignature):
    """It was signed under another name, or the manifest has no one file of its name."""

    name: bytes | None = None
    """The signed name. A manifest gives none."""


class CounterTooLow(InvalidSignature):
    """Its counter is below the minimum."""

    counter: int


class ContentChanged(InvalidSignature):
    """The content is not what was signed."""

    length: int | None = None
    """The signed length of a file."""
    differences: Sequence[tuple[str, bytes]] = ()
    """For a directory: "changed", "missing", "extra", "unlisted" or "uncovered", and the path."""


class TooFewSigners(InvalidSignature):
    """Fewer distinct keys signed it than the threshold asks."""

    signers: int


class KeyRevoked(InvalidSignature):
    """A key that signed it is revoked, and too few others did."""

    fingerprint: str


class KeyRetired(InvalidSignature):
    """A key that signed it is retired, and allow_retired was not given or its counter is too high."""

    counter: int


class Stale(InvalidSignature):
    """It is older than max_age or than the trust file allows, or is dated over a day ahead."""

    time: int


class TrustExpired(InvalidSignature):
    """The trust file has expired."""

    expired: int


class BadUpdate(InvalidSignature):
    """A trust file may not take the place of the one that is held."""


class Conflict(PetrelError):
    """A new statement is about other bytes than those that it would join, or disagrees with them."""


class Malformed(PetrelError, ValueError):
    """A key or a signature file is damaged, or of another kind."""


class UnknownScheme(PetrelError, ValueError):
    """No scheme has that name."""


class InsecureScheme(PetrelError):
    """The scheme is insecure, and allow_insecure was not given."""


class Unsupported(PetrelError):
    """The scheme does not offer what was asked."""


class PassphraseRequired(PetrelError):
    """The key is encrypted, or a new passphrase is empty."""


class WrongPassphrase(PetrelError):
    """The passphrase does not open the key."""


class KeyExhausted(PetrelError):
    """A stateful key has no signature left."""


class BadState(PetrelError):
    """A stateful key's index cannot be trusted, as after a restore or a copy."""


class SignerFailed(PetrelError):
    """A linked key's program is missing, has refused or failed, or gave a wrong answer."""
