"""The aligner, its verdict on transcripts, and the pitch tracker, on real recordings.

    python tools/bench_align.py RECORDINGS --lang en [--parts boundaries transcripts pitch hours] [--work DIR]

boundaries   against the Montreal Forced Aligner's TextGrids in RECORDINGS/mfa, also with silence, noise and stereo
transcripts  how many wrong transcripts and how many right ones are named, with 0, 10, 50 and 100% of them wrong
pitch        octave jumps and loud unvoiced frames, beside Praat's (pip install praat-parselmouth)
hours        the time and memory of `plbert align` on --hours of audio, made by repeating the recordings
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
import soundfile

import plbert
from plbert.core.errors import InputError
from plbert.evaluation.speech.task import PAUSE_SECONDS
from plbert.speech.audio import SAMPLE_RATE, read_audio, resample
from plbert.speech.clips import Clip, Skipped
from plbert.speech.features import FRAMES_A_SECOND, levelled, track_pitch
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.speech.textgrids import read_textgrid

_ADDED_SECONDS, _NOISE_DECIBELS = 1, 20
_random = np.random.default_rng(0)


def with_reverberation(samples: np.ndarray, seconds: float = 1, decibels: float = -6) -> np.ndarray:
    """In a room that rings for `seconds`, and whose reverberation has `decibels` against the direct sound."""
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    response = _random.normal(size=len(times)) * 10 ** (-3 * times / seconds)
    response *= 10 ** (decibels / 20) / np.linalg.norm(response)
    response[0] = 1
    size = len(samples) + len(response)
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size), size)


CHANGES: dict[str, Callable[[np.ndarray], tuple[np.ndarray, int]]] = {
    "as they are": lambda x: (x, SAMPLE_RATE),
    "added silence": lambda x: (np.pad(x, _ADDED_SECONDS * SAMPLE_RATE), SAMPLE_RATE),
    "added noise": lambda x: (x + _random.normal(0, x.std() / 10 ** (_NOISE_DECIBELS / 20), len(x)), SAMPLE_RATE),
    "added reverberation": lambda x: (with_reverberation(x), SAMPLE_RATE),
    "44.1 kHz stereo": lambda x: (np.outer(resample(x, SAMPLE_RATE, 44_100), [2, 1]), 44_100),
}


def aligned(audio: Sequence[Path], texts: Sequence[str], options: argparse.Namespace) -> dict:
    shutil.rmtree(options.work / "grids", ignore_errors=True)
    rows = (f"{path.name}|{text}\n" for path, text in zip(audio, texts, strict=True))
    (options.work / "list.txt").write_text("".join(rows), encoding="utf-8")
    for learned in options.work.glob("cache/recordings/*/recordings.json"):
        learned.unlink()  # so that each trial learns its own aligner
    flags = {"audio_root": audio[0].parent, "workers": options.workers}
    return plbert.align(options.work / "list.txt", options.work / "grids", options.lang, **flags)


def agreement(ours: Path, theirs: Path, shift: float) -> str:
    errors: list[float] = []
    pauses: list[tuple[bool, ...]] = []
    for grid in sorted(theirs.glob("*.TextGrid")):
        words = read_textgrid(ours / grid.name)[0]
        # The words that the other aligner didn't know must match none of ours.
        reference = [word if word.aligned else word._replace(text="") for word in read_textgrid(grid)[0]]
        left, right = ([re.sub(r"\W", "", word.text.lower()) for word in side] for side in (words, reference))
        for first, start, size in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks():
            matched = (words[first:][:size], reference[start:][:size])
            times = [np.array([word[1:3] for word in side]).reshape(-1, 2) for side in matched]
            errors += [*np.abs(times[0] - shift - times[1]).ravel()]
            pauses += zip(*((side[1:, 0] - side[:-1, 1]).round(4) >= PAUSE_SECONDS for side in times), strict=True)
    both = np.array(pauses)
    f1 = 2 * both.all(axis=1).sum() / max(1, both.sum())
    return f"boundaries {1000 * np.mean(errors):.1f} ms off on {len(errors) // 2:,} words, pause F1 {f1:.3f}"


def boundaries(clips: Sequence[Clip], options: argparse.Namespace) -> None:
    (options.work / "clips").mkdir(exist_ok=True)
    audio = [options.work / "clips" / f"{clip.audio.stem}.wav" for clip in clips]
    for name, change in CHANGES.items():
        for clip, file in zip(clips, audio, strict=True):
            soundfile.write(file, *change(read_audio(clip.audio)), "FLOAT")
        suspects = len(aligned(audio, [clip.text for clip in clips], options)["suspects"])
        shift = _ADDED_SECONDS if name == "added silence" else 0
        print(f"{name}: {agreement(options.work / 'grids', options.recordings / 'mfa', shift)}, {suspects} suspects")


def transcripts(clips: Sequence[Clip], options: argparse.Namespace) -> None:
    """A wrong text is that of the clip which is next in length, so that the length never gives it away."""
    for share in (0, 0.1, 0.5, 1):
        texts = [clip.text for clip in clips]
        chosen = np.random.default_rng(0).permutation(len(clips))[: round(share * len(clips))]
        wrong = sorted(chosen.tolist(), key=lambda index: len(clips[index].text))
        for index, other in zip(wrong, [*wrong[1:], *wrong[:1]], strict=True):
            texts[index] = clips[other].text
        try:
            result = aligned([clip.audio for clip in clips], texts, options)
        except InputError as error:
            print(f"{share:.0%} wrong: refused. {str(error)[:60]}", flush=True)
            continue
        named = {suspect["name"] for suspect in result["suspects"]}
        skipped = {name for names in result["skipped"].values() for name in names}
        caught = sum(clips[index].audio.stem in named | skipped for index in wrong)
        good = len(named - {clips[index].audio.stem for index in wrong})
        print(
            f"{share:.0%} wrong: {caught} of {len(wrong)} named, and {good} of {len(clips) - len(wrong)} good ones",
            flush=True,
        )


def pitch(clips: Sequence[Clip], options: argparse.Namespace) -> None:
    import parselmouth

    def praat(samples: np.ndarray) -> np.ndarray:
        track = parselmouth.Sound(samples.astype(float), SAMPLE_RATE).to_pitch_ac(0.01, 60, pitch_ceiling=600)
        times = (np.arange(len(samples) * FRAMES_A_SECOND // SAMPLE_RATE) + 0.5) / FRAMES_A_SECOND
        return track.selected_array["frequency"][np.searchsorted(track.xs()[:-1], times - 0.005)]

    audio = [levelled(read_audio(clip.audio)) for clip in clips[:30]]
    for name, tracker in (("ours", track_pitch), ("Praat", praat)):
        tracks = [tracker(samples) for samples in audio]
        loud_frames = []
        for samples, track in zip(audio, tracks, strict=True):
            low = np.resize(
                resample(samples, SAMPLE_RATE, 2000), (len(track), 20)
            )  # under 1 kHz, where vowels are loud
            power = np.square(low).mean(axis=1)
            loud_frames.append(track[power > np.percentile(power, 65)])
        hertz = np.concatenate(tracks)
        voiced = (hertz[1:] > 0) & (hertz[:-1] > 0)
        jumps = np.abs(np.log2(hertz[1:][voiced] / hertz[:-1][voiced])) > 0.4
        unvoiced = np.concatenate(loud_frames) == 0
        print(f"{name}: {jumps.mean():.2%} of voiced frames jump, and {unvoiced.mean():.1%} of loud ones are unvoiced")


def hours(clips: Sequence[Clip], options: argparse.Namespace) -> None:
    folder, seconds = options.work / "hours", 0.0
    for stale in (folder, options.work / "grids", options.work / "cache"):
        shutil.rmtree(stale, ignore_errors=True)
    folder.mkdir()
    for number, clip in enumerate(cycle(clips)):
        samples = read_audio(clip.audio) * _random.uniform(0.5, 1)  # so that no two files are alike
        soundfile.write(folder / f"{number}.wav", samples, SAMPLE_RATE)
        (folder / f"{number}.txt").write_text(clip.text, encoding="utf-8")
        seconds += len(samples) / SAMPLE_RATE
        if seconds >= 3600 * options.hours:
            break
    command = [sys.executable, "-m", "plbert", "align", folder, "--lang", options.lang, "--out", options.work / "grids"]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(part.memory_full_info().pss for part in family))  # shared libraries count once
        time.sleep(1)
    if process.returncode:
        sys.exit("`plbert align` failed.")
    print(
        f"{options.hours:g} hour(s) in {time.perf_counter() - started:.0f} s, with {peak / 1e6:.0f} MB in all processes"
    )


def main() -> None:
    parts = {part.__name__: part for part in (boundaries, transcripts, pitch, hours)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["transcripts"])
    parser.add_argument("--hours", type=float, default=1)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    os.environ["PLBERT_CACHE"] = str(options.work.resolve() / "cache")
    clips = find_clips(Source(options.recordings), Skipped())
    for name in options.parts:
        parts[name](clips, options)


if __name__ == "__main__":
    main()
