"""What `adapt` says to each kind of bad recording, and what harm it would do to a voice if it were let through.

    python tools/bench_bad_recordings.py de=kerstin-de --clipped --music SONG.ogg --wrong-language nl
    python tools/bench_bad_recordings.py cs=big --guest small

Each voice learns briefly from a few minutes, with the checks of recordings turned off. The judges are bench_adapt.py's.
"""

import argparse
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile
from bench_adapt import FORMS, Judges, first_minutes, kokoros_pipeline
from joblib import parallel_config

import plbert
from plbert.adapting.preparing import prepare_clips
from plbert.adapting.start import with_new_sounds
from plbert.core.errors import InputError
from plbert.speech.audio import SAMPLE_RATE, read_audio
from plbert.speech.clips import Clip, Skipped
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.voice.encoders import open_encoder

Speech = Iterable[tuple[Clip, np.ndarray]]
_KEPT_CLIPS, _CLIPPED_SHARE, _MUSIC_DECIBELS, _GUEST_SHARE = 100, 0.18, -10, 0.4
_UNCHECKED_AND_BRIEF = {
    "plbert.speech.preparing.is_clipped": lambda *_: False,
    "plbert.speech.preparing.check_language": lambda *_: None,
    "plbert.speech.preparing.find_speakers": lambda *_: ({}, []),
    "plbert.adapting.examples.recording_fault": lambda *_: None,
    "plbert.adapting.listeners.AlignerListener.margin": np.inf,
    "plbert.adapting.listeners._MOST_MEDIAN_COST": np.inf,
    "plbert.adapting.preparing.LISTENED_LETTERS": 250,
    "plbert.adapting.plan.DEFAULT_STEPS": {"prosody": 50, "sounds": 70},
}


def clipped(speech: Speech) -> Speech:
    for clip, samples in speech:
        limit = np.quantile(np.abs(samples), 1 - _CLIPPED_SHARE)
        yield clip, np.clip(samples / limit, -1, 1)


def with_music(speech: Speech, music: np.ndarray) -> Speech:
    for clip, samples in speech:
        music = np.roll(music, -len(samples))
        gain = 10 ** (_MUSIC_DECIBELS / 20) * samples.std() / music.std()
        yield clip, (samples + gain * np.resize(music, len(samples))) / 2


def cases(clips: list[Clip], language: str, options: argparse.Namespace) -> Iterator[tuple[str, Speech, str]]:
    """Each one's name, speech and language."""
    clean = list(first_minutes(clips, options.audio_minutes))
    yield "clean", clean, language
    if options.clipped:
        yield "clipped", clipped(clean), language
    if options.music:
        yield "music", with_music(clean, read_audio(options.music)), language
    if options.wrong_language:
        yield "wrong language", clean, options.wrong_language
    if options.guest:
        guest_minutes = options.audio_minutes * _GUEST_SHARE / (1 - _GUEST_SHARE)
        yield "guest", [*clean, *first_minutes(find_clips(Source(options.guest), Skipped()), guest_minutes)], language


def save(speech: Speech, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for clip, samples in speech:
        soundfile.write(folder / f"{clip.audio.stem}.wav", samples, SAMPLE_RATE)
        (folder / f"{clip.audio.stem}.txt").write_text(clip.text, encoding="utf-8")


def answer_of_the_checks(folder: Path, language: str) -> str:
    pipeline = kokoros_pipeline(language)
    try:
        recordings = prepare_recordings(Source(folder), pipeline)
        skipped = Skipped(dict(recordings.index.skipped))
        encoder = with_new_sounds(open_encoder("kokoro"), [clip.phonemes for clip in recordings.training])
        prepare_clips(recordings, encoder, pipeline, np.inf, skipped)
    except InputError as error:
        return f"refused: {error}"
    return "; ".join(f"{len(names)} skipped: {reason}" for reason, names in skipped.names.items()) or "all taken"


def unchecked_speech(folder: Path, language: str, judges: Judges) -> list[np.ndarray]:
    with ExitStack() as patches, parallel_config("sequential"):
        for name, value in _UNCHECKED_AND_BRIEF.items():
            patches.enter_context(patch(name, value))
        adapted = plbert.adapt(folder, out=f"{folder}-voice", lang=language, whisper="none")
    voice = plbert.load_voice(adapted["out"])
    return [np.concatenate(list(voice.stream(clip.text))) for clip in judges.kept]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("speaker", metavar="LANGUAGE=RECORDINGS")
    parser.add_argument("--clipped", action="store_true", help="Clip 18%% of the samples.")
    parser.add_argument("--music", type=Path, help="Add this, 10 dB under the speech.")
    parser.add_argument("--wrong-language", help="Give this as --lang.")
    parser.add_argument("--guest", type=Path, help="Another speaker's recordings, who then has 40%% of the speech.")
    parser.add_argument("--audio-minutes", type=float, default=4)
    parser.add_argument("--scored", type=int, default=20)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    language, _, recordings = options.speaker.partition("=")
    clips = find_clips(Source(Path(recordings)), Skipped())
    judges = Judges(kokoros_pipeline(language), clips[-_KEPT_CLIPS:][: options.scored], clips[:-_KEPT_CLIPS])
    for name, speech, given_language in cases(clips[:-_KEPT_CLIPS], language, options):
        folder = options.work / Path(recordings).stem / name
        save(speech, folder)
        answer = answer_of_the_checks(folder, given_language)
        scores = judges.score(unchecked_speech(folder, given_language, judges))
        figures = (f"{figure} {form.format(np.divide(*scores[figure].sum(axis=0)))}" for figure, form in FORMS.items())
        print(f"| {name} | {answer} | {', '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
