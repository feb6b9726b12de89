import os
import shlex

import pytest
from support import C, run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "file").write_bytes(bytes(range(256)) * 20)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Where the C library is installed."""
    prefix = tmp_path_factory.mktemp("prefix")
    run("make", "-C", C, "install", f"PREFIX={prefix}")
    os.environ["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    return prefix


@pytest.fixture(scope="session")
def build(prefix, tmp_path_factory):
    """Compiles a source of bindings/c with the flags that pkg-config gives."""

    def build(source, static=False):
        flags = shlex.split(
            run("pkg-config", "--cflags", "--libs", *["--static"] * static, "petrel")
        )
        if static:
            flags[flags.index("-lpetrel")] = "-l:libpetrel.a"
        else:
            flags.append(f"-Wl,-rpath,{prefix}/lib")
        program = tmp_path_factory.mktemp("build") / "program"
        strict = "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"
        run("cc", *strict, "-g", "-pthread", C / source, *flags, "-o", program)
        return program

    return build
