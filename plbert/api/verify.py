"""`verify`: of a run, or of any folder that holds an encoder."""

from pathlib import Path
from typing import Any

from plbert.config import Config, validated
from plbert.core.errors import InputError, MismatchError, quoted
from plbert.core.files import PathLike, Paths, as_paths
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.exports.destination import CARD
from plbert.exports.styletts2 import loading_problems
from plbert.maps import difference
from plbert.model.pickles import load_torch_file
from plbert.original.files import CONFIG
from plbert.runs import verifier
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import RUNTIMES, Export, Foreign
from plbert.runs.locate import locate
from plbert.runs.run import Run
from plbert.runtime.folder import KOKORO_WEIGHTS
from plbert.training.teacher import open_teacher
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.encoders import open_encoder, open_encoder_and_voice


def verify(run: PathLike | None = None, data: Paths = None) -> dict[str, Any]:
    """Returns `ok`, and `problems` as sentences, and changes nothing.

    For a run it is the check that `train` makes before it resumes. A checkpoint or an export is compared with its own
    record. For a `PLBERT_dir` it says whether StyleTTS2 would load every tensor, and with `data`, whether that corpus
    has its symbol table.
    """
    located = locate(run, data)
    try:
        if isinstance(located, Corpus):
            verifier.check(Mixture([located.path]), None)
            summary = f"The corpus {located.path} matches its manifest."
        elif isinstance(located, Run):
            summary = _check_run(located, data)
        elif isinstance(located, Export) and located.record.to in RUNTIMES:
            _check_files(located)
            summary = f"{located.path} holds a voice for {located.record.to}, and matches its own record."
        else:
            if isinstance(located, Export):
                _check_files(located)
            summary = _check_encoder(located.path, isinstance(located, Foreign), data)
    except MismatchError as error:
        return {"ok": False, "problems": error.problems, "advice": error.advice, "summary": f"{located.path} fails."}
    return {"ok": True, "problems": [], "advice": "", "summary": summary}


def _check_run(run: Run, data: Paths) -> str:
    checkpoint, damaged = run.newest_sound()
    config, mixture = validated(Config, run.settings(checkpoint) or {}, str(run.config_file)), run.mixture(data)
    try:
        verifier.check(mixture, checkpoint, config)
        _check_voice_teacher(mixture, config, checkpoint)
    except MismatchError as error:
        raise MismatchError([*damaged.values(), *error.problems], error.advice) from None
    if not checkpoint:
        return f"The corpus is sound in {run.path}."
    if damaged:
        advice = f"`plbert train` sets damaged checkpoints aside, and resumes from step {checkpoint.step}."
        raise MismatchError(list(damaged.values()), advice)
    return f"The corpus, the config and step {checkpoint.step} agree in {run.path}."


def _check_voice_teacher(mixture: Mixture, config: Config, checkpoint: Checkpoint | None) -> None:
    name = config.voice.model
    if not name:
        return
    advice = "The run can be exported, but not trained on. Restore the teacher, or name its new place with --teacher."
    try:
        fingerprint = open_teacher(name, mixture).sha256
    except InputError as error:
        raise MismatchError([f"The teacher is gone: {error}"], advice) from None
    if checkpoint and fingerprint not in checkpoint.state.teachers.values():
        raise MismatchError([f"The teacher has changed: {name} has other weights now."], advice)


def _check_files(export: Export) -> None:
    """Every file that the export recorded. Its model card may be edited, and a page with recordings deleted."""
    names = {*export.record.files, *export.record.checksums} - {"report.html"}
    if (export.path / CARD).is_file():
        names.discard(CARD)
    problems = export.problems(sorted(names))
    if problems:
        advice = "Restore its files, or export it again."
        raise MismatchError([f"{export.path} is damaged: {problem}." for problem in problems], advice)


def _check_encoder(folder: Path, is_foreign: bool, data: Paths) -> str:
    source, own = (None, None) if is_foreign else open_encoder_and_voice(folder)
    voice = TtsCheckpoint.of(folder, load_torch_file(folder)) if folder.suffix == ".pth" else None
    if voice and voice.is_kokoro:
        return _check_kokoro(voice)
    if (folder / KOKORO_WEIGHTS).is_file():
        _check_kokoro(own.checkpoint if own else TtsCheckpoint.read(folder / KOKORO_WEIGHTS))
    if source and source.branch:
        return f"{folder} holds a whole encoder with a text branch, and matches its own record. It needs its util.py."
    for_styletts2 = (folder / CONFIG).is_file() or any(folder.glob("step_*.t7"))
    problems = loading_problems(folder) if for_styletts2 else []
    if problems:
        raise MismatchError(
            problems, f"`plbert export --run {quoted(folder)} --to styletts2 --out NEW` mends key names."
        )
    table = (source or open_encoder(folder)).symbols
    change = data and difference(Mixture(as_paths(data)).maps.symbols.symbols, table.symbols, "symbols", "id")
    if change:
        advice = "`plbert train --init-from` carries it over by symbol."
        raise MismatchError([f"The symbol table differs: {change}."], advice)
    if not for_styletts2:
        kind = "voice" if own else "encoder"
        return f"{folder} holds a whole {kind}{'' if is_foreign else ', and matches its own record'}."
    table_note = (
        "" if table.is_stock else f" Its own symbol table differs from StyleTTS2's at {len(table.changes())} ids."
    )
    return f"StyleTTS2 would load every tensor of {folder}.{table_note}"


def _check_kokoro(voice: TtsCheckpoint) -> str:
    try:
        voice.synthesiser()
    except InputError as error:
        raise MismatchError([str(error)], "Kokoro's KModel would leave part of the voice random.") from None
    if voice.has_newer_names:
        file = quoted(voice.path)
        how = f"--run EXPORT --weights {file}" if voice.has_text_branch else f"--run {file}"
        raise MismatchError(
            ["In Kokoro's KModel, the weights of its convolutions would stay random."],
            "Only their names differ, as in any fine-tune's checkpoint. `plbert say --weights` reads it whole, "
            f"and `plbert export {how} --to kokoro --out NEW` renames them.",
        )
    if voice.has_text_branch:
        return f"{voice.path} is a whole Kokoro with a text branch. Load it with `load_kokoro` of its export's util.py."
    voice.encoder()
    return f"Every tensor of {voice.path} has its place in Kokoro's KModel."
