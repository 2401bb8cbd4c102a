"""Checks that a corpus is what its manifest says, and that no id in it is out of range."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from plbert.core.errors import InputError
from plbert.core.files import NewerFormatError, checksum, fingerprint, read_json, write_json
from plbert.corpus.manifest import FileRecord
from plbert.corpus.store import SPLITS, Block, Corpus, read_batches
from plbert.maps import Maps

# Past this size, a file that passed once is read again only after its size or time has changed.
_ALWAYS_READ_BYTES = 128 << 20
_PASSED = ".checked.json"


def describe_files(folder: Path) -> dict[str, FileRecord]:
    """The manifest's record of the data files. The JSON files are known by their content, not their layout."""
    paths = [folder / "frequencies.json", folder / "pipeline.json"]
    for split in SPLITS:
        paths += [folder / split / "blocks.json", *sorted((folder / split).glob("*.arrow"))]
    return {path.relative_to(folder).as_posix(): _describe(path) for path in paths}


def corpus_problems(corpus: Corpus) -> list[str]:
    try:
        return map_problems(corpus) + _file_problems(corpus)
    except NewerFormatError:
        raise
    except InputError as error:
        return [str(error)]


def map_problems(corpus: Corpus) -> list[str]:
    return [
        f"{corpus.path / name}.json is not the map that the corpus was encoded with."
        for name, actual in corpus.maps.fingerprints.items()
        if actual != corpus.manifest.fingerprints.get(name)
    ]


def _file_problems(corpus: Corpus) -> list[str]:
    problems = []
    files = corpus.manifest.files
    large = sum(record.bytes or 0 for record in files.values()) > _ALWAYS_READ_BYTES
    passed: dict[str, str] = {}
    if large:
        with suppress(InputError):
            passed = read_json(corpus.path / _PASSED)
    for name, record in files.items():
        path = corpus.path / name
        if not path.is_file():
            problems.append(f"{path} is missing.")
            continue
        stamp = fingerprint([record.as_json(), corpus.maps.fingerprints, path.stat().st_size, path.stat().st_mtime_ns])
        if passed.get(name) == stamp:
            continue
        problem = _file_problem(path, record, corpus.maps)
        if problem:
            problems.append(problem)
        elif large:  # noted at once, so that a check that is stopped goes on where it was
            passed[name] = stamp
            with suppress(OSError):  # a read-only corpus is just read every time
                write_json(corpus.path / _PASSED, passed)
    return problems


def _describe(path: Path) -> FileRecord:
    if path.suffix == ".json":
        return FileRecord(fingerprint=fingerprint(read_json(path)))
    return FileRecord(bytes=path.stat().st_size, sha256=checksum(path))


def _file_problem(path: Path, record: FileRecord, maps: Maps) -> str | None:
    if _describe(path) != record:
        return f"{path} has changed since the corpus was built: it doesn't match its checksum in the manifest."
    for block in map(Block.of, read_batches(path) if path.suffix == ".arrow" else ()):
        for kind, values, count in (
            ("symbol id", block.ids, len(maps.symbols)),
            ("word class", block.classes, len(maps.tokens)),
        ):
            if values.min() < 0 or values.max() >= count:
                wrong = values[(values < 0) | (values >= count)][0]
                return f"{path} holds {kind} {wrong}, but the map has only {count} entries."
        if (np.maximum.reduceat(block.word_index, block.offsets[:-1]) >= np.diff(block.word_offsets)).any():
            return f"{path} has a phoneme that belongs to a word which its sentence lacks."
    return None
