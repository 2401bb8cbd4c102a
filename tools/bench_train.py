"""Times our training step beside the original recipe's, data loading and optimiser included, on one device.

python tools/bench_train.py --data data/tr [--config base] [--phonemes 4096] [--rounds 5] [--compile]

Ours runs with all its layers, so both do the same work in the encoder.
"""

import argparse
import itertools
import multiprocessing
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import torch
from baseline import ORIGINAL_CLASSES, Baseline
from trial import fresh_step, synchronize

from plbert.batches.sampler import WINDOW_STEPS
from plbert.config import Config, preset, validated
from plbert.corpus.store import Corpus
from plbert.model.devices import compute_dtype, default_device
from plbert.model.encoder import layer_flops

OURS, ORIGINAL, FEW_CLASSES, MATMUL = "plbert", "original, 84,827 classes", "original, our classes", "matmul"


class Work(NamedTuple):
    phonemes: float
    flops: float = 0  # the encoder's own: no head, no optimiser, no padding


def make_step(recipe: str, data: str, config: Config) -> Callable[[], Work]:
    corpus, device = Corpus(data), default_device()
    dtype = compute_dtype("auto", device)
    if recipe == MATMUL:
        return _matmuls(device, dtype)
    if recipe != OURS:
        classes = ORIGINAL_CLASSES if recipe == ORIGINAL else len(corpus.maps.tokens)
        baseline = Baseline(corpus, config.model, config.batch.phonemes, classes, device, dtype)
        return lambda: Work(baseline.step())
    (train_step, loader), steps = fresh_step(corpus, config), itertools.count(1)

    def step() -> Work:
        batch = loader.batch(number := next(steps))
        result = train_step(number, batch)
        return Work(
            result.phonemes, result.phonemes * result.layers * layer_flops(config.model, batch["inputs"].shape[1])
        )

    return step


def _matmuls(device: torch.device, dtype: torch.dtype) -> Callable[[], Work]:
    size, count = (2048, 10) if device.type == "cpu" else (8192, 50)
    left, right, product = torch.randn(3, size, size, device=device, dtype=dtype)

    def multiply() -> Work:
        for _ in range(count):
            torch.mm(left, right, out=product)
        return Work(0, count * 2 * size**3)

    return multiply


def rate(work: Callable[[], Work]) -> Work:
    started, done = time.perf_counter(), work()
    synchronize()
    seconds = time.perf_counter() - started
    return Work(done.phonemes / seconds, done.flops / seconds)


def peak_resident_bytes() -> int:
    """Of this process alone. `ru_maxrss` would start at its parent's peak."""
    return 1024 * int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0])


def peak_memory(recipe: str, data: str, config: Config) -> int:
    """In bytes, and in a process of its own. On a CPU: the growth of the resident set, on Linux."""
    before, step = peak_resident_bytes(), make_step(recipe, data, config)
    for _ in range(2):
        step()
    if torch.cuda.is_available():
        return torch.cuda.max_memory_allocated()
    return peak_resident_bytes() - before


def with_range(values: list[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--config", default="base")
    parser.add_argument("--phonemes", type=int, default=4096)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--compile", action="store_true")
    options = parser.parse_args()
    settings = {"batch.phonemes": options.phonemes, "batch.word_candidates": max(1024, options.phonemes // 4)}
    settings |= {"optimizer.growth": 0, "hardware.compile": options.compile}
    config = validated(Config, preset(options.config) | settings, "The options")

    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        ours, theirs = (pool.apply(peak_memory, (recipe, options.data, config)) for recipe in (OURS, ORIGINAL))
    steps = {recipe: make_step(recipe, options.data, config) for recipe in (OURS, MATMUL, ORIGINAL, FEW_CLASSES)}
    for step in steps.values():
        step()
    # Taking turns lets a machine whose speed drifts slow all recipes alike.
    rounds = [{recipe: rate(step) for recipe, step in steps.items()} for _ in range(options.rounds)]

    print(f"{options.config}, {options.phonemes} phonemes a step, {compute_dtype('auto', default_device())}")
    for recipe in (OURS, ORIGINAL, FEW_CLASSES):
        ratios = [rates[OURS].phonemes / rates[recipe].phonemes for rates in rounds]
        faster = f"; plbert is faster by {with_range(ratios, '.2f')}" * (recipe != OURS)
        print(f"{recipe:<26}{median(rates[recipe].phonemes for rates in rounds):>9,.0f} phonemes/s{faster}")
    shares, limit = [r[OURS].flops / r[MATMUL].flops for r in rounds], median(r[MATMUL].flops for r in rounds)
    print(f"the encoder's FLOPs reach {with_range(shares, '.0%')} of the matmul rate, {limit / 1e9:,.0f} GFLOP/s")
    print(f"peak memory: {ours / 1e6:,.0f} MB against {theirs / 1e6:,.0f} MB, {ours / theirs:.0%}")
    batches = map(fresh_step(Corpus(options.data), config)[1].batch, range(1, 4 * WINDOW_STEPS + 1))
    loaded = rate(lambda: Work(sum(int((batch["utterances"] > 0).sum()) for batch in batches)))
    print(f"loader: {loaded.phonemes / 1e6:.1f}M phonemes/s")


if __name__ == "__main__":
    main()
