"""A run's held-out evaluations, in the first process."""

from functools import cached_property

import torch

from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.evaluation.evaluator import Evaluator
from plbert.model.heads import PLBert
from plbert.runs.history import History, Validation
from plbert.runs.results import Evaluation
from plbert.runs.run import Run
from plbert.runs.state import TrainState


class Validator:
    def __init__(
        self, run: Run, mixture: Mixture, config: Config, dtype: torch.dtype, state: TrainState | None
    ) -> None:
        self._run, self._mixture, self._config, self._dtype = run, mixture, config, dtype
        self.validations: list[Validation] = list(state.validations) if state else []
        self.latest: Evaluation | None = state.eval if state else None

    def evaluate(self, model: PLBert, step: int, settled: bool) -> Evaluation:
        fully_grown = model.encoder.shape.layers == self._config.model.layers
        history = History(tuple(self.validations), settled, fully_grown, frozenset(self._run.steps()))
        return self._evaluator(model, self._dtype, step, history)

    def remember(self, evaluation: Evaluation, layers: int, settled: bool) -> bool:
        """Adds it to the run's history, and says whether it is the best so far."""
        self.latest = evaluation
        self.validations.append(Validation.of(evaluation, layers, settled))
        return History(tuple(self.validations)).best is self.validations[-1]

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._mixture.corpora, self._config.validation.phonemes)
