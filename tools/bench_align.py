"""The aligner against the Montreal Forced Aligner on LJ Speech, and against the labels of Debian's festvox-ru.

python tools/bench_align.py --ljspeech ljspeech-chapter-1 [--russian msu_ru_nsh_clunits] [--work DIR]

The LJ Speech folder has wavs/, metadata.csv, and that aligner's TextGrids in mfa/. The Russian recordings are left in
WORK/russian, without their commas and stress marks, for `plbert eval --probe`.
"""

import argparse
import re
import shutil
import time
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile

import plbert
from plbert.evaluation.speech.task import PAUSE_SECONDS
from plbert.speech.alignments import TimedWord, read_words
from plbert.speech.audio import read_audio
from plbert.speech.clips import Skipped, find_clips

_ADDED_SECONDS, _NOISE_DECIBELS = 1, 20
Change = Callable[[np.ndarray, int], tuple[np.ndarray, int]]
_random = np.random.default_rng(0)
CHANGES: dict[str, Change] = {
    "as they are": lambda x, rate: (x, rate),
    "added silence": lambda x, rate: (np.pad(x, _ADDED_SECONDS * rate), rate),
    "added noise": lambda x, rate: (x + _random.normal(0, x.std() / 10 ** (_NOISE_DECIBELS / 20), len(x)), rate),
    "44.1 kHz stereo": lambda x, rate: (
        np.outer(np.fft.irfft(np.fft.rfft(x), len(x) * 44_100 // rate), [2, 1]),
        44_100,
    ),
}


def f1(hits: int, ours: int, theirs: int) -> float:
    return 2 * hits / max(1, ours + theirs)


def agreement(ours: Path, theirs: Path, shift: float) -> str:
    errors: list[float] = []
    pauses: list[tuple[bool, ...]] = []
    for grid in sorted(theirs.glob("*.TextGrid")):
        own = read_words(ours / grid.name)
        # The words that the other aligner didn't know must match none of ours.
        reference = [word if word.aligned else word._replace(text="") for word in read_words(grid)]
        left, right = ([re.sub(r"\W", "", word.text.lower()) for word in side] for side in (own, reference))
        for first, start, size in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks():
            a, b = (
                np.array([word[1:3] for word in side]).reshape(-1, 2)
                for side in (own[first:][:size], reference[start:][:size])
            )
            errors += [*np.abs(a - shift - b).ravel()]
            pauses += zip(*((side[1:, 0] - side[:-1, 1]).round(4) >= PAUSE_SECONDS for side in (a, b)), strict=True)
    found = np.array(pauses)
    return (
        f"boundaries {1000 * np.mean(errors):.1f} ms off on {len(errors) // 2:,} words, "
        f"pause F1 {f1(found.all(axis=1).sum(), *found.sum(axis=0)):.3f}"
    )


def ljspeech(source: Path, work: Path, workers: int | None, lang: str) -> None:
    clips = find_clips(source, Skipped())

    def aligned(change: Change, texts: list[str]) -> dict:
        for folder in ("clips", "grids"):
            shutil.rmtree(work / folder, ignore_errors=True)
        (work / "clips").mkdir(parents=True)
        for clip, text in zip(clips, texts, strict=True):
            soundfile.write(work / "clips" / f"{clip.name}.wav", *change(*read_audio(clip.audio)), "FLOAT")
            (work / "clips" / f"{clip.name}.txt").write_text(text, encoding="utf-8")
        return plbert.align(work / "clips", work / "grids", lang, workers=workers)

    texts = [clip.text for clip in clips]
    for name, change in CHANGES.items():
        suspects = len(aligned(change, texts)["suspects"])
        shift = _ADDED_SECONDS * (name == "added silence")
        print(f"{name}: {agreement(work / 'grids', source / 'mfa', shift)}, {suspects} suspects", flush=True)
    # Three texts of nearly one length change places, so that the length alone doesn't give them away.
    by_length = np.argsort([*map(len, texts)])
    swapped = by_length[len(texts) // 2 :][:3]
    for place, other in zip(swapped, np.roll(swapped, 1), strict=True):
        texts[place] = clips[other].text
    named = [suspect["name"] for suspect in aligned(CHANGES["as they are"], texts)["suspects"]]
    print(f"swapped texts: {sum(clips[place].name in named for place in swapped)} of 3 are among {len(named)} named")


def russian(source: Path, work: Path, workers: int | None) -> None:
    for folder in ("russian", "russian-grids"):
        shutil.rmtree(work / folder, ignore_errors=True)
    (work / "russian").mkdir(parents=True)
    listed = re.findall(r'\( (\w+) "(.*)" \)', (source / "etc/txt.done.data").read_text(encoding="utf-8"))
    for name, text in listed:
        (work / "russian" / f"{name}.wav").symlink_to((source / "wav" / f"{name}.wav").resolve())
        (work / "russian" / f"{name}.txt").write_text(re.sub("[+,]", "", text), encoding="utf-8")
    started = time.perf_counter()
    result = plbert.align(work / "russian", work / "russian-grids", "ru", workers=workers)
    seconds, counts = time.perf_counter() - started, np.zeros(3, int)
    for grid in (work / "russian-grids").glob("*.TextGrid"):
        labels = [line.split() for line in (source / "lab" / f"{grid.stem}.lab").read_text("utf-8").splitlines()[1:]]
        starts = ["0", *(end for end, *_ in labels)]
        phones = [
            TimedWord(p, float(a), float(b), True) for a, (b, _, p) in zip(starts, labels, strict=False) if p != "pau"
        ]
        ours, theirs = pauses_between(read_words(grid)), pauses_between(phones)
        counts += sum(any(a < d and c < b for c, d in theirs) for a, b in ours), len(ours), len(theirs)
    print(
        f"Russian: {result['aligned']} recordings, {result['seconds'] / 60:.0f} minutes, in {seconds:.0f} s; "
        f"pause F1 {f1(*counts):.3f} ({counts[1]} against {counts[2]}); {len(result['suspects'])} suspects"
    )


def pauses_between(words: list[TimedWord]) -> list[tuple[float, float]]:
    return [(a.end, b.start) for a, b in pairwise(words) if round(b.start - a.end, 4) >= PAUSE_SECONDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ljspeech", type=Path)
    parser.add_argument("--lang", default="en", help="The language of the --ljspeech folder.")
    parser.add_argument("--russian", type=Path)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    if options.ljspeech:
        ljspeech(options.ljspeech, options.work, options.workers, options.lang)
    if options.russian:
        russian(options.russian, options.work, options.workers)


if __name__ == "__main__":
    main()
