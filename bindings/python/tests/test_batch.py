"""Batches: their verdicts, the GIL, and the example on a Dask cluster."""

import base64
import pickle
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from petrel_sig import SigningKey

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/verify_table.py"
# The native code takes this many items at a time.
STRIDE = 8192


@pytest.mark.parametrize("scheme", ["solmae-512+ed25519", "tachyon-l1", "wavelet-64"])
def test_each_item_has_its_own_verdict(scheme):
    key = SigningKey.generate(scheme, allow_insecure=True)
    one, two = key.sign(b"one"), key.sign(b"two")
    items = [(one, b"one"), (one, b"two"), (b"", b"one"), (bytearray(two), memoryview(b"two"))]
    assert key.public_key().verify_batch(items * 100) == [True, False, False, True] * 100


def test_a_batch_is_true_only_if_every_verdict_is(key, public):
    good, bad = ((key.sign(b"data"), data) for data in (b"data", b"changed"))
    assert public.verify_batch([good, good])
    for items in [bad], [good, bad], [bad, good], []:
        verdicts = public.verify_batch(items)
        assert isinstance(verdicts, list) and not verdicts
        assert not pickle.loads(pickle.dumps(verdicts))


@pytest.mark.parametrize("count", [0, 1, STRIDE - 1, STRIDE, STRIDE + 1, 2 * STRIDE + 1])
def test_an_iterable_of_any_length_keeps_its_order(key, public, count):
    signature = key.sign(b"data")
    expected = random.Random(count).choices([True, False], k=count)
    items = ((signature, b"data" if valid else b"date") for valid in expected)
    assert public.verify_batch(items) == expected


@pytest.mark.parametrize("item", [b"ab", (b"a",), (b"a", b"b", b"c"), (b"a", "b"), None])
def test_an_item_of_another_shape_is_an_error_and_no_verdict(public, item):
    with pytest.raises((TypeError, ValueError)):
        public.verify_batch([(b"", b""), item])


def test_the_gil_is_released(key, public):
    """Threads are never preempted here, so the other runs only if a batch lets go of the GIL."""
    items = [(key.sign(b"data"), b"data")] * 1000
    gate, ran = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: ran.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(3600)
    try:
        other.start()
        gate.release()
        assert not ran
        assert any(public.verify_batch(items) and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_dask_example_finds_just_the_bad_rows(key, public):
    def line(record):
        return record + b"\t" + base64.b64encode(key.sign(record)) + b"\n"

    def verify():
        arguments = [sys.executable, EXAMPLE, "a.pub", "*.tsv", "--block-bytes", "2000000"]
        return subprocess.run(arguments, check=False, capture_output=True, text=True, timeout=300)

    public.save("a.pub")
    rows = [line(b"%d,caf\xe9\r" % number) for number in range(50_000)]
    Path("0.tsv").write_bytes(b"".join(rows[:30_000]))
    good = verify()
    assert (good.returncode, good.stdout) == (0, ""), good.stderr
    assert "30000 of 30000 rows" in good.stderr

    rows[30_000] = b"changed" + rows[30_000][rows[30_000].index(b"\t") :]
    rows[40_000] = b"garbled\t!!\n"
    rows[-1] = b"unsigned"
    Path("1.tsv").write_bytes(b"".join(rows[30_000:]))
    bad = verify()
    assert (bad.returncode, bad.stdout) == (1, "'changed'\n'garbled'\n'unsigned'\n"), bad.stderr
    assert "49997 of 50000 rows" in bad.stderr
