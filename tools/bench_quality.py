"""Times how soon our recipe reaches the held-out losses that the original has after a long, tuned run.

python tools/bench_quality.py --data data/tr [--config small] [--minutes 90] [--seeds 2] [--json curves.json]
python tools/bench_quality.py --data data/tr --try 0.001 0.1 0.4    # against another schedule

All recipes get the same corpus, classes, phonemes a step, device and precision, and one evaluation scores them.
The clock counts set-up, data loading and the optimiser, and not the evaluation. The original needs over 3,000 steps to
leave its plateau, and the ratio is only fair if --minutes allows that.
"""

import argparse
import json
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from baseline import Baseline
from trial import Point, held_out, synchronize, train_ours, two_losses

from plbert.config import Config, parse_assignments, validated
from plbert.corpus.store import Corpus
from plbert.model.devices import compute_dtype, default_device

_BASELINE = "original, tuned"
_PHONEMES = 2048
_POINTS = 12
_FIRST_STEPS, _TRIES = 20, 8


class Schedule(NamedTuple):
    rate: float
    warmup: float  # shares of the time
    decay: float

    def at(self, done: float) -> float:
        return self.rate * min(
            1, done / self.warmup if self.warmup else 1, (1 - done) / self.decay if self.decay else 1
        )


TUNED = Schedule(5e-4, 0.03, 0.2)


def train_baseline(corpus: Corpus, config: Config, schedule: Schedule, budget: float) -> Iterator[Point]:
    device, started = default_device(), time.perf_counter()
    classes = len(corpus.maps.tokens)
    baseline = Baseline(corpus, config.model, config.batch.phonemes, classes, device, compute_dtype("auto", device))
    seconds, steps = 0.0, 0
    for point in reversed(range(_POINTS)):
        while seconds < budget / 1.5**point:
            baseline.step(schedule.at(seconds / budget))
            synchronize()
            seconds, steps, started = seconds + time.perf_counter() - started, steps + 1, time.perf_counter()
        yield held_out(baseline.as_plbert(), corpus, config, seconds, steps)
        started = time.perf_counter()


def doubling(corpus: Corpus, config: Config, goal: Point, budget: float) -> Iterator[Point]:
    """Whole runs, each with its own schedule and twice as long as the last, until one passes the goal."""
    for power in count():
        yield (point := train_ours(corpus, config.model_copy(update={"steps": _FIRST_STEPS << power})))
        if point.passes(goal) or point.seconds > budget:
            return


def reach(corpus: Corpus, config: Config, goal: Point, curve: list[Point]) -> Iterator[Point]:
    """Whole runs from the length at which `curve` crosses the goal, a tenth longer each, until one passes it."""
    lengths, gaps = np.log([p.steps for p in curve]), [p.behind(goal) for p in curve]
    steps = np.exp(np.interp(0, np.minimum.accumulate(gaps)[::-1], lengths[::-1]))
    for _ in range(_TRIES):
        yield (point := train_ours(corpus, config.model_copy(update={"steps": round(steps)})))
        if point.passes(goal):
            return
        steps *= 1.1


def shown(name: str, points: Iterator[Point]) -> list[Point]:
    result = []
    for point in points:
        print(f"{name:<16}{point}", flush=True)
        result.append(point)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", required=True)
    parser.add_argument("--config", default="small")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--minutes", type=float, default=90)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--json", type=Path, help="where to write the curves, for plot_quality.py")
    parser.add_argument(
        "--try", dest="schedule", type=float, nargs=3, default=TUNED, metavar=("RATE", "WARMUP", "DECAY")
    )
    options = parser.parse_args()
    corpus, budget = Corpus(options.data), 60 * options.minutes
    settings = two_losses(options.config) | {"batch.phonemes": _PHONEMES} | parse_assignments(options.set)
    config = validated(Config, settings, "The options")
    curves = {_BASELINE: shown(_BASELINE, train_baseline(corpus, config, Schedule(*options.schedule), budget))}
    goal = curves[_BASELINE][-1]
    curves["plbert"] = shown("plbert", doubling(corpus, config, goal, budget))
    seeded = (config.model_copy(update={"seed": seed}) for seed in range(options.seeds))
    ends = [shown(f"plbert, seed {c.seed}", reach(corpus, c, goal, curves["plbert"]))[-1] for c in seeded]
    ratios = [goal.seconds / end.seconds * end.passes(goal) for end in ends]  # 0 for a seed that never gets there
    print(f"reached {median(ratios):.1f} times sooner ({min(ratios):.1f} to {max(ratios):.1f})", flush=True)
    if options.json:
        content = {name: [point._asdict() for point in curve] for name, curve in curves.items()}
        options.json.write_text(json.dumps(content), encoding="utf-8")


if __name__ == "__main__":
    main()
