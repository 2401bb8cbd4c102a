"""The weights of a new run: fresh, or carried over from another model."""

import torch

from plbert.config import Config
from plbert.console import say
from plbert.corpus.mixture import Mixture
from plbert.maps.symbols import visible
from plbert.model.initialize import initialize, start_at_frequencies
from plbert.model.pretrained import Pretrained
from plbert.model.transfer import transfer
from plbert.training.model import PretrainingModel
from plbert.training.objectives import objectives_of
from plbert.training.tuning.memory import check_model_fits


def initial_weights(config: Config, mixture: Mixture, source: Pretrained | None) -> dict[str, torch.Tensor]:
    objectives = objectives_of(config, mixture)
    check_model_fits(config, mixture, objectives)
    model = PretrainingModel(config, mixture, objectives)
    initialize(model, config.seed, local=not source)
    start_at_frequencies(model, *mixture.frequencies(config.mix))
    for objective in objectives:
        if objective.name in model.constants:
            objective.fit_constants(model.constants[objective.name])
    if source:
        say("\n".join(transfer(source, model, mixture.maps)))
    if len(mixture.paths) > 1:
        say(_merged(mixture))
    return model.state_dict()


def _merged(mixture: Mixture) -> str:
    table = mixture.maps.symbols
    new = ", ".join(f"{visible(symbol)} at id {index}" for symbol, index in table.additions().items())
    return (
        f"Merged the maps: {len(mixture.maps.tokens):,} word classes and {len(table)} symbols; "
        f"beyond StyleTTS2's: {new or 'none'}."
    )
