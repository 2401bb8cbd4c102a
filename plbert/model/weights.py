"""Saved weights: reading them, strict loading, and their checksum."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from plbert.core.errors import InputError, MismatchError
from plbert.maps import SymbolTable
from plbert.model.heads import PLBert
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Imported
from plbert.runs.state import WEIGHTS


def read_safetensors(path: Path) -> dict[str, Tensor]:
    try:
        return {name: tensor.clone() for name, tensor in load_file(path).items()}  # not mapped: the file may go
    except (OSError, SafetensorError) as error:
        raise InputError(f"Can't read {path}: {error}.") from None


def read_model(folder: Checkpoint | Imported) -> PLBert:
    """The saved model, with as many layers as it has grown to."""
    tensors = read_safetensors(folder.path / WEIGHTS)
    heads = {name.removesuffix("_head.bias"): len(bias) for name, bias in tensors.items() if "_head.bias" in name}
    model = PLBert(folder.state.config.model, len(SymbolTable.load(folder.path / "symbols.json")), heads)
    weights = {name: tensor for name, tensor in tensors.items() if not name.startswith("constants.")}
    load_strictly(model, weights, str(folder.path))
    model.encoder.set_layers(folder.state.layers)
    return model


def load_strictly(model: nn.Module, saved: Mapping[str, Tensor], what: str) -> None:
    check_same_tensors(model.state_dict(), saved, what)
    model.load_state_dict(saved)


def check_same_tensors(expected: Mapping[str, Tensor], saved: Mapping[str, Tensor], what: str) -> None:
    problems = [f"{what}: the tensor {name} is missing." for name in expected if name not in saved]
    for name, tensor in saved.items():
        if name not in expected:
            problems.append(f"{what}: the tensor {name} has no place in the model.")
        elif tensor.shape != expected[name].shape:
            problems.append(
                f"{what}: {name} is {tuple(tensor.shape)}, but the model's is {tuple(expected[name].shape)}."
            )
    if problems:
        raise MismatchError(problems)


def weights_sha256(weights: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(f"{name}{tuple(weights[name].shape)}".encode())
        digest.update(weights[name].cpu().contiguous().numpy().data)
    return digest.hexdigest()
