"""Between a checkpoint's tensors and our modules, which have no weight norm."""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

import torch
from torch import Tensor, nn

Part = TypeVar("Part", bound=nn.Module)
# Kokoro keeps these convolutions' weights as they are, and all others as a length and a direction.
_WITHOUT_WEIGHT_NORM = re.compile(r"(F0_proj|N_proj|noise_convs\.\d)\.weight$")


def with_older_names(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Fine-tuning recipes save weight norm under torch's newer names, which Kokoro's own loader passes over."""
    renamed = {}
    for name, tensor in tensors.items():
        name = name.replace("parametrizations.weight.original0", "weight_g")
        renamed[name.replace("parametrizations.weight.original1", "weight_v")] = tensor
    return renamed


def loaded(sized_for: Callable[[Mapping[str, Tensor]], Part], saved: Mapping[str, Tensor]) -> Part:
    """A frozen module with these tensors. Raises ValueError if one is missing, misshapen, or has no place."""
    tensors = _folded(saved)
    try:
        with torch.device("meta"):
            module = sized_for(tensors)
    except KeyError as error:
        raise ValueError(f"it lacks {error.args[0]}") from None
    shapes = {name: tensor.shape for name, tensor in module.state_dict().items()}
    unfit = sorted(name for name in shapes if name not in tensors or tensors[name].shape != shapes[name])
    unfit += sorted(tensors.keys() - shapes.keys())
    if unfit:
        raise ValueError(f"{len(unfit)} tensor(s) are missing, misshapen or have no place, such as {unfit[0]}")
    module.load_state_dict(tensors, assign=True)
    return module.requires_grad_(False)


def as_saved(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A module's tensors as Kokoro's checkpoints have them."""
    saved = {}
    for name, tensor in tensors.items():
        tensor = tensor.detach().cpu().contiguous()
        if tensor.ndim == 3 and name.endswith(".weight") and not _WITHOUT_WEIGHT_NORM.search(name):
            saved[f"{name}_g"] = tensor.norm(dim=(1, 2), keepdim=True)
            saved[f"{name}_v"] = tensor
        else:
            saved[name] = tensor
    return saved


def _folded(saved: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Copies of the tensors, with weight norm multiplied out."""
    tensors = {name: tensor.to(torch.float32, copy=True) for name, tensor in saved.items()}
    for name in [name.removesuffix("_g") for name in tensors if name.endswith("weight_g")]:
        if f"{name}_v" in tensors:
            direction = tensors.pop(f"{name}_v")
            tensors[name] = direction * (tensors.pop(f"{name}_g") / direction.norm(dim=(1, 2), keepdim=True))
    for name in [name.removesuffix(".norm.weight") for name in tensors if name.endswith(".norm.weight")]:
        _fold_norm_scales(tensors, name)
    return tensors


def _fold_norm_scales(tensors: dict[str, Tensor], name: str) -> None:
    """The `kokoro` package gives each instance norm a scale and a shift of its own. They fit into the style's."""
    scale = tensors.pop(f"{name}.norm.weight")
    shift = tensors.pop(f"{name}.norm.bias")
    scale_weight, shift_weight = tensors[f"{name}.fc.weight"].chunk(2)
    scale_bias, shift_bias = tensors[f"{name}.fc.bias"].chunk(2)
    weights = [scale[:, None] * scale_weight, shift_weight + shift[:, None] * scale_weight]
    biases = [scale * (1 + scale_bias) - 1, shift_bias + shift * (1 + scale_bias)]
    tensors[f"{name}.fc.weight"] = torch.cat(weights)
    tensors[f"{name}.fc.bias"] = torch.cat(biases)
