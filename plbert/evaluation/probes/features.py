"""Each labelled word's mean hidden state, with its sentence phonemised as the encoder expects."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from plbert.branch.branch import BranchedEncoder
from plbert.config import MAX_POSITIONS
from plbert.maps import SymbolTable
from plbert.model.encoder import Encoder
from plbert.model.inference import each_utterance
from plbert.text.characters import canonical, tokenize
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.text.utterance import Utterance


@dataclass(frozen=True)
class Encoded:
    """A sentence's ids, and for each token its span in them; an empty one if it has no sound."""

    ids: list[int]
    spans: list[tuple[int, int]]


def encode(tokens: Sequence[str], pipeline: Pipeline, table: SymbolTable) -> Encoded | None:
    """None if the sentence can't be spoken or is too long. Symbols outside the table are dropped, as in StyleTTS2."""
    tokens = [canonical(token) for token in tokens]
    try:
        spoken = pipeline.speak(" ".join(tokens))
    except UnspeakableError:
        return None
    in_phonemes = _token_spans(tokens, spoken, pipeline.spec.rules.split_hyphens)
    ids, spans = table.ids_and_spans(spoken.phonemes, [a for a, _ in in_phonemes], [b for _, b in in_phonemes])
    return Encoded(ids, spans) if len(ids) <= MAX_POSITIONS else None


def token_states(encoder: Encoder | BranchedEncoder, sentences: Sequence[Encoded], title: str) -> list[torch.Tensor]:
    """For each sentence, a row for each token."""
    states = {}
    for index, utterance_states in each_utterance(encoder, [sentence.ids for sentence in sentences], title):
        totals, (first, end) = utterance_states.float().cumsum(0), torch.tensor(sentences[index].spans).T
        states[index] = (totals[end - 1] - totals[first - 1]) / (end - first).clamp(min=1)[:, None]
    return [states[index] for index in range(len(sentences))]


def _token_spans(tokens: Sequence[str], spoken: Utterance, split_hyphens: bool) -> list[tuple[int, int]]:
    """A token may be several spoken words, or none."""
    spans, word = [], 0
    for token in tokens:
        first = word
        for piece in tokenize(token, split_hyphens):
            word += spoken.words[word : word + 1] == [piece]
        spans.append((spoken.starts[first], spoken.ends[word - 1]) if word > first else (0, 0))
    return spans
