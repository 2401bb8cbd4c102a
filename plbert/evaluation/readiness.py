"""Says whether an encoder is worth a voice's fine-tune, why we think so, and the one thing to do next."""

import math

from plbert.config import Config
from plbert.errors import quoted
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.results import BARE, SPEECH_METRICS, UNTRAINED, Evaluation, Readiness, SavedProbes, SpeechResult
from plbert.runs.run import Run

# The runs that the recipe was tuned on, which beat bare symbols. A text model's vectors take longer to learn.
_PROVEN_PHONEMES, _PROVEN_WITH_TEXT_MODEL = 1_000_000, 3_500_000
_FAULTS = ("broken data", "diverged", "overfitting")
_TEACHER = "Start a new --run with --teacher auto."


def assess(checkpoint: Checkpoint, evaluation: Evaluation | None, probes: SavedProbes) -> Readiness:
    config, step = checkpoint.config, checkpoint.step
    # Without --run, a pasted command would act on the default run, which may be another.
    run = quoted(around.path) if (around := Run.around(checkpoint)) else "RUN"
    measured = {name: result for name, result in probes.speech.items() if result.step == step}
    if evaluation and evaluation.verdict in _FAULTS:
        return _not_ready(f"The run's verdict is {evaluation.verdict!r}.", evaluation.advice)
    if step < config.steps:
        evidence = f"It is at step {step:,} of {config.steps:,}, and most of the gain comes as the rates fall."
        return _not_ready(evidence, f"Let `plbert train --run {run}` finish.")
    # Held states are the voice's own, which its predictors can read whatever a linear classifier makes of them.
    if (erased := _erased(evaluation)) and not config.voice.holds_states:
        evidence = f"The voice would see only the states, and they lose symbols: {erased} can be read back."
        return _not_ready(evidence, _more(config, run))
    if measured:
        return _on_speech(measured, config, run)
    if config.voice.holds_states:
        evidence = "Its states are held near those of the voice that it started from."
        return Readiness(answer="probably ready", evidence=evidence, next_step=_export(run))
    if (phonemes := step * config.batch.phonemes) < _PROVEN_PHONEMES:
        evidence = f"It has read {phonemes:,} phonemes, and the recipe is tuned for a million or more."
        return _not_ready(evidence, _more(config, run))
    if not _keeps_symbols(config):
        evidence = f"With its recipe, which has no losses.symbol, real speech is predicted worse than from {BARE}."
        return _not_ready(evidence, _TEACHER)
    if not config.has_teacher:
        evidence = f"Its symbols can be read back, but with no teacher such runs only about tie with {BARE}."
        return Readiness(answer="harmless", evidence=evidence, next_step=_TEACHER)
    if phonemes < _proven_phonemes(config):
        evidence = (
            f"Its symbols can be read back, but it has read {phonemes:,} phonemes. With a text model as teacher, it "
            f"has taken {_PROVEN_WITH_TEXT_MODEL:,} to beat {BARE}."
        )
        return Readiness(answer="harmless", evidence=evidence, next_step=_more(config, run))
    shown = "on English speech, but not on Spanish" if config.voice.model else "on the pauses of Spanish speech"
    evidence = f"Its symbols can be read back, and runs with such a teacher beat {BARE} {shown}."
    measure = f"Measure it on your recordings: plbert eval --run {run} --probe ALIGNMENTS"
    return Readiness(answer="probably ready", evidence=evidence, next_step=measure)


def _on_speech(measured: dict[str, SpeechResult], config: Config, run: str) -> Readiness:
    """Better or worse means that the whole paired interval says so."""
    wins, losses, found = 0, 0, []
    for name, result in measured.items():
        for key, metric in SPEECH_METRICS.items():
            if not (own := getattr(result.scores, key)):
                continue
            leads = [
                [metric.better * end for end in getattr(result.differences[other], key).interval]
                for other in (BARE, UNTRAINED)
            ]
            wins += all(min(lead) > 0 for lead in leads)
            losses += max(leads[0]) < 0
            bare, untrained = (
                f"{getattr(result.baselines[other], key).value:{metric.form}}" for other in (BARE, UNTRAINED)
            )
            found.append(f"{name}, {metric.title}: {own.value:{metric.form}} ({BARE} {bare}, {UNTRAINED} {untrained})")
    figures = f"On {'; '.join(found)}."
    if losses:
        return _not_ready(f"It predicts real speech worse than {BARE} do. {figures}", _more(config, run))
    if not wins:
        evidence = f"These recordings can't tell it from {BARE}. {figures}"
        return Readiness(answer="harmless", evidence=evidence, next_step=_more(config, run))
    return Readiness(
        answer="ready", evidence=f"It predicts real speech better than {BARE} do. {figures}", next_step=_export(run)
    )


def _erased(evaluation: Evaluation | None) -> str:
    found = evaluation.read_back.items() if evaluation else ()
    return ", ".join(f"{own.share:.0%} of {name!r}" for name, own in found if own.is_erased)


def _export(run: str) -> str:
    return f"Export it: plbert export --run {run} --out DIR --tts-checkpoint VOICE"


def _more(config: Config, run: str) -> str:
    if not _keeps_symbols(config) or not config.has_teacher:
        return _TEACHER
    enough = math.ceil(_proven_phonemes(config) / config.batch.phonemes)
    return f"Train on: plbert train --run {run} --steps {max(2 * config.steps, enough)}"


def _proven_phonemes(config: Config) -> int:
    return _PROVEN_PHONEMES if config.voice.model else _PROVEN_WITH_TEXT_MODEL


def _keeps_symbols(config: Config) -> bool:
    return bool(config.losses.symbol) or config.voice.holds_states


def _not_ready(evidence: str, next_step: str) -> Readiness:
    return Readiness(answer="not ready", evidence=evidence, next_step=next_step)


def assess_saved(checkpoint: Checkpoint) -> Readiness:
    """By what the checkpoint and its run have on record."""
    run = Run.around(checkpoint)
    return assess(checkpoint, checkpoint.state.eval, run.probes if run else SavedProbes())
