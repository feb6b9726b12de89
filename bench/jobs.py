"""Times whole jobs on Linux, each beside its peer, and prints each ratio with its target.

See "Whole jobs" in docs/performance.md for what to build first, and for the method.
The exit code is 1 if a target is missed. PETREL_COMMAND names another binary to time, and
PETREL_ARCHIVED adds that of a release's archive.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile

from whole_jobs import sizes, targets
from whole_jobs.measuring import petrel

JOBS = {job.__name__.replace("_", "-"): job for job in (*targets.JOBS, *sizes.JOBS)}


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
