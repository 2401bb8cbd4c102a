"""Reads the encoder of any folder: ours, an original `PLBERT_dir`, a Hugging Face ALBERT, or a TTS model."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor

from plbert.decoding import read_text, read_yaml
from plbert.errors import InputError, MismatchError
from plbert.files import PathLike, Paths
from plbert.formats import original
from plbert.formats.albert import from_albert
from plbert.formats.kokoro_onnx import GRAPH, read_kokoro_graph
from plbert.formats.pickles import load_torch_file
from plbert.formats.voice import Voice, kokoro_config
from plbert.maps import Maps, SymbolTable
from plbert.model.encoder import Encoder, Pair
from plbert.model.pretrained import Pretrained
from plbert.model.weights import load_strictly, read_safetensors
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import EXPORT_RECORD, Export, Foreign, Imported
from plbert.runs.locate import locate, open_folder
from plbert.runs.state import WEIGHTS


def open_encoder(
    path: PathLike | None,
    data: Paths = None,
    config: Path | None = None,
    token_maps: Path | None = None,
    ours: SymbolTable | None = None,
) -> Pretrained:
    """Opens a folder as `open_folder` does, and reads its tensors. A missing, misshapen or changed one is an error.

    `config` and `token_maps` are the original PL-BERT's, where they don't lie beside its checkpoint.
    `ours` is the symbol table that it will be used with.
    """
    folder = open_folder(path, data)
    if isinstance(folder, Checkpoint | Imported):
        return _read_ours(folder)
    if isinstance(folder, Export):
        return _read_export(folder)
    return _read_theirs(folder.path, config, token_maps, ours)


def fetch(source: PathLike) -> Path:
    """A path as it is, or a model's name on the Hub as the folder that it was downloaded to."""
    return Path(source) if Path(source).exists() else _download(str(source))


def holds_phoneme_encoder(path: Path) -> bool:
    """As against a text model, which is a folder for `transformers` that plbert didn't write."""
    is_text_model = _is_for_transformers(path) or any(path.glob("*.index.json"))
    return not is_text_model or not isinstance(locate(path), Foreign)


def _is_for_transformers(folder: Path) -> bool:
    return (folder / WEIGHTS).exists() or (folder / "pytorch_model.bin").exists()


def _read_ours(folder: Checkpoint | Imported) -> Pretrained:
    state, maps, tensors = folder.state, Maps.load(folder.path), read_safetensors(folder.path / WEIGHTS)
    encoder = Encoder(state.config.model, len(maps.symbols))
    encoder.set_layers(state.layers)
    own = {name.removeprefix("encoder."): tensor for name, tensor in tensors.items() if name.startswith("encoder.")}
    load_strictly(encoder, own, str(folder.path))
    heads = _head(tensors, "phoneme_head"), _head(tensors, "word_head")
    return Pretrained(folder, encoder, maps.symbols, state.step, *heads, maps.tokens.classes, state.config.model.layers)


def _read_export(export: Export) -> Pretrained:
    advice = f"Export it again. If you changed it on purpose, delete its {EXPORT_RECORD}."
    try:
        found = _read_theirs(export.path, None, None, None)
    except InputError as error:
        raise MismatchError([f"{export.path} is damaged: {error}"], advice) from error
    if found.sha256 != export.record.encoder_sha256:
        raise MismatchError([f"{export.path} is damaged: its weights are not the ones that were exported."], advice)
    if export.record.shape not in (None, found.encoder.shape):
        problem = f"{export.path} is damaged: its config has {found.encoder.shape}, not {export.record.shape}."
        raise MismatchError([problem], advice)
    return replace(found, origin=export, is_voice=False, step=export.record.step)


def _read_theirs(path: Path, config: Path | None, token_maps: Path | None, ours: SymbolTable | None) -> Pretrained:
    if path.is_dir():
        if (path / GRAPH).is_file() and not _is_for_transformers(path):
            return read_kokoro_graph(path / GRAPH)
        if kokoro_config(path):
            return Voice.read(_kokoro_weights(path)).encoder()
        if (path / "config.json").is_file():
            return _read_hugging_face(path)
    if not (file := path if path.is_file() else original.newest_step_file(path)):
        raise InputError(f"{path} holds no encoder: it is no run, export, ALBERT folder, or folder with a step_N.t7.")
    if file.suffix == ".onnx":
        return read_kokoro_graph(file)
    if (voice := Voice(file, load_torch_file(file))).has_encoder:
        return voice.encoder(ours)
    return _read_original(file, voice.content, config, token_maps)


def _kokoro_weights(folder: Path) -> Path:
    if len(found := [*folder.glob("kokoro.pth")] or [*folder.glob("*.pth")]) != 1:
        raise InputError(f"{folder} has Kokoro's config.json and {len(found)} .pth files. Name the file itself.")
    return found[0]


def _read_hugging_face(folder: Path) -> Pretrained:
    try:
        settings = json.loads(read_text(folder / "config.json"))
    except ValueError as error:
        raise InputError(f"{folder / 'config.json'} is not valid JSON: {error}.") from None
    if settings.get("model_type", "albert") != "albert":
        raise InputError(f"{folder} holds a {settings['model_type']!r} model. StyleTTS2's encoder is an ALBERT.")
    file = folder / WEIGHTS if (folder / WEIGHTS).is_file() else folder / "pytorch_model.bin"
    return from_albert(file, read_safetensors(file) if file.name == WEIGHTS else load_torch_file(file), settings)


def _read_original(
    file: Path, content: dict[str, Any], config_path: Path | None, token_maps: Path | None
) -> Pretrained:
    if not (config_path := config_path or original.find_beside(file, original.CONFIG, "config.yaml")):
        raise InputError(f"There is no {original.CONFIG} beside {file}, so the number of heads and layers is unknown.")
    config = read_yaml(config_path)
    if not isinstance(config.get("model_params"), dict) or not isinstance(content.get("net"), dict):
        raise InputError(f"{config_path} must have 'model_params', and {file} must have 'net'.")
    tensors = {str(name).removeprefix("module."): tensor for name, tensor in content["net"].items()}
    found = from_albert(file, tensors, config["model_params"])
    if mask := (config.get("dataset_params") or {}).get("token_mask"):
        found = replace(found, symbols=SymbolTable(found.symbols.symbols, str(mask)))

    word_head, names = _head(tensors, "word_predictor"), {}
    if word_head and (token_maps := token_maps or original.find_token_map(file, config)):
        token_map = original.OriginalTokenMap.read(token_maps, config)
        if len(token_map) != len(word_head[1]):
            counts = f"{token_maps} has {len(token_map)} classes, but the word head in {file} has {len(word_head[1])}."
            raise MismatchError(
                [counts], "They are not from the same run. Without the map, the word head starts fresh."
            )
        names = token_map.class_names()
    step = int(match[1]) if (match := original.STEP_FILE.fullmatch(file.name)) else 0
    phoneme_head = _head(tensors, "mask_predictor")
    return replace(found, step=step, phoneme_head=phoneme_head, word_head=word_head, word_classes=names)


def _head(tensors: Mapping[str, Tensor], name: str) -> Pair | None:
    parts = [tensors[key].float() for key in (f"{name}.weight", f"{name}.bias") if key in tensors]
    if len(parts) == 1:
        raise InputError(f"The checkpoint has only half of {name}: its weight or its bias is missing.")
    return (parts[0], parts[1]) if parts else None


def _download(name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) or ("/" in name and Path(name).parent.is_dir()):
        raise InputError(f"{name} does not exist.")
    from huggingface_hub import snapshot_download

    try:
        wanted = ["*.json", WEIGHTS, original.CONFIG, "step_*.t7"]
        folder = Path(snapshot_download(name, allow_patterns=wanted, etag_timeout=10))
        if not (_is_for_transformers(folder) or (folder / GRAPH).exists() or any(folder.glob("kokoro*.pth"))):
            others = ["kokoro*.pth"] if kokoro_config(folder) else ["pytorch_model.bin", GRAPH]
            snapshot_download(name, allow_patterns=others, etag_timeout=10)
    except Exception as error:
        raise InputError(
            f"{name} is not a folder here, nor a model that the Hub gives us ({type(error).__name__})."
        ) from error
    return folder
