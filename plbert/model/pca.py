"""Principal component analysis."""

import torch
from torch import Tensor


def principal_axes(covariance: Tensor, count: int | None = None) -> tuple[Tensor, Tensor]:
    """The greatest variances, in falling order, and their axes as columns, in double precision.

    An eigenvector's sign is arbitrary, so each is turned to make its largest entry positive.
    """
    variances, axes = torch.linalg.eigh(covariance.double())
    variances, axes = variances.flip(0)[:count], axes.flip(1)[:, :count]
    return variances, axes * axes.gather(0, axes.abs().argmax(0, keepdim=True)).sign()
