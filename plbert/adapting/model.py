"""What adapting changes: the synthesiser, a style for each speaker, and the text branch's projection."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from plbert.adapting.examples import Sentence
from plbert.runtime.styles import for_every_length, style_for
from plbert.voice.network.synthesiser import Synthesiser
from plbert.voice.voice import Voice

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
    def starting_from(cls, start: Voice, style: np.ndarray, speakers: int) -> Self:
        branch = start.encoder.branch
        projection = branch.projection if branch else torch.zeros(start.checkpoint.bert_encoder[0].shape[1], 0)
        styles = torch.tensor(style_for(style, _USUAL_TOKENS)).repeat(speakers, 1)
        return cls(start.checkpoint.synthesiser(), styles, projection)

    def put_into(self, start: Voice, style_names: Sequence[str]) -> Voice:
        """The voice that it started from, with all that it has learned."""
        styles = dict(zip(style_names, map(for_every_length, self.styles.detach().numpy()), strict=True))
        encoder, checkpoint = start.encoder, start.checkpoint.with_synthesiser(self.synthesiser)
        if encoder.branch:
            encoder = replace(encoder, branch=replace(encoder.branch, projection=self.projection.detach()))
        return replace(start, encoder=encoder, checkpoint=checkpoint, styles=styles, is_tuned=True)

    @property
    def device(self) -> torch.device:
        return self.projection.device

    @property
    def styles(self) -> Tensor:
        return torch.cat([self.acoustic_styles, self.prosodic_styles], dim=1)

    def styles_of(self, examples: Sequence[Sentence]) -> Tensor:
        return torch.stack([self.styles[example.speaker] for example in examples])

    def states(self, example: Sentence) -> Tensor:
        """[tokens, hidden]. A narrow encoder's states are repeated."""
        copies = len(self.projection) // example.states.shape[1]
        return example.states.float().repeat(1, copies) + example.word_vectors @ self.projection.T

    def prosody_states(self, examples: Sequence[Sentence]) -> Tensor:
        """[batch, tokens, size]. A shorter row repeats its last token, so rows should have nearly one length."""
        width = max(len(example.ids) for example in examples)
        places = torch.arange(width, device=self.device)
        states = pad_sequence([self.states(row)[places.clamp(max=len(row.ids) - 1)] for row in examples], True)
        return self.synthesiser.prosody_states(states, self.styles_of(examples))

    def speak(self, example: Sentence) -> Tensor:
        """The example's text with the model's own timing, pitch and energy."""
        samples, _ = self.synthesiser(example.ids[None], self.states(example)[None], self.styles_of([example]))
        return samples[0]
