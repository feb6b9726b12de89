"""One exception for each cause."""


class PetrelError(Exception):
    """The base of this package's exceptions. Files raise OSError."""


class InvalidSignature(PetrelError):
    """The signature is invalid, or fails a rule that a subclass names."""


class UnknownSigner(InvalidSignature):
    """No trusted key signed it."""


class WrongPurpose(InvalidSignature):
    """It was signed for another purpose."""


class WrongName(InvalidSignature):
    """It was signed under another name."""


class CounterTooLow(InvalidSignature):
    """Its counter is below the minimum."""


class ContentChanged(InvalidSignature):
    """The content is not what was signed."""


class TooFewSigners(InvalidSignature):
    """Fewer distinct keys signed it than the threshold asks."""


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
