#!/usr/bin/env python3
"""Builds and signs the files of a release.

These are two steps, so that no compiler or package manager runs while the key is at hand.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ARCHIVE_FORMAT, ARCHIVE_SUFFIX, COMMAND = (
    ("zip", ".zip", "bin/petrel.exe")
    if sys.platform == "win32"
    else ("gztar", ".tar.gz", "bin/petrel")
)
COMPLETIONS = {
    "bash": "bash-completion/completions/petrel",
    "elvish": "elvish/lib/petrel.elv",
    "fish": "fish/vendor_completions.d/petrel.fish",
    "powershell": "powershell/petrel.ps1",
    "zsh": "zsh/site-functions/_petrel",
}
LICENCE_NAMES = ("LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE")


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def output(*command: str | Path) -> str:
    """What a command prints, when run in the root of the repository."""
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def host() -> str:
    return output("rustc", "--print", "host-tuple").strip()


def copy_licences_of_dependencies(folder: Path) -> None:
    """Lists each crate that is linked into the command, and copies the notices that it has."""
    edges = "--edges=normal,no-proc-macro"
    tree = output(
        "cargo", "tree", "--locked", "--package=petrel-cli", "--prefix=none", edges
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = output(
        "cargo",
        "metadata",
        "--locked",
        "--format-version=1",
        "--filter-platform",
        host(),
    )
    index = []
    for crate in json.loads(metadata)["packages"]:
        if (
            crate["source"] is None
            or (crate["name"], f"v{crate['version']}") not in linked
        ):
            continue
        name = f"{crate['name']}-{crate['version']}"
        index.append(
            "\t".join([name, crate["license"], ", ".join(crate["authors"])]) + "\n"
        )
        for file in Path(crate["manifest_path"]).parent.iterdir():
            if file.is_file() and file.name.upper().startswith(LICENCE_NAMES):
                (folder / name).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / name / file.name)
    (folder / "index.txt").write_text("".join(index), encoding="utf-8")


def build_archive(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "prefix")
        output(
            "cargo",
            "install",
            "--locked",
            "--no-track",
            "--path=crates/cli",
            "--root",
            prefix,
        )
        petrel = prefix / COMMAND
        run(petrel, "--quiet", "man", prefix / "share/man/man1")
        for shell, place in COMPLETIONS.items():
            script = prefix / "share" / place
            script.parent.mkdir(parents=True)
            script.write_bytes(output(petrel, "completions", shell).encode())
        for file in ("README.md", "SECURITY.md", "LICENSE-APACHE", "LICENSE-MIT"):
            shutil.copyfile(ROOT / file, prefix / file)
        copy_licences_of_dependencies(prefix / "share/licenses/petrel")
        name = f"petrel-{output(petrel, '--version').split()[-1]}-{host()}"
        prefix.rename(prefix.with_name(name))
        shutil.make_archive(
            str(folder / name),
            ARCHIVE_FORMAT,
            scratch,
            name,
            owner="root",
            group="root",
        )


def build_wheel(folder: Path) -> None:
    manifest = ROOT / "bindings/python/Cargo.toml"
    run(
        "maturin",
        "build",
        "--locked",
        "--release",
        "--manifest-path",
        manifest,
        "--out",
        folder,
    )


def build_npm(folder: Path) -> None:
    shutil.copy(output(ROOT / "bindings/js/build").splitlines()[-1], folder)


PARTS = {"archive": build_archive, "wheel": build_wheel, "npm": build_npm}


def build(folder: Path, parts: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        sys.exit(
            f"{folder} is not empty, and what it holds would be signed with the release"
        )
    for part in parts:
        PARTS[part](folder)


def sign(folder: Path, key: str, public_key: str, counter: str) -> None:
    """Signs with the command in this system's archive, which shows that the archive works."""
    pattern = f"petrel-*-{host()}{ARCHIVE_SUFFIX}"
    archives = list(folder.glob(pattern))
    if len(archives) != 1:
        sys.exit(
            f"{folder} must hold one {pattern} to sign with, and holds {len(archives)}"
        )
    files = sorted(file for file in folder.iterdir() if file.suffix != ".pqsig")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(archives[0], scratch)
        petrel = Path(scratch, archives[0].name.removesuffix(ARCHIVE_SUFFIX), COMMAND)
        run(petrel, "sign", "-k", key, "--counter", counter, *files)
        run(
            petrel,
            "verify",
            "-p",
            public_key,
            "--min-counter",
            counter,
            *files,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    building = steps.add_parser("build", help="build for this system")
    building.add_argument("folder", type=Path, help="a new or empty folder")
    building.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    signing = steps.add_parser(
        "sign", help="sign every file in a folder, and verify each"
    )
    signing.add_argument("folder", type=Path)
    signing.add_argument(
        "-k", "--key", required=True, help="the secret key, or - for stdin"
    )
    signing.add_argument(
        "-p", "--public-key", required=True, help="the key that users have"
    )
    signing.add_argument(
        "--counter", required=True, help="a number that rises with each release"
    )
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    try:
        if arguments.step == "build":
            build(folder, arguments.only)
        else:
            sign(folder, arguments.key, arguments.public_key, arguments.counter)
    except subprocess.CalledProcessError as error:
        sys.exit(f"the release is not complete: {Path(error.cmd[0]).name} failed")
    except OSError as error:
        sys.exit(f"the release is not complete: {error}")


if __name__ == "__main__":
    main()
