"""Brings `Recordings` up to date with the user's files. Only a clip whose audio or text has changed is done again.

The aligner is learned on a sample of bounded length, and is kept while most of that sample stays as it was.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock
from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor

from plbert import __version__
from plbert.core.console import duration, progress, tell
from plbert.core.errors import InputError
from plbert.core.files import atomic_write, cache_folder, checksum, fingerprint
from plbert.speech.aligner import Aligner, Sample, fits_in
from plbert.speech.audio import SAMPLE_RATE, Span, UnreadableAudioError, is_longer_than
from plbert.speech.clips import Clip, Skipped, by_file, some_of, with_samples
from plbert.speech.features import FRAMES_A_SECOND, Features, is_clipped
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.speech.recordings import (
    GUEST,
    INDEX,
    Index,
    Phones,
    Recording,
    Recordings,
    features_file,
    phones_file,
    read_features,
)
from plbert.speech.scripts import Script, check_language, scripts_of
from plbert.speech.speakers import find_speakers
from plbert.speech.split import shuffling_key
from plbert.text.pipeline import Pipeline, UnspeakableError

LONGEST_SECONDS, LEAST_SECONDS = 60, 120
TOO_LONG = f"it is over {LONGEST_SECONDS} s long; give its whole text, or subtitles, or no text"
DAMAGED, _NO_SPEECH = "its audio is damaged", "its audio is silence or noise, with no speech"
_SAMPLE_SECONDS = 1800
_LEAST_SHARE_OF_THE_SAMPLE = 0.8  # that the aligner must have learned from, or it is learned again
_LEAST_VOICED_SHARE, _SHORTEST_SECONDS = 0.02, 0.1
_MOST_SUSPECTS = 0.6
_BATCH = 200  # clips whose phonemes are in memory at once


@dataclass(frozen=True)
class _Job:
    clip: Clip
    audio_fingerprint: str

    @property
    def audio(self) -> Path:
        return self.clip.audio

    @property
    def span(self) -> Span | None:
        return self.clip.span

    @property
    def content(self) -> str:
        return fingerprint([self.audio_fingerprint, self.clip.text])[:24]


def prepare_recordings(
    source: Source, pipeline: Pipeline, workers: int | None = None, quiet: bool = False
) -> Recordings:
    """With `quiet`, the caller names the clips that were skipped."""
    skipped = Skipped()
    return prepare_clips_of(source, find_clips(source, skipped), skipped, pipeline, workers, quiet)


def prepare_clips_of(
    source: Source,
    clips: Sequence[Clip],
    skipped: Skipped,
    pipeline: Pipeline,
    workers: int | None,
    quiet: bool = False,
) -> Recordings:
    """For the clips that were found in `source`."""
    clips = [replace(clip, text=" ".join(clip.text.split())) for clip in clips]
    check_language([clip.text for clip in clips], pipeline.spec.language)
    identity = [__version__, str(source.path.resolve()), pipeline.spec.fingerprint]
    folder = cache_folder().absolute() / "recordings" / fingerprint(identity)[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        preparation = _Preparation(folder, pipeline, Parallel(workers or -1, return_as="generator"), skipped)
        try:
            index = preparation.index(clips)
        except InputError:
            skipped.report()
            raise
        finally:
            _end_workers()
        index.write(folder / INDEX)
        _remove_unused_files(folder, index)
    recordings = _with_real_speakers(Recordings(folder, index), skipped)
    if not quiet:
        skipped.report()
    _check_mostly_right(recordings, source)
    written = {clip.name: clip.text for clip in clips}
    shortened = [clip.name for clip in recordings.good if clip.text != written[clip.name]]
    if shortened:
        tell(f"{len(shortened):,} transcript(s) have a note that is not spoken, and is left out: {some_of(shortened)}")
    return recordings


class _Preparation:
    def __init__(self, folder: Path, pipeline: Pipeline, parallel: Parallel, skipped: Skipped) -> None:
        self._folder, self._pipeline, self._parallel, self._skipped = folder, pipeline, parallel, skipped
        self._earlier: Index | None = None
        with suppress(InputError):
            self._earlier = Index.read(folder / INDEX)

    def index(self, clips: Sequence[Clip]) -> Index:
        jobs = self._readable(clips)
        seconds = self._measure(jobs)
        _end_workers()  # the pitch tracker leaves 150 MB in each, which aligning doesn't need
        jobs = [job for job in jobs if job.audio_fingerprint in seconds]
        if sum(seconds.values()) < LEAST_SECONDS:
            raise InputError(
                f"There is {duration(sum(seconds.values()))} of usable speech, and the aligner learns the sounds from "
                f"the recordings themselves. It needs {LEAST_SECONDS // 60} minutes, and does well from 10."
                f"{self._skipped.main_cause}"
            )
        shuffled = sorted(jobs, key=lambda job: shuffling_key(job.clip.name))
        elapsed = np.cumsum([seconds[job.audio_fingerprint] for job in shuffled])
        aligner, learned_from = self._aligner(shuffled[: np.searchsorted(elapsed, _SAMPLE_SECONDS) + 1])
        return Index(
            language=self._pipeline.spec.language,
            clips=self._align(jobs, aligner),
            skipped=self._skipped.names,
            aligner=aligner,
            learned_from=learned_from,
        )

    def _readable(self, clips: Sequence[Clip]) -> list[_Job]:
        jobs, checksum_of = [], cache(checksum)
        with progress("reading the transcripts") as update:
            for done, clip in enumerate(clips):
                update(done / len(clips), clip.name)
                try:
                    if scripts_of(clip.text, self._pipeline):
                        jobs.append(_Job(clip, fingerprint([checksum_of(clip.audio), clip.span])[:24]))
                    else:
                        self._skipped.add("its text has no words", clip.name)
                except UnspeakableError as error:
                    self._skipped.add(f"its text can't be read ({error.reason})", clip.name)
                except OSError as error:
                    self._skipped.add(f"its audio can't be opened ({error.strerror})", clip.name)
        return jobs

    def _measure(self, jobs: Sequence[_Job]) -> dict[str, float]:
        """Stores the features of audio that is new. Returns the seconds of all that holds speech, by fingerprint."""
        seconds, files = {}, by_file(jobs)
        with progress("measuring the audio") as update:
            results = self._parallel(delayed(_measure_file)(file_jobs, self._folder) for file_jobs in files)
            for done, (outcomes, file_jobs) in enumerate(zip(results, files, strict=True), start=1):
                for job, outcome in zip(file_jobs, outcomes, strict=True):
                    if isinstance(outcome, str):
                        self._skipped.add(outcome, job.clip.name)
                    else:
                        seconds[job.audio_fingerprint] = outcome
                update(done / len(files), f"{done:,} files")
        return seconds

    def _aligner(self, sample_jobs: Sequence[_Job]) -> tuple[str, list[str]]:
        """The name of its file, and what it learned from."""
        contents, earlier = [job.content for job in sample_jobs], self._earlier
        if earlier and (self._folder / earlier.aligner).is_file():
            known = len(set(contents) & set(earlier.learned_from))
            if known >= _LEAST_SHARE_OF_THE_SAMPLE * max(len(contents), len(earlier.learned_from)):
                return earlier.aligner, earlier.learned_from
        samples = []
        for job in sample_jobs:
            cepstra = read_features(self._folder, job.audio_fingerprint).cepstra
            samples.append(Sample(scripts_of(job.clip.text, self._pipeline)[0], cepstra))
        samples = list(filter(fits_in, samples))
        if not samples:
            raise InputError("Every recording is too short for its text. Are these the right transcripts?")
        with progress("learning the sounds") as update:
            aligner = Aligner.learn(samples, self._parallel, lambda share: update(share, f"{len(samples):,} clips"))
        name = f"aligner-{fingerprint(contents)[:24]}.npz"
        aligner.save(self._folder / name)
        return name, contents

    def _align(self, jobs: Sequence[_Job], aligner_name: str) -> list[Recording]:
        earlier = self._earlier.clips if self._earlier else []
        known = {clip.fingerprint: clip for clip in earlier if phones_file(self._folder, clip.fingerprint).is_file()}
        fingerprints = {job: fingerprint([job.content, aligner_name])[:24] for job in jobs}
        new = [job for job in jobs if fingerprints[job] not in known]
        aligner = Aligner.load(self._folder / aligner_name)
        with progress("aligning") as update:
            # The G2P stays in this thread, since joblib would draw from a generator in one of its own.
            for start in range(0, len(new), _BATCH):
                calls = [
                    delayed(_align_clip)(
                        job, scripts_of(job.clip.text, self._pipeline), aligner, fingerprints[job], self._folder
                    )
                    for job in new[start : start + _BATCH]
                ]
                known |= {clip.fingerprint: clip for clip in self._parallel(calls)}
                update(min(1, (start + _BATCH) / len(new)), f"{start + len(calls):,} clips")
        places = ({"name": job.clip.name, "speaker": job.clip.speaker, "audio": job.audio} for job in jobs)
        return [known[fingerprints[job]].model_copy(update=place) for job, place in zip(jobs, places, strict=True)]


def _with_real_speakers(recordings: Recordings, skipped: Skipped) -> Recordings:
    speaker_of, guests = find_speakers(recordings)
    merged = sorted(label for label, speaker in speaker_of.items() if label != speaker)
    if merged and len(speaker_of) > 1:
        count = len(set(speaker_of.values()))
        tell(f"By their voices, the groups {some_of(sorted(speaker_of))} are {count} speaker(s).")
    for name in guests:
        skipped.add(GUEST, name)
    left_out = set(guests)
    hosts = (clip for clip in recordings.index.clips if clip.name not in left_out)
    clips = [clip.model_copy(update={"speaker": speaker_of.get(clip.speaker, clip.speaker)}) for clip in hosts]
    return Recordings(recordings.folder, recordings.index.model_copy(update={"clips": clips, "skipped": skipped.names}))


def _end_workers() -> None:
    """joblib would keep its processes, and their memory, for minutes. It starts new ones when they are needed."""
    get_reusable_executor(reuse=True).shutdown()


def _measure_file(jobs: Sequence[_Job], folder: Path) -> list[float | str]:
    """Returns the seconds of each of a file's clips, or why it was skipped."""
    outcomes: dict[_Job, float | str] = {}
    try:
        for job in jobs:
            if features_file(folder, job.audio_fingerprint).is_file():
                outcomes[job] = len(read_features(folder, job.audio_fingerprint).pitch) / FRAMES_A_SECOND
            elif _is_too_long(job):
                outcomes[job] = TOO_LONG
        for job, samples in with_samples([job for job in jobs if job not in outcomes]):
            features = Features.of(samples) if len(samples) >= _SHORTEST_SECONDS * SAMPLE_RATE else None
            if features is None or (features.pitch > 0).mean() < _LEAST_VOICED_SHARE:
                outcomes[job] = _NO_SPEECH
            elif is_clipped(samples):
                outcomes[job] = "it is clipped, since it was recorded too loudly"
            else:
                _save_arrays(features_file(folder, job.audio_fingerprint), features._asdict())
                outcomes[job] = len(features.pitch) / FRAMES_A_SECOND
    except UnreadableAudioError:
        pass
    return [outcomes.get(job, DAMAGED) for job in jobs]


def _is_too_long(job: _Job) -> bool:
    return job.span[1] - job.span[0] > LONGEST_SECONDS if job.span else is_longer_than(job.audio, LONGEST_SECONDS)


def _align_clip(
    job: _Job, scripts: Sequence[Script], aligner: Aligner, clip_fingerprint: str, folder: Path
) -> Recording:
    """Aligns each way to read the transcript, and keeps the one that fits best."""
    cepstra = read_features(folder, job.audio_fingerprint).cepstra
    candidates = [(script, aligner.align(Sample(script, cepstra))) for script in scripts]
    script, alignment = min(candidates, key=lambda candidate: candidate[1].cost)
    rows = [(phone.label, phone.offset, index) for index, word in enumerate(script.phones) for phone in word]
    labels, offsets, words = map(np.array, zip(*rows, strict=True))
    _save_arrays(phones_file(folder, clip_fingerprint), vars(Phones(labels, offsets, words, alignment.times)))
    return Recording(
        name=job.clip.name,
        speaker=job.clip.speaker,
        audio=job.audio,
        span=job.span,
        seconds=len(cepstra) / FRAMES_A_SECOND,
        text=script.text,
        phonemes=script.phonemes,
        words=script.words,
        score=round(alignment.score, 3),
        doubted_words=[script.words[index] for index in alignment.doubted] if alignment.score > 1 else [],
        audio_fingerprint=job.audio_fingerprint,
        fingerprint=clip_fingerprint,
    )


def _save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def _remove_unused_files(folder: Path, index: Index) -> None:
    used = {folder / index.aligner}
    for clip in index.clips:
        used |= {features_file(folder, clip.audio_fingerprint), phones_file(folder, clip.fingerprint)}
    for file in set(folder.glob("*.npz")) - used:
        file.unlink()


def _check_mostly_right(recordings: Recordings, source: Source) -> None:
    suspects, count = [clip.name for clip in recordings.suspects], len(recordings.index.clips)
    if len(suspects) > _MOST_SUSPECTS * count:
        raise InputError(
            f"The text of {len(suspects):,} of the {count:,} recordings in {source.path} doesn't fit their audio, such "
            f"as {some_of(suspects)}. Listen to one beside its text: the rows may have slipped, the language may be "
            "another, or the speech may be buried in noise."
        )
