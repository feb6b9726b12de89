#!/usr/bin/env python3
"""A signer for Petrel, as a model for a cloud service's. Its locator is the path of a PEM key."""

import json
import subprocess
import sys
from base64 import b64decode, b64encode
from tempfile import NamedTemporaryFile

ALGORITHMS = {1312: "ml-dsa-44", 1952: "ml-dsa-65", 2592: "ml-dsa-87"}
# What precedes the raw key in the DER of an ML-DSA public key.
SPKI_HEADER_BYTES = 22


def openssl(*arguments: str) -> bytes:
    return subprocess.run(
        ["openssl", *arguments], capture_output=True, check=True
    ).stdout


def answer(locator: str, request: dict[str, str]) -> dict[str, str]:
    if request["op"] == "public":
        key = openssl("pkey", "-in", locator, "-pubout", "-outform", "DER")[
            SPKI_HEADER_BYTES:
        ]
        if len(key) not in ALGORITHMS:
            return {"error": "this is no ML-DSA key"}
        return {"algorithm": ALGORITHMS[len(key)], "key": b64encode(key).decode()}
    if request["op"] == "sign":
        with NamedTemporaryFile(buffering=0) as mu:
            mu.write(b64decode(request["mu"]))
            options = "-inkey", locator, "-in", mu.name, "-pkeyopt", "mu:1"
            signature = openssl("pkeyutl", "-sign", *options)
        return {"signature": b64encode(signature).decode()}
    return {"error": "the operation is unknown"}


for line in sys.stdin:
    try:
        reply = answer(sys.argv[1], json.loads(line))
    except subprocess.CalledProcessError as failure:
        reply = {"error": failure.stderr.decode(errors="replace")}
    print(json.dumps(reply), flush=True)
