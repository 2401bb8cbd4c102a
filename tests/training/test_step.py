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
from plbert.batches.sampler import Sampler
from plbert.config import Config, Optimizing, Shape
from plbert.corpus.mixture import Mixture
from plbert.errors import PlbertError
from plbert.evaluation.evaluator import Evaluator
from plbert.model.pretraining import Batch, PLBert
from plbert.training import monitors, optimizer
from plbert.training.devices import Devices
from plbert.training.run import Run
from plbert.training.stepper import Stepper
from tests.training.test_resume import logged

CONFIG = Config(model=Shape(hidden=64, heads=2, ffn=128, layers=2))


def one_device(name):
    spread = {"spread": lambda model, _: model, "sum": lambda tensor: tensor, "accumulating": Devices.accumulating}
    return SimpleNamespace(device=torch.device(name), rank=0, count=1, **spread)


@pytest.fixture
def parts(corpus):
    opened = Mixture([corpus])
    torch.manual_seed(0)
    return PLBert.for_maps(CONFIG, opened.maps), Sampler(opened, CONFIG).batch(1)


def poison(monkeypatch, steps):
    batch = Sampler.batch

    def poisoned(sampler, step):
        made = batch(sampler, step)
        return made._replace(candidate_offsets=made.candidate_offsets * torch.nan) if step in steps else made

    monkeypatch.setattr(Sampler, "batch", poisoned)


def test_passes_dont_change_the_step(parts):
    model, batch = parts
    whole, split = (Stepper(copy.deepcopy(model), CONFIG, one_device("cpu"), torch.float32, n) for n in (9999, 512))
    assert split.step(100, batch) == pytest.approx(whole.step(100, batch), rel=1e-5)
    torch.testing.assert_close(split.optimizer.state, whole.optimizer.state, atol=1e-7, rtol=1e-3)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_a_whole_step_makes_no_tensor_on_a_fixed_device_and_never_waits(parts, dtype):
    """Fake tensors raise when devices are mixed, and have no values to wait for."""
    model, batch = parts
    with FakeTensorMode() as mode:
        with torch.device("meta"):
            model = PLBert(CONFIG.model, 178, model.word_head.out_features)
        stepper = Stepper(model, CONFIG, one_device("meta"), dtype, 1024)
        assert stepper.update(Batch(*map(mode.from_tensor, batch)), (10, 20, 0), 1.0).device.type == "meta"
        with pytest.raises(RuntimeError, match="device"):
            model(Batch(*map(mode.from_tensor, batch)), dtype)


def test_the_optimiser_matches_torchs(parts):
    model, _ = parts
    settings, reference = Optimizing(word_head_lr=2e-3, clip=0.5), copy.deepcopy(model)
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
    stepper = Stepper(model, CONFIG, one_device("cpu"), torch.float16, 9999)
    assert not stepper.step(1, batch.rows(0, 1)).skipped
    before = copy.deepcopy((model.state_dict(), stepper.optimizer.state))
    stepper.counters.loss_scale = 2.0**40
    assert stepper.step(2, batch.rows(0, 1)).skipped
    torch.testing.assert_close((model.state_dict(), stepper.optimizer.state), before, atol=0, rtol=0)
    assert (stepper.counters.skipped, stepper.counters.loss_scale) == (1, 2.0**39)


def test_bad_steps_are_counted_and_a_run_of_them_stops_with_the_last_good_checkpoint(corpus, monkeypatch):
    poison(monkeypatch, {3, 5, *range(8, 99)})
    settings = {"optimizer.max_bad_steps": 4, "checkpoint.every": 1, "checkpoint.keep": 2}
    assert plbert.train(config="tiny", stop_at=6, settings=settings)["skipped_steps"] == 2
    with pytest.raises(PlbertError, match="Stopped at step 11: the last 4 steps"):
        plbert.train()
    assert Run("runs/tr").steps() == [6, 7]
    assert logged(key="word_loss")[2] is None


def test_running_out_of_memory_shrinks_the_pass_and_not_the_batch(corpus, monkeypatch, capsys):
    options = {"config": "tiny", "steps": 6, "settings": {"batch.phonemes": 2048, "hardware.precision": "fp32"}}
    plbert.train(run="roomy", **options)
    forward, room = PLBert.forward, iter([1024] * 2)

    def cramped(model, batch, *dtype):
        if batch.inputs.numel() > next(room, 512):  # and later another program takes some more
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(model, batch, *dtype)

    monkeypatch.setattr(PLBert, "forward", cramped)
    plbert.train(**options)
    said = capsys.readouterr().err
    assert "up to 1,024 phonemes a pass" in said and "going on with 512" in said
    assert logged(key="phonemes") == logged("roomy", "phonemes")
    assert logged(key="word_loss") == pytest.approx(logged("roomy", "word_loss"), rel=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_the_fit_recovers_from_a_real_refusal_of_memory():
    code = """
import resource, psutil, torch
from plbert.config import Shape
from plbert.model.pretraining import PLBert
from plbert.training.memory import fit_micro_batch
model = PLBert(Shape(hidden=64, heads=16, ffn=64, layers=8), 178, 50)
fit_micro_batch(model, torch.float32, 512, 50)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 400_000_000, -1))
print(fit_micro_batch(model, torch.float32, 2560, 50))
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
    monkeypatch.setattr(monitors.Speed, "add", fail)
    monkeypatch.setattr(Evaluator, "__call__", fail)
    result = plbert.train(config="tiny", settings={"log.trackers": ["tensorboard", "wandb"]})
    assert result["weights_sha256"] == Run(project / "runs/tr").newest().state["weights_sha256"]
    warnings = [line.split(" failed")[0] for line in capsys.readouterr().err.splitlines() if "training goes on" in line]
    assert sorted(warnings) == [
        f"warning: {name}" for name in ("tensorboard", "the speed monitor", "validation", "wandb")
    ]
    assert Path("runs/tr/metrics.jsonl").read_bytes().count(b"\n") == 40
