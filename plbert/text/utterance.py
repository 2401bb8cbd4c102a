"""Phonemes with the span of each written word in them: the unit that a corpus stores and a model reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Utterance:
    """`phonemes[starts[i]:ends[i]]` is how `words[i]` sounds. All else in `phonemes` is spaces and punctuation."""

    text: str = ""
    phonemes: str = ""
    words: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        spans = zip(self.words, self.starts, self.ends, strict=True)
        words = [{"text": word, "start": start, "end": end} for word, start, end in spans]
        return {"text": self.text, "phonemes": self.phonemes, "words": words}

    def extend(self, other: "Utterance") -> None:
        offset = len(self.phonemes) + bool(self.phonemes)
        self.text = f"{self.text} {other.text}".lstrip()
        self.phonemes = f"{self.phonemes} {other.phonemes}".lstrip()
        self.words += other.words
        self.starts += [start + offset for start in other.starts]
        self.ends += [end + offset for end in other.ends]

    def pieces(self, limit: int) -> Iterator["Utterance"]:
        """Splits into pieces of at most `limit` characters, after punctuation if possible, else between words.

        Nothing is lost, so a single word that is longer than `limit` gives a piece that is too long.
        """
        cuts, first, origin = [], 0, 0
        while len(self.phonemes) - origin > limit and first < len(self.words) - 1:
            first = self._best_cut(first, origin, limit)
            origin = self.starts[first]
            cuts.append(first)
        return self.cut_before(cuts)

    def cut_before(self, words: list[int]) -> Iterator["Utterance"]:
        first, phonemes_from, text_from = 0, 0, 0
        for cut in words:
            text_to = text_from
            for word in self.words[first:cut]:
                text_to = self.text.find(word, text_to) + len(word)
            text_to = max(text_from, self.text.find(self.words[cut], text_to))
            yield self._slice(first, cut, slice(phonemes_from, self.starts[cut]), slice(text_from, text_to))
            first, phonemes_from, text_from = cut, self.starts[cut], text_to
        rest = slice(phonemes_from, None), slice(text_from, None)
        yield self._slice(first, len(self.words), *rest) if first else self

    def _best_cut(self, first: int, origin: int, limit: int) -> int:
        def merit(cut: int) -> tuple[int, int]:
            gap, length = self.phonemes[self.ends[cut - 1] : self.starts[cut]], self.starts[cut] - origin
            pause = (bool(gap.strip()) + any(mark in gap for mark in ".!?")) * (length > limit // 3)
            return bool(gap) + pause, length

        reach = range(first + 1, min(len(self.words), first + limit + 1))
        return max((cut for cut in reach if self.starts[cut] - origin <= limit), key=merit, default=first + 1)

    def _slice(self, first: int, last: int, phonemes: slice, text: slice) -> "Utterance":
        starts, ends = ([at - phonemes.start for at in edges[first:last]] for edges in (self.starts, self.ends))
        return Utterance(
            self.text[text].strip(), self.phonemes[phonemes].rstrip(), self.words[first:last], starts, ends
        )
