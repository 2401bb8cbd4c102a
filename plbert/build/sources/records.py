"""Records with named fields, and the text in them: JSON Lines, tables, Parquet and data sets."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from plbert.build.drops import Drops
from plbert.build.sources.document import LONGEST_DOCUMENT, Document, ReadOptions, bounded
from plbert.core.errors import InputError, suggest
from plbert.core.tables import Table, column_name

TEXT_COLUMNS = ("text", "sentence", "content", "body", "transcript", "transcription")
_LONGEST_RECORD = 1 << 25

# Each record with its line or row number.
Records = Iterable[tuple[int, Any]]


def from_records(records: Records, source: str, options: ReadOptions, drops: Drops) -> Iterator[Document]:
    """A first record without the text's field is an error. A later one is dropped, and all of it counts as lost."""
    for index, (number, record) in enumerate(records):
        place = f"{source}, record {number}"
        if isinstance(record, str):
            record = {options.text_column or "text": record}
        if not isinstance(record, dict):
            raise InputError(f"{place}: expected an object with a text field, found {record!r:.60}.")
        fields = {column_name(key): value for key, value in record.items()}
        wanted = {"--text-column": [options.text_column] if options.text_column else TEXT_COLUMNS}
        if len(record) == 1 and not options.text_column and isinstance(next(iter(record.values())), str):
            wanted["--text-column"] = [*record]
        if options.phoneme_column:
            wanted["--phoneme-column"] = [options.phoneme_column]
        values = [_value(fields, names, place) for names in wanted.values()]
        if None in values and not index:
            flag, names = list(wanted.items())[values.index(None)]
            raise _no_column(source, names[0], [*record], flag)
        if not all(values):
            lost = sum(len(value) for value in record.values() if isinstance(value, str))
            drops.add("record without the text's field" if None in values else "empty record", place, max(1, lost))
        elif options.phoneme_column:
            yield Document(str(values[0]), phonemes=values[1])
        else:
            yield from bounded(str(values[0]), str(record.get("title") or ""))


def table_records(path: Path, options: ReadOptions) -> Records:
    """Where `--text-column` is a number, there is no header, and columns count from 1."""
    table, column = Table(path, options.encoding), options.text_column
    if column and column.isdecimal():
        names: Iterable[str] = [str(number) for number in range(1, 1000)]
    elif not (names := table.find_header([column] if column else TEXT_COLUMNS, anywhere=bool(column)) or []):
        raise _no_column(str(path), column or "text", table.opening[0].cells if table.opening else [], "--text-column")
    return ((row.line, dict(zip(names, row.cells, strict=False))) for row in table.rows())


def parquet_records(file: IO[bytes] | Path, name: str) -> Iterator[tuple[int, Any]]:
    try:
        parquet = pq.ParquetFile(file)
        columns = [field.name for field in parquet.schema_arrow if not pa.types.is_struct(field.type)]  # no audio
        batches = parquet.iter_batches(256, columns=columns, use_threads=False)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), start=1)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is cut off, or not Parquet: {error}") from None


def read_json_lines(text: IO[str], name: str, options: ReadOptions, drops: Drops) -> Iterator[Document]:
    return from_records(_json_records(text, name, drops), name, options, drops)


def parse_json(content: str, name: str, line: int) -> Any:
    try:
        return json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name}, line {line + getattr(error, 'lineno', 1) - 1}: not valid JSON ({getattr(error, 'msg', error)}). "
            "The file is cut off or damaged, or too large to be anything but one object a line."
        ) from None


def _json_records(text: IO[str], name: str, drops: Drops) -> Records:
    number, first = 0, True
    while line := text.readline(_LONGEST_RECORD):
        number += 1
        if len(line) == _LONGEST_RECORD and not line.lstrip().startswith("["):
            drops.add("record too large", line[:80], len(line))
            while line and not line.endswith("\n"):
                line = text.readline(LONGEST_DOCUMENT)
        elif line := line.strip().strip("\ufeff\x1a"):
            if first and (line.startswith("[") or line == "{"):  # one JSON value, not one a line
                whole = parse_json(line + "\n" + text.read(_LONGEST_RECORD), name, number)
                yield from enumerate(whole if isinstance(whole, list) else [whole], start=1)
            else:
                yield number, parse_json(line, name, number)
            first = False


def _value(fields: Mapping[str, Any], names: Iterable[str], place: str) -> str | None:
    """The text of the first of these fields that the record has."""
    key = next((key for key in map(column_name, names) if key in fields), None)
    if key is None:
        return None
    value = fields[key]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "\n".join(value)
    if not isinstance(value, str | None):
        raise InputError(f"{place}: {key!r} holds {value!r:.60}, not text. Name the right column with --text-column.")
    return (value or "").strip()


def _no_column(source: str, wanted: str, names: list[str], flag: str) -> InputError:
    return InputError(
        f"{source} has no column {wanted!r}, only {', '.join(map(repr, names)):.200}.{suggest(wanted, names)} "
        f"Name the right one with {flag}, or give its number if there is no header."
    )
