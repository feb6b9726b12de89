"""The container and its text form, from docs/spec/formats.md."""

from __future__ import annotations

import base64
import hashlib
import re

LABELS = {"P": "PUBLIC KEY", "S": "SIGNATURE"}
IGNORED = re.compile("[ \t-\r\u00a0\u2000-\u200b\u202f\ufeff]|\\\\[nr]")


class Refused(Exception):
    """The input does not verify, and the argument says why."""


def require(condition: object, cause: str = "Malformed") -> None:
    if not condition:
        raise Refused(cause)


def prefixed(width: int, data: bytes) -> bytes:
    return len(data).to_bytes(width, "little") + data


class Reader:
    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, count: int) -> bytes:
        require(count <= len(self.rest))
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def number(self, width: int) -> int:
        return int.from_bytes(self.take(width), "little")

    def string(self, width: int) -> bytes:
        return self.take(self.number(width))

    def end(self) -> None:
        require(not self.rest)


def as_text(file: bytes) -> str:
    """What is not UTF-8 becomes lone surrogates, which no format takes inside it."""
    if file[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return file.decode("utf-16", "replace")
    return file.decode("utf-8", "surrogateescape").removeprefix("\ufeff")


def from_base64(text: str) -> bytes:
    require(re.fullmatch("([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?", text))
    data = base64.b64decode(text)
    require(base64.b64encode(data).decode() == text)
    return data


def open_container(container: bytes, kind: str) -> bytes:
    reader = Reader(container)
    require(reader.take(9) == b"\x89Petrel" + kind.encode() + b"\x01")
    body = reader.string(4)
    require(reader.rest == hashlib.sha256(container[:-8]).digest()[:8])
    return body


def bodies(file: bytes, kind: str) -> list[bytes]:
    """The body of each container in a file of either form."""
    if file.startswith(b"\x89Petrel"):
        return [open_container(file, kind)]
    label = LABELS[kind].replace(" ", "")
    blocks = IGNORED.sub("", as_text(file)).split("-----BEGINPETREL")[1:]
    require(blocks)
    found = []
    for block in blocks:
        text, end, _ = block.partition(f"-----ENDPETREL{label}-----")
        require(end and text.startswith(f"{label}-----"))
        found.append(open_container(from_base64(text[len(label) + 5 :]), kind))
    return found
