"""Finds each written word in the phonemes of a clause that was read as a whole.

In context a G2P merges words (`of the` is `ʌvðə`), expands them (a year is several groups) and changes their
sounds. So each word's pronunciation alone serves as the reference, and the clause is cut where it fits them best.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from plbert.maps.symbols import JOINER

Span = tuple[int, int]

_STRESS = "ˈˌ"
VOWELS = "aeiouyɑɐɒæɔəɘɚɛɜɝɞɨɪɯøɵœɶʉʊʌɤʏᵻ"
_MERGE_COST = 1
_LONGEST_SEARCH = 240


class _Features(dict[int, str]):
    """Writes each sound as itself and its class, so that a vowel is nearer to a vowel than to a consonant."""

    def __missing__(self, code: int) -> str:
        symbol = chr(code)
        if symbol in _STRESS + JOINER:
            self[code] = ""
        elif symbol == " " or _modifies(symbol):
            self[code] = symbol
        else:
            self[code] = symbol + ("\1" if symbol in VOWELS else "\2")
        return self[code]


_FEATURES = _Features()


def align(heard: str, alone: Sequence[str]) -> list[Span] | None:
    """Each word's span in `heard`, the clause's phonemes. Only spaces lie between the spans. None if nothing fits."""
    if not heard or not alone:
        return None
    return _by_groups(heard, alone) or _by_anchors(heard, alone)


def _by_groups(heard: str, alone: Sequence[str]) -> list[Span] | None:
    """The common case: the clause splits at its spaces into groups that resemble the words read alone."""
    spans, start = [], 0
    padded = heard + " "
    for word in alone:
        end = start + len(word)
        if not padded.startswith(word + " ", start):
            end = start - 1
            for _ in range(word.count(" ") + 1):
                end = padded.find(" ", end + 1)
                if end < 0:
                    return None
            if not _resembles(heard[start:end], word, 0.4):
                return None
        spans.append((start, end))
        start = end + 1
    return spans if start == len(padded) else None


def _by_anchors(heard: str, alone: Sequence[str]) -> list[Span] | None:
    """Fixes the words that sound exactly as they do alone, and searches only the stretches between them."""
    groups = heard.split(" ")
    expected: list[str] = []
    word_at = {}
    for index, word in enumerate(alone):
        word_at[len(expected)] = index
        expected += word.translate(_FEATURES).split(" ")
    cuts = [(0, 0)]
    for same in Levenshtein.opcodes(expected, heard.translate(_FEATURES).split(" ")).as_matching_blocks():
        for step in range(same.size + 1):
            if word_at.get(same.a + step, 0) > cuts[-1][0] and cuts[-1][1] < same.b + step < len(groups):
                cuts.append((word_at[same.a + step], same.b + step))

    spans, offset = [], 0
    for (word_from, group_from), (word_to, group_to) in zip(cuts, [*cuts[1:], (len(alone), len(groups))], strict=True):
        stretch = " ".join(groups[group_from:group_to])
        matched = _search(stretch, tuple(alone[word_from:word_to]))
        if matched is None:
            return None
        spans += [(offset + start, offset + end) for start, end in matched]
        offset += len(stretch) + 1
    return spans


@lru_cache(maxsize=50_000)
def _search(heard: str, alone: tuple[str, ...]) -> list[Span] | None:
    """The cuts with the least edit distance, among those where each word resembles its pronunciation alone."""
    if len(alone) == 1:
        return [(0, len(heard))] if _resembles(heard, alone[0], 0.7) else None
    spans = _by_groups(heard, alone)
    if spans or len(heard) > _LONGEST_SEARCH:
        return spans
    ends = [*(at for at in range(1, len(heard)) if _can_cut(heard, at)), len(heard)]
    best: dict[int, tuple[int, list[Span]]] = {0: (0, [])}  # by where the next word starts
    for word in alone:
        reference = word.translate(_FEATURES)
        reached: dict[int, tuple[int, list[Span]]] = {}
        for start, (cost, so_far) in best.items():
            for end in ends:
                if end <= start or abs(end - start - len(word)) > 8 + len(word) // 2:
                    continue
                at_space = heard[end : end + 1] in (" ", "")
                total = cost + Levenshtein.distance(heard[start:end].translate(_FEATURES), reference)
                total += 0 if at_space else _MERGE_COST
                after = end + at_space
                if after not in reached or total < reached[after][0]:
                    reached[after] = (total, [*so_far, (start, end)])
        best = reached
    _, spans = best.get(len(heard) + 1, (0, None))
    if spans and all(_resembles(heard[a:b], word, 0.7) for (a, b), word in zip(spans, alone, strict=True)):
        return spans
    return None


@lru_cache(maxsize=100_000)
def _resembles(heard: str, alone: str, tolerance: float) -> bool:
    first, second = heard.translate(_FEATURES), alone.translate(_FEATURES)
    # Short function words change altogether: "a" is ˈeɪ alone and ɐ in a sentence.
    return bool(first) and Levenshtein.distance(first, second) <= max(4, tolerance * max(len(first), len(second)))


def _can_cut(heard: str, at: int) -> bool:
    """Whether a word may begin here: not inside a phone, and not between a stress mark and its vowel."""
    before, after = heard[at - 1], heard[at]
    if JOINER in heard:
        return after == " " or before == JOINER
    return after == " " or not (before in _STRESS + " " or _modifies(after))


def _modifies(symbol: str) -> bool:
    return symbol not in _STRESS and unicodedata.category(symbol) in ("Lm", "Mn", "Sk")
