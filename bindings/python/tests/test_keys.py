"""Keys: their raw signatures, their bytes, their files and their pickles."""

import copy
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import petrel_sig
import pytest
from petrel_sig import InvalidSignature, Malformed, PrecomputedKey, PublicKey, SigningKey

XMSS = "xmss-sha2-10-256"


@pytest.fixture(scope="module")
def wave():
    return SigningKey.generate("wave-64", allow_insecure=True)


def test_a_signature_holds_for_its_data_and_key_only(key, public):
    signature = key.sign(b"data")
    assert public.verify(signature, b"data") is None
    stranger = SigningKey.generate("solmae-512").public_key()
    for verifier, candidate, data in [
        (public, signature, b"date"),
        (public, signature[:-1], b"data"),
        (public, signature + b"\0", b"data"),
        (public, b"", b"data"),
        (stranger, signature, b"data"),
    ]:
        with pytest.raises(InvalidSignature):
            verifier.verify(candidate, data)


def test_data_is_any_buffer_but_no_text(key, public):
    signature = key.sign(bytearray(b"ace"))
    public.verify(memoryview(signature), memoryview(b"abcde")[::2])
    for data in "ace", 3, None, [97]:
        with pytest.raises(TypeError):
            key.sign(data)


def test_the_default_is_the_hybrid():
    assert SigningKey.generate().scheme == "solmae-512+ed25519"


def test_an_unknown_scheme_is_named():
    with pytest.raises(petrel_sig.UnknownScheme, match="rsa"):
        SigningKey.generate("rsa")


def test_every_way_to_an_insecure_key_needs_the_choice(wave):
    public = wave.public_key()
    wave.save("a.key", None)
    public.save("a.pub")
    public.precompute().save("a.vk", None)
    for make, *arguments in [
        (SigningKey.generate, "wave-64"),
        (SigningKey.create, "k2sn-h10", "b.key", None),
        (SigningKey.load, "a.key"),
        (SigningKey.from_private_bytes, "wave-64", wave.private_bytes_raw()),
        (PublicKey.load, "a.pub"),
        (PublicKey.parse, public.public_bytes()),
        (PublicKey.from_public_bytes, "wave-64", public.public_bytes_raw()),
        (PrecomputedKey.load, "a.vk"),
    ]:
        with pytest.raises(petrel_sig.InsecureScheme):
            make(*arguments)
        assert make(*arguments, allow_insecure=True).scheme in ("wave-64", "k2sn-h10")


def test_bytes_give_the_same_key_again(key, public):
    assert SigningKey.from_private_bytes(key.scheme, key.private_bytes_raw()).public_key() == public
    raw = public.public_bytes_raw()
    again = {PublicKey.from_public_bytes(key.scheme, raw), PublicKey.parse(public.public_bytes())}
    assert again == {public}
    assert public != SigningKey.generate("solmae-512").public_key()
    for wrong in raw[:-1], raw + b"\0":
        with pytest.raises(Malformed):
            PublicKey.from_public_bytes(key.scheme, wrong)


def test_a_key_file_is_private_and_opens_only_with_its_passphrase(key):
    key.save("a.key", "words")
    assert os.stat("a.key").st_mode & 0o077 == 0
    assert SigningKey.load(Path("a.key"), b"words").fingerprint == key.fingerprint
    with pytest.raises(petrel_sig.PassphraseRequired, match="a.key"):
        SigningKey.load("a.key")
    with pytest.raises(petrel_sig.WrongPassphrase, match="a.key"):
        SigningKey.load("a.key", "word")
    with pytest.raises(petrel_sig.PassphraseRequired):
        key.save("b.key", "")
    with pytest.raises(Malformed, match="a.key.*secret"):
        PublicKey.load("a.key")


def test_no_key_replaces_a_file(key, public):
    for write in (
        public.save,
        lambda p: key.save(p, None),
        lambda p: SigningKey.create(XMSS, p, None),
    ):
        with pytest.raises(FileExistsError):
            write("file")
        with pytest.raises(FileNotFoundError) as error:
            write("absent/a")
        assert error.value.filename == "absent/a"
    assert os.listdir() == ["file"]
    assert Path("file").read_bytes() == b"data"


def test_public_keys_pickle(key, wave):
    for signer in key, wave:
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            again = pickle.loads(pickle.dumps(signer.public_key(), protocol))
            assert again == signer.public_key()
            again.verify(signer.sign(b"data"), b"data")


def test_secret_keys_refuse_to_pickle_or_copy(key, wave):
    for secret in key, wave.public_key().precompute(), SigningKey.create(XMSS, "a.key", None):
        for duplicate in pickle.dumps, copy.copy, copy.deepcopy, lambda it: pickle.dumps(it, 0):
            with pytest.raises(TypeError, match="secret"):
                duplicate(secret)
        assert repr(secret) == f"<{type(secret).__name__} {secret.scheme} {secret.fingerprint}>"


def test_exceptions_cross_between_processes():
    error = pickle.loads(pickle.dumps(petrel_sig.WrongName("why")))
    assert (type(error), error.args) == (petrel_sig.WrongName, ("why",))


def test_only_wave_precomputes(public):
    with pytest.raises(petrel_sig.Unsupported, match="wave"):
        public.precompute()


def test_a_stateful_key_lives_only_in_its_file(key):
    stateful = SigningKey.create(XMSS, "a.key", None)
    assert (stateful.signatures_left(), key.signatures_left()) == (1024, None)
    for leave in (
        stateful.private_bytes_raw,
        lambda: stateful.save("b.key", None),
        lambda: SigningKey.generate(XMSS),
        lambda: SigningKey.from_private_bytes(XMSS, bytes(32)),
    ):
        with pytest.raises(petrel_sig.Unsupported):
            leave()


def test_threads_and_handles_never_share_an_index():
    handles = [SigningKey.create(XMSS, "a.key", None), SigningKey.load("a.key")]
    with ThreadPoolExecutor(4) as pool:
        signatures = list(pool.map(lambda handle: handle.sign(b"data"), handles * 10))
    assert sorted(int.from_bytes(it[:4], "big") for it in signatures) == list(range(20))
    assert handles[0].public_key().verify_batch((it, b"data") for it in signatures) == [True] * 20


def test_a_restored_key_is_refused_and_a_lost_tree_is_rebuilt():
    key = SigningKey.create(XMSS, "a.key", None)
    shutil.copy("a.key", "backup")
    os.remove("a.key.tree")
    key.public_key().verify(SigningKey.load("a.key").sign(b"data"), b"data")
    shutil.copy("backup", "a.key")
    for use in lambda: key.sign(b"data"), lambda: SigningKey.load("a.key"):
        with pytest.raises(petrel_sig.BadState):
            use()


def test_a_call_that_cannot_succeed_spends_no_index():
    key = SigningKey.create(XMSS, "a.key", None)
    for arguments in ["absent"], ["file", "absent/signature"], ["file", "a.key"]:
        with pytest.raises(OSError):
            key.sign_file(*arguments)
    with pytest.raises(ValueError):
        key.sign_statement(b"data", purpose="")
    assert key.signatures_left() == 1024
