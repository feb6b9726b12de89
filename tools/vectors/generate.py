"""Writes conformance/vectors. Start it with `run`, which builds the signer.

Each verdict is stated where its case is built, and nothing here verifies a signature.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import downloads
import hybrid
import manifests
import ml_dsa
import projects
import solmae
import statements
import tachyon
import trust_files
import wavelet
import xmss
from formats import honest
from writer import Vectors

CONFORMANCE = Path(__file__).resolve().parents[2] / "conformance"
FILES: dict[str, Callable[[], Vectors]] = {
    **{f"solmae-{degree}": partial(solmae.vectors, degree) for degree in solmae.SETS},
    **{f"ml-dsa-{size}": partial(ml_dsa.vectors, size) for size in ml_dsa.SETS},
    **{f"wave-{level}": partial(wavelet.vectors, level) for level in wavelet.SETS},
    **{f"tachyon-{level}": partial(tachyon.vectors, level) for level in tachyon.SETS},
    **{f"xmss-sha2-{h}-{bits}": partial(xmss.vectors, h, bits) for h, bits in xmss.OIDS},
    "hybrid": hybrid.vectors,
    "containers": statements.containers,
    "statements": statements.fields,
    "policy": statements.policy,
    "manifests": manifests.vectors,
    "downloads": downloads.vectors,
    "projects": projects.vectors,
    "trust-files": trust_files.releases,
    "trust-limits": trust_files.limits,
    "trust-updates": trust_files.updates,
    "release": partial(statements.release, CONFORMANCE / "example"),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or FILES:
        # With signers of its own, a file does not depend on which were written before it.
        honest.cache_clear()
        FILES[name]().save(CONFORMANCE / "vectors" / f"{name}.json")
