"""Keys and signatures of each of Rust, C and Python serve in the other two."""

import json
import shutil
from pathlib import Path

import petrel_sig
import pytest
from petrel_sig import PrecomputedKey, PublicKey, SigningKey
from support import SCHEMES, STATUS, attempt, command, flipped, forged, keygen, petrel, run


class Rust:
    def keygen(self, scheme):
        keygen(scheme)

    def sign(self, signature, raw):
        petrel("sign", "-k", "a.key", "file", "-o", signature, *["--raw"] * raw)

    def accepts(self, file, signature, raw, key="a.pub"):
        result = attempt(*command("verify", "-p", key, file, "-s", signature, *["--raw"] * raw))
        assert result.returncode in (0, 1), result.stderr
        return result.returncode == 0


class C:
    def __init__(self, peer):
        self.peer = peer

    def keygen(self, scheme):
        run(self.peer, "keygen", scheme, "a.key", "a.pub")

    def sign(self, signature, raw):
        run(self.peer, "sign" + "-raw" * raw, "a.key", "file", signature)

    def accepts(self, file, signature, raw, key="a.pub"):
        result = attempt(self.peer, "verify" + "-raw" * raw, key, file, signature)
        refusal = STATUS["INVALID_SIGNATURE" if raw else "CONTENT_CHANGED"]
        assert result.returncode in (0, refusal), result.stderr
        return result.returncode == 0


class Python:
    def keygen(self, scheme):
        SigningKey.create(scheme, "a.key", None, allow_insecure=True).public_key().save("a.pub")

    def sign(self, signature, raw):
        key = SigningKey.load("a.key", allow_insecure=True)
        if raw:
            Path(signature).write_bytes(key.sign(Path("file").read_bytes()))
        else:
            key.sign_file("file", signature)

    def accepts(self, file, signature, raw, key="a.pub"):
        kind = PublicKey if key.endswith(".pub") else PrecomputedKey
        key = kind.load(key, allow_insecure=True)
        try:
            if raw:
                key.verify(Path(signature).read_bytes(), Path(file).read_bytes())
            else:
                petrel_sig.verify_file(file, signature, keys=[key])
        except petrel_sig.InvalidSignature:
            return False
        return True


@pytest.fixture(scope="module")
def peer(build):
    return build("tests/peer.c")


@pytest.fixture
def languages(peer):
    return [Rust(), C(peer), Python()]


def exchange(languages, key="a.pub"):
    Path("changed").mkdir()
    changed = flipped("file", -1).rename("changed/file")
    for signer in languages:
        for raw in False, True:
            signature = f"{type(signer).__name__}.{'sig' if raw else 'pqsig'}"
            signer.sign(signature, raw)
            for verifier in languages:
                if verifier is not signer:
                    assert verifier.accepts("file", signature, raw, key), (signer, verifier, raw)
                    assert not verifier.accepts(changed, signature, raw, key)


def test_all_list_the_same_schemes(peer):
    listed = json.loads(petrel("schemes", "--json"))
    fields = "name", "status", "public_key_bytes", "signature_bytes"
    assert [[getattr(scheme, field) for field in fields] for scheme in petrel_sig.schemes()] == [
        [scheme[field] for field in fields] for scheme in listed
    ]
    assert run(peer, "schemes").split() == [scheme["name"] for scheme in listed]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_verifies_what_the_others_sign(languages, scheme):
    languages[SCHEMES.index(scheme) % 3].keygen(scheme)
    exchange(languages)


@pytest.mark.parametrize("maker", ["rust", "python"])
def test_a_precomputed_key_serves_all(languages, maker):
    keygen("wave-64")
    if maker == "rust":
        petrel("key", "precompute", "a.pub", "--no-passphrase", "-o", "a.vk")
    else:
        PublicKey.load("a.pub", allow_insecure=True).precompute().save("a.vk", None)
    exchange(languages, "a.vk")


def test_a_forged_statement_is_invalid(peer):
    keygen("solmae-512")
    petrel("sign", "-k", "a.key", "--binary", "file")
    signature = forged("file.pqsig")
    assert (
        attempt(peer, "verify", "a.pub", "file", signature).returncode
        == STATUS["INVALID_SIGNATURE"]
    )
    with pytest.raises(petrel_sig.InvalidSignature) as error:
        petrel_sig.verify_file("file", signature, keys=[PublicKey.load("a.pub")])
    assert type(error.value) is petrel_sig.InvalidSignature


def test_all_draw_on_one_store(languages, peer):
    keygen("xmss-sha2-10-256")
    shutil.copy("a.key", "backup.key")
    for index, signer in enumerate(languages * 2):
        signer.sign(f"{index}.sig", True)
        assert int.from_bytes(Path(f"{index}.sig").read_bytes()[:4], "big") == index

    assert attempt(peer, "sign", "backup.key", "file", "x").returncode == STATUS["BAD_STATE"]
    petrel("key", "advance", "a.key", "1017")
    key = SigningKey.load("a.key")
    assert key.signatures_left() == 1
    key.public_key().verify(key.sign(b"last"), b"last")
    with pytest.raises(petrel_sig.KeyExhausted):
        key.sign(b"one more")
    assert attempt(peer, "sign", "a.key", "file", "x").returncode == STATUS["EXHAUSTED"]


def test_passphrases_and_cosigned_files_pass_between_python_and_the_command(monkeypatch):
    monkeypatch.setenv("PETREL_PASSPHRASE", "pässword")
    petrel("keygen", "-o", "rust")
    keys = [SigningKey.load("rust.key", "pässword"), SigningKey.generate("ml-dsa-65")]
    keys[1].save("python.key", "pässword")
    keys[0].sign_file("file", comment="first")
    petrel("sign", "-k", "python.key", "--append", "--comment", "second", "file")
    trusted = [key.public_key() for key in keys]
    statements = petrel_sig.verify_file("file", keys=trusted, name="file", threshold=2)
    assert [statement.comment for statement in statements] == ["first", "second"]
