"""Makes a corpus's teacher vectors, once: each word's state in a text model, reduced by PCA, whitened, in 8 bits."""

import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from plbert.batches.teacher import RECORD, block_file, vectors_folder
from plbert.config import Teaching, validated
from plbert.console import duration, progress, say
from plbert.corpus.store import Corpus, only_corpus
from plbert.errors import InputError, MismatchError
from plbert.files import (
    Paths,
    as_paths,
    checksum,
    exclusive,
    fingerprint,
    read_json,
    visible_entries,
    whole_file,
    write_json,
)
from plbert.model.pretraining import TEACHER_SCALE
from plbert.model.text_model import TextModel
from plbert.training.devices import compute_dtype, default_device

_FITTED_WORDS = 20_000
_BASIS = "basis.npy"


class NotTaughtError(InputError):
    """Vectors can take hours, which no process should spend while others wait for it."""

    def __init__(self, corpora: list[Path], settings: Teaching) -> None:
        super().__init__(corpora, settings)
        self.corpora, self.settings = corpora, settings

    def __str__(self) -> str:
        flags = [f"--data {path}" for path in self.corpora] + [f"--teacher {self.settings.model}"]
        flags += [f"--{key} {value}" for key in ("layer", "dimensions") if (value := getattr(self.settings, key))]
        return f"The teacher's vectors are not made yet. Run this on one device first: plbert teach {' '.join(flags)}"


def require_vectors(corpora: Sequence[Corpus], settings: Teaching) -> None:
    if settings.model and (missing := _without_vectors(corpora, settings)):
        raise NotTaughtError(missing, settings)


def _without_vectors(corpora: Sequence[Corpus], settings: Teaching) -> list[Path]:
    missing, files = [], _files_fingerprint(settings)
    for corpus in corpora:
        if not (record := vectors_folder(corpus, settings) / RECORD).is_file():
            missing.append(corpus.path)
        elif files and files != read_json(record)["files"]:
            problem = f"The teacher in {settings.model} has changed since {record.parent} was made from it."
            raise MismatchError([problem], f"Restore it, or delete {record.parent} to have the vectors made again.")
    return missing


def _files_fingerprint(settings: Teaching) -> str | None:
    """Of a teacher in a local folder. One on the Hub is not asked for again."""
    files = [path for path in visible_entries(Path(str(settings.model))) if path.is_file()]
    return fingerprint([checksum(path) for path in files]) if files else None


def teach(
    teacher: str, data: Paths = None, *, layer: int | None = None, dimensions: int = Teaching().dimensions
) -> dict[str, Any]:
    """Returns what `plbert teach --json` prints. Run again, it resumes, or finds that there is nothing to do."""
    settings = validated(Teaching, {"model": teacher, "layer": layer, "dimensions": dimensions}, "The options")
    results, model, device = [], None, default_device()
    for corpus in [*map(Corpus, as_paths(data))] or [Corpus(only_corpus())]:
        folder = vectors_folder(corpus, settings)
        if _without_vectors([corpus], settings):
            model = model or TextModel(teacher, layer, device, compute_dtype("auto", device))
            _make(corpus, model, settings, folder)
        record = read_json(folder / RECORD)
        results.append({"out": str(folder), **{key: record[key] for key in ("words", "bytes", "seconds", "variance")}})
    del model
    if device.type == "cuda":  # training comes next, perhaps in other processes
        torch.cuda.empty_cache()
    return {"vectors": results}


def _make(corpus: Corpus, model: TextModel, settings: Teaching, folder: Path) -> None:
    if settings.dimensions > model.size:
        raise InputError(f"teacher.dimensions is {settings.dimensions}, but {settings.model} has only {model.size}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't keep the teacher's vectors in {folder}: {error.strerror}.") from None
    words, blocks = corpus.manifest["counts"]["train"]["words"], len(corpus.train.block_sizes)
    size = words * settings.dimensions
    say(f"Reading {words:,} words of {corpus.path} with layer {model.layer} of {settings.model}: {size / 1e6:,.1f} MB.")
    started = time.monotonic()
    with (
        exclusive(folder / "lock", f"Another process is making {folder}. Wait for it."),
        progress("teaching") as update,
    ):
        states: dict[int, Tensor] = {}
        if not (folder / _BASIS).is_file():
            for index in np.random.default_rng(0).permutation(blocks).tolist():
                if sum(map(len, states.values())) < _FITTED_WORDS:
                    states[index] = model.word_states(corpus.train.utterances([index]))
            with whole_file(folder / _BASIS) as draft, draft.open("wb") as file:
                np.save(file, _whitening(torch.cat([*states.values()]), settings.dimensions).numpy())
        basis = torch.from_numpy(np.load(folder / _BASIS))
        to_do = sorted((i for i in range(blocks) if not block_file(folder, i).is_file()), key=lambda i: i not in states)
        ahead = len(states)
        for done, index in enumerate(to_do, start=1):
            found = states.pop(index) if index in states else model.word_states(corpus.train.utterances([index]))
            reduced = ((found @ basis[:-2] + basis[-2]) * TEACHER_SCALE).round().clamp(-127, 127)
            with whole_file(block_file(folder, index)) as draft:
                draft.write_bytes(reduced.nan_to_num(0).to(torch.int8).numpy().tobytes())
            read = min(1, max(done, ahead) / len(to_do))
            update(read, f"{duration((time.monotonic() - started) * (1 / read - 1))} left")
        record = {
            **settings.model_dump(exclude={"weight"}),
            "fingerprint": model.fingerprint,
            "files": _files_fingerprint(settings),
            "words": words,
            "bytes": size,
            "seconds": round(time.monotonic() - started, 1),
            "variance": round(float(basis[-1].sum()), 3),
            "checksums": [zlib.crc32(block_file(folder, index).read_bytes()) for index in range(blocks)],
        }
        write_json(folder / RECORD, record)


def _whitening(states: Tensor, dimensions: int) -> Tensor:
    """A projection, then a row that centres its result, then a row with each direction's share of the variance."""
    states = states[states.isfinite().all(1)].double()
    # A few of a transformer's dimensions are huge and say little, so all get the same spread first.
    mean, spread = states.mean(0), states.std(0, correction=0) + 1e-6
    variances, directions = torch.linalg.eigh(((states - mean) / spread).T.cov(correction=0))
    kept, directions = variances.flip(0)[:dimensions], directions.flip(1)[:, :dimensions]
    signs = directions.gather(0, directions.abs().argmax(0, keepdim=True)).sign()  # or rounding could flip them
    projection = directions * signs / spread[:, None] / kept.clamp(min=1e-3).sqrt()
    return torch.cat([projection, -mean[None] @ projection, kept[None] / variances.sum()]).float()
