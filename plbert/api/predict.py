"""`predict`: a run's word prediction for one sentence."""

from typing import Any

from plbert.core.files import PathLike
from plbert.evaluation.word_prediction import predict_text
from plbert.model.weights import read_model
from plbert.runs.locate import open_checkpoint
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec


def predict(
    text: str, run: PathLike | None = None, *, top: int = 5, lang: str | None = None, g2p: str | None = None
) -> dict[str, Any]:
    """The phonemes of `text`, the word that the run predicts at each word, and candidates for each `[MASK]`."""
    checkpoint = open_checkpoint(run)
    pipeline = Pipeline.restore(TextSpec.load(checkpoint.path, lang), g2p)
    return predict_text(read_model(checkpoint), checkpoint.maps, pipeline, text, top).as_json()
