"""What Kokoro's `KModel` would make of a checkpoint. It passes over any tensor whose name it doesn't know."""

import re
from collections.abc import Iterator
from functools import cache

from torch import Tensor

from plbert.files import shipped
from plbert.formats.voice import Voice

PARTS = ("bert", "bert_encoder", "predictor", "text_encoder", "decoder")
_OPTIONAL = re.compile(r"bert\.|.*\.norm\.(weight|bias)$")  # the encoder is checked when it is read


def kmodel_parts(voice: Voice) -> dict[str, dict[str, Tensor]]:
    """The voice's five parts under KModel's names. Fine-tuning recipes save weight norm by torch's newer names."""

    def renamed(name: str) -> str:
        name = name.replace("parametrizations.weight.original0", "weight_g")
        return name.replace("parametrizations.weight.original1", "weight_v")

    return {part: {renamed(name): tensor for name, tensor in voice.part(part).items()} for part in PARTS}


def kmodel_problems(parts: dict[str, dict[str, Tensor]]) -> list[str]:
    names = {f"{part}.{name}" for part, tensors in parts.items() for name in tensors}
    missing, unknown = (
        sorted(tensor_names() - names),
        sorted(n for n in names - tensor_names() if not _OPTIONAL.match(n)),
    )
    problems = [f"{len(missing)} of its tensors would stay random, such as {missing[0]}."] if missing else []
    return problems + ([f"{len(unknown)} would be ignored, such as {unknown[0]}."] if unknown else [])


@cache
def tensor_names() -> set[str]:
    lines = shipped("kokoro_tensors.txt").read_text(encoding="utf-8").splitlines()
    return {name for line in lines if not line.startswith("#") for name in _expanded(line)}


def _expanded(pattern: str) -> Iterator[str]:
    if not (braces := re.search(r"\{([^{}]*)\}", pattern)):
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _expanded(pattern[: braces.start()] + choice + pattern[braces.end() :])
