"""What the predictor reads at each symbol. Bare symbols and every encoder are prepared in the same way."""

from collections.abc import Sequence

import torch
from torch import Tensor

from plbert.model.pca import principal_axes

_MAX_DIMENSIONS = 256
_NORM = 8
_WORD_VECTOR_SHARE = 0.7  # of the states' length
_PRIOR_COUNT = 3


def prepare(features: Sequence[Tensor], fitted: int, size: int) -> list[Tensor]:
    """Centres the states at each position, and turns them to their principal axes, by the first `fitted` alone.

    An LSTM knows the position anyway, and its embedding would be noise that only the encoders carry. Nothing is
    whitened, since a TTS model doesn't whiten either: what an encoder says faintly stays faint.

    The states are the first `size` columns. Any others are a text branch's word vectors, which are only scaled.
    """
    states = [utterance[:, :size] for utterance in features]
    vectors = [utterance[:, size:] * (_NORM * _WORD_VECTOR_SHARE) for utterance in features]
    longest = max(map(len, states))
    sums, counts = torch.zeros(longest, size), torch.zeros(longest, 1)
    for utterance in states[:fitted]:
        sums[: len(utterance)] += utterance
        counts[: len(utterance)] += 1
    means = (sums + _PRIOR_COUNT * sums.sum(0) / counts.sum()) / (counts + _PRIOR_COUNT)

    def centred(utterance: Tensor) -> Tensor:
        return utterance - means[: len(utterance)]

    covariance = torch.zeros(size, size)
    for start in range(0, fitted, 64):
        part = torch.cat([*map(centred, states[start : min(fitted, start + 64)])])
        covariance += part.T @ part / counts.sum()
    variances, axes = principal_axes(covariance, _MAX_DIMENSIONS)
    kept = int((variances > 1e-6 * variances[0]).sum()) or 1
    projection = (axes[:, :kept] * _NORM / variances[:kept].sum().clamp(min=1e-12).sqrt()).float()
    return [
        torch.cat([centred(utterance) @ projection, extra], dim=1)
        for utterance, extra in zip(states, vectors, strict=True)
    ]
