"""Opens the encoder of anything that holds one: a run, a checkpoint, an export, a voice, or someone else's model."""

from dataclasses import replace
from pathlib import Path

from plbert.branch.branch import Branch
from plbert.core.errors import InputError, MismatchError, quoted
from plbert.core.files import PathLike, Paths
from plbert.core.hub import fetch
from plbert.maps import Maps, SymbolTable
from plbert.model.pickles import load_torch_file
from plbert.model.pretrained import Pretrained
from plbert.model.weights import read_model
from plbert.original import foreign
from plbert.original.albert import albert_settings, from_albert
from plbert.original.files import newest_step_file
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import EXPORT_RECORD, KOKORO, RUNTIMES, BranchRecord, Export, Imported
from plbert.runs.locate import open_folder
from plbert.runtime.folder import KOKORO_WEIGHTS, VoiceFolder
from plbert.voice.checkpoint import TtsCheckpoint, kokoro_config
from plbert.voice.download import checkpoint_of
from plbert.voice.kokoro_graph import GRAPH
from plbert.voice.published import PUBLISHED
from plbert.voice.voice import Voice

Opened = tuple[Pretrained, TtsCheckpoint | None]  # an encoder, and the checkpoint that it was read from


def fetch_encoder(name: str) -> Path:
    """A path as it is, or a published voice or a model on the Hub as the place that it was downloaded to."""
    return fetch(checkpoint_of(name))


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
    return _open(path, data, config, token_maps, ours)[0]


def open_encoder_and_voice(
    path: PathLike | None, data: Paths = None, weights: PathLike | None = None
) -> tuple[Pretrained, Voice | None]:
    """An encoder, and the voice that it lies in, if any. `weights` is a checkpoint of a fine-tune from an export."""
    encoder, checkpoint = _open(path, data)
    if not isinstance(encoder.origin, Export):
        if weights:
            raise InputError(
                "--weights is a fine-tune's checkpoint, and goes with --run EXPORT, which it started from."
            )
        is_published = str(path) in PUBLISHED and not Path(str(path)).exists()
        if not checkpoint:
            return encoder, None
        return encoder, Voice(encoder, checkpoint, stock=str(path if is_published else checkpoint.path.resolve()))
    folder, record = VoiceFolder(encoder.folder), encoder.origin.record
    adaptations = tuple(record.adaptations)
    if weights:
        checkpoint = TtsCheckpoint.read(Path(weights))
        encoder = tuned_encoder(checkpoint, encoder)
    if encoder.voice_file and checkpoint:
        return encoder, Voice(encoder, checkpoint, {}, record.voice, True, adaptations)
    if checkpoint:
        folder.checked(KOKORO_WEIGHTS)
        return encoder, Voice(encoder, checkpoint, folder.styles, record.voice, record.tuned, adaptations)
    for name, encoder_sha256 in record.tts_checkpoints.items():
        if encoder_sha256 == encoder.sha256 and (folder.path / name).is_file():
            return encoder, Voice(encoder, TtsCheckpoint.read(folder.path / name), {}, record.voice, record.tuned)
    return encoder, None


def open_voice(path: PathLike, weights: PathLike | None = None) -> Voice:
    _, voice = open_encoder_and_voice(path, weights=weights)
    if not voice:
        raise InputError(f"{path} holds an encoder, but no voice.")
    return voice


def _open(
    path: PathLike | None,
    data: Paths = None,
    config: Path | None = None,
    token_maps: Path | None = None,
    ours: SymbolTable | None = None,
) -> Opened:
    if path and not Path(path).exists():
        path = checkpoint_of(Path(path))
    folder = open_folder(path, data)
    if isinstance(folder, Checkpoint | Imported):
        return _read_ours(folder), None
    if isinstance(folder, Export):
        return _read_export(folder)
    return read_foreign(folder.path, config, token_maps, ours)


def read_foreign(
    path: Path, config: Path | None = None, token_maps: Path | None = None, ours: SymbolTable | None = None
) -> Opened:
    if path.is_dir() and kokoro_config(path):
        path = _kokoro_weights(path)
    elif (path / GRAPH).is_file() and not foreign.is_for_transformers(path):
        path = path / GRAPH
    elif (path / "config.json").is_file():
        return foreign.read_hugging_face(path), None
    file = path if path.is_file() else newest_step_file(path)
    if not file:
        raise InputError(f"{path} holds no encoder: it is no run, export, ALBERT folder, or folder with a step_N.t7.")
    content = {} if file.suffix == ".onnx" else load_torch_file(file)
    checkpoint = TtsCheckpoint.read(file) if file.suffix == ".onnx" else TtsCheckpoint.of(file, content)
    if not checkpoint:
        return foreign.read_original(file, content, config, token_maps), None
    if checkpoint.has_text_branch:
        return tuned_encoder(checkpoint, open_encoder(_export_around(file))), checkpoint
    return replace(checkpoint.encoder(ours), voice_file=file), checkpoint


def tuned_encoder(checkpoint: TtsCheckpoint, start: Pretrained) -> Pretrained:
    """The encoder of a voice that was fine-tuned from the export `start`, whose maps and text branch it keeps."""
    tensors = checkpoint.parts["bert"]
    try:
        if checkpoint.has_text_branch != bool(start.branch):
            raise InputError("Only one of them has a text branch.")
        settings = albert_settings(start.encoder.shape, len(start.symbols))
        encoder = from_albert(checkpoint.path, tensors, settings, start.symbols).encoder
        branch = start.branch.with_state(tensors) if start.branch else None
    except (InputError, MismatchError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{checkpoint.path} was not fine-tuned from {start.folder}. {cause}") from error
    return replace(start, encoder=encoder, branch=branch, voice_file=checkpoint.path)


def _export_around(checkpoint: Path) -> Path:
    """A fine-tune's logs lie in its export."""
    for folder in checkpoint.absolute().parents:
        if (folder / EXPORT_RECORD).is_file():
            return folder
    raise InputError(
        f"{checkpoint} was fine-tuned with a text branch, so it needs the export that it started from. "
        f"Give `say` or `export` both: --run EXPORT --weights {quoted(checkpoint)}"
    )


def _kokoro_weights(folder: Path) -> Path:
    files = [*folder.glob(KOKORO_WEIGHTS)] or [*folder.glob("*.pth")]
    if len(files) != 1:
        raise InputError(f"{folder} has Kokoro's config.json and {len(files)} .pth files. Name the file itself.")
    return files[0]


def _read_ours(folder: Checkpoint | Imported) -> Pretrained:
    model, maps = read_model(folder), Maps.load(folder.path)
    return Pretrained(
        folder,
        model.encoder,
        maps.symbols,
        folder.state.step,
        foreign.saved_head(model.state_dict(), "phoneme_head"),
        foreign.saved_head(model.state_dict(), "word_head"),
        maps.tokens.classes,
        folder.state.config.model.layers,
    )


def _read_export(export: Export) -> Opened:
    record = export.record
    if record.to in RUNTIMES:
        raise InputError(
            f"{export.path} is a graph for {record.to}, which only speaks. Name the voice that it was made from."
        )
    advice = f"Export it again into a new folder. If you changed it on purpose, delete its {EXPORT_RECORD}."
    try:
        pretrained, checkpoint = (
            _read_branched(export, record.text_branch) if record.text_branch else read_foreign(export.path)
        )
    except InputError as error:
        raise MismatchError([f"{export.path} is damaged: {error}"], advice) from error
    if pretrained.sha256 != record.encoder_sha256:
        raise MismatchError([f"{export.path} is damaged: its weights are not the ones that were exported."], advice)
    if record.shape not in (None, pretrained.encoder.shape):
        problem = f"{export.path} is damaged: its config has {pretrained.encoder.shape}, not {record.shape}."
        raise MismatchError([problem], advice)
    return replace(pretrained, origin=export, is_voice=False, step=record.step, voice_file=None), checkpoint


def _read_branched(export: Export, record: BranchRecord) -> Opened:
    branch = Branch.read(export.path, record)
    checkpoint = TtsCheckpoint.read(export.path / KOKORO_WEIGHTS) if export.record.to == KOKORO else None
    file = checkpoint.path if checkpoint else export.path / branch.module.settings["weights"]
    if checkpoint:
        tensors = checkpoint.parts["bert"]
    else:
        tensors = {
            name.removeprefix("module.encoder."): tensor for name, tensor in load_torch_file(file)["net"].items()
        }
    encoder = from_albert(file, tensors, branch.module.settings["albert"])
    return replace(encoder, branch=branch.with_state(tensors)), checkpoint
