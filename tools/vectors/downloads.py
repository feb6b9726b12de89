"""One download, against a manifest that lists it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from formats import armour, person, signatures
from manifests import CHANGED, HEADING, line
from statements import DEFAULT
from trust_files import Trust, with_blocks
from writer import INVALID, MALFORMED, NOW, VALID, Vectors

ABSENT = "WrongName"


def vectors() -> Vectors:
    out, alice = Vectors(*DEFAULT), person(0)
    keys = [out.share("key", alice.file)]
    trust = Trust(with_blocks(out, [alice]), threshold=1)

    def signed(*lines: str, **fields: Any) -> bytes:
        text = "".join(f"{it}\n" for it in lines).encode()
        entry = alice.entry(text, **{"kind": 3, "name": b"dist", **fields})
        return text + armour("SIGNATURE", signatures(entry))

    def case(
        title: str,
        verdict: str,
        manifest: bytes,
        content: bytes = b"data",
        under: Trust | None = None,
        **options: Any,
    ) -> None:
        trusted = under.file() if under else keys
        out.file(title, verdict, trusted, manifest, content, needs="download", **options)

    lines = [
        "petrel-manifest 2 blake3",
        "dir a",
        "dir a/app",
        line("a/deep"),
        line("a/twice"),
        line("app"),
        "dir b",
        "link ../app b/app",
        line("b/tool", word="exec"),
        line("b/twice"),
        line("back\\x5cslash\\x20"),
        "link app latest",
        line("long", size="5"),
    ]
    good = out.share("manifest", signed(*lines))
    case("a file whose name a directory and a link have too", VALID, good, result=7)
    for title, verdict, own_name in [
        ("in a folder", VALID, "deep"),
        ("that is listed as executable", VALID, "tool"),
        ("whose name is escaped", VALID, "back\\slash "),
        ("under the escaped form of a name", ABSENT, "back\\x5cslash\\x20"),
        ("whose name stands in two folders", ABSENT, "twice"),
        ("with the name of a directory", ABSENT, "a"),
        ("with the name of a link", ABSENT, "latest"),
        ("with the name that the directory was signed under", ABSENT, "dist"),
        *[(f"named {name}", ABSENT, name) for name in ("App", "ap", "pp", "apps")],
        ("with the right digest and another length", CHANGED, "long"),
    ]:
        case(f"a file {title}", verdict, good, own_name=own_name)
    for title, content in (
        ("other", b"date"),
        ("longer", b"data\0"),
        ("shorter", b"dat"),
        ("no", b""),
    ):
        case(f"{title} content", CHANGED, good, content)
    case("bytes with no name", ABSENT, good, own_name=None)
    for title, called in ("a renamed file", "other"), ("bytes", None):
        for verdict, paths in (
            (VALID, ["app", "a/twice", "b/twice"]),
            (ABSENT, ["deep", "b/deep", "b/app", "./app", "/app", "dist", ""]),
        ):
            for path in paths:
                case(f"{title}, at the path '{path}'", verdict, good, own_name=called, name=path)
        case(f"{title}, under any name", VALID, good, own_name=called, any_name=True)
    case("other content, under any name", CHANGED, good, b"date", any_name=True)
    case("an empty list", ABSENT, signed(HEADING))
    case("an empty list, under any name", CHANGED, signed(HEADING), any_name=True)

    case("carriage returns", VALID, good.replace(b"\n", b"\r\n"))
    case("a line that was changed", CHANGED, good.replace(b"a/deep", b"a/deeq"))
    case("text above the list", MALFORMED, b"hello\n" + good)
    case("a statement about a file", INVALID, signed(*lines, kind=1))
    for title, verdict, *listed in [
        ("SHA-512", VALID, "petrel-manifest 1 sha512", line("app", 2)),
        ("SHA-256", VALID, "petrel-manifest 1 sha256", line("app", 3)),
        ("a path twice", MALFORMED, HEADING, line("app"), line("app")),
        ("a path that leads out", MALFORMED, HEADING, line("../app")),
        ("lines out of order", MALFORMED, HEADING, line("b"), line("app")),
        ("another line that is malformed", MALFORMED, HEADING, line("app"), "pipe g"),
    ]:
        case(title, verdict, signed(*listed))

    case("a counter at the minimum", VALID, good, min_counter=7)
    case("a counter below the minimum", "CounterTooLow", good, min_counter=8)
    case("another purpose", "WrongPurpose", good, purpose="beta")
    case("one signer of two", "TooFewSigners", good, threshold=2)
    strict = replace(trust, options=["max-age 60s", "min-counter 7", "require-project"])
    releases: list[tuple[str, str, dict[str, Any]]] = [
        ("a sound release", VALID, {"time": NOW - 60}),
        ("another project", "WrongProject", {"project": b"other"}),
        ("no project", "WrongProject", {"project": None}),
        ("a withdrawn release", "CounterTooLow", {"counter": 6}),
        ("a stale release", "Stale", {"time": NOW - 61}),
    ]
    for title, verdict, fields in releases:
        manifest = signed(HEADING, line("app"), **{"project": b"app", **fields})
        case(f"under a trust file: {title}", verdict, manifest, under=strict)
    return out
