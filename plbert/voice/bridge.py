"""The bridge: a new `bert_encoder` that turns our states into what the voice's own encoder gave its predictors.

A ridge regression finds it. That shrinks towards the mean, which shortens the long sounds, so a few gradient steps then
bring the durations that the voice predicts back to its own.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.config import MAX_POSITIONS
from plbert.core.console import progress
from plbert.core.records import Record
from plbert.model.encoder import Pair
from plbert.model.inference import hidden_states
from plbert.model.pretrained import Pretrained
from plbert.text.spelling import Spelling
from plbert.voice.network.predictor import Predictor

SYMBOLS = 15_000  # more add little, and these take under a minute on two cores
_MIN_SYMBOLS = 1000
_HELD_OUT_ONE_IN = 6
_PENALTIES = (1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1, 3)  # of the mean variance
_TUNING_STEPS, _TUNING_ROWS, _TUNING_RATE = 60, 6, 2.5e-4
_DRIFT_WEIGHT = 1.0  # of the squared error of the layer's output, which the pitch predictor reads too
_STYLE_DEVIATION = 0.15  # about that of Kokoro's style vectors


class BridgeScores(Record):
    """Shares of the variance of what the voice's layers used to get, on held-out sentences. 0 is a constant's."""

    bridged: float
    swapped: float  # by the voice's own `bert_encoder` on our states
    states: float  # of the states themselves, which StyleTTS2's style diffusion reads
    fit_sentences: int
    held_out_sentences: int
    durations_r: float | None = None  # the correlation of the symbols' durations with the voice's own
    pace: float | None = None  # the length of the speech, as a share of its own


def fit_bridge(
    ours: Pretrained,
    theirs: Pretrained,
    projection: Pair,
    texts: Iterable[str],
    spelling: Spelling,
    predictor: Predictor | None,
) -> tuple[Pair, BridgeScores] | None:
    """A ridge regression on the first of the phonemised `texts`; None if there are too few.

    `ours` may be narrower than `theirs` by a whole factor, and the result then reads its widened states.
    """
    our_ids, their_ids, places = [], [], []
    for text in texts:
        known = [*ours.symbols.known(text).values()]
        ids, at = spelling.translate([ours.symbols.symbols[index] for index in known], theirs.symbols)
        if known and max(len(ids), len(at)) <= MAX_POSITIONS:
            our_ids.append([0, *known, 0])
            their_ids.append(ids.tolist())
            places.append(at)
        if sum(map(len, places)) >= SYMBOLS and len(places) >= _HELD_OUT_ONE_IN:
            break
    if sum(map(len, places)) < _MIN_SYMBOLS or len(places) < _HELD_OUT_ONE_IN:
        return None
    new = _paired(hidden_states(ours.encoder, our_ids, "bridging: our encoder"), places, ours=True)
    old = _paired(hidden_states(theirs.encoder, their_ids, "bridging: the voice's encoder"), places, ours=False)
    sentence = np.repeat(np.arange(len(places)), [(at >= 0).sum() for at in places])
    held = torch.from_numpy(sentence % _HELD_OUT_ONE_IN == 0)
    wanted = F.linear(old, *projection)  # [symbols, the predictor's size]
    copies = old.shape[1] // new.shape[1]
    weight, bias = _ridge(new[~held], wanted[~held])
    timing = {}
    if predictor:
        sizes = np.bincount(sentence).tolist()
        sentences = list(zip(new.split(sizes), wanted.split(sizes), strict=True))
        weight, bias = _tuned(
            weight, bias, [pair for index, pair in enumerate(sentences) if index % _HELD_OUT_ONE_IN], predictor
        )
        timing = _timing(weight, bias, sentences[::_HELD_OUT_ONE_IN], predictor)
    bridge = (weight.repeat(1, copies) / copies, bias)
    widened = new[held].repeat(1, copies)
    return bridge, BridgeScores(
        bridged=_explained(F.linear(widened, *bridge), wanted[held]),
        swapped=_explained(F.linear(widened, *projection), wanted[held]),
        states=_explained(widened, old[held]),
        fit_sentences=len(np.unique(sentence[~held.numpy()])),
        held_out_sentences=len(np.unique(sentence[held.numpy()])),
        **timing,
    )


def _paired(states: Sequence[Tensor], places: Sequence[np.ndarray], ours: bool) -> Tensor:
    """A row for each of our symbols that the voice has."""
    rows = (np.flatnonzero(at >= 0) if ours else at[at >= 0] for at in places)
    return torch.cat(
        [sentence[torch.from_numpy(wanted)] for sentence, wanted in zip(states, rows, strict=True)]
    ).float()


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


def _tuned(weight: Tensor, bias: Tensor, sentences: Sequence[Pair], predictor: Predictor) -> Pair:
    """Each of `sentences` is our states and the wanted output. A checkpoint has no styles, so random ones are used."""
    random, sentences = torch.Generator().manual_seed(0), sorted(sentences, key=lambda pair: len(pair[0]))
    weight, bias = weight.clone().requires_grad_(), bias.clone().requires_grad_()
    spread = torch.cat([wanted for _, wanted in sentences]).var(0).mean()
    optimizer = torch.optim.Adam([weight, bias])
    with progress("bridging: matching the voice's durations") as update, torch.enable_grad():
        for step in range(_TUNING_STEPS):
            first = int(torch.randint(max(1, len(sentences) - _TUNING_ROWS + 1), (), generator=random))
            alike = sentences[first : first + _TUNING_ROWS]
            states, wanted = (_cut_to_one_length([pair[side] for pair in alike]) for side in (0, 1))
            style = torch.randn(len(alike), predictor.style_size, generator=random) * _STYLE_DEVIATION
            given = F.linear(states, weight, bias)
            loss = F.mse_loss(_durations(predictor, given, style), _durations(predictor, wanted, style))
            optimizer.zero_grad()
            (loss + _DRIFT_WEIGHT * F.mse_loss(given, wanted) / spread).backward()
            optimizer.param_groups[0]["lr"] = _TUNING_RATE * float(spread.sqrt()) * (1 - step / _TUNING_STEPS)
            optimizer.step()
            update(step / _TUNING_STEPS, f"step {step}")
    return weight.detach(), bias.detach()


def _durations(predictor: Predictor, x: Tensor, style: Tensor) -> Tensor:
    return predictor.durations(predictor.prosody_states(x, style))


def _cut_to_one_length(rows: Sequence[Tensor]) -> Tensor:
    """Each row loses a little of its middle, since a sentence's ends have durations of their own."""
    shortest = min(map(len, rows))
    return torch.stack([torch.cat([row[: shortest // 2], row[len(row) - (shortest + 1) // 2 :]]) for row in rows])


def _timing(weight: Tensor, bias: Tensor, sentences: Sequence[Pair], predictor: Predictor) -> dict[str, float]:
    """Without the ids 0 at both ends, whose long silences would flatter any bridge."""
    random = torch.Generator().manual_seed(1)
    styles = torch.randn(len(sentences), 1, predictor.style_size, generator=random).expand(-1, 2, -1) * _STYLE_DEVIATION
    pairs = (torch.stack([F.linear(states, weight, bias), wanted]) for states, wanted in sentences)
    frames = torch.cat(
        [_durations(predictor, pair, style)[:, 1:-1] for pair, style in zip(pairs, styles, strict=True)], dim=1
    )
    return {
        "durations_r": round(float(frames.corrcoef()[0, 1]), 4),
        "pace": round(float(frames[0].sum() / frames[1].sum()), 4),
    }


def _explained(predicted: Tensor, truth: Tensor) -> float:
    return round(1 - float((predicted - truth).square().sum() / (truth - truth.mean(0)).square().sum()), 4)
