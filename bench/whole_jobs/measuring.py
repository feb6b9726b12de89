"""Times processes and calls, by turns."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

BUILT = Path(__file__).resolve().parents[2] / "target/release"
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
