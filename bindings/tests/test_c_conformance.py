"""Runs conformance/vectors on the C library. PYTHONPATH must have conformance/."""

import re
from contextlib import ExitStack
from ctypes import CDLL, Structure, byref, c_bool, c_char_p, c_size_t, c_uint64, c_void_p
from functools import partial

import cases
from support import STATUS

NAMES = {number: name for name, number in STATUS.items()}
LINKS = {"follow": 1, "text": 2}


class Policy(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("purpose", c_char_p),
        ("min_counter", c_uint64),
        ("threshold", c_size_t),
    )


class Refused(Exception):
    pass


def require(status):
    if status != STATUS["OK"]:
        raise Refused(NAMES[status])


def sized(*arrays):
    return [argument for array in arrays for argument in (array, c_size_t(len(array)))]


def written(path, data):
    path.write_bytes(data)
    return bytes(path)


def load_trust(c, case, folder, trust):
    if "trust_file" in case.fields:
        return c.petrel_trust_parse(*sized(case["trust_file"]), 0, byref(trust))
    for number, file in enumerate(case.each("keys")):
        written(folder / f"{number}.pub", file)
    return c.petrel_trust_load(bytes(folder), 0, byref(trust))


def held_version(folder):
    return int(re.search(r"\nversion (\d+)", (folder / "0").read_text())[1])


def result_of(c, case, folder, cleanup):
    handle, counter = c_void_p(), c_uint64()
    if case.fields["type"] == "raw":
        cleanup.callback(c.petrel_verifying_key_free, handle)
        scheme = case.fields["scheme"].encode()
        require(c.petrel_verifying_key_from_raw(scheme, *sized(case["key"]), 0, byref(handle)))
        return require(c.petrel_verify_raw(handle, *sized(case["message"], case["signature"])))
    if case.fields["type"] == "update":
        files = enumerate([case["trust_file"], *case.each("updates")])
        held, *updates = (written(folder / str(number), file) for number, file in files)
        require(c.petrel_trust_update(held, *sized((c_char_p * len(updates))(*updates)), 0))
        return held_version(folder)

    cleanup.callback(c.petrel_trust_free, handle)
    require(load_trust(c, case, folder, handle))
    rules = case.policy
    require(c.petrel_trust_set_time(handle, c_uint64(rules.pop("at"))))
    if "max_age" in rules:
        require(c.petrel_trust_set_max_age(handle, c_uint64(rules.pop("max_age"))))
    if rules.pop("any_name", False):
        require(c.petrel_trust_allow_any_name(handle))
    if rules.pop("allow_retired", False):
        require(c.petrel_trust_allow_retired(handle))
    if "links" in rules:
        require(c.petrel_trust_set_links(handle, LINKS[rules.pop("links")]))
    if "modes" in rules:
        require(c.petrel_trust_set_modes(handle, c_bool(rules.pop("modes"))))
    policy = Policy(
        **{rule: it.encode() if isinstance(it, str) else it for rule, it in rules.items()}
    )
    if case.fields["type"] == "file" and case.own_name:
        written(folder / f"{case.own_name}.pqsig", case["signature"])
        check = c.petrel_trust_check_file
        inputs = written(folder / case.own_name, case["content"]), None
    elif case.fields["type"] == "file":
        check, inputs = c.petrel_trust_check, sized(case["content"], case["signature"])
    else:
        check, top = c.petrel_trust_check_directory, case.write_directory(folder)
        inputs = bytes(top), written(folder / "list", case["manifest"])
    require(check(handle, *inputs, byref(policy), byref(counter)))
    return counter.value


def judge(c, case, folder):
    try:
        with ExitStack() as cleanup:
            return "OK", result_of(c, case, folder, cleanup)
    except Refused as refusal:
        return str(refusal), held_version(folder) if case.fields["type"] == "update" else None


def status_of(verdict):
    # petrel_verify_raw has one status for every message that a sender can choose.
    others = {"Valid": "OK", "ReservedPrefix": "INVALID_SIGNATURE"}
    return others.get(verdict) or re.sub(r"\B([A-Z])", r"_\1", verdict).upper()


def test_each_vector_gets_its_verdict(prefix):
    library = CDLL(prefix / "lib/libpetrel.so")
    cases.run(partial(judge, library), cases.NEEDS - {"context"}, 1080, spelling=status_of)
