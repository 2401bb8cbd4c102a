"""The weights of a new run: fresh, or carried over from another model."""

from collections.abc import Sequence

import torch

from plbert.config import Config
from plbert.core.console import tell
from plbert.corpus.mixture import Mixture
from plbert.maps.symbols import visible
from plbert.model.initialize import initialize, start_at_frequencies
from plbert.model.pretrained import Pretrained
from plbert.model.transfer import transfer
from plbert.model.weights import read_safetensors
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.state import WEIGHTS
from plbert.training.model import PretrainingModel
from plbert.training.objectives.base import Objective
from plbert.training.tuning.memory import check_model_fits


def initial_weights(
    config: Config, mixture: Mixture, objectives: Sequence[Objective], pretrained: Pretrained | None
) -> dict[str, torch.Tensor]:
    check_model_fits(config, mixture, objectives)
    model = PretrainingModel(config, mixture, objectives)
    initialize(model, config.seed, local=not pretrained)
    start_at_frequencies(model, *mixture.frequencies(config.mix))
    for objective in objectives:
        if objective.name in model.constants:
            objective.fit_constants(model.constants[objective.name], _earlier_constants(objective, pretrained))
    if pretrained:
        tell("\n".join(transfer(pretrained, model, mixture.maps)))
    if len(mixture.paths) > 1:
        tell(_merged(mixture))
    return model.state_dict()


def _earlier_constants(objective: Objective, pretrained: Pretrained | None) -> dict[str, torch.Tensor]:
    """Those of the run that this one starts from, if it had the same teacher."""
    origin, prefix = pretrained and pretrained.origin, f"constants.{objective.name}."
    if not isinstance(origin, Checkpoint) or not objective.teachers.items() <= origin.state.teachers.items():
        return {}
    saved = read_safetensors(origin.path / WEIGHTS)
    return {name.removeprefix(prefix): tensor for name, tensor in saved.items() if name.startswith(prefix)}


def _merged(mixture: Mixture) -> str:
    table = mixture.maps.symbols
    new = ", ".join(f"{visible(symbol)} at id {index}" for symbol, index in table.additions().items())
    return (
        f"Merged the maps: {len(mixture.maps.tokens):,} word classes and {len(table)} symbols; "
        f"beyond StyleTTS2's: {new or 'none'}."
    )
