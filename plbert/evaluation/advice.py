"""The one thing to do next with a run, and the measured fault that calls for it, if there is one."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from plbert.config import ENOUGH_TEXT, ENOUGH_TRAINING
from plbert.core.errors import InputError, quoted
from plbert.corpus.manifest import only_voice
from plbert.evaluation.speech.evidence import MIN_SCORED_RECORDINGS, outcomes
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.results import BARE, Evaluation, SavedProbes, SpeechResult
from plbert.runs.run import Run
from plbert.text.spelling import is_kokoros

_FAULTS = ("broken data", "diverged", "overfitting")


class Advice(NamedTuple):
    fault: str | None
    next_step: str  # any command in it can be pasted


def advise(checkpoint: Checkpoint, evaluation: Evaluation | None, probes: SavedProbes) -> Advice:
    config, step, run = checkpoint.config, checkpoint.step, Run.around(checkpoint)
    if evaluation and evaluation.verdict in _FAULTS:
        return Advice(f"The run's verdict is {evaluation.verdict!r}.", evaluation.advice)
    if step < config.steps:
        fault = f"The run is at step {step:,} of {config.steps:,}, and most of the gain comes at the end."
        return Advice(fault, f"Let it finish: plbert train --run {quoted((run or checkpoint).path)}")
    read = (run.record.earlier_phonemes if run else 0) + step * config.batch.phonemes
    fault_found = _measured_fault(checkpoint, evaluation, probes.speech, read)
    return Advice(fault_found, _improve(checkpoint, run, read) if fault_found else _export(checkpoint, run))


def advise_from_saved(checkpoint: Checkpoint) -> Advice:
    """By the checkpoint's saved validation and its run's saved probes."""
    run = Run.around(checkpoint)
    return advise(checkpoint, checkpoint.state.eval, run.probes if run else SavedProbes())


def _measured_fault(
    checkpoint: Checkpoint, evaluation: Evaluation | None, speech: Mapping[str, SpeechResult], phonemes_read: int
) -> str | None:
    for name, result in speech.items():
        counts = result.step == checkpoint.step and not result.text_model
        is_worse = any(outcome < 0 for outcome in outcomes(result.differences[BARE]).values())
        if counts and is_worse and result.scored_recordings >= MIN_SCORED_RECORDINGS:
            return f"The encoder predicts the speech of {name} worse than {BARE} do."
    if checkpoint.config.voice.matches_states:  # a voice can read its own states, however short the run
        return None
    read_back = evaluation.read_back.items() if evaluation else ()
    erased = ", ".join(f"{recovery.share:.0%} of {name!r}" for name, recovery in read_back if recovery.is_erased)
    if erased:
        return f"The encoder's states lose symbols that a voice needs: a linear probe recovers {erased}."
    if phonemes_read < ENOUGH_TRAINING:
        missing = math.ceil((ENOUGH_TRAINING - phonemes_read) / checkpoint.config.batch.phonemes)
        return f"The run is too short: the recipe needs {missing:,} more steps."
    return None


def _export(checkpoint: Checkpoint, run: Run | None) -> str:
    """A run's name stands for its newest checkpoint, so an earlier one is named by its own folder."""
    folder = run.path if run and run.is_newest(checkpoint) else checkpoint.path
    has_voice = only_voice(checkpoint.state.corpora.values()) or is_kokoros(checkpoint.maps.symbols)
    return f"Export it: plbert export --run {quoted(folder)}" + ("" if has_voice else " --tts-checkpoint styletts2")


def _improve(checkpoint: Checkpoint, run: Run | None, phonemes_read: int) -> str:
    config = checkpoint.config
    text = sum(corpus.counts.train.phonemes for corpus in checkpoint.state.corpora.values())
    if text < ENOUGH_TEXT:
        return f"Add text, and train a new run. The corpus has {text:,} phonemes, and a voice needs {ENOUGH_TEXT:,}."
    if not config.voice.model or not (config.losses.symbol or config.voice.matches_states):
        paths = []
        with suppress(InputError):
            paths = run.mixture().paths if run else []
        data = "".join(f" --data {quoted(path)}" for path in paths)
        new = quoted(f"{run.path if run else 'runs/new'}-taught")
        return f"Learn from a voice: plbert train{data} --run {new} --teacher auto"
    missing = math.ceil((ENOUGH_TRAINING - phonemes_read) / config.batch.phonemes)
    steps = config.steps + (missing if missing > 0 else config.steps)
    return f"Train on: plbert train --run {quoted((run or checkpoint).path)} --steps {steps}"
