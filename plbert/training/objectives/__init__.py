"""What the encoder is trained to predict. Each objective is one module, and an entry in `OBJECTIVES`."""

from collections.abc import Sequence

from plbert.config import Config
from plbert.corpus.mixture import Mixture
from plbert.training.objectives.base import Objective
from plbert.training.objectives.masked_phonemes import MaskedPhonemes
from plbert.training.objectives.subspace import Claim, lay_out
from plbert.training.objectives.symbol_code import SymbolCode
from plbert.training.objectives.voice_distillation import VoiceDistillation
from plbert.training.objectives.word_prediction import WordPrediction

# Heads are initialised and targets drawn in this order, so a new one goes last, or saved runs would change course.
OBJECTIVES: tuple[type[Objective], ...] = (
    MaskedPhonemes,
    WordPrediction,
    SymbolCode,
    VoiceDistillation,
)


def objectives_of(config: Config, mixture: Mixture) -> list[Objective]:
    kinds = [kind for kind in OBJECTIVES if kind.is_on(config)]
    claims = {kind.name: kind.claim(config) for kind in kinds}
    if config.losses.idle_dimensions:
        claims["idle"] = Claim(order=1, energy=0.4, size=config.losses.idle_dimensions)
    subspaces = lay_out({name: claim for name, claim in claims.items() if claim}, config.model.hidden)
    return [kind(config, mixture, subspaces.get(kind.name)) for kind in kinds]


def teachers_of(objectives: Sequence[Objective]) -> dict[str, str]:
    return {name: fingerprint for objective in objectives for name, fingerprint in objective.teachers.items()}
