"""What the encoder is trained to predict. Each objective is one module, and an entry in `OBJECTIVES`."""

from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.training.objectives.base import Objective
from plbert.training.objectives.masked_phonemes import MaskedPhonemes
from plbert.training.objectives.subspace import lay_out
from plbert.training.objectives.symbol_code import SymbolCode
from plbert.training.objectives.text_distillation import TextDistillation
from plbert.training.objectives.voice_distillation import VoiceDistillation
from plbert.training.objectives.word_prediction import WordPrediction

# Heads are initialised and targets drawn in this order, so a new one goes last, or saved runs would change course.
OBJECTIVES: tuple[type[Objective], ...] = (
    MaskedPhonemes,
    WordPrediction,
    TextDistillation,
    SymbolCode,
    VoiceDistillation,
)


def objectives_of(config: Config, mixture: Mixture) -> list[Objective]:
    kinds = [kind for kind in OBJECTIVES if kind.is_on(config)]
    subspaces = lay_out({kind.name: claim for kind in kinds if (claim := kind.claim(config))}, config.model.hidden)
    return [kind(config, mixture, subspaces.get(kind.name)) for kind in kinds]
