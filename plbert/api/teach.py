"""`teach`: makes a text teacher's vectors ahead of `train`."""

from typing import Any

from plbert.config import Distillation, validated
from plbert.corpus.store import Corpus, only_corpus
from plbert.distillation.store import VectorStore, shared_axes, teacher_name
from plbert.distillation.vectors import make_vectors, missing_vectors
from plbert.files import Paths, as_paths


def teach(teacher: str, data: Paths = None, *, layer: int | None = None, dimensions: int = 64) -> dict[str, Any]:
    """Returns what `plbert teach --json` prints. Run again, it resumes, or finds that there is nothing to do."""
    corpora = [*map(Corpus, as_paths(data))] or [Corpus(only_corpus())]
    options = {
        "model": teacher_name(teacher),
        "layer": layer,
        "dimensions": dimensions,
        "axes_from": shared_axes(corpora),
    }
    settings = validated(Distillation, options, "The options")
    stores, shown = [VectorStore(corpus, settings) for corpus in corpora], {"words", "bytes", "seconds", "variance"}
    make_vectors(missing_vectors(stores), corpora)
    return {"vectors": [{"out": str(store.folder), **store.record.model_dump(include=shown)} for store in stores]}
