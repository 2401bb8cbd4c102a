"""What `plbert adapt` gains, by judges that take part in no loss, on sentences that it was never given.

    python tools/bench_adapt.py RECORDINGS --lang de [--run RUN] [--audio-minutes 30] [--styles A.bin B.bin]

The last --sentences clips are kept back. `plbert adapt` gets the first --audio-minutes of the rest, and is timed. Then
the kept sentences are spoken by stock Kokoro, on the same phonemes and in the style that Whisper follows best, and by
the adapted voice. Intervals are 95%, by resampling sentences in pairs. Results that are in --work already are used
again, so several amounts of audio, encoders or seeds share one stock voice. See judges.py for what to install.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from judges import Listener, SpeakerEncoder, for_judges, letter_errors, predicted_quality

from plbert.evaluation.bootstrap import central_95, resample_counts
from plbert.evaluation.speech.task import PAUSE_SECONDS
from plbert.maps import SymbolTable
from plbert.runs.folders import Export
from plbert.runs.results import Interval
from plbert.speech.aligner import Aligner, Sample
from plbert.speech.audio import SAMPLE_RATE, read_audio
from plbert.speech.clips import Clip, Skipped
from plbert.speech.features import Features
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.speech.recordings import Phones
from plbert.speech.scripts import Script, scripts_of
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.voice.download import checkpoint_of
from plbert.voice.encoders import open_encoder, voice_of
from plbert.voice.speaking import Speaker
from plbert.voice.styles import BUILT_IN, read_style
from plbert.voice.voice import Voice

AUDIO_MINUTES = 30
_STYLE_SENTENCES, _REFERENCE_CLIPS = 6, 20
# For each figure, a numerator and a denominator for each sentence.
Scores = dict[str, np.ndarray]
FORMS = {
    "letters wrong": "{:.1%}",
    "likeness": "{:.3f}",
    "quality": "{:.2f}",
    "word length error, ms": "{:.1f}",
    "length": "{:.1%}",
    "pauses wrong": "{:.1%}",
    "word pitch error, semitones": "{:.2f}",
}


def given_recordings(clips: Sequence[Clip], minutes: float, work: Path) -> tuple[Path, float]:
    """A folder with the first minutes of the clips, and their seconds."""
    folder, seconds = work / f"{minutes:g}-minutes", 0.0
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for clip in clips:
        if seconds < 60 * minutes:
            (folder / clip.audio.name).symlink_to(clip.audio.resolve())
            (folder / f"{clip.audio.stem}.txt").write_text(clip.text, encoding="utf-8")
            seconds += len(read_audio(clip.audio)) / SAMPLE_RATE
    return folder, seconds


def adapt(clips: Sequence[Clip], out: Path, options: argparse.Namespace) -> None:
    given, seconds = given_recordings(clips, options.audio_minutes, options.work)
    flags = {name: getattr(options, name) for name in ("lang", "run", "data", "text_model", "seed", "minutes")}
    stated = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value is not None]
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "plbert", "adapt", given, "--out", out, *stated])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("`plbert adapt` failed.")
    minutes, cores = (time.perf_counter() - started) / 60, len(os.sched_getaffinity(0))
    gigabytes = usage.ru_maxrss / 1e6
    print(f"{seconds / 60:.1f} minutes of audio took {minutes:.1f} minutes on {cores} core(s), in {gigabytes:.1f} GB")


class Judges:
    """They score speech of the kept sentences, against the speaker's own recordings of them."""

    def __init__(self, kept: Sequence[Clip], others: Sequence[Clip], work: Path, pipeline: Pipeline) -> None:
        self.listener = Listener(base_language(pipeline.spec.language))
        self.scripts: list[Script] = []
        self.real = []
        for clip in kept:
            try:
                self.scripts.append(scripts_of(clip.text, pipeline)[-1])
                self.real.append(read_audio(clip.audio))
            except UnspeakableError as error:
                print(f"left out: {error}")
        given, _ = given_recordings(others, AUDIO_MINUTES, work)
        self.recordings = prepare_recordings(Source(given), pipeline, quiet=True)
        self._aligner = Aligner.load(self.recordings.folder / self.recordings.index.aligner)
        self._reference = [for_judges(read_audio(clip.audio)) for clip in others[:_REFERENCE_CLIPS]]

    def score(self, speech: Sequence[np.ndarray]) -> Scores:
        narrow, ones = [for_judges(samples) for samples in speech], np.ones(len(speech))
        rows = np.array([self._prosody(*three) for three in zip(self.scripts, speech, self.real, strict=True)])
        return {
            "letters wrong": letter_errors([script.text for script in self.scripts], self.listener.hear(narrow)),
            "likeness": np.column_stack([SpeakerEncoder().likeness(narrow, self._reference), ones]),
            "quality": np.column_stack([predicted_quality(narrow), ones]),
            **dict(zip(list(FORMS)[3:], rows.swapaxes(0, 1), strict=True)),
        }

    def _prosody(self, script: Script, spoken: np.ndarray, real: np.ndarray) -> list[tuple[float, float]]:
        """Both are cut into words by the aligner that learned the real speaker."""
        (times, pitch), (real_times, real_pitch) = self._words(script, spoken), self._words(script, real)
        pauses, real_pauses = (side[1:, 0] - side[:-1, 1] >= PAUSE_SECONDS for side in (times, real_times))
        pitch_errors = np.abs(pitch - real_pitch)
        return [
            (1000 * np.abs(np.diff(times) - np.diff(real_times)).sum(), len(times)),
            (np.ptp(times), np.ptp(real_times)),
            ((pauses != real_pauses).sum(), len(pauses)),
            (np.nansum(pitch_errors), np.isfinite(pitch_errors).sum()),
        ]

    def _words(self, script: Script, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's start and end, and its pitch in semitones from the sentence's median."""
        features = Features.of(samples)
        words = np.repeat(range(len(script.words)), [len(phones) for phones in script.phones])
        times = Phones(words, words, words, self._aligner.align(Sample(script, features.cepstra)).times).word_times
        frames = [features.pitch[round(100 * start) : round(100 * end)] for start, end in times]
        semitones = np.array([12 * np.log2(np.median(hertz[hertz > 0])) if hertz.any() else np.nan for hertz in frames])
        return times, semitones - np.nanmedian(semitones)


def spoken_by(speaker: Speaker, symbols: SymbolTable, scripts: Sequence[Script]) -> list[np.ndarray]:
    return [speaker(symbols.bounded_ids(script.phonemes)) for script in scripts]


def paired_interval(before: np.ndarray, after: np.ndarray) -> Interval:
    """Of the change in a figure. Both are [sentences, 2]."""
    old, new = (np.divide(*(resample_counts(len(scores)) @ scores).T) for scores in (before, after))
    return central_95(new - old)


def remembered(file: Path, judges: Judges, speak: Callable[[], list[np.ndarray]]) -> Scores:
    if not file.is_file():
        speech = speak()
        soundfile.write(file.with_suffix(".wav"), np.concatenate(speech), SAMPLE_RATE)
        np.savez(file, allow_pickle=False, **judges.score(speech))
    return {name: scores[: len(judges.scripts)] for name, scores in np.load(file).items()}


def print_table(real: Scores, stock: Scores, adapted: Scores) -> None:
    count = len(real["quality"])
    print(f"| {count} sentences | the speaker | stock | adapted | adapted minus stock | of the way to the speaker |")
    for name, form in FORMS.items():
        values = [np.divide(*scores[name].sum(axis=0)) for scores in (real, stock, adapted)]
        low, high = paired_interval(stock[name], adapted[name])
        cells = [*map(form.format, values), f"{form.format(low)} to {form.format(high)}"]
        print(f"| {name} | {' | '.join(cells)} | {(values[2] - values[1]) / (values[0] - values[1]):.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--lang", required=True)
    for flag in ("--run", "--data", "--text-model", "--seed", "--minutes"):
        parser.add_argument(flag, help="For `plbert adapt`.")
    parser.add_argument("--audio-minutes", type=float, default=AUDIO_MINUTES)
    parser.add_argument("--sentences", type=int, default=100)
    parser.add_argument("--scored", type=int, help="Score only this many of the kept sentences.")
    parser.add_argument("--styles", nargs="*", default=[], help="Stock styles to try beside the built-in one.")
    parser.add_argument("--name", default="adapted", help="Of this voice's folder in --work.")
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    clips = find_clips(Source(options.recordings), Skipped())
    out = options.work / options.name
    if not out.exists():
        adapt(clips[: -options.sentences], out, options)

    source, voice = open_encoder(out), voice_of(Export(out))
    kept = clips[-options.sentences :][: options.scored]
    judges = Judges(kept, clips[: -options.sentences], options.work, Pipeline.restore(source.text_spec(options.lang)))
    spoken = partial(spoken_by, symbols=source.symbols, scripts=judges.scripts)

    def best_stock_speech() -> list[np.ndarray]:
        stock = Voice.read(checkpoint_of("kokoro"))
        trial = sorted(judges.scripts, key=lambda script: len(script.phonemes))[:_STYLE_SENTENCES]
        errors = {}
        for style in [BUILT_IN, *options.styles]:
            speech = spoken(Speaker(stock.encoder(), stock, read_style(style)), scripts=trial)
            heard = judges.listener.hear([for_judges(samples) for samples in speech])
            errors[style] = int(letter_errors([script.text for script in trial], heard)[:, 0].sum())
        best = min(errors, key=errors.__getitem__)
        print(f"the stock style is {best}; wrong letters in {len(trial)} sentences: {errors}", flush=True)
        return spoken(Speaker(stock.encoder(), stock, read_style(best)))

    adapted = Speaker(source, voice, next(iter(voice.styles.values())))
    print_table(
        remembered(options.work / "real.npz", judges, lambda: judges.real),
        remembered(options.work / "stock.npz", judges, best_stock_speech),
        remembered(options.work / f"{options.name}.npz", judges, lambda: spoken(adapted)),
    )


if __name__ == "__main__":
    main()
