"""Runs conformance/vectors. PYTHONPATH must have conformance/, and PETREL_COMMAND name the command."""

import cases
import petrel_sig
from petrel_sig import PublicKey, TrustFile


def written(path, data):
    path.write_bytes(data)
    return path


def result_of(case, folder):
    if case.fields["type"] == "raw":
        key = PublicKey.from_public_bytes(case.fields["scheme"], case["key"])
        return key.verify(case["signature"], case["message"])
    if case.fields["type"] == "update":
        files = enumerate([case["trust_file"], *case.each("updates")])
        held, *updates = (written(folder / str(number), file) for number, file in files)
        return TrustFile.update(held, updates).version
    if "keys" in case.fields:
        rules = {"keys": list(map(PublicKey.parse, case.each("keys"))), **case.policy}
    else:
        rules = {"keys": TrustFile.parse(case["trust_file"]), **case.policy}
    if case.fields["type"] == "file" and case.own_name:
        written(folder / f"{case.own_name}.pqsig", case["signature"])
        return petrel_sig.verify_file(
            written(folder / case.own_name, case["content"]), **rules
        ).counter
    if case.fields["type"] == "file":
        return petrel_sig.verify_statement(case["signature"], case["content"], **rules).counter
    top, manifest = case.write_directory(folder), written(folder / "list", case["manifest"])
    return petrel_sig.verify_directory(top, manifest, **rules).counter


def judge(case, folder):
    try:
        return "Valid", result_of(case, folder)
    except (petrel_sig.PetrelError, ValueError) as error:
        is_update = case.fields["type"] == "update"
        return type(error).__name__, TrustFile.load(folder / "0").version if is_update else None


def exception_of(verdict):
    """`PublicKey.verify` has one exception for every message that a sender can choose."""
    return verdict.replace("ReservedPrefix", "InvalidSignature")


def test_each_vector_gets_its_verdict():
    cases.run(judge, {"utf-16", "download"}, 1080, spelling=exception_of)
