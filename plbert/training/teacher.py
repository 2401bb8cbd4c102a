"""A voice's own encoder as a teacher. It runs beside the student, on the same text with no masks."""

import hashlib
from pathlib import Path

import torch
from torch import Tensor, nn

from plbert.config import MAX_POSITIONS, Mixing
from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.corpus.manifest import only_voice
from plbert.corpus.mixture import Mixture
from plbert.maps import SymbolTable
from plbert.model.pca import principal_axes
from plbert.model.pretrained import Pretrained
from plbert.text.spelling import NO_PLACE, is_kokoros, spelling_between
from plbert.voice.encoders import fetch_encoder, open_encoder
from plbert.voice.published import KOKORO

AUTO, NONE = "auto", "none"
_PRIOR_COUNT = 20
_MAX_UNREAD_SHARE = 0.2  # Vietnamese, whose tones are digits, has a tenth


def teacher_settings(name: str, mixture: Mixture) -> dict[str, object]:
    """The setting that `--teacher NAME` stands for."""
    if name == NONE:
        return {"voice.model": None}
    if name != AUTO:
        return {"voice.model": str(Path(name).resolve()) if Path(name).exists() else name}
    voice = only_voice(mixture.identities.values()) or KOKORO
    tell(f"The teacher is the encoder of {voice}.")
    return {"voice.model": voice}


def open_teacher(name: str, mixture: Mixture) -> Pretrained:
    """`name` is a path, a published voice, or a model on the Hub."""
    if Path(name).is_absolute() and not Path(name).exists():
        raise InputError(f"The teacher {name} does not exist. Restore it, or give its new path as --teacher.")
    return open_encoder(fetch_encoder(name), ours=mixture.maps.symbols)


def reading_problem(symbols: SymbolTable, mixture: Mixture) -> str | None:
    """Why an encoder with these symbols can't read the corpora, if it can't."""
    ours = mixture.maps.symbols
    if is_kokoros(ours) and not is_kokoros(symbols):
        return "can't read the corpus, which is in Kokoro's spelling. Take Kokoro as the teacher."
    spelling = spelling_between(ours, symbols, mixture.only_language or "")
    counts = zip(ours.symbols[1:], mixture.frequencies(Mixing())[0][1:].tolist(), strict=True)
    used = {symbol: count for symbol, count in counts if count}
    unread = [symbol for symbol in used if spelling.translate([symbol], symbols)[1][1] == NO_PLACE]
    share = sum(used[symbol] for symbol in unread) / sum(used.values())
    if share <= _MAX_UNREAD_SHARE:
        return None
    commonest = " ".join(sorted(unread, key=lambda symbol: -used[symbol])[:6])
    return (
        f"can't read {share:.0%} of the corpus's symbols, such as {commonest}. Take a voice with these symbols "
        "as the teacher, or give --teacher none."
    )


class VoiceTeacher:
    def __init__(self, pretrained: Pretrained, mixture: Mixture, keeps_states: bool = False) -> None:
        problem = reading_problem(pretrained.symbols, mixture)
        if problem:
            raise InputError(f"{pretrained.folder} {problem}")
        self.encoder = pretrained.encoder.requires_grad_(False)
        self.symbols = pretrained.symbols
        self.fingerprint = pretrained.sha256
        self.spelling = spelling_between(mixture.maps.symbols, pretrained.symbols, mixture.only_language or "")
        self._keeps_states = keeps_states
        self._projected: dict[object, Tensor] = {}
        self._fitted_on: dict[object, Tensor] = {}  # whole states from fitting the axes, until a step reads those rows

    @torch.no_grad()
    def states(self, *rows: Tensor, dtype: torch.dtype, axes: Tensor | None = None) -> Tensor:
        """The state at each of the student's symbols, projected on `axes`. One with no place gets any state."""
        ids, utterances, positions, places = rows
        key = None
        if self._keeps_states:
            key = (ids.shape, dtype, hashlib.sha256(torch.stack([ids, utterances]).numpy().data).digest())
        states = None if axes is None else self._projected.get(key)
        if states is None:
            states = self._fitted_on.pop(key, None)
            if states is None:
                states = self.encoder.to(ids.device)(ids, utterances, positions, dtype)
            states = states if axes is None else states.float() @ axes
            if key:
                (self._fitted_on if axes is None else self._projected)[key] = states
        return states.gather(1, places.clamp(min=0)[..., None].expand_as(states))


class ResidualPCA(nn.Module):
    """The principal components of a teacher's states, after the means for their symbol and position are taken away.

    It is fitted before a run's first step and saved with the weights, so a resume on any device has the same targets.
    """

    axes: Tensor  # scaled to give vectors of a length of about 1
    by_symbol: Tensor
    by_position: Tensor

    def __init__(self, hidden: int, symbols: int, dimensions: int) -> None:
        super().__init__()
        for name, rows in (("axes", hidden), ("by_symbol", symbols), ("by_position", MAX_POSITIONS)):
            self.register_buffer(name, torch.zeros(rows, dimensions))

    def fit(self, states: Tensor, ids: Tensor, positions: Tensor, earlier_axes: Tensor | None) -> None:
        """A warm start keeps the `earlier_axes`, which its weights have learned."""

        def means(values: Tensor, groups: Tensor, count: int, prior: float) -> Tensor:
            sums = torch.zeros(count, values.shape[1]).index_add_(0, groups, values)
            return sums / (torch.bincount(groups, minlength=count)[:, None] + prior)

        by_symbol = states.mean(0) + means(states - states.mean(0), ids, len(self.by_symbol), 1)
        by_position = means(states - by_symbol[ids], positions, MAX_POSITIONS, _PRIOR_COUNT)
        residuals = states - by_symbol[ids] - by_position[positions]
        variances, axes = principal_axes(residuals.T.cov(), self.axes.shape[1])
        is_kept = earlier_axes is not None and earlier_axes.shape == self.axes.shape
        self.axes.copy_(earlier_axes if earlier_axes is not None and is_kept else axes / variances.sum().sqrt())
        self.by_symbol.copy_(by_symbol @ self.axes)
        self.by_position.copy_(by_position @ self.axes)

    def forward(self, projected: Tensor, ids: Tensor, positions: Tensor) -> Tensor:
        return projected - self.by_symbol[ids] - self.by_position[positions]
