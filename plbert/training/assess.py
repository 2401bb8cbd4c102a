"""Looks at a run without changing it: `verify_run` and `evaluate_run`."""

from typing import Any

from plbert.config import Config, validated
from plbert.corpus.mixture import Mixture
from plbert.errors import MismatchError
from plbert.evaluation.evaluator import Evaluator
from plbert.evaluation.verdict import comparable
from plbert.files import PathLike, Paths
from plbert.training import verifier
from plbert.training.checkpoint import Checkpoint
from plbert.training.devices import compute_dtype, default_device
from plbert.training.plan import own_settings
from plbert.training.run import Run


def verify_run(path: PathLike | None, data: Paths) -> dict[str, Any]:
    run = Run.find(path, data)
    problems, advice, checkpoint = [], "", None
    try:
        checkpoint, damaged = run.newest_sound()
        if checkpoint and damaged:
            problems = list(damaged.values())
            advice = f"`plbert train` sets damaged checkpoints aside, and resumes from step {checkpoint.step}."
        config = validated(Config, own_settings(run, checkpoint) or {}, str(run.config_file))
        verifier.check(run.mixture(data), checkpoint, config)
    except MismatchError as error:
        problems, advice = problems + error.problems, error.advice
    agreeing = f"The corpus, the config and step {checkpoint.step} agree" if checkpoint else "The corpus is sound"
    return {"ok": not problems, "problems": problems, "advice": advice, "summary": f"{agreeing} in {run.path}."}


def evaluate_run(run: Run, checkpoint: Checkpoint, data: Paths) -> dict[str, Any]:
    """Scores the checkpoint on held-out text. `data` may be some of the run's corpora, or any with its maps."""
    mixture, device = readable_mixture(run, checkpoint, data), default_device()
    earlier = comparable(checkpoint.state["validations"], checkpoint.step, checkpoint.config.model.layers)
    if set(mixture.fingerprints) != checkpoint.corpus_fingerprints:
        earlier = []  # they were measured on other text
    dtype = compute_dtype(checkpoint.config.hardware.precision, device)
    evaluator = Evaluator(mixture.corpora, checkpoint.config.validation.phonemes)
    return evaluator(checkpoint.model().to(device), dtype, checkpoint.step, earlier)


def readable_mixture(run: Run, checkpoint: Checkpoint, data: Paths) -> Mixture:
    """The corpora with the ids that the checkpoint knows them by."""
    mixture = run.mixture(data)
    own = checkpoint.corpus_fingerprints
    for corpus in mixture.originals.values():
        merged = len(own) > 1 and corpus.fingerprint in own
        if not merged and (problems := corpus.maps.differences(checkpoint.maps)):
            advice = f"Use the run's corpus, or encode new text with `plbert build-map --maps-from {run.path}`."
            raise MismatchError(problems, f"The ids of {corpus.path} mean other things to this model. {advice}")
    verifier.check(mixture, None)
    return Mixture(mixture.paths, checkpoint.maps)
