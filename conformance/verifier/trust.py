"""Trust files, from docs/spec/formats.md, and their updates, from docs/spec/verifying.md."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from .container import Refused, from_base64, open_container, require
from .keys import key_from_body
from .manifest import HIDDEN, signed_bytes, split_signed
from .policy import DAY, Policy, Signer, agreed_counter
from .statements import TRUST, Statement

NUMBER = "(0|[1-9][0-9]{0,19})"
TIME = "(never|[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)"
HEADING = re.compile(
    f"petrel-trust ([12])\nproject (.*)\nversion {NUMBER}\nthreshold {NUMBER}\nexpires {TIME}"
)
KEY = re.compile(
    f"key (.*?): ([0-9a-f]{{64}}) (active|revoked|retired {NUMBER})(?: for((?: [!-~]{{1,64}}){{1,32}}))?"
)
# The lines of format 2, in their order.
OPTIONS = "max-age", "min-counter", "require-project"
CHANGE = re.compile(f"(?:was|now) (?:threshold {NUMBER}|expires {TIME}|(key .*)|(.*))")
BLOCK = re.compile("-----BEGIN PETREL LISTED KEY-----\n([^-]*)-----END PETREL LISTED KEY-----\n")


@dataclass
class TrustFile:
    lines: list[str]
    project: str
    version: int
    threshold: int
    expires: int | None
    signers: list[Signer]
    statements: list[Statement]
    options: dict[str, int]
    """The value of each line of format 2 that it has."""

    def starting(self, *words: str) -> list[str]:
        return [line for line in self.lines if line.split(" ")[0] in words]


def parts(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    found = pattern.fullmatch(text)
    if not found:
        raise Refused("Malformed")
    return found.groups("")


def checked_name(name: str) -> str:
    require(1 <= len(name.encode()) <= 128 and name == name.strip())
    require(not re.search(f"[:={HIDDEN}]|[^\\S ]", name))
    return name


def seconds(time: str) -> int:
    try:
        since = int(datetime.fromisoformat(time.replace("Z", "+00:00")).timestamp())
    except ValueError:
        raise Refused("Malformed") from None
    require(since >= 0)
    return since


def read_key_line(line: str) -> tuple[str, str, str, int, tuple[str, ...]]:
    owner, fingerprint, status, last, purposes = parts(KEY, line)
    last_counter = int(last or 2**64 - 1)
    require(last_counter < 2**64)
    return (
        fingerprint,
        checked_name(owner),
        status.split()[0],
        last_counter,
        tuple(purposes.split()),
    )


def read_signer(line: str, block: str) -> Signer:
    fingerprint, owner, status, last_counter, purposes = read_key_line(line)
    body = open_container(from_base64(block.replace("\n", "")), "P")
    key = key_from_body(body, is_revoked=status == "revoked")
    require(key.fingerprint.hex() == fingerprint)
    return Signer(key, owner, status, last_counter, purposes)


def read_option(line: str) -> tuple[str, int]:
    if line == "require-project":
        return line, 1
    if line.startswith("min-counter"):
        counter = int(*parts(re.compile(f"min-counter {NUMBER}"), line))
        require(1 <= counter < 2**64)
        return "min-counter", counter
    number, unit = parts(re.compile(f"max-age {NUMBER}([ds])"), line)
    age = int(number) * (DAY if unit == "d" else 1)
    require(age < 2**64 and (unit == "d") == (age % DAY == 0))
    return "max-age", age


def check_change(line: str) -> None:
    threshold, expires, key, option = parts(CHANGE, line)
    if not (threshold or expires or key):
        read_option(option)
    require(not threshold or 1 <= int(threshold) <= 32)
    if expires not in ("", "never"):
        seconds(expires)
    if key:
        read_key_line(key)


def read_trust(file: bytes) -> TrustFile:
    everything, statements = split_signed(file)
    text, dashes, rest = signed_bytes(everything).decode().partition("\n-----")
    lines, blocks = text.split("\n"), dashes[1:] + rest
    form, project, version, threshold, expires = parts(HEADING, "\n".join(lines[:5]))
    trust = TrustFile(
        lines,
        checked_name(project),
        int(version),
        int(threshold),
        None if expires == "never" else seconds(expires),
        [],
        statements,
        {},
    )
    keys, changes = trust.starting("key"), trust.starting("was", "now")
    options = [line for word in OPTIONS for line in trust.starting(word)[:1]]
    trust.options = dict(map(read_option, options))
    require(lines[5:] == options + keys + changes and (trust.version > 1 or not changes))
    has_changed_option = any(line[4:].startswith(OPTIONS) for line in changes)
    require(form == ("2" if options or has_changed_option else "1"))
    for change in changes:
        check_change(change)
    require(1 <= trust.version < 2**64 and 1 <= trust.threshold <= 32 and len(keys) <= 1000)
    require(not BLOCK.sub("", blocks) and len(BLOCK.findall(blocks)) == len(keys))
    trust.signers = [read_signer(*pair) for pair in zip(keys, BLOCK.findall(blocks))]
    halves = [half for signer in trust.signers for half in signer.key.halves]
    require(len(halves) == len(set(halves)))
    return trust


def check_step(old: TrustFile, new: TrustFile) -> None:
    def rule(condition: bool) -> None:
        require(condition, "BadUpdate")

    rule(new.project == old.project and new.version == old.version + 1)
    owners = [signer.owner for signer in new.signers if signer.status == "active"]
    rule(len(owners) == len(set(owners)))
    revoked = [{s.key for s in trust.signers if s.status == "revoked"} for trust in (old, new)]
    rule(revoked[0] <= revoked[1])
    rule("require-project" in new.options or "require-project" not in old.options)
    before, after = (
        trust.starting("threshold", "expires", *OPTIONS, "key") for trust in (old, new)
    )
    was = [f"was {line}" for line in before if line not in after]
    now = [f"now {line}" for line in after if line not in before]
    rule(new.starting("was", "now") == was + now)
    for side in old, new:
        active = [signer for signer in side.signers if signer.status == "active"]
        policy = Policy(at=0, purpose="trust", any_name=True, threshold=side.threshold)
        try:
            agreed_counter(new.statements, active, policy, TRUST, signed_bytes(new.lines))
        except Refused:
            raise Refused("BadUpdate") from None


def update(held: TrustFile, files: list[bytes]) -> tuple[TrustFile, bool]:
    """The newest version that passed, which is kept in any case, and whether none was at fault."""
    offered = []
    for file in files:
        with suppress(Refused):
            offered.append(read_trust(file))
    is_sound = len(offered) == len(files) and any(it.version >= held.version for it in offered)
    failed: list[list[str]] = []
    for trust in sorted(offered, key=lambda trust: trust.version):
        try:
            require(trust.project == held.project)
            require(trust.version != held.version or trust.lines == held.lines)
            if trust.version > held.version:
                check_step(held, trust)
                # A copy of this version with too few signatures is no fault.
                held, failed = trust, [lines for lines in failed if lines != trust.lines]
        except Refused:
            failed.append(trust.lines)
    return held, is_sound and not failed
