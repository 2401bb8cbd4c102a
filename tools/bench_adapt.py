"""What `plbert adapt` gains for each of several speakers, on sentences that it was never given.

    python tools/bench_adapt.py cs=big cs=small de=kerstin-de [--audio-minutes 30] [--stock-styles DIR]

Each argument is a language and a speaker's recordings. The last --sentences clips are kept back. `plbert adapt` gets
the first --audio-minutes of the rest, and is timed. Then the kept sentences are spoken by stock Kokoro and by the
adapted voice. The judges take part in no loss and no choice: `adapt` listens with Whisper-small, and they with
Whisper-base. The speaker encoder also hears a room, so likeness is given a second time with the speech put into a
room like the speaker's. Results that are in --work already are used again. See judges.py for what to install.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile
import torch
from bench_align import with_reverberation
from judges import JUDGING_WHISPER, SpeakerEncoder, for_judges, predicted_quality

import plbert
from plbert.adapting.spectra import Channel, band_power, power_spectrum
from plbert.core.decoding import read_yaml
from plbert.evaluation.bootstrap import central_95, resample_counts
from plbert.maps import SymbolTable
from plbert.runs.results import Interval
from plbert.runtime.session import Session
from plbert.runtime.speech import speak
from plbert.runtime.styles import BUILT_IN, kokoros_own_style, read_style
from plbert.speech.audio import SAMPLE_RATE, read_audio
from plbert.speech.clips import Clip, Skipped
from plbert.speech.features import levelled
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.text.passages import pieces_to_speak
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.spelling import kokoro_table
from plbert.text.support import best_g2p
from plbert.transcribing.listening import listen
from plbert.transcribing.whisper import Whisper
from plbert.voice.encoders import open_voice
from plbert.voice.for_runtime import network_of

_REFERENCE_CLIPS = 20
# For each figure, a numerator and a denominator for each sentence.
Scores = dict[str, np.ndarray]
FORMS = {
    "letters wrong": "{:.1%}",
    "likeness": "{:.3f}",
    "likeness in the room": "{:.3f}",
    "quality": "{:.2f}",
    "length": "{:.0%}",
}


def kokoros_pipeline(language: str) -> Pipeline:
    return Pipeline(TextSpec.create(language, best_g2p(language)).spelled_for(kokoro_table()))


def as_say_speaks(
    text: str, pipeline: Pipeline, symbols: SymbolTable, session: Session, style: np.ndarray
) -> np.ndarray:
    return np.concatenate([speak(session, piece, style, 1) for piece in pieces_to_speak(text, pipeline, symbols)])


def first_minutes(clips: Sequence[Clip], minutes: float) -> Iterator[tuple[Clip, np.ndarray]]:
    seconds = 0.0
    for clip in clips:
        if seconds < 60 * minutes:
            samples = read_audio(clip.audio)
            seconds += len(samples) / SAMPLE_RATE
            yield clip, samples


def given_recordings(clips: Sequence[Clip], minutes: float, work: Path) -> Path:
    """A folder with the first minutes of the clips."""
    folder = work / f"{minutes:g}-minutes"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for clip, _ in first_minutes(clips, minutes):
        (folder / clip.audio.name).symlink_to(clip.audio.resolve())
        (folder / f"{clip.audio.stem}.txt").write_text(clip.text, encoding="utf-8")
    return folder


def long_mp3(clips: Sequence[Clip], minutes: float, work: Path) -> Path:
    """The same speech as one file with no text. Each clip is followed by a pause of up to a second and a half."""
    file, random = work / f"{work.name}-{minutes:g}-minutes.mp3", np.random.default_rng(0)
    with soundfile.SoundFile(file, "w", SAMPLE_RATE, 1) as mp3:
        for _, samples in first_minutes(clips, minutes):
            mp3.write(np.pad(samples, (0, round(1.5 * random.random() ** 2 * SAMPLE_RATE))))
    return file


def adapt(given: Path, out: Path, language: str, flags: Sequence[str]) -> None:
    started = time.perf_counter()
    options = ["--out", str(out), "--lang", language, "--json", *flags]
    command = [sys.executable, "-m", "plbert", "adapt", str(given), *options]
    with out.with_suffix(".json").open("wb") as result:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=result).pid, 0)
    if status:
        sys.exit("`plbert adapt` failed.")
    minutes, cores = (time.perf_counter() - started) / 60, len(os.sched_getaffinity(0))
    undone = json.loads(out.with_suffix(".json").read_bytes())["dropped"] or "nothing"
    print(f"{given} took {minutes:.1f} minutes on {cores} core(s), in {usage.ru_maxrss / 1e6:.1f} GB; undone: {undone}")


@dataclass
class Judges:
    """They score speech of the kept sentences, against the speaker's own recordings."""

    pipeline: Pipeline
    kept: Sequence[Clip]
    others: Sequence[Clip]

    @cached_property
    def whisper(self) -> Whisper:
        return Whisper(self.pipeline.spec.language, JUDGING_WHISPER)

    @cached_property
    def real(self) -> list[np.ndarray]:
        return [read_audio(clip.audio) for clip in self.kept]

    def spoken(self, session: Session, style: np.ndarray, symbols: SymbolTable) -> list[np.ndarray]:
        return [as_say_speaks(clip.text, self.pipeline, symbols, session, style) for clip in self.kept]

    def score(self, speech: Sequence[np.ndarray]) -> Scores:
        reference = [read_audio(clip.audio) for clip in self.others[:_REFERENCE_CLIPS]]
        in_room = speech if speech is self.real else _in_the_room_of(reference, speech)

        def likeness(clips: Sequence[np.ndarray]) -> np.ndarray:
            return SpeakerEncoder().likeness(list(map(for_judges, clips)), list(map(for_judges, reference)))

        means = likeness(speech), likeness(in_room), predicted_quality(list(map(for_judges, speech)))
        return {
            "letters wrong": listen(self.whisper, [clip.text for clip in self.kept], speech, self.pipeline.normalize),
            **{
                name: np.column_stack([mean, np.ones(len(speech))])
                for name, mean in zip(list(FORMS)[1:], means, strict=False)
            },
            "length": np.array([[len(ours), len(real)] for ours, real in zip(speech, self.real, strict=True)]),
        }

    def remembered(self, file: Path, make_speech: Callable[[], list[np.ndarray]]) -> Scores:
        if not file.is_file():
            speech = make_speech()
            soundfile.write(file.with_suffix(".wav"), np.concatenate(speech), SAMPLE_RATE)
            np.savez(file, allow_pickle=False, **self.score(speech))
        return {name: scores[: len(self.kept)] for name, scores in np.load(file).items()}


def _in_the_room_of(reference: Sequence[np.ndarray], speech: Sequence[np.ndarray]) -> list[np.ndarray]:
    rooms = [
        Channel.of(band_power(power_spectrum(torch.from_numpy(levelled(clip))))).reverberation for clip in reference
    ]
    seconds, share = np.median(rooms, axis=0)
    decibels = 10 * np.log10(share / (1 - share) + 1e-9)
    return [with_reverberation(clip, seconds, decibels)[: len(clip)].astype("f4") / 2 for clip in speech]


def paired_interval(before: np.ndarray, after: np.ndarray) -> Interval:
    """Of the change in a figure. Both are [sentences, 2]."""
    old, new = (np.divide(*(resample_counts(len(scores)) @ scores).T) for scores in (before, after))
    return central_95(new - old)


def print_rows(speaker: str, real: Scores, stock: Scores, adapted: Scores) -> None:
    for name, form in FORMS.items():
        values = [np.divide(*scores[name].sum(axis=0)) for scores in (real, stock, adapted)]
        low, high = paired_interval(stock[name], adapted[name])
        cells = [speaker, name, *map(form.format, values), f"{form.format(low)} to {form.format(high)}"]
        print(f"| {' | '.join(cells)} | {(values[2] - values[1]) / (values[0] - values[1]):.0%} |", flush=True)


def print_short_replies(speaker: str, judges: Judges, voice: Path) -> None:
    """Each is heard alone."""
    written = read_yaml(Path(__file__).with_name("short_replies.yaml")).get(judges.pipeline.spec.language[:2], "")
    replies = re.findall(r"\S[^.!?]*[.!?]", written)
    if replies:
        loaded = plbert.load_voice(voice)
        speech = [np.pad(np.concatenate(list(loaded.stream(reply))), 4800) for reply in replies]
        pairs = zip(replies, speech, strict=True)
        errors = np.concatenate(
            [listen(judges.whisper, [text], [said], judges.pipeline.normalize) for text, said in pairs]
        )
        wrong = [reply for reply, count in zip(replies, errors[:, 0], strict=True) if count]
        print(f"{speaker}, {len(replies)} short replies: {np.divide(*errors.sum(0)):.1%} of letters wrong, in {wrong}")


def measure(language: str, recordings: Path, options: argparse.Namespace, flags: Sequence[str]) -> None:
    clips = find_clips(Source(recordings), Skipped())
    count, work = min(options.sentences, len(clips) // 4), options.work / recordings.stem
    work.mkdir(parents=True, exist_ok=True)
    pipeline = kokoros_pipeline(language)
    judges = Judges(pipeline, clips[-count:][: options.scored], clips[:-count])

    def stock_speech() -> list[np.ndarray]:
        own = kokoros_own_style(pipeline.spec.language)
        style = read_style(options.stock_styles / f"{own}.bin" if own and options.stock_styles else BUILT_IN)
        return judges.spoken(Session.of(network_of(open_voice("kokoro"))), style, kokoro_table())

    def adapted_speech() -> list[np.ndarray]:
        voice = plbert.load_voice(out)
        return judges.spoken(voice.session, next(iter(voice.folder.styles.values())), voice.folder.symbols)

    real = judges.remembered(work / "real.npz", lambda: judges.real)
    stock = judges.remembered(work / "stock.npz", stock_speech)
    out = work / options.name
    if not out.exists():
        give = long_mp3 if options.long_mp3 else given_recordings
        adapt(give(clips[:-count], options.audio_minutes, work), out, language, flags)
    print_rows(recordings.stem, real, stock, judges.remembered(out.with_suffix(".npz"), adapted_speech))
    if options.replies:
        print_short_replies(recordings.stem, judges, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("speakers", nargs="+", metavar="LANGUAGE=RECORDINGS")
    parser.add_argument("--audio-minutes", type=float, default=30)
    parser.add_argument("--long-mp3", action="store_true", help="Give the speech as one long file with no text.")
    parser.add_argument("--sentences", type=int, default=100, help="At most a quarter of the clips are kept back.")
    parser.add_argument("--scored", type=int, help="Score only this many of the kept sentences.")
    parser.add_argument("--stock-styles", type=Path, help="A folder of Kokoro's styles, for its own languages.")
    parser.add_argument("--replies", action=argparse.BooleanOptionalAction, default=True, help="Score short replies.")
    parser.add_argument("--name", default="adapted", help="Of each voice's folder in --work.")
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options, flags = parser.parse_known_args()  # any other flag goes to `plbert adapt`
    print("| speaker | figure | the speaker | stock | adapted | adapted minus stock, 95% | of the way to the speaker |")
    for speaker in options.speakers:
        language, _, recordings = speaker.partition("=")
        measure(language, Path(recordings), options, flags)


if __name__ == "__main__":
    main()
