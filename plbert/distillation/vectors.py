"""Makes a corpus's teacher vectors, once: each word's state in a text model, reduced by PCA, whitened, in 8 bits."""

import re
import shutil
import time
import zlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from plbert.config import Distillation
from plbert.console import duration, progress, say
from plbert.corpus.store import Corpus
from plbert.distillation.store import BASIS, HELD_OUT, HELD_OUT_SENTENCES, SCALE, VectorRecord, VectorStore
from plbert.distillation.text_teacher import TextTeacher
from plbert.errors import InputError, MismatchError
from plbert.files import atomic_write, checksum, exclusive, fingerprint, visible_entries
from plbert.model.devices import compute_dtype, default_device
from plbert.model.pca import principal_axes

_FITTED_WORDS = 20_000
_MODEL_FILE = re.compile(
    r".*\.(safetensors|bin|model)|(config|tokenizer\w*|special_tokens_map|vocab)\.json|(vocab|merges)\.txt"
)


def missing_vectors(stores: Sequence[VectorStore]) -> list[VectorStore]:
    """The stores that lack blocks. Raises if one was made by a teacher with other weights."""
    if not stores:
        return []
    settings = stores[0].settings
    files = _files_fingerprint(settings)
    for store in stores:
        # Up to 0.2.0, the fingerprint covered every file in the folder.
        if store.exists and files and store.record.files not in (files, _files_fingerprint(settings, every_file=True)):
            problem = f"The teacher in {settings.model} has changed since {store.folder} was made from it."
            raise MismatchError([problem], f"Restore it, or delete {store.folder} to have the vectors made again.")
    return [store for store in stores if store.missing]


def make_vectors(stores: Sequence[VectorStore], corpora: Sequence[Corpus]) -> None:
    """They all have the same teacher. A job that was stopped goes on where it was.

    `corpora` are those that a store may take its PCA from.
    """
    if not stores:
        return
    settings, device = stores[0].settings, default_device()
    teacher = TextTeacher(str(settings.model), settings.layer, device, compute_dtype("auto", device))
    for store in stores:
        _make(store, teacher, corpora)
    del teacher
    if device.type == "cuda":  # training comes next, perhaps in other processes
        torch.cuda.empty_cache()


def _files_fingerprint(settings: Distillation, every_file: bool = False) -> str | None:
    """The fingerprint of a teacher in a local folder. A teacher on the Hub is not downloaded again to check it."""
    files = [path for path in visible_entries(Path(str(settings.model))) if path.is_file()]
    files = [path for path in files if every_file or _MODEL_FILE.fullmatch(path.name)]
    return fingerprint([checksum(path) for path in files]) if files else None


def _make(store: VectorStore, model: TextTeacher, corpora: Sequence[Corpus]) -> None:
    corpus, settings, folder = store.corpus, store.settings, store.folder
    if settings.dimensions > model.size:
        raise InputError(f"teacher.dimensions is {settings.dimensions}, but {settings.model} has only {model.size}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't keep the teacher's vectors in {folder}: {error.strerror}.") from None
    if store.exists and store.record.fingerprint != model.fingerprint:
        problem = f"{settings.model} has other weights now than when {folder} was begun."
        raise MismatchError([problem], f"Restore it, or delete {folder} to have the vectors made again.")
    wanted = store.missing
    words = sum(len(corpus.train.block(index).classes) for index in wanted)
    size = words * settings.dimensions
    say(f"Reading {words:,} words of {corpus.path} with layer {model.layer} of {settings.model}: {size / 1e6:,.1f} MB.")
    started = time.monotonic()
    with (
        exclusive(folder / "lock", f"Another process is making {folder}. Wait for it."),
        progress("making the teacher's vectors") as update,
    ):
        if not store.exists:  # first of all, so that a killed job can't be continued with other weights
            for unrecorded in (*folder.glob("*.int8"), *folder.glob(BASIS)):
                unrecorded.unlink()
            _record(store, model.fingerprint, 0, 0)
        states = {} if (folder / BASIS).is_file() else _make_basis(store, model, corpora)
        basis = torch.from_numpy(np.load(folder / BASIS))
        to_do = [index for index in [*states, *sorted(wanted - set(states))] if not store.block_file(index).is_file()]
        ahead = len(states)
        for done, index in enumerate(to_do, start=1):
            found = states.pop(index) if index in states else model.word_states(corpus.train.utterances([index]))
            _write_vectors(found, basis, store.block_file(index))
            read = min(1, max(done, ahead) / len(to_do))
            update(read, f"{duration((time.monotonic() - started) * (1 / read - 1))} left")
        if not (folder / HELD_OUT).is_file():
            held_out = islice(corpus.validation.utterances([0]), HELD_OUT_SENTENCES)
            _write_vectors(model.word_states(held_out), basis, folder / HELD_OUT)
        _record(store, model.fingerprint, time.monotonic() - started, float(basis[-1].sum()))


def _make_basis(store: VectorStore, model: TextTeacher, corpora: Sequence[Corpus]) -> dict[int, Tensor]:
    """Copies or fits the PCA. Returns the states of the store's own blocks that were read for it."""
    lender = next((each for each in corpora if each.manifest.text_fingerprint == store.axes_from), store.corpus)
    states: dict[int, Tensor] = {}
    with atomic_write(store.folder / BASIS) as draft:
        if (fitted := VectorStore(lender, store.settings).folder / BASIS).is_file():
            shutil.copyfile(fitted, draft)
            return {}
        for index in np.random.default_rng(0).permutation(len(lender.train.block_sizes)).tolist():
            if sum(map(len, states.values())) < _FITTED_WORDS:
                states[index] = model.word_states(lender.train.utterances([index]))
        with draft.open("wb") as file:
            np.save(file, _whitening(torch.cat([*states.values()]), store.settings.dimensions).numpy())
    return states if lender.fingerprint == store.corpus.fingerprint else {}


def _write_vectors(states: Tensor, basis: Tensor, path: Path) -> None:
    reduced = ((states @ basis[:-2] + basis[-2]) * SCALE).round().clamp(-127, 127)
    with atomic_write(path) as draft:
        draft.write_bytes(reduced.nan_to_num(0).to(torch.int8).numpy().tobytes())


def _record(store: VectorStore, teacher: str, seconds: float, variance: float) -> None:
    """Adds the new blocks to the record. It is read again first, since another run may have added blocks too."""
    earlier = VectorRecord.read(store.record_file) if store.exists else None
    checksums: list[int | None] = list(earlier.checksums) if earlier else [None] * len(store.corpus.train.block_sizes)
    size = earlier.bytes if earlier else 0
    for index, known in enumerate(checksums):
        if known is None and store.block_file(index).is_file():
            data = store.block_file(index).read_bytes()
            checksums[index], size = zlib.crc32(data), size + len(data)
    store.record = VectorRecord(
        **store.settings.model_dump(include={"model", "layer", "dimensions"}),
        fingerprint=teacher,
        files=_files_fingerprint(store.settings),
        words=size // store.settings.dimensions,
        bytes=size,
        seconds=round(seconds + (earlier.seconds if earlier else 0), 1),
        variance=round(variance, 3),
        checksums=checksums,
    )
    store.record.write(store.record_file)


def _whitening(states: Tensor, dimensions: int) -> Tensor:
    """A projection, then a row that centres its result, then a row with each direction's share of the variance."""
    states = states[states.isfinite().all(1)].double()
    # A few of a transformer's dimensions are huge and say little, so all get the same deviation first.
    mean, deviation = states.mean(0), states.std(0, correction=0) + 1e-6
    covariance = ((states - mean) / deviation).T.cov(correction=0)
    kept, directions = principal_axes(covariance, dimensions)
    projection = directions / deviation[:, None] / kept.clamp(min=1e-3).sqrt()
    return torch.cat([projection, -mean[None] @ projection, kept[None] / covariance.trace()]).float()
