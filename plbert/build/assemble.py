"""The cheap stage: shards become maps, a held-out split and rows of ids.

It reads one shard at a time. All that grows with the corpus is a few numbers a sentence and the counts of words.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from plbert.build.drops import Drops
from plbert.build.shards import read_shard
from plbert.core.console import warn
from plbert.core.errors import InputError
from plbert.core.files import fingerprint, write_json
from plbert.corpus.manifest import Counts, Coverage, SplitCounts
from plbert.corpus.store import ROW_SCHEMA, SPLITS, SplitWriter
from plbert.maps import Maps, SymbolTable, TokenMap
from plbert.maps.tokenizer import WordTokenizer
from plbert.maps.tokens import PREFIX_MARK, SEPARATOR, UNKNOWN

_REPEATED, _DROPPED, _TRAIN, _VALIDATION = -2, -1, 0, 1
_HELD_OUT_SHARE = 0.05
_MAX_HELD_OUT_CHARACTERS = 500_000
_SPLITTABLE_SENTENCES = 20
_MAX_COUNTED_WORDS = 2_000_000
# Rarer symbols come from foreign names, not from the language, and are not worth a table that differs from stock.
_SYMBOL_SHARE, _SYMBOL_SENTENCES = 0.005, 5


@dataclass(frozen=True)
class MapSettings:
    """New symbols take slots that the language doesn't use, or new ids if `extend`; if `closed`, only empty slots."""

    table: SymbolTable = SymbolTable()  # noqa: RUF009 (frozen)
    closed: bool = False
    extend: bool = False
    vocab_size: int | None = None
    tokens: TokenMap | None = None
    tokenizer: WordTokenizer | None = None
    keep_mask: bool = False  # a trained model knows it, so text that holds that symbol is dropped


class Assembled(NamedTuple):
    """The part of the manifest that follows from the rows."""

    fingerprint: str
    fingerprints: dict[str, str]
    text_fingerprint: str
    counts: SplitCounts
    coverage: Coverage
    lost_share: float
    free_slots: dict[str, int] | None


def assemble(shards: Sequence[Path], settings: MapSettings, drops: Drops, out: Path) -> Assembled:
    """Writes the maps and both splits into `out`."""
    rows = _Rows(shards, drops)
    rows.drop_duplicates()
    symbols = _choose_symbols(rows, settings)
    rows.hold_out()
    maps = Maps(symbols, settings.tokens or _choose_classes(rows, settings))
    maps.save(out)

    tallies = {name: _Tally(maps) for name in SPLITS}
    with SplitWriter(out / "train") as train, SplitWriter(out / "validation") as validation:
        for shard, splits in rows.shards():
            for name, writer, split in (("train", train, _TRAIN), ("validation", validation, _VALIDATION)):
                if (splits == split).any():
                    writer.write(tallies[name].encode(shard.filter(splits == split)))
    trained, held_out = tallies["train"], tallies["validation"]
    write_json(out / "frequencies.json", {"symbols": trained.symbols.tolist(), "classes": trained.classes.tolist()})
    counts = {name: Counts(articles=rows.documents(split), **tallies[name].counts) for split, name in enumerate(SPLITS)}
    kept = trained.characters + held_out.characters
    return Assembled(
        fingerprint=fingerprint([maps.fingerprints, trained.digest.hexdigest(), held_out.digest.hexdigest()]),
        fingerprints=maps.fingerprints,
        text_fingerprint=trained.digest.hexdigest(),
        counts=SplitCounts(**counts),
        coverage=Coverage(**{kind: count / held_out.counts["words"] for kind, count in held_out.coverage.items()}),
        lost_share=drops.lost_characters / (drops.lost_characters + kept),
        free_slots=(settings.closed and _slots_taken(symbols, settings.table)) or None,
    )


class _Rows:
    """Records for each sentence of the shards whether it is dropped, trained on or held out."""

    def __init__(self, shards: Sequence[Path], drops: Drops) -> None:
        self._shards, self._drops = shards, drops
        documents = [read_shard(shard, "document")["document"].to_numpy() for shard in shards]
        self._edges = np.cumsum([0, *map(len, documents)])
        self._document = np.concatenate([np.empty(0, np.uint64), *documents])
        self.splits = np.full(len(self._document), _TRAIN, np.int8)

    def shards(self, *columns: str, only: int | None = None) -> Iterator[tuple[pa.Table, np.ndarray]]:
        """Each shard, and a writable view of its rows' splits; with `only`, just the shards that have rows there."""
        for shard, (start, end) in zip(self._shards, pairwise(self._edges), strict=True):
            if end > start and (only is None or only in self.splits[start:end]):
                yield read_shard(shard, *columns), self.splits[start:end]

    def drop(self, shard: pa.Table, splits: np.ndarray, which: np.ndarray, reason: str) -> None:
        which = which[splits[which] != _DROPPED]
        splits[which] = _DROPPED
        for text in shard["text"].take(which).to_pylist():
            self._drops.add(reason, text)

    def drop_duplicates(self) -> None:
        if not len(self.splits):
            return
        hashes = np.concatenate([shard["text_hash"].to_numpy() for shard, _ in self.shards("text_hash")])
        self.splits[:] = _REPEATED
        self.splits[np.unique(hashes, return_index=True)[1]] = _TRAIN
        for shard, splits in self.shards("text", only=_REPEATED):
            self.drop(shard, splits, np.flatnonzero(splits == _REPEATED), "duplicate")

    def hold_out(self) -> None:
        """Holds out whole documents, in the order of their hashes, so that the choice depends only on their text."""
        kept = self.splits == _TRAIN
        documents, owner = np.unique(self._document[kept], return_inverse=True)
        if len(documents) == 1 and len(owner) >= _SPLITTABLE_SENTENCES:
            warn("the source is a single document, so its last sentences are held out.")
            self.splits[np.flatnonzero(kept)[-min(round(_HELD_OUT_SHARE * len(owner)), 3000) :]] = _VALIDATION
            return
        if len(documents) < 2:
            reasons = ", ".join(f"{reason}: {count}" for reason, count in self._drops.counts.most_common())
            raise InputError(
                f"The corpus is too small to split: {len(documents)} usable document(s), and training and validation "
                f"need one each. Add text; each line of a text file is a document. Dropped: {reasons or 'nothing'}."
            )
        lengths = np.concatenate([pc.utf8_length(shard["phonemes"]).to_numpy() for shard, _ in self.shards("phonemes")])
        sizes = np.bincount(owner, lengths[kept])
        room = min(_HELD_OUT_SHARE * sizes.sum(), _MAX_HELD_OUT_CHARACTERS)
        # Several short documents are a better sample than one long one.
        candidates = np.flatnonzero(sizes <= max(room / 2, sizes.min()))
        enough = max(1, int(np.searchsorted(np.cumsum(sizes[candidates]), room)))
        self.splits[kept & np.isin(self._document, documents[candidates[:enough]], kind="sort")] = _VALIDATION

    def documents(self, split: int) -> int:
        return len(np.unique(self._document[self.splits == split]))


class _Sounds:
    """The symbols of many rows, end to end: `alphabet[codes[i]]` is a symbol and `offsets` bounds the rows."""

    def __init__(self, phonemes: pa.ChunkedArray, table: SymbolTable) -> None:
        texts = phonemes.to_pylist()
        self._character_offsets = np.cumsum([0, *map(len, texts)])
        self._places = None
        if table.has_long_phones:
            located = [table.locate(text) for text in texts]
            self.offsets = np.cumsum([0, *map(len, located)])
            self._places = np.array([place for row in located for place, _ in row], np.int64)
            self._places += np.repeat(self._character_offsets[:-1], np.diff(self.offsets))
            names, self.codes = np.unique([symbol for row in located for _, symbol in row], return_inverse=True)
            self.alphabet: list[str] = names.tolist()
        else:
            self.offsets = self._character_offsets
            points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
            present = np.bincount(points) > 0
            self.codes = (np.cumsum(present) - 1)[points]
            self.alphabet = [chr(point) for point in np.flatnonzero(present)]

    def rows_with(self, symbol: str) -> np.ndarray:
        at = np.flatnonzero(self.codes == self.alphabet.index(symbol))
        return np.unique(np.searchsorted(self.offsets, at, side="right") - 1)

    def position(self, rows: np.ndarray, characters: np.ndarray) -> np.ndarray:
        """Converts indices into the rows' strings to indices into `codes`."""
        at = self._character_offsets[rows] + characters
        return at if self._places is None else np.searchsorted(self._places, at)


def _choose_symbols(rows: _Rows, settings: MapSettings) -> SymbolTable:
    """Gives an id to each symbol that the language needs, and drops the sentences that hold any other."""
    table = settings.table
    used: set[str] = set()
    sentences: Counter[str] = Counter()
    for shard, splits in rows.shards("phonemes"):
        sounds = _Sounds(shard["phonemes"], table)
        used.update(sounds.alphabet)
        for symbol in sounds.alphabet:
            if not table.ids.get(symbol) or (settings.keep_mask and symbol == table.mask):
                sentences[symbol] += int((splits[sounds.rows_with(symbol)] == _TRAIN).sum())
    total = int((rows.splits == _TRAIN).sum())
    needed = max(_SYMBOL_SHARE * total, min(_SYMBOL_SENTENCES, total / 10))
    candidates = [] if settings.keep_mask else sorted(sentences, key=lambda symbol: (-sentences[symbol], symbol))
    new = [symbol for symbol in candidates if sentences[symbol] >= needed and symbol not in table.ids]
    empty = table.empty_slots()
    if settings.closed:
        new = [symbol for symbol in new if len(symbol) == 1 or table.has_long_phones][: len(empty)]
    strays = sentences.keys() - set(new)
    if strays:
        for shard, splits in rows.shards("phonemes", "text"):
            sounds = _Sounds(shard["phonemes"], table)
            for symbol in sorted(strays.intersection(sounds.alphabet)):
                kind = "symbol not in the table" if settings.closed else "rare symbol"
                rows.drop(shard, splits, sounds.rows_with(symbol), f"{kind} {symbol!a}")
    if settings.keep_mask:
        return table
    if settings.closed:
        return table.with_slots(dict(zip(empty, new, strict=False))).with_free_mask(used)
    return table.with_symbols(new, used, settings.extend).with_free_mask(used)


def _slots_taken(chosen: SymbolTable, given: SymbolTable) -> dict[str, int]:
    return {chosen.symbols[slot]: slot for slot in given.empty_slots() if chosen.symbols[slot] != given.symbols[slot]}


def _choose_classes(rows: _Rows, settings: MapSettings) -> TokenMap:
    if settings.tokenizer:
        return TokenMap.from_pieces(_count_words(rows, "words"), settings.tokenizer, settings.vocab_size)
    return TokenMap.from_counts(_count_words(rows, "folded"), settings.vocab_size)


def _count_words(rows: _Rows, column: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for shard, splits in rows.shards(column):
        tallies = pc.value_counts(pc.list_flatten(shard[column].filter(splits == _TRAIN)))
        counts.update(dict(zip(tallies.field(0).to_pylist(), tallies.field(1).to_pylist(), strict=True)))
        if len(counts) > _MAX_COUNTED_WORDS:
            counts = Counter(dict(counts.most_common(_MAX_COUNTED_WORDS // 2)))
    return counts


class _Tally:
    """Turns one split's sentences into rows of ids, and keeps count."""

    def __init__(self, maps: Maps) -> None:
        self._maps = maps
        self._lookup = lru_cache(maxsize=1 << 18)(maps.tokens.lookup)
        self._is_prefix = np.array([word.endswith(PREFIX_MARK) for word in maps.tokens.words])
        self.digest = hashlib.sha256()
        self.counts = {"sentences": 0, "words": 0, "phonemes": 0}
        self.coverage = {"word": 0, "prefix": 0, "unknown": 0}
        self.characters = 0
        self.symbols = np.zeros(len(maps.symbols), np.int64)
        self.classes = np.zeros(len(maps.tokens), np.int64)  # counted by phoneme, as the word head is scored

    def encode(self, shard: pa.Table) -> pa.Table:
        sounds = _Sounds(shard["phonemes"], self._maps.symbols)
        ids = np.array([self._maps.symbols.ids[symbol] for symbol in sounds.alphabet], np.uint16)[sounds.codes]
        spelling = "words" if self._maps.tokens.tokenizer else "folded"
        words = pc.list_flatten(shard[spelling]).combine_chunks().dictionary_encode()
        classes = np.array(list(map(self._lookup, words.dictionary.to_pylist())), np.int32)[words.indices.to_numpy()]

        word_offsets = np.cumsum([0, *pc.list_value_length(shard["words"]).to_numpy()])
        row = np.repeat(np.arange(len(shard)), np.diff(word_offsets))
        starts, ends = (sounds.position(row, pc.list_flatten(shard[name]).to_numpy()) for name in ("starts", "ends"))
        number = np.arange(len(row)) - word_offsets[row] + 1
        steps = np.zeros(len(ids) + 1, np.int16)
        steps[starts] += number
        steps[ends] -= number
        word_index = np.cumsum(steps[:-1], dtype=np.int16) - 1

        self._count(shard, ids, classes, ends - starts)
        lists = ((sounds.offsets, ids), (sounds.offsets, word_index), (word_offsets, classes))
        encoded = [pa.ListArray.from_arrays(offsets.astype(np.int32), values) for offsets, values in lists]
        strings = [shard[name] for name in ("text", "phonemes", "words", "starts", "ends")]
        return pa.table([*strings, *encoded], schema=ROW_SCHEMA)

    def _count(self, shard: pa.Table, ids: np.ndarray, classes: np.ndarray, lengths: np.ndarray) -> None:
        self.digest.update(shard["row_hash"].to_numpy().astype("<u8").tobytes())
        self.characters += pc.sum(pc.utf8_length(shard["text"])).as_py()
        for name, count in (("sentences", len(shard)), ("words", len(classes)), ("phonemes", len(ids))):
            self.counts[name] += count
        prefix, unknown = int(self._is_prefix[classes].sum()), int((classes == UNKNOWN).sum())
        for name, count in (("word", len(classes) - prefix - unknown), ("prefix", prefix), ("unknown", unknown)):
            self.coverage[name] += count
        self.symbols += np.bincount(ids, minlength=len(self.symbols))
        self.classes += np.bincount(classes, lengths, minlength=len(self.classes)).astype(np.int64)
        self.classes[SEPARATOR] += len(ids) - lengths.sum()
