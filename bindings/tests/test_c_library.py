"""The installed library: its example, its contract and its symbols."""

import ctypes
import re
import shutil
from pathlib import Path

import petrel_sig
import pytest
from support import STATUS, VALGRIND, C, petrel, run, verifier_of


@pytest.mark.parametrize("static", [False, True])
def test_the_example_is_clean_under_valgrind(build, static):
    example = build("examples/host.c", static)
    assert ("libpetrel.so.0" in run("readelf", "-d", example)) != static
    assert run(*VALGRIND, example, "solmae-512+ed25519", "file") == "file is release 7\n"
    petrel("verify", "-p", "release.pub", "--purpose", "release", "--min-counter", "7", "file")


def test_it_links_beside_another_rust_library_and_from_a_moved_prefix(prefix, tmp_path):
    moved = shutil.copytree(prefix, tmp_path / "moved", symlinks=True)
    flags = run(
        "pkg-config", "--define-prefix", "--static", "--cflags", "--libs",
        moved / "lib/pkgconfig/petrel.pc",
    )  # fmt: skip
    assert f"-L{moved}/lib" in flags and str(prefix) not in flags
    symbols = run("nm", "-gj", "--defined-only", moved / "lib/libpetrel.a").split()
    assert symbols and all(symbol.startswith("petrel_") for symbol in symbols)

    Path("other.rs").write_text(
        '#[unsafe(no_mangle)] extern "C" fn other() { _ = std::panic::catch_unwind(|| panic!()) }'
    )
    run("rustc", "--crate-type=staticlib", "-Clto", "other.rs")
    flags = flags.replace("-lpetrel", "-l:libpetrel.a").split()
    run("cc", C / "examples/host.c", "-Wl,-u,other", "libother.a", *flags, "-o", "both")
    assert run("./both", "solmae-512+ed25519", "file") == "file is release 7\n"


def test_the_contract_holds_under_valgrind(build):
    run(*VALGRIND, build("tests/api.c"))


def test_the_counter_outlasts_power_cuts(build):
    run(build("tests/counter.c"))


def test_the_header_is_cpp_too():
    run("c++", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-xc++", C / "include/petrel.h")


def test_the_library_exports_just_what_the_header_declares(prefix):
    symbols = run("nm", "-Dj", "--defined-only", prefix / "lib/libpetrel.so").split()
    header = re.sub(r"//.*", "", (C / "include/petrel.h").read_text())
    functions = re.findall(r"\b(petrel_\w+)\(", header)
    verifiers = re.findall(r"extern const struct petrel_verifier (\w+);", header)
    assert set(symbols) == {*functions, *verifiers, "petrel_ed25519"} - {"petrel_panic"}
    assert {verifier_of(scheme.name) for scheme in petrel_sig.schemes()} <= set(verifiers)


def test_each_status_has_its_own_message(prefix):
    message = ctypes.CDLL(prefix / "lib/libpetrel.so").petrel_status_message
    message.restype = ctypes.c_char_p
    assert len({message(status) for status in [*STATUS.values(), -1]}) == len(STATUS) + 1
