"""Containers, the text form, statements and the policy."""

from __future__ import annotations

from itertools import permutations
from pathlib import Path
from typing import Any

from formats import (
    DIGESTS,
    PREFIX,
    Key,
    armour,
    container,
    entry,
    flipped,
    patched,
    person,
    seeded,
    signatures,
    string,
    with_checksum,
)
from writer import CONTENT, INVALID, LAST_COUNTER, MALFORMED, NOW, VALID, Vectors

DEFAULT = "solmae-512", "solmae-512+ed25519"
DAY = 86_400
NEWER = entry(PREFIX + b"\x01\x03")


def with_people(count: int) -> tuple[Vectors, list[Key]]:
    out, people = Vectors(*DEFAULT), [person(number) for number in range(count)]
    for number, key in enumerate(people):
        out.share(f"key {number}", key.file)
        out.share(f"entry {number}", key.entry())
    return out, people


def containers() -> Vectors:
    out, (alice, bob) = with_people(2)
    # This name leaves one byte in the last group of Base64, so that there is padding.
    body = next(
        it for n in range(3) if len(signatures(it := alice.entry(comment=b"a" * n))) % 3 == 1
    )
    binary = signatures(out.share("entry", body))
    text = out.share("text", armour("SIGNATURE", binary))
    end = text.index(b"==")
    utf_16 = {order: f"\ufeff{text.decode()}".encode(f"utf-16-{order}") for order in ("le", "be")}
    for order, file in utf_16.items():
        out.file(
            f"a signature file in UTF-16{order.upper()}", VALID, [alice.file], file, needs="utf-16"
        )
    for title, verdict, file in [
        ("in binary", VALID, binary),
        ("in text", VALID, text),
        ("with carriage returns", VALID, text.replace(b"\n", b"\r\n")),
        ("on one line", VALID, text.replace(b"\n", b"")),
        ("with its line breaks spelled out", VALID, text.replace(b"\n", b"\\r\\n")),
        ("with other text around it", VALID, b"Here it is:\n```\n" + text + b"```\n"),
        ("with a byte order mark", VALID, b"\xef\xbb\xbf" + text),
        (
            "with each ignored character",
            VALID,
            text[:40] + "\t\v\f \u00a0\u2000\u200b\u202f\ufeff".encode() + text[40:],
        ),
        ("with U+200C", MALFORMED, text[:40] + "\u200c".encode() + text[40:]),
        ("with a tab spelled out", MALFORMED, text[:40] + b"\\t" + text[40:]),
        ("quoted as in a mail", MALFORMED, text.replace(b"\n", b"\n> ")),
        ("in UTF-16 with no byte order mark", MALFORMED, utf_16["le"][2:]),
        ("without padding", MALFORMED, text.replace(b"=", b"")),
        ("with spare bits set", MALFORMED, patched(text, end - 1, bytes([text[end - 1] + 1]))),
        ("without its END line", MALFORMED, text[: text.index(b"-----END")]),
        (
            "with another label on its END line",
            MALFORMED,
            text.replace(b"END PETREL SIGNATURE", b"END PETREL PUBLIC KEY"),
        ),
        ("under a key's label", MALFORMED, text.replace(b"SIGNATURE", b"PUBLIC KEY")),
        ("given twice", MALFORMED, text + text),
        ("that is empty", MALFORMED, b""),
        ("with a wrong checksum", MALFORMED, flipped(binary, -1)),
        ("that is a byte short", MALFORMED, binary[:-1]),
        ("with a byte after it", MALFORMED, binary + b"\0"),
        ("with another magic", MALFORMED, with_checksum(flipped(binary[:-8], 1))),
        ("of a key's kind", MALFORMED, container(b"P", body)),
        ("of version 0", MALFORMED, container(b"S", body, 0)),
        ("of version 2", MALFORMED, container(b"S", body, 2)),
        ("with a byte after its last entry", MALFORMED, signatures(body, b"\0")),
        ("whose last entry is a byte short", MALFORMED, signatures(body[:-1])),
        ("with no entry", MALFORMED, signatures()),
        ("with 64 entries", VALID, signatures(NEWER * 63, body)),
        ("with 65 entries", MALFORMED, signatures(body, NEWER * 64)),
    ]:
        out.file(f"a signature file {title}", verdict, [alice.file], file)
    headed = b"petrel-manifest 1 blake3\n" + text
    out.file(
        "a signature file after a manifest's heading",
        INVALID,
        [alice.file],
        headed,
        needs="download",
    )

    def named(scheme: bytes) -> bytes:
        return container(b"P", string(1, scheme) + string(4, alice.raw))

    first, second = (
        out.share(f"text of key {n}", armour("PUBLIC KEY", it.file))
        for n, it in enumerate((alice, bob))
    )
    unsound = container(b"P", patched(bob.body, -2, b"\xff\xff"))
    for title, verdict, keys in [
        ("in text", VALID, [first]),
        ("with a wrong checksum", MALFORMED, [flipped(alice.file, -1)]),
        ("with a byte left over", MALFORMED, [container(b"P", alice.body + b"\0")]),
        ("under a trust file's label", MALFORMED, [armour("LISTED KEY", alice.file)]),
        ("that is a signature file", MALFORMED, [binary]),
        ("of an unknown scheme", "UnknownScheme", [named(b"solmae-2048")]),
        ("with its scheme in upper case", MALFORMED, [named(alice.scheme.upper().encode())]),
        ("that is a hybrid under its half's name", MALFORMED, [named(b"solmae-512")]),
        ("beside one that is unsound", MALFORMED, [alice.file, unsound]),
    ]:
        out.file(f"a key file {title}", verdict, keys, binary)
    for title, verdict, file in [
        ("two keys", VALID, second + first),
        ("two keys, of which the second has lost its BEGIN line", MALFORMED, first + second[5:]),
    ]:
        out.file(f"a key file with {title}", verdict, [file], binary, needs="key list")
    return out


def fields() -> Vectors:
    out, (alice, bob) = with_people(2)

    def case(title: str, verdict: str, *entries: bytes, **options: Any) -> None:
        out.file(title, verdict, [alice.file], signatures(*entries), **options)

    for algorithm, name in (1, "BLAKE3"), (2, "SHA-512"), (3, "SHA-256"):
        signed, digest = alice.entry(algorithm=algorithm), DIGESTS[algorithm](CONTENT)
        case(name, VALID, signed, result=7)
        case(f"{name} of other content", "ContentChanged", signed, content=flipped(CONTENT, 0))
        case(
            f"{name} with a wrong last byte",
            "ContentChanged",
            alice.entry(algorithm=algorithm, digest=flipped(digest, -1)),
        )
        for title, wrong in ("short", digest[:-1]), ("long", digest + b"\0"):
            case(
                f"{name} that is a byte too {title}",
                MALFORMED,
                alice.entry(algorithm=algorithm, digest=wrong),
            )
    for length in 0, 64, 1024, 1025, 3073:
        content = seeded("content", length)
        case(f"content of {length} bytes", VALID, alice.entry(content), content=content)
    case("content with a byte after it", "ContentChanged", alice.entry(), content=CONTENT + b"\0")
    for title, more in ("one less", -1), ("one more", 1), ("2^32 more", 2**32):
        case(
            f"the right digest, and a length of {title}",
            "ContentChanged",
            alice.entry(length=len(CONTENT) + more),
        )

    for title, verdict, field, value in [
        ("a name of 4096 bytes", VALID, "name", b"n" * 4096),
        ("a name of 4097 bytes", MALFORMED, "name", b"n" * 4097),
        ("a name of every byte", VALID, "name", bytes(range(256))),
        ("a comment of 4096 bytes", VALID, "comment", "é".encode() * 2048),
        ("a comment of 4097 bytes", MALFORMED, "comment", "é".encode() * 2048 + b"e"),
        *[
            (f"a comment with U+{it:04X}", VALID, "comment", chr(it).encode())
            for it in (0x20, 0x7E, 0xA0, 0x10FFFF)
        ],
        *[
            (f"a comment with U+{it:04X}", MALFORMED, "comment", chr(it).encode())
            for it in (0, 0x1F, 0x7F, 0x9F)
        ],
        ("a comment in Latin-1", MALFORMED, "comment", b"\xe9"),
        ("a comment with an overlong letter", MALFORMED, "comment", b"\xc1\x81"),
        ("a comment with a surrogate", MALFORMED, "comment", b"\xed\xa0\x80"),
        ("no purpose", MALFORMED, "purpose", b""),
        ("a purpose of 65 characters", MALFORMED, "purpose", b"p" * 65),
        ("a purpose with a space", MALFORMED, "purpose", b"a b"),
        ("a purpose with 7f", MALFORMED, "purpose", b"\x7f"),
        ("a purpose that is not ASCII", MALFORMED, "purpose", "é".encode()),
        ("another scheme than its key's", "UnknownSigner", "scheme", b"solmae-512"),
        ("a scheme of 64 characters", "UnknownSigner", "scheme", b"az09+-".ljust(64, b"s")),
        ("a scheme of 65 characters", MALFORMED, "scheme", b"s" * 65),
        ("no scheme", MALFORMED, "scheme", b""),
        ("a scheme in upper case", MALFORMED, "scheme", b"SOLMAE-512"),
    ]:
        wrong_field: dict[str, Any] = {field: value}
        case(title, verdict, alice.entry(**wrong_field), any_name=field == "name" or None)
    for purpose in "!", "~" * 64:
        case(
            f"a purpose of length {len(purpose)}",
            VALID,
            alice.entry(purpose=purpose.encode()),
            purpose=purpose,
        )

    message = alice.message()
    case("a message with a byte left over", MALFORMED, alice.signed(message + b"\0"))
    case("a message that is a byte short", MALFORMED, alice.signed(message[:-1]))
    case(
        "a message that was changed after signing",
        INVALID,
        entry(alice.message(counter=8), alice.sign(message)),
    )
    case("another key's signature", INVALID, entry(message, bob.sign(message)))
    case("an empty signature", INVALID, entry(message))
    for kind, name in (3, "a directory"), (4, "a trust file"):
        case(f"a statement about {name}", INVALID, alice.entry(kind=kind))
    for title, verdict, signed in [
        ("kind 2", "UnknownSigner", alice.entry(kind=2)),
        ("kind 5", "UnknownSigner", alice.entry(kind=5)),
        ("version 0", "UnknownSigner", alice.entry(version=0)),
        ("version 3", "UnknownSigner", alice.entry(version=3)),
        ("version 3 with a project", "UnknownSigner", alice.entry(version=3, project=b"app")),
        ("version 3 with no field", "UnknownSigner", NEWER),
        ("an unknown digest algorithm", INVALID, alice.entry(algorithm=4, digest=b"any length")),
    ]:
        case(f"{title}, alone", verdict, signed)
        case(f"{title}, before a valid statement", VALID, signed, alice.entry())
    for title, signed in {
        "an entry without the prefix": entry(flipped(bob.message(), 0)),
        "an entry that ends before its version": entry(PREFIX + b"\x05"),
        "a stranger's entry with no purpose": bob.entry(purpose=b""),
        "an entry with an unknown digest algorithm and no purpose": bob.entry(
            algorithm=4, digest=b"", purpose=b""
        ),
    }.items():
        case(f"{title}, after a valid statement", MALFORMED, alice.entry(), signed)

    for title, verdict, project in [
        ("1 byte", VALID, b"a"),
        ("no byte", MALFORMED, b""),
        ("128 bytes", VALID, "é".encode() * 64),
        ("129 bytes", MALFORMED, "é".encode() * 64 + b"e"),
        ("characters that no trust file's has", VALID, b"\0\n:= "),
        ("Latin-1", MALFORMED, b"\xe9"),
        ("an overlong letter", MALFORMED, b"\xc1\x81"),
        ("a surrogate", MALFORMED, b"\xed\xa0\x80"),
    ]:
        case(f"a project with {title}", verdict, alice.entry(project=project))
    bound = alice.message(project=b"app")
    for title, wrong in {
        "version 2 without a project": alice.message(version=2),
        "version 2 with no field": PREFIX + b"\x01\x02",
        "version 1 with a project": alice.message(version=1, project=b"app"),
        "version 2 with a byte left over": bound + b"\0",
        "version 2 that is a byte short": bound[:-1],
    }.items():
        case(title, MALFORMED, alice.signed(wrong))
    for title, wrong, right in [
        ("changed", alice.message(project=b"apq"), bound),
        ("removed", message, bound),
        ("added", bound, message),
    ]:
        case(f"a project that was {title} after signing", INVALID, entry(wrong, alice.sign(right)))
    return out


def policy() -> Vectors:
    out, (alice, bob, carol) = with_people(3)

    def case(
        title: str,
        verdict: str,
        *entries: bytes,
        keys: tuple[Key, ...] = (alice, bob, carol),
        **options: Any,
    ) -> None:
        out.file(title, verdict, [key.file for key in keys], signatures(*entries), **options)

    a, b, c = alice.entry(), bob.entry(), carol.entry()
    case("a key that is not trusted", "UnknownSigner", a, keys=(bob,))
    case("a trusted key after one that is not", VALID, a, b, keys=(bob,))
    firmware = alice.entry(purpose=b"firmware")
    case("the required purpose", VALID, firmware, purpose="firmware")
    case("another purpose than the default", "WrongPurpose", firmware)
    for purpose in "File", "fil", "files":
        case(f"the purpose file, where {purpose} is required", "WrongPurpose", a, purpose=purpose)
    case("one key's statements for two purposes", VALID, firmware, a)
    nameless = alice.entry(name=b"")
    case("a file under its own name", VALID, a)
    for name in "App", "ap", "apps":
        case(f"the name app, on a file named {name}", "WrongName", a, own_name=name)
    case("no name, on a file", "WrongName", nameless)
    case("no name, on bytes", VALID, nameless, own_name=None)
    case("a name, on bytes", "WrongName", a, own_name=None)
    for title, own_name in ("a renamed file", "other"), ("bytes", None):
        case(f"the required name, on {title}", VALID, a, own_name=own_name, name="app")
        case(f"any name, on {title}", VALID, a, own_name=own_name, any_name=True)
    for name in "App", "ap", "apps", "":
        case(f"the name app, where '{name}' is required", "WrongName", a, name=name)
    case("no name, where none is required", VALID, nameless, name="")
    case("no name, where one is required", "WrongName", nameless, name="app")
    case(
        "a name in another Unicode form",
        "WrongName",
        alice.entry(name="e\u0301".encode()),
        name="\u00e9",
    )

    for counter in 0, 7, 2**32 - 1, 2**53, 2**63 - 1, LAST_COUNTER - 1, LAST_COUNTER:
        signed = alice.entry(counter=counter)
        case(
            f"the counter {counter}, at the minimum",
            VALID,
            signed,
            min_counter=counter,
            result=counter,
        )
        if counter < LAST_COUNTER:
            case(
                f"the counter {counter}, just below the minimum",
                "CounterTooLow",
                signed,
                min_counter=counter + 1,
            )

    for title, verdict, time, max_age in [
        ("the maximum age", VALID, NOW - 60, 60),
        ("a second over the maximum age", "Stale", NOW - 61, 60),
        ("no age, where the maximum is 0", VALID, NOW, 0),
        ("a second of age, where the maximum is 0", "Stale", NOW - 1, 0),
        ("a day ahead", VALID, NOW + DAY, 60),
        ("a day and a second ahead", "Stale", NOW + DAY + 1, 60),
        ("a maximum age that reaches before 1970", VALID, 0, 2 * NOW),
        ("the last time", "Stale", 2**64 - 1, 60),
    ]:
        case(title, verdict, alice.entry(time=time), max_age=max_age)
    for time in 0, 2**64 - 1:
        case(f"the time {time}, with no maximum age", VALID, alice.entry(time=time))

    case("two signers of two", VALID, a, b, threshold=2)
    case("one signer of two", "TooFewSigners", a, threshold=2)
    case("three signers of three", VALID, a, b, c, threshold=3)
    case(
        "two signers and a stranger, of three",
        "TooFewSigners",
        a,
        b,
        c,
        keys=(alice, bob),
        threshold=3,
    )
    case("one entry twice", "TooFewSigners", a, a, threshold=2)
    case("one key's two statements", "TooFewSigners", a, alice.entry(counter=8), threshold=2)
    case("one key trusted twice", "TooFewSigners", a, a, keys=(alice, alice), threshold=2)
    case("two signers with different digests", VALID, a, bob.entry(algorithm=3), threshold=2)
    for title, verdict, signed in [
        ("is forged", INVALID, flipped(c, -100)),
        ("has another purpose", "WrongPurpose", carol.entry(purpose=b"git")),
        ("has another name", "WrongName", carol.entry(name=b"other")),
        ("has a low counter", "CounterTooLow", carol.entry(counter=6)),
        ("is too old", "Stale", carol.entry(time=0)),
        ("is about other content", "ContentChanged", carol.entry(b"other", counter=99)),
    ]:
        rules: dict[str, Any] = {"threshold": 2, "name": "app", "min_counter": 7, "max_age": 60}
        case(f"one of two statements {title}", verdict, signed, a, **rules)
        case(f"one of three statements {title}", VALID, signed, a, b, result=7, **rules)
    counted = alice.entry(counter=5), bob.entry(counter=LAST_COUNTER), carol.entry(counter=1)
    for threshold, agreed in (1, LAST_COUNTER), (2, 5), (3, 1):
        case(
            f"the agreed counter of {threshold} among three",
            VALID,
            *counted,
            threshold=threshold,
            result=agreed,
        )
    twice = {"low": alice.entry(counter=1), "high": alice.entry(counter=9)}
    for first, second in permutations(twice):
        case(
            f"the agreed counter, with one key's {first} counter before its {second}",
            VALID,
            twice[first],
            twice[second],
            b,
            threshold=2,
            result=7,
        )

    crossed = Key(bob.half, alice.classical)
    for title, other in (
        ("a post-quantum half", Key(alice.half, bob.classical)),
        ("an Ed25519 half", crossed),
        ("all of one", Key(alice.half)),
    ):
        case(
            f"two keys that share {title}",
            "TooFewSigners",
            a,
            other.entry(),
            keys=(alice, other),
            threshold=2,
        )
    out.share("crossed key", crossed.file)
    named = {"a": a, "b": b, "x": out.share("crossed entry", crossed.entry())}
    for order in map("".join, permutations(named)):
        entries = (named[letter] for letter in order)
        case(
            f"x shares a half with each of a and b, in the order {order}",
            VALID,
            *entries,
            keys=(crossed, alice, bob),
            threshold=2,
        )
    case(
        "those three keys are not three signers",
        "TooFewSigners",
        *named.values(),
        keys=(crossed, alice, bob),
        threshold=3,
    )
    return out


def release(example: Path) -> Vectors:
    """The files that the command wrote."""
    out = Vectors("solmae-512+ed25519")
    trust, content, signature = (
        (example / name).read_bytes() for name in ("app.trust", "app.txt", "app.txt.pqsig")
    )
    out.file("two of three owners", VALID, trust, signature, content, result=7, own_name="app.txt")
    changed = content.replace(b"1.0", b"1.1")
    out.file("a changed file", "ContentChanged", trust, signature, changed, own_name="app.txt")
    return out
