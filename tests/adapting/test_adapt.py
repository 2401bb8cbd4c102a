"""`plbert adapt` on a small, untrained Kokoro. How good a real voice gets is for tools/bench_adapt.py to say."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
from playwright.sync_api import sync_playwright

import plbert
from plbert.adapting import loop, sounds
from plbert.core.errors import InputError, MismatchError, PlbertError
from plbert.corpus.store import Corpus
from plbert.voice.encoders import open_encoder
from tests.helpers import browser, cli, cli_json, contents, write


@pytest.fixture(autouse=True)
def brief(monkeypatch, kokoro_export, clips):
    for folder in ("data", "voices"):
        shutil.copytree(kokoro_export / folder, folder)
    monkeypatch.setattr("plbert.adapting.plan.DEFAULT_STEPS", {"prosody": 12, "sounds": 8})
    monkeypatch.setattr("plbert.adapting.judging._SPOKEN_SENTENCES", 2)
    monkeypatch.setattr("plbert.adapting.judging._TOLERANCE", 2)  # an untrained voice fits no text, whatever it learns


def test_two_speakers_get_a_voice_that_speaks_and_a_page_that_plays(clips):
    for number, file in enumerate(sorted(clips.iterdir())):
        folder = clips / ("Su Ak", "<b>can")[number // 2 % 2]
        folder.mkdir(exist_ok=True)
        file.rename(folder / file.name)
    before = contents(clips)
    done = cli("adapt", clips, "--run", "voices/tr")
    assert done.stderr.count("consent") == 1 and "Next: plbert say --run voices/clips" in done.stdout
    assert contents(clips) == before and sorted(path.name for path in Path("voices").iterdir()) == ["clips", "tr"]
    assert plbert.verify("voices/clips")["ok"] and "`clips`" in Path("voices/clips/README.md").read_text("utf-8")
    said = [cli_json("say", "Su.", *flags) for flags in ([], ["--style", "Su_Ak"])]
    assert [(result["style"], result["fine_tuned"]) for result in said] == [("b_can", True), ("Su_Ak", True)]
    assert Path(said[0]["out"]).read_bytes() != Path(said[1]["out"]).read_bytes()
    assert plbert.load("voices/clips").model.projection.any()
    again = plbert.export("voices/clips", recordings=clips)["out"]
    assert Path(plbert.say("Su.", again)["out"]).read_bytes() == Path(said[0]["out"]).read_bytes()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser()).new_page()
        page.goto(Path("voices/clips/report.html").resolve().as_uri())
        assert page.locator("section").count() == 2 and page.locator("b").count() == 0
        assert page.locator("figcaption").all_inner_texts()[:3] == ["The speaker", "Stock voice", "Adapted voice"]
        page.locator("h1").click()  # a page may play only after a gesture
        play = "audio => audio.play().then(() => audio.duration)"
        assert all(audio.evaluate(play) > 1 for audio in page.locator("audio").all())
        assert page.locator("path.speaker").first.evaluate("path => path.getTotalLength()") > 300
        page.set_viewport_size({"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_stopped_job_ends_where_an_unbroken_one_does_unless_the_recordings_changed(clips, monkeypatch):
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
    text = (clips / "clip_01.txt").read_bytes()
    write(clips / "clip_01.txt", text.replace(b".", b"!"))
    with pytest.raises(MismatchError, match="have changed since: the recordings"):
        plbert.adapt(clips, out="stopped")
    write(clips / "clip_01.txt", text)
    plbert.adapt(clips, out="stopped")
    for name in ("kokoro.pth", "voices/clips.pt"):
        torch.testing.assert_close(torch.load(f"stopped/{name}"), torch.load(f"whole/{name}"), atol=0, rtol=0)
    assert not list(Path().glob(".stopped*"))


def test_a_stage_that_does_harm_is_undone_and_a_voice_that_only_got_worse_is_not_written(clips, monkeypatch, capsys):
    loss = sounds.SoundsStage.loss
    monkeypatch.setattr(sounds.SoundsStage, "loss", lambda *arguments: -loss(*arguments))
    result = plbert.adapt(clips, out="half")
    assert list(result["dropped"]) == ["sounds"] and "so it was undone" in capsys.readouterr().err
    stock, half = (torch.load(f"{folder}/kokoro.pth")["text_encoder"] for folder in ("voices/tr", "half"))
    assert half["module.embedding.weight"].equal(stock["module.embedding.weight"])
    monkeypatch.setattr("plbert.adapting.judging.ProsodyFigures.harm_since", lambda *_: "worse")
    with pytest.raises(PlbertError, match="No voice was written"):
        plbert.adapt(clips, out="none")
    assert not list(Path().glob("*none*"))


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


def test_too_noisy_audio_and_a_taken_folder_are_refused(clips, capsys):
    with pytest.raises(InputError, match="already holds something"):
        plbert.adapt(clips, out="voices/tr")
    for file in [file for file in clips.iterdir() if file.suffix != ".txt"][:30]:
        samples, rate = soundfile.read(file)
        soundfile.write(
            file, (samples + np.random.default_rng(0).normal(0, samples.std() / 3, samples.shape)) / 2, rate
        )
    with pytest.raises(InputError, match="A voice needs 2 minutes"):
        plbert.adapt(clips)
    assert "louder than its noise" in capsys.readouterr().err


def test_it_starts_from_the_voices_own_encoder_with_no_branch_and_the_corpus_pipeline(clips, small_kokoro, capsys):
    plbert.adapt(clips)
    assert "Kokoro's own encoder" in capsys.readouterr().err
    adapted = open_encoder("voices/clips")
    assert adapted.branch is None and adapted.sha256 == open_encoder(small_kokoro).sha256
    assert adapted.text_spec(None) == Corpus("data/tr").text
    shutil.copytree("data/tr", "data/other")
    with pytest.raises(InputError, match="several corpora: data/other, data/tr"):
        plbert.adapt(clips, out="second")


def test_a_language_code_is_enough(clips, downloaded):
    shutil.rmtree("data")
    with pytest.raises(InputError, match="--lang"):
        plbert.adapt(clips)
    assert plbert.adapt(clips, lang="tr")["styles"] == ["clips"] and plbert.say("Su.")["fine_tuned"]
