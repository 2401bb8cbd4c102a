"""Reads someone else's encoder: an original `PLBERT_dir`, a Hugging Face ALBERT, or a TTS model."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor

from plbert.decoding import read_text, read_yaml
from plbert.errors import InputError, MismatchError
from plbert.formats import original
from plbert.formats.albert import from_albert
from plbert.formats.kokoro_onnx import GRAPH, read_kokoro_graph
from plbert.formats.pickles import load_torch_file
from plbert.formats.voice import Voice, kokoro_config
from plbert.maps import SymbolTable
from plbert.model.encoder import Pair
from plbert.model.pretrained import Pretrained
from plbert.model.weights import read_safetensors
from plbert.runs.folders import Foreign
from plbert.runs.locate import locate
from plbert.runs.state import WEIGHTS


def holds_phoneme_encoder(path: Path) -> bool:
    """Whether the path holds an encoder of phonemes, as opposed to a Hugging Face text model."""
    is_text_model = _is_for_transformers(path) or any(path.glob("*.index.json"))
    return not is_text_model or not isinstance(locate(path), Foreign)


def _is_for_transformers(folder: Path) -> bool:
    return (folder / WEIGHTS).exists() or (folder / "pytorch_model.bin").exists()


def read_plbert_dir(file: Path, settings: Mapping[str, Any]) -> Pretrained:
    """The encoder in a `step_N.t7`, with these arguments of `AlbertConfig`."""
    return from_albert(file, load_torch_file(file).get("net", {}), settings)


def read_foreign(
    path: Path, config: Path | None = None, token_maps: Path | None = None, ours: SymbolTable | None = None
) -> Pretrained:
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

    word_head, names = saved_head(tensors, "word_predictor"), {}
    if word_head and (token_maps := token_maps or original.find_token_map(file, config)):
        token_map = original.OriginalTokenMap.read(token_maps, config)
        if len(token_map) != len(word_head[1]):
            counts = f"{token_maps} has {len(token_map)} classes, but the word head in {file} has {len(word_head[1])}."
            raise MismatchError(
                [counts], "They are not from the same run. Without the map, the word head starts fresh."
            )
        names = token_map.class_names()
    step = int(match[1]) if (match := original.STEP_FILE.fullmatch(file.name)) else 0
    phoneme_head = saved_head(tensors, "mask_predictor")
    return replace(found, step=step, phoneme_head=phoneme_head, word_head=word_head, word_classes=names)


def saved_head(tensors: Mapping[str, Tensor], name: str) -> Pair | None:
    parts = [tensors[key].float() for key in (f"{name}.weight", f"{name}.bias") if key in tensors]
    if len(parts) == 1:
        raise InputError(f"The checkpoint has only half of {name}: its weight or its bias is missing.")
    return (parts[0], parts[1]) if parts else None
