"""The bridge: a new `bert_encoder` that turns our states into what the voice's own encoder gave its predictors."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.config import MAX_POSITIONS
from plbert.model.encoder import Pair
from plbert.model.inference import hidden_states
from plbert.model.pretrained import Pretrained
from plbert.records import Record
from plbert.text.spelling import Spelling

SYMBOLS = 15_000  # more add little, and these take under a minute on two cores
_MIN_SYMBOLS = 1000
_HELD_OUT_ONE_IN = 6
_PENALTIES = (1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1, 3)  # of the mean variance


class Kept(Record):
    """Shares of the variance of what the voice's layers used to get, on held-out sentences. 0 is a constant's."""

    bridged: float
    swapped: float  # by the voice's own `bert_encoder` on our states
    states: float  # of the states themselves, which StyleTTS2's style diffusion reads
    fit_sentences: int
    held_out_sentences: int


def fit_bridge(
    ours: Pretrained, theirs: Pretrained, projection: Pair, texts: Iterable[str], spelling: Spelling
) -> tuple[Pair, Kept] | None:
    """A ridge regression on the first of the phonemised `texts`; None if there are too few.

    `ours` may be narrower than `theirs` by a whole factor, and the result then reads its widened states.
    """
    own_ids, their_ids, places = [], [], []
    for text in texts:
        own = [*ours.symbols.known(text).values()]
        ids, at = spelling.translate([ours.symbols.symbols[index] for index in own], theirs.symbols)
        if own and max(len(ids), len(at)) <= MAX_POSITIONS:
            own_ids.append([0, *own, 0])
            their_ids.append(ids.tolist())
            places.append(at)
        if sum(map(len, places)) >= SYMBOLS and len(places) >= _HELD_OUT_ONE_IN:
            break
    if sum(map(len, places)) < _MIN_SYMBOLS or len(places) < _HELD_OUT_ONE_IN:
        return None
    new = _paired(hidden_states(ours.encoder, own_ids, "bridging: our encoder"), places, ours=True)
    old = _paired(hidden_states(theirs.encoder, their_ids, "bridging: the voice's encoder"), places, ours=False)
    sentence = np.repeat(np.arange(len(places)), [(at >= 0).sum() for at in places])
    held = torch.from_numpy(sentence % _HELD_OUT_ONE_IN == 0)
    wanted, copies = F.linear(old, *projection), old.shape[1] // new.shape[1]
    weight, bias = _ridge(new[~held], wanted[~held])
    bridge, widened = (weight.repeat(1, copies) / copies, bias), new[held].repeat(1, copies)
    return bridge, Kept(
        bridged=_explained(F.linear(widened, *bridge), wanted[held]),
        swapped=_explained(F.linear(widened, *projection), wanted[held]),
        states=_explained(widened, old[held]),
        fit_sentences=len(np.unique(sentence[~held.numpy()])),
        held_out_sentences=len(np.unique(sentence[held.numpy()])),
    )


def _paired(states: Sequence[Tensor], places: Sequence[np.ndarray], ours: bool) -> Tensor:
    """A row for each of our symbols that the voice has."""
    rows = (np.flatnonzero(at >= 0) if ours else at[at >= 0] for at in places)
    return torch.cat([own[torch.from_numpy(wanted)] for own, wanted in zip(states, rows, strict=True)]).float()


def _ridge(inputs: Tensor, targets: Tensor) -> Pair:
    """The penalty is the one that does best on the last fifth."""

    def solutions(count: int) -> list[Pair]:
        x, y = inputs[:count] - inputs[:count].mean(0), targets[:count]
        variances, axes = torch.linalg.eigh((x.T @ x).double())
        along = axes.T @ (x.T @ y).double()
        weights = [(axes / (variances + penalty * variances.mean()) @ along).T.float() for penalty in _PENALTIES]
        return [(weight, y.mean(0) - weight @ inputs[:count].mean(0)) for weight in weights]

    cut = len(inputs) * 4 // 5
    merits = [_explained(F.linear(inputs[cut:], *solution), targets[cut:]) for solution in solutions(cut)]
    return solutions(len(inputs))[int(np.argmax(merits))]


def _explained(predicted: Tensor, truth: Tensor) -> float:
    return round(1 - float((predicted - truth).square().sum() / (truth - truth.mean(0)).square().sum()), 4)
