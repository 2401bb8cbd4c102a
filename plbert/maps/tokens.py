"""The token map: the classes that the word head predicts. Position is class, and every lookup has an answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from pathlib import Path

from plbert.core.errors import InputError
from plbert.core.files import fingerprint, read_json, write_json
from plbert.maps.tokenizer import WordTokenizer

SEPARATOR, UNKNOWN = 0, 1
SPECIAL = ("<sep>", "<unk>")
PREFIX_MARK = "…"
MIN_SIZE = 16
_LONGEST_PREFIX = 7
_LARGEST_DEFAULT = 32_768


@dataclass(frozen=True)
class TokenMap:
    """Frequent words, case folded, and prefixes such as `kitap…` that stand for all rarer words beginning so.

    With a `tokenizer`, the entries are its pieces instead.
    """

    words: tuple[str, ...]
    tokenizer: WordTokenizer | None = None

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def classes(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([self.words, self.tokenizer.fingerprint] if self.tokenizer else self.words)

    def lookup(self, word: str) -> int:
        """The word's own class, else its longest known prefix's, else UNKNOWN. Only a tokenizer takes it unfolded."""
        find = self.classes.get
        if word in SPECIAL:
            return UNKNOWN
        if self.tokenizer:
            return max(UNKNOWN, find(self.tokenizer.piece(word) or "", UNKNOWN))
        word_class = find(word, UNKNOWN)
        if word_class > UNKNOWN:
            return word_class
        for length in range(min(len(word), _LONGEST_PREFIX), 0, -1):
            word_class = find(word[:length] + PREFIX_MARK, 0)
            if word_class:
                return word_class
        return UNKNOWN

    @classmethod
    def from_counts(cls, counts: Mapping[str, int], size: int | None = None) -> "TokenMap":
        """At most `size` classes; by default their number grows with the square root of the corpus."""
        room = (size or min(_LARGEST_DEFAULT, max(MIN_SIZE, round(12 * sqrt(sum(counts.values())))))) - len(SPECIAL)
        ranked = _by_count({word: count for word, count in counts.items() if word not in SPECIAL})
        frequent = sum(counts[word] >= 2 for word in ranked)
        whole_words = min(frequent, room * 2 // 3)
        prefixes = _prefixes({word: counts[word] for word in ranked[whole_words:]}, room - whole_words)
        # A word seen once teaches nothing that its prefix doesn't, so it only fills a size that the user asked for.
        words = ranked if size else ranked[:frequent]
        return cls((*SPECIAL, *words[: room - len(prefixes)], *prefixes))

    @classmethod
    def from_pieces(cls, counts: Mapping[str, int], tokenizer: WordTokenizer, size: int | None = None) -> "TokenMap":
        """The pieces that the corpus's words begin with: all of them, or the commonest."""
        pieces: Counter[str] = Counter()
        for word, count in counts.items():
            piece = tokenizer.piece(word)
            if piece and piece not in SPECIAL:
                pieces[piece] += count
        return cls((*SPECIAL, *_by_count(pieces))[:size], tokenizer)

    def save(self, path: Path) -> None:
        write_json(path, {"words": self.words} | ({"tokenizer": self.tokenizer.name} if self.tokenizer else {}))
        if self.tokenizer:
            self.tokenizer.save(path.parent)

    @classmethod
    def load(cls, path: Path) -> "TokenMap":
        content = read_json(path)
        words, name = content.get("words"), content.get("tokenizer")
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise InputError(f"{path} must hold a list of words under 'words'.")
        return cls(tuple(words), WordTokenizer.load(path.parent, name) if name else None)


def _prefixes(rare: Mapping[str, int], room: int) -> list[str]:
    """The finest prefixes that fit into `room`: each stands for about as many occurrences as the others."""
    stems: list[Counter[str]] = [Counter() for _ in range(_LONGEST_PREFIX + 1)]  # by their length
    for word, count in rare.items():
        stems[min(len(word), _LONGEST_PREFIX)][word[:_LONGEST_PREFIX]] += count
    low, high = 2, max(2, sum(rare.values()))
    while low < high:
        middle = max(low, int(sqrt(low * high)) - 1)
        low, high = (low, middle) if len(_gather(stems, middle)) <= room else (middle + 1, high)
    return [prefix + PREFIX_MARK for prefix in _by_count(_gather(stems, low))[:room]]


def _gather(stems: Sequence[Mapping[str, int]], threshold: int) -> dict[str, int]:
    """From the longest prefix down, one with `threshold` occurrences is kept and the rest join their parent."""
    levels, kept = [dict(level) for level in stems], {}
    for length in range(_LONGEST_PREFIX, 0, -1):
        parents = levels[length - 1]
        for prefix, count in levels[length].items():
            # First letters are the last resort, so they all stay.
            if count >= threshold or length == 1:
                kept[prefix] = count
            else:
                parents[prefix[:-1]] = parents.get(prefix[:-1], 0) + count
    return kept


def _by_count(counts: Mapping[str, int]) -> list[str]:
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)
