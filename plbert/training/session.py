"""A run in memory: what the loop steps, validates and saves, and how that is restored."""

import math
import time
from dataclasses import asdict
from functools import cached_property
from typing import Any

import torch

from plbert import __version__
from plbert.batches.sampler import Sampler
from plbert.console import say
from plbert.corpus.mixture import Mixture
from plbert.errors import MismatchError
from plbert.evaluation.evaluator import Evaluator
from plbert.evaluation.verdict import comparable, total_loss
from plbert.model.pretraining import Batch, PLBert
from plbert.model.weights import load_strictly, weights_sha256
from plbert.training import sharding, verifier
from plbert.training.checkpoint import Snapshot
from plbert.training.devices import Devices, compute_dtype
from plbert.training.length import steps_for_time, time_a_phoneme
from plbert.training.memory import first_micro_batch, fit_micro_batch
from plbert.training.plan import Plan
from plbert.training.stepper import Counters, Stepper

_CHECK_TOLERANCE = 1e-3
_REMEMBERED_FIGURES = ("step", "phoneme_loss", "word_loss", "word_accuracy", "training_loss")


class Session:
    def __init__(self, plan: Plan, devices: Devices) -> None:
        self.config, self.devices, self.mixture = plan.config, devices, Mixture(plan.data)
        if self.mixture.fingerprints != plan.fingerprints:
            raise MismatchError([f"{self.mixture} is another corpus on this host than on the first."])
        if devices.is_first_on_host and not devices.is_first:  # its copies have not been checked yet
            verifier.check(self.mixture, None)
        self.sampler = Sampler(self.mixture, plan.config)
        self.step = 0
        self.validations: list[dict[str, Any]] = []
        self.figures: dict[str, Any] | None = None  # of the latest validation

        # Memory must suffice for all the layers that the run will grow to.
        model = self._model_with(plan.weights, plan.config.model.layers)
        dtype = compute_dtype(plan.config.hardware.precision, devices.device)
        self.stepper = Stepper(model, plan.config, devices, dtype, self._micro_batch(model, dtype))
        self._check_batch: Batch
        if plan.resumed:
            self._restore(plan.resumed)
        else:
            self._check_batch = Batch(*(field.clone() for field in self.sampler.batch(1).rows(0, 1)))

    def whole_model(self) -> PLBert:
        """The model as one process can run it. Under FSDP, all processes must call this."""
        weights = self.stepper.model.state_dict()
        sharded = any(map(sharding.is_sharded, weights.values()))
        layers = self.stepper.model.encoder.shape.layers
        return self._model_with(sharding.snapshot(weights), layers) if sharded else self.stepper.model

    def fit_into(self, deadline: float) -> None:
        """Sets the number of steps so that the run ends by then, on the first process's clock."""
        devices, config = self.devices, self.config
        costs = time_a_phoneme(self.stepper, self.sampler.batch, config, lambda go_on: bool(devices.most(go_on)[0]))
        # One process validates while the others wait.
        held_out = sum(int(corpus.validation.block_sizes.sum()) for corpus in self.mixture.corpora.values())
        validated = devices.count * min(config.validation.phonemes, held_out)
        steps = devices.from_first(lambda: steps_for_time(config, deadline - time.monotonic(), *costs, validated))
        self.config = self.stepper.config = config.model_copy(update={"steps": steps})

    def evaluate(self, model: PLBert) -> dict[str, Any]:
        earlier = comparable(self.validations, self.step, self.config.model.layers)
        return self._evaluator(model, self.stepper.dtype, self.step, earlier)

    def remember(self, figures: dict[str, Any]) -> bool:
        """Adds a validation to the run's history, and says whether it is the best so far."""
        self.figures = figures
        self.validations.append(_remembered(figures) | {"layers": self.stepper.model.encoder.shape.layers})
        return min(self.validations, key=total_loss) is self.validations[-1]

    def snapshot(self) -> Snapshot | None:
        """None if the weights are broken, so that they never push out a good checkpoint. All processes must call it."""
        model = self.whole_model()
        weights, optimizer = (sharding.snapshot(part) for part in (model.state_dict(), self.stepper.optimizer.state))
        if not math.isfinite(loss := self._check_loss(model)):
            return None
        state = {
            "plbert": __version__,
            "step": self.step,
            "config": self.config.model_dump(mode="json"),
            "layers": model.encoder.shape.layers,
            "corpora": verifier.identities(self.mixture),
            "teachers": self._teachers,
            "weights_sha256": weights_sha256(weights),
            "check_loss": loss,
            "counters": asdict(self.stepper.counters),
            "eval": self.figures,
            "validations": list(self.validations),
        }
        return Snapshot(state, weights, optimizer, self._check_batch)

    @property
    def _teachers(self) -> dict[str, str]:
        return {name: vectors.record["fingerprint"] for name, vectors in self.sampler.teachers.items()}

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.mixture.corpora, self.config.validation.phonemes)

    def _model_with(self, weights: dict[str, torch.Tensor], layers: int) -> PLBert:
        model = PLBert.for_maps(self.config, self.mixture.maps)
        load_strictly(model, weights, "The checkpoint")
        model.encoder.set_layers(layers)
        return model.to(self.devices.device)

    def _micro_batch(self, model: PLBert, dtype: torch.dtype) -> int:
        wanted = first_micro_batch(self.config, self.devices)
        fitting = fit_micro_batch(model, dtype, wanted, self.config.batch.word_candidates)
        return -self.devices.most(-fitting)[0]

    def _restore(self, saved: Snapshot) -> None:
        state = saved.state
        if self._teachers != state["teachers"]:
            problem = f"The vectors were made again, and {self.config.teacher.model} has other weights now."
            raise MismatchError([problem], "Restore the old teacher, or start a new --run with --init-from this one.")
        self.step, self.validations, self.figures = state["step"], list(state["validations"]), state["eval"]
        self.stepper.model.encoder.set_layers(state["layers"])
        self.stepper.optimizer.load(saved.optimizer)
        self.stepper.counters = Counters(**state["counters"])
        self._check_batch = saved.check_batch
        loss = self._check_loss(self.whole_model())
        if not math.isclose(loss, state["check_loss"], rel_tol=_CHECK_TOLERANCE):
            problem = f"The loaded model's loss on a fixed batch is {loss:.4f}, but it was {state['check_loss']:.4f}."
            raise MismatchError([problem], "The weights did not arrive as they were saved, so no step was taken.")
        if self.devices.is_first:
            say(f"Resumed from step {self.step}: the loss on its fixed batch is as it was saved.")

    @torch.no_grad()
    def _check_loss(self, model: PLBert) -> float:
        return float(model(self._check_batch.to(self.devices.device)).sum()) / self._check_batch.inputs.numel()


def _remembered(figures: dict[str, Any]) -> dict[str, Any]:
    languages = {name: _remembered(of) for name, of in figures.get("languages", {}).items()}
    return {key: figures[key] for key in _REMEMBERED_FIGURES} | ({"languages": languages} if languages else {})
