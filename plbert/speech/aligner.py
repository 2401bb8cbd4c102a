"""Forced alignment of recordings to our own phonemes, with no pretrained model.

The model is learned on a sample of bounded length. Then each recording is read, aligned and written by itself, so
memory doesn't grow with the hours.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from joblib import Parallel, delayed
from praatio import textgrid

from plbert.console import duration, progress
from plbert.errors import InputError
from plbert.files import write_text
from plbert.maps.symbols import JOINER
from plbert.speech import hmm
from plbert.speech.alignments import AlignmentRecord, Suspect
from plbert.speech.audio import FRAMES_A_SECOND, cepstra, read_audio
from plbert.speech.clips import Clip, Skipped, spoken
from plbert.text.pipeline import Pipeline, UnspeakableError

LONGEST_SECONDS, LEAST_SECONDS = 60, 120
_SAMPLE_SECONDS, _ROUNDS = 1800, 10
_NOT_SOUNDS = "ˈˌ↓↑→↗↘0123456789˥˦˧˨˩ "
# A clip or a run of words is in doubt if it fits worse than the median by this many standard deviations.
_DOUBTFUL_CLIP, _DOUBTFUL_WORDS, _RUN_OF_WORDS = 4.5, 6.0, 3
_TOO_SHORT = 99.0  # the score of a clip that is too short to hold its text


@dataclass(frozen=True)
class _Job:
    clip: Clip
    seconds: float
    words: list[str]
    phones: list[list[str]]  # of each word

    def example(self, numbers: dict[str, int]) -> hmm.Example | str:
        """Or else the reason why there is none."""
        try:
            samples, rate = read_audio(self.clip.audio)
        except InputError:
            return _BROKEN
        phones = np.array(
            [hmm.SILENCE, *(n for own in self.phones for n in (*(numbers[_unit(p)] for p in own), hmm.SILENCE))]
        )
        if len(samples) * FRAMES_A_SECOND // rate <= hmm.frames_needed(phones):
            return _CUT_OFF
        return hmm.Example(cepstra(samples, rate), phones) if samples.any() else "its audio is silent"


_BROKEN, _CUT_OFF = "its audio is damaged, or not WAV, FLAC, MP3 or Ogg", "its audio is too short for its text"


class _Fit(NamedTuple):
    """The misfit of a recording's frames."""

    overall: float
    of_words: np.ndarray  # the mean over each word with its neighbours and the pauses between them


def align_clips(
    clips: Sequence[Clip], pipeline: Pipeline, folder: Path, skipped: Skipped, workers: int | None
) -> AlignmentRecord:
    """Writes a TextGrid and the text of each clip into `folder`."""
    # joblib keeps its workers between calls, and they stay in the folder where they started.
    clips, folder = [replace(clip, audio=clip.audio.absolute()) for clip in clips], folder.absolute()
    jobs = list(_jobs(clips, pipeline, skipped))
    units = sorted({_unit(phone) for job in jobs for own in job.phones for phone in own})
    numbers = {unit: number for number, unit in enumerate(units, start=1)}
    fits: list[tuple[_Job, _Fit]] = []
    with Parallel(workers or -1, return_as="generator") as parallel:
        model = _learn(jobs, numbers, parallel, skipped)
        with progress("aligning") as update:
            results = parallel(delayed(_align)(job, numbers, model, folder) for job in jobs)
            for done, (fit, job) in enumerate(zip(results, jobs, strict=True), start=1):
                skipped.add(fit, job.clip.name) if isinstance(fit, str) else fits.append((job, fit))
                update(done / len(jobs), f"{done:,} recordings")
    cut_off = {*skipped.names.get(_CUT_OFF, ())}
    hopeless = [_suspect(job, _TOO_SHORT, job.words) for job in jobs if job.clip.name in cut_off]
    return AlignmentRecord(
        language=pipeline.spec.language,
        seconds=round(sum(job.seconds for job, _ in fits), 1),
        audio={job.clip.name: str(job.clip.audio.resolve()) for job, _ in fits},
        suspects=sorted([*hopeless, *_suspects(fits)], key=lambda suspect: -suspect.score),
        skipped=skipped.names,
    )


def _jobs(clips: Sequence[Clip], pipeline: Pipeline, skipped: Skipped) -> Iterator[_Job]:
    with progress("phonemising") as update:
        for done, clip in enumerate(clips):
            update(done / len(clips), clip.name)
            try:
                seconds, said = soundfile.info(clip.audio).duration, spoken(clip.text, pipeline)
            except soundfile.SoundFileError:
                skipped.add(_BROKEN, clip.name)
                continue
            except UnspeakableError as error:
                skipped.add(f"its text can't be read ({error.reason})", clip.name)
                continue
            sounds = (said.phonemes[start:end] for start, end in zip(said.starts, said.ends, strict=True))
            phones = (_phones(own, pipeline.spec.long_phones) for own in sounds)
            words = [(word, own) for word, own in zip(said.words, phones, strict=True) if own]
            if seconds > LONGEST_SECONDS:
                skipped.add(
                    f"it is over {LONGEST_SECONDS} s long; cut it into sentences, as a voice needs too", clip.name
                )
            elif not words:
                skipped.add("its text has no words", clip.name)
            else:
                yield _Job(clip, seconds, [word for word, _ in words], [own for _, own in words])


def _phones(sounds: str, long_phones: bool) -> list[str]:
    """Each letter with the marks that modify it. Stress and tone are left out."""
    if long_phones:
        return sounds.replace(JOINER, " ").split()
    phones: list[str] = []
    for symbol in (symbol for symbol in sounds if symbol not in _NOT_SOUNDS):
        if phones and unicodedata.category(symbol) in ("Lm", "Mn", "Sk"):
            phones[-1] += symbol
        else:
            phones.append(symbol)
    return phones


def _unit(phone: str) -> str:
    """Phones that differ only in length or in a stress digit share their states."""
    return phone.rstrip("ː012") or phone


def _learn(jobs: Sequence[_Job], numbers: dict[str, int], parallel: Parallel, skipped: Skipped) -> hmm.Model:
    order = np.random.default_rng(0).permutation(len(jobs))
    sample = [jobs[index] for index in order[np.cumsum([jobs[index].seconds for index in order]) <= _SAMPLE_SECONDS]]
    with progress("learning the sounds") as update:
        update(0, f"reading {len(sample):,} recordings")
        examples = [
            own for own in parallel(delayed(job.example)(numbers) for job in sample) if not isinstance(own, str)
        ]
        if (seconds := sum(len(each.features) for each in examples) / FRAMES_A_SECOND) < LEAST_SECONDS:
            skipped.report()
            raise InputError(
                f"There is {duration(seconds)} of usable speech, and the aligner learns the sounds from the recordings "
                f"themselves. It needs {LEAST_SECONDS // 60} minutes, and does well from 10."
            )
        model = hmm.Model.fit(examples, [*map(hmm.even_split, examples)], len(numbers) + 1)
        for done in range(1, _ROUNDS + 1):
            paths = parallel(delayed(hmm.best_path)(model, example) for example in examples)
            model = hmm.Model.fit(examples, [path.states for path in paths], len(numbers) + 1)
            update(done / _ROUNDS, f"round {done} of {_ROUNDS}")
    return model


def _align(job: _Job, numbers: dict[str, int], model: hmm.Model, folder: Path) -> _Fit | str:
    if isinstance(example := job.example(numbers), str):
        return example
    path = hmm.best_path(model, example)
    frames = np.searchsorted(path.places, np.arange(len(example.phones) + 1))  # where each phone starts
    pauses, sounds = (np.flatnonzero(which) for which in (example.phones == hmm.SILENCE, example.phones != hmm.SILENCE))
    starts, ends = frames[pauses[:-1] + 1], frames[pauses[1:]]

    def tier(name: str, first: np.ndarray, last: np.ndarray, labels: Iterable[str]) -> textgrid.IntervalTier:
        times = ((edges / FRAMES_A_SECOND).tolist() for edges in (first, last))
        return textgrid.IntervalTier(name, list(zip(*times, labels, strict=True)), 0, length)

    grid, length = textgrid.Textgrid(), max(job.seconds, len(path.places) / FRAMES_A_SECOND)
    grid.addTier(tier("words", starts, ends, job.words))
    grid.addTier(tier("phones", frames[sounds], frames[sounds + 1], (phone for own in job.phones for phone in own)))
    (folder / job.clip.name).parent.mkdir(parents=True, exist_ok=True)
    grid.save(str(folder / f"{job.clip.name}.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    write_text(folder / f"{job.clip.name}.lab", f"{job.clip.text}\n")

    # Speech that the text lacks is pushed into a pause, so pauses add their misfit, but not their frames.
    bounds = np.array([0, *starts[1:], len(path.misfit)])
    misfit, size = np.add.reduceat(path.misfit, bounds[:-1]), ends - starts
    around = [np.convolve(values, np.ones(_RUN_OF_WORDS))[1:-1] for values in (misfit, size)]
    return _Fit(float(misfit.sum() / size.sum()), (around[0] / around[1]).astype(np.float32))


def _suspects(fits: Sequence[tuple[_Job, _Fit]]) -> Iterator[Suspect]:
    """A score of 1 is the threshold."""
    clips = _deviations(np.array([fit.overall for _, fit in fits])) / _DOUBTFUL_CLIP
    words = _deviations(np.concatenate([fit.of_words for _, fit in fits])) / _DOUBTFUL_WORDS
    of_each = np.split(words, np.cumsum([len(job.words) for job, _ in fits])[:-1])
    for (job, _), overall, own in zip(fits, clips, of_each, strict=True):
        if (score := max(overall, own.max())) > 1:
            doubted = own >= min(0.75, own.max())
            yield _suspect(
                job, score, [word for word, is_doubted in zip(job.words, doubted, strict=True) if is_doubted]
            )


def _suspect(job: _Job, score: float, words: list[str]) -> Suspect:
    return Suspect(
        name=job.clip.name, audio=str(job.clip.audio), score=round(float(score), 2), words=words, text=job.clip.text
    )


def _deviations(values: np.ndarray) -> np.ndarray:
    """From the median, in standard deviations as the median absolute deviation estimates them."""
    centred = values - np.median(values)
    return centred / max(1.4826 * np.median(np.abs(centred)), 0.05 * np.median(values), 1e-6)
