"""Adapting, from examples to a judged model: find the timing, tune each stage, and keep the best mix."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import safetensors.torch

from plbert.adapting.choosing import Mix, Trial, Weights, choose_mix
from plbert.adapting.examples import Example
from plbert.adapting.judging import ProsodyFigures, prosody_figures
from plbert.adapting.listeners import Listener, share
from plbert.adapting.loop import steps_made, tune
from plbert.adapting.model import AdaptedModel
from plbert.adapting.plan import PLAN, Plan, choose_steps
from plbert.adapting.preparing import TrainingClips
from plbert.adapting.prosody import ProsodicStyleStage, ProsodyStage
from plbert.adapting.sounds import AcousticStyleStage, SoundsStage
from plbert.adapting.stage import Stage
from plbert.adapting.timing import SpectrumGuess, with_durations
from plbert.core.console import progress, tell
from plbert.core.files import atomic_write
from plbert.core.records import Record
from plbert.model.weights import read_safetensors

_DURATIONS = "durations.safetensors"
_WRITING_SECONDS = 15
_MOST_HALVINGS = 2
_STYLE_SHARE = 0.25  # of a stage's steps, which fit a style alone


class SoundFigures(Record):
    spectral_error: float
    listener_error: float  # the share of wrong letters, or else the aligner's cost


class Figures(Record):
    prosody: ProsodyFigures
    sounds: SoundFigures


@dataclass(frozen=True)
class Outcome:
    steps: dict[str, int]
    stock: Mix
    chosen: Mix
    before: Figures
    after: Figures


@dataclass(frozen=True)
class Job:
    folder: Path  # holds the unfinished work, from which the same job carries on
    plan: Plan
    seed: int = 0
    minutes: float | None = None
    deadline: float | None = None

    def checkpoint(self, stage: Stage) -> Path:
        return self.folder / f"{stage.name}.safetensors"


def adapt_model(model: AdaptedModel, clips: TrainingClips, listener: Listener, job: Job) -> Outcome:
    """Changes `model` in place."""
    started = time.monotonic()
    stock = Trial(model, listener, ()).hear(Mix("the stock voice", _weights_of(model)), clips.first_sentences)
    closing_seconds = time.monotonic() - started + _WRITING_SECONDS
    guess = SpectrumGuess.of(model, clips.first_sentences, stock.speech)
    timed = with_timing([*clips.training, *clips.held_out], model, guess, job.folder / _DURATIONS)
    training, held_out = timed[: len(clips.training)], timed[len(clips.training) :]
    trial = Trial(model, listener, held_out)
    trial.measure(stock)
    prosody_before = prosody_figures(model, held_out)

    prosody, sounds = ProsodyStage(model, training), SoundsStage(model, training)
    steps = _planned_steps([prosody, sounds], job, closing_seconds)
    tune(prosody, steps[prosody.name], job.seed, job.checkpoint(prosody))
    for _ in range(_MOST_HALVINGS):
        harm = prosody_figures(model, held_out).harm_since(prosody_before)
        if not harm:
            break
        tell(f"On held-out clips {harm}, so the predictors keep half as much of what they have learned.")
        prosody.halve()
    tune(sounds, steps[sounds.name], job.seed, job.checkpoint(sounds))

    def fit_styles() -> Weights:
        model.load_state_dict(stock.weights)
        for kind, whole in ((ProsodicStyleStage, prosody), (AcousticStyleStage, sounds)):
            stage = kind(model, training)
            tune(stage, max(1, round(_STYLE_SHARE * steps[whole.name])), job.seed, job.checkpoint(stage))
        return _weights_of(model)

    chosen = choose_mix(trial, clips, stock, _weights_of(model), fit_styles)
    model.load_state_dict(chosen.weights)

    def figures(mix: Mix, of_prosody: ProsodyFigures) -> Figures:
        """On the sentences that the speaker has said too."""
        error = round(share(mix.errors[: len(clips.recorded_sentences)]), 4)
        return Figures(prosody=of_prosody, sounds=SoundFigures(spectral_error=mix.spectral_error, listener_error=error))

    return Outcome(
        steps, stock, chosen, figures(stock, prosody_before), figures(chosen, prosody_figures(model, held_out))
    )


def with_timing(examples: Sequence[Example], model: AdaptedModel, guess: SpectrumGuess, file: Path) -> list[Example]:
    """The examples with each token's frames, which are kept in `file`."""
    durations = read_safetensors(file) if file.is_file() else {}
    try:
        with progress("finding each sound's frames") as update:
            for example in examples:
                if example.name not in durations:
                    durations[example.name] = with_durations(example, model, guess).durations
                    update(len(durations) / len(examples), f"{len(durations):,} clips")
    finally:
        with atomic_write(file) as draft:
            safetensors.torch.save_file(durations, draft)
    return [replace(example, durations=durations[example.name]) for example in examples]


def _planned_steps(stages: Sequence[Stage], job: Job, closing_seconds: float) -> dict[str, int]:
    """Other minutes than before change the steps, but none that was made is lost."""
    if job.plan.steps and job.plan.minutes == job.minutes:
        return job.plan.steps
    seconds_left = None if job.deadline is None else job.deadline - time.monotonic()
    made = {stage.name: steps_made(job.checkpoint(stage)) for stage in stages}
    steps = {
        name: max(count, made[name])
        for name, count in choose_steps(stages, made, seconds_left, closing_seconds).items()
    }
    job.plan.model_copy(update={"steps": steps, "minutes": job.minutes}).write(job.folder / PLAN)
    return steps


def _weights_of(model: AdaptedModel) -> Weights:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in model.state_dict().items()}
