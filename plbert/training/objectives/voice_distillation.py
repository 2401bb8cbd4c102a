"""Distils a voice's encoder: the main components of its states, or, to keep a voice intact, the whole states."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from plbert.batches.batch import Batch
from plbert.batches.masking import MaskedRows
from plbert.batches.rows import Rows
from plbert.batches.sampler import Sampler
from plbert.batches.translation import TeacherRows, translate
from plbert.config import Config
from plbert.core.console import progress
from plbert.core.errors import InputError
from plbert.corpus.mixture import Mixture
from plbert.model.devices import compute_dtype, default_device
from plbert.training.objectives.base import Objective
from plbert.training.objectives.subspace import Claim, Subspace
from plbert.training.teacher import ResidualPCA, VoiceTeacher, open_teacher

_FITTED_SYMBOLS = 24_000


def _keeps_states(config: Config) -> bool:
    """On a CPU the teacher takes most of a step. Its projected states are small, so they are kept for later steps."""
    return bool(config.batch.repeat_after and config.voice.dimensions) and default_device().type == "cpu"


class VoiceDistillation(Objective):
    name = "voice"

    def __init__(self, config: Config, mixture: Mixture, subspace: Subspace | None) -> None:
        super().__init__(config, mixture, subspace)
        self.weight, self._dimensions = config.voice.weight, config.voice.dimensions
        self._teacher = VoiceTeacher(open_teacher(str(config.voice.model), mixture), mixture, _keeps_states(config))
        hidden = self._teacher.encoder.shape.hidden
        if not self._dimensions and (hidden != config.model.hidden or config.losses.symbol):
            raise InputError(
                f"With voice.dimensions null, the states are matched to those of {config.voice.model}. That needs its "
                f"hidden size, {hidden}, and losses.symbol 0."
            )
        if (self._dimensions or 0) > hidden:
            raise InputError(f"voice.dimensions is {self._dimensions}, but {config.voice.model} has only {hidden}.")

    @classmethod
    def is_on(cls, config: Config) -> bool:
        return config.voice.model is not None

    @classmethod
    def claim(cls, config: Config) -> Claim | None:
        return Claim(order=0, energy=1, size=config.voice.dimensions) if config.voice.dimensions else None

    @classmethod
    def steps_that_run_the_teacher(cls, config: Config, steps: range) -> range:
        """On a CPU, the other steps use states that were kept from fitting the axes, or from the same sentences."""
        if not cls.is_on(config):
            return range(0)
        if not _keeps_states(config):
            return steps
        kept_from_fitting = math.ceil(_FITTED_SYMBOLS / config.batch.phonemes) if steps.start == 1 else 0
        return steps[kept_from_fitting : config.batch.repeat_after]

    @property
    def teachers(self) -> dict[str, str]:
        return {"the voice": self._teacher.fingerprint}

    def constants(self) -> nn.Module | None:
        if not self._dimensions:
            return None
        return ResidualPCA(self._teacher.encoder.shape.hidden, len(self.mixture.maps.symbols), self._dimensions)

    def fit_constants(self, constants: nn.Module, earlier: Mapping[str, Tensor]) -> None:
        sampler, device = Sampler(self.mixture, self.config), default_device()
        parts: list[list[Tensor]] = []
        wanted, done = min(_FITTED_SYMBOLS, self.config.steps * self.config.batch.phonemes), 0
        with progress("fitting the teacher's axes") as update:
            while done < wanted:
                rows = sampler.rows(len(parts) + 1)
                theirs = [torch.from_numpy(part) for part in self._translated(rows)]
                states = self._teacher.states(
                    *(part.to(device) for part in theirs), dtype=compute_dtype("auto", device)
                )
                on_host = states.cpu().float(), torch.from_numpy(rows.ids), torch.from_numpy(rows.positions)
                parts.append([part[theirs[-1] >= 0] for part in on_host])
                done += len(parts[-1][0])
                update(min(1, done / wanted), f"{done:,} symbols")
        assert isinstance(constants, ResidualPCA)
        states, ids, positions = map(torch.cat, zip(*parts, strict=True))
        constants.fit(states, ids, positions, earlier.get("axes"))

    def targets(self, masked: MaskedRows, random: np.random.Generator) -> dict[str, np.ndarray]:
        theirs = self._translated(masked.rows)
        arrays = theirs._replace(places=np.where(masked.visible, theirs.places, -1))._asdict()
        return {f"voice_{name}": array for name, array in arrays.items()}

    def count(self, batch: Batch) -> int:
        return int((batch["voice_places"] >= 0).count_nonzero())

    def summed_loss(self, states: Tensor, head: ResidualPCA | None, batch: Batch) -> Tensor:
        """The squared error. Predicting the mean gives 1 at each position."""
        rows = (batch[f"voice_{name}"] for name in TeacherRows._fields)
        theirs = self._teacher.states(*rows, dtype=states.dtype, axes=head.axes if head else None).flatten(0, 1)
        if self.subspace and head:
            errors = self.subspace.squared_errors(
                states, head(theirs, batch["inputs"].flatten(), batch["positions"].flatten())
            )
        else:
            errors = (states.float() - theirs).square().sum(-1) / theirs.float().square().sum(-1)
        return (errors * (batch["voice_places"].flatten() >= 0)).sum()

    def _translated(self, rows: Rows) -> TeacherRows:
        return translate(rows, self.mixture.maps.symbols, self._teacher.symbols, self._teacher.spelling)
