"""Signature files and the statements in them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .container import Reader, as_text, bodies, require
from .digests import ALGORITHMS, DIGEST_BYTES
from .keys import PREFIX

FILE, MANIFEST, TRUST = 1, 3, 4


@dataclass
class Statement:
    message: bytes
    signature: bytes
    kind: int
    scheme: bytes
    fingerprint: bytes
    algorithm: str
    digest: bytes
    length: int
    counter: int
    time: int
    purpose: str
    name: bytes
    comment: str
    project: str
    """It is empty in version 1."""


def read_statement(message: bytes, signature: bytes) -> Statement | None:
    reader = Reader(message)
    require(reader.take(16) == PREFIX)
    kind, version = reader.take(2)
    if kind not in (FILE, MANIFEST, TRUST) or version not in (1, 2):
        return None
    scheme, fingerprint = reader.string(1), reader.take(32)
    algorithm, digest = ALGORITHMS.get(reader.number(1), ""), reader.string(1)
    length, counter, time = reader.number(8), reader.number(8), reader.number(8)
    purpose, name = reader.string(1).decode("latin-1"), reader.string(2)
    comment = reader.string(2)
    project = reader.string(1) if version == 2 else b""
    reader.end()
    require(version == 1 or 1 <= len(project) <= 128)
    require(not re.search("[\udc80-\udcff]", project.decode("utf-8", "surrogateescape")))
    text = comment.decode("utf-8", "surrogateescape")
    require(re.fullmatch(b"[-+a-z0-9]{1,64}", scheme) and re.fullmatch("[!-~]{1,64}", purpose))
    require(len(name) <= 4096 and len(comment) <= 4096)
    require(not re.search("[\x00-\x1f\x7f-\x9f\udc80-\udcff]", text))
    if not algorithm:
        return None
    require(len(digest) == DIGEST_BYTES[algorithm])
    return Statement(
        message,
        signature,
        kind,
        scheme,
        fingerprint,
        algorithm,
        digest,
        length,
        counter,
        time,
        purpose,
        name,
        text,
        project.decode(),
    )


def read_statements(file: bytes) -> list[Statement]:
    require(not as_text(file).lstrip().startswith(("petrel-manifest", "petrel-trust")))
    body, *others = bodies(file, "S")
    reader, entries = Reader(body), []
    while reader.rest:
        entries.append(read_statement(reader.string(2), reader.string(4)))
    require(not others and 1 <= len(entries) <= 64)
    return [statement for statement in entries if statement]
