"""Builds the code, proves the claims about it, and requires each planted fault to be caught."""

import argparse
import sys
import time

from claims import Attempt, Claim, all_claims
from forms import Unproved


def is_caught(fault: Attempt) -> bool:
    """Only a failed proof counts. Code that the proof cannot run raises another error."""
    try:
        fault()
    except Unproved:
        return True
    return False


def check(claim: Claim) -> bool:
    print(claim.name, end=": ", flush=True)
    start = time.process_time()
    try:
        figures = claim.proof()
    except Unproved as error:
        print("NOT PROVED:", error, *getattr(error, "__notes__", []), sep="\n  ")
        return False
    missed = [name for name, fault in claim.faults.items() if not is_caught(fault)]
    caught, seconds = len(claim.faults) - len(missed), time.process_time() - start
    print(f"proved, and {caught} of {len(claim.faults)} faults caught, in {seconds:.1f} s")
    if figures:
        print(" ", figures)
    for name in missed:
        print("  FAULT MISSED:", name)
    return not missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slow", action="store_true", help="take the slow claims too")
    parser.add_argument("words", nargs="*", help="take the claims whose names have all of these")
    options = parser.parse_args()
    named = (it for it in all_claims() if all(word in it.name for word in options.words))
    verdicts = [check(claim) for claim in named if options.slow or not claim.is_slow]
    if not verdicts:
        parser.error("no claim has these words; the slow ones need --slow")
    print(f"{sum(verdicts)} of {len(verdicts)} claims passed")
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
