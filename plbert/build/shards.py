"""The costly stage: a batch of documents becomes a file of phonemised, aligned sentences.

A shard is named after all that went into it. So a build that was killed, or a rebuild with other maps, finds its
finished shards, and a changed source or setting can never be mistaken for them.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from operator import attrgetter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from plbert import __version__
from plbert.build import screen, wikitext
from plbert.build.drops import Drops
from plbert.build.sources.document import Document
from plbert.config import MAX_SYMBOLS
from plbert.core.files import atomic_write
from plbert.text.characters import canonical
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.text.spec import VERBATIM, TextSpec
from plbert.text.utterance import Utterance

SCHEMA = pa.schema(
    {
        "document": pa.uint64(),
        "text_hash": pa.uint64(),
        "row_hash": pa.uint64(),
        "text": pa.string(),
        "phonemes": pa.string(),
        "words": pa.list_(pa.string()),
        "folded": pa.list_(pa.string()),
        "starts": pa.list_(pa.uint16()),
        "ends": pa.list_(pa.uint16()),
    }
)
_SMALLEST_SHARD, _LARGEST_SHARD = 1 << 17, 1 << 21


@dataclass(frozen=True)
class ShardJob:
    name: str
    documents: list[Document]


def shard_jobs(documents: Iterable[Document], spec: TextSpec) -> Iterator[ShardJob]:
    """Shards start small, to keep all workers busy on a small source, and grow, to stay few on a large one."""
    settings = f"{__version__} {spec.fingerprint}".encode()
    batch: list[Document] = []
    size, limit = 0, _SMALLEST_SHARD

    def job() -> ShardJob:
        content = "\0".join(f"{d.wiki}\0{d.phonemes}\0{d.text}" for d in batch).encode(errors="replace")
        return ShardJob(f"{hashlib.sha256(settings + content).hexdigest()[:24]}.parquet", batch)

    for document in documents:
        batch.append(document)
        size += len(document.text)
        if size >= limit:
            yield job()
            batch, size, limit = [], 0, min(_LARGEST_SHARD, limit + _SMALLEST_SHARD // 64)
    if batch:
        yield job()


def phonemize_documents(
    documents: Iterable[Document], pipeline: Pipeline, may_try: Callable[[], bool]
) -> tuple[list[list[Utterance]], Drops]:
    """Phonemises documents. `may_try` is called before each page and sentence, and skips one that crashed earlier."""
    drops = Drops()
    pipeline.replaced_by_near = drops.replaced_by_near
    results = []
    for document in documents:
        if not may_try():
            drops.add("crash or hang", document.label, len(document.text))
            continue
        lost_before = drops.lost_characters
        utterances = []
        try:
            sentences = list(_sentences(document, pipeline, drops))
        except (ValueError, ArithmeticError, RecursionError) as error:  # such as a number of 5,000 digits
            drops.add("unreadable page", f"{document.label}: {error}", len(document.text))
            continue
        for sentence in sentences:
            try:
                if not may_try():
                    raise UnspeakableError("crash or hang")
                if document.phonemes is None:
                    spoken = pipeline.speak_for_corpus(sentence)
                else:
                    spoken = pipeline.adopt(sentence, canonical(document.phonemes))
                utterances += fitting_pieces(spoken)
            except UnspeakableError as error:
                drops.add(error.reason, sentence)
        if utterances:
            results.append(utterances)
        elif drops.lost_characters == lost_before:
            drops.add("no prose", document.label, 0)
    return results, drops


def fitting_pieces(utterance: Utterance) -> list[Utterance]:
    if not utterance.words:
        raise UnspeakableError("no words")
    pieces = list(utterance.pieces(MAX_SYMBOLS))
    if any(len(piece.phonemes) > MAX_SYMBOLS for piece in pieces):
        raise UnspeakableError("unreadable word")
    return pieces


def write_shard(path: Path, documents: Sequence[list[Utterance]], drops: Drops, fold: Callable[[str], str]) -> None:
    rows = [row for document in documents for row in document]
    owners = [_hash("\n".join(row.text for row in document)) for document in documents]
    # Arrow splits a row's words much faster than it converts a Python list of them.
    words = ["\n".join(row.words) for row in rows]
    word_offsets = np.cumsum([0, *(len(row.words) for row in rows)], dtype=np.int32)
    starts, ends = (np.fromiter(chain.from_iterable(map(attrgetter(name), rows)), "<u2") for name in ("starts", "ends"))
    spans, edges = np.stack([starts, ends], axis=1).tobytes(), pairwise((4 * word_offsets).tolist())
    columns = [
        [owner for owner, document in zip(owners, documents, strict=True) for _ in document],
        [_hash(row.text) for row in rows],
        [_hash(f"{r.text}\n{r.phonemes}\n{w}", spans[a:b]) for r, w, (a, b) in zip(rows, words, edges, strict=True)],
        [row.text for row in rows],
        [row.phonemes for row in rows],
        *(pc.split_pattern(pa.array(joined, pa.string()), "\n") for joined in (words, map(fold, words))),
        *(pa.ListArray.from_arrays(word_offsets, values) for values in (starts, ends)),
    ]
    table = pa.table(columns, schema=SCHEMA.with_metadata({"drops": drops.to_bytes()}))
    with atomic_write(path) as draft:
        pq.write_table(
            table, draft, compression="zstd", use_dictionary=False, write_statistics=False, write_page_checksum=True
        )


def read_shard(path: Path, *columns: str) -> pa.Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read(columns or None, use_threads=False)


def read_drops(path: Path) -> Drops:
    return Drops.from_bytes(pq.read_schema(path).metadata[b"drops"])


def is_whole(path: Path) -> bool:
    try:
        read_shard(path)
    except (OSError, pa.ArrowException):
        return False
    return True


def _sentences(document: Document, pipeline: Pipeline, drops: Drops) -> Iterator[str]:
    text = document.text.encode(errors="replace").decode()  # JSON can hold halves of surrogate pairs
    if document.phonemes is not None:
        yield canonical(text)
        return
    if pipeline.spec.g2p == VERBATIM:
        yield from filter(None, map(canonical, text.split("\n")))
        return
    rules = pipeline.spec.rules
    if document.wiki is not None:
        try:
            paragraphs = [
                *wikitext.paragraphs(text, document.wiki, rules.templates, rules.end_sections, drops.templates)
            ]
        except wikitext.TooDeepError:
            drops.add("page nested too deeply", document.label, len(text))
            return
    else:
        paragraphs = list(filter(None, map(canonical, screen.FOOTNOTE_MARK.sub("", text).splitlines())))
    sentences = [sentence for paragraph in paragraphs for sentence in pipeline.sentences(paragraph)]
    in_article = document.wiki is not None or (len(sentences) > 2 and screen.is_article(paragraphs))
    needs_end = document.wiki is not None or (in_article and len(paragraphs) > 1)
    for sentence in sentences:
        reason = screen.fault(sentence, pipeline.spec.language, in_article, needs_end)
        if reason:
            drops.add(reason, sentence)
        else:
            yield sentence


def _hash(text: str, more: bytes = b"") -> int:
    return int.from_bytes(hashlib.sha256(text.encode() + more).digest()[:8])
