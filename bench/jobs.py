"""Times whole jobs on Linux, each beside its peer, and prints each ratio with its target.

See "Whole jobs" in docs/performance.md for what to build first, and for the method.
The exit code is 1 if a target is missed. PETREL_COMMAND names another binary to time, and
PETREL_ARCHIVED adds that of a release's archive.
"""

from __future__ import annotations

import argparse
import ctypes
import hashlib
import mmap
import os
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import petrel_sig
from petrel_sig import PublicKey, SigningKey, TrustFile

BUILT = Path(__file__).resolve().parent.parent / "target/release"
COMMAND = os.path.abspath(os.environ.get("PETREL_COMMAND", BUILT / "petrel"))
MB, GIB = 10**6, 2**30
# A comparison takes turns for at least this many rounds, and at least this many seconds.
LEAST_ROUNDS, LEAST_SECONDS = 5, 1.0
# Ten times the input may take this many times as long.
MOST_GROWTH = 15


class Cost(NamedTuple):
    cpu: float
    wall: float


class Result(NamedTuple):
    label: str
    figures: str
    ratio: float
    most: float


Work = Callable[[], Cost]
Results = Iterator[Result]


# Measuring.


def process(*words: str, source: str = "", drained: bool = False) -> Work:
    """A whole process, which must succeed. It may read `source` from a pipe, or write to one."""
    program = shutil.which(words[0]) or sys.exit(f"{words[0]} is not installed")

    def work() -> Cost:
        helper = None
        actions: list[tuple[int, int, int]] = []
        with open(os.devnull, "wb") as nowhere:
            output = nowhere.fileno()
            if source:
                helper = subprocess.Popen(["cat", source], stdout=subprocess.PIPE)
                assert helper.stdout
                actions.append((os.POSIX_SPAWN_DUP2, helper.stdout.fileno(), 0))
            elif drained:
                helper = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=nowhere)
                assert helper.stdin
                output = helper.stdin.fileno()
            actions.append((os.POSIX_SPAWN_DUP2, output, 1))
            start = time.perf_counter()
            child = os.posix_spawn(program, words, os.environ, file_actions=actions)
            _, status, usage = os.wait4(child, 0)
            wall = time.perf_counter() - start
        if helper:
            helper.communicate()
        if status:
            sys.exit(f"failed: {' '.join(words)[:200]}")
        return Cost(usage.ru_utime + usage.ru_stime, wall)

    return work


def petrel(line: str, *more: str, source: str = "", drained: bool = False) -> Work:
    return process(COMMAND, *line.split(), *more, "--quiet", source=source, drained=drained)


def call(function: Callable[[], object], times: int = 1) -> Work:
    """A call in this process, as the mean of so many `times`."""

    def work() -> Cost:
        cpu, wall = time.process_time(), time.perf_counter()
        for _ in range(times):
            function()
        return Cost((time.process_time() - cpu) / times, (time.perf_counter() - wall) / times)

    return work


def after(prepare: Callable[[], object], work: Work) -> Work:
    """`work`, each time after `prepare`, which is not timed."""
    return lambda: (prepare(), work())[1]


def medians(works: Sequence[Work], rounds: int = LEAST_ROUNDS) -> list[Cost]:
    """The median cost of each of `works`. They take turns, after one round to warm the cache."""
    for work in works:
        work()
    costs: list[list[Cost]] = []
    end = time.monotonic() + LEAST_SECONDS
    while len(costs) < rounds or time.monotonic() < end:
        costs.append([work() for work in works])
    return [Cost(*map(statistics.median, zip(*own))) for own in zip(*costs)]


def shown(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def beside(label: str, own: Work, peer: Work, most: float, by_wall: bool = False) -> Result:
    """Compares CPU time, or the time on the wall where the target counts on two cores."""
    ours, theirs = medians([own, peer])
    cpu = f"CPU {shown(ours.cpu)} / {shown(theirs.cpu)}"
    wall = f"wall {shown(ours.wall)} / {shown(theirs.wall)}"
    if by_wall:
        return Result(label, f"{wall} ({cpu})", ours.wall / theirs.wall, most)
    return Result(label, f"{cpu} ({wall})", ours.cpu / theirs.cpu, most)


def growth(label: str, work_at: Callable[[int], Work], sizes: Sequence[int]) -> Result:
    """The CPU time at sizes that are ten times apart, and the steepest step between two."""
    times = [cost.cpu for cost in medians([work_at(size) for size in sizes], rounds=3)]
    figures = ", ".join(f"{size:,}: {shown(cpu)}" for size, cpu in zip(sizes, times))
    return Result(label, figures, max(b / a for a, b in zip(times, times[1:])), MOST_GROWTH)


def peak_kib(line: str, *more: str, source: str = "") -> int:
    """The command's peak memory. GNU time starts it, or Python's own peak would count too."""
    words = [COMMAND, *line.split(), *more, "--quiet"]
    process("time", "--format=%M", "--output=peak", *words, source=source)()
    return int(Path("peak").read_text())


# Inputs. Each is made once, in the working directory, and is signed by the key pair `a`.


@cache
def file_of(size: int) -> str:
    name, piece = f"file-{size}", os.urandom(min(size, MB))
    with open(name, "wb") as file:
        file.writelines(piece[: size - start] for start in range(0, size, len(piece)))
        os.fsync(file)
    petrel(f"sign -k a.key {name}")()
    return name


@cache
def minisign_of(name: str) -> Work:
    """Minisign's verification of a file."""
    minisign_signing([name])()
    return process("minisign", "-V", "-q", "-p", "minisign.pub", "-m", name)


def minisign_signing(names: Sequence[str]) -> Work:
    if not Path("minisign.key").exists():
        process("minisign", "-G", "-W", "-p", "minisign.pub", "-s", "minisign.key")()
    return process("minisign", "-S", "-s", "minisign.key", "-m", *names)


@cache
def small_files(folder: str, count: int) -> list[str]:
    """Unsigned files of 200 bytes, a thousand to a folder."""
    names = [f"{folder}/part-{n // 1000}/file-{n % 1000}.dat" for n in range(count)]
    for name in names[::1000]:
        Path(name).parent.mkdir(parents=True)
    for name in names:
        Path(name).write_bytes(os.urandom(200))
    os.sync()
    return names


@cache
def signed_files(count: int) -> list[str]:
    names = small_files(f"signed-{count}", count)
    petrel("sign -k a.key", *names)()
    return names


@cache
def tree_of(count: int) -> str:
    name = f"tree-{count}"
    small_files(name, count)
    petrel(f"manifest sign {name} -k a.key -o {name}.manifest")()
    return name


@cache
def key_pair(number: int) -> str:
    stem, key = f"keys/owner-{number}", SigningKey.generate()
    Path("keys").mkdir(exist_ok=True)
    key.save(f"{stem}.key", None)
    key.public_key().save(f"{stem}.pub")
    return stem


def public_keys(count: int) -> list[str]:
    """So many key files. The signer's comes last, where a search takes longest."""
    return [f"{key_pair(number)}.pub" for number in range(count - 1)] + ["a.pub"]


def trust_new(name: str, keys: Sequence[str]) -> Work:
    return petrel(f"trust new --name app --threshold 1 --force -o {name} -p", *keys)


@cache
def trust_of(count: int) -> str:
    trust_new(f"keys-{count}.trust", public_keys(count))()
    return f"keys-{count}.trust"


@cache
def project_file() -> str:
    """A small file that passes under every trust file here."""
    shutil.copy(file_of(1000), "release")
    petrel(f"sign -k a.key -p {trust_of(1)} --counter 1 release")()
    return "release"


@cache
def image_of(size: int) -> str:
    """An MCUboot image with the security counter 1. Its signed form has `.signed` appended."""
    name, counter = f"image-{size}", struct.pack("<HHHHI", 0x6908, 12, 0x50, 4, 1)
    hashed = struct.pack("<IIHHI16x", 0x96F3B83D, 0, 32, len(counter), size)
    hashed += os.urandom(size) + counter
    plain = struct.pack("<HHHH", 0x6907, 40, 0x10, 32) + hashlib.sha256(hashed).digest()
    Path(name).write_bytes(hashed + plain)
    petrel(f"image sign -k a.key {name} -o {name}.signed")()
    return name


@cache
def cosignatures(count: int) -> list[str]:
    names = [f"{key_pair(number)}.pqsig" for number in range(count)]
    for number, name in enumerate(names):
        petrel(f"sign -k {key_pair(number)}.key {file_of(1000)} -o {name}")()
    petrel(f"merge -o merged-{count}", *names)()
    return names


def remove(names: Sequence[str], suffix: str) -> None:
    for name in names:
        Path(name + suffix).unlink(missing_ok=True)


def verifying(name: str, keys: str = "a.pub") -> Work:
    return petrel(f"verify -p {keys} {name}")


def listing(tree: str, *flags: str) -> Work:
    return petrel(f"manifest sign {tree} -k a.key -o -", *flags)


def checking(tree: str, *flags: str) -> Work:
    return petrel(f"manifest verify {tree} -p a.pub -s {tree}.manifest", *flags)


# The jobs that have a target.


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


# The other features, each at sizes that are ten times apart.

BYTES = [MB // 10, MB, 10 * MB, 100 * MB]
FILES = [100, 1000, 10_000]
ENTRIES = [1000, 10_000, 100_000]
KEYS = [10, 100, 1000]
SIGNERS = [3, 30]


def sizes_command() -> Results:
    def on_file(line: str) -> Callable[[int], Work]:
        return lambda size: petrel(line.replace("@", file_of(size)))

    def on_image(line: str) -> Callable[[int], Work]:
        return lambda size: petrel(line.replace("@", image_of(size)))

    def from_pipe(size: int) -> Work:
        return petrel(f"verify -p a.pub - -s {file_of(size)}.pqsig", source=file_of(size))

    def under_keys(count: int) -> Work:
        return petrel(f"verify {file_of(1000)}", *(f"-p{name}" for name in public_keys(count)))

    def threshold(count: int) -> Work:
        keys = [f"-p{name.replace('.pqsig', '.pub')}" for name in cosignatures(count)]
        return petrel(f"verify {file_of(1000)} -s merged-{count} --threshold {count}", *keys)

    for label, line in [
        ("sign", "sign -k a.key @"),
        ("verify", "verify -p a.pub @"),
        ("sign, SHA-512", "sign -k a.key @ --digest sha512 -o -"),
        ("sign --raw", "sign -k a.key @ --raw"),
        ("verify --raw", "verify -p a.pub @ --raw"),
        ("request", "request @ -o -"),
    ]:
        yield growth(f"{label}, bytes", on_file(line), BYTES)
    yield growth("verify a pipe, bytes", from_pipe, BYTES)
    yield growth("image sign, bytes", on_image("image sign -k a.key @ -o -"), BYTES)
    yield growth("image verify, bytes", on_image("image verify -p a.pub @.signed"), BYTES)
    yield growth("sign, files", lambda n: petrel("sign -k a.key", *signed_files(n)), FILES)
    yield growth("verify, files", lambda n: petrel("verify -p a.pub", *signed_files(n)), FILES)
    yield growth("manifest sign, entries", lambda n: listing(tree_of(n)), ENTRIES)
    yield growth("manifest verify, entries", lambda n: checking(tree_of(n)), ENTRIES)
    yield growth("verify, key files", under_keys, KEYS)
    yield growth("verify, trusted keys", lambda n: verifying(project_file(), trust_of(n)), KEYS)
    yield growth("trust new, keys", lambda n: trust_new("new.trust", public_keys(n)), KEYS)
    yield growth("trust edit, keys", lambda n: petrel(f"trust edit {trust_of(n)} -o -"), KEYS)
    yield growth("merge, signers", lambda n: petrel("merge -o -", *cosignatures(n)), SIGNERS)
    yield growth("verify, signers", threshold, SIGNERS)


def sizes_python() -> Results:
    key = SigningKey.load("a.key")
    public = key.public_key()

    def in_memory(size: int) -> Work:
        data = os.urandom(size)
        signature = key.sign_statement(data)
        return call(partial(petrel_sig.verify_statement, signature, data, keys=[public]))

    def verify_file(size: int, count: int = 1) -> Work:
        keys = [PublicKey.load(name) for name in public_keys(count)]
        return call(partial(petrel_sig.verify_file, file_of(size), keys=keys))

    def directory(function: Callable[[str, str], object]) -> Callable[[int], Work]:
        return lambda n: call(partial(function, tree_of(n), f"{tree_of(n)}.manifest"))

    def batch(count: int) -> Work:
        messages = [os.urandom(32) for _ in range(count)]
        return call(partial(public.verify_batch, [(key.sign(data), data) for data in messages]))

    verify_directory = partial(petrel_sig.verify_directory, keys=[public])
    yield growth("sign_file, bytes", lambda n: call(partial(key.sign_file, file_of(n))), BYTES)
    yield growth("verify_file, bytes", verify_file, BYTES)
    yield growth("verify_statement, bytes", in_memory, BYTES)
    yield growth("sign_directory, entries", directory(key.sign_directory), ENTRIES)
    yield growth("verify_directory, entries", directory(verify_directory), ENTRIES)
    yield growth("verify_batch, signatures", batch, FILES)
    yield growth("verify_file, keys", partial(verify_file, 1000), KEYS)
    yield growth("TrustFile.load, keys", lambda n: call(partial(TrustFile.load, trust_of(n))), KEYS)


def sizes_c() -> Results:
    library = ctypes.CDLL(str(BUILT / "libpetrel.so"))
    library.petrel_last_error.restype = ctypes.c_char_p

    def c(name: str, *arguments: object) -> None:
        encoded = (it.encode() if isinstance(it, str) else it for it in arguments)
        if library[f"petrel_{name}"](*encoded):
            sys.exit(f"petrel_{name}: {library.petrel_last_error().decode()}")

    def handle(name: str, *arguments: object) -> ctypes.c_void_p:
        pointer = ctypes.c_void_p()
        c(name, *arguments, 0, ctypes.byref(pointer))
        return pointer

    key, trust = handle("signing_key_load", "a.key", None), handle("trust_load", "a.pub")
    counter = ctypes.byref(ctypes.c_uint64())

    def sign_file(size: int) -> Work:
        return call(partial(c, "sign_file", key, file_of(size), None, None))

    def check_file(name: str, keys: ctypes.c_void_p = trust) -> Work:
        return call(partial(c, "trust_check_file", keys, name, None, None, counter))

    def in_memory(size: int) -> Work:
        data = os.urandom(size)
        signature = SigningKey.load("a.key").sign_statement(data)
        buffers = data, ctypes.c_size_t(size), signature, ctypes.c_size_t(len(signature))
        return call(partial(c, "trust_check", trust, *buffers, None, counter))

    def directory(count: int) -> Work:
        names = tree_of(count), f"{tree_of(count)}.manifest"
        return call(partial(c, "trust_check_directory", trust, *names, None, counter))

    def load(count: int) -> Work:
        name = trust_of(count)
        return call(lambda: library.petrel_trust_free(handle("trust_load", name)))

    def under_keys(count: int) -> Work:
        return check_file(project_file(), handle("trust_load", trust_of(count)))

    yield growth("sign_file, bytes", sign_file, BYTES)
    yield growth("trust_check_file, bytes", lambda size: check_file(file_of(size)), BYTES)
    yield growth("trust_check, bytes", in_memory, BYTES)
    yield growth("trust_check_directory, entries", directory, ENTRIES)
    yield growth("trust_check_file, keys", under_keys, KEYS)
    yield growth("trust_load, keys", load, KEYS)


JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (
        *(verify_small, verify_large, memory, emit, sign_many, sign_xmss, manifest, exclude, only),
        *(trust_large, trust_update, python_buffers, python_trust),
        *(sizes_command, sizes_python, sizes_c),
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"jobs: {', '.join(JOBS)}")
    parser.add_argument("prefix", nargs="*", help="run only the jobs whose names start with this")
    prefixes = parser.parse_args().prefix or [""]
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in JOBS):
            parser.error(f"no job's name starts with {prefix}")
    missed, work = 0, tempfile.mkdtemp()
    try:
        os.chdir(work)
        os.environ["XDG_STATE_HOME"] = f"{work}/state"
        petrel("keygen --no-passphrase -o a")()
        for name in (name for name in JOBS if name.startswith(tuple(prefixes))):
            for label, figures, ratio, most in JOBS[name]():
                missed += ratio > most
                verdict = f"{ratio:6.2f} {'MISSES' if ratio > most else 'within'} {most:<4g}"
                print(f"{name:15}{label:36}{verdict}  {figures}", flush=True)
    finally:
        # Python's own removal would recurse too far in the deep tree.
        subprocess.run(["rm", "-rf", work], check=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
