"""Packs utterances into rows of three fixed widths.

Few shapes matter: each new one costs a compilation or, on a CPU, some 15 MB of generated kernels. Utterances in a row
can't see each other, and each counts its positions from 0, so packing changes nothing that the model learns.
"""

from bisect import bisect_right, insort

import numpy as np

from plbert.config import MAX_POSITIONS

WIDTHS = (MAX_POSITIONS // 4, MAX_POSITIONS // 2, MAX_POSITIONS)
_TOLERATED_PADDING = 0.03

Row = list[int]


class _Stock:
    """Utterances by size."""

    def __init__(self, utterances: list[int], sizes: list[int]) -> None:
        self._by_size: dict[int, list[int]] = {}
        for utterance, size in zip(utterances, sizes, strict=True):
            self._by_size.setdefault(size, []).append(utterance)
        self.sizes = sorted(self._by_size)

    def fill(self, room: int) -> tuple[list[tuple[int, int]], int]:
        """Takes the largest that fit, and returns them with their sizes, and the room left."""
        taken = []
        while at := bisect_right(self.sizes, room):
            size = self.sizes[at - 1]
            taken.append((self._by_size[size].pop(), size))
            room -= size
            if not self._by_size[size]:
                del self.sizes[at - 1]
        return taken, room

    def put_back(self, taken: list[tuple[int, int]]) -> None:
        for utterance, size in reversed(taken):
            if not self._by_size[size]:
                insort(self.sizes, size)
            self._by_size[size].append(utterance)


def pack(utterances: np.ndarray, sizes: np.ndarray) -> dict[int, list[Row]]:
    """Packs utterances into rows, grouped by width. Attention costs more in wide rows, so narrow ones are preferred."""
    stock = _Stock(utterances.tolist(), sizes.tolist())
    rows: dict[int, list[Row]] = {}
    while stock.sizes:
        longest = stock.sizes[-1]
        for width in (width for width in WIDTHS if width >= longest):
            taken, room = stock.fill(width)
            if room <= _TOLERATED_PADDING * width or width == WIDTHS[-1] or not stock.sizes:
                rows.setdefault(width, []).append([utterance for utterance, _ in taken])
                break
            stock.put_back(taken)
    return rows


def deal(rows: dict[int, list[Row]], steps: int, random: np.random.Generator) -> list[tuple[int, list[Row]]]:
    """Exactly `steps` batches of about equal size, each of one width, in random order."""
    slots = {width: width * len(of_width) for width, of_width in rows.items()}
    shares = {width: max(1, round(steps * count / sum(slots.values()))) for width, count in slots.items()}
    shares[max(slots, key=slots.__getitem__)] += steps - sum(shares.values())
    batches = [
        (width, [rows[width][index] for index in part])
        for width, share in shares.items()
        for part in np.array_split(random.permutation(len(rows[width])), share)
    ]
    return [batches[index] for index in random.permutation(steps)]
