"""The corpora of a run, one or several, under one pair of maps. Ids are translated as they are read.

Names and order follow from the corpora's content, so neither their paths nor the order of --data changes a run.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from plbert.config import Mixing
from plbert.core.errors import InputError
from plbert.core.files import PathLike
from plbert.corpus.manifest import CorpusIdentity, only_language
from plbert.corpus.store import Corpus
from plbert.maps import Maps, SymbolTable
from plbert.maps.merge import merge_symbols, merge_tokens
from plbert.text.language import base_language, pick_language


class Mixture:
    def __init__(self, paths: Iterable[PathLike], maps: Maps | None = None) -> None:
        """`maps` are a run's, for a part of its corpora. Without them, the corpora's own are merged."""
        opened = sorted(map(Corpus, paths), key=lambda corpus: (corpus.manifest.language, corpus.fingerprint))
        for first, second in pairwise(opened):
            if first.fingerprint == second.fingerprint:
                raise InputError(f"{first.path} and {second.path} are the same corpus. To repeat it, set mix.weights.")
        self.originals = dict(zip(_names(opened), opened, strict=True))
        self._given = maps

    @cached_property
    def maps(self) -> Maps:
        corpora = list(self.originals.values())
        if self._given or len(corpora) == 1:
            return self._given or corpora[0].maps
        used = {symbol for corpus in corpora for symbol in _used_symbols(corpus)}
        start = next((corpus.maps.symbols for corpus in corpora if corpus.has_given_symbols), SymbolTable())
        symbols = merge_symbols([corpus.maps.symbols for corpus in corpora], used, start)
        return Maps(symbols, merge_tokens([corpus.maps.tokens for corpus in corpora]))

    @cached_property
    def corpora(self) -> dict[str, Corpus]:
        """By name, with the ids of `maps`."""
        return {name: corpus.under(self.maps) for name, corpus in self.originals.items()}

    @property
    def paths(self) -> list[Path]:
        return [corpus.path for corpus in self.originals.values()]

    @property
    def fingerprints(self) -> list[str]:
        return [corpus.fingerprint for corpus in self.originals.values()]

    @property
    def sizes(self) -> dict[str, int]:
        return {name: corpus.manifest.counts.train.phonemes for name, corpus in self.originals.items()}

    @property
    def only_language(self) -> str | None:
        return only_language(self.identities.values())

    @property
    def identities(self) -> dict[str, CorpusIdentity]:
        return {name: corpus.manifest.identity for name, corpus in self.originals.items()}

    def check_unchanged(self) -> None:
        for corpus in self.originals.values():
            corpus.version.check()

    def __str__(self) -> str:
        return " + ".join(map(str, self.paths))

    def one(self, lang: str | None) -> Corpus:
        languages = {name: corpus.manifest.language for name, corpus in self.originals.items()}
        return self.corpora[pick_language(languages, lang, "The run")]

    def shares(self, settings: Mixing) -> dict[str, float]:
        """Each corpus's part of the phonemes trained on."""
        if settings.weights and settings.weights.keys() != self.originals.keys():
            wanted = ", ".join(f"{name} ({corpus.path})" for name, corpus in self.originals.items())
            raise InputError(f"mix.weights has {', '.join(settings.weights)}, and must have one for each of: {wanted}.")
        weights = {n: settings.weights.get(n) or size ** (1 / settings.temperature) for n, size in self.sizes.items()}
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}

    def frequencies(self, settings: Mixing) -> tuple[np.ndarray, np.ndarray]:
        """Counts of symbols and classes, in the proportions of the mix."""
        sizes, total = self.sizes, sum(self.sizes.values())
        scaled = [
            [counts * (share * total / sizes[name]) for counts in self.corpora[name].frequencies()]
            for name, share in self.shares(settings).items()
        ]
        symbols, classes = (np.sum(counts, axis=0) for counts in zip(*scaled, strict=True))
        return symbols, classes


def _names(corpora: Sequence[Corpus]) -> list[str]:
    """`en`; beside another English corpus `en-gb`; beside another of that voice `en-gb-1f3a`."""
    voices = [(corpus.manifest.language.lower(), corpus.fingerprint) for corpus in corpora]
    options = [(base_language(voice), voice, f"{voice}-{digest[:4]}", f"{voice}-{digest}") for voice, digest in voices]
    taken: list[Counter[str]] = [Counter(column) for column in zip(*options, strict=True)]
    unique = (next(name for name, counts in zip(names, taken, strict=True) if counts[name] == 1) for names in options)
    return [re.sub(r"[^\w-]", "_", name) for name in unique]


def _used_symbols(corpus: Corpus) -> list[str]:
    used = corpus.frequencies()[0] > 0
    for block in corpus.validation.sample(len(corpus.validation.block_sizes)):
        used[block.ids[block.ids < len(used)]] = True
    return [corpus.maps.symbols.symbols[index] for index in np.flatnonzero(used)]
