"""Statements that name a project, and the rules of a trust file of format 2."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from formats import person, signatures
from statements import DAY, DEFAULT
from trust_files import REFUSED, Trust, with_blocks
from writer import LAST_COUNTER, MALFORMED, NOW, VALID, Vectors

WRONG, LOW = "WrongProject", "CounterTooLow"
AGE, MINIMUM, REQUIRE = ALL = "max-age 90d", "min-counter 7", "require-project"


def vectors() -> Vectors:
    out, (alice, bob) = Vectors(*DEFAULT), (person(0), person(1))
    base = Trust(with_blocks(out, [alice, bob]), threshold=1)
    bound = out.share("entry", alice.entry(project=b"app"))

    def having(*options: str, **more: Any) -> Trust:
        return replace(base, options=options, **more)

    def case(title: str, verdict: str, trust: Trust, *entries: bytes, **options: Any) -> None:
        out.file(title, verdict, trust.file(), signatures(*entries or [bound]), **options)

    for title, trust, without in [
        ("format 1", base, VALID),
        ("format 2 with no requirement", having(AGE), VALID),
        ("a requirement", having(REQUIRE), WRONG),
    ]:
        case(f"{title}: its own project", VALID, trust, result=7)
        case(f"{title}: no project", without, trust, alice.entry())
        for project in "App", "ap", "apps", "app ":
            signed = alice.entry(project=project.encode())
            case(f"{title}: the project '{project}'", WRONG, trust, signed)
    other = bob.entry(project=b"other", counter=99)
    case("another project, under any name", WRONG, base, other, any_name=True)
    case("another project's counter is not agreed", VALID, base, other, bound, result=7)
    case("one of two signers names another project", WRONG, base, bound, other, threshold=2)
    mixed = bound, bob.entry()
    case("two signers of two versions", VALID, base, *mixed, threshold=2)
    case(
        "two signers of two versions, under a requirement",
        WRONG,
        having(REQUIRE),
        *mixed,
        threshold=2,
    )
    longest = having(REQUIRE, project="é" * 64)
    case("a project of 128 bytes", VALID, longest, alice.entry(project="é".encode() * 64))
    decomposed = alice.entry(project="e\u0301".encode())
    case("a project in another Unicode form", WRONG, having(project="\u00e9"), decomposed)

    for minimum in 1, 7, 2**32, LAST_COUNTER:
        trust = having(f"min-counter {minimum}")
        case(
            f"at the minimum {minimum}", VALID, trust, alice.entry(counter=minimum), result=minimum
        )
        case(f"just below the minimum {minimum}", LOW, trust, alice.entry(counter=minimum - 1))
    case("a policy's lower minimum", LOW, having("min-counter 8"), min_counter=7)
    case("a policy's higher minimum", LOW, having(MINIMUM), min_counter=8)
    retired = having("min-counter 8", keys=[("alice", alice, "retired 7"), base.keys[1]])
    case("a withdrawn release, where retired keys count", LOW, retired, allow_retired=True)

    for text, age in ("0d", 0), ("1s", 1), ("86399s", DAY - 1), ("1d", DAY), ("90d", 90 * DAY):
        trust = having(f"max-age {text}")
        case(f"at the maximum age {text}", VALID, trust, at=NOW + age)
        case(f"a second over the maximum age {text}", "Stale", trust, at=NOW + age + 1)
    case("a day ahead", VALID, having(AGE), at=NOW - DAY)
    case("a day and a second ahead", "Stale", having(AGE), at=NOW - DAY - 1)
    case("a policy's greater age", "Stale", having("max-age 60s"), at=NOW + 61, max_age=61)
    case("a policy's lesser age", "Stale", having("max-age 61s"), at=NOW + 61, max_age=60)

    most_days = LAST_COUNTER // DAY
    for verdict, line in [
        *[(VALID, f"max-age {age}") for age in (f"{most_days}d", f"{LAST_COUNTER}s", "86401s")],
        *[(MALFORMED, f"max-age {age}") for age in (f"{most_days + 1}d", f"{2**64}s", "86400s")],
        *[(MALFORMED, f"max-age {age}") for age in ("0s", "90", "d", "090d", "+90d", "90D", "1h")],
        *[(MALFORMED, f"min-counter {counter}") for counter in (0, 2**64, "07", "+7", " 7")],
        *[(MALFORMED, line) for line in ("max-age never", "max-age", "min-counter")],
        *[(MALFORMED, line) for line in ("require-project app", "require-projects", "max-size 1")],
    ]:
        case(f"the line '{line}'", verdict, having(line))
        case(f"the line 'was {line}'", verdict, having(version=2, changes=[f"was {line}"], form=2))
    for verdict, lines in [
        *[(VALID, it) for it in (ALL, (AGE, MINIMUM), (AGE, REQUIRE), (MINIMUM, REQUIRE))],
        *[(MALFORMED, it) for it in ((MINIMUM, AGE), (REQUIRE, AGE), (REQUIRE, MINIMUM))],
        *[(MALFORMED, (line, line)) for line in ALL],
        (MALFORMED, (AGE, "max-age 91d")),
    ]:
        case(f"the lines {', '.join(lines)}", verdict, having(*lines))
    for line in ALL:
        case(f"format 1 with {line}", MALFORMED, having(line, form=1))
        case(
            f"format 1 with a change of {line}",
            MALFORMED,
            having(version=2, changes=[f"was {line}"], form=1),
        )
        early = (
            having(line)
            .file()
            .replace(f"expires never\n{line}".encode(), f"{line}\nexpires never".encode())
        )
        out.file(f"{line} before the expiry", MALFORMED, early, signatures(bound))
        case(f"{line} after the keys", MALFORMED, having(changes=[line], form=2))
    case("format 2 with none of its lines", MALFORMED, having(form=2))
    case("format 3 with the lines of format 2", MALFORMED, having(*ALL, form=3))

    def step(title: str, verdict: str, held: Trust, new: Trust, **fields: Any) -> None:
        version = int((new if verdict == VALID else held).version)
        files = [new.file(alice, **fields)]
        out.add(title, verdict, "update", version, trust_file=held.file(), updates=files)

    full = having(*ALL)
    for title, verdict, held, options in [
        ("adds every rule", VALID, base, ALL),
        ("raises the minimum", VALID, full, [AGE, "min-counter 8", REQUIRE]),
        ("lowers the minimum", VALID, full, [AGE, "min-counter 6", REQUIRE]),
        ("lifts the age and the minimum", VALID, full, [REQUIRE]),
        ("lifts the last rule, and stays in format 2", VALID, having(AGE), []),
        ("returns to format 1", VALID, having(AGE).next(options=[]), []),
        ("lifts the requirement", REFUSED, full, [AGE, MINIMUM]),
        ("lifts the requirement, its only rule", REFUSED, having(REQUIRE), []),
    ]:
        step(f"an update {title}", verdict, held, held.next(options=options))
    step("an update lifts the requirement unsaid", REFUSED, having(REQUIRE), having(version=2))
    for line in ALL:
        step(f"an update adds {line} unsaid", REFUSED, base, having(line, version=2))
    # The rules are for releases, so an update's statements are not held to them.
    step(
        "an update with an old statement of no project and no counter",
        VALID,
        full,
        full.next(),
        counter=0,
        time=0,
    )
    step("an update with a statement of version 2", VALID, full, full.next(), project=b"app")
    return out
