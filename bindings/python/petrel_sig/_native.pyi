from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from os import PathLike
from typing import Literal, NoReturn, final

from _typeshed import SupportsRead
from typing_extensions import Buffer, Self, TypeAlias, disjoint_base

from ._records import Quorum, Release, Scheme, Verdicts, Verified

__all__ = [
    "VERSION",
    "PrecomputedKey",
    "PublicKey",
    "SigningKey",
    "TrustFile",
    "Updater",
    "VerifyingKey",
    "merge_files",
    "merge_signatures",
    "schemes",
    "verify_directory",
    "verify_file",
    "verify_statement",
]

_Path: TypeAlias = str | PathLike[str]
_Text: TypeAlias = str | Buffer
_Data: TypeAlias = Buffer | SupportsRead[bytes]
_Links: TypeAlias = Literal["follow", "text"]
_Keys: TypeAlias = TrustFile | Iterable[VerifyingKey | TrustFile]

VERSION: str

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
    @staticmethod
    def parse(
        data: _Text, passphrase: _Text | None = None, *, allow_insecure: bool = False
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
        data: _Data,
        *,
        trust: TrustFile | None = None,
        name: _Text | None = None,
        purpose: str | None = None,
        comment: str = "",
        counter: int | None = None,
        binary: bool = False,
        digest: str | None = None,
    ) -> bytes: ...
    def sign_file(
        self,
        path: _Path,
        signature_path: _Path | None = None,
        *,
        trust: TrustFile | None = None,
        name: _Text | None = None,
        purpose: str | None = None,
        comment: str = "",
        counter: int | None = None,
        digest: str | None = None,
        append: bool = False,
        replace: bool = False,
    ) -> Quorum | None: ...
    def sign_directory(
        self,
        directory: _Path,
        manifest: _Path,
        *,
        trust: TrustFile | None = None,
        name: _Text | None = None,
        purpose: str | None = None,
        comment: str = "",
        counter: int | None = None,
        digest: str | None = None,
        append: bool = False,
        replace: bool = False,
        exclude: Sequence[str] | None = None,
        links: _Links | None = None,
        modes: bool | None = None,
    ) -> Quorum | None: ...
    def cosign(
        self,
        path: _Path,
        *,
        trust: TrustFile,
        approve: Callable[[Release], bool],
        digest: str | None = None,
    ) -> Quorum | None: ...
    def __reduce__(self) -> NoReturn: ...

@disjoint_base
class VerifyingKey:
    @property
    def scheme(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    def verify(self, signature: Buffer, data: Buffer) -> None: ...
    def verify_batch(self, items: Iterable[tuple[Buffer, Buffer]]) -> Verdicts: ...

@final
class PublicKey(VerifyingKey):
    @staticmethod
    def load(path: _Path, *, allow_insecure: bool = False) -> PublicKey: ...
    def save(self, path: _Path) -> None: ...
    @classmethod
    def parse(cls, data: _Text, *, allow_insecure: bool = False) -> PublicKey: ...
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

@final
class TrustFile:
    @staticmethod
    def load(path: _Path, *, allow_insecure: bool = False) -> TrustFile: ...
    @staticmethod
    def parse(data: _Text, *, allow_insecure: bool = False) -> TrustFile: ...
    @staticmethod
    def update(
        path: _Path, updates: Sequence[_Path], *, allow_insecure: bool = False
    ) -> TrustFile: ...
    @property
    def project(self) -> str: ...
    @property
    def version(self) -> int: ...
    @property
    def threshold(self) -> int: ...
    @property
    def expires(self) -> int | None: ...
    @property
    def max_age(self) -> int | None: ...
    @property
    def min_counter(self) -> int: ...
    @property
    def requires_project(self) -> bool: ...

@final
class Updater:
    def __new__(cls, trust_file: _Path, counter_file: _Path) -> Self: ...
    @property
    def trust_version(self) -> int: ...
    def follow(self, updates: Sequence[_Path]) -> None: ...
    def verify(
        self,
        path: _Path,
        signature_path: _Path,
        *,
        name: _Text | None = None,
        purpose: str | None = None,
        min_counter: int = 0,
        threshold: int = 1,
        max_age: timedelta | int | None = None,
        at: datetime | int | None = None,
    ) -> Verified: ...

def merge_signatures(signatures: Sequence[_Text]) -> bytes: ...
def merge_files(paths: Sequence[_Path], output: _Path) -> None: ...
def verify_statement(
    signature: _Text,
    data: _Data,
    *,
    keys: _Keys,
    name: _Text | None = None,
    any_name: bool = False,
    allow_retired: bool = False,
    purpose: str | None = None,
    min_counter: int = 0,
    counter_file: _Path | None = None,
    threshold: int = 1,
    max_age: timedelta | int | None = None,
    at: datetime | int | None = None,
) -> Verified: ...
def verify_file(
    path: _Path,
    signature_path: _Path | None = None,
    *,
    keys: _Keys,
    name: _Text | None = None,
    any_name: bool = False,
    allow_retired: bool = False,
    purpose: str | None = None,
    min_counter: int = 0,
    counter_file: _Path | None = None,
    threshold: int = 1,
    max_age: timedelta | int | None = None,
    at: datetime | int | None = None,
) -> Verified: ...
def verify_directory(
    directory: _Path,
    manifest: _Path,
    *,
    keys: _Keys,
    name: _Text | None = None,
    any_name: bool = False,
    allow_retired: bool = False,
    purpose: str | None = None,
    min_counter: int = 0,
    counter_file: _Path | None = None,
    threshold: int = 1,
    max_age: timedelta | int | None = None,
    at: datetime | int | None = None,
    only: Sequence[_Path] | None = None,
    exclude: Sequence[str] | None = None,
    links: _Links | None = None,
    modes: bool | None = None,
) -> Verified: ...
