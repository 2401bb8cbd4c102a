"""A recording in Kokoro's terms: its ids, and the pitch, energy and spectrum that the voice should give for them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.adapting.faults import recording_fault
from plbert.adapting.spectra import (
    SPECTRA_A_SECOND,
    Channel,
    band_power,
    kokoro_energy,
    power_spectrum,
    without_interference,
)
from plbert.maps import SymbolTable
from plbert.speech import features
from plbert.speech.recordings import Recording, Recordings
from plbert.voice.network.synthesiser import DURATION_FRAMES_A_SECOND

_SILENT_FRAMES = 14  # before and after the speech, about as many as Kokoro's own speech has
_LONGEST_UNVOICED, _VOICED_MARGIN = 16, 2  # half frames
_ONSET_SECONDS, _DECAY_SECONDS = 0.04, 0.08  # a pause is silenced, apart from this much next to its words


@dataclass(frozen=True)
class Sentence:
    """All that a voice needs to speak a text."""

    name: str
    text: str
    speaker: int  # the row of its style
    ids: Tensor  # [tokens]
    states: Tensor  # [tokens, hidden]: the encoder's, in half precision
    word_vectors: Tensor  # [tokens, dimensions]: the text branch's; no dimensions without one

    def to(self, device: torch.device) -> Self:
        values: dict[str, Any] = vars(self)
        moved: dict[str, Any] = {name: value.to(device) for name, value in values.items() if isinstance(value, Tensor)}
        return replace(self, **moved)


@dataclass(frozen=True)
class Example(Sentence):
    """A sentence with its recording. Frames come 40 a second. Pitch, energy and spectra have two values in each."""

    words: int
    phone_of_token: Tensor  # [tokens]: the last phone that has begun, counted from 1
    word_of_token: Tensor  # [tokens]: likewise, so a word has the space and the pause after it
    phone_starts: Tensor  # [phones], in frames
    pitch: Tensor  # [2 * frames], in Hz
    energy: Tensor  # [2 * frames]
    bands: Tensor  # [bands, 2 * frames]: the power of the voice alone
    interference: Tensor  # [bands, 2 * frames]: the power of noise and echo, under which nothing can be learned
    heard_bands: Tensor  # [bands]
    durations: Tensor  # [tokens], in whole frames; `timing.py` finds them

    @property
    def frames(self) -> int:
        return len(self.pitch) // 2


def make_example(
    clip: Recording, samples: np.ndarray, recordings: Recordings, table: SymbolTable
) -> tuple[Example, str | None]:
    """The example has no speaker, states or durations yet. It comes with the reason to skip it, if there is one."""
    phones = recordings.phones(clip)
    power = power_spectrum(torch.from_numpy(features.levelled(samples)))
    bands = band_power(power)
    channel = Channel.of(bands)
    times = np.arange(power.shape[1]) / SPECTRA_A_SECOND
    starts, ends = phones.word_times.T
    in_word = (times[:, None] >= starts - _ONSET_SECONDS) & (times[:, None] <= ends + _DECAY_SECONDS)
    is_speech = torch.from_numpy(in_word.any(axis=1))
    interference = channel.interference(bands)
    voice = without_interference(power, interference) * is_speech
    tracked = recordings.features(clip).pitch
    pitch = tracked[np.minimum(times * features.FRAMES_A_SECOND, len(tracked) - 1).astype(int)]

    first_frame = round(starts[0] * DURATION_FRAMES_A_SECOND) - _SILENT_FRAMES
    end_frame = round(ends[-1] * DURATION_FRAMES_A_SECOND) + _SILENT_FRAMES

    def trimmed(values: Tensor) -> Tensor:
        return F.pad(values, (-2 * first_frame, 2 * end_frame - values.shape[-1]))

    offsets = np.array([-1, *table.known(clip.phonemes), len(clip.phonemes)])  # with id 0 at both ends
    phone_of_token = np.searchsorted(phones.offsets, offsets, "right")
    example = Example(
        name=clip.name,
        text=clip.text,
        speaker=0,
        words=len(clip.words),
        ids=torch.tensor(table.bounded_ids(clip.phonemes)),
        phone_of_token=torch.from_numpy(phone_of_token),
        word_of_token=torch.from_numpy(np.array([0, *phones.words + 1])[phone_of_token]),
        phone_starts=torch.from_numpy(phones.times[:, 0] * DURATION_FRAMES_A_SECOND - first_frame).float(),
        pitch=trimmed(_continuous(pitch, is_speech)),
        energy=kokoro_energy(trimmed(voice)),
        bands=trimmed(band_power(voice)),
        interference=trimmed(interference * is_speech),
        heard_bands=channel.heard_bands,
        states=torch.zeros(0),
        word_vectors=torch.zeros(0),
        durations=torch.zeros(0),
    )
    return example, recording_fault(bands, channel, is_speech)


def _continuous(pitch: np.ndarray, is_speech: Tensor) -> Tensor:
    """Kokoro's pitch runs on through consonants, and is 0 only in pauses and long unvoiced stretches."""
    frames, voiced = np.arange(len(pitch)), np.flatnonzero(pitch)
    before = np.maximum.accumulate(np.where(pitch > 0, frames, -np.inf))
    after = np.minimum.accumulate(np.where(pitch > 0, frames, np.inf)[::-1])[::-1]
    is_filled = (after - before <= _LONGEST_UNVOICED) | (np.minimum(frames - before, after - frames) <= _VOICED_MARGIN)
    return torch.from_numpy(np.interp(frames, voiced, pitch[voiced]) * is_filled).float() * is_speech
