"""The one order in which recordings are held out. Whoever needs more of them takes more from its start."""

import hashlib
import re
from collections.abc import Sequence

_MIN_CHAPTERS, _RUN = 8, 25
_HELD_OUT_ONE_IN, _MOST_HELD_OUT = 10, 24  # for each speaker


def chapters_in_order(names: Sequence[str]) -> list[list[str]]:
    """Neighbours share their words and their manner, so they stay together. `LJ001-0006` is of chapter `LJ001`.

    Where names show too few chapters, runs of consecutive recordings stand in.
    """
    names = sorted(names)
    chapters: dict[str, list[str]] = {}
    for name in names:
        chapters.setdefault(re.sub(r"[-_]?\d+$", "", name), []).append(name)
    if len(chapters) < _MIN_CHAPTERS:
        size = max(1, min(_RUN, len(names) // _MIN_CHAPTERS))
        chapters = {names[start]: names[start : start + size] for start in range(0, len(names), size)}
    return [chapters[name] for name in sorted(chapters, key=shuffling_key)]


def held_out_names(speaker_of: dict[str, str]) -> set[str]:
    """A tenth of each speaker's clips, and at most 24."""
    by_speaker: dict[str, list[str]] = {}
    for chapter in chapters_in_order(list(speaker_of)):
        for name in chapter:
            by_speaker.setdefault(speaker_of[name], []).append(name)
    held_out = set()
    for names in by_speaker.values():
        held_out.update(names[: min(_MOST_HELD_OUT, round(len(names) / _HELD_OUT_ONE_IN))])
    if not held_out and len(speaker_of) > 1:  # every speaker has only a few clips
        ordered = [name for names in by_speaker.values() for name in names]
        held_out.update(ordered[: 1 + len(ordered) // _HELD_OUT_ONE_IN])
    return held_out


def shuffling_key(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()
