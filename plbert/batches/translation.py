"""A step's rows as another encoder reads them: in its own spelling and ids, and with no masks."""

from typing import NamedTuple

import numpy as np

from plbert.batches.rows import Rows
from plbert.maps import SymbolTable
from plbert.text.spelling import BOUNDARY, NO_PLACE, Spelling


class TeacherRows(NamedTuple):
    """Arrays of (rows, width)."""

    ids: np.ndarray
    utterances: np.ndarray
    positions: np.ndarray
    places: np.ndarray  # for each of the student's symbols, the teacher's in the same row, or NO_PLACE


def translate(rows: Rows, ours: SymbolTable, theirs: SymbolTable, spelling: Spelling) -> TeacherRows:
    """A symbol that the teacher lacks, or that no longer fits into its row, gets the position -1."""
    real, (height, width) = rows.utterances > 0, rows.ids.shape
    # All utterances are respelled as one text, and these arrays have an entry for each of its symbols.
    symbols = np.array([BOUNDARY, *ours.symbols[1:]], object)[rows.ids[real][1:-1]]
    ids, places = spelling.translate(symbols.tolist(), theirs)
    is_start = rows.positions[real] == 0
    starts = places[is_start]
    owner = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(ids)))
    row = real.nonzero()[0][is_start][owner]
    column = np.arange(len(ids)) - np.searchsorted(row, np.arange(height))[row]
    fits = column < width

    result = TeacherRows(*(np.full(real.shape, filler, np.int64) for filler in (0, 0, 0, NO_PLACE)))
    filled = np.arange(width) < np.bincount(row, minlength=height)[:, None]
    result.ids[filled] = ids[fits]
    result.utterances[filled] = rows.utterances[real][is_start][owner[fits]]
    result.positions[filled] = (np.arange(len(ids)) - starts[owner])[fits]
    result.places[real] = np.where((places >= 0) & fits[places], column[places], NO_PLACE)
    return result
