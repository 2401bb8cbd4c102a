"""A run's folder: its config, the way to its corpora, and its checkpoints."""

import os
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from plbert.config import Config
from plbert.console import warn
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import MANIFEST, Corpus, corpora_in, only_corpus
from plbert.errors import InputError, MismatchError, suggest
from plbert.files import PathLike, Paths, as_paths, read_json, visible_entries, write_json, write_text
from plbert.model.pretrained import STATE, Pretrained, read_pretrained
from plbert.training.checkpoint import Checkpoint

_RECORD = "run.json"
_MOST_NAMES = 6
_STEP = re.compile(r"step_(\d+)")


class Run:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.config_file = self.path / "config.yaml"
        self.metrics_file = self.path / "metrics.jsonl"
        self.probes_file = self.path / "probes.json"
        self.report_file = self.path / "report.html"
        self._checkpoints = self.path / "checkpoints"

    @classmethod
    def find(cls, path: PathLike | None, data: Paths = None) -> "Run":
        """An existing run: the one named, else the corpora's, else the only one under `runs/`."""
        runs = [str(entry) for entry in visible_entries(Path("runs")) if cls(entry).exists]
        if path is None and data and cls.default_for(data).exists:
            return cls.default_for(data)
        if path is None and len(runs) != 1:
            found = (
                f"are several runs: {', '.join(runs)}" if runs else "is no run under runs/; `plbert train` makes one"
            )
            raise InputError(f"There {found}. Name one with --run.")
        run = cls(runs[0] if path is None else path)
        if not run.exists:
            raise InputError(f"{run.path} is not a run.{suggest(str(run.path), runs)}")
        return run

    @classmethod
    def default_for(cls, data: Paths) -> "Run":
        names = sorted(Path(path).resolve().name for path in as_paths(data))
        return cls(Path("runs") / ("+".join(names) if len(names) <= _MOST_NAMES else f"{len(names)}-corpora"))

    @property
    def exists(self) -> bool:
        return (self.path / _RECORD).is_file() or self._checkpoints.is_dir()

    @property
    def record(self) -> dict[str, Any]:
        return read_json(self.path / _RECORD) if (self.path / _RECORD).is_file() else {}

    @property
    def fingerprints(self) -> list[str]:
        return [entry["fingerprint"] for entry in self.record.get("corpora", ())]

    def mixture(self, data: Paths = None) -> Mixture:
        """`data` if given, else the run's own corpora."""
        return Mixture(as_paths(data) or [*map(self._locate, self.record.get("corpora", ()))] or [only_corpus()])

    def _locate(self, entry: dict[str, Any]) -> Path:
        """Where the corpus was relative to the run, where it was, or under `data/`."""
        known = [Path(os.path.normpath(self.path.resolve() / place)) for place in entry["places"]]
        known = [
            Path(os.path.relpath(p)) if p.is_relative_to(Path.cwd()) else p for p in known if (p / MANIFEST).is_file()
        ]
        for path in known + corpora_in(Path("data")):
            with suppress(InputError):
                if Corpus(path).fingerprint == entry["fingerprint"]:
                    return path
        if not known:
            raise InputError(f"The corpus of {self.path} is no longer at {entry['places'][-1]}. Name it with --data.")
        return known[0]

    def _places(self, corpus: Path) -> list[str]:
        places = [str(corpus.resolve())]
        with suppress(ValueError):  # Windows has no relative path between drives
            places.insert(0, Path(os.path.relpath(corpus.resolve(), self.path.resolve())).as_posix())
        return places

    def begin(self, config: Config, mixture: Mixture, init_from: str | None) -> None:
        """Records this start, and clears away what a killed process left half written."""
        corpora = [{"fingerprint": c.fingerprint, "places": self._places(c.path)} for c in mixture.originals.values()]
        write_json(self.path / _RECORD, {"corpora": corpora, "init_from": init_from})
        self.save_config(config)
        for leftover in self._checkpoints.glob(".step_*"):
            shutil.rmtree(leftover, ignore_errors=True)
        for leftover in self.path.glob(".*.draft"):
            leftover.unlink()

    def save_config(self, config: Config) -> None:
        write_text(self.config_file, config.to_yaml())

    def checkpoint_at(self, step: int) -> Checkpoint:
        return Checkpoint(self._checkpoints / f"step_{step:06d}")

    def steps(self) -> list[int]:
        return sorted(int(m[1]) for entry in visible_entries(self._checkpoints) if (m := _STEP.fullmatch(entry.name)))

    def newest_sound(self) -> tuple[Checkpoint | None, dict[Path, str]]:
        """The newest checkpoint that is whole, and what is wrong with each newer one."""
        damaged: dict[Path, str] = {}
        for checkpoint in map(self.checkpoint_at, reversed(self.steps())):
            if not (damage := checkpoint.damage()):
                return checkpoint, damaged
            damaged[checkpoint.path] = f"{checkpoint.path} is damaged: {damage}."
        if damaged:
            advice = "No checkpoint is whole, and a run never restarts by itself. Restore one, or use a new --run."
            raise MismatchError(list(damaged.values()), advice)
        return None, damaged

    def newest(self) -> Checkpoint:
        checkpoint, damaged = self.newest_sound()
        if not checkpoint:
            raise InputError(f"{self.path} has no checkpoint yet.")
        for damage in damaged.values():
            warn(f"{damage} Using step {checkpoint.step}.")
        return checkpoint

    def set_aside(self, path: Path) -> Path:
        folder = self.path / "damaged"
        folder.mkdir(exist_ok=True)
        return path.rename(folder / f"{path.name}.{len(list(folder.iterdir())) + 1}")

    def prune(self, keep: int, also: Collection[int]) -> None:
        for step in set(self.steps()[:-keep]) - set(also):
            path = self.checkpoint_at(step).path
            shutil.rmtree(path.rename(path.with_name(f".{path.name}.old")))  # so that none is ever seen half gone


def find_checkpoint(path: PathLike | None, data: Paths = None) -> tuple[Run, Checkpoint]:
    """`path` is a run, for its newest checkpoint, or one of its checkpoints."""
    if path is None or not _is_checkpoint(Path(path)):
        run = Run.find(path, data)
        return run, run.newest()
    checkpoint = Checkpoint(Path(path))
    if damage := checkpoint.damage():
        raise MismatchError([f"{path} is damaged: {damage}."])
    return Run(Path(path).resolve().parent.parent), checkpoint


def is_ours(path: PathLike | None) -> bool:
    """Whether `path` is to be taken for a run or a checkpoint. One that doesn't exist is a mistyped run."""
    return path is None or not Path(path).exists() or Run(path).exists or _is_checkpoint(Path(path))


def open_encoder(source: PathLike) -> Pretrained:
    """Like `read_pretrained`, for runs too."""
    return read_pretrained(find_checkpoint(source)[1].path if Path(source).exists() and is_ours(source) else source)


def _is_checkpoint(path: Path) -> bool:
    return (path / STATE).is_file() and (path / "optimizer.safetensors").is_file()
