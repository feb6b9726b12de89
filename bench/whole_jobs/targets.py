"""The jobs that have a target."""

from __future__ import annotations

import hashlib
import mmap
import os
import shutil
import tracemalloc
from functools import partial
from pathlib import Path

import petrel_sig
from petrel_sig import PublicKey, SigningKey, TrustFile

from whole_jobs.inputs import (
    checking,
    file_of,
    listing,
    minisign_of,
    minisign_signing,
    project_file,
    remove,
    small_files,
    tree_of,
    trust_new,
    trust_of,
    verifying,
)
from whole_jobs.measuring import (
    COMMAND,
    GIB,
    MB,
    Result,
    Results,
    Work,
    after,
    beside,
    call,
    peak_kib,
    petrel,
    process,
)


def verify_small() -> Results:
    name = file_of(10_000)
    yield beside("10 kB / minisign", verifying(name), minisign_of(name), 1.5)
    if archived := os.environ.get("PETREL_ARCHIVED"):
        own = process(archived, "verify", "--quiet", "-p", "a.pub", name)
        yield beside("from the archive / minisign", own, minisign_of(name), 1.2)


def verify_large() -> Results:
    name = file_of(GIB)
    yield beside("1 GiB / minisign", verifying(name), minisign_of(name), 1 / 5, by_wall=True)


def memory() -> Results:
    def peaks(size: int) -> tuple[int, int]:
        with open("sparse", "wb") as file:
            file.truncate(size)
        signing = peak_kib("sign -k a.key sparse")
        return signing, peak_kib("verify -p a.pub - -s sparse.pqsig", source="sparse")

    for label, large, small in zip(["sign a file", "verify a pipe"], peaks(5 * GIB), peaks(5 * MB)):
        yield Result(f"{label}, 5 GiB / 5 MB", f"{large} KiB / {small} KiB", large / small, 1.25)


def emit() -> Results:
    own = petrel(f"verify -p a.pub --emit {file_of(GIB)}", drained=True)
    yield beside("1 GiB to a pipe / verify", own, verifying(file_of(GIB)), 3)


def sign_many() -> Results:
    names = small_files("many", 1000)
    own, peer = petrel("sign -k a.key", *names), minisign_signing(names)
    own_anew = after(partial(remove, names, ".pqsig"), own)
    peer_anew = after(partial(remove, names, ".minisig"), peer)
    yield beside("1,000 files / minisign", own_anew, peer_anew, 1.5)
    yield beside("the same, over old signatures", own, peer, 1.5)


def sign_xmss() -> Results:
    names = small_files("stateful", 1000)
    petrel("keygen --no-passphrase --scheme xmss-sha2-10-256 -o x")()
    tracing = ["strace", "-f", "-o", "syncs", "-e", "trace=fsync,fdatasync,syncfs"]
    process(*tracing, COMMAND, "sign", "--quiet", "-k", "x.key", *names)()
    lines = Path("syncs").read_text().splitlines()
    syncs = sum("sync(" in line or "syncfs(" in line for line in lines)
    yield Result("syncs / files", f"{syncs} / {len(names)}", syncs / len(names), 1.05)


def manifest() -> Results:
    tree = tree_of(100_000)
    with open("sums", "w") as sums:
        for name in small_files(tree, 100_000):
            print(f"{hashlib.sha256(Path(name).read_bytes()).hexdigest()}  {name}", file=sums)
    peer = process("sha256sum", "--check", "--quiet", "sums")
    yield beside("100,000 files / sha256sum -c", checking(tree), peer, 1 / 2.5, by_wall=True)


def exclude() -> Results:
    forms = ["*.tmp{}", "build-{}/", "**/cache{}/*.o", "/part-{}/*.log", "file-{}.da"]
    flags = [f"--exclude={form.format(number)}" for form in forms for number in range(20)]
    for depth in range(1, 801):
        Path("deep" + "/d" * depth).mkdir(parents=True)
        Path("deep" + "/d" * depth + "/file.dat").write_bytes(os.urandom(200))
    petrel("manifest sign deep -k a.key -o deep.manifest")()
    for verb, work in ("sign", listing), ("verify", checking):
        tree = tree_of(30_000)
        yield beside(f"{verb}, 100 on 30,000 / none", work(tree, *flags), work(tree), 2)
        yield beside(
            f"{verb}, one 800 deep / none", work("deep", "--exclude=*.da"), work("deep"), 2
        )


def only() -> Results:
    tree = tree_of(30_000)
    flags = [f"--only={name.partition('/')[2]}" for name in small_files(tree, 30_000)[::3]]
    yield beside("10,000 of 30,000 / all", checking(tree, *flags), checking(tree), 2)


def trust_large() -> Results:
    for number in range(6):
        petrel(f"keygen --no-passphrase --scheme wavelet-128 -o large-{number}")()
    trust_new("large.trust", [f"large-{number}.pub" for number in range(6)] + ["a.pub"])()

    def sha256() -> None:
        digest = hashlib.sha256()
        with open("large.trust", "rb", buffering=0) as file:
            while piece := file.read(1 << 17):
                digest.update(piece)

    label = f"{os.path.getsize('large.trust') / MB:.0f} MB of keys / its SHA-256"
    yield beside(label, verifying(project_file(), "large.trust"), call(sha256), 3)


def trust_update() -> Results:
    versions = [trust_of(200)] + [f"version-{number}" for number in range(2, 202)]
    for old, new in zip(versions, versions[1:]):
        petrel(f"trust edit {old} -o {new}")()
        petrel(f"trust sign {new} -k a.key --yes")()
    pin = partial(shutil.copy, versions[0], "pinned")
    own = after(pin, petrel("trust update pinned", *versions[1:]))
    # Under the newest version, each update is only parsed.
    shutil.copy(versions[-1], "newest")
    parsing = petrel("trust update newest", *versions[1:])
    yield beside("200 versions of 200 keys / parsing", own, parsing, 2)
    many, two = ((pin(), peak_kib("trust update pinned", *versions[1:end]))[1] for end in (201, 3))
    yield Result("memory, 200 versions / 2", f"{many} KiB / {two} KiB", many / two, 1.25)


def python_buffers() -> Results:
    name, keys = file_of(GIB), [PublicKey.load("a.pub")]
    signature = Path(f"{name}.pqsig").read_bytes()
    verify = partial(petrel_sig.verify_statement, signature, keys=keys, name=name)
    with open(name, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        peer = after(partial(file.seek, 0), call(partial(verify, file)))
        array = bytearray(mapped)
        for buffer in mapped, memoryview(array), array:
            kind = type(buffer).__name__
            yield beside(f"1 GiB {kind} / open file", call(partial(verify, buffer)), peer, 1.1)
            tracemalloc.start()
            verify(buffer)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield Result(f"{kind}, allocated / its size", f"{peak >> 10} KiB", peak / GIB, 0.01)


def python_trust() -> Results:
    project = TrustFile.load(trust_of(1))
    signature = SigningKey.load("a.key").sign_statement(b"data", trust=project, counter=1)

    def under(count: int) -> Work:
        keys = TrustFile.load(trust_of(count))
        return call(partial(petrel_sig.verify_statement, signature, b"data", keys=keys), 200)

    yield beside("1,000 keys / one", under(1000), under(1), 1.5)


JOBS = [
    verify_small,
    verify_large,
    memory,
    emit,
    sign_many,
    sign_xmss,
    manifest,
    exclude,
    only,
    trust_large,
    trust_update,
    python_buffers,
    python_trust,
]
