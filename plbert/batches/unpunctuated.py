"""Takes the punctuation out of some utterances.

A text teacher has read them with it. So the encoder learns where phrases end from the words alone, as it must where a
speaker pauses without a comma, or a transcript has no marks.
"""

import numpy as np

from plbert.batches.rows import NO_WORD, Rows
from plbert.maps.tokens import SEPARATOR


def unpunctuate(rows: Rows, share: float, space: int, random: np.random.Generator) -> Rows:
    """Replaces the punctuation between words by one space. The rows get shorter, and are padded again."""
    chosen = (random.random(rows.utterances.max() + 1) < share)[rows.utterances]
    in_word, columns = rows.words != NO_WORD, np.arange(rows.ids.shape[1])
    gap = chosen & ~in_word & (rows.ids != 0)
    gaps_end = np.minimum.accumulate(np.where(gap, columns[-1], columns)[:, ::-1], axis=1)[:, ::-1]
    between_words = np.roll(in_word, 1, axis=1) & np.take_along_axis(in_word, gaps_end, axis=1)
    kept = (rows.utterances > 0) & (~gap | between_words)
    filled = columns < kept.sum(1, keepdims=True)

    def closed_up(values: np.ndarray, padding: int) -> np.ndarray:
        result = np.full_like(values, padding)
        result[filled] = values[kept]
        return result

    starts = np.maximum.accumulate(np.where(closed_up(rows.positions, 0) == 0, columns, 0), axis=1)
    return Rows(
        ids=closed_up(np.where(gap, space, rows.ids), 0),
        utterances=closed_up(rows.utterances, 0),
        positions=columns - starts,
        words=closed_up(rows.words, NO_WORD),
        classes=closed_up(rows.classes, SEPARATOR),
        annotations={name: closed_up(values, 0) for name, values in rows.annotations.items()},
    )
