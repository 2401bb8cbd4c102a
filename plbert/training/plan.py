"""From what the user asked for to what will be trained. All checks come first; only then is the run touched."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from plbert.config import Config
from plbert.console import say, warn
from plbert.corpus.destination import record_use
from plbert.corpus.store import Corpus, only_corpus
from plbert.decoding import read_yaml
from plbert.errors import InputError
from plbert.files import exclusive, visible_entries
from plbert.model.initialize import initialize, start_at_frequencies
from plbert.model.pretraining import PLBert
from plbert.model.transfer import transfer
from plbert.training import verifier
from plbert.training.checkpoint import Checkpoint, Snapshot
from plbert.training.run import Run, open_encoder
from plbert.training.settings import resolve_config


@dataclass(frozen=True)
class Request:
    data: str | None = None
    run: str | None = None
    config: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    stop_at: int | None = None
    init_from: str | None = None
    after_save: Callable[[Path], object] | None = None


@dataclass(frozen=True)
class Plan:
    """Made by the first process and sent to the others, which therefore need the corpus but not the run's folder."""

    run: Path
    data: Path
    corpus_fingerprint: str
    config: Config
    weights: dict[str, torch.Tensor]
    resumed: Snapshot | None


@contextmanager
def planned(request: Request, default_preset: str) -> Iterator[Plan]:
    """Holds the run's lock for as long as the plan is in use."""
    if request.run:
        run = Run(request.run)
        corpus = run.corpus(request.data)
    else:
        corpus = Corpus(request.data or only_corpus())
        run = Run.default_for(corpus.path)
    if not run.exists and (run.path.is_file() or visible_entries(run.path)):
        raise InputError(f"{run.path} already holds something that is not a run. Choose another --run.")
    made = [folder for folder in (run.path, *run.path.parents) if not folder.exists()]
    try:
        run.path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't make {run.path}: {error.strerror}. Choose another --run.") from None
    lock = run.path / ".lock"
    with exclusive(lock, f"Another `plbert train` is running on {run.path}. Stop it, or choose another --run."):
        try:
            plan = _plan(request, run, corpus, default_preset)
        except Exception:
            with suppress(OSError):
                for folder in made if not run.exists else ():
                    lock.unlink(missing_ok=True)
                    folder.rmdir()
            raise
        yield plan


def own_settings(run: Run, checkpoint: Checkpoint | None) -> dict[str, Any] | None:
    """The run's `config.yaml`, which a user may edit, or else the checkpoint's copy."""
    if run.config_file.is_file():
        return read_yaml(run.config_file)
    return checkpoint.state["config"] if checkpoint else None


def _plan(request: Request, run: Run, corpus: Corpus, default_preset: str) -> Plan:
    checkpoint, damaged = run.newest_sound()
    init_from = _origin(request, run, checkpoint)
    source = open_encoder(init_from) if init_from and not checkpoint else None
    own = own_settings(run, checkpoint) if init_from == run.record.get("init_from") else None
    shape = source.full_shape if source else None
    phonemes = corpus.manifest["counts"]["train"]["phonemes"]
    config = resolve_config(request.config, request.settings, own, default_preset, shape, phonemes)
    if checkpoint and config.minutes not in (None, checkpoint.config.minutes):
        # Minutes are measured once. From then on the run has a number of steps, which keeps its resume exact.
        raise InputError(f"{run.path} is under way, with {config.steps:,} steps. Only --steps changes its length now.")
    verifier.check(corpus, checkpoint, config)
    if checkpoint and config.steps < checkpoint.step:
        raise InputError(f"{run.path} is at step {checkpoint.step}, so --steps can't be {config.steps}.")

    if checkpoint:
        resumed = checkpoint.read()
        weights = resumed.weights
        for change in verifier.tolerated_changes(config, checkpoint.config):
            say(f"From step {checkpoint.step + 1} on, {change}.")
    else:
        resumed, model = None, PLBert.for_maps(config.model, corpus.maps)
        if run.exists:
            warn(f"{run.path} has no checkpoint, so it starts from step 0.")
        initialize(model, config.seed, local=not source)
        start_at_frequencies(model, *corpus.frequencies())
        if source:
            say("\n".join(transfer(source, model, corpus.maps)))
        weights = model.state_dict()

    for path, damage in damaged.items():
        warn(f"{damage} It was moved to {run.set_aside(path)}, and the one before it is used.")
    run.begin(config, corpus, init_from)
    record_use(corpus, run.path)
    return Plan(run.path, corpus.path, corpus.manifest["fingerprint"], config, weights, resumed)


def _origin(request: Request, run: Run, checkpoint: Checkpoint | None) -> str | None:
    """The model that the run starts from. Repeating the first command resumes; naming another model can't."""
    recorded, asked = run.record.get("init_from"), request.init_from
    if asked and Path(asked).exists():
        asked = str(Path(asked).resolve())
    if checkpoint and asked and (not recorded or Path(asked).name != Path(recorded).name):
        raise InputError(f"{run.path} is already under way, so --init-from would be ignored. Choose a new --run.")
    return recorded if checkpoint else asked or recorded
