"""`verify`: of a run, or of any folder that holds an encoder."""

from pathlib import Path
from typing import Any

from plbert.config import Config, validated
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.distillation.store import VectorStore
from plbert.distillation.vectors import missing_vectors
from plbert.distillation.voice_teacher import open_teacher
from plbert.encoders import open_encoder
from plbert.errors import InputError, MismatchError, quoted
from plbert.exports.kokoro import WEIGHTS as KOKORO_WEIGHTS
from plbert.exports.styletts2 import loading_problems
from plbert.files import PathLike, Paths, as_paths
from plbert.formats.kmodel import PARTS, kmodel_parts, kmodel_problems
from plbert.formats.original import CONFIG
from plbert.formats.pickles import load_torch_file
from plbert.formats.voice import Voice
from plbert.maps import difference
from plbert.runs import verifier
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Foreign
from plbert.runs.locate import locate
from plbert.runs.run import Run
from plbert.voices import KOKORO, kind_of


def verify(run: PathLike | None = None, data: Paths = None) -> dict[str, Any]:
    """Returns `ok`, and `problems` as sentences, and changes nothing.

    For a run it is the check that `train` makes before it resumes. A checkpoint or an export is compared with its own
    record. For a `PLBERT_dir` it says whether StyleTTS2 would load every tensor, and with `data`, whether that corpus
    has its symbol table.
    """
    found = locate(run, data)
    try:
        if isinstance(found, Corpus):
            verifier.check(Mixture([found.path]), None)
            summary = f"The corpus {found.path} matches its manifest."
        elif isinstance(found, Run):
            summary = _check_run(found, data)
        else:
            summary = _check_encoder(found.path, isinstance(found, Foreign), data)
    except MismatchError as error:
        return {"ok": False, "problems": error.problems, "advice": error.advice, "summary": f"{found.path} fails."}
    return {"ok": True, "problems": [], "advice": "", "summary": summary}


def _check_run(run: Run, data: Paths) -> str:
    checkpoint, damaged = run.newest_sound()
    config, mixture = validated(Config, run.settings(checkpoint) or {}, str(run.config_file)), run.mixture(data)
    try:
        verifier.check(mixture, checkpoint, config)
        _check_vectors(mixture, config)
        _check_voice_teacher(mixture, config, checkpoint)
    except MismatchError as error:
        raise MismatchError([*damaged.values(), *error.problems], error.advice) from None
    if not checkpoint:
        return f"The corpus is sound in {run.path}."
    if damaged:
        advice = f"`plbert train` sets damaged checkpoints aside, and resumes from step {checkpoint.step}."
        raise MismatchError(list(damaged.values()), advice)
    return f"The corpus, the config and step {checkpoint.step} agree in {run.path}."


def _check_vectors(mixture: Mixture, config: Config) -> None:
    """Vectors that are missing altogether are no fault: `train` makes them again."""
    stores = [VectorStore(corpus, config.teacher) for corpus in mixture.originals.values() if config.teacher.model]
    missing_vectors(stores)
    for store in stores:
        store.check()


def _check_voice_teacher(mixture: Mixture, config: Config, checkpoint: Checkpoint | None) -> None:
    if not (name := config.voice.model):
        return
    advice = "The run can be exported, but not trained on. Restore the teacher, or name its new place with --teacher."
    try:
        fingerprint = open_teacher(name, mixture).sha256
    except InputError as error:
        raise MismatchError([f"The teacher is gone: {error}"], advice) from None
    if checkpoint and fingerprint not in checkpoint.state.teachers.values():
        raise MismatchError([f"The teacher has changed: {name} has other weights now."], advice)


def _check_encoder(folder: Path, is_foreign: bool, data: Paths) -> str:
    source = None if is_foreign else open_encoder(folder)
    if source and source.branch:
        return f"{folder} holds a whole encoder with a text branch, and matches its own record. It needs its util.py."
    if (
        folder.suffix == ".pth"
        and (voice := Voice(folder, load_torch_file(folder))).has_encoder
        and kind_of(str(folder)) == KOKORO
    ):
        return _check_kokoro(voice)
    if (folder / KOKORO_WEIGHTS).is_file():
        _check_kokoro(Voice(folder / KOKORO_WEIGHTS, load_torch_file(folder / KOKORO_WEIGHTS)))
    for_styletts2 = (folder / CONFIG).is_file() or any(folder.glob("step_*.t7"))
    if for_styletts2 and (problems := loading_problems(folder)):
        raise MismatchError(
            problems, f"`plbert export --run {quoted(folder)} --to styletts2 --out NEW` mends key names."
        )
    table = (source or open_encoder(folder)).symbols
    if data and (found := difference(Mixture(as_paths(data)).maps.symbols.symbols, table.symbols, "symbols", "id")):
        advice = "`plbert train --init-from` carries it over by symbol."
        raise MismatchError([f"The symbol table differs: {found}."], advice)
    if not for_styletts2:
        return f"{folder} holds a whole encoder{'' if is_foreign else ', and matches its own record'}."
    own = "" if table.is_stock else f" Its own symbol table differs from StyleTTS2's at {len(table.changes())} ids."
    return f"StyleTTS2 would load every tensor of {folder}.{own}"


def _check_kokoro(voice: Voice) -> str:
    Voice.read(voice.path)  # refuses NaN
    if problems := kmodel_problems({name: voice.part(name) for name in PARTS}):
        advice = "It is not a whole Kokoro."
        if not kmodel_problems(kmodel_parts(voice)):
            advice = (
                "Only their names differ, as in any fine-tune's checkpoint. `plbert say --weights` reads it whole, "
                f"and `plbert export --run {quoted(voice.path)} --to kokoro --tts-checkpoint {quoted(voice.path)} "
                "--out NEW` renames them."
            )
        raise MismatchError([f"In Kokoro's KModel: {problem}" for problem in problems], advice)
    if voice.has_text_branch:
        return f"{voice.path} is a whole Kokoro with a text branch. Load it with `load_kokoro` of its export's util.py."
    voice.encoder()
    return f"Every tensor of {voice.path} has its place in Kokoro's KModel."
