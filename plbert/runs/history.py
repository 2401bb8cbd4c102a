"""A run's validations. The verdict, the checkpoints that are kept and the advice all go by this one account."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import Field

from plbert.core.records import is_absent
from plbert.runs.results import Evaluation, Judged

# The loss jumps when a layer is added, and is back on its course after about this many steps.
SETTLING_STEPS = 20


class Validation(Judged):
    step: int
    word_accuracy: float | None
    languages: "dict[str, Validation] | None" = Field(None, exclude_if=is_absent)
    layers: int | None = Field(None, exclude_if=is_absent)
    settled: bool = True  # no layer was added just before it

    @classmethod
    def of(cls, evaluation: Evaluation, layers: int, settled: bool) -> "Validation":
        languages = {name: cls.of(part, layers, settled) for name, part in (evaluation.languages or {}).items()}
        kept = evaluation.model_dump(include=set(cls.model_fields) - {"languages"})
        return cls(**kept, languages=languages or None, layers=layers, settled=settled)


@dataclass(frozen=True)
class History:
    """The validations so far, and the number of layers of the model that is compared with them."""

    validations: tuple[Validation, ...] = ()
    settled: bool = True
    fully_grown: bool = True
    saved_steps: frozenset[int] = frozenset()  # the checkpoints that exist

    @property
    def best(self) -> Validation | None:
        """The lowest loss, with however many layers. Pruning keeps its checkpoint."""
        is_weighted = all(past.objectives for past in self.validations)
        return min(self.validations, key=lambda past: past.judged_loss if is_weighted else past.loss, default=None)

    @property
    def comparable(self) -> list[Validation]:
        """The validations whose loss can be compared with the current one, because no added layer disturbs it."""
        return [past for past in self.validations if past.settled and self.settled]

    def a_while_before(self, step: int) -> Validation | None:
        """The latest comparable validation in the first three quarters of the steps up to `step`."""
        return next((past for past in reversed(self.comparable) if past.step <= 0.75 * step), None)

    def unweighted(self) -> "History":
        """For comparing with scores that have only the phoneme and word losses."""
        return self._with(past.model_copy(update={"objectives": None}) for past in self.validations)

    def before(self, step: int) -> "History":
        return self._with(past for past in self.validations if past.step < step)

    def of_language(self, name: str) -> "History":
        return self._with(filter(None, ((past.languages or {}).get(name) for past in self.validations)))

    def _with(self, validations: Iterable[Validation]) -> "History":
        return History(tuple(validations), self.settled, self.fully_grown, self.saved_steps)
