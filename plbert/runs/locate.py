"""The one place that decides what a path is. Every command opens its folders through here."""

from contextlib import suppress
from pathlib import Path

from plbert.core.errors import InputError, MismatchError, suggest
from plbert.core.files import PathLike, Paths, as_paths, read_json, visible_entries
from plbert.corpus.integrity import map_problems
from plbert.corpus.manifest import MANIFEST
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, corpora_in
from plbert.runs.checkpoint import CHECK_BATCH, OPTIMIZER, Checkpoint
from plbert.runs.folders import EXPORT_RECORD, Export, Foreign, Imported
from plbert.runs.run import Run
from plbert.runs.state import STATE, WEIGHTS

Folder = Checkpoint | Export | Imported | Corpus | Foreign


def locate(path: PathLike | None, data: Paths = None) -> Run | Folder:
    """Without a path: the run of the corpora `data`, else the only one under `runs/`."""
    if path is None:
        return _default_run(data)
    path = Path(path)
    if not path.exists():
        raise _not_a_run(path)
    if (path / EXPORT_RECORD).is_file():
        return Export(path)
    if (path.parent / EXPORT_RECORD).is_file() and path.name == f"step_{Export(path.parent).record.step}.t7":
        return Export(path.parent)
    if Run(path).exists:
        return Run(path)
    if (path / MANIFEST).is_file() and (path / "token_map.json").is_file():
        return Corpus(path)
    if (path / OPTIMIZER).is_file() or (path / CHECK_BATCH).is_file():
        return Checkpoint(path)
    if (path / STATE).is_file() and (path / WEIGHTS).is_file():
        with suppress(InputError):
            if "check_loss" not in read_json(path / STATE):
                return Imported(path)
        return Checkpoint(path)
    return Foreign(path)


def open_folder(path: PathLike | None, data: Paths = None) -> Folder:
    """Like `locate`, with a run's newest checkpoint for the run, and only if the folder matches its own record."""
    located = locate(path, data)
    if isinstance(located, Run):
        return located.newest()
    if isinstance(located, Corpus):
        problems = map_problems(located)
        if problems:
            raise MismatchError(problems, "Restore the corpus or build it again.")
    elif damage := located.damage():
        raise MismatchError([f"{located.path} is damaged: {damage}."], "Restore its files, or make it again.")
    return located


def open_checkpoint(path: PathLike | None, data: Paths = None) -> Checkpoint:
    if not isinstance(folder := open_folder(path, data), Checkpoint):
        raise _not_a_run(folder.path)
    return folder


def corpora_of(checkpoint: Checkpoint, data: Paths = None) -> Mixture:
    """`data` if given, else those that the checkpoint was trained on."""
    run = Run.around(checkpoint)
    if run:
        return run.mixture(data)
    nearby = {Corpus(path).fingerprint: path for path in ([] if data else corpora_in(Path("data")))}
    if not data and not checkpoint.corpus_fingerprints <= nearby.keys():
        raise InputError(f"{checkpoint.path} is outside its run, and its corpus is not in data/. Name it with --data.")
    return Mixture(as_paths(data) or [nearby[fingerprint] for fingerprint in checkpoint.corpus_fingerprints])


def _default_run(data: Paths) -> Run:
    if data and Run.default_for(data).exists:
        return Run.default_for(data)
    if len(runs := _runs_here()) != 1:
        situation = (
            f"are several runs: {', '.join(runs)}" if runs else "is no run under runs/; `plbert train` makes one"
        )
        raise InputError(f"There {situation}. Name one with --run.")
    return Run(runs[0])


def _runs_here() -> list[str]:
    return [str(entry) for entry in visible_entries(Path("runs")) if Run(entry).exists]


def _not_a_run(path: Path) -> InputError:
    return InputError(f"{path} is not a run.{suggest(str(path), _runs_here())}")
