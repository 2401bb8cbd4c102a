"""How many letters Whisper gets wrong in sentences whose text is known."""

from collections.abc import Callable, Sequence

import numpy as np

from plbert.speech.audio import SAMPLE_RATE
from plbert.speech.features import levelled
from plbert.transcribing.letters import wrong_letters
from plbert.transcribing.whisper import Whisper

_FILLED_SECONDS = 24  # of a window
_PAUSE = np.zeros(SAMPLE_RATE // 4, np.float32)
_DOUBTED_SHARE = 0.5


def listen(
    whisper: Whisper, texts: Sequence[str], speech: Sequence[np.ndarray], normalize: Callable[[str], str]
) -> np.ndarray:
    """Each sentence's wrong letters and all its letters: [sentences, 2]. `normalize` writes numbers out as words.

    Several sentences share a window, which is much quicker. Whisper may pass over one of them, so a sentence that
    seems mostly wrong is heard again alone.
    """

    def heard_in(windows: Sequence[Sequence[int]]) -> list[np.ndarray]:
        joined = [np.concatenate([np.append(levelled(speech[index]), _PAUSE) for index in row]) for row in windows]
        pairs = zip(windows, whisper.transcribe(joined), strict=True)
        return [wrong_letters([normalize(texts[index]) for index in row], normalize(heard)) for row, heard in pairs]

    errors = np.concatenate(heard_in(_windows([len(samples) + len(_PAUSE) for samples in speech])))
    doubted = np.flatnonzero(errors[:, 0] > _DOUBTED_SHARE * errors[:, 1]).tolist()
    if 0 < len(doubted) <= len(texts) // 2:  # any more, and the speech itself is at fault
        errors[doubted] = np.minimum(errors[doubted], np.concatenate(heard_in([[index] for index in doubted])))
    return errors


def _windows(lengths: Sequence[int]) -> list[list[int]]:
    windows: list[list[int]] = []
    filled = np.inf
    for index, length in enumerate(lengths):
        if filled + length > _FILLED_SECONDS * SAMPLE_RATE:
            windows.append([])
            filled = 0
        windows[-1].append(index)
        filled += length
    return windows
