"""`import_original`: a processed data set or a checkpoint of the original PL-BERT, in our formats."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from plbert import __version__
from plbert.build.summary import summarize
from plbert.core.atomic import atomic_folder, is_vacant
from plbert.core.console import warn
from plbert.core.errors import InputError
from plbert.core.files import PathLike, checksum
from plbert.corpus.store import Corpus
from plbert.maps import Maps
from plbert.original import files as original
from plbert.original.corpus import import_corpus
from plbert.runs.state import STATE, WEIGHTS, ImportedConfig, ImportedState
from plbert.voice.encoders import open_encoder


def import_original(
    path: PathLike,
    out: PathLike,
    *,
    lang: str | None = None,
    config: PathLike | None = None,
    token_maps: PathLike | None = None,
    tokenizer: PathLike | None = None,
) -> dict[str, Any]:
    """A data set becomes a corpus, and a checkpoint a folder for `--init-from`, `export` and `load`.

    `config.yml` and `token_maps.pkl` are looked for in and above `path` unless they are given. A data set
    without a token map needs the `tokenizer` that its ids are from.
    """
    path, out = Path(path), Path(out)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not is_vacant(out):
        raise InputError(f"{out} already holds something. Choose another --out.")
    config_path, map_path = (Path(name) if name else None for name in (config, token_maps))
    if path.suffix == ".parquet" or (path.is_dir() and not original.newest_step_file(path)):
        missing = import_corpus(path, out, lang, config_path, map_path, tokenizer)
        return {
            "kind": "corpus",
            **summarize(Corpus(out)),
            "missing_ids": {str(i): n for i, n in missing.most_common(1000)},
        }
    return {"kind": "checkpoint", **_import_checkpoint(path, out, config_path, map_path)}


def _import_checkpoint(path: Path, out: Path, config: Path | None, token_maps: Path | None) -> dict[str, Any]:
    pretrained = open_encoder(path, config=config, token_maps=token_maps)
    tokens = original.token_map_of(pretrained.word_classes)
    tensors = {f"encoder.{name}": tensor for name, tensor in pretrained.encoder.state_dict().items()}
    if pretrained.phoneme_head:
        tensors["phoneme_head.weight"], tensors["phoneme_head.bias"] = (
            part.clone() for part in pretrained.phoneme_head
        )
    if pretrained.word_head and pretrained.word_classes:
        rows = torch.tensor([pretrained.word_classes.get(word, -1) for word in tokens.words])
        weight, bias = pretrained.word_head
        tensors["word_head.weight"] = weight[rows] * (rows >= 0)[:, None]
        tensors["word_head.bias"] = bias[rows] * (rows >= 0)
    elif pretrained.word_head:
        warn("the word head is left out: without token_maps.pkl its rows have no words. Name it with --token-maps.")
    with atomic_folder(out.resolve()) as draft:
        (draft / WEIGHTS).write_bytes(safetensors.torch.save(tensors))
        maps = Maps(pretrained.symbols, tokens)
        maps.save(draft)
        ImportedState(
            plbert=__version__,
            step=pretrained.step,
            config=ImportedConfig(model=pretrained.full_shape),
            layers=pretrained.encoder.shape.layers,
            fingerprints=maps.fingerprints,
            checksums={WEIGHTS: checksum(draft / WEIGHTS)},
        ).write(draft / STATE)
    heads = [name for name in ("phoneme_head", "word_head") if f"{name}.bias" in tensors]
    return {
        "out": str(out),
        "step": pretrained.step,
        "symbols": len(pretrained.symbols),
        "classes": len(tokens),
        "heads": heads,
    }
