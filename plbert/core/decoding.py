"""The one way in for a user's file. `xopen` unpacks it, and `chardet` tells the forms of Unicode apart."""

import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import yaml
from xopen import xopen

from plbert.core.errors import InputError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_SAMPLE_BYTES = 1 << 14
# A legacy encoding is never guessed: a wrong guess would garble the text without a word.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_WAY_OUT = "name its encoding with --encoding: cp1254 for Turkish, cp1252 for Western, cp1251 for Cyrillic"


@contextmanager
def open_bytes(file: Path | IO[bytes], name: str) -> Iterator["io.BufferedReader[Any]"]:
    """The unpacked content. Whatever goes wrong while it is read becomes an InputError."""
    try:
        with xopen(file, "rb", threads=0) as unpacked:
            yield io.BufferedReader(unpacked, _SAMPLE_BYTES)
    except EOFError:
        raise InputError(f"{name} is cut off: its compressed data ends early. Get a whole copy.") from None
    except (OSError, zlib.error, lzma.LZMAError, ZstdError) as error:
        raise InputError(
            f"Can't read {name}: {getattr(error, 'strerror', None) or f'it is damaged ({error})'}."
        ) from None


@contextmanager
def open_text(file: Path | IO[bytes], encoding: str | None = None, name: str = "") -> Iterator[IO[str]]:
    import chardet  # slow to import

    name = name or str(file)
    with open_bytes(file, name) as content:
        if not encoding:
            sample = content.peek(_SAMPLE_BYTES)
            encoding = chardet.detect(sample, include_encodings=_UNICODE, no_match_encoding="utf-8")["encoding"]
        if not encoding:
            raise InputError(f"{name} is not text. Unpack an archive, save an office document as text, or {_WAY_OUT}.")
        try:
            text = io.TextIOWrapper(content, encoding)
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Examples: utf-8, cp1254, cp1252, cp1251.") from None
        try:
            yield text
        except UnicodeError as error:
            raise InputError(
                f"{name} is cut off, or not {encoding} ({getattr(error, 'reason', error)}). Save it as UTF-8, or where "
                f"the command has that flag, {_WAY_OUT}."
            ) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    with open_text(path, encoding) as file:
        return file.read()


def read_yaml(path: Path, unique_keys: bool = False) -> dict[str, Any]:
    """YAML keeps only the last of two equal keys. With `unique_keys`, they are an error."""

    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            keys = [str(key.value) for key, _ in node.value]
            if unique_keys and len(set(keys)) < len(keys):
                twice = next(key for index, (key, _) in enumerate(node.value) if keys[index] in keys[:index])
                raise InputError(
                    f"{path}, line {twice.start_mark.line + 1}: {twice.value!r} is there twice. Merge them."
                )
            return super().construct_mapping(node, deep)

    try:
        content = yaml.load(read_text(path), Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold 'key: value' lines.")
    return content or {}


def plain_suffix(path: Path) -> str:
    """`.csv` for `a.CSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path).suffix.lower()
