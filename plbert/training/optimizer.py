"""Muon for the layer's six matrices and AdamW for the rest.

`torch.optim.Muon` can't skip a bad step without asking the host, and always computes in bf16, which is very slow on
devices that only emulate it.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from plbert.config import Optimizing
from plbert.training.distributed.sharding import assign, gathered, local, shard_like

_MATRICES = {f"encoder.{name}.weight" for name in ("query", "key", "value", "attention_out", "ffn_in", "ffn_out")}
_MOMENTUM = 0.85
_BETAS = 0.9, 0.98
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class Optimizer:
    def __init__(self, model: nn.Module, settings: Optimizing, dtype: torch.dtype) -> None:
        self._settings = settings
        self._dtype = dtype if dtype == torch.bfloat16 else torch.float32
        self._parameters = dict(model.named_parameters())
        self.state: dict[str, Tensor] = {}
        for name, parameter in self._parameters.items():
            for part in ("momentum",) if name in _MATRICES else ("mean", "variance"):
                self.state[f"{name}.{part}"] = torch.zeros_like(parameter)
            if name not in _MATRICES:
                self.state[f"{name}.steps"] = torch.zeros((), device=parameter.device)

    @torch.no_grad()
    def step(self, factor: float, loss: Tensor, loss_scale: float) -> Tensor:
        """Updates the weights unless the loss or a gradient is not finite, and returns the gradients' norm."""
        gradients = {name: p.grad for name, p in self._parameters.items() if p.grad is not None}
        norm = gathered(nn.utils.get_total_norm(gradients.values())) / loss_scale
        good = (norm + loss).isfinite()
        divisor = (norm / self._settings.clip).clamp(min=1) * loss_scale
        matrices = {name: gradients.pop(name) for name in sorted(_MATRICES)}
        self._muon(matrices, divisor, good, factor * self._settings.matrix_lr)
        # Most rows of the word head get a signal only now and then, so it learns faster with a rate of its own.
        head = {name: gradients.pop(name) for name in ("word_head.weight", "word_head.bias")}
        self._adamw(head, divisor, good, factor * self._settings.word_head_lr)
        self._adamw(gradients, divisor, good, factor * self._settings.lr)
        self.zero_gradients()
        return norm

    def zero_gradients(self) -> None:
        for parameter in self._parameters.values():
            parameter.grad = None

    def load(self, saved: Mapping[str, Tensor]) -> None:
        assign(self.state, saved, "optimiser state")

    def _muon(self, gradients: dict[str, Tensor], divisor: Tensor, good: Tensor, rate: float) -> None:
        """Updates all matrices in one batch, since on a GPU small kernels cost more to launch than to run."""
        parameters = [self._parameters[name] for name in gradients]
        local_gradients = [*map(local, gradients.values())]
        momenta = [local(self.state[f"{name}.momentum"]) for name in gradients]
        torch._foreach_div_(local_gradients, divisor)
        for gradient, momentum in zip(local_gradients, momenta, strict=True):
            torch.where(good, gradient, momentum, out=gradient)
        torch._foreach_lerp_(momenta, local_gradients, 1 - _MOMENTUM)
        torch._foreach_lerp_(local_gradients, momenta, _MOMENTUM)
        whole = _orthogonalize([*map(gathered, gradients.values())], self._dtype)
        updates = [local(shard_like(update, parameter)) for update, parameter in zip(whole, parameters, strict=True)]
        torch._foreach_add_(updates, [*map(local, parameters)], alpha=self._settings.weight_decay)
        torch._foreach_mul_(updates, good * rate)
        torch._foreach_sub_([*map(local, parameters)], updates)

    def _adamw(self, gradients: dict[str, Tensor], divisor: Tensor, good: Tensor, rate: float) -> None:
        guards: dict[str, Any] = {"grad_scale": divisor, "found_inf": (~good).float()}
        if good.device.type == "mps":  # not every release's kernel takes them there, so the host decides
            if not good:
                return
            gradients, guards = {name: gradient / divisor for name, gradient in gradients.items()}, {}
        means, variances, steps = (
            [local(self.state[f"{name}.{part}"]) for name in gradients] for part in ("mean", "variance", "steps")
        )
        adamw(
            [local(self._parameters[name]) for name in gradients],
            [local(gradient) for gradient in gradients.values()],
            means,
            variances,
            [],
            steps,
            fused=True,
            **guards,
            amsgrad=False,
            beta1=_BETAS[0],
            beta2=_BETAS[1],
            lr=rate,
            weight_decay=self._settings.weight_decay,
            eps=1e-8,
            maximize=False,
        )


def _orthogonalize(matrices: list[Tensor], dtype: torch.dtype) -> list[Tensor]:
    """Makes each matrix nearly orthogonal, up to a scale, by five Newton-Schulz steps."""
    lying = [matrix.T if matrix.shape[0] > matrix.shape[1] else matrix for matrix in matrices]
    a, b, c = _NEWTON_SCHULZ
    for shape in dict.fromkeys(matrix.shape for matrix in lying):
        alike = [index for index, matrix in enumerate(lying) if matrix.shape == shape]
        x = torch.stack([lying[index] for index in alike])
        x = (x / torch.linalg.vector_norm(x, dim=(1, 2), keepdim=True).clamp(min=1e-7)).to(dtype)
        for _ in range(5):
            gram = x @ x.mT
            x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
        # Scaled to the size of an AdamW update, so that one range of rates suits both.
        for index, update in zip(alike, x.float().mul_(0.2 * max(shape) ** 0.5), strict=True):
            lying[index] = update
    return [new if new.shape == old.shape else new.T.contiguous() for new, old in zip(lying, matrices, strict=True)]
