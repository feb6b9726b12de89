from collections.abc import Iterable
from os import PathLike
from typing import NoReturn, final

from typing_extensions import Buffer, TypeAlias, disjoint_base

from ._records import Scheme, Statement

__all__ = [
    "PrecomputedKey",
    "PublicKey",
    "SigningKey",
    "VerifyingKey",
    "schemes",
    "verify_file",
    "verify_statement",
]

_Path: TypeAlias = str | PathLike[str]
_Text: TypeAlias = str | Buffer

def schemes() -> list[Scheme]: ...

@final
class SigningKey:
    @staticmethod
    def generate(scheme: str | None = None, *, allow_insecure: bool = False) -> SigningKey: ...
    @staticmethod
    def create(
        scheme: str, path: _Path, passphrase: _Text | None, *, allow_insecure: bool = False
    ) -> SigningKey: ...
    @staticmethod
    def load(
        path: _Path, passphrase: _Text | None = None, *, allow_insecure: bool = False
    ) -> SigningKey: ...
    def save(self, path: _Path, passphrase: _Text | None) -> None: ...
    @staticmethod
    def from_private_bytes(
        scheme: str, data: Buffer, *, allow_insecure: bool = False
    ) -> SigningKey: ...
    def private_bytes_raw(self) -> bytes: ...
    @property
    def scheme(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    def public_key(self) -> PublicKey: ...
    def signatures_left(self) -> int | None: ...
    def sign(self, data: Buffer) -> bytes: ...
    def sign_statement(
        self,
        data: Buffer,
        *,
        name: _Text | None = None,
        purpose: str = "file",
        comment: str = "",
        counter: int = 0,
        binary: bool = False,
    ) -> bytes: ...
    def sign_file(
        self,
        path: _Path,
        signature_path: _Path | None = None,
        *,
        name: _Text | None = None,
        purpose: str = "file",
        comment: str = "",
        counter: int = 0,
    ) -> None: ...
    def __reduce__(self) -> NoReturn: ...

@disjoint_base
class VerifyingKey:
    @property
    def scheme(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    def verify(self, signature: Buffer, data: Buffer) -> None: ...
    def verify_batch(self, items: Iterable[tuple[Buffer, Buffer]]) -> list[bool]: ...

@final
class PublicKey(VerifyingKey):
    @staticmethod
    def load(path: _Path, *, allow_insecure: bool = False) -> PublicKey: ...
    def save(self, path: _Path) -> None: ...
    @classmethod
    def parse(cls, data: Buffer, *, allow_insecure: bool = False) -> PublicKey: ...
    def public_bytes(self) -> bytes: ...
    @staticmethod
    def from_public_bytes(
        scheme: str, data: Buffer, *, allow_insecure: bool = False
    ) -> PublicKey: ...
    def public_bytes_raw(self) -> bytes: ...
    def precompute(self) -> PrecomputedKey: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class PrecomputedKey(VerifyingKey):
    @staticmethod
    def load(
        path: _Path, passphrase: _Text | None = None, *, allow_insecure: bool = False
    ) -> PrecomputedKey: ...
    def save(self, path: _Path, passphrase: _Text | None) -> None: ...
    def __reduce__(self) -> NoReturn: ...

def verify_statement(
    signature: Buffer,
    data: Buffer,
    *,
    keys: Iterable[VerifyingKey],
    name: _Text | None = None,
    purpose: str = "file",
    min_counter: int = 0,
    threshold: int = 1,
) -> list[Statement]: ...
def verify_file(
    path: _Path,
    signature_path: _Path | None = None,
    *,
    keys: Iterable[VerifyingKey],
    name: _Text | None = None,
    purpose: str = "file",
    min_counter: int = 0,
    threshold: int = 1,
) -> list[Statement]: ...
