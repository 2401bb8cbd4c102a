"""What adapting changes: the synthesiser, a style for each speaker, and the text branch's projection."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from plbert.adapting.examples import Example
from plbert.voice.handoff import HandOff
from plbert.voice.network.synthesiser import Prosody, Synthesiser
from plbert.voice.styles import for_every_length, style_for

_USUAL_TOKENS = 100  # chooses the row of the style that tuning starts from


class AdaptedModel(nn.Module):
    """The encoder stays frozen, so the examples hold its states."""

    def __init__(self, synthesiser: Synthesiser, styles: Tensor, projection: Tensor) -> None:
        """`styles` is [speakers, 256], and `projection` [hidden, dimensions of a word vector]."""
        super().__init__()
        self.synthesiser = synthesiser
        acoustic, prosodic = styles.chunk(2, dim=1)
        self.acoustic_styles = nn.Parameter(acoustic.clone())
        self.prosodic_styles = nn.Parameter(prosodic.clone())
        self.projection = nn.Parameter(projection.clone())
        self.requires_grad_(False)

    @classmethod
    def starting_from(cls, start: HandOff, style: Tensor, speakers: int) -> Self:
        branch = start.source.branch
        projection = branch.projection if branch else torch.zeros(start.voice.bert_encoder[0].shape[1], 0)
        return cls(start.voice.synthesiser(), style_for(style, _USUAL_TOKENS).repeat(speakers, 1), projection)

    def put_into(self, start: HandOff, style_names: Sequence[str]) -> HandOff:
        """The voice that it started from, with all that it has learned."""
        styles = dict(zip(style_names, map(for_every_length, self.styles.detach()), strict=True))
        source = start.source
        if source.branch:
            source = replace(source, branch=replace(source.branch, projection=self.projection.detach()))
        return HandOff(replace(start.voice.with_synthesiser(self.synthesiser), styles=styles), source)

    @property
    def device(self) -> torch.device:
        return self.projection.device

    @property
    def styles(self) -> Tensor:
        return torch.cat([self.acoustic_styles, self.prosodic_styles], dim=1)

    def styles_of(self, examples: Sequence[Example]) -> Tensor:
        return torch.stack([self.styles[example.speaker] for example in examples])

    def states(self, example: Example) -> Tensor:
        """[tokens, hidden]. A narrow encoder's states are repeated."""
        copies = len(self.projection) // example.states.shape[1]
        return example.states.float().repeat(1, copies) + example.word_vectors @ self.projection.T

    def prosody_states(self, examples: Sequence[Example]) -> Tensor:
        """[batch, tokens, size]. A shorter row repeats its last token, so rows should have nearly one length."""
        width = max(len(example.ids) for example in examples)
        places = torch.arange(width, device=self.device)
        states = pad_sequence([self.states(row)[places.clamp(max=len(row.ids) - 1)] for row in examples], True)
        return self.synthesiser.prosody_states(states, self.styles_of(examples))

    def speak(self, example: Example) -> tuple[Tensor, Prosody]:
        """The example's text with the model's own timing, pitch and energy."""
        samples, prosody = self.synthesiser(example.ids[None], self.states(example)[None], self.styles_of([example]))
        return samples[0], prosody
