"""From what the user asked for to what will be trained. All checks come first; only then is the run touched."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from plbert.config import Config
from plbert.console import say, warn
from plbert.corpus.destination import record_use
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, only_corpus
from plbert.decoding import read_yaml
from plbert.errors import InputError
from plbert.files import exclusive, visible_entries
from plbert.training import verifier
from plbert.training.checkpoint import Checkpoint, Snapshot
from plbert.training.first_weights import first_weights
from plbert.training.replay import check_share, replay_weights, with_old_corpora
from plbert.training.run import Run, open_encoder
from plbert.training.settings import resolve_config
from plbert.training.teaching import require_vectors


@dataclass(frozen=True)
class Request:
    data: Sequence[str] = ()
    run: str | None = None
    config: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    stop_at: int | None = None
    init_from: str | None = None
    keep_old: float | None = None
    after_save: Callable[[Path], object] | None = None


@dataclass(frozen=True)
class Plan:
    """Made by the first process and sent to the others, which therefore need the corpora but not the run's folder."""

    run: Path
    data: list[Path]
    fingerprints: list[str]
    config: Config
    weights: dict[str, torch.Tensor]
    resumed: Snapshot | None


@contextmanager
def planned(request: Request, default_preset: str) -> Iterator[Plan]:
    """Holds the run's lock for as long as the plan is in use."""
    run, mixture = _run_and_corpora(request)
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
            plan = _plan(request, run, mixture, default_preset)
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


def _run_and_corpora(request: Request) -> tuple[Run, Mixture]:
    run = Run(request.run) if request.run else None
    if request.keep_old is None:
        mixture = run.mixture(request.data) if run else Mixture(request.data or [only_corpus()])
    elif run and run.steps() and {Corpus(path).fingerprint for path in request.data} <= set(run.fingerprints):
        mixture = run.mixture()  # the run that it came from may be gone
    else:
        mixture = with_old_corpora(request.data, request.init_from)
    return run or Run.default_for(mixture.paths), mixture


def _plan(request: Request, run: Run, mixture: Mixture, default_preset: str) -> Plan:
    checkpoint, damaged = run.newest_sound()
    init_from = _origin(request, run, checkpoint)
    source = open_encoder(init_from) if init_from and not checkpoint else None
    own = own_settings(run, checkpoint) if init_from == run.record.get("init_from") else None
    flags, shape = request.settings, source.full_shape if source else None
    if request.keep_old and source:
        weights = replay_weights(mixture, request.data, request.keep_old, Checkpoint(source.folder))
        flags = {"mix": {"weights": weights}, **flags}
    config = resolve_config(request.config, flags, own, default_preset, shape, sum(mixture.sizes.values()))
    verifier.check(mixture, checkpoint, config)
    if checkpoint:
        _check_length(config, checkpoint, run)
    mixture.shares(config.mix)  # checks the weights' names
    require_vectors(list(mixture.originals.values()), config.teacher)
    if checkpoint and request.keep_old:
        check_share(mixture, request.data, request.keep_old, config.mix)

    if checkpoint:
        resumed = checkpoint.read()
        for change in verifier.tolerated_changes(config, checkpoint.config):
            say(f"From step {checkpoint.step + 1} on, {change}.")
    else:
        resumed = None
        if run.exists:
            warn(f"{run.path} has no checkpoint, so it starts from step 0.")
    start = resumed.weights if resumed else first_weights(config, mixture, source)

    for path, damage in damaged.items():
        warn(f"{damage} It was moved to {run.set_aside(path)}, and the one before it is used.")
    run.begin(config, mixture, init_from)
    for corpus in mixture.originals.values():
        record_use(corpus, run.path)
    return Plan(run.path, mixture.paths, mixture.fingerprints, config, start, resumed)


def _check_length(config: Config, checkpoint: Checkpoint, run: Run) -> None:
    if config.minutes not in (None, checkpoint.config.minutes):
        # Minutes are measured once. From then on the run has a number of steps, which keeps its resume exact.
        raise InputError(f"{run.path} is under way, with {config.steps:,} steps. Only --steps changes its length now.")
    if config.steps < checkpoint.step:
        raise InputError(f"{run.path} is at step {checkpoint.step}, so --steps can't be {config.steps}.")


def _origin(request: Request, run: Run, checkpoint: Checkpoint | None) -> str | None:
    """The model that the run starts from. Repeating the first command resumes; naming another model can't."""
    recorded, asked = run.record.get("init_from"), request.init_from
    if asked and Path(asked).exists():
        asked = str(Path(asked).resolve())
    if checkpoint and asked and (not recorded or Path(asked).name != Path(recorded).name):
        raise InputError(f"{run.path} is already under way, so --init-from would be ignored. Choose a new --run.")
    return recorded if checkpoint else asked or recorded
