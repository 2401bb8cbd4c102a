"""A run's held-out evaluations, in the first process."""

from collections.abc import Sequence
from functools import cached_property

import torch

from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.evaluation.evaluator import Evaluator
from plbert.runs.history import History, Validation
from plbert.runs.results import Evaluation
from plbert.runs.run import Run
from plbert.runs.state import TrainState
from plbert.runs.verifier import tolerated_changes
from plbert.training.model import PretrainingModel
from plbert.training.objective_losses import ObjectiveMeter
from plbert.training.objectives.base import Objective


class Validator:
    def __init__(
        self,
        run: Run,
        mixture: Mixture,
        config: Config,
        objectives: Sequence[Objective],
        dtype: torch.dtype,
        state: TrainState | None,
    ) -> None:
        self._run, self._mixture, self._config, self._dtype = run, mixture, config, dtype
        self.validations: list[Validation] = list(state.validations) if state else []
        self._objectives = objectives
        # Sums under other weights can't be compared, so the run is then judged by its phoneme and word losses.
        changes = tolerated_changes(config, state.config) if state else []
        if any(".weight" in change or "losses." in change for change in changes):
            self.validations = list(History(tuple(self.validations)).unweighted().validations)
        self.latest: Evaluation | None = state.eval if state else None

    def evaluate(self, model: PretrainingModel, step: int, settled: bool) -> Evaluation:
        fully_grown = model.encoder.shape.layers == self._config.model.layers
        history = History(tuple(self.validations), settled, fully_grown, frozenset(self._run.steps()))
        return self._evaluator(model, self._dtype, step, history, self._meter.weigher(model, self._dtype))

    def remember(self, evaluation: Evaluation, layers: int, settled: bool) -> bool:
        """Adds it to the run's history, and says whether it is the best so far."""
        self.latest = evaluation
        self.validations.append(Validation.of(evaluation, layers, settled))
        return History(tuple(self.validations)).best is self.validations[-1]

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._mixture.corpora, self._config.validation.phonemes)

    @cached_property
    def _meter(self) -> ObjectiveMeter:
        return ObjectiveMeter(self._mixture, self._config, self._objectives)
