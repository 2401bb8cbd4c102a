"""What `--teacher` means, and what must be there before a run with a teacher starts."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from plbert.batches.sampler import Sampler
from plbert.config import Config
from plbert.console import say
from plbert.corpus.mixture import Mixture
from plbert.distillation.store import VectorStore
from plbert.distillation.vectors import make_vectors, missing_vectors
from plbert.errors import InputError
from plbert.formats.foreign import holds_phoneme_encoder
from plbert.hub import KOKORO_GRAPH, MULTILINGUAL_BERT
from plbert.text.language import base_language

AUTO = "auto"


class _Choice(NamedTuple):
    key: str
    name: str
    title: str
    megabytes: int


_ENGLISH = _Choice("voice.model", KOKORO_GRAPH, "the encoder of Kokoro-82M", 326)
_OTHERS = _Choice("teacher.model", MULTILINGUAL_BERT, "multilingual BERT", 714)


def teacher_settings(name: str, mixture: Mixture) -> dict[str, object]:
    """A voice's encoder reads phonemes, and any other teacher reads text."""
    if name == AUTO:
        return _best_for(mixture)
    if not (path := Path(name)).exists():
        return {"voice.model" if re.search("kokoro", name, re.IGNORECASE) else "teacher.model": name}
    return {"voice.model": str(path.resolve())} if holds_phoneme_encoder(path) else {"teacher.model": name}


def _best_for(mixture: Mixture) -> dict[str, object]:
    """Kokoro's encoder knows English prosody, but adds nothing to bare symbols in Spanish. A text model does."""
    is_english = all(base_language(corpus.language) == "en" for corpus in mixture.identities.values())
    choice = _ENGLISH if is_english and not mixture.maps.symbols.has_long_phones else _OTHERS
    say(
        f"The teacher is {choice.title}, from {choice.name}. That is a download of {choice.megabytes} MB, once: "
        f"{round(choice.megabytes * 8 / 100)} seconds at 100 Mbit/s."
    )
    return {choice.key: choice.name}


def prepare_vectors(mixture: Mixture, config: Config, steps: int) -> None:
    """A text teacher's, for the text that so many steps read."""
    make_vectors(_missing(mixture, config, steps))


def require_vectors(mixture: Mixture, config: Config, steps: int | None) -> None:
    """Under a launcher each host needs them, and they can take hours. Without `steps`, all are needed."""
    if missing := _missing(mixture, config, steps):
        flags = [f"--data={store.corpus.path}" for store in missing] + [f"--teacher={config.teacher.model}"]
        flags += [f"--{key}={value}" for key in ("layer", "dimensions") if (value := getattr(config.teacher, key))]
        raise InputError(
            f"The teacher's vectors are not made yet. Run this on one device first: plbert teach {shlex.join(flags)}"
        )


def _missing(mixture: Mixture, config: Config, steps: int | None) -> list[VectorStore]:
    if not config.teacher.model:
        return []
    wanted = Sampler(mixture, config).blocks_read(steps) if steps else {}
    return missing_vectors(
        [VectorStore(corpus, config.teacher, wanted.get(name)) for name, corpus in mixture.originals.items()]
    )
