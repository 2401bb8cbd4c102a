"""Finds how many phonemes fit through the device at once. That never changes what a step trains on."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import psutil
import torch
from torch.overrides import TorchFunctionMode

from plbert.batches.batch import Batch
from plbert.config import MAX_POSITIONS, Config
from plbert.core.errors import InputError, PlbertError
from plbert.corpus.mixture import Mixture
from plbert.training.distributed.devices import Devices
from plbert.training.model import PretrainingModel
from plbert.training.objectives.base import Objective

# Larger micro-batches are no faster on a CPU, and the system may kill a process there rather than refuse it memory.
_CPU_ROWS = 3


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        sign in str(error) for sign in ("out of memory", "can't allocate memory", "bad_alloc", "create a primitive")
    )


class _WithoutInitialisation(TorchFunctionMode):
    """Skips `torch.nn.init`. On the meta device it fills nothing, yet it imports the compiler, which takes seconds."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return kwargs["tensor"] if getattr(func, "__module__", "") == "torch.nn.init" else func(*args, **kwargs or {})


def check_model_fits(config: Config, mixture: Mixture, objectives: Sequence[Objective]) -> None:
    """Checks the model's size before it is allocated, since the system would kill the process without a message."""
    with torch.device("meta"), _WithoutInitialisation():
        parameters = sum(parameter.numel() for parameter in PretrainingModel(config, mixture, objectives).parameters())
    # Weights, gradients and the optimiser's two moments. With a GPU the host still holds as much, to save them.
    needed, memory = 16 * parameters, psutil.virtual_memory().total
    if needed > memory:
        raise InputError(
            f"This model has {parameters / 1e6:,.0f}M parameters, and training it takes "
            f"{needed / 1e9:,.0f} GB of memory; "
            f"this machine has {memory / 1e9:,.0f}. Make `model.hidden`, `model.ffn` or the corpus's "
            "--vocab-size smaller."
        )


def first_micro_batch(config: Config, devices: Devices) -> int:
    """The first micro-batch size to try, in phonemes."""
    rows = math.ceil(config.batch.phonemes * 9 / 8 / devices.count / MAX_POSITIONS)  # steps differ a little in size
    limit = config.hardware.micro_batch
    if limit:
        rows = min(rows, limit // MAX_POSITIONS)
    return MAX_POSITIONS * (min(rows, _CPU_ROWS) if devices.device.type == "cpu" else rows)


def fit_micro_batch(model: PretrainingModel, dtype: torch.dtype, phonemes: int, sample: Batch, shards: int = 1) -> int:
    """Tries this many phonemes in rows of the greatest width, and fewer until they fit. FSDP has several `shards`."""
    device, rows = model.word_head.weight.device, phonemes // MAX_POSITIONS
    longest = {name: size for objective in model.objectives for name, size in objective.longest().items()}
    # What is not allocated yet, in copies of the weights: the optimiser's two moments, and DDP's buffers or FSDP's
    # shards of the weights and the gradients.
    copies = 3 if shards == 1 else 4 / shards

    def enlarged(count: int) -> Batch:
        tensors = {}
        for name, tensor in sample.tensors.items():
            shape = (count, MAX_POSITIONS, *tensor.shape[2:]) if tensor.ndim > 1 else (longest[name],)
            tensors[name] = torch.zeros(shape, dtype=tensor.dtype, device=device)
        return Batch(tensors)

    def attempt(count: int) -> None:
        reserve = [torch.empty(int(copies * parameter.numel()), device=device) for parameter in model.parameters()]
        losses = model(enlarged(count), dtype)
        torch.stack([*losses.values()]).sum().backward()
        reserve.clear()

    while not fits(lambda: attempt(rows), device):  # noqa: B023 (called at once)
        rows = fewer_rows(rows, device)
    model.zero_grad()
    return rows * MAX_POSITIONS


def fits(work: Callable[[], None], device: torch.device) -> bool:
    try:
        work()
        return True
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
    if device.type == "cuda":
        torch.cuda.empty_cache()
    return False


def fewer_rows(rows: int, device: torch.device) -> int:
    if rows == 1:
        raise PlbertError(f"Not even one row fits into the memory of {device}. Free some, or use --config small.")
    return -(-rows // 2)
