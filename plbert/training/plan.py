"""Turns the user's request into a training plan. The run's folder is changed only after all checks have passed."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import torch

from plbert.config import Config, flat
from plbert.core.console import tell, warn
from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError, MismatchError
from plbert.core.files import exclusive, visible_entries
from plbert.corpus.manifest import only_voice
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, only_corpus
from plbert.corpus.usage import record_use
from plbert.model.devices import default_device
from plbert.model.pretrained import Pretrained
from plbert.runs import verifier
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.run import Run
from plbert.training.checkpointer import Snapshot
from plbert.training.initial_weights import initial_weights
from plbert.training.objectives import objectives_of
from plbert.training.objectives.base import Objective
from plbert.training.replay import check_share, replay_weights, with_old_corpora
from plbert.training.settings import Start, resolve_config
from plbert.training.teacher import AUTO, teacher_settings
from plbert.training.warm_start import carried_over, phonemes_read
from plbert.voice.encoders import fetch_encoder, open_encoder

_WITHOUT_TEACHER = (
    "This run has no teacher, so a pretrained voice will lose much of its prosody with it. To learn from "
    "Kokoro's encoder, stop it now, and start a new --run with --teacher auto."
)


class _InThisProcess(list[Objective]):
    """A list that arrives empty in any other process, which then loads its own teachers."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return list, ()


@dataclass(frozen=True)
class Request:
    data: Sequence[str] = ()
    run: str | None = None
    config: str | None = None
    settings: dict[str, object] = field(default_factory=dict)
    stop_at: int | None = None
    init_from: str | None = None
    keep_old: float | None = None
    after_save: Callable[[Path], object] | None = None
    teacher: str | None = None


@dataclass(frozen=True)
class Plan:
    """Made once and sent to each process. Every process reads the corpora; only the first uses the run's folder."""

    request: Request
    run: Path
    data: list[Path]
    fingerprints: list[str]
    config: Config
    weights: dict[str, torch.Tensor]
    resumed: Snapshot | None
    started: float  # on the monotonic clock; --minutes counts from here
    objectives: list[Objective] = field(default_factory=list)  # so that a teacher is loaded once


@contextmanager
def planned(request: Request) -> Iterator[Plan]:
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
            plan = _plan(request, run, mixture)
        except Exception:
            with suppress(OSError):
                for folder in made if not run.exists else ():
                    lock.unlink(missing_ok=True)
                    folder.rmdir()
            raise
        yield plan


def _run_and_corpora(request: Request) -> tuple[Run, Mixture]:
    run = Run(request.run) if request.run else None
    if request.keep_old is None:
        mixture = run.mixture(request.data) if run else Mixture(request.data or [only_corpus()])
    elif run and run.steps() and {Corpus(path).fingerprint for path in request.data} <= set(run.fingerprints):
        mixture = run.mixture()  # the run that it came from may be gone
    else:
        mixture = with_old_corpora(request.data, request.init_from)
    return run or Run.default_for(mixture.paths), mixture


def _plan(request: Request, run: Run, mixture: Mixture) -> Plan:
    started = time.monotonic()
    checkpoint, damaged = run.newest_sound()
    init_from = _origin(request, run, checkpoint)
    pretrained = (
        open_encoder(fetch_encoder(init_from), ours=mixture.maps.symbols) if init_from and not checkpoint else None
    )
    config = _config(request, run, mixture, checkpoint, pretrained, init_from)
    verifier.check(mixture, checkpoint, config)
    mixture.shares(config.mix)  # checks the weights' names
    if checkpoint:
        _check_length(config, checkpoint, run)
        if request.keep_old:
            check_share(mixture, request.data, request.keep_old, config.mix)
    objectives = _InThisProcess(objectives_of(config, mixture))
    resumed = Snapshot.read(checkpoint) if checkpoint else None
    if resumed:
        resumed.check_resumes(config, mixture, objectives)
        for notice in resumed.state.notices:
            tell(notice)
        for change in verifier.tolerated_changes(config, resumed.state.config):
            tell(f"From step {resumed.state.step + 1} on, {change}.")
    else:
        if config.voice.matches_states:
            tell(f"The teacher is the encoder of {config.voice.model}, and our states are kept near its own.")
        elif not (config.voice.model or pretrained or request.teacher):
            tell(_WITHOUT_TEACHER)
        if run.exists:
            warn(f"{run.path} has no checkpoint, so it starts from step 0.")
    weights = resumed.weights if resumed else initial_weights(config, mixture, objectives, pretrained)

    for path, damage in damaged.items():
        warn(f"{damage} It was moved to {run.set_aside(path)}, and the one before it is used.")
    origin = {"init_sha256": pretrained.sha256, "earlier_phonemes": phonemes_read(pretrained)} if pretrained else {}
    run.begin(config, mixture, run.record.model_copy(update=origin | {"init_from": init_from}))
    for corpus in mixture.originals.values():
        record_use(corpus, run.path)
    return Plan(request, run.path, mixture.paths, mixture.fingerprints, config, weights, resumed, started, objectives)


def _config(
    request: Request,
    run: Run,
    mixture: Mixture,
    checkpoint: Checkpoint | None,
    pretrained: Pretrained | None,
    init_from: str | None,
) -> Config:
    run_settings = run.settings(checkpoint) if checkpoint or init_from == run.record.init_from else None
    start = Start(pretrained.full_shape, carried_over(pretrained, str(init_from), mixture)) if pretrained else None
    saved = checkpoint.config if checkpoint else None
    has_voice = bool(only_voice(mixture.identities.values()))
    teacher = request.teacher
    if not teacher and has_voice and run_settings is None and not pretrained and not _names_teacher(request):
        teacher = AUTO
    has_teacher = (start and start.settings.get("voice.model")) or (saved and saved.voice.model)
    flags = dict(request.settings)
    if teacher and not (teacher == AUTO and has_teacher):
        flags |= teacher_settings(teacher, mixture)
    if saved and run.record.init_from and saved.voice.model == run.record.init_from != init_from:
        flags.setdefault("voice.model", init_from)  # the first model is also the teacher, and it has moved
    if request.keep_old and pretrained:
        weights = replay_weights(mixture, request.data, request.keep_old, Checkpoint(pretrained.folder))
        flags = {"mix": {"weights": weights}, **flags}
    preset = "base" if default_device().type == "cuda" else "small"
    return resolve_config(request.config, flags, run_settings, preset, start, sum(mixture.sizes.values()), has_voice)


def _names_teacher(request: Request) -> bool:
    file = read_yaml(Path(request.config)) if request.config and Path(request.config).is_file() else {}
    return "voice.model" in flat(file) | flat(request.settings)


def _check_length(config: Config, checkpoint: Checkpoint, run: Run) -> None:
    if config.minutes not in (None, checkpoint.config.minutes):
        # Minutes are measured once. From then on the run has a number of steps, which keeps its resume exact.
        raise InputError(f"{run.path} is under way, with {config.steps:,} steps. Only --steps changes its length now.")
    if config.steps < checkpoint.step:
        raise InputError(f"{run.path} is at step {checkpoint.step}, so --steps can't be {config.steps}.")


def _origin(request: Request, run: Run, checkpoint: Checkpoint | None) -> str | None:
    """The model that the run starts from. A run that is under way accepts only the model that it began from."""
    recorded, asked = run.record.init_from, request.init_from
    if asked and (Path(asked).exists() or str(Path(asked).resolve()) == recorded):
        asked = str(Path(asked).resolve())
    if not checkpoint or not asked or asked == recorded:
        return recorded if checkpoint else asked or recorded
    if not recorded or Path(asked).name != Path(recorded).name:
        raise InputError(f"{run.path} is already under way, so --init-from would be ignored. Choose a new --run.")
    if not _has_moved(run, asked):
        problem = f"{run.path} began from {recorded}, and {asked} is another model."
        raise MismatchError([problem], "Leave out --init-from to resume, or choose a new --run.")
    return asked if Path(asked).exists() else recorded


def _has_moved(run: Run, asked: str) -> bool:
    """Whether the model that the run began from is now at `asked`, or no longer exists to be compared."""
    first, sha256 = Path(str(run.record.init_from)), run.record.init_sha256
    if not Path(asked).exists():
        return first.is_absolute() and not first.exists()
    if not sha256 and not first.exists():
        return True
    return open_encoder(asked).sha256 == (sha256 or open_encoder(first).sha256)
