"""Layers a run's config: flags over the user's file, over the run's own config or else a preset."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from plbert.config import PRESETS, Config, Shape, flat, preset, validated
from plbert.core.console import tell
from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError, MismatchError
from plbert.core.files import shipped
from plbert.original.config import is_original, translate
from plbert.training.tuning.length import steps_for_corpus


class Start(NamedTuple):
    """What a new run takes from the model that it starts from."""

    shape: Shape
    settings: Mapping[str, Any]


def resolve_config(
    name: str | None,
    flags: Mapping[str, Any],
    run_settings: Mapping[str, Any] | None,
    default: str,
    start: Start | None,
    corpus_phonemes: int = sys.maxsize,
    for_voice: bool = False,
) -> Config:
    """`run_settings` are those of a run that exists, and `start` is the model that a new run starts from."""
    from_file = name is not None and name not in PRESETS and Path(name).is_file()
    file = read_yaml(Path(name)) if name and from_file else {}
    stated = (translate(file, str(name)) if is_original(file) else flat(file)) | flat(flags)
    wanted = stated.get("preset") or (None if from_file else name)

    if flags.get("steps") and flags.get("minutes"):
        raise InputError("Give --steps or --minutes, not both: each sets the run's length.")
    if "steps" in flags or ("steps" in stated and "minutes" not in stated):
        stated["minutes"] = None
    elif stated.get("minutes"):
        stated.pop("steps", None)

    carries_on = run_settings is not None and wanted in (None, run_settings.get("preset"))
    if carries_on:
        values = flat(run_settings or {})
    else:
        fitting = "base" if start and start.shape.hidden > preset("small")["model.hidden"] else default
        values = preset(wanted or fitting)
        if start:
            values |= flat(read_yaml(shipped("warm_start.yaml"))) | dict(start.settings)
        elif for_voice and values["preset"] == "small" and not {"steps", "minutes"} & stated.keys():
            values |= flat(read_yaml(shipped("for_voice.yaml")))
    if start:
        values |= _shape_of_start(start.shape, values, stated)
    config = validated(Config, values | stated, str(name) if from_file else "The settings")
    if carries_on or "steps" in stated:
        return config
    return config.model_copy(update={"steps": steps_for_corpus(config, corpus_phonemes)})


def _shape_of_start(start: Shape, values: Mapping[str, Any], stated: Mapping[str, Any]) -> dict[str, Any]:
    shape = flat({"model": start.model_dump()})
    wrong = [key for key, value in shape.items() if stated.get(key, value) != value]
    if wrong:
        problems = [f"{key} is {stated[key]}, but the model of --init-from has {shape[key]}." for key in wrong]
        raise MismatchError(problems, "Leave these settings out: the shape comes from that model.")
    if any(values.get(key, value) != value for key, value in shape.items()):
        tell(f"The model's shape comes from --init-from: {start}.")
    return shape
