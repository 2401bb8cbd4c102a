"""What an evaluation finds. Checkpoints keep it, and `plbert eval --json` prints it."""

from typing import Any, Literal, NamedTuple

from pydantic import Field

from plbert.core.records import Record, is_absent

Interval = tuple[float, float]
BARE, UNTRAINED = "bare symbols", "untrained"
# The worst comes first.
VerdictName = Literal["broken data", "diverged", "overfitting", "plateau", "learning", "converged"]


class Losses(Record):
    """None stands for a value that is not a number, or that had no positions to count."""

    phoneme_loss: float | None
    word_loss: float | None

    @property
    def loss(self) -> float:
        """The sum of the original PL-BERT's two losses."""
        if self.phoneme_loss is None or self.word_loss is None:
            return float("inf")
        return self.phoneme_loss + self.word_loss


class ObjectiveLosses(Record):
    """What a run optimises, as a validation during training measures it."""

    held_out: dict[str, float]  # of each objective besides the phoneme and word losses
    weighted: float  # the weighted sum of all held-out losses
    weighted_on_training_text: float


class Judged(Losses):
    """Losses that a run is judged by: the weighted sum of all its objectives where that is known."""

    training_loss: float | None  # the phoneme and word losses of the same weights, on training text
    objectives: ObjectiveLosses | None = Field(None, exclude_if=is_absent)

    @property
    def judged_loss(self) -> float:
        return self.objectives.weighted if self.objectives else self.loss

    @property
    def judged_training_loss(self) -> float | None:
        return self.objectives.weighted_on_training_text if self.objectives else self.training_loss


class Metrics(Losses):
    masked_phoneme_accuracy: float | None
    word_accuracy: float | None
    word_accuracy_top5: float | None
    masked_word_accuracy: float | None
    masked_word_accuracy_top5: float | None


class Baselines(Metrics):
    """The metrics of guessing by frequency, and the accuracy of looking pronunciations up."""

    word_accuracy_lookup: float | None


class Breakdown(Metrics):
    """The metrics within a range of positions or of utterance lengths."""

    first: int = Field(alias="from")
    last: int = Field(alias="to")
    phonemes: int
    baselines: Baselines


class ReadBack(Record):
    """A linear probe's accuracy at recovering some symbols from their hidden states."""

    share: float
    count: int

    @property
    def is_erased(self) -> bool:
        """Whether the accuracy is under 99%. One error is ignored, since it may be chance."""
        return round((1 - self.share) * self.count) > max(1, 0.01 * self.count)


class Scores(Metrics, Judged):
    step: int
    baselines: Baselines
    intervals: dict[str, Interval | None]
    by_position: list[Breakdown]
    by_length: list[Breakdown]
    unknown_words: float | None
    lookup_precision: float | None
    read_back: dict[str, ReadBack] = Field(default_factory=dict)


class Evaluation(Scores):
    verdict: VerdictName
    evidence: str
    advice: str
    languages: "dict[str, Evaluation] | None" = Field(None, exclude_if=is_absent)


class ProbeResult(Record):
    """The accuracy of a classifier on the encoder's states, beside its baselines."""

    accuracy: float
    untrained: float
    majority: float
    intervals: dict[str, Interval | None]
    balanced: bool
    fit_words: int
    scored_words: int
    skipped_sentences: int
    step: int | None = Field(None, exclude_if=is_absent)


WITH_BRANCH = " with a text branch"  # after the name of a saved speech probe


class Estimate(Record):
    value: float
    interval: Interval
    # In the speech probe: the standard error that comes from the predictor's seeds, which the interval doesn't cover.
    seed_error: float | None = Field(None, exclude_if=is_absent)


class SpeechMetric(NamedTuple):
    title: str
    form: str
    better: int  # the sign of an improvement


SPEECH_METRICS = {
    "length_error_ms": SpeechMetric("word length error, ms", ".1f", -1),
    "pause_auc": SpeechMetric("pause AUC", ".3f", 1),
    "pitch_error_semitones": SpeechMetric("pitch error, semitones", ".2f", -1),
}


class SpeechScores(Record):
    """A metric is absent where the recordings have nothing to score it on."""

    length_error_ms: Estimate | None = Field(None, exclude_if=is_absent)
    pause_auc: Estimate | None = Field(None, exclude_if=is_absent)
    pitch_error_semitones: Estimate | None = Field(None, exclude_if=is_absent)


class SpeechResult(Record):
    """How well real speech is predicted from an encoder's states."""

    scores: SpeechScores
    baselines: dict[str, SpeechScores]  # BARE, UNTRAINED, and the other runs that were scored with it
    differences: dict[str, SpeechScores]  # its own scores minus each baseline's, with paired intervals
    fit_recordings: int
    scored_recordings: int
    skipped_recordings: int
    skipped: dict[str, int] = Field(default_factory=dict)  # by the reason
    matched_words: float  # the share of the aligned words that were found in the text
    step: int | None = Field(None, exclude_if=is_absent)
    text_model: str | None = Field(None, exclude_if=is_absent)  # of the text branch that a run was probed with


class SavedProbes(Record):
    """`probes.json`: the latest result of each probe, for the report."""

    probes: dict[str, ProbeResult] = Field(default_factory=dict)
    speech: dict[str, SpeechResult] = Field(default_factory=dict)

    @property
    def speech_to_show(self) -> dict[str, SpeechResult]:
        """A probe with a text branch has a row for the plain encoder, so that one's own table is left out."""
        steps = {name: result.step for name, result in self.speech.items()}
        return {name: probe for name, probe in self.speech.items() if steps.get(name + WITH_BRANCH, -1) != probe.step}

    def at_step(self, step: int) -> "SavedProbes":
        return SavedProbes(
            probes={name: result.model_copy(update={"step": step}) for name, result in self.probes.items()},
            speech={name: result.model_copy(update={"step": step}) for name, result in self.speech.items()},
        )

    def updated(self, new: "SavedProbes") -> "SavedProbes":
        """The result of an earlier checkpoint doesn't replace that of a later one."""

        def latest(*groups: dict[str, Any]) -> dict[str, Any]:
            results = [item for group in groups for item in group.items()]
            return dict(sorted(results, key=lambda item: item[1].step or 0))

        return SavedProbes(probes=latest(self.probes, new.probes), speech=latest(self.speech, new.speech))
