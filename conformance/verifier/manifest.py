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


def read_heading(line: str) -> tuple[bool, str]:
    """Whether the list has modes, and its digest algorithm."""
    heading = re.fullmatch(f"petrel-manifest ([12]) ({'|'.join(DIGEST_BYTES)})", line)
    if not heading:
        raise Refused("Malformed")
    return heading[1] == "2", heading[2]


def unescape(text: str, spaces: str = r" \Z") -> bytes:
    name = re.sub(rb"\\x([0-9a-f]{2})", lambda it: bytes.fromhex(it[1].decode()), text.encode())
    require(escape(name, spaces) == text and b"\0" not in name)
    return name


def listed_files(lines: list[str]) -> dict[bytes, tuple[str, int]]:
    """The digest and the length at each file's path. Every line must be well formed."""
    modes, algorithm = read_heading(lines[0])
    words, digits = "file|exec" if modes else "file", 2 * DIGEST_BYTES[algorithm]
    pattern = f"(?:dir|link ([^ ]+)|(?:{words}) ([0-9a-f]{{{digits}}}) (0|[1-9][0-9]{{0,19}})) (.+)"
    files, previous = {}, b""
    for line in lines[1:]:
        found = re.fullmatch(pattern, line)
        if not found:
            raise Refused("Malformed")
        target, listed, length, path = found[1], found[2], found[3], unescape(found[4])
        require(path > previous and not {b"", b".", b".."} & set(path.split(b"/")))
        previous = path
        if target:
            unescape(target, " ")
        if listed:
            require(int(length) < 2**64)
            files[path] = listed, int(length)
    return files


def compare_download(lines: list[str], data: bytes, own_name: str, policy: Policy) -> None:
    files = listed_files(lines)
    if policy.any_name:
        paths = list(files)
    elif policy.name is not None:
        paths = [path for path in files if path == os.fsencode(policy.name)]
    else:
        paths = [path for path in files if path.split(b"/")[-1] == os.fsencode(own_name)]
    require(policy.any_name or len(paths) == 1, "WrongName")
    content = digest(read_heading(lines[0])[1], data).hex(), len(data)
    require(any(files[path] == content for path in paths), "ContentChanged")


def compare(lines: list[str], top: Path, policy: Policy) -> None:
    """A directory has only one list, so writing it again also checks every rule of the syntax."""
    modes, algorithm = read_heading(lines[0])
    if modes and not policy.modes:
        modes, lines = False, [re.sub("^exec ", "file ", line) for line in lines]
    entries = sorted((os.fsencode(entry.relative_to(top)), entry) for entry in walk(top))
    require(len(entries) == len(lines) - 1, "ContentChanged")
    for line, (path, entry) in zip(lines[1:], entries):
        # What is listed as a link is never followed.
        links = None if policy.links == "follow" and line.startswith("link ") else policy.links
        start = describe(top, entry, algorithm, modes, links)
        require(line == f"{start} {escape(path)}", "ContentChanged")
