"""`load_voice`, `say` and `update`, with a small, untrained Kokoro."""

import io
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile

import plbert
from plbert.core.errors import InputError
from plbert.runtime import speech
from plbert.runtime.folder import choose_voice
from plbert.speech.audio import read_audio
from plbert.text import pauses
from plbert.text.passages import pieces_to_speak
from tests.helpers import PLBERT, SENTENCES, cli, cli_json, contents, edit_json, write


@pytest.fixture(autouse=True)
def voice(kokoro_export):
    return Path(shutil.copytree(kokoro_export / "voices/tr", "voices/tr"))


def pieces(text, **options):
    loaded = plbert.load_voice()
    return list(pieces_to_speak(text, loaded.pipeline, loaded.folder.symbols, **options))


def test_a_voice_streams_a_sentence_at_a_time_without_the_large_libraries():
    program = (
        "import sys, plbert; print(len(list(plbert.load_voice().stream(sys.argv[1])))); plbert.say('Su.'); "
        "plbert.phonemize('Su.', run='voices/tr'); "
        "assert not {'torch', 'transformers', 'pyarrow', 'datasets'} & set(sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, " ".join(SENTENCES[:3])]).strip() == b"3"


def test_one_rule_chooses_the_voice(voice, capsys):
    for name, changes in (("adapted", {"tuned": True}), ("shipped", {"tuned": True, "to": "kokoro-onnx"}), ("new", {})):
        shutil.copytree(voice, f"voices/{name}", copy_function=shutil.copy)
        edit_json(Path(f"voices/{name}/export.json"), lambda record, changes=changes: record.update(changes))
    assert choose_voice(None).name == "adapted" and "Using voices/adapted" in capsys.readouterr().err
    shutil.rmtree("voices/adapted")
    assert choose_voice(None).name == "shipped"
    shutil.rmtree("voices/shipped")
    assert choose_voice(None).name == "new"


def test_pauses_grow_from_sentence_to_scene_and_stated_ones_are_exact():
    a, b, c, d, e, f = SENTENCES
    found = pieces(f"[pause:1s] {a} {b}\n\n{c}\n# {d}\n{e}\n\n* * *\n\n{f} <break time='250ms'/>\n\n{a} [pause:2s]")
    kinds = [pauses.SENTENCE, pauses.PARAGRAPH, pauses.HEADING, pauses.HEADING, pauses.SCENE]
    assert [piece.pause for piece in found] == [(1, True), *kinds, (0.25, True), (2, True)]
    assert kinds == sorted(kinds) and [piece.text for piece in found] == ["", *SENTENCES, a]
    with_pause, without = (
        np.concatenate(list(plbert.load_voice().stream(text))) for text in (f"{a}[pause:2s]{b}", f"{a} {b}")
    )
    assert (len(with_pause) - len(without)) / 24_000 == pytest.approx(2 - pauses.SENTENCE.seconds)


def test_a_long_silence_comes_in_parts():
    found = pieces(f"{SENTENCES[0]}{'[pause:4s]' * 7}{SENTENCES[1]}")
    assert [piece.pause.seconds for piece in found] == [8, 8, 8, 4, pauses.SENTENCE.seconds]


def test_a_short_sentence_joins_the_next_and_a_long_opening_is_cut_at_a_comma():
    assert [piece.text for piece in pieces(f"Evet. {SENTENCES[1]} Peki.")] == [f"Evet. {SENTENCES[1]}", "Peki."]
    long = f"{SENTENCES[1][:-1]}, {SENTENCES[3].lower()}"
    assert [len(pieces(f"{long} {long}", starts_early=early)) for early in (False, True)] == [2, 3]


def test_speech_has_one_loudness_and_no_peak_over_the_limit():
    tone = np.sin(np.arange(48_000) / 10).astype("f4")
    quiet, loud = (speech._levelled(speech._trimmed(np.pad(tone * gain, 9000))) for gain in (0.03, 0.9))
    np.testing.assert_allclose(quiet, loud, atol=1e-4)
    assert 20 * np.log10(loud[3000:-3000].std()) == pytest.approx(-19, abs=0.2) and len(loud) < 51_000
    tone[20_000] = 12
    assert np.abs(speech._levelled(speech._trimmed(tone / 12))).max() <= 0.9


@pytest.mark.parametrize("suffix", ["mp3", "opus", "flac", "m4a"])
def test_the_suffix_says_the_format(suffix):
    result = plbert.say(SENTENCES[0], out=f"said.{suffix}")
    assert len(read_audio(Path(result["out"]))) / 24_000 == pytest.approx(result["seconds"], abs=0.1)


def test_a_pipe_gets_nothing_but_audio_and_two_at_once_write_two_files():
    piped = subprocess.check_output([*PLBERT, "say", "Su.", "--out", "-"])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: subprocess.run([*PLBERT, "say", "Su."], check=True), range(2)))
    for name in ("speech.wav", "speech-2.wav"):
        assert np.array_equal(soundfile.read(io.BytesIO(piped))[0], soundfile.read(name)[0])


def test_words_that_are_left_out_are_listed_and_a_missing_file_is_not_spoken():
    assert cli_json("say", "Su ᏣᎳᎩ geldi.")["left_out"] == ["ᏣᎳᎩ"]
    assert "There is no file kapitel 1.txt" in cli("say", "kapitel 1.txt", status=2).stderr


def test_a_lexicon_respells_a_word_or_names_its_language_and_is_kept_without_copying_weights(voice):
    def said(text, **options):
        return plbert.say(text, out="said.wav", **options)["phonemes"]

    words = write("words.txt", "Whittaker = vitıkır\nWashington = en\n")
    assert said("Whittaker geldi.", lexicon=words) == said("vitıkır geldi.") != said("Whittaker geldi.")
    assert said("Washington", lexicon=words)[0].startswith("wˈɑ")
    before, weights = contents(voice), (voice / "kokoro.pth").stat().st_ino
    assert cli_json("update", "--lexicon", words)["words"] == 2 and plbert.verify(voice)["ok"]
    assert said("Whittaker geldi.") == said("vitıkır geldi.") and (voice / "kokoro.pth").stat().st_ino == weights
    assert {name for name, sha in contents(voice).items() if before[name] != sha} == {"pipeline.json", "export.json"}
    with pytest.raises(InputError, match='line 1: Is en a language or a respelling of N\\? Write lang:en or "en"'):
        said("N", lexicon=write("doubt.txt", "N = en"))
