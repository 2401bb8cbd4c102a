"""Chooses the reading of an English word that has several, by a linear model of the words around it.

`tools/fit_homographs.py` fits it. A feature has a weight for each reading of its own word, and one for each part of
speech that all words share.
"""

import gzip
import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from plbert.core.errors import InputError
from plbert.core.files import shipped

FILE = "homographs.json.gz"
_TOPIC_REACH = 10


def features(tokens: Sequence[str], place: int) -> tuple[list[str], list[str]]:
    """Those of the grammar around the word, and those of the topic."""
    padded = ["^", "^", "^", *(token.lower() for token in tokens), "$", "$"]
    third, far, left, _, right, next_right = padded[place : place + 6]
    shapes = [
        "".join(dict.fromkeys("A" if token[0].isupper() else "a" for token in tokens[start:end]))
        for start, end in ((max(0, place - 1), place), (place, place + 1), (place + 1, place + 2))
    ]
    grammar = [
        "",
        f"<{left}",
        f">{right}",
        f"<<{far}",
        f">>{next_right}",
        f"<<<{third}",
        f"<{far} {left}",
        f">{right} {next_right}",
        f"<{left}>{right}",
    ]
    grammar += [f"<-{left[-size:]}" for size in (1, 2, 3)] + [f">-{right[-size:]}" for size in (1, 2, 3)]
    grammar += [f"<<-{far[-2:]}", f"A{'/'.join(shapes)}", f"A{shapes[1]}{min(place, 1)}"]
    nearby = tokens[max(0, place - _TOPIC_REACH) : place + _TOPIC_REACH]
    return grammar, sorted({f"~{word.lower()[:6]}" for word in nearby if len(word) > 2})


class Homographs:
    def __init__(self, accent: str) -> None:
        self._model, self._accent = _model(), accent
        if accent not in self._model["accents"]:
            raise InputError(f"The language file's `homographs` is one of {self._model['accents']}, not {accent!r}.")

    def phonemes(self, tokens: Sequence[str]) -> dict[int, str]:
        """For the place of each homograph among a sentence's words and punctuation."""
        known = self._model["words"]
        places = [place for place, token in enumerate(tokens) if token.lower() in known and not token[1:].isupper()]
        return {place: self.reading(tokens, place)[self._accent] for place in places}

    def reading(self, tokens: Sequence[str], place: int) -> dict[str, Any]:
        grammar, topic = features(tokens, place)

        def score(reading: dict[str, Any]) -> float:
            shared = self._model["shared"].get(reading["kind"], {})
            return sum(reading["weights"].get(name, 0) for name in (*grammar, *topic)) + sum(
                shared.get(name, 0) for name in grammar
            )

        return max(self._model["words"][tokens[place].lower()], key=score)


@cache
def _model() -> dict[str, Any]:
    return json.loads(gzip.decompress(shipped(FILE).read_bytes()))
