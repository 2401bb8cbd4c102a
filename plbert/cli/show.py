from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from plbert.cli.common import Data, Json, print_json

if TYPE_CHECKING:
    from plbert.text.utterance import Utterance


def command(
    data: Data = None,
    limit: Annotated[int, Option(min=0, metavar="N", help="How many rows; 0 is all.")] = 10,
    split: Annotated[Literal["all", "train", "validation"], Option(help="Which rows.")] = "all",
    as_json: Json = False,
) -> None:
    """Print a corpus's rows as a person reads them."""
    from plbert.corpus.store import SPLITS, Corpus, only_corpus

    def rows_of(corpus: Corpus) -> Iterator["Utterance"]:
        splits = (getattr(corpus, name).utterances() for name in SPLITS if split in ("all", name))
        return islice(chain.from_iterable(splits), limit or None)

    rows = chain.from_iterable(map(rows_of, [*map(Corpus, data or [only_corpus()])]))
    if as_json:
        print_json({"rows": [row.as_json() for row in rows]})
        return
    for row in rows:
        spans = zip(row.words, row.starts, row.ends, strict=True)
        pairs = "  ".join(f"{word}={row.phonemes[start:end]}" for word, start, end in spans)
        print(f"{row.text}\n  {row.phonemes}\n  {pairs}\n")
