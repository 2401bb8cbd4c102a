"""`state.json`: all that a folder of our weights holds besides its tensors and maps."""

from collections.abc import Iterable

from pydantic import BaseModel, Field

from plbert.config import Config, Shape
from plbert.core.records import Record
from plbert.corpus.manifest import CorpusIdentity
from plbert.runs.history import SETTLING_STEPS, History, Validation
from plbert.runs.results import Evaluation

STATE, WEIGHTS = "state.json", "model.safetensors"


class Counters(BaseModel):
    """What one step leaves for the next, besides the weights and the optimiser's state."""

    skipped: int = 0
    bad_streak: int = 0
    good_streak: int = 0
    loss_scale: float = 2.0**14  # used in fp16 only
    grown_at: int = 0  # the step at which the newest layer was added

    def is_settled(self, step: int) -> bool:
        return not self.grown_at or step - self.grown_at >= SETTLING_STEPS


class SavedWeights(Record):
    plbert: str
    step: int
    layers: int  # so far: an unfinished run may not have grown to all of its config's
    fingerprints: dict[str, str] = Field(default_factory=dict)  # of the maps and pipelines
    checksums: dict[str, str] = Field(default_factory=dict)  # of the tensor files


class TrainState(SavedWeights):
    config: Config
    corpora: dict[str, CorpusIdentity]
    teachers: dict[str, str]  # fingerprints of their weights
    weights_sha256: str
    check_loss: float | None  # on the saved check batch; None if a migration has changed the losses
    counters: Counters
    eval: Evaluation | None  # the latest
    validations: list[Validation]
    # What a migration has to say about a resume, and the tensors that it leaves out. Neither is saved.
    notices: list[str] = Field(default_factory=list, exclude=True)
    unused_tensors: list[str] = Field(default_factory=list, exclude=True)

    def history(self, saved_steps: Iterable[int]) -> History:
        settled, fully_grown = self.counters.is_settled(self.step), self.layers == self.config.model.layers
        return History(tuple(self.validations), settled, fully_grown, frozenset(saved_steps))


class ImportedConfig(Record):
    model: Shape


class ImportedState(SavedWeights):
    """Of a checkpoint that `plbert import` converted, which has no training to resume."""

    config: ImportedConfig
