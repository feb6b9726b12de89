import shutil
from pathlib import Path

import pytest

from support import Hook, built, exported, petrel


@pytest.fixture(scope="session")
def keys(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Three key pairs, and a petrel_key.h with the first two."""
    keys = tmp_path_factory.mktemp("keys")
    for name in ("a", "spare", "stranger"):
        petrel(f"keygen --no-passphrase -o {keys / name}")
    (keys / "petrel_key.h").write_text(exported(f"{keys}/a", f"{keys}/spare"))
    return keys


@pytest.fixture(scope="session")
def hook(keys: Path, tmp_path_factory: pytest.TempPathFactory) -> Hook:
    return built(tmp_path_factory.mktemp("hook"), keys, "MCUBOOT_SWAP_USING_OFFSET")


@pytest.fixture(autouse=True)
def folder(keys: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(keys, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    Path("app").write_bytes(bytes(range(251)) * 2)
