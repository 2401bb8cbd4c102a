"""Probes equal runs with and without the teacher and masked punctuation.

python tools/bench_objectives.py --data data/tr --probe dev.conllu --probe test.conllu [--steps 400] [--seeds 2]
"""

import argparse
import tempfile
from typing import Any

import plbert


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--probe", action="append", required=True)
    parser.add_argument("--teacher", default="google-bert/bert-base-multilingual-cased")
    parser.add_argument("--config", default="small")
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    variants: dict[str, dict[str, Any]] = {
        "plain": {},
        "teacher": {"teacher.model": options.teacher},
        "punctuation": {"masking.punctuation_rate": 0.4},
    }
    for seed in range(options.seeds):
        for name, settings in variants.items():
            with tempfile.TemporaryDirectory() as run:
                quick = settings | {"validation.phonemes": 10_000}
                trained = plbert.train(
                    options.data, run, options.config, steps=options.steps, seed=seed, settings=quick
                )
                result = plbert.evaluate(run, probes=options.probe)
            line = f"{name:<12}seed {seed}  {trained['phonemes_per_second']:,.0f} phonemes/s"
            line += f"  word loss {result['word_loss']:.3f}"
            for task, probe in result["probes"].items():
                low, high = probe["intervals"]["accuracy"]
                line += f"  {task} {probe['accuracy']:.1%} ({low:.1%} to {high:.1%}; untrained {probe['untrained']:.1%}"
                line += f", majority {probe['majority']:.1%})"
            print(line, flush=True)


if __name__ == "__main__":
    main()
