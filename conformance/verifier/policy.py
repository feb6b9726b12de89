"""Which statements count, and whether they are enough: steps 3 to 5 of docs/spec/verifying.md."""

from __future__ import annotations

import os
from dataclasses import dataclass

from .container import Refused, require
from .digests import digest
from .keys import Key
from .statements import Statement

DAY = 86_400


@dataclass(frozen=True)
class Signer:
    """A trusted key, with what a trust file says of it."""

    key: Key
    owner: str | None = None
    status: str = "active"
    last_counter: int = 2**64 - 1
    purposes: tuple[str, ...] = ()

    def may_sign(self, purpose: str) -> bool:
        return not self.purposes or purpose in self.purposes


@dataclass
class Policy:
    at: int
    purpose: str = "file"
    name: str | None = None
    """The name to require in place of the content's own."""
    any_name: bool = False
    allow_retired: bool = False
    min_counter: int = 0
    max_age: int | None = None
    threshold: int = 1
    project: str | None = None
    """The trust file's project, if there is one."""
    requires_project: bool = False
    links: str | None = None
    """For a directory: "follow" or "text"."""
    modes: bool = True
    """For a directory: whether the execute bits that its list has are checked."""


def check(statement: Statement, signer: Signer, policy: Policy, kind: int, data: bytes) -> None:
    s = statement
    require(s.scheme == signer.key.scheme, "InvalidSignature")
    require(signer.status != "revoked", "KeyRevoked")
    require(signer.key.verifies(s.message, s.signature), "InvalidSignature")
    if signer.status == "retired":
        require(policy.allow_retired and s.counter <= signer.last_counter, "KeyRetired")
    require(s.kind == kind, "WrongKind")
    if s.project:
        require(policy.project in (None, s.project), "WrongProject")
    else:
        require(not policy.requires_project, "WrongProject")
    require(s.purpose == policy.purpose and signer.may_sign(s.purpose), "WrongPurpose")
    require(policy.any_name or s.name == os.fsencode(policy.name or ""), "WrongName")
    require(s.counter >= policy.min_counter, "CounterTooLow")
    if policy.max_age is not None:
        require(policy.at - policy.max_age <= s.time <= policy.at + DAY, "Stale")
    require(s.length == len(data) and s.digest == digest(s.algorithm, data), "ContentChanged")


def distinct(signers: list[Signer]) -> int:
    """The most signers with no half and no owner in common, by trying every choice."""
    if not signers:
        return 0
    first, *rest = signers
    apart = [
        other
        for other in rest
        if not other.key.halves & first.key.halves
        and (not first.owner or other.owner != first.owner)
    ]
    with_first = 1 + distinct(apart)
    return with_first if len(apart) == len(rest) else max(with_first, distinct(rest))


def agreed_counter(
    statements: list[Statement], signers: list[Signer], policy: Policy, kind: int, data: bytes
) -> int:
    passed, causes = [], []
    for statement in statements:
        for signer in [it for it in signers if it.key.fingerprint == statement.fingerprint][:1]:
            try:
                check(statement, signer, policy, kind, data)
                passed.append((statement.counter, signer))
            except Refused as refusal:
                causes.append(str(refusal))
    for least in sorted({counter for counter, _ in passed}, reverse=True):
        if distinct([signer for counter, signer in passed if counter >= least]) >= policy.threshold:
            return least
    raise Refused("TooFewSigners" if passed else causes[0] if causes else "UnknownSigner")
