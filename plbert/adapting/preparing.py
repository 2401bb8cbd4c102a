"""Chooses the clips that a voice learns from, and turns them into examples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch

from plbert.adapting.examples import Example, Sentence, make_example
from plbert.config import MAX_SYMBOLS
from plbert.core.console import duration, progress
from plbert.core.errors import InputError
from plbert.model.devices import default_device
from plbert.model.inference import hidden_states
from plbert.model.pretrained import Pretrained
from plbert.speech.clips import Skipped, with_samples
from plbert.speech.recordings import Recording, Recordings, symbol_fault
from plbert.speech.scripts import spoken
from plbert.speech.split import shuffling_key
from plbert.text.passages import SHORT_SYMBOLS
from plbert.text.pipeline import Pipeline, UnspeakableError

LEAST_SECONDS, _LEAST_SECONDS_A_SPEAKER = 100, 45
LISTENED_LETTERS = 1200
_MOST_HELD_OUT, _UNRECORDED = 24, 60
S = TypeVar("S", bound=Sentence)


@dataclass(frozen=True)
class TrainingClips:
    speakers: list[str]  # by the rows of their styles
    training: list[Example]
    held_out: list[Example]
    unrecorded: list[Sentence]  # further text that the voice doesn't learn from
    seconds: float  # of the training clips
    unneeded: int  # good clips that there was no need for

    @property
    def first_sentences(self) -> list[Sentence]:
        """Those that a listener always hears."""
        return _enough([*self.held_out, *self.unrecorded], LISTENED_LETTERS)

    @property
    def recorded_sentences(self) -> list[Sentence]:
        return self.first_sentences[: len(self.held_out)]

    @property
    def all_sentences(self) -> list[Sentence]:
        """Those that it hears if the first leave a doubt."""
        return _enough([*self.held_out, *self.unrecorded], 2 * LISTENED_LETTERS)


def prepare_clips(
    recordings: Recordings, pretrained: Pretrained, pipeline: Pipeline, most_seconds: float, skipped: Skipped
) -> TrainingClips:
    """Memory is bounded, since only `most_seconds` of the training clips are taken."""
    reported = set(skipped.names)
    recordings.skip_suspects(skipped)
    spoken: Counter[str] = Counter()
    for clip in recordings.training:
        spoken[clip.speaker] += round(clip.seconds)
    usable = set()
    for clip in recordings.good:
        fault = symbol_fault(clip, pretrained.symbols)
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

    examples = _examples([*training, *held_out], recordings, pretrained, skipped)
    Skipped({reason: names for reason, names in skipped.names.items() if reason not in reported}).report()
    unneeded = len(usable) - len(training) - len(held_out)
    training = [clip for clip in training if clip.name in examples]
    speakers = sorted({clip.speaker for clip in training})
    held_out = [clip for clip in held_out if clip.name in examples and clip.speaker in speakers]
    seconds = sum(clip.seconds for clip in training)
    if seconds < LEAST_SECONDS or not held_out:
        raise InputError(
            f"Only {duration(seconds)} of the speech can be learned from. A voice needs 2 minutes, and does better "
            "with 10 or more, in clips of a sentence each, recorded close to the microphone in a quiet room."
            f"{skipped.main_cause}"
        )

    def of_speakers(clips: Sequence[Recording]) -> list[Example]:
        chosen = [replace(examples[clip.name], speaker=speakers.index(clip.speaker)) for clip in clips]
        return _with_states(chosen, pretrained)

    unused = [clip.text for clip in recordings.index.clips if clip.name not in examples]
    unrecorded = _sentences([*unused, *_spliced([clip.text for clip in training])], pretrained, pipeline, len(speakers))
    return TrainingClips(
        speakers, of_speakers(training), of_speakers(held_out), _with_states(unrecorded, pretrained), seconds, unneeded
    )


def _enough(sentences: Sequence[Sentence], letters: int) -> list[Sentence]:
    last = int(np.searchsorted(np.cumsum([len(sentence.text) for sentence in sentences]), letters))
    return list(sentences[: last + 1])


def _spliced(texts: Sequence[str]) -> Iterator[str]:
    """New sentences, each of the first half of one text and the second half of the next."""
    for first, second in pairwise(text.split() for text in texts):
        yield " ".join(first[: len(first) // 2] + second[len(second) // 2 :])


def _sentences(texts: Sequence[str], pretrained: Pretrained, pipeline: Pipeline, speakers: int) -> list[Sentence]:
    sentences = []
    for number, text in enumerate(texts[:_UNRECORDED]):
        with suppress(UnspeakableError):
            ids = pretrained.symbols.bounded_ids(spoken(text, pipeline).phonemes)
            if SHORT_SYMBOLS <= len(ids) <= MAX_SYMBOLS:
                sentences.append(
                    Sentence("", text, number % speakers, torch.tensor(ids), torch.zeros(0), torch.zeros(0))
                )
    return sentences


def _speakers_in_turn(clips: Sequence[Recording]) -> list[Recording]:
    """Shuffled, but so that any first part has as many clips of each speaker as it can."""
    turns: Counter[str] = Counter()
    numbered = []
    for clip in sorted(clips, key=lambda clip: shuffling_key(clip.name)):
        numbered.append((turns[clip.speaker], clip))
        turns[clip.speaker] += 1
    return [clip for _, clip in sorted(numbered, key=lambda pair: pair[0])]


def _examples(
    clips: Sequence[Recording], recordings: Recordings, pretrained: Pretrained, skipped: Skipped
) -> dict[str, Example]:
    examples = []
    with progress("measuring the speaker's spectra") as update:
        for done, (clip, samples) in enumerate(with_samples(clips), start=1):
            example, fault = make_example(clip, samples, recordings, pretrained.symbols)
            if not fault and example.frames < len(example.ids):
                fault = "it is spoken faster than Kokoro can speak"
            if fault:
                skipped.add(fault, clip.name)
            else:
                examples.append(example)
            update(done / len(clips), f"{done:,} clips")
    return {example.name: example for example in examples}


def _with_states(sentences: Sequence[S], pretrained: Pretrained) -> list[S]:
    encoder = pretrained.model.to(default_device())
    features = hidden_states(encoder, [sentence.ids.tolist() for sentence in sentences], "reading the transcripts")
    encoder.cpu()
    hidden = pretrained.encoder.shape.hidden
    gain = pretrained.branch.module.settings["gain"] if pretrained.branch else 0
    return [
        replace(sentence, states=row[:, :hidden].to(torch.half), word_vectors=row[:, hidden:].float() * gain)
        for sentence, row in zip(sentences, features, strict=True)
    ]
