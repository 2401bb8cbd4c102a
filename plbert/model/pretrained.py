"""Reads an encoder from any folder that holds one: ours, an original `PLBERT_dir`, or a Hugging Face ALBERT."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from plbert.config import Shape, validated
from plbert.decoding import read_text, read_yaml
from plbert.errors import InputError, MismatchError
from plbert.files import PathLike, read_json
from plbert.maps import Maps, SymbolTable
from plbert.model import original
from plbert.model.encoder import Encoder, Pair
from plbert.model.pickles import load_torch_file
from plbert.model.weights import ALBERT_FIXED, ALBERT_SHAPE_KEYS, albert_name, load_strictly

WEIGHTS, STATE = "model.safetensors", "state.json"
_ALBERT_DEFAULTS = {"hidden": 4096, "heads": 64, "ffn": 16384, "layers": 12, "embedding": 128}
_WRAPPERS = re.compile(r"^(?:module\.|_orig_mod\.)*(?:albert\.|encoder\.(?=embeddings\.|encoder\.|pooler\.))?")


@dataclass(frozen=True)
class Pretrained:
    folder: Path
    encoder: Encoder
    symbols: SymbolTable
    step: int = 0
    phoneme_head: Pair | None = None
    word_head: Pair | None = None
    word_classes: dict[str, int] = field(default_factory=dict)  # rows of `word_head`, where they are known
    planned_layers: int = 0  # an unfinished run may not have grown to them yet

    @property
    def full_shape(self) -> Shape:
        return self.encoder.shape.model_copy(update={"layers": max(self.planned_layers, self.encoder.shape.layers)})


def read_pretrained(source: PathLike, config: Path | None = None, token_maps: Path | None = None) -> Pretrained:
    """`source` is a folder, a `.t7` file, or a model's name on the Hub. A missing or misshapen tensor is an error."""
    path = Path(source) if Path(source).exists() else _download(str(source))
    if (path / STATE).is_file() and (path / WEIGHTS).is_file():
        return _read_ours(path)
    if (path / "config.json").is_file():
        return _read_hugging_face(path)
    if file := path if path.is_file() else original.newest_step_file(path):
        return _read_original(file, config, token_maps)
    raise InputError(f"{path} holds no encoder: it is no run, export, ALBERT folder, or folder with a step_N.t7.")


def read_safetensors(path: Path) -> dict[str, Tensor]:
    try:
        return {name: tensor.clone() for name, tensor in load_file(path).items()}  # not mapped: the file may go
    except (OSError, SafetensorError) as error:
        raise InputError(f"Can't read {path}: {error}.") from None


def _read_ours(folder: Path) -> Pretrained:
    state, maps, tensors = read_json(folder / STATE), Maps.load(folder), read_safetensors(folder / WEIGHTS)
    shape = validated(Shape, state["config"]["model"], str(folder / STATE))
    encoder = Encoder(shape, len(maps.symbols))
    encoder.set_layers(state["layers"])
    own = {name.removeprefix("encoder."): tensor for name, tensor in tensors.items() if name.startswith("encoder.")}
    load_strictly(encoder, own, str(folder))
    heads = _head(tensors, "phoneme_head"), _head(tensors, "word_head")
    return Pretrained(folder, encoder, maps.symbols, state["step"], *heads, maps.tokens.classes, shape.layers)


def _read_hugging_face(folder: Path) -> Pretrained:
    try:
        settings = json.loads(read_text(folder / "config.json"))
    except ValueError as error:
        raise InputError(f"{folder / 'config.json'} is not valid JSON: {error}.") from None
    if settings.get("model_type", "albert") != "albert":
        raise InputError(f"{folder} holds a {settings['model_type']!r} model. StyleTTS2's encoder is an ALBERT.")
    file = folder / WEIGHTS if (folder / WEIGHTS).is_file() else folder / "pytorch_model.bin"
    return _from_albert(file, read_safetensors(file) if file.name == WEIGHTS else load_torch_file(file), settings)


def _read_original(file: Path, config_path: Path | None, token_maps: Path | None) -> Pretrained:
    if not (config_path := config_path or original.find_beside(file, original.CONFIG, "config.yaml")):
        raise InputError(f"There is no {original.CONFIG} beside {file}, so the number of heads and layers is unknown.")
    config, content = read_yaml(config_path), load_torch_file(file)
    if not isinstance(config.get("model_params"), dict) or not isinstance(content.get("net"), dict):
        raise InputError(f"{config_path} must have 'model_params', and {file} must have 'net'.")
    tensors = {str(name).removeprefix("module."): tensor for name, tensor in content["net"].items()}
    found = _from_albert(file, tensors, config["model_params"])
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


def _from_albert(file: Path, tensors: Mapping[str, Any], settings: Mapping[str, Any]) -> Pretrained:
    stated = {ours: settings.get(theirs, _ALBERT_DEFAULTS[ours]) for ours, theirs in ALBERT_SHAPE_KEYS.items()}
    tensors = {_WRAPPERS.sub("", name): tensor for name, tensor in tensors.items() if isinstance(tensor, Tensor)}
    names = {name: albert_name(name) for name in Encoder(Shape(hidden=8, heads=1, ffn=1), 1).state_dict()}
    if missing := [name for name in names.values() if name not in tensors]:
        raise InputError(
            f"{file} lacks {len(missing)} of the encoder's {len(names)} tensors: {', '.join(missing[:4])}."
        )
    weights = {ours: tensors[theirs].float() for ours, theirs in names.items()}

    (count, embedding), (ffn, hidden) = weights["symbols.weight"].shape, weights["ffn_in.weight"].shape
    sizes = {"vocab_size": count, "embedding_size": embedding, "hidden_size": hidden, "intermediate_size": ffn}
    claimed = {**settings, **{ALBERT_SHAPE_KEYS[key]: value for key, value in stated.items()}}
    problems = [
        f"The config says {key}: {claimed[key]}, but {file.name} has {value}."
        for key, value in sizes.items()
        if claimed.get(key, value) != value
    ]
    problems += [
        f"The config says {key}: {settings[key]}, but StyleTTS2's ALBERT has {value}."
        for key, value in ALBERT_FIXED.items()
        if settings.get(key, value) != value
    ]
    symbols, origin = _symbol_table(file.parent, count)
    if len(symbols) != count:
        problems.append(f"{file.name} has {count} symbols, but {origin} has {len(symbols)}.")
    if problems:
        raise MismatchError(problems, f"Put the config and symbols.json that belong to it into {file.parent}.")
    encoder = Encoder(validated(Shape, stated, str(file.parent)), count)
    load_strictly(encoder, weights, str(file))
    return Pretrained(file.parent, encoder, symbols)


def _symbol_table(folder: Path, count: int) -> tuple[SymbolTable, str]:
    """The folder's own table, else StyleTTS2's. One of symbol to id need not name the last ids."""
    for path in (folder / name for name in ("symbols.json", "vocab.json", "tokenizer.json")):
        if path.is_file():
            return SymbolTable.from_user_file(path, at_least=count), str(path)
    return SymbolTable(), "StyleTTS2's table"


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
        if not (folder / WEIGHTS).exists():
            snapshot_download(name, allow_patterns=["pytorch_model.bin"], etag_timeout=10)
    except Exception as error:
        raise InputError(
            f"{name} is not a folder here, nor a model that the Hub gives us ({type(error).__name__})."
        ) from error
    return folder
