"""The training loop of one stage. A step's batch and noise depend on the seed and its number alone."""

import time
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from plbert.adapting.stage import Stage
from plbert.core.console import duration, progress
from plbert.core.errors import PlbertError
from plbert.core.files import atomic_write
from plbert.model.weights import read_safetensors

_WARMUP_STEPS = 10
_CLIP = 1.0
SAVE_EVERY_SECONDS = 90


def tune(stage: Stage, steps: int, seed: int, checkpoint: Path) -> None:
    """Tunes the stage's parameters. It carries on from `checkpoint` if that exists, and leaves its last step there."""
    groups = [{"params": tensors, "lr": rate, "peak": rate} for tensors, rate in stage.learning_rates()]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=stage.model.device.type != "mps")
    parameters = [tensor.requires_grad_() for group in optimizer.param_groups for tensor in group["params"]]
    first_step = _restore(checkpoint, parameters, optimizer) if checkpoint.is_file() else 0
    started = saved_at = time.monotonic()
    with progress(stage.title) as update:
        for step in range(first_step, steps):
            torch.manual_seed(seed * 1_000_003 + step)  # the generator draws noise
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min((step + 1) / _WARMUP_STEPS, 1, 2 * (1 - step / steps))
            stage.loss(np.random.default_rng([seed, step])).backward()
            if not torch.nn.utils.clip_grad_norm_(parameters, _CLIP).isfinite():
                raise PlbertError(f"Stopped at step {step + 1} of {stage.title}: the gradients are not finite.")
            optimizer.step()
            optimizer.zero_grad()
            now = time.monotonic()
            left = (now - started) / (step + 1 - first_step) * (steps - step - 1)
            update((step + 1) / steps, f"step {step + 1:,} of {steps:,}, {duration(left)} left")
            if now - saved_at >= SAVE_EVERY_SECONDS or step + 1 == steps:
                _save(checkpoint, step + 1, parameters, optimizer)
                saved_at = time.monotonic()
    stage.model.requires_grad_(False)
    stage.finish()


def steps_made(checkpoint: Path) -> int:
    if not checkpoint.is_file():
        return 0
    with safetensors.safe_open(checkpoint, "pt") as saved:
        return int(saved.get_tensor("step"))


def _save(checkpoint: Path, step: int, parameters: list[Tensor], optimizer: torch.optim.Optimizer) -> None:
    tensors = {"step": torch.tensor(step)}
    for index, parameter in enumerate(parameters):
        for kind, tensor in {"value": parameter, **optimizer.state[parameter]}.items():
            tensors[f"{index}.{kind}"] = tensor.detach().cpu()
    with atomic_write(checkpoint) as draft:
        safetensors.torch.save_file(tensors, draft)


@torch.no_grad()
def _restore(checkpoint: Path, parameters: list[Tensor], optimizer: torch.optim.Optimizer) -> int:
    """Returns the number of steps that were made."""
    tensors = read_safetensors(checkpoint)
    step = int(tensors.pop("step"))
    states: dict[int, dict[str, Tensor]] = {}
    for name, tensor in tensors.items():
        number, kind = name.split(".")
        states.setdefault(int(number), {})[kind] = tensor
    for index, parameter in enumerate(parameters):
        parameter.copy_(states[index].pop("value"))
    optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
    return step
