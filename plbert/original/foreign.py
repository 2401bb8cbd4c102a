"""Reads someone else's encoder: an original `PLBERT_dir`, or a Hugging Face ALBERT."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor

from plbert.core.decoding import read_text, read_yaml
from plbert.core.errors import InputError, MismatchError
from plbert.maps import SymbolTable
from plbert.model.encoder import Pair
from plbert.model.pickles import load_torch_file
from plbert.model.pretrained import Pretrained
from plbert.model.weights import read_safetensors
from plbert.original import files as original
from plbert.original.albert import from_albert
from plbert.runs.state import WEIGHTS


def is_for_transformers(folder: Path) -> bool:
    return (folder / WEIGHTS).exists() or (folder / "pytorch_model.bin").exists()


def read_hugging_face(folder: Path) -> Pretrained:
    try:
        settings = json.loads(read_text(folder / "config.json"))
    except ValueError as error:
        raise InputError(f"{folder / 'config.json'} is not valid JSON: {error}.") from None
    if settings.get("model_type", "albert") != "albert":
        raise InputError(
            f"{folder} holds a {settings['model_type']!r} model, and an encoder of phonemes is an ALBERT. "
            "A text model goes into the text branch: plbert export --text-model NAME"
        )
    file = folder / WEIGHTS if (folder / WEIGHTS).is_file() else folder / "pytorch_model.bin"
    return from_albert(file, read_safetensors(file) if file.name == WEIGHTS else load_torch_file(file), settings)


def read_original(file: Path, content: dict[str, Any], config_path: Path | None, token_maps: Path | None) -> Pretrained:
    config_path = config_path or original.find_beside(file, original.CONFIG, "config.yaml")
    if not config_path:
        raise InputError(f"There is no {original.CONFIG} beside {file}, so the number of heads and layers is unknown.")
    config = read_yaml(config_path)
    if not isinstance(config.get("model_params"), dict) or not isinstance(content.get("net"), dict):
        raise InputError(f"{config_path} must have 'model_params', and {file} must have 'net'.")
    tensors = {str(name).removeprefix("module."): tensor for name, tensor in content["net"].items()}
    source = from_albert(file, tensors, config["model_params"])
    mask = (config.get("dataset_params") or {}).get("token_mask")
    if mask:
        source = replace(source, symbols=SymbolTable(source.symbols.symbols, str(mask)))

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
    return replace(source, step=step, phoneme_head=phoneme_head, word_head=word_head, word_classes=names)


def saved_head(tensors: Mapping[str, Tensor], name: str) -> Pair | None:
    parts = [tensors[key].float() for key in (f"{name}.weight", f"{name}.bias") if key in tensors]
    if len(parts) == 1:
        raise InputError(f"The checkpoint has only half of {name}: its weight or its bias is missing.")
    return (parts[0], parts[1]) if parts else None
