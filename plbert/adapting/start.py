"""The voice that adapting starts from, and the folder where the new one goes."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from plbert.core.atomic import finish_killed_write, is_vacant
from plbert.core.errors import InputError
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import EXPORT_RECORD, Export
from plbert.runtime.styles import with_language_letter

_LEAST_CLIPS_FOR_A_SYMBOL = 3


def with_new_sounds(encoder: Pretrained, phonemes: Iterable[str]) -> Pretrained:
    """Gives Kokoro's unused ids to the commonest sounds that it has no symbol for."""
    table = encoder.symbols
    clips = Counter(symbol for text in phonemes for symbol in sorted(set(text) - table.ids.keys()))
    new = [symbol for symbol, count in clips.most_common() if count >= _LEAST_CLIPS_FOR_A_SYMBOL]
    return replace(encoder, symbols=table.with_slots(dict(zip(table.empty_slots(), new, strict=False))))


def version_of(out: Path, inputs: str | None, is_named: bool) -> Path:
    """`out`, or the first of `out-2`, `out-3` and so on that is free or was made from the same inputs."""
    for number in itertools.count(1):
        folder = out if number == 1 else out.with_name(f"{out.name or out.resolve().name}-{number}")
        finish_killed_write(folder.resolve())
        adaptations = Export(folder).record.adaptations if (folder / EXPORT_RECORD).is_file() else []
        if is_vacant(folder) or (adaptations and adaptations[-1].inputs == inputs):
            break
        if is_named and number == 1 and not adaptations:
            raise InputError(f"{out} already holds something that is no adapted voice. Choose another --out.")
    return folder


def style_names(speakers: Sequence[str], unnamed: str, language: str) -> list[str]:
    """Each speaker's name, made fit for a file and for a flag."""
    names: list[str] = []
    for speaker in speakers:
        name = re.sub(r"\W+", "_", speaker if speaker and len(speakers) > 1 else unnamed).strip("_")[:40] or "speaker"
        name = with_language_letter(name, language)
        while name.lower() in map(str.lower, names):
            name += "_"
        names.append(name)
    return names
