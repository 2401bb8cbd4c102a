"""A voice that is ready to speak."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from plbert.core.errors import InputError
from plbert.core.files import PathLike
from plbert.runtime.folder import VoiceFolder
from plbert.runtime.kokoro import SAMPLE_RATE
from plbert.runtime.session import Session
from plbert.runtime.speech import speak
from plbert.runtime.styles import choose_style
from plbert.text.passages import pieces_to_speak
from plbert.text.pipeline import Pipeline

SLOWEST, FASTEST = 0.25, 4


@dataclass(frozen=True)
class RuntimeVoice:
    folder: VoiceFolder
    pipeline: Pipeline
    session: Session
    sample_rate: int = field(default=SAMPLE_RATE, init=False)

    def stream(self, text: str, style: PathLike | None = None, speed: float = 1) -> Iterator[np.ndarray]:
        """Yields each sentence with the pause after it, as mono float32 samples at `sample_rate`."""
        check_speed(speed)
        _, vectors = choose_style(self.folder.styles, style, self.pipeline.spec.language, self.folder.record.tuned)
        for piece in pieces_to_speak(text, self.pipeline, self.folder.symbols, speed=speed, starts_early=True):
            yield speak(self.session, piece, vectors, speed)


def check_speed(speed: float) -> None:
    if not SLOWEST <= speed <= FASTEST:
        raise InputError(f"The speed is a factor from {SLOWEST} to {FASTEST}, such as 1.2, not {speed:g}.")
