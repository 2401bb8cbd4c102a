"""Makes the sound map from a sample of the corpora, so its time and size don't grow with a whole Wikipedia."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from plbert.branch.letter_rules import learn_rules
from plbert.branch.sounds import SoundMap
from plbert.corpus.store import Corpus, Split
from plbert.maps import SymbolTable
from plbert.maps.symbols import PUNCTUATION
from plbert.text.utterance import Utterance

Key = TypeVar("Key")
SENTENCE_ENDS = ".!?…"
_TOKEN = re.compile(f"[{PUNCTUATION}]|[^ {PUNCTUATION}]+")
_ELIDED = re.compile(r"(\w{1,6}')(\w.*)")
_SAMPLED_WORDS = 3_000_000
_MAX_WORDS, _MAX_PAIRS, _ALIGNED_WORDS, _HOST_WORDS = 200_000, 100_000, 20_000, 20_000
_MIN_HOSTS = 10


def make_sound_map(corpora: Sequence[Corpus], table: SymbolTable) -> SoundMap:
    seen: Counter[tuple[str, str, str]] = Counter()  # a token, the next one, and its spelling
    openers: Counter[tuple[str, str]] = Counter()
    for corpus in corpora:
        fold = corpus.text.rules.fold
        for spoken in sampled(corpus.train, _SAMPLED_WORDS // len(corpora)):
            previous, is_first = "", True
            for token, spelling in written_tokens(spoken):
                # A sentence's first word has a capital whatever it is, so it counts only if it is never seen elsewhere.
                if spelling and is_first and token not in PUNCTUATION:
                    openers[token, spelling if spelling[1:] != spelling[1:].lower() else fold(spelling)] += 1
                elif spelling:
                    seen[previous, token, spelling] += 1
                previous, is_first = token, token in SENTENCE_ENDS or (is_first and token in PUNCTUATION)
    alone: Counter[tuple[str, str]] = Counter()
    for (_, token, spelling), count in seen.items():
        alone[token, spelling] += count
    words = _commonest(alone)
    words |= {token: spelling for token, spelling in _commonest(openers).items() if token not in words}
    words = dict([*words.items()][:_MAX_WORDS])

    after = _commonest(Counter({((previous, token), spelling): n for (previous, token, spelling), n in seen.items()}))
    pairs = [
        (previous, token, spelling)
        for (previous, token), spelling in after.items()
        if words.get(token, spelling) != spelling
        and seen[previous, token, spelling] > seen[previous, token, words[token]]
    ]
    # Names are spelled by other languages' rules. A script without capitals keeps all its words.
    common = [(token, spelling) for token, spelling in words.items() if _is_plain(spelling)]
    common = common[:: max(1, len(common) // _ALIGNED_WORDS)][:_ALIGNED_WORDS]
    rules = learn_rules([(tuple(symbol for _, symbol in table.locate(token)), written) for token, written in common])
    return SoundMap(
        words=_with_elisions(words) | {mark: mark for mark in PUNCTUATION}, pairs=pairs[:_MAX_PAIRS], rules=rules
    )


def sampled(split: Split, words: int) -> Iterator[Utterance]:
    """A sample of sentences with about this many words in all, from blocks all over the split."""
    for spoken in split.utterances(np.random.default_rng(0).permutation(len(split.block_sizes)).tolist()):
        if words <= 0:
            return
        words -= len(spoken.words)
        yield spoken


def written_tokens(spoken: Utterance) -> Iterator[tuple[str, str | None]]:
    """Each token with its words as written; None for a part of a word that is spoken as several, such as an acronym."""
    for token in _TOKEN.finditer(spoken.phonemes):
        first, end = bisect_right(spoken.ends, token.start()), bisect_left(spoken.starts, token.end())
        if first >= end:
            yield token[0], token[0] if token[0] in PUNCTUATION else None
        elif token.start() <= spoken.starts[first] and spoken.ends[end - 1] <= token.end():
            yield token[0], " ".join(spoken.words[first:end])
        else:
            yield token[0], None


def _commonest(counts: Counter[tuple[Key, str]]) -> dict[Key, str]:
    """Each key's commonest spelling, the most frequent first."""
    spellings_by_key: dict[Key, str] = {}
    for (key, spelling), _ in counts.most_common():
        spellings_by_key.setdefault(key, spelling)
    return spellings_by_key


def _is_plain(spelling: str) -> bool:
    return spelling == spelling.lower() and not re.search(f"[\\d '{PUNCTUATION}]", spelling)


def _with_elisions(words: Mapping[str, str]) -> dict[str, str]:
    """Adds "d'eau" and "eau" to a map that has "l'eau", if "d'" is often seen before words that begin like that."""
    sounds_of = {spelling: token for token, spelling in reversed([*words.items()])}
    hosts: dict[tuple[str, str], list[str]] = {}  # by a prefix's sounds and letters, the tokens seen after it
    for token, spelling in words.items():
        elided = _ELIDED.fullmatch(spelling)
        if elided and token.endswith(host := sounds_of.get(elided[2], " ")):
            hosts.setdefault((token.removesuffix(host), elided[1]), []).append(host)
    prefixes = [prefix for prefix in sorted(hosts, key=lambda p: -len(hosts[p])) if len(hosts[prefix]) >= _MIN_HOSTS]
    initials = {words[host][0] for prefix in prefixes for host in hosts[prefix] if host in words}
    result = dict(words)
    for sounds, letters in prefixes:
        for token, spelling in words.items():
            if spelling.startswith(letters) and token.startswith(sounds) and token != sounds:
                result.setdefault(token.removeprefix(sounds), spelling.removeprefix(letters))
    bare = [(token, spelling) for token, spelling in result.items() if spelling[0] in initials and "'" not in spelling]
    for sounds, letters in prefixes:
        for token, spelling in bare[:_HOST_WORDS]:
            result.setdefault(sounds + token, letters + spelling)
    return result
