"""`plbert adapt` on a small, untrained Kokoro. How good a real voice gets is for tools/bench_adapt.py to say."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
from playwright.sync_api import sync_playwright

import plbert
from plbert.adapting import choosing, loop
from plbert.api.adapt import _corpus_at_hand
from plbert.core.errors import InputError, PlbertError
from plbert.corpus.store import Corpus
from plbert.voice.encoders import open_encoder
from tests.helpers import browser, build, cli, cli_json, contents, write


@pytest.fixture(scope="module")
def aligned(tmp_path_factory):
    """A cache that the tests share."""
    return tmp_path_factory.mktemp("aligned")


@pytest.fixture
def clips(recorded, aligned):
    """Each test's copy lies in the same place, so that only what it changes is aligned again."""
    shutil.rmtree(aligned / "clips", ignore_errors=True)
    Path("clips").symlink_to(shutil.copytree(recorded[0], aligned / "clips"))
    return Path("clips")


@pytest.fixture(autouse=True)
def brief(brief_adapting, kokoro_export, aligned):
    for folder in ("data", "voices"):
        shutil.copytree(kokoro_export / folder, folder)
    Path(".cache").mkdir(exist_ok=True)
    Path(".cache/recordings").symlink_to(aligned)


def test_two_speakers_get_a_voice_that_speaks_and_a_page_that_plays(clips):
    for number, file in enumerate(sorted(clips.glob("*.txt"))):
        folder = clips / ("Su Ak", "<u>can")[number % 2]
        folder.mkdir(exist_ok=True)
        for part in list(clips.glob(f"{file.stem}.*")):
            part.rename(folder / part.name)
    for file in list((clips / "<u>can").glob("*[!t]")):
        samples, rate = soundfile.read(file)
        soundfile.write(file, samples, round(rate * 1.7))  # a higher and smaller voice
    write(clips / "Su Ak/<i>lost.wav", "")
    before = contents(clips)
    done = cli("adapt", clips, "--run", "voices/tr")
    assert done.stderr.count("consent") == 1 and "Next: plbert say --run voices/clips" in done.stdout
    assert contents(clips) == before and plbert.verify("voices/clips")["ok"]
    said = [cli_json("say", "Su.", *flags) for flags in ([], ["--style", "Su_Ak"])]
    assert [(result["style"], result["fine_tuned"]) for result in said] == [("e_u_can", True), ("e_Su_Ak", True)]
    assert Path(said[0]["out"]).read_bytes() != Path(said[1]["out"]).read_bytes()
    assert plbert.load("voices/clips").model.projection.any()
    again = plbert.export("voices/clips", recordings=clips)["out"]
    assert Path(plbert.say("Su.", again)["out"]).read_bytes() == Path(said[0]["out"]).read_bytes()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser()).new_page()
        page.goto(Path("voices/clips.report.html").resolve().as_uri())
        assert page.locator("u, i").count() == 0 and page.locator("#counts").inner_text().startswith("Of 41 clips")
        assert "<i>lost.wav" in page.locator("details").all_text_contents()[0]
        assert page.locator("figcaption").all_inner_texts()[:3] == ["The speaker", "Stock voice", "Adapted voice"]
        page.locator("h1").click()  # a page may play only after a gesture
        play = "audio => audio.play().then(() => audio.duration)"
        assert all(audio.evaluate(play) > 1 for audio in page.locator("audio").all())
        assert page.evaluate("[...document.querySelectorAll('audio')].filter(audio => !audio.paused).length") <= 1
        assert page.locator("path.speaker").first.evaluate("path => path.getTotalLength()") > 300
        page.set_viewport_size({"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_voice_holds_its_weights_once_and_nothing_private_and_names_each_speaker(clips, tmp_path):
    clips.rename("secret_folder")
    plbert.adapt("secret_folder", out="ayse")
    assert set(contents("ayse")) == {
        *("kokoro.pth", "config.json", "vocab.json", "voices/e_ayse.pt", "symbols.json", "pipeline.json"),
        *("README.md", "LICENSE", "export.json"),
    }
    plbert.adapt("secret_folder", "ayse", "can")
    plbert.export("can", to="kokoro-onnx", out="shipped")
    for file in (file for folder in ("can", "shipped") for file in Path(folder).rglob("*.*")):
        private = (
            "secret_folder",
            "clip_0",
            "trwiki",
            str(tmp_path.parent),
            Path("secret_folder/clip_00.txt").read_text("utf-8"),
        )
        assert not [text for text in private if text.encode() in file.read_bytes()], file
    card = Path("shipped/README.md").read_text("utf-8")
    assert all(
        text in card for text in ("`e_ayse`", "`e_can`", "license: apache-2.0", "base_model: hexgrad/Kokoro-82M")
    )


def test_more_clips_make_a_new_version_and_the_same_ones_nothing(clips):
    held_back = (clips / "clip_39.txt").rename(clips / ".held_back")
    first = plbert.adapt(clips)
    before = contents("voices/clips")
    assert plbert.adapt(clips)["figures"] == first["figures"] and not Path("voices/clips-2").exists()
    held_back.rename(clips / "clip_39.txt")
    assert plbert.adapt(clips, minutes=0.01)["out"] == "voices/clips-2" and contents("voices/clips") == before


def test_a_stopped_job_ends_where_an_unbroken_one_does_and_keeps_its_steps_under_other_minutes(clips, monkeypatch):
    whole = plbert.adapt(clips, out="whole")
    assert whole["after"]["prosody"]["word_error_ms"] < whole["before"]["prosody"]["word_error_ms"]
    assert whole["after"]["sounds"]["spectral_error"] < whole["before"]["sounds"]["spectral_error"]
    save = loop._save

    def save_and_stop(checkpoint, step, *state):
        save(checkpoint, step, *state)
        if (checkpoint.stem, step) == ("sounds", 3):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
        patch.setattr(loop, "_save", save_and_stop)
        plbert.adapt(clips, out="stopped")
    assert not Path("stopped").exists()
    shutil.copytree(".stopped.adapting", ".hurried.adapting")
    plbert.adapt(clips, out="stopped")
    torch.testing.assert_close(torch.load("stopped/kokoro.pth"), torch.load("whole/kokoro.pth"), atol=0, rtol=0)
    assert not list(Path().glob(".stopped*"))
    assert plbert.adapt(clips, out="hurried", minutes=0.01)["steps"] == {"prosody": 12, "sounds": 3}


def test_the_mix_that_is_understood_best_is_kept_and_no_worse_voice_is_written(clips, monkeypatch):
    """The listener is told what to hear: harm in any voice that has a changed text encoder, and then in every one."""
    stock, harmed = torch.load("voices/tr/kokoro.pth")["text_encoder"]["module.embedding.weight"], set()

    def hear(trial, mix, sentences):
        heard(trial, mix, sentences)
        has_changed = not mix.weights["synthesiser.text_encoder.embedding.weight"].equal(stock)
        cost = 99 if has_changed or mix.title in harmed else 1 + len(mix.undone)
        mix.errors = np.tile([cost, 1.0], (len(mix.speech), 1))
        return mix

    heard = choosing.Trial.hear
    monkeypatch.setattr(choosing.Trial, "hear", hear)
    monkeypatch.setattr(choosing, "_LEAST_SHARE_OF_GAIN", 0)
    assert list(plbert.adapt(clips, out="half")["dropped"]) == ["pronunciation"]
    assert torch.load("half/kokoro.pth")["text_encoder"]["module.embedding.weight"].equal(stock)
    harmed |= {"neither", "no new pronunciation", "the style alone"}
    with pytest.raises(PlbertError, match="No voice was written"):
        plbert.adapt(clips, out="none")
    assert not list(Path().glob("*none*"))


def test_without_whisper_nothing_that_rests_on_a_doubtful_alignment_is_kept(clips, monkeypatch, capsys):
    monkeypatch.setattr("plbert.adapting.listeners._MOST_MEDIAN_COST", 0)
    assert {"prosody", "pronunciation"} <= set(plbert.adapt(clips)["dropped"])
    assert "So the aligner judges the voice" in capsys.readouterr().err


def test_overfitted_predictors_keep_half_of_their_change_and_the_speakers_pace(clips, monkeypatch):
    whole = plbert.adapt(clips, out="whole")
    verdicts = iter(["worse", None])
    monkeypatch.setattr("plbert.adapting.judging.ProsodyFigures.harm_since", lambda *_: next(verdicts))
    halved = plbert.adapt(clips, out="half")
    assert not halved["dropped"]
    assert halved["after"]["prosody"]["pace"] == pytest.approx(whole["after"]["prosody"]["pace"], abs=0.05)
    name = "module.F0_proj.weight"
    stock, half, full = (torch.load(f"{out}/kokoro.pth")["predictor"][name] for out in ("voices/tr", "half", "whole"))
    assert not full.equal(stock)
    torch.testing.assert_close(half - stock, (full - stock) / 2, atol=1e-6, rtol=0)


def test_noisy_clipped_or_accompanied_audio_and_a_taken_folder_are_refused(clips, capsys):
    with pytest.raises(InputError, match="already holds something"):
        plbert.adapt(clips, out="voices/tr")
    for number, file in enumerate([file for file in sorted(clips.iterdir()) if file.suffix != ".txt"][:30]):
        samples, rate = soundfile.read(file, always_2d=True)
        seconds, level = np.arange(len(samples))[:, None] / rate, samples.std()
        noise = np.random.default_rng(0).normal(0, level / 3, samples.shape)
        notes = level * np.sin(2 * np.pi * 1100 * seconds) * np.exp(-8 * (seconds % 0.5))
        soundfile.write(
            file, ((samples + noise) / 2, samples.clip(-level, level), (samples + notes) / 2)[number // 10], rate
        )
    with pytest.raises(InputError, match=r"(?s)A voice needs 2 minutes.*were skipped, because .* noise or music"):
        plbert.adapt(clips)
    warned = capsys.readouterr().err
    assert re.search(r"skipped 10 .* it is clipped", warned) and re.search(
        r"skipped (1[89]|20) .* noise or music", warned
    )


def test_it_starts_from_the_voices_own_encoder_with_no_branch_and_the_corpus_pipeline(clips, small_kokoro, capsys):
    plbert.adapt(clips)
    assert "Kokoro's own encoder" in capsys.readouterr().err
    adapted = open_encoder("voices/clips")
    assert adapted.branch is None and adapted.sha256 == open_encoder(small_kokoro).sha256
    assert adapted.text_spec(None) == Corpus("data/tr").text
    shutil.copytree("data/tr", "data/other")
    with pytest.raises(InputError, match="several corpora: data/other, data/tr"):
        plbert.adapt(clips, out="second")


def test_a_language_code_is_enough_even_for_transcripts_that_make_no_corpus(clips, downloaded):
    shutil.rmtree("data")
    with pytest.raises(InputError, match="--lang"):
        plbert.adapt(clips)
    for file in clips.glob("*.txt"):
        write(file, f"[atmet] {file.read_text('utf-8')}")
    assert plbert.adapt(clips, lang="tr", lexicon=write("words.txt", "Whittaker = en"))["styles"] == ["e_clips"]
    assert plbert.say("Whittaker")["phonemes"][0].startswith("wˈɪ") and not Path("data").exists()


def test_a_corpus_of_another_accent_is_not_taken():
    build(["Water is better."] * 3 + [f"We saw {n} boats." for n in range(9)], "en-us", "data/en-us")
    assert _corpus_at_hand("en") == Path("data/en-us") and _corpus_at_hand("en-gb") is None
