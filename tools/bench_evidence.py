"""How often the speech probe finds a gain for an encoder that is no better than its baselines.

python tools/bench_evidence.py --alignments DIR --lang ru [--sizes 3 25 50 100] [--fits 12] [--trials 200]

All three sides of the comparison read bare symbols, and differ only in the predictor's seeds, so every win is chance.
For each size, predictors are fitted on three times that many recordings, and scored on random draws from the rest.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from plbert.api.phonemize import open_pipeline
from plbert.evaluation.speech.evidence import outcomes
from plbert.evaluation.speech.features import prepare
from plbert.evaluation.speech.predictor import Example, fit_and_predict
from plbert.evaluation.speech.reading import read_recording
from plbert.evaluation.speech.scores import Resampled
from plbert.evaluation.speech.task import speech_task
from plbert.maps import SymbolTable
from plbert.runs.results import SPEECH_METRICS, SpeechScores
from plbert.speech.clips import Skipped
from plbert.speech.textgrids import read_alignments


def examples_of(folder: Path, lang: str) -> list[Example]:
    task, table = speech_task(folder.name, read_alignments(folder, Skipped()), Skipped()), SymbolTable()
    pipeline = open_pipeline(lang, None, None, None, None, None)[0]
    readings = (read_recording(recording, pipeline, table) for recording in task.recordings)
    kept = [
        (own, targets)
        for own, targets in zip(readings, task.targets, strict=True)
        if own and (own.spans[:, 1] > own.spans[:, 0]).all()
    ]
    one_hot = [F.one_hot(torch.tensor(own.ids), len(table)).byte() for own, _ in kept]
    features = prepare(one_hot, len(kept), len(table))
    return [
        Example(own, torch.from_numpy(reading.spans), torch.from_numpy(targets))
        for own, (reading, targets) in zip(features, kept, strict=True)
    ]


def plain_outcomes(difference: SpeechScores) -> dict[str, int]:
    """By the 95% intervals as they are."""
    estimates = {key: getattr(difference, key) for key in SPEECH_METRICS}
    return {
        key: SPEECH_METRICS[key].better * ((own.interval[0] > 0) - (own.interval[1] < 0))
        for key, own in estimates.items()
        if own
    }


def finds_a_gain(against_bare: dict[str, int], against_untrained: dict[str, int]) -> bool:
    wins = (outcome > 0 and against_untrained[key] > 0 for key, outcome in against_bare.items())
    return any(wins) and min(against_bare.values()) >= 0


def chance_rates(examples: list[Example], size: int, fits: int, trials: int) -> np.ndarray:
    """The share of trials that find a gain: by plain intervals, and by the probe's own rule."""
    random, pool = np.random.default_rng(size), examples[3 * size :]
    ends = np.cumsum([len(each.spans) for each in pool])[:-1]
    predictions = [np.split(fit_and_predict(examples[: 3 * size], pool, s, lambda: None), ends) for s in range(fits)]
    answers = []
    for _ in range(trials):
        drawn = random.choice(len(pool), size, replace=False)
        targets = np.concatenate([pool[index].targets for index in drawn])
        recording = np.repeat(range(size), [len(pool[index].spans) for index in drawn])
        encoder, *baselines = (
            Resampled.of(
                [np.concatenate([predictions[s][index] for index in drawn]) for s in seeds], targets, recording
            )
            for seeds in random.permutation(fits)[:6].reshape(3, 2)
        )
        differences = [(encoder - baseline).summary() for baseline in baselines]
        answers.append([finds_a_gain(*map(rule, differences)) for rule in (plain_outcomes, outcomes)])
    return np.mean(answers, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--alignments", type=Path, required=True)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[3, 25, 50, 100], help="Recordings that are scored.")
    parser.add_argument("--fits", type=int, default=12, help="Predictors for each size; six or more.")
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    examples = examples_of(options.alignments, options.lang)
    for size in options.sizes:
        plain, own = chance_rates(examples, size, options.fits, options.trials)
        print(f"{size} scored: a gain by chance in {own:.1%} of trials, and {plain:.1%} by plain intervals", flush=True)


if __name__ == "__main__":
    main()
