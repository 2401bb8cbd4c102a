import copy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch._subclasses import FakeTensorMode

import plbert
from plbert.batches.batch import Batch
from plbert.config import Config, Optimizing, Shape, flat, preset, validated
from plbert.core.errors import PlbertError
from plbert.corpus.mixture import Mixture
from plbert.evaluation.evaluator import Evaluator
from plbert.runs.run import Run
from plbert.training import optimizer
from plbert.training.callbacks.pace import Speed
from plbert.training.distributed.devices import Devices
from plbert.training.loader import Loader
from plbert.training.model import PretrainingModel
from plbert.training.objectives import OBJECTIVES, objectives_of
from plbert.training.step import TrainStep
from tests.helpers import loader, logged
from tests.voices import save_voice

CONFIG = Config(model=Shape(hidden=64, heads=2, ffn=128, layers=2))


def one_device(name):
    alone = {"wrap": lambda model, _: model, "all_reduce_sum": lambda x: x, "accumulating": Devices.accumulating}
    alone["sum_of"] = lambda *values: values
    return SimpleNamespace(device=torch.device(name), rank=0, count=1, **alone)


@pytest.fixture
def parts(corpus):
    torch.manual_seed(0)
    return PretrainingModel(CONFIG, Mixture([corpus])), loader(CONFIG, corpus).batch(1)


def copied(model):
    return copy.deepcopy(model, {id(model.objectives): model.objectives})


def poison(monkeypatch, steps):
    batch = Loader.batch

    def poisoned(sampler, step, *share):
        made = batch(sampler, step, *share)
        return (
            Batch(made.tensors | {"candidate_offsets": made["candidate_offsets"] * torch.nan})
            if step in steps
            else made
        )

    monkeypatch.setattr(Loader, "batch", poisoned)


def test_micro_batches_dont_change_the_step(parts):
    model, batch = parts
    whole, split = (TrainStep(copied(model), CONFIG, one_device("cpu"), torch.float32, n) for n in (9999, 512))
    assert split(100, batch).as_json() == pytest.approx(whole(100, batch).as_json(), rel=1e-5)
    torch.testing.assert_close(split.optimizer.state, whole.optimizer.state, atol=1e-7, rtol=1e-3)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_a_whole_step_makes_no_tensor_on_a_fixed_device_and_never_waits(corpus, dtype):
    """Fake tensors raise when devices are mixed, and have no values to wait for."""
    save_voice("voice.pth", 64)
    teachers = {"voice": {"model": "voice.pth", "dimensions": 8}}
    config = validated(Config, preset("tiny") | flat(teachers), "")
    objectives = objectives_of(config, Mixture([corpus]))
    batch, counts = Loader(Mixture([corpus]), config, objectives).batch(1), {each.name: 10 for each in objectives}
    assert len(objectives) == len(OBJECTIVES)
    with FakeTensorMode(allow_non_fake_inputs=True) as mode:  # the teachers' tensors are real
        with torch.device("meta"):
            model = PretrainingModel(config, Mixture([corpus]), objectives)
        step = TrainStep(model, config, one_device("meta"), dtype, 1024)
        assert step.update(batch.map(mode.from_tensor), counts, 1.0).device.type == "meta"
        with pytest.raises(RuntimeError, match="device"):
            model(batch.map(mode.from_tensor), dtype)


def test_the_optimiser_matches_torchs(parts):
    model, _ = parts
    settings, reference = Optimizing(word_head_lr=2e-3, clip=0.5), copied(model)
    ours = optimizer.Optimizer(model, settings, torch.bfloat16)
    groups = [
        [p for n, p in reference.named_parameters() if (n in optimizer._MATRICES) == muon] for muon in (True, False)
    ]
    theirs = [
        torch.optim.Muon(groups[0], 2e-3, weight_decay=0.01, momentum=0.85, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(groups[1], 2e-3, betas=(0.9, 0.98), weight_decay=0.01),
    ]
    start = copy.deepcopy(model.state_dict())
    for _ in range(3):
        # Random gradients have full rank. Muon blows up the rounding in the small directions of real ones.
        for mine, other in zip(model.parameters(), reference.parameters(), strict=True):
            mine.grad = torch.randn_like(mine)
            other.grad = mine.grad.clone()
        ours.step(1.0, torch.zeros(()), 1.0)
        torch.nn.utils.clip_grad_norm_(reference.parameters(), 0.5)
        for part in theirs:
            part.step()
    for name, expected in reference.state_dict().items():
        tolerance = 0.1 if name in optimizer._MATRICES else 1e-3  # Muon's iteration runs in bf16
        assert (model.state_dict()[name] - expected).norm() <= tolerance * (expected - start[name]).norm(), name


def test_a_non_finite_step_changes_nothing_and_halves_the_loss_scale(parts):
    model, batch = parts
    step = TrainStep(model, CONFIG, one_device("cpu"), torch.float16, 9999)
    assert not step(1, batch.rows(0, 1)).skipped
    before = copy.deepcopy((model.state_dict(), step.optimizer.state))
    step.counters.loss_scale = 2.0**40
    assert step(2, batch.rows(0, 1)).skipped
    torch.testing.assert_close((model.state_dict(), step.optimizer.state), before, atol=0, rtol=0)
    assert (step.counters.skipped, step.counters.loss_scale) == (1, 2.0**39)


def test_bad_steps_are_counted_and_a_run_of_them_stops_with_the_last_good_checkpoint(corpus, monkeypatch):
    poison(monkeypatch, {3, 5, *range(8, 99)})
    settings = {"optimizer.max_bad_steps": 4, "checkpoint.every": 1, "checkpoint.keep": 2}
    assert plbert.train(config="tiny", stop_at=6, settings=settings)["skipped_steps"] == 2
    with pytest.raises(PlbertError, match="Stopped at step 11: the last 4 steps"):
        plbert.train()
    assert Run("runs/tr").steps() == [6, 7]
    assert logged(key="word_loss")[2] is None


def test_running_out_of_memory_shrinks_the_micro_batch_and_not_the_batch(corpus, monkeypatch, capsys):
    options = {"config": "tiny", "steps": 6, "settings": {"batch.phonemes": 2048, "hardware.precision": "fp32"}}
    plbert.train(run="roomy", **options)
    forward, room = PretrainingModel.forward, iter([1024] * 2)

    def cramped(model, batch, *dtype):
        if batch["inputs"].numel() > next(room, 512):  # and later another program takes some more
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(model, batch, *dtype)

    monkeypatch.setattr(PretrainingModel, "forward", cramped)
    plbert.train(**options)
    said = capsys.readouterr().err
    assert "up to 1,024 phonemes a micro-batch" in said and "going on with 512" in said
    assert logged(key="phonemes") == logged("roomy", "phonemes")
    assert logged(key="word_loss") == pytest.approx(logged("roomy", "word_loss"), rel=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.slow
def test_the_fit_recovers_from_a_real_refusal_of_memory(corpus):
    code = """
import resource, psutil, torch
from plbert.config import Config, Shape
from plbert.corpus.mixture import Mixture
from plbert.training.loader import Loader
from plbert.training.model import PretrainingModel
from plbert.training.tuning.memory import fit_micro_batch
config, mixture = Config(model=Shape(hidden=64, heads=16, ffn=64, layers=8)), Mixture(["data/tr"])
model = PretrainingModel(config, mixture)
sample = Loader(mixture, config, model.objectives).batch(1)
fit_micro_batch(model, torch.float32, 512, sample)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 400_000_000, -1))
print(fit_micro_batch(model, torch.float32, 2560, sample))
"""
    assert 512 <= int(subprocess.check_output([sys.executable, "-c", code])) < 2560


def test_tensorboard_gets_the_losses(corpus):
    plbert.train(config="tiny", steps=20, settings={"log.trackers": ["tensorboard"]})
    events = EventAccumulator("runs/tr/tensorboard").Reload()
    assert [event.value for event in events.Scalars("word_loss")] == pytest.approx(logged(key="word_loss")[9::10])
    assert [event.step for event in events.Scalars("eval/word_accuracy")] == [20]


def test_whatever_watches_may_fail_with_one_warning_each(corpus, project, monkeypatch, capsys):
    def fail(*_, **__):
        raise RuntimeError("broken")

    monkeypatch.setattr("accelerate.tracking.TensorBoardTracker.log", fail)
    monkeypatch.setattr("accelerate.tracking.WandBTracker.start", fail)
    monkeypatch.setattr(Speed, "add", fail)
    monkeypatch.setattr(Evaluator, "__call__", fail)
    result = plbert.train(config="tiny", settings={"log.trackers": ["tensorboard", "wandb"]})
    assert result["weights_sha256"] == Run(project / "runs/tr").newest().state.weights_sha256
    warnings = [line.split(" failed")[0] for line in capsys.readouterr().err.splitlines() if "training goes on" in line]
    assert sorted(warnings) == [
        f"warning: {name}" for name in ("tensorboard", "the speed monitor", "validation", "wandb")
    ]
    assert Path("runs/tr/metrics.jsonl").read_bytes().count(b"\n") == 40


def test_a_model_too_large_for_the_memory_is_refused_before_it_is_made(corpus):
    with pytest.raises(PlbertError, match="GB of memory"):
        plbert.train(config="tiny", settings={"model.hidden": 1_000_000})
