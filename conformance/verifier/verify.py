"""The whole verdict on a file or a directory. Each function returns the agreed counter."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from . import manifest
from .container import as_text, require
from .keys import read_keys
from .policy import Policy, Signer, agreed_counter
from .statements import FILE, MANIFEST, read_statements
from .trust import read_trust


def trusted(key_files: list[bytes], policy: Policy, own_name: str) -> tuple[list[Signer], Policy]:
    """The signers, and the policy with the trust file's rules and the name to require."""
    if policy.name is None:
        policy = replace(policy, name=own_name)
    if len(key_files) == 1 and as_text(key_files[0]).lstrip().startswith("petrel-trust"):
        trust = read_trust(key_files[0])
        require(trust.expires is None or policy.at < trust.expires, "TrustExpired")
        ages = [age for age in (policy.max_age, trust.options.get("max-age")) if age is not None]
        return trust.signers, replace(
            policy,
            threshold=max(policy.threshold, trust.threshold),
            min_counter=max(policy.min_counter, trust.options.get("min-counter", 0)),
            max_age=min(ages, default=None),
            project=trust.project,
            requires_project="require-project" in trust.options,
        )
    return [Signer(key) for file in key_files for key in read_keys(file)], policy


def verify_file(
    key_files: list[bytes], policy: Policy, signature: bytes, data: bytes, own_name: str = ""
) -> int:
    """Bytes that are not a file have the empty name. The signature may be a manifest."""
    if as_text(signature).lstrip().startswith("petrel-manifest"):
        lines, statements = manifest.split_signed(signature)
        signers, rules = trusted(key_files, replace(policy, any_name=True), "")
        counter = agreed_counter(statements, signers, rules, MANIFEST, manifest.signed_bytes(lines))
        manifest.compare_download(lines, data, own_name, policy)
        return counter
    signers, policy = trusted(key_files, policy, own_name)
    return agreed_counter(read_statements(signature), signers, policy, FILE, data)


def verify_directory(key_files: list[bytes], policy: Policy, file: bytes, directory: Path) -> int:
    lines, statements = manifest.split_signed(file)
    listed = manifest.signed_bytes(lines)
    signers, policy = trusted(key_files, policy, directory.resolve().name)
    counter = agreed_counter(statements, signers, policy, MANIFEST, listed)
    manifest.compare(lines, directory, policy)
    return counter
