"""`--init-from`: what a new run takes from the model that it starts from, besides the weights."""

from contextlib import suppress

from plbert.config import flat
from plbert.console import say, warn
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.decoding import read_yaml
from plbert.distillation.voice_teacher import reading_problem
from plbert.errors import InputError
from plbert.files import shipped
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.locate import corpora_of
from plbert.runs.run import Run
from plbert.text.language import base_language


def carried_over(source: Pretrained, name: str, mixture: Mixture) -> dict[str, object]:
    """The teachers without which the source's states would lose their meaning.

    A run's recipe is known, and goes on. Any other encoder becomes its own teacher.
    """
    if not isinstance(source.origin, Checkpoint):
        if not source.is_voice and (problem := reading_problem(source.symbols, mixture)):
            warn(f"{name} can't be its own teacher, so training will change its states: it {problem}")
            return {}
        return flat(read_yaml(shipped("from_voice.yaml"))) | {"voice.model": name}
    config = source.origin.config
    if not (names := [*filter(None, (config.voice.model, config.losses.symbol and config.teacher.model))]):
        return {}
    say(f"{name} learned from {' and '.join(map(str, names))}, and so does this run.")
    settings = config.model_dump(include={"losses", "teacher", "voice"})
    if config.teacher.model:
        manifests = [corpus.manifest for corpus in earlier_corpora(source)]
        own = {base_language(manifest.language): manifest.text_fingerprint for manifest in manifests}
        settings["teacher"]["axes_from"] = own | config.teacher.axes_from if manifests else {}
        if not manifests:
            warn(f"the corpus of {name} is gone, and the teacher's axes with it. The run must learn new ones.")
    return flat(settings)


def earlier_corpora(source: Pretrained | None) -> list[Corpus]:
    with suppress(InputError):
        if source and isinstance(source.origin, Checkpoint):
            return list(corpora_of(source.origin).originals.values())
    return []


def phonemes_read(source: Pretrained) -> int:
    """By the run that this one starts from, and by those before it."""
    if not isinstance(checkpoint := source.origin, Checkpoint):
        return 0
    run = Run.around(checkpoint)
    return checkpoint.step * checkpoint.config.batch.phonemes + (run.record.earlier_phonemes if run else 0)
