"""The list of the clips that were cut from long audio. People correct it, and the next run reads it."""

import csv
import io
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from plbert.core.errors import InputError
from plbert.core.files import fingerprint, write_text
from plbert.core.tables import Table
from plbert.speech.audio import Span
from plbert.speech.clips import Clip
from plbert.speech.layouts import CLIP_LIST_SUFFIX, Source

FOUND = "plbert: "  # begins a cell that each run works out anew
_COLUMNS = ["file", "start", "end", "speaker", "text", "skipped"]


@dataclass(frozen=True)
class Row:
    audio: Path
    span: Span
    speaker: str = ""
    text: str = ""
    skipped: str = ""  # why it is left out

    @property
    def name(self) -> str:
        """It depends on no folder that the recording lies in, so a moved one gives the same voice."""
        return f"{self.audio.stem}_{round(self.span[0] * 1000):08d}"

    def clip(self, root: Path) -> Clip:
        folders = [part for part in Path(os.path.relpath(self.audio.parent, root)).parts if part not in (".", "..")]
        return Clip("/".join([*folders, self.name]), self.text, self.audio, self.speaker, self.span)


def list_file(source: Source) -> Path:
    """In the working folder. Another recording of the same name gets a list of its own."""
    file = Path(f"{source.stem}{CLIP_LIST_SUFFIX}")
    if file.is_file() and not any(
        row.audio.is_relative_to(located(source.path) if source.is_audio else source.root.resolve())
        for row in read_rows(file)
    ):
        return Path(f"{source.stem}-{fingerprint(str(source.path.resolve()))[:6]}{CLIP_LIST_SUFFIX}")
    return file


def read_rows(file: Path) -> list[Row]:
    if not file.is_file():
        return []
    table, rows = Table(file, separators="\t;,"), []
    header = table.find_header(*([name] for name in _COLUMNS))
    if not header:
        raise InputError(f"{file} must keep its header: {', '.join(_COLUMNS)}.")
    for line, cells in table.all_rows():
        cell = dict.fromkeys(_COLUMNS, "") | dict(zip(header, cells, strict=False))
        if line > table.header.line:
            try:
                start, end = (float(cell[name].replace(",", ".")) for name in ("start", "end"))
            except ValueError:
                start = end = 0
            if any(cells[len(header) :]):
                raise InputError(f"{file}, line {line}: it has more cells than the header.")
            if not 0 <= start < end < math.inf:
                times = f"{cell['start']!r} and {cell['end']!r}"
                raise InputError(f"{file}, line {line}: {times} are not a start and a later end, in plain seconds.")
            speaker, skipped = ("" if cell[name].startswith(FOUND) else cell[name] for name in ("speaker", "skipped"))
            rows.append(
                Row(located(file.parent / cell["file"]), (start, end), speaker, " ".join(cell["text"].split()), skipped)
            )
    return rows


def write_rows(file: Path, rows: Iterable[Row]) -> None:
    content, home = io.StringIO(), file.parent.resolve()
    writer = csv.writer(content, delimiter="\t", lineterminator="\n")
    writer.writerow(_COLUMNS)
    for row in sorted(rows, key=lambda row: (row.audio, row.span)):
        audio = row.audio.relative_to(home) if row.audio.is_relative_to(home) else row.audio
        # A spreadsheet would take a text that begins with one of these signs for a formula.
        text = f" {row.text}" if row.text.startswith(("=", "+", "-", "@")) else row.text
        writer.writerow(
            [audio.as_posix(), *(round(seconds, 3) for seconds in row.span), row.speaker, text, row.skipped]
        )
    write_text(file, "\ufeff" + content.getvalue())


def located(audio: Path) -> Path:
    return audio.parent.resolve() / audio.name
