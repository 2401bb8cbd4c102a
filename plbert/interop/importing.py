"""`import_original`: a processed data set or a checkpoint of the original PL-BERT, in our formats."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from plbert import __version__
from plbert.console import progress, warn
from plbert.corpus import destination
from plbert.corpus.assemble import MapSettings
from plbert.corpus.drops import Drops
from plbert.corpus.shards import fitting_pieces, write_shard
from plbert.corpus.sources.document import ReadOptions
from plbert.corpus.sources.hub import SavedDataset
from plbert.corpus.store import Corpus
from plbert.corpus.summary import summarize
from plbert.decoding import read_yaml
from plbert.errors import InputError, MismatchError
from plbert.files import PathLike, is_vacant, whole_folder, write_json
from plbert.maps import Maps, SymbolTable, TokenMap
from plbert.maps.symbols import PUNCTUATION
from plbert.maps.tokens import SPECIAL
from plbert.model import original
from plbert.model.pretrained import STATE, WEIGHTS, read_pretrained
from plbert.text.characters import NO_BRACKETS
from plbert.text.pipeline import UnspeakableError
from plbert.text.spec import VERBATIM, TextSpec
from plbert.text.utterance import Utterance

_SHARD_RECORDS = 200


def import_original(
    path: PathLike,
    out: PathLike,
    *,
    lang: str | None = None,
    config: PathLike | None = None,
    token_maps: PathLike | None = None,
) -> dict[str, Any]:
    """A data set becomes a corpus, and a checkpoint a folder for `--init-from`, `export` and `load`.

    `config.yml` and `token_maps.pkl` are looked for in and above `path` unless they are given.
    """
    path, out = Path(path), Path(out)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not is_vacant(out):
        raise InputError(f"{out} already holds something. Choose another --out.")
    config_path, map_path = (Path(name) if name else None for name in (config, token_maps))
    if not SavedDataset.is_one(path) and path.is_dir() and not original.newest_step_file(path):
        inside = [entry for entry in sorted(path.iterdir()) if SavedDataset.is_one(entry)]
        if len(inside) != 1:
            raise InputError(f"{path} is neither a processed data set nor a folder with a step_N.t7.")
        path = inside[0]
    if SavedDataset.is_one(path):
        return {"kind": "corpus", **_import_corpus(path, out, lang, config_path, map_path)}
    return {"kind": "checkpoint", **_import_checkpoint(path, out, config_path, map_path)}


def _import_checkpoint(path: Path, out: Path, config: Path | None, token_maps: Path | None) -> dict[str, Any]:
    source = read_pretrained(path, config, token_maps)
    tokens = _token_map(source.word_classes)
    tensors = {f"encoder.{name}": tensor for name, tensor in source.encoder.state_dict().items()}
    if source.phoneme_head:
        tensors["phoneme_head.weight"], tensors["phoneme_head.bias"] = (part.clone() for part in source.phoneme_head)
    if source.word_head and source.word_classes:
        rows = torch.tensor([source.word_classes.get(word, -1) for word in tokens.words])
        weight, bias = source.word_head
        tensors["word_head.weight"], tensors["word_head.bias"] = (
            weight[rows] * (rows >= 0)[:, None],
            bias[rows] * (rows >= 0),
        )
    elif source.word_head:
        warn("the word head is left out: without token_maps.pkl its rows have no words. Name it with --token-maps.")
    with whole_folder(out.resolve()) as draft:
        (draft / WEIGHTS).write_bytes(safetensors.torch.save(tensors))
        maps = Maps(source.symbols, tokens)
        maps.save(draft)
        shape = {"config": {"model": source.full_shape.model_dump()}, "layers": source.encoder.shape.layers}
        write_json(
            draft / STATE, {"plbert": __version__, "step": source.step, **shape, "fingerprints": maps.fingerprints}
        )
    heads = [name for name in ("phoneme_head", "word_head") if f"{name}.bias" in tensors]
    return {
        "out": str(out),
        "step": source.step,
        "symbols": len(source.symbols),
        "classes": len(tokens),
        "heads": heads,
    }


def _import_corpus(
    path: Path, out: Path, lang: str | None, config: Path | None, token_maps: Path | None
) -> dict[str, Any]:
    config = config or original.find_beside(path, original.CONFIG)
    settings = read_yaml(config) if config else {}
    if not (token_maps := token_maps or original.find_token_map(path, settings)):
        raise InputError(f"There is no token_maps.pkl in or above {path}. Name it with --token-maps.")
    token_map = original.OriginalTokenMap.read(token_maps, settings)
    table_file = original.find_beside(path, "symbols.json", "vocab.json")
    table = SymbolTable.from_user_file(table_file) if table_file else SymbolTable()
    if (stated := (settings.get("model_params") or {}).get("vocab_size", len(table))) != len(table):
        problem = f"{config} says vocab_size: {stated}, but {table_file or 'the stock table'} has {len(table)} symbols."
        raise MismatchError([problem], f"Put your own table, a JSON list in id order, at {path / 'symbols.json'}.")

    # The original's phonemes were made word by word, with a G2P that it doesn't record.
    spec = TextSpec(language=(lang or "und").lower(), g2p=VERBATIM)
    source, missing = SavedDataset(path, ReadOptions(spec.language)), Counter[int]()
    with destination.workspace(out.resolve()) as work, progress("importing") as update:
        shards: list[Path] = []
        records = source.records()
        while batch := list(islice(records, _SHARD_RECORDS)):
            drops = Drops()
            documents = [list(_sentences(record, number, token_map, missing, drops)) for number, record in batch]
            shards.append(work / f"imported-{len(shards):06d}.parquet")
            write_shard(shards[-1], list(filter(None, documents)), drops, str.lower)
            update(source.done, f"{batch[-1][0]:,} records")
        if missing:
            shown = ", ".join(f"{key} ({count:,}×)" for key, count in missing.most_common(10))
            warn(f"{len(missing):,} ids are missing from {token_maps}, and their words count as unknown: {shown}.")
        maps = MapSettings(table, closed=table_file is not None, tokens=_token_map(token_map.class_names()))
        destination.publish(out.resolve(), shards, spec, maps, Drops(), {"sources": [source.record()]})
    return summarize(Corpus(out)) | {"missing_ids": {str(key): count for key, count in missing.most_common(1000)}}


def _token_map(classes: dict[str, int]) -> TokenMap:
    return TokenMap((*SPECIAL, *(word for word in sorted(classes, key=classes.__getitem__) if word not in SPECIAL)))


def _sentences(
    record: dict[str, Any], number: int, token_map: original.OriginalTokenMap, missing: Counter[int], drops: Drops
) -> Iterator[Utterance]:
    if not all(isinstance(record.get(column), list) for column in ("phonemes", "input_ids")):
        raise InputError(f"Record {number} must have the lists 'phonemes' and 'input_ids'; it has {list(record)}.")
    if len(record["phonemes"]) != len(record["input_ids"]):
        drops.add("not one id for each word", " ".join(record["phonemes"]))
        return
    sentence = Utterance()
    for place, (sounds, ids) in enumerate(zip(record["phonemes"], record["input_ids"], strict=True), start=1):
        sounds = " ".join(sounds.translate(NO_BRACKETS).split())
        if sounds.strip(PUNCTUATION + " -'"):
            word = _word(ids if isinstance(ids, list) else [ids], token_map, missing)
            sentence.extend(Utterance(word, sounds, [word], [0], [len(sounds)]))
        elif marks := " ".join(mark for mark in sounds if mark in PUNCTUATION):
            sentence.extend(Utterance(marks, marks))
        if sentence.phonemes and (sounds in (".", "!", "?") or place == len(record["phonemes"])):
            try:
                yield from fitting_pieces(sentence)
            except UnspeakableError as error:
                drops.add(error.reason, sentence.text)
            sentence = Utterance()


def _word(ids: list[int], token_map: original.OriginalTokenMap, missing: Counter[int]) -> str:
    """A word of several subwords goes by its first."""
    missing.update(key for key in ids if key not in token_map.words)
    return " ".join(token_map.words.get(ids[0], "").split() if ids else ()) or SPECIAL[1]
