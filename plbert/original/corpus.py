"""A processed data set of the original PL-BERT, or of its multilingual forks, as one of our corpora."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from plbert.build import destination
from plbert.build.assemble import MapSettings
from plbert.build.drops import Drops
from plbert.build.shards import fitting_pieces, write_shard
from plbert.build.sources.document import ReadOptions, Source
from plbert.build.sources.files import FileSource
from plbert.build.sources.hub import SavedDataset
from plbert.build.sources.records import parquet_records
from plbert.core.console import progress, warn
from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError, MismatchError
from plbert.core.files import PathLike
from plbert.maps import SymbolTable
from plbert.maps.symbols import PUNCTUATION
from plbert.maps.tokenizer import WordTokenizer
from plbert.maps.tokens import SPECIAL, UNKNOWN
from plbert.original import files as original
from plbert.text.characters import NO_BRACKETS
from plbert.text.pipeline import UnspeakableError
from plbert.text.spec import VERBATIM, TextSpec
from plbert.text.utterance import Utterance

_SHARD_RECORDS = 200


class _Words:
    """Names the word of some ids, by a token map or a tokenizer, and counts the ids that it lacks."""

    def __init__(self, knows: Callable[[int], bool], spell: Callable[[list[int]], str]) -> None:
        self._knows, self._spell = knows, spell
        self.missing: Counter[int] = Counter()
        self.named = 0

    def __call__(self, ids: list[int]) -> str:
        self.missing.update(key for key in ids if not self._knows(key))
        word = " ".join(self._spell(ids).split()) if ids and self._knows(ids[0]) else ""
        self.named += bool(word)
        return word or SPECIAL[UNKNOWN]


def import_corpus(
    path: Path, out: Path, lang: str | None, config: Path | None, token_maps: Path | None, tokenizer: PathLike | None
) -> Counter[int]:
    """Returns the ids that the token map or the tokenizer lacks, with their counts."""
    # The original's phonemes were made word by word, with a G2P that it doesn't record.
    spec = TextSpec(language=(lang or "und").lower(), g2p=VERBATIM)
    sources = _sources(path, ReadOptions(spec.language))
    path = Path(sources[0].name) if isinstance(sources[0], SavedDataset) else path
    config = config or original.find_beside(path, original.CONFIG)
    settings = read_yaml(config) if config else {}
    table_file = original.find_beside(path, "symbols.json", "vocab.json")
    table = SymbolTable.from_user_file(table_file) if table_file else SymbolTable()
    stated = (settings.get("model_params") or {}).get("vocab_size", len(table))
    if stated != len(table):
        problem = f"{config} says vocab_size: {stated}, but {table_file or 'the stock table'} has {len(table)} symbols."
        raise MismatchError([problem], f"Put your own table, a JSON list in id order, at {path / 'symbols.json'}.")

    if tokenizer:
        pieces, classes = WordTokenizer.named(str(tokenizer)), None
        words = _Words(pieces.knows, pieces.decode)
    elif token_maps := token_maps or original.find_token_map(path, settings):
        token_map = original.OriginalTokenMap.read(token_maps, settings)
        classes = original.token_map_of(token_map.class_names())
        words = _Words(token_map.words.__contains__, lambda ids: token_map.words[ids[0]])  # a word goes by its first
    else:
        raise InputError(
            f"There is no token_maps.pkl in or above {path}. Name it with --token-maps, or name the "
            "tokenizer that made "
            "the ids, such as --tokenizer google-bert/bert-base-multilingual-cased for the multilingual PL-BERT's data."
        )

    with destination.workspace(out.resolve()) as work, progress("importing") as update:
        shards: list[Path] = []
        records = (record for source in sources for record in _records(source))
        while batch := list(islice(records, _SHARD_RECORDS)):
            drops = Drops()
            documents = [list(_sentences(record, number, words, drops)) for number, record in batch]
            shards.append(work / f"imported-{len(shards):06d}.parquet")
            write_shard(shards[-1], list(filter(None, documents)), drops, str.lower)
            update(None, f"{len(shards) * _SHARD_RECORDS:,} records")
        if words.missing:
            shown = ", ".join(f"{key} ({count:,}×)" for key, count in words.missing.most_common(10))
            warn(
                f"{len(words.missing):,} ids are missing from {tokenizer or token_maps}, and their words count as "
                f"unknown: {shown}.{'' if words.named else ' NO WORD IS KNOWN: are the ids from another tokenizer?'}"
            )
        maps = MapSettings(table, closed=table_file is not None, tokens=classes)
        origin = destination.Origin([source.record() for source in sources])
        destination.publish(out.resolve(), shards, spec, maps, Drops(), origin)
    return words.missing


def _sources(path: Path, options: ReadOptions) -> list[Source]:
    saved = [path] if SavedDataset.is_one(path) else [*filter(SavedDataset.is_one, sorted(path.glob("*")))]
    if len(saved) == 1:
        return [SavedDataset(saved[0], options)]
    files = [path] if path.is_file() else sorted(path.rglob("*.parquet"))
    if not files:
        raise InputError(f"{path} is neither a processed data set, nor Parquet, nor a folder with a step_N.t7.")
    return [FileSource(file, options) for file in files]


def _records(source: Source) -> Iterator[tuple[int, Any]]:
    return source.records() if isinstance(source, SavedDataset) else parquet_records(Path(source.name), source.name)


def _sentences(record: Mapping[str, Any], number: int, words: _Words, drops: Drops) -> Iterator[Utterance]:
    if not all(isinstance(record.get(column), list) for column in ("phonemes", "input_ids")):
        raise InputError(f"Record {number} must have the lists 'phonemes' and 'input_ids'; it has {list(record)}.")
    if len(record["phonemes"]) != len(record["input_ids"]):
        drops.add("not one id for each word", " ".join(record["phonemes"]))
        return
    sentence = Utterance()
    for place, (sounds, ids) in enumerate(zip(record["phonemes"], record["input_ids"], strict=True), start=1):
        sounds = " ".join(sounds.translate(NO_BRACKETS).split())
        if sounds.strip(PUNCTUATION + " -'"):
            word = words(ids if isinstance(ids, list) else [ids])
            # Duplicates go by their text, and sentences of unknown words would all look alike.
            sentence.extend(Utterance(sounds if word in SPECIAL else word, sounds, [word], [0], [len(sounds)]))
        elif marks := " ".join(mark for mark in sounds if mark in PUNCTUATION):
            sentence.extend(Utterance(marks, marks))
        if sentence.phonemes and (sounds in (".", "!", "?") or place == len(record["phonemes"])):
            try:
                yield from fitting_pieces(sentence)
            except UnspeakableError as error:
                drops.add(error.reason, sentence.text)
            sentence = Utterance()
