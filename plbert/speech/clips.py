"""A clip as a layout lists it, before anything is read or measured, and the account of clips that were passed over."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from plbert.core.console import warn
from plbert.speech.audio import Span, read_audio, read_spans

_SHOWN_NAMES = 5


@dataclass(frozen=True)
class Clip:
    name: str  # a relative path without a suffix
    text: str
    audio: Path
    speaker: str = ""
    span: Span | None = None  # its part of a longer recording


@dataclass
class Skipped:
    """The recordings that were passed over, by the reason."""

    names: dict[str, list[str]] = field(default_factory=dict)

    def add(self, reason: str, name: object) -> None:
        self.names.setdefault(reason, []).append(str(name))

    @property
    def main_cause(self) -> str:
        """A line to end an error with. It is empty if nothing was skipped."""
        if not self.names:
            return ""
        reason, names = max(self.names.items(), key=lambda item: len(item[1]))
        return f"\n{len(names):,} recording(s) were skipped, because {reason}."

    def report(self) -> None:
        for reason, names in self.names.items():
            warn(f"skipped {len(names):,} recording(s), because {reason}: {some_of(names)}")


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN_NAMES:,} more" if len(names) > _SHOWN_NAMES else ""
    return ", ".join(names[:_SHOWN_NAMES]) + more


def speaker_number(speaker: str) -> int:
    """The number that a TTS list gives the speaker. It depends on the name alone, so it is the same in every list."""
    return int(speaker) if speaker.isdecimal() and len(speaker) < 10 else zlib.crc32(speaker.encode())


class HasAudio(Protocol):
    @property
    def audio(self) -> Path: ...

    @property
    def span(self) -> Span | None: ...


C = TypeVar("C", bound=HasAudio)


def by_file(clips: Sequence[C]) -> list[list[C]]:
    """The clips of each audio file, in the order of their starts."""
    ordered = sorted(clips, key=lambda clip: (clip.audio, clip.span or ()))
    return [list(group) for _, group in groupby(ordered, key=lambda clip: (clip.audio, bool(clip.span)))]


def with_samples(clips: Sequence[C]) -> Iterator[tuple[C, np.ndarray]]:
    """Each clip with its samples, file by file, so that a long recording is decoded only once."""
    for group in by_file(clips):
        spans = [clip.span for clip in group if clip.span]
        if spans:
            yield from zip(group, read_spans(group[0].audio, spans), strict=True)
        else:
            yield from ((clip, read_audio(clip.audio)) for clip in group)
