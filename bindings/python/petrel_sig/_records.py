"""What the package reports. Later releases may add fields."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Scheme:
    """A signature scheme with its parameters."""

    name: str
    status: str
    """One of "standard", "research" and "insecure"."""
    public_key_bytes: int
    signature_bytes: int
    """The greatest length, where it varies."""
    signatures_per_key: int | None
    """None unless the scheme is stateful."""


@dataclass(frozen=True)
class Statement:
    """What a trusted key signed about the content."""

    scheme: str
    fingerprint: str
    name: bytes
    """Any bytes: escape them before showing them."""
    purpose: str
    comment: str
    counter: int
    time: int
    """Seconds since 1970 UTC, by the signer's clock."""
    owner: str | None = None
    """Only a trust file names one."""
    project: str | None = None
    """The project whose trust file it was signed under. Escape it before showing it."""


@dataclass(frozen=True)
class Quorum:
    """Who has signed under a trust file, by owner."""

    signed: list[str]
    needed: int
    """How many more must sign."""
    could_sign: list[str]


@dataclass(frozen=True)
class Release:
    """What a co-signer is asked to vouch for."""

    statements: list[Statement]
    """Those that verify under the trust file. They agree on the next three fields."""
    name: bytes
    purpose: str
    counter: int
    digest_algorithm: str
    digest: bytes
    """Of the file, or of a manifest's list. The same goes for the length."""
    length: int
    listing: str | None
    """A manifest's list, as lines that are safe to show."""


class Verified(list[Statement]):
    """The statements that counted, one a signer."""

    counter: int
    """The agreed counter, to keep as the next min_counter: for a threshold of K, the K-th highest."""


class Verdicts(list[bool]):
    """One verdict for each item of a batch. The list is true if it has some, and all are true."""

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)
