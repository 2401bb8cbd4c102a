"""A corpus's words with their phonemes, for a runtime that has no G2P and drops every word that it isn't given."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from plbert.core.console import progress
from plbert.corpus.store import Corpus
from plbert.text.pipeline import Pipeline, UnspeakableError

_MOST_WORDS, _MOST_SENTENCES, _HELD_OUT_SENTENCES = 200_000, 2_000_000, 5_000
_NUMBERS = range(2101)


@dataclass(frozen=True)
class WordList:
    phonemes: dict[str, str]  # by the word in lower case
    coverage: float  # the share of the held-out text's words that it has

    @classmethod
    def of(cls, corpus: Corpus, pipeline: Pipeline) -> "WordList":
        """A word gets the reading that it most often has in the sentences that were read."""
        readings: dict[str, Counter[str]] = defaultdict(Counter)
        counts = Counter(_key(word) for row in islice(corpus.train.utterances(), _MOST_SENTENCES) for word in row.words)
        wanted = {word for word, _ in counts.most_common(_MOST_WORDS)}
        with progress("reading the corpus's words") as update:
            for row in islice(corpus.train.utterances(), _MOST_SENTENCES):
                if any(key in wanted and key not in readings for key in map(_key, row.words)):
                    for word, sounds in _read(row.text, pipeline):
                        readings[_key(word)][sounds] += 1
                    update(min(1, len(readings) / len(wanted)), f"{len(readings):,} words")
        phonemes = {word: heard.most_common(1)[0][0] for word, heard in readings.items() if word in wanted}
        for word in map(str, (*_NUMBERS, *pipeline.spec.lexicon)):
            phonemes[_key(word)] = "".join(sounds for _, sounds in _read(word, pipeline))
        held_out = islice(corpus.validation.utterances(), _HELD_OUT_SENTENCES)
        known = [_key(word) in phonemes for row in held_out for word in row.words]
        listed = {word: sounds.replace(" ", "") for word, sounds in phonemes.items() if sounds and " " not in word}
        return cls(listed, sum(known) / len(known))


def _read(text: str, pipeline: Pipeline) -> Iterable[tuple[str, str]]:
    with suppress(UnspeakableError):
        spoken = pipeline.line(text)
        spans = zip(spoken.words, spoken.starts, spoken.ends, strict=True)
        return [(word, spoken.phonemes[start:end]) for word, start, end in spans]
    return []


def _key(word: str) -> str:
    """As sherpa-onnx folds it: letter by letter, in no language's own way."""
    return "".join(letter.lower()[0] for letter in word)
