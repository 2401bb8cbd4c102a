"""Atomic writes of files, locks, versioned JSON, and checksums."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from plbert.core.errors import InputError

FORMAT = 3
PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike] | None


class NewerFormatError(InputError):
    """The file is sound, but a later plbert wrote it."""


def as_paths(given: Paths) -> list[str]:
    """One path, several or none, as a list."""
    return [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given or [])]


def optional_path(given: PathLike | None) -> Path | None:
    return Path(given) if given else None


def fingerprint(content: Any) -> str:
    """SHA-256 of JSON-like content in canonical form: layout and key order don't count, list order does."""
    canonical = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> dict[str, Any]:
    """Reads one of our own JSON files and returns its content without the format number."""
    return read_json_with_format(path)[0]


def read_json_with_format(path: Path) -> tuple[dict[str, Any], int]:
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"{path} is missing.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    version = content.pop("format", None) if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} has no format number, so plbert did not write it.")
    if version > FORMAT:
        raise NewerFormatError(f"{path} has format {version}; this plbert reads up to {FORMAT}. Upgrade plbert.")
    return content, version


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format": FORMAT, **content}, ensure_ascii=False, indent=1) + "\n")


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(text.encode())


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which replaces `path` only if the block ends well."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def exclusive(lock_file: Path, refusal: str) -> Iterator[None]:
    """Holds a lock that the system frees when the process dies, however it dies."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def private_stdout() -> IO[bytes]:
    """Standard output, for our own use. Whatever a library prints goes to standard error from now on."""
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    return replies


def visible_entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith(".")) if folder.is_dir() else []


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plbert"
    return Path(os.environ.get("PLBERT_CACHE") or default)


def shipped(name: str) -> Path:
    """A path under `configs/`, which lies inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return (package if (package / "configs").is_dir() else package.parent) / "configs" / name


def sync(path: Path) -> None:
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
