"""Finds the rows of a large table that a key did not sign, on a Dask cluster.

    python verify_table.py release.pub 'records/*.tsv'

Each line is a record, a tab, and the Base64 of `key.sign(record)`. Records that fail are printed,
and the status is then 1. With --scheduler, every worker needs petrel_sig and access to the files.
"""

from __future__ import annotations

import argparse
import base64
import sys
from collections.abc import Iterable
from contextlib import ExitStack

import dask.bag
from dask.base import compute
from dask.delayed import delayed
from dask.distributed import Client, LocalCluster
from petrel_sig import PublicKey


def signature_and_record(line: str) -> tuple[bytes, bytes]:
    record, _, signature = line.removesuffix("\n").rpartition("\t")
    try:
        return base64.b64decode(signature, validate=True), record.encode(errors="surrogateescape")
    except ValueError:
        return b"", b""


def failures_in(lines: Iterable[str], key: PublicKey) -> list[str]:
    rows = list(lines)
    verdicts = key.verify_batch(map(signature_and_record, rows))
    return [row for row, valid in zip(rows, verdicts) if not valid]


def verify_table(key: PublicKey, files: str, block_bytes: int) -> tuple[int, list[str]]:
    """The number of rows, and those that fail. No worker holds more than a few blocks."""
    table = dask.bag.read_text(
        files, block_bytes, encoding="utf-8", errors="surrogateescape", linedelimiter="\n"
    )
    # As a task of its own, the key is sent once and not with every block.
    failures = table.map_partitions(failures_in, delayed(key))
    rows, failed = compute(table.count(), failures)
    return rows, failed


def local_cluster() -> LocalCluster:
    """Reachable from this machine only. Even without a dashboard, Dask serves a health page."""
    return LocalCluster(
        host="127.0.0.1",
        processes=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("key", help="a .pub file")
    parser.add_argument("files", help="a pattern that matches the table's files")
    parser.add_argument("--scheduler", help="a cluster's address [default: start one here]")
    parser.add_argument("--block-bytes", type=int, default=8 << 20, help="the input of one task")
    arguments = parser.parse_args()
    key = PublicKey.load(arguments.key)

    with ExitStack() as stack:
        stack.enter_context(Client(arguments.scheduler or stack.enter_context(local_cluster())))
        rows, failed = verify_table(key, arguments.files, arguments.block_bytes)
    for row in failed:
        print(ascii(row.partition("\t")[0]))
    print(f"{rows - len(failed)} of {rows} rows are signed", file=sys.stderr)
    return 1 if failed or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
