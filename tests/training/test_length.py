"""The layers that grow, the run's length, and the compiled layer."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

import plbert
from plbert.config import Config, preset, validated
from plbert.core.errors import InputError
from plbert.corpus.mixture import Mixture
from plbert.model.encoder import layer
from plbert.training.callbacks import pace
from plbert.training.model import PretrainingModel
from plbert.training.schedule import layers_at
from plbert.training.settings import resolve_config
from plbert.training.tuning.compiling import compile_layer, is_worth_compiling
from plbert.training.tuning.length import Costs, StepTime, steps_for_time
from tests.helpers import cli, cli_json, loader, logged

DEEP = {"config": "tiny", "steps": 10, "settings": {"model.layers": 5, "validation.phonemes": 512}}


def test_the_layers_grow_and_a_resume_in_between_is_exact(corpus, capsys):
    whole = plbert.train(run="whole", **DEEP)
    assert logged("whole", "layers") == [2, 2, 2, 2, 3, 3, 4, 4, 5, 5]
    stopped = plbert.train(stop_at=5, **DEEP)
    assert plbert.evaluate("runs/tr")["word_loss"] == stopped["eval"]["word_loss"]

    plbert.export("runs/tr", out="early")
    assert "grown to 3 of its 5 layers" in capsys.readouterr().err
    assert yaml.safe_load(Path("early/config.yml").read_bytes())["model_params"]["num_hidden_layers"] == 3
    plbert.train(run="warm", config="tiny", steps=1, init_from="runs/tr")
    assert logged("warm", "layers") == [5]

    assert plbert.train()["weights_sha256"] == whole["weights_sha256"]
    plbert.train(steps=100, stop_at=11)
    assert logged(key="layers")[-1] == 5


def test_no_layer_comes_on_a_round_step():
    config = validated(Config, preset("small"), "")
    rounds = np.arange(500, config.steps + 1, 500)
    assert (layers_at(rounds, config) == layers_at(rounds - 1, config)).all()
    assert [layers_at(steps, config.model_copy(update={"steps": steps})) for steps in (1, 2, 3)] == [6, 6, 6]


@pytest.mark.parametrize(("phonemes", "steps"), [(50_000, 200), (2_600_000, 1270), (600_000_000, 20_000)])
def test_the_length_suits_the_corpus(phonemes, steps):
    assert resolve_config("base", {}, None, "small", None, phonemes).steps == steps
    assert resolve_config("base", {"steps": 7}, None, "small", None, phonemes).steps == 7


def test_the_steps_fill_the_time_by_their_measured_cost():
    config = validated(Config, {"minutes": 1, "batch.phonemes": 1024, "optimizer.growth": 0}, "")
    flat, rising = StepTime(1e-3, 1e-3), StepTime(2e-4, 1e-3)
    assert steps_for_time(config, 60, Costs(flat)) == 58
    assert steps_for_time(config, 60, Costs(flat, validated_phonemes=20_000)) == 47
    saving = validated(Config, config.model_dump() | {"checkpoint.every": 10}, "")
    assert steps_for_time(saving, 60, Costs(flat, save_seconds=5)) == 39  # with four saves
    growing = validated(Config, {"minutes": 1, "batch.phonemes": 1024}, "")
    assert 80 < steps_for_time(growing, 60, Costs(rising)) < 140
    with pytest.raises(InputError, match="too short"):
        steps_for_time(config, 0.5, Costs(flat))


def test_minutes_become_steps_once_and_the_trial_leaves_no_trace(corpus, monkeypatch):
    offers = iter([12, 99])
    monkeypatch.setattr("plbert.training.trainer.steps_for_time", lambda *_: next(offers))
    assert plbert.train(config="tiny", minutes=0.1, stop_at=5)["steps"] == 12
    with pytest.raises(InputError, match="under way, with 12 steps"):
        plbert.train(minutes=5)
    timed = plbert.train(config="tiny", minutes=0.1)
    assert timed["weights_sha256"] == plbert.train(run="counted", config="tiny", steps=12)["weights_sha256"]
    assert plbert.train(run="runs/tr", steps=13)["step"] == 13
    with pytest.raises(InputError, match="not both"):
        plbert.train(run="both", steps=5, minutes=1)


@pytest.mark.slow
def test_two_processes_agree_on_the_length(corpus):
    result = cli_json("train", "--config", "tiny", "--minutes", 2, "--devices", 2, "--stop-at", 2, "--set=log.every=1")
    assert result["steps"] == yaml.safe_load(Path("runs/tr/config.yaml").read_bytes())["steps"] > 40


def test_the_forecast_counts_the_layers_to_come(monkeypatch):
    config, now = validated(Config, {"steps": 100}, ""), [0.0]
    monkeypatch.setattr(pace.time, "monotonic", lambda: now[0])
    forecast = pace.Forecast(config, range(1, 101))
    layers = [2 + int(10 * min(1, step / 80.5) ** 2) for step in range(1, 101)]
    for step, count in enumerate(layers, start=1):
        now[0] += count + 1.5
        assert forecast.left(step, count) == pytest.approx(sum(layers[step:]) + 1.5 * (100 - step))


@pytest.mark.parametrize(("first", "slow"), [(1, range(25, 129)), (301, range(301, 429))])
def test_the_forecast_counts_the_teacher_only_until_its_states_are_kept(monkeypatch, first, slow):
    settings = {"steps": 900, "voice.model": "kokoro", "batch.phonemes": 1024, "batch.repeat_after": 128}
    config, steps, now = validated(Config, preset("small") | settings, ""), range(first, 901), [0.0]
    monkeypatch.setattr(pace.time, "monotonic", lambda: now[0])
    monkeypatch.setattr("plbert.training.objectives.voice_distillation.default_device", lambda: torch.device("cpu"))
    forecast, layers = pace.Forecast(config, steps), config.model.layers
    seconds = [0.4 + 2.5 * (step in slow) for step in steps]
    for done, step in enumerate(steps[:-1], start=1):
        now[0] += seconds[done - 1]
        assert 0.5 < forecast.left(step, layers) / sum(seconds[done:]) < 2


def test_only_long_runs_are_compiled():
    def compiles(name, device, **settings):
        return is_worth_compiling(validated(Config, preset(name) | settings, ""), torch.device(device))

    assert compiles("base", "cuda") and compiles("small", "cpu", minutes=120)
    assert not any([compiles("base", "cuda", steps=200), compiles("small", "cpu"), compiles("base", "mps")])
    assert compiles("tiny", "cpu", **{"hardware.compile": True})


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
@pytest.mark.slow
def test_the_compiled_layer_gives_the_plain_gradients_and_resumes_exactly(corpus):
    config, mixture = validated(Config, preset("tiny"), ""), Mixture([corpus])
    plain, compiled = PretrainingModel(config, mixture), PretrainingModel(config, mixture)
    compiled.load_state_dict(plain.state_dict())
    compile_layer(compiled.encoder, torch.float32, 1536)
    assert compiled.encoder.training_layer is not layer
    with torch.compiler.set_stance("fail_on_recompile"):
        for batch in map(loader(config, corpus).batch, range(1, 20)):
            losses = [model(batch) for model in (plain, compiled)]
            torch.testing.assert_close(*losses, rtol=1e-5, atol=0)
            for loss in losses:
                (sum(loss.values()) / 1e4).backward()
    gradients = [{name: p.grad for name, p in model.named_parameters()} for model in (plain, compiled)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)

    options = {"config": "tiny", "steps": 8, "settings": {"hardware.compile": True, "hardware.precision": "fp32"}}
    whole = plbert.train(run="whole", **options)
    plbert.train(stop_at=3, **options)
    assert cli_json("train")["weights_sha256"] == whole["weights_sha256"]


@pytest.mark.slow
def test_without_a_compiler_it_warns_once_and_trains_as_ever(corpus, project):
    broken = {"CXX": "/nowhere/c++", "TORCHINDUCTOR_CACHE_DIR": str(Path("empty").resolve())}
    done = cli("train", "--config", "tiny", "--set", "hardware.compile=true", env=broken)
    assert done.stderr.count("torch.compile failed") == 1
    assert logged(key="word_loss") == logged(project / "runs/tr", "word_loss")
