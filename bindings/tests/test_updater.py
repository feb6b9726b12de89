"""Runs the program of docs/updater.md against a server on loopback."""

import re
import shutil
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pytest
from support import C, attempt, keygen, petrel

PAGE = (C.parents[1] / "docs/updater.md").read_text()
SERVED, INSTALLED = Path("www/app-linux.tar.gz"), Path("home/app-linux.tar.gz")


def publish(counter, owner="a", trust="www/app-1.trust"):
    SERVED.write_text(f"version {counter}")
    shutil.copy(SERVED, "dist/linux")
    signer = "-k", f"{owner}.key", "-p", trust, "--counter", str(counter)
    petrel("manifest", "sign", "dist", *signer, "-o", "www/app.manifest", "--replace")


def rotate(version, old, new):
    keygen("solmae-512+ed25519", new)
    held, newer = f"www/app-{version - 1}.trust", f"www/app-{version}.trust"
    petrel("trust", "edit", held, "-o", newer, "--revoke", old, "--add", f"{new}.pub")
    for owner in old, new:
        petrel("trust", "sign", newer, "-k", f"{owner}.key", "--yes")


@pytest.fixture
def update(folder, monkeypatch):
    """Runs the program, which has already installed release 12, and gives what it says."""
    Path("update.py").write_text(re.search("```python\n(.*?)```", PAGE, re.DOTALL)[1])
    for name in "www", "home", "dist/linux":
        Path(name).mkdir(parents=True)
    keygen("solmae-512+ed25519")
    petrel(
        "trust", "new", "-o", "www/app-1.trust", "--name", "app", "--threshold", "1", "-p", "a.pub"
    )
    shutil.copy("www/app-1.trust", "home/app.trust")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=Path("www").absolute())
    server = HTTPServer(("127.0.0.1", 0), handler)
    Thread(target=server.serve_forever, daemon=True).start()

    def update():
        result = attempt(
            sys.executable, "update.py", f"http://127.0.0.1:{server.server_port}", "home"
        )
        assert result.returncode == int(not result.stdout)
        assert not any(entry.is_dir() for entry in Path("home").iterdir())
        return result.stdout + result.stderr

    publish(12)
    assert update() == "release 12\n"
    yield update
    server.shutdown()
    server.server_close()


def assert_holds(counter, version=1):
    assert INSTALLED.read_text() == f"version {counter}"
    assert Path("home/app.counter").read_text() == f"{counter}\n"
    assert f"\nversion {version}\n" in Path("home/app.trust").read_text()


def test_a_good_release_is_installed_and_can_be_again(update):
    assert_holds(12)
    publish(13)
    assert update() == update() == "release 13\n"
    assert_holds(13)


def test_two_rotations_are_followed_and_the_old_key_is_then_refused(update):
    rotate(2, "a", "b")
    rotate(3, "b", "c")
    publish(99)
    assert update().startswith("not updated: KeyRevoked")
    assert_holds(12, version=3)
    publish(13, "c", "www/app-3.trust")
    assert update() == "release 13\n"
    assert_holds(13, version=3)


def test_a_trust_file_that_nobody_signed_stops_it(update):
    petrel("trust", "edit", "www/app-1.trust", "-o", "www/app-2.trust", "--min-counter", "1")
    publish(13)
    assert update().startswith("not updated: BadUpdate")
    assert_holds(12)


def test_a_rollback_is_refused(update):
    publish(11)
    assert update().startswith("not updated: CounterTooLow")
    assert_holds(12)


def test_a_changed_file_is_refused(update):
    publish(13)
    SERVED.write_text("version 66")
    assert update().startswith("not updated: ContentChanged")
    assert_holds(12)


@pytest.mark.parametrize(("size", "words"), [(2**24, "Malformed"), (2**24 + 1, "more than")])
def test_a_manifest_is_fetched_only_up_to_its_limit(update, size, words):
    Path("www/app.manifest").write_bytes(bytes(size))
    assert words in update()
    assert_holds(12)
