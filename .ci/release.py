#!/usr/bin/env python3
"""Builds and signs the files of a release.

These are two steps, so that no compiler or package manager runs while the key is at hand.

The files are the archive, the Python wheel, the npm package and the page. The archive has the
command and the two signers in `bin`; `share` has the manual pages, completions and the notices of
the crates that they link. The programs link their C runtime statically, except on macOS. On Linux
the PKCS#11 signer cannot, since it loads a module: it and the wheel need glibc 2.34, if they are
built on Debian 12.

`sign` writes a .pqsig beside each file, with the command in this system's archive, and verifies
each under the public key. The counter is the version with three digits for each part, and then the
candidate's number or 999: 0.2.0 gives 2000999.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))[
    "workspace"
]["package"]["version"]
ARCHIVE_FORMAT, ARCHIVE_SUFFIX, PROGRAM_SUFFIX = (
    ("zip", ".zip", ".exe") if sys.platform == "win32" else ("gztar", ".tar.gz", "")
)
COMMAND = f"bin/petrel{PROGRAM_SUFFIX}"
# The package of each program in the archive.
PROGRAMS = {
    "petrel": "petrel-cli",
    "petrel-signer-ssh-agent": "petrel-signer-ssh-agent",
    "petrel-signer-pkcs11": "petrel-signer-pkcs11",
}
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


def counter_of(version: str) -> int:
    """A number that rises with the version. A candidate, X.Y.Z-rc.N, comes before its release."""
    parts = re.fullmatch(r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})(?:-rc\.(\d{1,2}))?", version)
    if parts is None:
        sys.exit(f"the version {version} is neither X.Y.Z nor X.Y.Z-rc.N")
    return int("".join(part.zfill(3) for part in parts.groups("999")))


def has_version(name: str, version: str) -> bool:
    """Whether a file is named for `version`, which a wheel spells 0.2.0rc1 for 0.2.0-rc.1."""
    spelled = version.replace("-rc.", "rc") if name.endswith(".whl") else version
    return (
        re.search(rf"-{re.escape(spelled)}(-(?!rc\.)|\.(tgz|html)$)", name) is not None
    )


def build_program(name: str) -> Path:
    """Builds a program that needs no runtime beside the system's own, and returns its path."""
    command = ["cargo", "build", "--locked", "--release", "--package", PROGRAMS[name]]
    environment = dict(os.environ)
    # On Linux only a dynamic program can load a token's module, and macOS has no static libc.
    is_dynamic = sys.platform == "darwin" or (
        sys.platform == "linux" and name == "petrel-signer-pkcs11"
    )
    if not is_dynamic:
        # With a target, the flag does not reach the macros, which cannot be static.
        command += ["--target", host()]
        environment["RUSTFLAGS"] = "-C target-feature=+crt-static"
    command.append("--message-format=json-render-diagnostics")
    messages = subprocess.check_output(command, cwd=ROOT, env=environment)
    programs = (json.loads(line).get("executable") for line in messages.splitlines())
    return Path(next(filter(None, programs)))


def copy_licences_of_dependencies(folder: Path) -> None:
    """Lists each crate that is linked into the programs, and copies the notices that it has."""
    edges = "--edges=normal,no-proc-macro"
    packages = (f"--package={package}" for package in PROGRAMS.values())
    tree = output("cargo", "tree", "--locked", *packages, "--prefix=none", edges)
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
    if sys.platform == "linux":
        index.append("glibc\tLGPL-2.1-or-later\tFree Software Foundation\n")
        (folder / "glibc").mkdir()
        for notice in ("doc/libc6/copyright", "common-licenses/LGPL-2.1"):
            shutil.copy(Path("/usr/share", notice), folder / "glibc")
    (folder / "index.txt").write_text("".join(index), encoding="utf-8")


def build_archive(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "prefix")
        (prefix / "bin").mkdir(parents=True)
        for program in PROGRAMS:
            shutil.copy(build_program(program), prefix / "bin")
        petrel = prefix / COMMAND
        run(petrel, "--quiet", "man", prefix / "share/man/man1")
        for shell, place in COMPLETIONS.items():
            script = prefix / "share" / place
            script.parent.mkdir(parents=True)
            script.write_bytes(output(petrel, "completions", shell).encode())
        for file in ("README.md", "SECURITY.md", "LICENSE-APACHE", "LICENSE-MIT"):
            shutil.copyfile(ROOT / file, prefix / file)
        copy_licences_of_dependencies(prefix / "share/licenses/petrel")
        name = f"petrel-{VERSION}-{host()}"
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
    """Builds the package, and takes the page out of it for those who have no npm."""
    package = shutil.copy(output(ROOT / "bindings/js/build").splitlines()[-1], folder)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(package, scratch)
        (page,) = Path(scratch).rglob("*.html")
        shutil.copyfile(page, folder / f"petrel-{VERSION}.html")


PARTS = {"archive": build_archive, "wheel": build_wheel, "npm": build_npm}


def build(folder: Path, parts: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        sys.exit(
            f"{folder} is not empty, and what it holds would be signed with the release"
        )
    for part in parts:
        PARTS[part](folder)


def sign(folder: Path, key: str, public_key: str, version: str) -> None:
    """Signs with the command in this system's archive, which shows that the archive works."""
    pattern = f"petrel-*-{host()}{ARCHIVE_SUFFIX}"
    archives = list(folder.glob(pattern))
    if len(archives) != 1:
        sys.exit(
            f"{folder} must hold one {pattern} to sign with, and holds {len(archives)}"
        )
    files = sorted(file for file in folder.iterdir() if file.suffix != ".pqsig")
    for file in files:
        if not has_version(file.name, version):
            sys.exit(f"{file.name} is not of version {version}")
    counter = str(counter_of(version))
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
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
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
        "--tag", default=f"v{VERSION}", help="vVERSION, which gives the counter"
    )
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    try:
        if arguments.step == "build":
            build(folder, arguments.only)
        else:
            version = arguments.tag.removeprefix("v")
            sign(folder, arguments.key, arguments.public_key, version)
    except subprocess.CalledProcessError as error:
        sys.exit(f"the release is not complete: {Path(error.cmd[0]).name} failed")
    except OSError as error:
        sys.exit(f"the release is not complete: {error}")


if __name__ == "__main__":
    main()
