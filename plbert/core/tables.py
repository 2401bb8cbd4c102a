"""The one reader of tables: sources, TTS lists and lexicons, as people and spreadsheets save them.

A header decides the separator; without one, the majority of rows does. Whether quotes are CSV's is decided for each row
by itself. Which column means what is the caller's business.
"""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice, tee
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

from plbert.core.console import tell
from plbert.core.decoding import open_text
from plbert.core.errors import InputError

SEPARATORS = "|\t;,"
_OPENING_ROWS = 50
# A spreadsheet that took bars for text quotes a whole row that has a comma, and pads the other rows with separators.
_ONE_CELL = re.compile(r'"([^"|]+\|(?:[^"]|"")*)"[,;\t]*\s*')
_PADDING = re.compile(r"(?:^|(?<=\|)(\d+))[,;\t]+\s*$")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """Without empty cells at the end."""
        return max((index + 1 for index, cell in enumerate(self.cells) if cell), default=0)


class Table:
    def __init__(
        self, path: Path, encoding: str | None = None, separators: str = SEPARATORS, comments: tuple[str, ...] = ()
    ) -> None:
        """Skips comment rows, which start with one of `comments`."""
        self.path, self._encoding, self._comments = path, encoding, comments
        self._openings = {separator: self._opening(separator) for separator in (*separators, "")}
        self.separator = next((separator for separator in separators if self._splits_most_rows(separator)), "")
        self.opening, self.header = self._openings[self.separator], Row(0, [])

    def find_header(self, *groups: Collection[str], anywhere: bool = False) -> list[str] | None:
        """The columns' names in lower case, if a row has a name of each group. Only titles may stand above it.

        A title is narrower than the header or has a blank line under it. With `anywhere`, any row may be one.
        """
        candidates = []
        for separator, rows in self._openings.items():
            for index, row in enumerate(rows):
                names = set(map(column_name, row.cells))
                if not all(names & set(map(column_name, group)) for group in groups):
                    continue
                above = rows[:index]
                if anywhere or all(title.width < row.width for title in above) or above[-1].line < row.line - 1:
                    is_padded = row.width < len(row.cells)  # so it may be a title, and any other candidate wins
                    candidates.append((is_padded, row.line, -row.width, separator if row.cells[1:] else "", row, index))
        if not candidates:
            return None
        *_, self.separator, self.header, titles = min(candidates)
        if titles:
            tell(f"{self.path}: the header is on line {self.header.line}, under {titles} row(s) of titles.")
        return [column_name(cell) for cell in self.header.cells[: self.header.width]]

    def rows(self, may_lack_cells: bool = False) -> Iterator[Row]:
        """The rows under any header, all with the same number of cells. `may_lack_cells` allows a first cell alone."""
        header, repeats = self.header, 0
        opening = [row for row in self._openings[self.separator] if row.line > header.line]
        width = max(multimode(len(row.cells) for row in opening), default=0)
        width = min(width, header.width or max((row.width for row in opening), default=0))
        for row in (row for row in self.all_rows() if row.line > header.line):
            if row.cells == header.cells:  # files that were joined repeat it
                repeats += 1
            elif row.width <= width <= len(row.cells):
                yield Row(row.line, row.cells[:width])
            elif may_lack_cells and row.width == 1:
                yield Row(row.line, row.cells[:1] + [""] * (width - 1))
            else:
                raise InputError(
                    f"{self.path}, line {row.line}: {row.width} cells where the other rows have {width}. "
                    f"Add what is missing, or put quotes around text that holds {self.separator!r}."
                )
        if repeats:
            tell(f"{self.path}: passed over {repeats:,} repeat(s) of the header.")

    def all_rows(self) -> Iterator[Row]:
        comments = 0
        for row in self._parse(self.separator, strict=self.separator in (",", ";")):
            if row.cells[0].startswith(self._comments):
                comments += 1
            else:
                yield row
        if comments:
            tell(f"{self.path}: passed over {comments:,} comment line(s).")

    def _splits_most_rows(self, separator: str) -> bool:
        rows = self._openings[separator]
        return 2 * sum(len(row.cells) > 1 for row in rows) >= max(1, len(rows))

    def _opening(self, separator: str) -> list[Row]:
        rows = (row for row in self._parse(separator, strict=False) if not row.cells[0].startswith(self._comments))
        return list(islice(rows, _OPENING_ROWS))

    def _parse(self, separator: str, strict: bool) -> Iterator[Row]:
        """In a row that is not valid CSV, quotation marks are text, as in LJSpeech's list. `strict` refuses it."""
        csv.field_size_limit(1 << 25)
        with open_text(self.path, self._encoding) as file:
            lines: Iterator[str] = (line.replace("\x1a", "").replace("\ufeff", "") for line in file)
            number = 0
            while (line := next(lines, None)) is not None:
                first = number = number + 1
                if separator == "|":
                    one_cell = _ONE_CELL.fullmatch(line)
                    line = _PADDING.sub(r"\1", one_cell[1].replace('""', '"') if one_cell else line)
                cells = line.split(separator or "\0")
                if '"' in line and not line.startswith(self._comments):
                    lines, ahead = tee(lines)
                    reader = csv.reader(
                        chain([line], ahead), delimiter=separator or "\0", strict=True, skipinitialspace=True
                    )
                    try:
                        quoted = next(reader)
                        if _is_csv(line, quoted, separator):
                            cells, lines, number = quoted, ahead, number + reader.line_num - 1
                    except csv.Error as error:
                        if strict:
                            cause = f"{error}. A quote is not closed, or the file is cut off."
                            raise InputError(f"{self.path}, line {number}: {cause}") from None
                    del ahead, reader  # or they would keep every later line in memory
                cells = [cell.strip() for cell in cells]
                if any(cells) and not re.fullmatch(r"sep=.\s*", line):
                    yield Row(first, cells)


def column_name(cell: str) -> str:
    return "_".join(cell.casefold().replace("-", " ").split())


def _is_csv(line: str, cells: list[str], separator: str) -> bool:
    """Whether a row that parses as CSV was meant so. Between bars, quotes that CSV wouldn't need are text."""
    if separator not in ("|", "\t"):
        return True
    if any("\n" in cell and separator in cell for cell in cells):  # a quotation mark swallowed whole rows
        return False
    return separator == "\t" or line.startswith('"') or '""' in line or any("\n" in c or "|" in c for c in cells)
