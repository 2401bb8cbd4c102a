"""Opens the encoder of any folder: a run, a checkpoint, an export, or someone else's model."""

from dataclasses import replace
from pathlib import Path

from plbert.errors import InputError, MismatchError
from plbert.files import PathLike, Paths
from plbert.formats.foreign import read_foreign, read_plbert_dir, saved_head
from plbert.maps import Maps, SymbolTable
from plbert.model.branched import Branch
from plbert.model.pretrained import Pretrained
from plbert.model.weights import read_model
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import EXPORT_RECORD, Export, Imported
from plbert.runs.locate import open_folder
from plbert.voices import checkpoint_of


def open_encoder(
    path: PathLike | None,
    data: Paths = None,
    config: Path | None = None,
    token_maps: Path | None = None,
    ours: SymbolTable | None = None,
) -> Pretrained:
    """Opens a folder as `open_folder` does, and reads its tensors. A missing, misshapen or changed one is an error.

    `path` may also be the name of a published voice, which is then downloaded.
    `config` and `token_maps` are the original PL-BERT's, where they don't lie beside its checkpoint.
    `ours` is the symbol table that it will be used with.
    """
    if path and not Path(path).exists():
        path = checkpoint_of(Path(path))
    folder = open_folder(path, data)
    if isinstance(folder, Checkpoint | Imported):
        return _read_ours(folder)
    if isinstance(folder, Export):
        return _read_export(folder)
    return read_foreign(folder.path, config, token_maps, ours)


def _read_ours(folder: Checkpoint | Imported) -> Pretrained:
    model, maps, state = read_model(folder), Maps.load(folder.path), folder.state
    heads = (saved_head(model.state_dict(), name) for name in ("phoneme_head", "word_head"))
    return Pretrained(
        folder,
        model.encoder,
        maps.symbols,
        state.step,
        next(heads),
        next(heads),
        maps.tokens.classes,
        state.config.model.layers,
    )


def _read_export(export: Export) -> Pretrained:
    record, advice = (
        export.record,
        f"Export it again into a new folder. If you changed it on purpose, delete its {EXPORT_RECORD}.",
    )
    try:
        branch = Branch.read(export.path, record.text_branch) if record.text_branch else None
        if branch:
            settings = branch.module.settings
            found = read_plbert_dir(export.path / settings["weights"], settings["albert"])
        else:
            found = read_foreign(export.path)
    except InputError as error:
        raise MismatchError([f"{export.path} is damaged: {error}"], advice) from error
    if found.sha256 != record.encoder_sha256:
        raise MismatchError([f"{export.path} is damaged: its weights are not the ones that were exported."], advice)
    if record.shape not in (None, found.encoder.shape):
        problem = f"{export.path} is damaged: its config has {found.encoder.shape}, not {record.shape}."
        raise MismatchError([problem], advice)
    return replace(found, origin=export, is_voice=False, step=record.step, branch=branch)
