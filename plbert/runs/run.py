"""A run's folder: its config, the way to its corpora, and its checkpoints."""

import os
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from plbert.config import Config, flat
from plbert.core.console import warn
from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError, MismatchError
from plbert.core.files import PathLike, Paths, as_paths, read_json_with_format, visible_entries, write_text
from plbert.core.records import Record, is_absent
from plbert.corpus.manifest import MANIFEST
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, corpora_in, only_corpus
from plbert.runs import migrations
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.results import SavedProbes

_RECORD = "run.json"
_MAX_NAMES = 6
_STEP = re.compile(r"step_(\d+)")


class CorpusPlace(Record):
    fingerprint: str
    places: list[str]  # relative to the run, and absolute


class RunRecord(Record):
    corpora: list[CorpusPlace] = Field(default_factory=list)
    init_from: str | None = None
    init_sha256: str | None = Field(None, exclude_if=is_absent)  # of that encoder, to know it after a move
    earlier_phonemes: int = Field(0, exclude_if=lambda value: not value)  # that the runs before it have read


class Run:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.config_file = self.path / "config.yaml"
        self.metrics_file = self.path / "metrics.jsonl"
        self.probes_file = self.path / "probes.json"
        self.report_file = self.path / "report.html"
        self._checkpoints = self.path / "checkpoints"

    @classmethod
    def default_for(cls, data: Paths) -> "Run":
        names = sorted(Path(path).resolve().name for path in as_paths(data))
        return cls(Path("runs") / ("+".join(names) if len(names) <= _MAX_NAMES else f"{len(names)}-corpora"))

    @classmethod
    def around(cls, checkpoint: Checkpoint) -> "Run | None":
        """None for a checkpoint that was copied out of its run."""
        inside = checkpoint.path.name.startswith("step_") and checkpoint.path.parent.name == "checkpoints"
        folder = (checkpoint.path if inside else checkpoint.path.resolve()).parent
        return cls(folder.parent) if folder.name == "checkpoints" else None

    @property
    def exists(self) -> bool:
        return (self.path / _RECORD).is_file() or self._checkpoints.is_dir()

    @property
    def record(self) -> RunRecord:
        return RunRecord.read(self.path / _RECORD) if (self.path / _RECORD).is_file() else RunRecord()

    @property
    def probes(self) -> SavedProbes:
        return SavedProbes.read(self.probes_file) if self.probes_file.is_file() else SavedProbes()

    @property
    def fingerprints(self) -> list[str]:
        return [corpus.fingerprint for corpus in self.record.corpora]

    def is_newest(self, checkpoint: Checkpoint) -> bool:
        return self.steps()[-1:] == [checkpoint.step]

    def settings(self, checkpoint: Checkpoint | None) -> dict[str, object] | None:
        """Its `config.yaml`, which a user may edit, or else the checkpoint's copy."""
        if self.config_file.is_file():
            version = read_json_with_format(self.path / _RECORD)[1] if (self.path / _RECORD).is_file() else 1
            return migrations.settings(flat(read_yaml(self.config_file)), version)
        return flat(checkpoint.config.model_dump()) if checkpoint else None

    def mixture(self, data: Paths = None) -> Mixture:
        """`data` if given, else the run's own corpora."""
        return Mixture(as_paths(data) or [*map(self._find, self.record.corpora)] or [only_corpus()])

    def _find(self, corpus: CorpusPlace) -> Path:
        """Where the corpus was relative to the run, where it was, or under `data/`."""
        known = [Path(os.path.normpath(self.path.resolve() / place)) for place in corpus.places]
        known = [
            Path(os.path.relpath(p)) if p.is_relative_to(Path.cwd()) else p for p in known if (p / MANIFEST).is_file()
        ]
        for path in known + corpora_in(Path("data")):
            with suppress(InputError):
                if Corpus(path).fingerprint == corpus.fingerprint:
                    return path
        if not known:
            raise InputError(f"The corpus of {self.path} is no longer at {corpus.places[-1]}. Name it with --data.")
        return known[0]

    def _place(self, corpus: Corpus) -> CorpusPlace:
        places = [str(corpus.path.resolve())]
        with suppress(ValueError):  # Windows has no relative path between drives
            places.insert(0, Path(os.path.relpath(corpus.path.resolve(), self.path.resolve())).as_posix())
        return CorpusPlace(fingerprint=corpus.fingerprint, places=places)

    def begin(self, config: Config, mixture: Mixture, record: RunRecord) -> None:
        """Records this start, and clears away what a killed process left half written."""
        corpora = [self._place(corpus) for corpus in mixture.originals.values()]
        self._checkpoints.mkdir(exist_ok=True)  # from here on, the folder counts as a run
        self.save_config(config)  # before the record, whose format number says how to read it
        record.model_copy(update={"corpora": corpora}).write(self.path / _RECORD)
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

    def newest_sound(self, to_resume: bool = True) -> tuple[Checkpoint | None, dict[Path, str]]:
        """The newest checkpoint that is whole, and what is wrong with each newer one."""
        self._check_names()
        damaged: dict[Path, str] = {}
        for checkpoint in map(self.checkpoint_at, reversed(self.steps())):
            damage = checkpoint.damage(to_resume)
            if not damage:
                return checkpoint, damaged
            damaged[checkpoint.path] = f"{checkpoint.path} is damaged: {damage}."
        if damaged:
            advice = "No checkpoint is whole, and a run never restarts by itself. Restore one, or use a new --run."
            raise MismatchError(list(damaged.values()), advice)
        return None, damaged

    def newest(self) -> Checkpoint:
        checkpoint, damaged = self.newest_sound(to_resume=False)
        if not checkpoint:
            raise InputError(f"{self.path} has no checkpoint yet.")
        for damage in damaged.values():
            warn(f"{damage} Using step {checkpoint.step}.")
        return checkpoint

    def _check_names(self) -> None:
        """Checkpoints are ordered and pruned by their folders' names, so each name must be its own step's."""
        for saved in (Checkpoint(path) for path in visible_entries(self._checkpoints) if _STEP.fullmatch(path.name)):
            with suppress(InputError):  # that is damage, which `newest_sound` deals with
                if saved.path != (right := self.checkpoint_at(saved.step).path) and not saved.damage():
                    advice = f"Rename it to {right.name}, or move it out of {self._checkpoints}."
                    raise MismatchError([f"{saved.path} holds step {saved.step}."], advice)

    def set_aside(self, path: Path) -> Path:
        folder = self.path / "damaged"
        folder.mkdir(exist_ok=True)
        return path.rename(folder / f"{path.name}.{len(list(folder.iterdir())) + 1}")

    def prune(self, keep: int, also: Collection[int]) -> None:
        for step in set(self.steps()[:-keep]) - set(also):
            path = self.checkpoint_at(step).path
            shutil.rmtree(path.rename(path.with_name(f".{path.name}.old")))  # so that none is ever seen half gone
