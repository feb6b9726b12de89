"""Co-signers, manifests, streams and freshness."""

import array
import io
import mmap
import pickle
import subprocess
import sys
import warnings
from importlib import metadata
from pathlib import Path

import petrel_sig
import pytest
from petrel_sig import PublicKey, SigningKey, verify_directory, verify_file, verify_statement


@pytest.fixture(scope="module")
def second():
    return SigningKey.generate("ml-dsa-44")


def refusal(exception, call, *arguments, **rules):
    with pytest.raises(exception) as raised:
        call(*arguments, **rules)
    return pickle.loads(pickle.dumps(raised.value))


def test_a_co_signer_stays_until_it_is_replaced(key, public, second):
    keys = [public, second.public_key()]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        key.sign_file("file", counter=3)
        second.sign_file("file", counter=3, append=True, digest="sha256")
    assert verify_file("file", keys=keys, threshold=2).counter == 3
    key.sign_file("file")
    assert verify_file("file", keys=keys, threshold=2).counter == 3
    with pytest.raises(ValueError, match="exclude each other"):
        key.sign_file("file", append=True, replace=True)
    key.sign_file("file", replace=True)
    assert (
        refusal(petrel_sig.TooFewSigners, verify_file, "file", keys=keys, threshold=2).signers == 1
    )
    with pytest.raises(ValueError, match="digest"):
        key.sign_file("file", digest="md5")


def test_a_default_that_disagrees_is_refused_and_a_choice_warns(key, second):
    key.sign_file("file", purpose="firmware", counter=3)
    for claims in {"counter": 3}, {"purpose": "firmware"}:
        with pytest.raises(petrel_sig.Conflict, match="the purpose firmware and the counter 3"):
            second.sign_file("file", **claims)
    with pytest.warns(petrel_sig.PetrelWarning, match="disagree"):
        second.sign_file("file", purpose="firmware", counter=0)


def test_signatures_made_apart_are_merged(key, public, second):
    keys = [public, second.public_key()]
    apart = [key.sign_statement(b"data", counter=5), second.sign_statement(b"data", counter=9)]
    merged = petrel_sig.merge_signatures(apart)
    counters = [verify_statement(merged, b"data", keys=keys, threshold=k).counter for k in (1, 2)]
    assert counters == [9, 5]
    with pytest.raises(petrel_sig.Conflict):
        petrel_sig.merge_signatures([merged, key.sign_statement(b"date")])
    with pytest.raises(petrel_sig.Conflict):
        petrel_sig.merge_signatures(
            [merged, key.sign_statement(b"date", counter=5, digest="sha512")]
        )
    raised = petrel_sig.merge_signatures([merged, key.sign_statement(b"data", counter=6)])
    assert verify_statement(raised, b"data", keys=keys, threshold=2).counter == 6
    key.sign_file("file")
    second.sign_file("file", "other.pqsig")
    petrel_sig.merge_files(["other.pqsig"], "file.pqsig")
    assert len(verify_file("file", keys=keys, threshold=2)) == 2


def test_a_directory_is_signed_and_each_difference_is_named(key, public, second):
    Path("dist").mkdir()
    for name in ("a", "b", "c.log"):
        Path("dist", name).write_text(name)
    key.sign_directory("dist", "list", exclude=["*.log"], modes=True, digest="sha512")
    second.sign_directory("dist", "list", exclude=["*.log"], append=True)
    assert Path("list").read_text().startswith("petrel-manifest 2 sha512\n")
    rules = {"keys": [public, second.public_key()], "threshold": 2}
    assert verify_directory("dist", "list", exclude=["*.log"], **rules)[0].name == b"dist"
    Path("dist/a").write_text("A")
    verify_directory("dist", "list", only=["b"], **rules)
    error = refusal(petrel_sig.ContentChanged, verify_directory, "dist", "list", **rules)
    assert error.differences == [("changed", b"a"), ("extra", b"c.log")]
    with pytest.raises(FileExistsError):
        key.sign_directory("dist", "file")
    with pytest.raises(TypeError):
        verify_directory("dist", "list", exclude="*.log", **rules)


def test_keys_and_signatures_come_from_text(key, public):
    key.save("a.key", "sesame")
    again = SigningKey.parse(Path("a.key").read_text(), "sesame")
    keys = [PublicKey.parse(public.public_bytes().decode())]
    assert verify_statement(again.sign_statement(b"data").decode(), b"data", keys=keys)
    with pytest.raises(petrel_sig.PassphraseRequired):
        SigningKey.parse(Path("a.key").read_bytes())
    SigningKey.create("xmss-sha2-10-256", "x.key", None)
    with pytest.raises(petrel_sig.Unsupported):
        SigningKey.parse(Path("x.key").read_bytes())


def test_a_stream_is_read_no_further_than_was_signed(key, public):
    data = bytes(range(256)) * 4000
    signature = key.sign_statement(io.BytesIO(data))
    assert verify_statement(signature, data, keys=[public])
    assert verify_statement(signature, io.BytesIO(data), keys=[public])
    longer = io.BytesIO(data * 2)
    error = refusal(petrel_sig.ContentChanged, verify_statement, signature, longer, keys=[public])
    assert (error.length, longer.tell()) == (len(data), len(data) + 1)
    with pytest.raises(TypeError):
        key.sign_statement(io.StringIO("text"))
    longer.close()
    with pytest.raises(ValueError, match="closed"):
        key.sign_statement(longer)


def test_exceptions_carry_what_was_signed(key, public):
    signature = key.sign_statement(b"data", name="app", counter=7)
    good = {"keys": [public], "name": "app"}
    (signed,) = verify_statement(signature, b"data", **good, max_age=3600)
    verify_statement(signature, b"data", **good, max_age=60, at=signed.time + 60)
    for exception, rules, attribute in [
        (petrel_sig.WrongName, {"name": "other"}, "name"),
        (petrel_sig.WrongPurpose, {"purpose": "git"}, "purpose"),
        (petrel_sig.CounterTooLow, {"min_counter": 8}, "counter"),
        (petrel_sig.Stale, {"max_age": 60, "at": signed.time + 61}, "time"),
    ]:
        error = refusal(exception, verify_statement, signature, b"data", **{**good, **rules})
        assert getattr(error, attribute) == getattr(signed, attribute)


def test_the_version_is_the_wheels():
    assert petrel_sig.__version__ == metadata.version("petrel-sig")


def test_a_file_under_another_name_passes_only_on_request(key, public):
    key.sign_file("file")
    Path("file").rename("renamed")
    arguments = verify_file, "renamed", "file.pqsig"
    assert refusal(petrel_sig.WrongName, *arguments, keys=[public]).name == b"file"
    for rule in {"name": "file"}, {"any_name": True}:
        assert verify_file("renamed", "file.pqsig", keys=[public], **rule)
    refusal(ValueError, *arguments, keys=[public], name="other", any_name=True)
    refusal(TypeError, *arguments, keys=[public], any_name="false")


def test_a_cache_of_links_and_its_copy_verify_alike(key, public):
    Path("dist").mkdir()
    Path("dist/weights").symlink_to("../file")
    key.sign_directory("dist", "list", links="follow", modes=False)
    assert Path("list").read_text().startswith("petrel-manifest 1 ")
    rules = {"keys": [public], "links": "follow"}
    assert verify_directory("dist", "list", **rules)
    refusal(ValueError, verify_directory, "dist", "list", **rules, modes=True)
    refusal(ValueError, verify_directory, "dist", "list", keys=[public], links="yes")
    Path("file").write_bytes(b"date")
    error = refusal(petrel_sig.ContentChanged, verify_directory, "dist", "list", **rules)
    assert error.differences == [("changed", b"weights")]
    Path("dist/weights").unlink()
    Path("dist/weights").write_bytes(b"data")
    assert verify_directory("dist", "list", keys=[public])


def test_only_a_link_checks_its_target_too(key, public):
    Path("dist").mkdir()
    Path("dist/app-1").write_text("one")
    Path("dist/latest").symlink_to("app-1")
    key.sign_directory("dist", "list")
    Path("dist/app-1").write_text("two")
    rules = {"keys": [public], "only": ["latest"]}
    error = refusal(petrel_sig.ContentChanged, verify_directory, "dist", "list", **rules)
    assert error.differences == [("changed", b"app-1")]


@pytest.mark.parametrize("subject", ["bytes", "file", "directory"])
def test_a_counter_file_rises_and_refuses_what_is_older(key, public, subject):
    rules = {"keys": [public], "counter_file": "seen"}
    Path("dist").mkdir()

    def release(counter, **more):
        if subject == "bytes":
            signature = key.sign_statement(b"data", counter=counter)
            return verify_statement(signature, b"data", **rules, **more)
        if subject == "file":
            key.sign_file("file", counter=counter)
            return verify_file("file", **rules, **more)
        key.sign_directory("dist", "list", counter=counter)
        return verify_directory("dist", "list", **rules, **more)

    assert refusal(petrel_sig.CounterTooLow, release, 0).counter == 0
    assert not Path("seen").exists()
    assert [release(counter).counter for counter in (5, 5, 6)] == [5, 5, 6]
    refusal(petrel_sig.CounterTooLow, release, 5)
    refusal(petrel_sig.CounterTooLow, release, 7, min_counter=8)
    assert Path("seen").read_text() == "6\n"


def test_a_slow_verifier_is_overtaken_by_a_higher_counter(key, public):
    class Slow(io.BytesIO):
        def read(self, size):
            Path("seen").write_text("10\n")
            return super().read(size)

    arguments = verify_statement, key.sign_statement(b"data", counter=6), Slow(b"data")
    error = refusal(petrel_sig.CounterTooLow, *arguments, keys=[public], counter_file="seen")
    assert (error.counter, Path("seen").read_text()) == (6, "10\n")


# The address space has room for the map, but not for a copy of it. Its cursor is at its end, where
# a stream would give the empty string.
MAP_THAT_CANNOT_BE_COPIED = """
import mmap, resource, petrel_sig
key = petrel_sig.SigningKey.generate()
signature, keys = key.sign_statement(b""), [key.public_key()]
open("zeros", "wb").truncate(2**30)
mapped = mmap.mmap(-1, 2**30)
mapped.seek(0, 2)
used = int(open("/proc/self/statm").read().split()[0]) * mmap.PAGESIZE
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29, used + 2**29))
petrel_sig.verify_statement(key.sign_statement(mapped), open("zeros", "rb"), keys=keys)
try:
    petrel_sig.verify_statement(signature, mapped, keys=keys)
except petrel_sig.ContentChanged:
    print("refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads and limits the address space")
def test_a_map_is_read_whole_with_no_copy_wherever_its_cursor_is():
    arguments = [sys.executable, "-c", MAP_THAT_CANNOT_BE_COPIED]
    assert subprocess.check_output(arguments, text=True, timeout=300).split() == ["refused"]


@pytest.mark.parametrize("length", [2**17, 2**17 + 4, 2**18, 2**18 + 4])
def test_every_kind_of_buffer_stands_for_its_bytes(key, public, length):
    data = bytes(index % 251 for index in range(length))
    signature = key.sign_statement(data)
    spread = bytearray(2 * length)
    spread[::2] = data
    square = memoryview(data).cast("B", (4, length // 4))
    # Closing the map fails if a view of it is still held.
    with mmap.mmap(-1, length) as mapped:
        mapped.write(data)
        for buffer in (
            bytearray(data),
            array.array("I", data),
            square,
            memoryview(spread)[::2],
            mapped,
        ):
            verify_statement(signature, buffer, keys=[public])
            verify_statement(key.sign_statement(buffer), data, keys=[public])
        mapped[-1] ^= 1
        refusal(petrel_sig.ContentChanged, verify_statement, signature, mapped, keys=[public])
