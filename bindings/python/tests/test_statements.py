"""Signature files, and the rules that they are held to."""

import hashlib
import os
from datetime import datetime, timedelta, timezone
from pathlib import Path

import petrel_sig
import pytest
from petrel_sig import SigningKey, verify_file, verify_statement

RULES = {"name": "app", "purpose": "firmware", "min_counter": 7}


@pytest.fixture(scope="module")
def signature(key):
    return key.sign_statement(b"data", name="app", purpose="firmware", comment="né", counter=7)


def test_a_statement_gives_back_its_claims(public, signature):
    (signed,) = verify_statement(signature, b"data", keys=[public], **RULES)
    claims = b"app", "firmware", "né", 7
    assert signed == petrel_sig.Statement("solmae-512", public.fingerprint, *claims, signed.time)
    assert signed.time > 1_700_000_000


@pytest.mark.parametrize(
    ("change", "exception"),
    [
        ({"data": b"date"}, petrel_sig.ContentChanged),
        ({"name": "ap"}, petrel_sig.WrongName),
        ({"name": None}, petrel_sig.WrongName),
        ({"purpose": "file"}, petrel_sig.WrongPurpose),
        ({"min_counter": 8}, petrel_sig.CounterTooLow),
        ({"threshold": 2}, petrel_sig.TooFewSigners),
        ({"keys": []}, petrel_sig.UnknownSigner),
        ({"signature": b"<html>"}, petrel_sig.Malformed),
        ({"threshold": 0}, ValueError),
        ({"purpose": ""}, ValueError),
        ({"min_counter": -1}, OverflowError),
        ({"keys": ["a.pub"]}, TypeError),
    ],
)
def test_each_fault_has_its_exception(public, signature, change, exception):
    good = {"signature": signature, "data": b"data", "keys": [public, public], **RULES}
    with pytest.raises(exception) as error:
        verify_statement(**{**good, **change})
    assert type(error.value) is exception


def test_an_age_and_a_time_may_be_a_timedelta_and_a_datetime(public, signature):
    def verify(**rules):
        return verify_statement(signature, b"data", keys=[public], **RULES, **rules)

    age = timedelta(days=2, seconds=3)
    last = datetime.fromtimestamp(verify()[0].time, timezone(timedelta(hours=-7))) + age
    verify(max_age=age, at=last)
    for rules, exception in [
        ({"max_age": age, "at": last + timedelta(seconds=1)}, petrel_sig.Stale),
        ({"max_age": age - timedelta(microseconds=1), "at": last}, petrel_sig.Stale),
        ({"max_age": -age}, ValueError),
        ({"at": last.replace(tzinfo=None)}, ValueError),
        ({"at": last.replace(year=1968, day=1)}, OverflowError),
        ({"max_age": last}, TypeError),
        ({"at": age}, TypeError),
    ]:
        with pytest.raises(exception):
            verify(**rules)


def test_no_changed_byte_passes_even_with_a_true_checksum(key, public):
    def verify(framed):
        checksum = hashlib.sha256(framed).digest()[:8]
        return verify_statement(framed + checksum, b"data", keys=[public])

    framed = key.sign_statement(b"data", binary=True)[:-8]
    assert len(verify(framed)) == 1
    for position in range(len(framed)):
        changed = bytearray(framed)
        changed[position] ^= 1
        with pytest.raises((petrel_sig.InvalidSignature, petrel_sig.Malformed)):
            verify(changed)


def test_a_statement_is_never_a_raw_message(key, public):
    file = key.sign_statement(b"data", binary=True)
    start = file.index(b"\xffPetrel signed\n\0")
    statement = file[start:][: int.from_bytes(file[start - 2 : start], "little")]
    signature = file[:-8][-666:]
    with pytest.raises(ValueError, match="prefix"):
        key.sign(statement)
    with pytest.raises(petrel_sig.InvalidSignature, match="prefix"):
        public.verify(signature, statement)
    assert public.verify_batch([(signature, statement)]) == [False]


def test_a_file_is_signed_beside_itself_under_its_own_name(key, public):
    name = os.fsdecode(b"caf\xe9")
    os.rename("file", name)
    key.sign_file(name)
    key.sign_file(Path(name).absolute(), counter=2)
    (signed,) = verify_file(name, keys=[public], name=name)
    assert (signed.name, signed.counter) == (b"caf\xe9", 2)
    with pytest.raises(petrel_sig.UnknownSigner, match="pqsig"):
        verify_file(name, keys=[SigningKey.generate().public_key()])


def test_a_signature_replaces_only_another(key, public):
    key.save("a.key", None)
    with pytest.raises(FileExistsError):
        key.sign_file("file", "a.key")
    assert SigningKey.load("a.key").fingerprint == key.fingerprint
    key.sign_file("file")
    with pytest.raises(ValueError, match="replace"):
        key.sign_file("file.pqsig", "./file.pqsig")
    assert len(verify_file("file", keys=[public])) == 1
