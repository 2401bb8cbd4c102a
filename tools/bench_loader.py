"""The share of the time that a fast device would wait for its batches: python tools/bench_loader.py --data data/tr

A sleep stands in for the step. Unlike a real step it leaves Python's lock free, so `check_device.py` measures that too.
"""

import argparse
import time
from collections.abc import Callable

from plbert.batches.batch import Batch
from plbert.batches.sampler import WINDOW_STEPS
from plbert.config import Config, preset, validated
from plbert.corpus.mixture import Mixture
from plbert.training.distributed.devices import Devices
from plbert.training.loader import Loader
from plbert.training.objectives import objectives_of


def waiting_share(loader: Loader, step: Callable[[int, Batch], object], steps: int) -> float:
    """From the first batch on."""
    working, started = 0.0, 0.0
    for number, batch in loader.prefetched(range(1, steps + 1), Devices()):
        began = time.perf_counter()
        started = started or began
        step(number, batch)
        working += (ended := time.perf_counter()) - began
    return 1 - working / (ended - started)


def cost_of_a_rank(loader: Loader, ranks: int) -> float:
    """Processor seconds a step, packing included."""
    started = time.process_time()
    for step in range(1, 2 * WINDOW_STEPS + 1):
        loader.batch(step, 0, ranks)
    return (time.process_time() - started) / (2 * WINDOW_STEPS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--step-ms", type=float, default=15)
    parser.add_argument("--voice", help="A voice teacher, whose rows the loader then makes too.")
    options = parser.parse_args()
    config, mixture = validated(Config, preset("base") | {"voice.model": options.voice}, ""), Mixture([options.data])
    loader = Loader(mixture, config, objectives_of(config, mixture))
    share = waiting_share(loader, lambda *_: time.sleep(options.step_ms / 1000), 5 * WINDOW_STEPS)
    print(f"{config.batch.phonemes:,} phonemes a step, {options.step_ms:g} ms a step: {share:.1%} is spent waiting")
    for ranks in (1, 2, 8):
        print(f"one of {ranks} process(es) makes its part of a batch in {1000 * cost_of_a_rank(loader, ranks):.1f} ms")


if __name__ == "__main__":
    main()
