"""`torch.compile` for the one layer, which is nearly all of a step.

Each row width is compiled before the first step, in a fixed order and for any number of rows. So a resumed run gets the
kernels of an unbroken one, and no step waits for a compiler. torch keeps them in its cache for the next run.
"""

import time

import torch
from torch import Tensor

from plbert.batches.packing import WIDTHS
from plbert.config import Config
from plbert.core.console import tell, warn
from plbert.model.encoder import Encoder, LayerWeights, layer, layer_flops
from plbert.training.schedule import layer_steps

# Rough FLOPs a second. The choice must follow from the config alone, never from a clock, or resume is not exact.
_SPEEDS = {"cpu": 1e11, "cuda": 5e13}
_REPAYING_MINUTES = {"cpu": 60, "cuda": 5}
_TYPICAL_PHONEMES = {"cpu": 2048, "cuda": 16384}


def is_worth_compiling(config: Config, device: torch.device) -> bool:
    if config.hardware.compile != "auto" or device.type not in _SPEEDS:
        return config.hardware.compile is True
    flops = layer_steps(1, config.steps, config) * config.batch.phonemes * layer_flops(config.model, WIDTHS[1])
    return (config.minutes or flops / _SPEEDS[device.type] / 60) >= _REPAYING_MINUTES[device.type]


def compile_layer(encoder: Encoder, dtype: torch.dtype, micro_batch: int) -> None:
    """Makes `encoder` train with the compiled layer, or leaves it as it is with one warning."""
    device, started = encoder.symbols.weight.device, time.monotonic()
    phonemes = min(micro_batch, _TYPICAL_PHONEMES.get(device.type, micro_batch))

    def for_any_rows(x: Tensor, attention_bias: Tensor, weights: LayerWeights, heads: int) -> Tensor:
        if len(x) == 1:  # torch would compile this case apart
            return layer(x, attention_bias, weights, heads)
        for tensor in (x, attention_bias):
            torch._dynamo.maybe_mark_dynamic(tensor, 0)
        return compiled(x, attention_bias, weights, heads)

    tell("Compiling the layer; the result is cached. `--set hardware.compile=false` skips this.")
    try:
        compiled = torch.compile(layer, dynamic=False, fullgraph=True)
        encoder.training_layer = for_any_rows
        for width in WIDTHS:
            ids = torch.zeros(phonemes // width, width, dtype=torch.int64, device=device)
            encoder(ids, ids, ids, dtype).sum().backward()
        tell(f"Compiled in {time.monotonic() - started:.0f} s.")
    except Exception as error:
        encoder.training_layer = layer
        cause = str(error).strip().partition("\n")[0]
        warn(f"torch.compile failed, so training goes on without it: {cause}")
    encoder.zero_grad()
