"""What each idea in the recipe is worth: the held-out losses of short runs that leave one out and take as long.

python tools/bench_ideas.py --data data/tr [--steps 200] [--seeds 2] [--config small] [--only NAME] [--set KEY=VALUE]
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

from trial import train_ours, two_losses

from plbert.config import Config, parse_assignments, validated
from plbert.corpus.store import Corpus
from plbert.model.initialize import initialize
from plbert.training import optimizer


class Without(NamedTuple):
    settings: dict[str, Any] = {}  # noqa: RUF012 (never changed)
    change: Callable[[], AbstractContextManager[Any]] = nullcontext  # where no setting turns the idea off
    steps: float = 1  # the share of the steps that fits into the same time; the printed seconds are the check


@contextmanager
def _adamw_alone() -> Iterator[None]:
    with patch.object(optimizer, "_MATRICES", set()), patch.object(optimizer.Optimizer, "_muon"):
        yield


def variants(config: Config) -> dict[str, Without]:
    return {
        "nothing": Without(),
        "locality bias": Without(change=partial(patch, "trial.initialize", partial(initialize, local=False))),
        "growing layers": Without({"optimizer.growth": 0}, steps=0.62),
        "Muon": Without({"optimizer.lr": 1e-3}, _adamw_alone, steps=1.2),
        "word head's own rate": Without({"optimizer.word_head_lr": config.optimizer.lr}),
        "sampled softmax": Without({"batch.word_candidates": 1 << 20}, steps=0.6),
        "blocks side by side": Without(change=partial(patch, "plbert.batches.sampler._GROUP_BLOCKS", 1)),
        "start at frequencies": Without(change=partial(patch, "trial.start_at_frequencies")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--config", default="small")
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--only", action="append", metavar="NAME")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    corpus, settings = Corpus(options.data), two_losses(options.config) | parse_assignments(options.set)
    known = variants(validated(Config, settings, "The options"))
    for name in options.only or known:
        for seed in range(options.seeds):
            length = {"steps": round(options.steps * known[name].steps), "seed": seed}
            with known[name].change():
                point = train_ours(corpus, validated(Config, settings | known[name].settings | length, name))
            print(f"without {name:<21} seed {seed} {point}", flush=True)


if __name__ == "__main__":
    main()
