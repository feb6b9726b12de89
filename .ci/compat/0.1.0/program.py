"""The names that the manual of version 0.1.0 shows, beyond those in its transcript."""

import io
import pickle
from pathlib import Path

import petrel_sig
from petrel_sig import PrecomputedKey, PublicKey, SigningKey, TrustFile

assert "solmae-512+ed25519" in [scheme.name for scheme in petrel_sig.schemes()]

wave = SigningKey.generate("wave-64", allow_insecure=True)
wave.public_key().precompute().save("wave.vk", None)
PrecomputedKey.load("wave.vk", allow_insecure=True).verify(wave.sign(b"data"), b"data")

keys = [
    SigningKey.parse(Path("release.key").read_text(), "a passphrase"),
    SigningKey.load("device.key"),
]
public = [PublicKey.parse(Path("release.pub").read_text()), keys[1].public_key()]
assert pickle.loads(pickle.dumps(public)) == public

signatures = [
    key.sign_statement(io.BytesIO(b"data"), name="app", counter=7) for key in keys
]
merged = petrel_sig.merge_signatures(signatures)
verified = petrel_sig.verify_statement(
    merged, b"data", keys=public, name="app", threshold=2
)
assert (len(verified), verified.counter) == (2, 7)
try:
    petrel_sig.verify_statement(merged, b"data", keys=public, name="app", min_counter=8)
except petrel_sig.CounterTooLow as error:
    assert error.counter == 7
else:
    raise AssertionError("an old counter was accepted")

keys[1].sign_file("app.tar", "second.pqsig", counter=7)
petrel_sig.merge_files(["app.tar.pqsig", "second.pqsig"], "both.pqsig")
TrustFile.update("app.trust", ["downloads/app-2.trust"])
trust = TrustFile.parse(Path("app.trust").read_text())
petrel_sig.verify_file("app.tar", "both.pqsig", keys=trust, name="app.tar", threshold=2)
try:
    petrel_sig.verify_file("app.tar", keys=trust, max_age=60, at=1)
except petrel_sig.Stale:
    pass
else:
    raise AssertionError("a signature from the future was accepted")

trust = TrustFile.load("app.trust")
Path("dist/extra").touch()
petrel_sig.verify_directory("dist", "dist.manifest", keys=trust, only=["bin"])
try:
    petrel_sig.verify_directory("dist", "dist.manifest", keys=trust)
except petrel_sig.ContentChanged as error:
    assert list(error.differences) == [("extra", b"extra")]
else:
    raise AssertionError("an extra file was accepted")

REFUSALS = """UnknownSigner ContentChanged WrongPurpose WrongName CounterTooLow TooFewSigners
    Stale KeyRevoked KeyRetired TrustExpired BadUpdate"""
ERRORS = """InvalidSignature Malformed UnknownScheme InsecureScheme Unsupported
    PassphraseRequired WrongPassphrase KeyExhausted BadState"""
for names, base in [
    (REFUSALS, petrel_sig.InvalidSignature),
    (ERRORS, petrel_sig.PetrelError),
    ("PetrelWarning", Warning),
]:
    for name in names.split():
        assert issubclass(getattr(petrel_sig, name), base), name
