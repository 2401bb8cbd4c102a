"""The predictor's errors. Every resample takes the same recordings for all encoders, so differences are paired."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plbert.evaluation.bootstrap import central_95, resample_counts
from plbert.evaluation.speech.task import LENGTH, PAUSE, PITCH
from plbert.runs.results import Estimate, SpeechScores


@dataclass(frozen=True)
class Resampled:
    """Each metric on all the recordings, and then on each resample of them."""

    metrics: dict[str, np.ndarray]
    seed_variances: dict[str, float]  # of each metric's mean over the predictors

    @classmethod
    def of(cls, predictions: Sequence[np.ndarray], targets: np.ndarray, recording: np.ndarray) -> "Resampled":
        """The mean over several predictors. The arrays have a row for each word."""
        count = recording.max() + 1
        weights = np.vstack([np.ones(count), resample_counts(count)]).astype(np.float32)
        metrics: dict[str, np.ndarray] = {}
        variances: dict[str, float] = {}
        for name, column, metric, unit in (
            ("length_error_ms", LENGTH, _mean_error, 1000),
            ("pause_auc", PAUSE, _area_under_curve, 1),
            ("pitch_error_semitones", PITCH, _mean_error, 1),
        ):
            known = np.isfinite(targets[:, column])
            if len(np.unique(truth := targets[known, column])) > 1:
                of_words = weights[:, recording[known]]
                with np.errstate(invalid="ignore"):  # a resample of few recordings may have nothing to score
                    values = [metric(predicted[known, column], truth, of_words) for predicted in predictions]
                by_seed = unit * np.array(values, np.float64)
                metrics[name] = by_seed.mean(0)
                variances[name] = by_seed[:, 0].var() / max(1, len(by_seed) - 1)
        return cls(metrics, variances)

    def __sub__(self, other: "Resampled") -> "Resampled":
        return Resampled(
            {name: values - other.metrics[name] for name, values in self.metrics.items()},
            {name: variance + other.seed_variances[name] for name, variance in self.seed_variances.items()},
        )

    def summary(self) -> SpeechScores:
        def estimate(name: str) -> Estimate:
            values, seed_error = self.metrics[name], round(self.seed_variances[name] ** 0.5, 4)
            return Estimate(value=round(float(values[0]), 4), interval=central_95(values), seed_error=seed_error)

        return SpeechScores(**{name: estimate(name) for name in self.metrics})


def _mean_error(predicted: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ np.abs(predicted - truth) / weights.sum(1)


def _area_under_curve(predicted: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a pause is ranked above a place without one. A tie counts half."""
    order = predicted.argsort()
    ties = np.unique(predicted[order], return_index=True)[1]
    pauses, others = (np.add.reduceat((weights * side)[:, order], ties, axis=1) for side in (truth, 1 - truth))
    return (pauses * (others.cumsum(1) - others / 2)).sum(1) / pauses.sum(1) / others.sum(1)
