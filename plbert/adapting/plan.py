"""How many steps each stage gets, and the record by which an interrupted job is resumed."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from pydantic import Field

from plbert.adapting.stage import Stage
from plbert.core.console import duration, tell
from plbert.core.records import Record

PLAN = "plan.json"
DEFAULT_STEPS = {"prosody": 160, "sounds": 240}
USUAL_AUDIO_SECONDS = 1800
_USUAL_MINUTES, _LEAST_AUDIO_SECONDS, _MOST_AUDIO_SECONDS = 12, 300, 7200
_LEAST_SCALE = 0.25  # of the default steps
_OPTIMISER_COST = 1.1  # a whole step, against its forward and backward passes


class Plan(Record):
    inputs: str  # a fingerprint of all that decides the result, apart from the time
    audio_seconds: float = USUAL_AUDIO_SECONDS
    minutes: float | None = None  # that the steps were chosen for
    steps: dict[str, int] = Field(default_factory=dict)  # of each stage


def audio_seconds_for(minutes: float | None) -> float:
    """How much of the speech is learned from."""
    seconds = USUAL_AUDIO_SECONDS * (minutes or _USUAL_MINUTES) / _USUAL_MINUTES
    return min(max(seconds, _LEAST_AUDIO_SECONDS), _MOST_AUDIO_SECONDS)


def open_plan(folder: Path, inputs: str, minutes: float | None) -> Plan:
    """The plan of the unfinished work in `folder`, or else a new one."""
    if (folder / PLAN).is_file():
        plan = Plan.read(folder / PLAN)
        if plan.inputs == inputs:
            tell("Carrying on with the unfinished work.")
            return plan
        tell("The recordings or the flags have changed since the unfinished work, so it starts again.")
    for stale in folder.glob("*.safetensors"):
        stale.unlink()
    plan = Plan(inputs=inputs, audio_seconds=audio_seconds_for(minutes))
    plan.write(folder / PLAN)
    return plan


def choose_steps(
    stages: Sequence[Stage], made: Mapping[str, int], seconds_left: float | None, closing_seconds: float
) -> dict[str, int]:
    """The default steps, or as many as fit into the time. `closing_seconds` are needed after the last step."""
    started = time.monotonic()
    a_step = {stage.name: _seconds_a_step(stage) for stage in stages}
    usual, done = (sum(steps[name] * seconds for name, seconds in a_step.items()) for steps in (DEFAULT_STEPS, made))
    scale = 1.0
    if seconds_left is not None:
        scale = (seconds_left - (time.monotonic() - started) - closing_seconds + done) / usual
        if scale < _LEAST_SCALE:
            scale = _LEAST_SCALE
            tell("--minutes leaves too little time for a useful voice, so this takes longer, with the fewest steps.")
    tell(f"Adapting will take about {duration(max(0, scale * usual - done) + closing_seconds)} more.")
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
