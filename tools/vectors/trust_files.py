"""Trust files: their syntax, their rules on releases, and their updates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import Any

from formats import Half, Key, armour, flipped, patched, person, seeded, signatures
from statements import DEFAULT, with_people
from writer import LAST_COUNTER, MALFORMED, NOW, VALID, Vectors
from xmss import key_for

# An owner, their key and the rest of its line.
Listed = tuple[str, Key, str]
REFUSED = "BadUpdate"
OPTIONS = "max-age", "min-counter", "require-project"


def block(key: Key) -> bytes:
    return armour("LISTED KEY", key.file)


def date(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(frozen=True)
class Trust:
    keys: Sequence[Listed]
    project: str = "app"
    version: int | str = 1
    threshold: int | str = 2
    expires: str = "never"
    changes: Sequence[str] = ()
    options: Sequence[str] = ()
    """The lines of format 2."""
    form: int | None = None
    """The format's number, in place of the right one."""

    def rules(self) -> list[str]:
        keys = [f"key {owner}: {key.fingerprint.hex()} {rest}" for owner, key, rest in self.keys]
        return [f"threshold {self.threshold}", f"expires {self.expires}", *self.options, *keys]

    def lines(self) -> bytes:
        has_option = self.options or any(line[4:].startswith(OPTIONS) for line in self.changes)
        form = self.form or (2 if has_option else 1)
        heading = f"petrel-trust {form}", f"project {self.project}", f"version {self.version}"
        return "".join(f"{line}\n" for line in (*heading, *self.rules(), *self.changes)).encode()

    def file(self, *signers: Key, **fields: Any) -> bytes:
        fields = {"content": self.lines(), "kind": 4, "purpose": b"trust", **fields}
        entries = [signer.entry(**fields) for signer in signers]
        signed = armour("SIGNATURE", signatures(*entries)) if signers else b""
        return self.lines() + b"".join(block(key) for _, key, _ in self.keys) + signed

    def next(self, **changed: Any) -> Trust:
        new = replace(self, **{"version": int(self.version) + 1, **changed})
        was = [f"was {line}" for line in self.rules() if line not in new.rules()]
        now = [f"now {line}" for line in new.rules() if line not in self.rules()]
        return replace(new, changes=was + now)


def with_blocks(out: Vectors, people: Sequence[Key]) -> list[Listed]:
    for number, key in enumerate(people):
        out.share(f"block {number}", block(key))
    return [(owner, key, "active") for owner, key in zip(("alice", "bob", "carol", "dave"), people)]


def unsound(key: Key) -> Key:
    return replace(key, half=replace(key.half, public=patched(key.half.public, -2, b"\xff\xff")))


def releases() -> Vectors:
    out, people = with_people(4)
    alice, bob, carol, dave = people
    listed = with_blocks(out, people)[:3]
    base, (a, b, c, d) = Trust(listed), (key.entry() for key in people)
    both = out.share("two signers", signatures(a, b))

    def case(title: str, verdict: str, trust: Trust, *entries: bytes, **options: Any) -> None:
        out.file(title, verdict, trust.file(), signatures(*entries) if entries else both, **options)

    def with_bob(rest: str, owner: str = "bob") -> Trust:
        return Trust([listed[0], (owner, bob, rest), listed[2]])

    case("two of three", VALID, base, result=7)
    case("one of three", "TooFewSigners", base, a)
    case("one of three, and a stranger", "TooFewSigners", base, a, d)
    case("a stranger alone", "UnknownSigner", base, d)
    case("a policy's higher threshold, met", VALID, base, a, b, c, threshold=3)
    case("a policy's higher threshold, not met", "TooFewSigners", base, threshold=3)
    case("a policy's lower threshold", "TooFewSigners", base, a, threshold=1)
    case("a revoked key is needed", "KeyRevoked", with_bob("revoked"))
    case(
        "a revoked key is not needed",
        VALID,
        with_bob("revoked"),
        bob.entry(counter=99),
        a,
        carol.entry(counter=8),
        result=7,
    )
    many = " ".join(f"p{number}" for number in range(31))
    for rest, verdict in [
        ("retired 7", VALID),
        ("retired 6", "KeyRetired"),
        ("retired 0", "KeyRetired"),
        (f"retired {LAST_COUNTER}", VALID),
        (f"retired {2**64}", MALFORMED),
        ("retired 07", MALFORMED),
        ("retired", MALFORMED),
        ("active 7", MALFORMED),
        ("Active", MALFORMED),
        ("active for git file", VALID),
        ("active for git files", "WrongPurpose"),
        ("retired 7 for file", VALID),
        ("retired 7 for git", "WrongPurpose"),
        ("revoked for file", "KeyRevoked"),
        ("active for", MALFORMED),
        ("active for git  file", MALFORMED),
    ]:
        allowed = rest.startswith("retired") or None
        case(f"a key that is {rest}", verdict, with_bob(rest), allow_retired=allowed)
    retired = with_bob(f"retired {LAST_COUNTER}")
    case("a retired key is needed, and not allowed", "KeyRetired", retired)
    case("a retired key signs the counter 0", "KeyRetired", retired, a, bob.entry(counter=0))
    raised = bob.entry(counter=99), a, carol.entry(counter=8)
    case("a retired key is not needed, and not allowed", VALID, retired, *raised, result=7)
    case(
        "a retired key is not needed, but allowed",
        VALID,
        retired,
        *raised,
        result=8,
        allow_retired=True,
    )
    case(
        "a revoked key, where retired ones are allowed",
        "KeyRevoked",
        with_bob("revoked"),
        allow_retired=True,
    )
    case("32 purposes", VALID, with_bob(f"active for {many} file"))
    case("33 purposes", MALFORMED, with_bob(f"active for {many} git file"))
    case("a purpose of 64 characters", VALID, with_bob(f"active for {'p' * 64} file"))
    case("a purpose of 65 characters", MALFORMED, with_bob(f"active for {'p' * 65} file"))

    rotated = Trust([*listed, ("alice", dave, "retired 7")])
    case("one owner's two keys", "TooFewSigners", rotated, a, d, allow_retired=True)
    for title, entries in {
        "an owner's retired key, and another owner": [],
        "an owner's retired key, where the active one signed other content": [
            alice.entry(b"other")
        ],
        "an owner's active key cannot lower the agreed counter": [alice.entry(counter=0)],
    }.items():
        case(title, VALID, rotated, *entries, d, b, result=7, allow_retired=True)
    for title, keys in {
        "a key listed twice, and revoked by the first line": [("bob", bob, "revoked"), *listed],
        "a key listed twice, and revoked by the last line": [*listed, ("bob", bob, "revoked")],
        "a key listed under two owners": [*listed, ("dave", carol, "active")],
        "a post-quantum half listed twice": [*listed, ("dave", Key(carol.half), "revoked")],
        "an Ed25519 half listed twice": [
            *listed,
            ("dave", Key(dave.half, carol.classical), "active"),
        ],
    }.items():
        case(title, MALFORMED, Trust(keys))
    for rest, verdict in ("retired 0", MALFORMED), ("revoked", VALID):
        case(
            f"an unsound key that is {rest}",
            verdict,
            Trust([*listed, ("dave", unsound(dave), rest)]),
        )

    headings: list[tuple[str, str, Sequence[object]]] = [
        (VALID, "expires", [date(NOW + 1), "9999-12-31T23:59:59Z", "2028-02-29T00:00:00Z"]),
        ("TrustExpired", "expires", [date(NOW), date(0)]),
        (
            MALFORMED,
            "expires",
            [
                "1969-12-31T23:59:59Z",
                "2100-02-29T00:00:00Z",
                "2030-06-30T23:59:60Z",
                "2030-01-01T24:00:00Z",
                "2030-01-01T00:00:00+00:00",
                "2030-01-01T00:00:00.0Z",
                "2030-01-01t00:00:00z",
            ],
        ),
        (VALID, "version", [LAST_COUNTER]),
        (MALFORMED, "version", [0, 2**64, "01", "+1"]),
        (VALID, "threshold", [1]),
        (MALFORMED, "threshold", [0, 33, "02"]),
    ]
    for verdict, field, values in headings:
        for value in values:
            changed: dict[str, Any] = {field: value}
            case(f"{field} {value}", verdict, replace(base, **changed))
    for title, verdict, name in [
        ("128 bytes", VALID, "é" * 64),
        ("129 bytes", MALFORMED, "é" * 64 + "e"),
        ("no byte", MALFORMED, ""),
        ("a space and a backslash inside", VALID, "a b\\c"),
        ("a space at its start", MALFORMED, " a"),
        *[(f"U+{ord(it):04X}", MALFORMED, f"a{it}b") for it in ":=\t\u00a0\u202e\u3000"],
    ]:
        case(f"a project with {title}", verdict, replace(base, project=name))
        case(f"an owner with {title}", verdict, with_bob("active", name))
    for title, verdict, version, changes in [
        ("changes in version 2", VALID, 2, ["was threshold 1", "now threshold 2"]),
        ("changes in version 1", MALFORMED, 1, ["was threshold 1", "now threshold 2"]),
        (
            "changes out of order, which only an update checks",
            VALID,
            2,
            ["now threshold 2", "was threshold 1"],
        ),
        ("a change that is out of range", MALFORMED, 2, ["was threshold 33"]),
        ("a change of the project", MALFORMED, 2, ["was project other"]),
        ("an unknown line", MALFORMED, 2, ["comment hello"]),
    ]:
        case(title, verdict, replace(base, version=version, changes=changes))

    text, lines, blocks = base.file(), base.lines(), [block(key) for key in people]
    digits = alice.fingerprint.hex().encode()
    out.file("UTF-16", VALID, f"\ufeff{text.decode()}".encode("utf-16-be"), both, needs="utf-16")
    for title, verdict, file in [
        ("carriage returns, blanks and empty lines", VALID, text.replace(b"\n", b" \r\n\r\n\t")),
        ("a byte order mark", VALID, b"\xef\xbb\xbf" + text),
        ("a stranger's signature, which is not checked", VALID, base.file(dave)),
        ("a damaged signature block", MALFORMED, text + armour("SIGNATURE", flipped(both, -1))),
        ("format 3", MALFORMED, text.replace(b"trust 1", b"trust 3")),
        ("no heading", MALFORMED, text[text.index(b"\n") + 1 :]),
        ("text above the heading", MALFORMED, b"hello\n" + text),
        ("text after the blocks", MALFORMED, text + b"hello\n"),
        ("text between the blocks", MALFORMED, lines + b"hello\n".join(blocks[:3])),
        ("no expiry line", MALFORMED, text.replace(b"expires never\n", b"")),
        (
            "two lines in the other order",
            MALFORMED,
            text.replace(b"threshold 2\nexpires never", b"expires never\nthreshold 2"),
        ),
        ("a fingerprint in upper case", MALFORMED, text.replace(digits, digits.upper())),
        ("no key", MALFORMED, Trust([]).file()),
        ("a missing block", MALFORMED, lines + b"".join(blocks[:2])),
        ("an extra block", MALFORMED, lines + b"".join(blocks)),
        ("blocks in another order", MALFORMED, lines + b"".join(blocks[2::-1])),
        ("a blank inside a line of Base64", MALFORMED, text.replace(b"\niVBl", b"\niV Bl", 1)),
        ("a block under a key file's label", MALFORMED, text.replace(b"LISTED", b"PUBLIC", 2)),
    ]:
        out.file(title, verdict, file, both)
    return out


def limits() -> Vectors:
    """The key of XMSS is the shortest, and any bytes after its OID are one."""
    out, signer = Vectors("solmae-512", "xmss-sha2-10-256"), Key(key_for(10, 256, 0))
    others = [
        Key(Half(signer.scheme, signer.raw[:4] + seeded(f"key {n}", 64), bytes))
        for n in range(1000)
    ]
    listed = [(f"o{number}", key, "active") for number, key in enumerate([signer, *others])]
    most = Trust(listed[:1000], threshold=1)
    out.share("lines of 1000 keys", most.lines())
    out.share("blocks of 1000 keys", most.file()[len(most.lines()) :])
    signed = out.share("signature", signatures(signer.entry()))
    out.file("1000 keys", VALID, most.file(), signed)
    out.file("1001 keys", MALFORMED, replace(most, keys=listed).file(), signed)

    people = [Key(person(number).half) for number in range(32)]
    trust = Trust(
        [(f"o{number}", key, "active") for number, key in enumerate(people)], threshold=32
    )
    file, last = out.share("32 keys", trust.file()), people[31].entry()
    entries = out.share("31 entries", b"".join(key.entry() for key in people[:31]))
    out.file("32 signers of 32", VALID, file, signatures(entries, last))
    out.file("31 signers of 32", "TooFewSigners", file, signatures(entries))
    return out


def updates() -> Vectors:
    out, people = Vectors(*DEFAULT), [person(number) for number in range(4)]
    alice, bob, carol, dave = people
    a, b, c, d = with_blocks(out, people)
    one = Trust([a, b, c])
    revoked = ("bob", bob, "revoked")
    two = one.next(keys=[a, revoked, c, d])
    three = two.next(threshold=3)
    second = out.share("version 2", two.file(alice, carol))
    third = out.share("version 3", three.file(alice, carol, dave))

    def outcome(title: str, verdict: str, version: int, held: Trust, *files: bytes) -> None:
        out.add(title, verdict, "update", version, trust_file=held.file(), updates=list(files))

    def case(title: str, version: int | None, held: Trust, *files: bytes) -> None:
        """With no `version`, it is refused and the held version stays."""
        outcome(title, VALID if version else REFUSED, version or int(held.version), held, *files)

    case("the next version", 2, one, second)
    case("two versions in the other order", 3, one, third, second)
    case("versions that are already applied, and a new one", 3, two, one.file(), second, third)
    case("the version that is held", 2, two, second)
    case("the version that is held, with other content", None, two, one.next().file(alice, carol))
    case("an older version alone", None, three, second)
    case("a gap", None, one, one.next(version=3).file(alice, carol))
    outcome("a good step, and then a bad one", REFUSED, 2, one, second, three.file(alice))
    outcome("a good step, and then a damaged one", MALFORMED, 2, one, second, third + b"hello\n")
    outcome(
        "a good step, and then a gap",
        REFUSED,
        2,
        one,
        second,
        three.next().file(alice, carol, dave),
    )
    outcome("a bad step, and then a good one", REFUSED, 1, one, two.file(alice), third)
    case("a copy with too few signatures before one with enough", 2, one, two.file(alice), second)
    twice = Trust([*one.keys, ("alice", dave, "active")])
    alone = twice.next(keys=one.keys[:1], threshold=1).file(alice, dave)
    case("one owner's two active keys in the held version", None, twice, alone)
    case("another project", None, one, one.next(project="other").file(alice, carol))
    case("no signature", None, one, two.file())
    case("too few of the old keys", None, one, two.file(alice, dave))
    case("too few of the new keys", None, one, two.file(alice, bob))
    case("an old key and a new key beside one that is both", 2, one, two.file(alice, bob, dave))
    case("a raised threshold that is not met", None, two, three.file(alice, carol))
    case("a lowered threshold, under the old one", 2, one, one.next(threshold=1).file(alice, bob))
    case("a lowered threshold, under itself", None, one, one.next(threshold=1).file(alice))
    case("statements about a file", None, one, two.file(alice, carol, kind=1))
    case("statements for another purpose", None, one, two.file(alice, carol, purpose=b"file"))
    case(
        "statements about other lines",
        None,
        one,
        two.file(alice, carol, content=one.next().lines()),
    )
    case(
        "statements with any name and counter", 2, one, two.file(alice, carol, name=b"x", counter=0)
    )
    for rest, version in (
        ("active for trust", 2),
        ("active for file", None),
        (f"retired {LAST_COUNTER}", None),
        ("revoked", None),
    ):
        held = Trust([a, ("bob", bob, rest), c])
        case(f"a signer that is {rest}", version, held, held.next().file(alice, bob))
    expired = replace(one, expires=date(0))
    case("a held file that has expired", 2, expired, expired.next(expires="never").file(alice, bob))

    for title, version, keys in [
        ("an active key is dropped", 3, [a, revoked, c]),
        ("a revoked key is dropped", None, [a, c, d]),
        ("a revoked key is active again", None, [a, b, c, d]),
        (
            "an owner has an active key and a retired one",
            3,
            [a, revoked, c, ("alice", dave, "retired 0")],
        ),
        ("an owner has two active keys", None, [a, revoked, c, ("alice", dave, "active")]),
    ]:
        case(title, version, two, two.next(keys=keys).file(alice, carol))
    for title, added in {
        "a revoked half comes back": ("dave", Key(bob.half), "active"),
        "two keys share an Ed25519 half": ("dave", Key(dave.half, alice.classical), "active"),
        "a key is listed twice": ("dave", alice, "retired 0"),
    }.items():
        outcome(title, MALFORMED, 2, two, two.next(keys=[a, revoked, c, added]).file(alice, carol))
    for title, changes in {
        "a change is left out": two.changes[:-1],
        "a change is made up": [*two.changes, "now threshold 2"],
        "the changes are out of order": two.changes[::-1],
    }.items():
        case(title, None, one, replace(two, changes=changes).file(alice, carol))
    file = one.next(keys=[a, b, c, ("dave", unsound(dave), "active")]).file(alice, carol)
    outcome("a new key is unsound", MALFORMED, 1, one, file)
    return out
