"""Word prediction for one utterance: the word head's answer at each word, masked ones included."""

from collections.abc import Collection

import torch
from torch import Tensor

from plbert.config import MAX_SYMBOLS
from plbert.core.errors import InputError
from plbert.core.records import Record
from plbert.maps import Maps
from plbert.maps.symbols import JOINER
from plbert.maps.tokens import UNKNOWN
from plbert.model.heads import PLBert
from plbert.text.pipeline import Pipeline
from plbert.text.utterance import Utterance

MASK = "[MASK]"
_MASK_LENGTHS = range(2, 14)


class Candidate(Record):
    word: str
    probability: float


class PredictedWord(Record):
    text: str
    start: int
    end: int
    candidates: list[Candidate]
    phonemes: str
    heard: str  # the likeliest candidate


class Prediction(Record):
    text: str
    phonemes: str
    words: list[PredictedWord]


def word_probabilities(model: PLBert, maps: Maps, spoken: Utterance, hide: Collection[int] = ()) -> Tensor:
    """For each word, the probability of each class. The words numbered in `hide` are masked first."""
    table = maps.symbols
    ids = torch.tensor([0, *table.encode(spoken.phonemes), 0])
    if len(ids) - 2 > MAX_SYMBOLS:
        raise InputError(f"That is {len(ids) - 2} symbols, and the model takes {MAX_SYMBOLS}. Split the text.")
    spans = table.ids_and_spans(spoken.phonemes, spoken.starts, spoken.ends)[1]
    for word in hide:
        ids[slice(*spans[word])] = table.ids[table.mask]
    with torch.no_grad():
        hidden = model.encoder(ids[None], torch.ones_like(ids)[None])[0]
        scores = model.word_head(torch.stack([hidden[start:end].mean(0) for start, end in spans]))
    scores[:, : UNKNOWN + 1] = -torch.inf
    return scores.softmax(-1)


def predict_text(model: PLBert, maps: Maps, pipeline: Pipeline, text: str, top: int = 5) -> Prediction:
    """A masked word's length would give it away, and ours is unknown, so the answer is averaged over lengths."""
    parts = [pipeline.line(part) for part in text.split(MASK)]

    def with_masks(sounds: str) -> tuple[Utterance, list[int]]:
        whole, masked = Utterance(), []
        for index, part in enumerate(parts):
            if index:
                masked.append(len(whole.words))
                whole.extend(Utterance(MASK, sounds, [MASK], [0], [len(sounds)]))
            if part.phonemes:
                whole.extend(part)
        return whole, masked

    shown, masked = with_masks(MASK)
    if not shown.words:
        raise InputError(f"There is no word in {text!r}.")
    joiner = JOINER if maps.symbols.has_long_phones else ""
    tries = [with_masks(joiner.join([_any_sound(maps)] * n)) for n in _MASK_LENGTHS]
    chances = torch.stack(
        [word_probabilities(model, maps, *attempt) for attempt in tries[: None if masked else 1]]
    ).mean(0)
    words = []
    for word, start, end, row in zip(shown.words, shown.starts, shown.ends, chances, strict=True):
        best = row.topk(min(top, len(row)))
        ranked = zip(best.indices.tolist(), best.values.tolist(), strict=True)
        guesses = [Candidate(word=maps.tokens.words[index], probability=round(p, 4)) for index, p in ranked]
        sounds = shown.phonemes[start:end]
        words.append(
            PredictedWord(text=word, start=start, end=end, candidates=guesses, phonemes=sounds, heard=guesses[0].word)
        )
    return Prediction(text=shown.text, phonemes=shown.phonemes, words=words)


def _any_sound(maps: Maps) -> str:
    """A stand-in that is then masked. The mask's own name may be a placeholder of several characters."""
    return next(
        symbol for symbol in maps.symbols.symbols[1:] if maps.symbols.locate(symbol) == [(0, symbol)] and symbol != " "
    )
