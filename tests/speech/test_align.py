"""The aligner and the pitch tracker. The speech is espeak-ng's, a word at a time, so its boundaries are known."""

import contextlib
import shutil
from pathlib import Path

import joblib
import numpy as np
import pytest
import soundfile

import plbert
from plbert.core.errors import InputError
from plbert.speech import hmm
from plbert.speech.audio import SAMPLE_RATE
from plbert.speech.clips import Skipped
from plbert.speech.features import track_pitch
from plbert.speech.textgrids import read_alignments, read_textgrid
from tests.helpers import cli, write
from tests.recordings import RATE, spoken
from tests.voices import save_grid


def test_words_are_found_and_a_wrong_text_and_a_broken_file_are_named(clips, recorded):
    with contextlib.chdir("clips"):  # workers that an earlier call left in another folder must do no harm
        joblib.Parallel(2)(joblib.delayed(abs)(number) for number in range(4))
    shutil.copy("clips/clip_05.txt", "clips/clip_04.txt")
    write("clips/clip_06.wav", "not audio")
    result = plbert.align(clips, "out", "tr", workers=2)
    assert set(result) >= {"out", "aligned", "language", "seconds", "suspects", "skipped", "next_step"}
    assert set(result["suspects"][0]) >= {"name", "audio", "score", "words", "text"}
    assert result["aligned"] == 39 and [*result["skipped"].values()] == [["clip_06"]]
    assert [suspect["name"] for suspect in result["suspects"]] == ["clip_04"]
    errors = [
        np.subtract(found[1:3], true[1:])
        for name, words in recorded[1].items()
        if name not in ("clip_04", "clip_06")
        for found, true in zip(read_textgrid(Path(f"out/{name}.TextGrid"))[0], words, strict=True)
    ]
    assert np.abs(errors).mean() < 0.025
    with pytest.raises(InputError, match="already holds"):
        plbert.align(clips, "out", "tr")


def test_the_probe_aligns_a_list_scores_pitch_and_asks_for_more(clips, run, brief_probe):
    audio = sorted(path for path in Path(clips).iterdir() if path.suffix != ".txt")
    write("list.txt", "".join(f"{path.name}|{path.with_suffix('.txt').read_text('utf-8')}|0\n" for path in audio))
    result = plbert.evaluate(probes=["list.txt"], audio_root=clips)
    assert set(result["speech"]["list.txt"]["scores"]) == {"length_error_ms", "pause_auc", "pitch_error_semitones"}


@pytest.mark.parametrize(("quiet_frames", "is_pause"), [(7, False), (40, True)])
def test_a_long_quiet_stretch_is_a_pause_even_where_a_phone_sounds_the_same(quiet_frames, is_pause):
    """The first word's last state is as quiet as silence, like a faint consonant under noise."""
    means = np.array([0, 0, 0, 10, 20, 0, 30, 40, 50.0])[:, None]
    model = hmm.Model(np.eye(1), means, np.ones_like(means))
    features = np.repeat(means[3:], [4, 4, quiet_frames, 4, 4, 4], axis=0)
    places = hmm.best_path(model, hmm.Example(features, np.array([0, 1, 0, 2, 0]))).places
    assert (2 in places) == is_pause and (places == 3).sum() == 12


def test_too_little_speech_and_a_clip_of_minutes_are_explained():
    for name, seconds in (("short", 2), ("long", 90)):
        soundfile.write(write(f"few/{name}.wav", b""), np.resize(spoken("deniz"), seconds * RATE), RATE)
        write(f"few/{name}.lab", "deniz")
    said = cli("align", "few", "--lang", "tr", "--out", "out", "--workers", 1, status=2).stderr
    assert "needs 2 minutes" in said and "give its whole text" in said and not Path("out").exists()


def test_two_speakers_with_one_clip_name_keep_their_own_text_and_audio():
    for speaker, word in (("su", "deniz"), ("can", "gemi")):
        save_grid(f"grids/{speaker}/one.TextGrid", [(0, 0.1, "[SIL]"), (0.1, 0.5, word), (0.5, 0.6, "pau")])
        write(f"grids/{speaker}/one.normalized.txt", f"{word}!")
    soundfile.write("grids/su/one.wav", np.zeros(RATE), RATE)
    found = {each.speaker: each for each in read_alignments(Path("grids"), Skipped())}
    assert [(found[name].text, len(found[name].words)) for name in ("su", "can")] == [("deniz!", 1), ("gemi!", 1)]
    assert found["su"].audio and not found["can"].audio


@pytest.mark.parametrize("hertz", [90, 220, 400])
def test_the_pitch_of_a_buzz_is_found_and_noise_has_none(hertz):
    times = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    buzz = sum(np.sin(2 * np.pi * hertz * harmonic * times) / harmonic for harmonic in range(1, 6))
    track = track_pitch(np.concatenate([buzz, np.random.default_rng(0).normal(0, 0.3, SAMPLE_RATE)]) / 10)
    assert track[10:90] == pytest.approx(hertz, rel=0.02) and not track[110:].any()
