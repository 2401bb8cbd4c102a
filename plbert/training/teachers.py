"""What `--teacher` means, and what must be there before a run with a teacher starts."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from plbert.batches.sampler import Sampler
from plbert.config import Config
from plbert.console import say
from plbert.corpus.manifest import only_voice
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.distillation.store import VectorStore, shared_axes, teacher_name
from plbert.distillation.vectors import make_vectors, missing_vectors
from plbert.distillation.voice_teacher import reading_problem
from plbert.errors import InputError
from plbert.formats.foreign import holds_phoneme_encoder
from plbert.hub import KOKORO_GRAPH, MULTILINGUAL_BERT
from plbert.text.spelling import kokoro_table
from plbert.voices import PUBLISHED

AUTO, NONE = "auto", "none"


def teacher_settings(name: str, mixture: Mixture, resumed: Config | None) -> dict[str, object]:
    """The config keys that `--teacher NAME` sets: `voice.model` for a phoneme encoder, else `teacher.model`."""
    if name == NONE:
        return {"voice.model": None, "teacher.model": None}
    if name == AUTO:
        return {} if resumed and resumed.has_teacher else _best_for(mixture)
    if not (path := Path(name)).exists():
        return {"voice.model" if re.search("kokoro|^styletts2$", name, re.IGNORECASE) else "teacher.model": name}
    if holds_phoneme_encoder(path):
        return {"voice.model": str(path.resolve())}
    earlier = resumed and resumed.teacher.model
    return {"teacher.model": earlier if earlier and Path(earlier).resolve() == path.resolve() else teacher_name(name)}


def _best_for(mixture: Mixture) -> dict[str, object]:
    """A voice's encoder, so that the bridge keeps the voice. The export's text branch adds the words' meaning."""
    if voice := only_voice(mixture.identities.values()):
        published = PUBLISHED.get(voice)
        size = (
            f", from {published.repository}. That is a download of {published.megabytes} MB, once" if published else ""
        )
        say(f"The teacher is the encoder of {voice}{size}.")
        return {"voice.model": voice}
    if mixture.maps.symbols.has_long_phones or reading_problem(kokoro_table(), mixture):
        say(f"The teacher is multilingual BERT, from {MULTILINGUAL_BERT}. That is a download of 714 MB, once.")
        return {"teacher.model": MULTILINGUAL_BERT}
    say(f"The teacher is the encoder of Kokoro-82M, from {KOKORO_GRAPH}. That is a download of 326 MB, once.")
    return {"voice.model": KOKORO_GRAPH}


def prepare_vectors(mixture: Mixture, config: Config, steps: int, earlier: Sequence[Corpus] = ()) -> None:
    """A text teacher's, for the text that so many steps read. A warm start takes its PCA from the `earlier` corpora."""
    make_vectors(missing_vectors(_stores(mixture, config, steps)), [*mixture.originals.values(), *earlier])


def require_vectors(mixture: Mixture, config: Config, steps: int | None) -> None:
    """Raises if teacher vectors are missing. They can take hours, so processes under a launcher don't make them."""
    if not missing_vectors(_stores(mixture, config, steps)):
        return
    flags = [f"--data={path}" for path in mixture.paths] + [f"--teacher={config.teacher.model}"]
    flags += [f"--{key}={value}" for key in ("layer", "dimensions") if (value := getattr(config.teacher, key))]
    command = f"plbert teach {shlex.join(flags)}"
    if config.teacher.axes_from != shared_axes(mixture.originals.values()):
        command = "the same `plbert train`, with --devices 1 --stop-at 1"
    raise InputError(f"The teacher's vectors are not made yet. Run this on one device first: {command}")


def seconds_for_vectors(mixture: Mixture, config: Config, steps: int) -> float:
    """How long those that are still missing will take, at the pace of those that were made."""
    stores = [store for store in _stores(mixture, config, steps) if store.exists and store.made]
    return sum(len(store.missing) * store.record.seconds / len(store.made) for store in stores)


def _stores(mixture: Mixture, config: Config, steps: int | None) -> list[VectorStore]:
    if not config.teacher.model:
        return []
    wanted = Sampler(mixture, config).blocks_read(steps) if steps else {}
    return [VectorStore(corpus, config.teacher, wanted.get(name)) for name, corpus in mixture.originals.items()]
