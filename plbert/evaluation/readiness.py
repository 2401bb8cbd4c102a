"""Says whether an encoder is worth a voice's fine-tune, why we think so, and the one thing to do next."""

import math
from collections.abc import Mapping
from contextlib import suppress

from plbert.config import ENOUGH_TEXT, ENOUGH_TRAINING
from plbert.core.errors import InputError, quoted
from plbert.core.hub import MULTILINGUAL_BERT
from plbert.corpus.manifest import only_voice
from plbert.evaluation.speech.evidence import MIN_SCORED_RECORDINGS, outcomes
from plbert.evaluation.speech.task import SCORED_SHARE
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.results import BARE, SPEECH_METRICS, UNTRAINED, Evaluation, Readiness, SavedProbes, SpeechResult
from plbert.runs.run import Run
from plbert.text.spelling import is_kokoros

_FAULTS = ("broken data", "diverged", "overfitting")


def assess(checkpoint: Checkpoint, evaluation: Evaluation | None, probes: SavedProbes) -> Readiness:
    config, step, steps = checkpoint.config, checkpoint.step, NextSteps(checkpoint)
    current = {name: result for name, result in probes.speech.items() if result.step == step}
    measured = {name: result for name, result in current.items() if not result.text_model}
    branched = _with_enough_evidence({name: result for name, result in current.items() if result.text_model})
    if evaluation and evaluation.verdict in _FAULTS:
        return _not_ready(f"The run's verdict is {evaluation.verdict!r}.", evaluation.advice)
    if step < config.steps:
        evidence = f"It is at step {step:,} of {config.steps:,}, and most of the gain comes as the learning rate falls."
        return _not_ready(evidence, f"Let it finish: plbert train --run {steps.run}")
    # A voice's predictors can read its own states, whatever a linear probe makes of them.
    erased = _erased(evaluation)
    if erased and not config.voice.matches_states:
        evidence = f"The voice would see only the states, and they lose symbols: a linear probe recovers {erased}."
        return _not_ready(evidence, steps.improve())
    if branched:  # a text branch is added by the export, so the run is as good as it is with one
        return on_speech(branched, steps.export(next(iter(branched.values())).text_model), steps.improve())
    if _with_enough_evidence(measured):
        is_trained = config.voice.model and steps.phonemes_read >= ENOUGH_TRAINING
        otherwise = steps.export("auto", "Add a text branch") if is_trained else steps.improve()
        return on_speech(measured, steps.export(), otherwise)
    by_recipe = _by_recipe(checkpoint, steps)
    if not measured:
        return by_recipe
    return by_recipe.model_copy(update={"evidence": f"{by_recipe.evidence} {_too_few(measured)}"})


def _by_recipe(checkpoint: Checkpoint, steps: "NextSteps") -> Readiness:
    config = checkpoint.config
    if config.voice.matches_states:
        evidence = "Its states are kept near those of the encoder that it started from."
        return Readiness(answer="probably ready", evidence=evidence, next_step=steps.export())
    if steps.phonemes_read < ENOUGH_TRAINING:
        evidence = f"It has read {steps.phonemes_read:,} phonemes, and the recipe needs {ENOUGH_TRAINING:,}."
        return _not_ready(evidence, steps.improve())
    if not config.losses.symbol:
        evidence = f"With its recipe, which has no losses.symbol, English speech is predicted worse than from {BARE}."
        return _not_ready(evidence, steps.improve())
    if not config.voice.model:
        evidence = "Its states keep their symbols, but it has not learned from a voice, so a bridge keeps less of one."
        return Readiness(answer="harmless", evidence=evidence, next_step=steps.improve())
    evidence = "Its states keep their symbols, and it has learned from a voice's encoder. No recordings have tested it."
    return Readiness(answer="probably ready", evidence=evidence, next_step=steps.export())


def on_speech(measured: Mapping[str, SpeechResult], if_ready: str, otherwise: str) -> Readiness:
    """By the speech probe alone. The last two arguments are the next steps."""
    results = _with_enough_evidence(measured)
    if not results:
        return Readiness(answer="harmless", evidence=_too_few(measured), next_step="Add recordings, and probe again.")
    wins, losses, findings = 0, 0, []
    for name, result in results.items():
        against_bare, against_untrained = (outcomes(result.differences[other]) for other in (BARE, UNTRAINED))
        for key, outcome in against_bare.items():
            wins += outcome > 0 and against_untrained[key] > 0
            losses += outcome < 0
            metric = SPEECH_METRICS[key]
            model_score, bare, untrained = (
                f"{getattr(scores, key).value:{metric.form}}"
                for scores in (result.scores, result.baselines[BARE], result.baselines[UNTRAINED])
            )
            findings.append(f"{name}, {metric.title}: {model_score} ({BARE} {bare}, {UNTRAINED} {untrained})")
    figures = f"On {'; '.join(findings)}."
    if losses:
        return _not_ready(f"It predicts real speech worse than {BARE} do. {figures}", otherwise)
    if not wins:
        evidence = f"These recordings can't tell it from {BARE}. {figures}"
        return Readiness(answer="harmless", evidence=evidence, next_step=if_ready)
    evidence = f"It predicts real speech better than {BARE} do. {figures}"
    return Readiness(answer="ready", evidence=evidence, next_step=if_ready)


def _with_enough_evidence(measured: Mapping[str, SpeechResult]) -> dict[str, SpeechResult]:
    return {name: result for name, result in measured.items() if result.scored_recordings >= MIN_SCORED_RECORDINGS}


def _too_few(measured: Mapping[str, SpeechResult]) -> str:
    name, result = max(measured.items(), key=lambda item: item[1].scored_recordings)
    more = math.ceil((MIN_SCORED_RECORDINGS - result.scored_recordings) / SCORED_SHARE)
    return (
        f"The probe on {name} scored {result.scored_recordings} recordings, too few to tell a gain from chance: "
        f"it needs about {more} more."
    )


def _erased(evaluation: Evaluation | None) -> str:
    read_back = evaluation.read_back.items() if evaluation else ()
    return ", ".join(f"{recovery.share:.0%} of {name!r}" for name, recovery in read_back if recovery.is_erased)


class NextSteps:
    """Commands that can be pasted. Each names the run, since the default one may be another."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._config, self._around = checkpoint, checkpoint.config, Run.around(checkpoint)
        self._corpora = checkpoint.state.corpora.values()
        self.run = quoted(self._around.path if self._around else checkpoint.path)
        earlier = self._around.record.earlier_phonemes if self._around else 0
        self.phonemes_read = earlier + checkpoint.step * checkpoint.config.batch.phonemes

    def export(self, text_model: str | None = None, purpose: str = "Export it") -> str:
        # A run's name stands for its newest checkpoint, so an earlier one is named by its own folder.
        is_newest = self._around and self._around.is_newest(self._checkpoint)
        folder = self.run if is_newest else quoted(self._checkpoint.path)
        command = f"{purpose}: plbert export --run {folder}"
        has_voice = only_voice(self._corpora) or is_kokoros(self._checkpoint.maps.symbols)
        if text_model and not (has_voice and text_model in ("auto", MULTILINGUAL_BERT)):
            command += f" --text-model {quoted(text_model)}"
        return command if has_voice else f"{command} --tts-checkpoint styletts2"

    def improve(self) -> str:
        config = self._config
        text = sum(corpus.counts.train.phonemes for corpus in self._corpora)
        if text < ENOUGH_TEXT:
            return (
                f"Add text, and train a new run. The corpus has {text:,} phonemes, and a voice needs {ENOUGH_TEXT:,}."
            )
        if not config.voice.model or not (config.losses.symbol or config.voice.matches_states):
            paths = []
            with suppress(InputError):
                paths = self._around.mixture().paths if self._around else []
            data = "".join(f" --data {quoted(path)}" for path in paths)
            new = quoted(f"{self._around.path if self._around else 'runs/new'}-taught")
            return f"Learn from a voice: plbert train{data} --run {new} --teacher auto"
        missing = math.ceil((ENOUGH_TRAINING - self.phonemes_read) / config.batch.phonemes)
        steps = config.steps + (missing if missing > 0 else config.steps)
        return f"Train on: plbert train --run {self.run} --steps {steps}"


def _not_ready(evidence: str, next_step: str) -> Readiness:
    return Readiness(answer="not ready", evidence=evidence, next_step=next_step)


def assess_saved(checkpoint: Checkpoint, with_branch: bool) -> Readiness:
    """The readiness by the checkpoint's saved validation and its run's saved probes. Nothing is measured.

    Only the probes that had a text branch count for an export that has one, and only the others for one that has none.
    """
    speech = run.probes.speech if (run := Run.around(checkpoint)) else {}
    alike = {name: result for name, result in speech.items() if bool(result.text_model) == with_branch}
    return assess(checkpoint, checkpoint.state.eval, SavedProbes(speech=alike))
