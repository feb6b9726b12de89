from pathlib import Path

import pytest
from petrel_sig import SigningKey


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    Path("file").write_bytes(b"data")


@pytest.fixture(scope="session")
def key():
    return SigningKey.generate("solmae-512")


@pytest.fixture(scope="session")
def public(key):
    return key.public_key()
