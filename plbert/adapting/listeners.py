"""Judges of how well speech is understood. Neither takes part in any loss."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.speech.aligner import Sample
from plbert.speech.features import cepstra_of
from plbert.speech.recordings import Recordings
from plbert.speech.scripts import scripts_of
from plbert.text.pipeline import Pipeline
from plbert.transcribing.listening import listen
from plbert.transcribing.whisper import Whisper

_MOST_WRONG_FOR_THE_SPEAKER = 0.3
_MOST_COST = 2  # of one sentence, so that none outweighs the rest
_MOST_MEDIAN_COST = 0.7  # of the recordings themselves, where 1 marks a wrong transcript


class Listener(ABC):
    form: str  # of its figure, which is better when it is lower
    title: str
    margin: float  # a voice that is within this of the stock one is as good
    trusts_timing = True

    @abstractmethod
    def errors(self, texts: Sequence[str], speech: Sequence[np.ndarray]) -> np.ndarray:
        """A numerator and a denominator for each sentence."""


class WhisperListener(Listener):
    form, title, margin = "{:.1%}", "letters that Whisper gets wrong", 0.01

    def __init__(self, whisper: str, pipeline: Pipeline) -> None:
        self._whisper = whisper
        self._pipeline = pipeline

    def errors(self, texts: Sequence[str], speech: Sequence[np.ndarray]) -> np.ndarray:
        """Whisper is loaded each time, so that it takes no memory while the voice learns."""
        return listen(Whisper(self._pipeline.spec.language, self._whisper), texts, speech, self._pipeline.normalize)


class AlignerListener(Listener):
    """The aligner, which has learned the speaker's sounds.

    A voice learns its timing from it too. So where it can hardly tell the speaker's own clips from wrong
    ones, it would approve of a voice that has learned its mistakes, and nothing that rests on that timing is kept.
    """

    form, title, margin = "{:.2f}", "distance from the speaker's sounds", 0.03

    def __init__(self, recordings: Recordings, pipeline: Pipeline) -> None:
        self._aligner = recordings.aligner
        self._pipeline = pipeline
        self.trusts_timing = bool(np.median([clip.score for clip in recordings.index.clips]) <= _MOST_MEDIAN_COST)

    def errors(self, texts: Sequence[str], speech: Sequence[np.ndarray]) -> np.ndarray:
        samples = (
            Sample(scripts_of(text, self._pipeline)[-1], cepstra_of(said))
            for text, said in zip(texts, speech, strict=True)
        )
        return np.array([[min(_MOST_COST, self._aligner.align(sample).score), 1] for sample in samples])


def choose_listener(
    whisper: str, recordings: Recordings, pipeline: Pipeline, texts: Sequence[str], real: Sequence[np.ndarray]
) -> tuple[Listener, np.ndarray]:
    """Whisper, if it can be had and follows the speaker. It comes with its errors on the speaker's clips."""
    try:
        listener: Listener = WhisperListener(whisper, pipeline)
        errors = listener.errors(texts, real)
        if share(errors) <= _MOST_WRONG_FOR_THE_SPEAKER:
            return listener, errors
        reason = f"Whisper gets {share(errors):.0%} of the speaker's own letters wrong."
    except InputError as error:
        reason = str(error)
    tell(f"{reason} So the aligner judges the voice. It is a weaker judge, so listen to the voice yourself.")
    listener = AlignerListener(recordings, pipeline)
    return listener, listener.errors(texts, real)


def share(errors: np.ndarray) -> float:
    return float(errors[:, 0].sum() / errors[:, 1].sum())


def is_clearly_worse(errors: np.ndarray, stock: np.ndarray, margin: float) -> bool:
    """By twice the margin, and by a standard error of the difference on the same sentences."""
    gap = share(errors) - share(stock)
    standard_error = np.linalg.norm(errors[:, 0] - stock[:, 0] - gap * stock[:, 1]) / stock[:, 1].sum()
    return bool(gap > max(2 * margin, standard_error))
