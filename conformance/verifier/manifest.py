"""Signed lists of lines, and the manifest of a directory."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from .container import Refused, as_text, require
from .digests import DIGEST_BYTES, digest
from .policy import Policy
from .statements import Statement, read_statements

BEGIN, END = "-----BEGIN PETREL SIGNATURE-----", "-----END PETREL SIGNATURE-----"
# No system follows more links for one path.
MOST_LINKS = 64
HIDDEN = "\x00-\x1f\x7f-\xa0\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\udc80-\udcff"


def split_signed(file: bytes) -> tuple[list[str], list[Statement]]:
    """The lines before the signature, and its statements."""
    lines = [line.strip(" \t\f") for line in re.split("[\r\n]", as_text(file))]
    lines = [line for line in lines if line]
    require(lines and not re.search("[\udc80-\udcff]", "".join(lines)))
    if BEGIN not in lines:
        return lines, []
    at = lines.index(BEGIN)
    require(at > 0 and END in lines and lines.index(END) == len(lines) - 1)
    return lines[:at], read_statements("\n".join(lines[at:]).encode())


def signed_bytes(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def escape(name: bytes, spaces: str = r" \Z") -> str:
    def in_hex(found: re.Match[str]) -> str:
        return "".join(f"\\x{byte:02x}" for byte in found[0].encode("utf-8", "surrogateescape"))

    return re.sub(f"[\\\\{HIDDEN}]|{spaces}", in_hex, name.decode("utf-8", "surrogateescape"))


def leads_out(top: Path, link: Path) -> bool:
    """Follows a link as the system would, and says whether that ever leaves `top`."""
    here, names, links = link.parent, [link.name], 0
    while names and links <= MOST_LINKS and here.is_dir():
        name = names.pop(0)
        if name == "..":
            if here == top:
                return True
            here = here.parent
        elif (here / name).is_symlink():
            target = os.readlink(here / name)
            if target.startswith("/"):
                return True
            names, links = target.split("/") + names, links + 1
        else:
            here /= name
    return False


def walk(directory: Path) -> Iterator[Path]:
    for entry in directory.iterdir():
        yield entry
        if entry.is_dir() and not entry.is_symlink():
            yield from walk(entry)


def describe(top: Path, entry: Path, algorithm: str, modes: bool, links: str | None) -> str:
    """The start of an entry's line."""
    mode = entry.lstat().st_mode
    if stat.S_ISLNK(mode) and links == "follow" and entry.is_file():
        mode = entry.stat().st_mode
    if stat.S_ISLNK(mode):
        require(links == "text" or not leads_out(top, entry), "ContentChanged")
        return f"link {escape(os.fsencode(os.readlink(entry)), ' ')}"
    if stat.S_ISDIR(mode):
        return "dir"
    require(stat.S_ISREG(mode) and not mode & (stat.S_ISUID | stat.S_ISGID), "ContentChanged")
    word, data = "exec" if modes and mode & stat.S_IXUSR else "file", entry.read_bytes()
    return f"{word} {digest(algorithm, data).hex()} {len(data)}"


def compare(lines: list[str], top: Path, policy: Policy) -> None:
    """A directory has only one list, so writing it again also checks every rule of the syntax."""
    heading = re.fullmatch(f"petrel-manifest ([12]) ({'|'.join(DIGEST_BYTES)})", lines[0])
    if not heading:
        raise Refused("Malformed")
    modes = heading[1] == "2"
    if modes and not policy.modes:
        modes, lines = False, [re.sub("^exec ", "file ", line) for line in lines]
    entries = sorted((os.fsencode(entry.relative_to(top)), entry) for entry in walk(top))
    require(len(entries) == len(lines) - 1, "ContentChanged")
    for line, (path, entry) in zip(lines[1:], entries):
        # What is listed as a link is never followed.
        links = None if policy.links == "follow" and line.startswith("link ") else policy.links
        start = describe(top, entry, heading[2], modes, links)
        require(line == f"{start} {escape(path)}", "ContentChanged")
