"""Adapting, from examples to a judged model: find the timing, tune each stage, and drop any stage that did harm."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import safetensors.torch
import torch

from plbert.adapting.examples import Example
from plbert.adapting.judging import Hearing, ProsodyFigures, SoundFigures, hear, prosody_figures, sentences_to_hear
from plbert.adapting.loop import tune
from plbert.adapting.model import AdaptedModel
from plbert.adapting.plan import PLAN, Plan, choose_steps, saved_plan
from plbert.adapting.preparing import Material
from plbert.adapting.prosody import ProsodyStage
from plbert.adapting.sounds import SoundsStage
from plbert.adapting.spectra import band_power, power_spectrum
from plbert.adapting.timing import SpectrumGuess, with_durations
from plbert.core.console import progress, say, warn
from plbert.core.errors import PlbertError
from plbert.core.files import atomic_write
from plbert.core.records import Record
from plbert.model.weights import read_safetensors
from plbert.speech.recordings import Recordings

_DURATIONS = "durations.safetensors"
_WRITING_SECONDS = 20
_MOST_HALVINGS = 2


class Figures(Record):
    prosody: ProsodyFigures
    sounds: SoundFigures


@dataclass(frozen=True)
class Outcome:
    steps: dict[str, int]
    dropped: dict[str, str]  # each stage that did harm, with the harm
    before: Figures
    after: Figures
    heard_before: Hearing
    heard_after: Hearing


def adapt_model(
    model: AdaptedModel,
    material: Material,
    recordings: Recordings,
    folder: Path,
    inputs: dict[str, str],
    seed: int,
    deadline: float | None,
) -> Outcome:
    """Changes `model` in place. `folder` holds the unfinished work, from which the same call carries on."""
    plan = saved_plan(folder, inputs)
    if plan:
        say(f"Carrying on from {folder}.")
    else:
        for stale in folder.glob("*.safetensors"):
            stale.unlink()
    timed = with_timing([*material.training, *material.held_out], material.held_out, model, folder / _DURATIONS)
    training, held_out = timed[: len(material.training)], timed[len(material.training) :]
    started = time.monotonic()
    prosody_before = prosody_figures(model, held_out)
    heard_before = hear(model, held_out, recordings)
    closing_seconds = time.monotonic() - started + _WRITING_SECONDS
    stages = prosody, sounds = ProsodyStage(model, training), SoundsStage(model, training)
    if not plan:
        seconds_left = None if deadline is None else deadline - time.monotonic()
        plan = Plan(inputs=inputs, steps=choose_steps(stages, seconds_left, closing_seconds))
        plan.write(folder / PLAN)

    dropped = {}
    tune(prosody, plan.steps[prosody.name], seed, folder / f"{prosody.name}.safetensors")
    harm = prosody_figures(model, held_out).harm_since(prosody_before)
    for _ in range(_MOST_HALVINGS):
        if harm:
            say(f"On held-out clips {harm}, so the predictors keep half as much of what they have learned.")
            prosody.halve()
            harm = prosody_figures(model, held_out).harm_since(prosody_before)
    if harm:
        prosody.undo()
        dropped[prosody.name] = harm

    tune(sounds, plan.steps[sounds.name], seed, folder / f"{sounds.name}.safetensors")
    heard_after = hear(model, held_out, recordings)
    harm = heard_after.figures.harm_since(heard_before.figures)
    if harm:
        sounds.undo()
        dropped[sounds.name] = harm
        heard_after = hear(model, held_out, recordings)
        harm = heard_after.figures.harm_since(heard_before.figures)

    if harm or len(dropped) == len(stages):
        (folder / PLAN).unlink()
        raise PlbertError(
            f"On held-out clips, adapting made the voice worse: {'; '.join(dropped.values())}. No voice was written. "
            "Give more or cleaner recordings, or more --minutes."
        )
    for stage in stages:
        if stage.name in dropped:
            warn(f"{stage.title} did harm, so it was undone: {dropped[stage.name]}.")
    before = Figures(prosody=prosody_before, sounds=heard_before.figures)
    after = Figures(prosody=prosody_figures(model, held_out), sounds=heard_after.figures)
    return Outcome(plan.steps, dropped, before, after, heard_before, heard_after)


def with_timing(
    examples: Sequence[Example], held_out: Sequence[Example], model: AdaptedModel, file: Path
) -> list[Example]:
    """The examples with each token's frames, which are kept in `file`."""
    if file.is_file():
        saved = read_safetensors(file)
        return [replace(example, durations=saved[example.name]) for example in examples]
    timed = []
    with progress("finding each sound's frames") as update:
        guess = spectrum_guess(model, sentences_to_hear(held_out))
        for example in examples:
            timed.append(with_durations(example, model, guess))
            update(len(timed) / len(examples), f"{len(timed):,} clips")
    with atomic_write(file) as draft:
        safetensors.torch.save_file({example.name: example.durations for example in timed}, draft)
    return timed


@torch.no_grad()
def spectrum_guess(model: AdaptedModel, examples: Sequence[Example]) -> SpectrumGuess:
    """Fitted to the voice's own speech, so it learns nothing of the recordings."""
    torch.manual_seed(0)
    features, bands = [], []
    for on_host in examples:
        example = on_host.to(model.device)
        samples, prosody = model.speak(example)
        features.append(model.synthesiser.features(example.ids[None], prosody, model.styles_of([example]))[0])
        bands.append(band_power(power_spectrum(samples)))
    return SpectrumGuess(features, bands)
