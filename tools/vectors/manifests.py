"""Manifests, and the directories that they are held to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from formats import DIGESTS, armour, person, signatures
from statements import DEFAULT
from writer import INVALID, MALFORMED, VALID, Vectors

Entry = dict[str, object]
CHANGED = "ContentChanged"
HEADING = "petrel-manifest 1 blake3"


def file(path: bytes, content: bytes = b"data", mode: str = "644") -> Entry:
    return {"path": path, "content": content, "mode": mode}


def link(path: bytes, target: bytes) -> Entry:
    return {"path": path, "target": target}


def line(path: str, algorithm: int = 1, word: str = "file", size: str = "4") -> str:
    return f"{word} {DIGESTS[algorithm](b'data').hex()} {size} {path}"


def vectors() -> Vectors:
    out, alice = Vectors(*DEFAULT), person(0)
    keys = [out.share("key", alice.file)]

    def signed(*lines: str, kind: int = 3) -> bytes:
        text = "".join(f"{it}\n" for it in lines).encode("utf-8", "surrogateescape")
        return text + armour("SIGNATURE", signatures(alice.entry(text, kind=kind)))

    def case(
        title: str, verdict: str, manifest: bytes, entries: Sequence[Entry], **options: Any
    ) -> None:
        inputs: dict[str, object] = {"manifest": manifest, "entries": list(entries)}
        out.statements(title, verdict, "directory", keys, inputs, **options)

    # A dot sorts before a slash, so a.txt lies between a and what is in it.
    lines = ["dir a", line("a.txt"), line("a/b"), "dir empty", "link a/b latest"]
    tree: list[Entry] = [
        {"path": b"a"},
        file(b"a/b"),
        {"path": b"empty"},
        {"path": b"latest", "target": b"a/b"},
        file(b"a.txt"),
    ]
    good = out.share("manifest", signed(HEADING, *lines))
    case("files, directories and a link", VALID, good, tree, result=7)
    case("an empty directory", VALID, signed(HEADING), [])
    case("a counter below the minimum", "CounterTooLow", good, tree, min_counter=8)
    case("a renamed directory", "WrongName", good, tree, own_name="other")
    case(
        "a renamed directory, under the required name",
        VALID,
        good,
        tree,
        own_name="other",
        name="app",
    )
    case("a renamed directory, under any name", VALID, good, tree, own_name="other", any_name=True)
    case("a statement about a file", INVALID, signed(HEADING, *lines, kind=1), tree)
    changed_trees: dict[str, list[Entry]] = {
        "a changed file": [*tree[:-1], file(b"a.txt", b"date")],
        "a longer file": [*tree[:-1], file(b"a.txt", b"data\0")],
        "a missing file": tree[:-1],
        "a name in another case": [*tree[:-1], file(b"A.txt")],
        "an extra file": [*tree, file(b"a/.hidden")],
        "an extra directory": [*tree, {"path": b"empty/more"}],
        "a missing directory": tree[:2] + tree[3:],
        "a link in place of a file": [*tree[:-1], {"path": b"a.txt", "target": b"a/b"}],
        "a file in place of a link": [*tree[:3], file(b"latest"), tree[4]],
        "another spelling of a link's target": [
            *tree[:3],
            {"path": b"latest", "target": b"./a/b"},
            tree[4],
        ],
    }
    for title, entries in changed_trees.items():
        case(title, CHANGED, good, entries)

    begin = good.index(b"-----BEGIN")
    for title, verdict, manifest in [
        ("carriage returns and line feeds", VALID, good.replace(b"\n", b"\r\n")),
        ("carriage returns alone", VALID, good.replace(b"\n", b"\r")),
        ("empty lines, and blanks around lines", VALID, good.replace(b"\n", b" \t\n\n\f ")),
        ("a byte order mark", VALID, b"\xef\xbb\xbf" + good),
        ("text above the list", MALFORMED, b"hello\n" + good),
        (
            "text between the list and the signature",
            MALFORMED,
            good[:begin] + b"- hello\n" + good[begin:],
        ),
        ("text after the signature", MALFORMED, good + b"dir more\n"),
        ("two signature blocks", MALFORMED, good + good[begin:]),
        ("no signature", MALFORMED, good[:begin]),
        ("a line that was not signed", CHANGED, good[:begin] + b"dir more\n" + good[begin:]),
    ]:
        case(title, verdict, manifest, tree)
    case("UTF-16", VALID, f"\ufeff{good.decode()}".encode("utf-16-le"), tree, needs="utf-16")
    case("a directory with no line of its own", CHANGED, signed(HEADING, *lines[1:]), tree)
    case(
        "lines in the order of a walk",
        MALFORMED,
        signed(HEADING, lines[0], lines[2], lines[1], *lines[3:]),
        tree,
    )

    for title, verdict, *listed in [
        ("SHA-512", VALID, "petrel-manifest 1 sha512", line("f", 2)),
        ("SHA-256", VALID, "petrel-manifest 1 sha256", line("f", 3)),
        ("a digest of another algorithm's length", MALFORMED, HEADING, line("f", 2)),
        ("an unknown algorithm", MALFORMED, "petrel-manifest 1 sha1", line("f")),
        ("version 3", MALFORMED, "petrel-manifest 3 blake3", line("f")),
        ("a wrong size", CHANGED, HEADING, line("f", size="5")),
        ("the largest size", CHANGED, HEADING, line("f", size=str(2**64 - 1))),
        ("a size of 2^64", MALFORMED, HEADING, line("f", size=str(2**64))),
        ("a size with a leading zero", MALFORMED, HEADING, line("f", size="04")),
        ("a size with a sign", MALFORMED, HEADING, line("f", size="+4")),
        ("a digest in upper case", MALFORMED, HEADING, f"file {line('f')[5:-1].upper()}f"),
        ("a path twice", MALFORMED, HEADING, line("f"), line("f")),
        ("an unknown kind of line", MALFORMED, HEADING, line("f"), "pipe g"),
        ("exec in version 1", MALFORMED, HEADING, line("f", word="exec")),
        ("a letter escaped", MALFORMED, HEADING, line("\\x66")),
        *[
            (f"the path {path}", MALFORMED, HEADING, line(path))
            for path in ("../f", "./f", "/f", "f/", "a//f", "a/../f")
        ],
    ]:
        case(title, verdict, signed(*listed), [file(b"f")])

    for version, word, mode, modes, verdict in [
        (1, "file", "755", None, VALID),
        (1, "file", "4755", None, CHANGED),
        (1, "file", "2644", None, CHANGED),
        (1, "file", "1644", None, VALID),
        (2, "file", "644", None, VALID),
        (2, "exec", "700", None, VALID),
        (2, "file", "655", None, VALID),
        (2, "file", "744", None, CHANGED),
        (2, "exec", "655", None, CHANGED),
        (2, "exec", "4755", None, CHANGED),
        (2, "exec", "2755", None, CHANGED),
        (2, "file", "744", False, VALID),
        (2, "exec", "644", False, VALID),
        (2, "exec", "4755", False, CHANGED),
    ]:
        manifest = signed(f"petrel-manifest {version} blake3", line("f", word=word))
        title = (
            f"version {version}: {word} for the mode {mode}{', without modes' * (modes is False)}"
        )
        case(title, verdict, manifest, [file(b"f", mode=mode)], modes=modes)

    def escaped(name: bytes) -> str:
        return "".join(f"\\x{byte:02x}" for byte in name)

    hidden = (
        "\x01\n\x1f\\\x7f\xa0\u061c\u200b\u200f\u2028\u202e\u2060\u2069\ufeff".encode() + b"\xff"
    )
    plain = " ~\xa1\u061b\u200a\u2010\u2027\u202f\u205f\u206a..."
    for title, verdict, name, written in [
        ("each edge of what is escaped", VALID, hidden, escaped(hidden)),
        ("each edge of what is not", VALID, plain.encode(), plain),
        ("a space at its end, escaped", VALID, b"f  ", "f \\x20"),
        ("a space inside it, escaped", MALFORMED, b"f g", "f\\x20g"),
        ("an escape in upper case", MALFORMED, b"\xff", "\\xFF"),
        ("a bare backslash", MALFORMED, b"f\\g", "f\\g"),
        ("a bare U+202E", MALFORMED, "f\u202eg".encode(), "f\u202eg"),
        ("a bare byte that is not UTF-8", MALFORMED, b"\xff", "\udcff"),
    ]:
        case(f"a path with {title}", verdict, signed(HEADING, line(written)), [file(name)])
    case(
        "paths in the order of their bytes before escaping",
        VALID,
        signed(HEADING, line("z"), line("\\x7f")),
        [file(b"z"), file(b"\x7f")],
    )
    case(
        "a link that leads outside, with a space, as text",
        VALID,
        signed(HEADING, "link ../a\\x20b l"),
        [link(b"l", b"../a b")],
        links="text",
    )

    # The link `d/up` leads to the top, so a target that goes through it is deeper than it looks.
    for title, verdict, target in [
        ("to a listed file", VALID, "f"),
        ("to the directory itself", VALID, "."),
        ("down and up again", VALID, "d/../f"),
        ("through another link", VALID, "d/up/f"),
        ("to nothing", VALID, "absent"),
        ("to itself", VALID, "l"),
        ("to the directory above", CHANGED, ".."),
        ("to a file outside", CHANGED, "../outside"),
        ("to nothing outside", CHANGED, "../absent"),
        ("to an absolute path", CHANGED, "/absent"),
        ("out and in again", CHANGED, "../app/f"),
        ("out through another link", CHANGED, "d/up/../outside"),
    ]:
        manifest = signed(HEADING, "dir d", "link .. d/up", line("f"), f"link {target} l")
        entries = [{"path": b"d"}, link(b"d/up", b".."), file(b"f"), file(b"../outside")]
        entries.append(link(b"l", target.encode()))
        case(f"a link {title}", verdict, manifest, entries)
        if verdict == CHANGED:
            case(f"a link {title}, as text", VALID, manifest, entries, links="text")

    of_file, cache = signed(HEADING, line("f")), link(b"f", b"../blob")
    for title, verdict, manifest, entries in [
        ("a copy of the file", VALID, of_file, [file(b"f")]),
        ("a link to the file", VALID, of_file, [cache, file(b"../blob")]),
        ("a link to other content", CHANGED, of_file, [cache, file(b"../blob", b"date")]),
        ("a link to a set-id file", CHANGED, of_file, [cache, file(b"../blob", mode="4755")]),
        ("a link to nothing", CHANGED, of_file, [cache]),
        ("a listed link inside", VALID, good, tree),
        (
            "a listed link outside",
            CHANGED,
            signed(HEADING, "link ../blob f"),
            [cache, file(b"../blob")],
        ),
    ]:
        case(f"following links: {title}", verdict, manifest, entries, links="follow")
    case("a link to the file, which is not followed", CHANGED, of_file, [cache, file(b"../blob")])
    return out
