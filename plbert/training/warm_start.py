"""`--init-from`: what a new run takes from the model that it starts from, besides the weights."""

from plbert.config import flat
from plbert.core.console import tell, warn
from plbert.core.decoding import read_yaml
from plbert.core.files import shipped
from plbert.corpus.mixture import Mixture
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.run import Run
from plbert.training.teacher import reading_problem


def carried_over(pretrained: Pretrained, name: str, mixture: Mixture) -> dict[str, object]:
    """The teacher without which the pretrained encoder's states would lose their meaning.

    A run's recipe is known, and goes on. Any other encoder becomes its own teacher.
    """
    if not isinstance(pretrained.origin, Checkpoint):
        problem = None if pretrained.is_voice else reading_problem(pretrained.symbols, mixture)
        if problem:
            warn(f"{name} can't be its own teacher, so training will change its states: it {problem}")
            return {}
        return flat(read_yaml(shipped("from_voice.yaml"))) | {"voice.model": name}
    config = pretrained.origin.config
    if not config.voice.model:
        return {}
    tell(f"{name} learned from {config.voice.model}, and so does this run.")
    return flat(config.model_dump(include={"losses", "voice"}))


def phonemes_read(pretrained: Pretrained) -> int:
    """By the run that this one starts from, and by those before it."""
    checkpoint = pretrained.origin
    if not isinstance(checkpoint, Checkpoint):
        return 0
    run = Run.around(checkpoint)
    return checkpoint.step * checkpoint.config.batch.phonemes + (run.record.earlier_phonemes if run else 0)
