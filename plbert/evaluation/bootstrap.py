"""Bootstrap intervals. Whole utterances or recordings are resampled, since the errors within one go together."""

import numpy as np

from plbert.runs.results import Interval

_DRAWS = 400


def resample_counts(groups: int) -> np.ndarray:
    """A row for each resample: how often it draws each group. The rows never change, so differences are paired."""
    return np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), _DRAWS)


def central_95(values: np.ndarray) -> Interval:
    low, high = np.nanpercentile(values, [2.5, 97.5]).round(4).tolist()
    return low, high


def interval(values: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> Interval | None:
    """The 95% interval of the weighted mean of `values`; `groups` numbers their utterances from 0."""
    weights = weights.astype(np.float64)
    sums, counts = np.bincount(groups, np.where(weights > 0, values, 0) * weights), np.bincount(groups, weights)
    if not counts.any() or not np.isfinite(sums).all():
        return None
    draws = resample_counts(len(sums))
    sums, counts = draws @ sums, draws @ counts
    return central_95(sums[counts > 0] / counts[counts > 0])
