"""A run that starts at a third of its width."""

import pytest
import torch

import plbert
from plbert.config import Config, preset, validated
from plbert.corpus.mixture import Mixture
from plbert.runs.run import Run
from plbert.training.callbacks import pace
from plbert.training.initial_weights import initial_weights
from plbert.training.model import PretrainingModel
from tests.helpers import SENTENCES, loader, logged
from tests.voices import save_voice

SETTINGS = {
    "model": {"hidden": 192, "heads": 3, "ffn": 192, "layers": 3},
    "optimizer.narrow": 0.5,
    "validation.phonemes": 512,
    "hardware.precision": "fp32",
}
OPTIONS = {"config": "tiny", "steps": 8, "settings": SETTINGS}


def test_widening_changes_no_loss(corpus):
    save_voice("voice.pth", 64)
    config, mixture = validated(Config, preset("tiny") | SETTINGS | {"voice.model": "voice.pth"}, ""), Mixture([corpus])
    narrow = PretrainingModel(config, mixture, narrow=True)
    narrow.load_state_dict(initial_weights(config, mixture, None))
    wide, batch = narrow.whole(widened=True), loader(config, corpus).batch(1)
    assert (narrow.encoder.shape.hidden, wide.encoder.shape) == (64, config.model)
    assert list(narrow(batch)) == ["phoneme", "word", "symbol", "voice"]
    torch.testing.assert_close(wide(batch), narrow(batch), rtol=1e-4, atol=0)


def test_a_resume_before_at_and_after_the_widening_is_exact(corpus):
    whole = plbert.train(run="whole", **OPTIONS)
    for step in (2, 4, 5):
        plbert.train(stop_at=step, **OPTIONS)
        assert Run("runs/tr").newest().state.narrow == (step <= 4)
    assert plbert.train()["weights_sha256"] == whole["weights_sha256"]
    states = plbert.load("runs/tr").encode(SENTENCES[0]).hidden_states
    assert not torch.equal(states[:, :64], states[:, 64:128])  # the copies train apart
    plbert.train(steps=100, stop_at=9)
    assert not Run("runs/tr").newest().state.narrow


def test_a_run_that_is_still_narrow_opens_at_its_full_width(corpus):
    stopped = plbert.train(stop_at=3, **OPTIONS)
    assert plbert.evaluate("runs/tr")["word_loss"] == pytest.approx(stopped["eval"]["word_loss"], abs=2e-4)
    plbert.export("runs/tr", out="early")
    assert plbert.load("early").model.shape.hidden == 192 and plbert.verify()["ok"]
    plbert.train(run="warm", init_from="runs/tr", **OPTIONS, stop_at=1)
    assert not Run("warm").newest().state.narrow


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_two_processes_widen_as_one_does(corpus, strategy):
    plbert.train(run="one", **OPTIONS)
    plbert.train(devices=2, **OPTIONS | {"settings": SETTINGS | {"hardware.strategy": strategy}})
    for key in ("word_loss", "symbol_loss", "phonemes", "slots"):
        assert logged(key=key) == pytest.approx(logged("one", key), rel=2e-3)


def test_timing_both_widths_leaves_no_trace(corpus, monkeypatch):
    monkeypatch.setattr("plbert.training.trainer.steps_for_time", lambda *_: 8)
    timed = plbert.train(run="timed", config="tiny", minutes=0.1, settings=SETTINGS)
    assert timed["weights_sha256"] == plbert.train(**OPTIONS)["weights_sha256"]


def test_the_forecast_counts_the_wide_steps_to_come(monkeypatch):
    config, now = validated(Config, {"steps": 100, "optimizer": {"growth": 0, "narrow": 0.5}}, ""), [0.0]
    monkeypatch.setattr(pace.time, "monotonic", lambda: now[0])
    forecast = pace.Forecast(config, 100)
    now[0] += 1
    assert 49 + 50 * 7 < forecast.left(1, 12, narrow=True) < 49 + 50 * 9
