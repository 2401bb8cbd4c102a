"""Chooses the clips that a voice learns from, and turns them into examples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from plbert.adapting.examples import Example, make_example
from plbert.adapting.spectra import Channel
from plbert.core.console import duration, progress
from plbert.core.errors import InputError
from plbert.model.devices import default_device
from plbert.model.inference import hidden_states
from plbert.model.pretrained import Pretrained
from plbert.speech.clips import Skipped, with_samples
from plbert.speech.recordings import Recording, Recordings, symbol_fault
from plbert.speech.split import shuffling_key

LEAST_SECONDS, _LEAST_SECONDS_A_SPEAKER = 100, 45
_MOST_HELD_OUT = 24
_LEAST_SIGNAL_TO_NOISE = 14  # decibels
_MOST_REVERBERATION = 0.3  # what is left of a steady sound's power just after its end
_LEAST_HEARD_BANDS = 28  # a telephone line has about 34


@dataclass(frozen=True)
class Material:
    speakers: list[str]  # by the rows of their styles
    training: list[Example]
    held_out: list[Example]
    seconds: float  # of the training clips


def prepare_material(recordings: Recordings, source: Pretrained, most_seconds: float) -> Material:
    """Memory is bounded, since only `most_seconds` of the training clips are taken."""
    skipped = Skipped()
    recordings.skip_suspects(skipped)
    spoken: Counter[str] = Counter()
    for clip in recordings.training:
        spoken[clip.speaker] += round(clip.seconds)
    usable = set()
    for clip in recordings.good:
        fault = symbol_fault(clip, source.symbols)
        if not fault and len(spoken) > 1 and spoken[clip.speaker] < _LEAST_SECONDS_A_SPEAKER:
            fault = f"its speaker has under {_LEAST_SECONDS_A_SPEAKER} s of speech"
        if fault:
            skipped.add(fault, clip.name)
        else:
            usable.add(clip.name)
    training = _speakers_in_turn([clip for clip in recordings.training if clip.name in usable])
    training = training[: np.searchsorted(np.cumsum([clip.seconds for clip in training]), most_seconds) + 1]
    heard = {clip.speaker for clip in training}
    held_out = [clip for clip in recordings.held_out if clip.name in usable and clip.speaker in heard]
    held_out = _speakers_in_turn(held_out)[:_MOST_HELD_OUT]

    examples = _examples([*training, *held_out], recordings, source, skipped)
    skipped.report()
    training = [clip for clip in training if clip.name in examples]
    speakers = sorted({clip.speaker for clip in training})
    held_out = [clip for clip in held_out if clip.name in examples and clip.speaker in speakers]
    seconds = sum(clip.seconds for clip in training)
    if seconds < LEAST_SECONDS or not held_out:
        raise InputError(
            f"Only {duration(seconds)} of the speech can be learned from. A voice needs 2 minutes, and does better "
            "with 10 or more, in clips of a sentence each, recorded close to the microphone in a quiet room."
        )

    def of_speakers(clips: Sequence[Recording]) -> list[Example]:
        return [replace(examples[clip.name], speaker=speakers.index(clip.speaker)) for clip in clips]

    return Material(speakers, of_speakers(training), of_speakers(held_out), seconds)


def _speakers_in_turn(clips: Sequence[Recording]) -> list[Recording]:
    """Shuffled, but so that any first part has as many clips of each speaker as it can."""
    turns: Counter[str] = Counter()
    numbered = []
    for clip in sorted(clips, key=lambda clip: shuffling_key(clip.name)):
        numbered.append((turns[clip.speaker], clip))
        turns[clip.speaker] += 1
    return [clip for _, clip in sorted(numbered, key=lambda pair: pair[0])]


def _examples(
    clips: Sequence[Recording], recordings: Recordings, source: Pretrained, skipped: Skipped
) -> dict[str, Example]:
    examples = []
    with progress("measuring the speaker's spectra") as update:
        for done, (clip, samples) in enumerate(with_samples(clips), start=1):
            example, channel = make_example(clip, samples, recordings, source.symbols)
            fault = _channel_fault(channel)
            if not fault and example.frames < len(example.ids):
                fault = "it is spoken faster than Kokoro can speak"
            if fault:
                skipped.add(fault, clip.name)
            else:
                examples.append(example)
            update(done / len(clips), f"{done:,} clips")
    encoder = source.model.to(default_device())
    features = hidden_states(encoder, [example.ids.tolist() for example in examples], "reading the transcripts")
    encoder.cpu()
    hidden = source.encoder.shape.hidden
    gain = source.branch.module.settings["gain"] if source.branch else 0
    return {
        example.name: replace(
            example, states=row[:, :hidden].to(torch.half), word_vectors=row[:, hidden:].float() * gain
        )
        for example, row in zip(examples, features, strict=True)
    }


def _channel_fault(channel: Channel) -> str | None:
    if channel.signal_to_noise < _LEAST_SIGNAL_TO_NOISE:
        return f"its speech is under {_LEAST_SIGNAL_TO_NOISE} dB louder than its noise or echo"
    if channel.reverberation.share > _MOST_REVERBERATION:
        return "its room echoes too much"
    if channel.heard_bands.sum() < _LEAST_HEARD_BANDS:
        return "it is duller than a telephone line"
    return None
