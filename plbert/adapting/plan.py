"""How many steps each stage gets, and the record by which an interrupted job is resumed or refused."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from plbert.adapting.stage import Stage
from plbert.core.console import duration, say
from plbert.core.errors import InputError, MismatchError
from plbert.core.records import Record

PLAN = "plan.json"
DEFAULT_STEPS = {"prosody": 200, "sounds": 400}
_LEAST_SCALE = 0.1  # of the default steps
_OPTIMISER_COST = 1.1  # a whole step, against its forward and backward passes


class Plan(Record):
    inputs: dict[str, str]  # a fingerprint of each, by what the user calls it
    steps: dict[str, int]  # of each stage


def saved_plan(folder: Path, inputs: dict[str, str]) -> Plan | None:
    if not (folder / PLAN).is_file():
        return None
    plan = Plan.read(folder / PLAN)
    changed = [name for name, fingerprint in inputs.items() if plan.inputs.get(name) != fingerprint]
    if changed:
        problem = f"An unfinished `plbert adapt` lies in {folder}, and these have changed since: {', '.join(changed)}."
        raise MismatchError([problem], "Put them back to carry on, or delete that folder to start over.")
    return plan


def choose_steps(stages: Sequence[Stage], seconds_left: float | None, closing_seconds: float) -> dict[str, int]:
    """The default steps, or as many as fit into the time. `closing_seconds` are needed after the last step."""
    started = time.monotonic()
    usual = sum(DEFAULT_STEPS[stage.name] * _seconds_a_step(stage) for stage in stages)
    scale = 1.0
    if seconds_left is not None:
        spare = seconds_left - (time.monotonic() - started) - closing_seconds
        scale = spare / usual
        if scale < _LEAST_SCALE:
            raise InputError(f"--minutes is too short here: give {(_LEAST_SCALE * usual - spare) / 60 + 1:.0f} more.")
    say(f"Adapting will take about {duration(scale * usual + closing_seconds)} more.")
    return {stage.name: round(scale * DEFAULT_STEPS[stage.name]) for stage in stages}


def _seconds_a_step(stage: Stage) -> float:
    """Times a few trial steps, which change nothing. The first also fills caches, and doesn't count."""
    for parameter in stage.parameters():
        parameter.requires_grad_()
    seconds = []
    for trial in range(stage.trial_steps + 1):
        started = time.monotonic()
        loss = stage.loss(np.random.default_rng(trial))
        loss.backward()
        loss.item()  # waits for a GPU
        seconds.append(time.monotonic() - started)
    stage.model.zero_grad()
    stage.model.requires_grad_(False)
    return _OPTIMISER_COST * float(np.mean(seconds[1:]))
