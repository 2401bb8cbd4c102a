"""Each word's pitch, by Praat's tracker, in semitones from its speaker's median."""

from collections.abc import Callable, Sequence

import numpy as np

from plbert.errors import InputError
from plbert.speech.alignments import Recording

_MIN_VOICED_FRAMES = 3
_SLACK_SECONDS = 0.1


def word_pitches(recordings: Sequence[Recording], update: Callable[[float, str], None]) -> list[np.ndarray]:
    """NaN for a word that is not voiced, or has no audio."""
    pitches = []
    for done, recording in enumerate(recordings):
        pitches.append(_semitones(recording) if recording.audio else np.full(len(recording.words), np.nan))
        update(done / len(recordings), recording.name)
    for speaker in {recording.speaker for recording in recordings}:
        own = [pitch for pitch, recording in zip(pitches, recordings, strict=True) if recording.speaker == speaker]
        if np.isfinite(together := np.concatenate(own)).any():
            median = np.nanmedian(together)
            for pitch in own:
                pitch -= median
    return pitches


def _semitones(recording: Recording) -> np.ndarray:
    import parselmouth

    try:
        sound = parselmouth.Sound(str(recording.audio))
        track = sound.to_pitch(time_step=0.01)
    except parselmouth.PraatError as error:
        raise InputError(f"Can't read {recording.audio}: {str(error).splitlines()[0]}") from None
    if recording.words[-1].end > sound.duration + _SLACK_SECONDS:
        raise InputError(
            f"{recording.audio} lasts {sound.duration:.2f} s, but its alignment goes on to "
            f"{recording.words[-1].end:.2f} s. Was it trimmed after it was aligned?"
        )
    hertz = track.selected_array["frequency"]
    times, semitones = track.xs()[hertz > 0], 12 * np.log2(hertz[hertz > 0])
    frames = [semitones[(times >= word.start) & (times < word.end)] for word in recording.words]
    return np.array([np.median(own) if len(own) >= _MIN_VOICED_FRAMES else np.nan for own in frames])
