"""The original PL-BERT recipe, written from its paper, as the benchmarks' baseline. It has none of the known bugs.

It is `transformers.AlbertModel` with two full heads at every position, losses averaged per sample in a Python loop,
crops of 512 phonemes, and AdamW. It gets our corpus, our precision and our phonemes a step, and no padding at all.
"""

import random

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import AlbertConfig, AlbertModel

from plbert.config import MAX_POSITIONS, Shape
from plbert.corpus.store import Corpus
from plbert.maps.tokens import SEPARATOR
from plbert.model.heads import PLBert
from plbert.original.albert import albert_name, albert_settings

ORIGINAL_CLASSES = 84_827


class Baseline:
    def __init__(
        self, corpus: Corpus, shape: Shape, phonemes: int, classes: int, device: torch.device, dtype: torch.dtype
    ) -> None:
        torch.manual_seed(0)
        self._random = random.Random(0)
        self._corpus, self._shape, self._device, self._dtype = corpus, shape, device, dtype
        self._rows = phonemes // MAX_POSITIONS
        symbols = len(corpus.maps.symbols)
        self._encoder = AlbertModel(AlbertConfig(**albert_settings(shape, symbols)), add_pooling_layer=False)
        self._heads = nn.ModuleList([nn.Linear(shape.hidden, symbols), nn.Linear(shape.hidden, classes)])
        self._optimizer = torch.optim.AdamW(nn.ModuleList([self._encoder, self._heads]).to(device).parameters())
        self._scaler = torch.amp.GradScaler(device.type, enabled=dtype == torch.float16)

    def step(self, rate: float = 1e-4) -> int:
        """One step, with its data loading. Returns the phonemes that it trained on."""
        samples = [self._sample() for _ in range(self._rows)]
        inputs, targets, classes, chosen = (torch.tensor(f, device=self._device) for f in zip(*samples, strict=True))
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            hidden = self._encoder(inputs, attention_mask=torch.ones_like(inputs)).last_hidden_state
            phonemes, words = (head(hidden) for head in self._heads)
            loss = self._mean_loss(words, classes) + self._mean_loss(phonemes, targets, chosen)
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        self._optimizer.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.step(self._optimizer)
        self._scaler.update()
        return inputs.numel()

    def as_plbert(self) -> PLBert:
        """The same weights in our model, so that one evaluation scores both recipes."""
        maps = self._corpus.maps
        model = PLBert(self._shape, len(maps.symbols), {"phoneme": len(maps.symbols), "word": len(maps.tokens)})
        theirs = self._encoder.state_dict()
        model.encoder.load_state_dict({name: theirs[albert_name(name)] for name in model.encoder.state_dict()})
        model.phoneme_head.load_state_dict(self._heads[0].state_dict())
        model.word_head.load_state_dict(self._heads[1].state_dict())
        return model.to(self._device)

    @staticmethod
    def _mean_loss(logits: Tensor, targets: Tensor, chosen: Tensor | None = None) -> Tensor:
        losses = []
        for index, (row, wanted) in enumerate(zip(logits, targets, strict=True)):
            if chosen is None:
                losses.append(F.cross_entropy(row, wanted))
            elif chosen[index].any():
                losses.append(F.cross_entropy(row[chosen[index]], wanted[chosen[index]]))
        return torch.stack(losses).mean()

    def _sample(self) -> tuple[list[int], list[int], list[int], list[bool]]:
        """A crop of running text, with id 0 at both ends as the held-out text has it."""
        symbols, split = self._corpus.maps.symbols, self._corpus.train
        inputs, targets, classes, chosen = [0], [0], [SEPARATOR], [False]
        block = split.block(self._random.choices(range(len(split.block_sizes)), split.block_sizes.tolist())[0])
        sentence = self._random.randrange(len(block.offsets) - 1)
        while len(inputs) < MAX_POSITIONS:
            span = slice(block.offsets[sentence], block.offsets[sentence + 1])
            ids, words = np.append(block.ids[span], symbols.ids[" "]), np.append(block.word_index[span], -1)
            cuts = np.flatnonzero(np.diff(words)) + 1
            for piece, word in zip(np.split(ids, cuts), words[[0, *cuts]], strict=True):
                sounds, picked = piece.tolist(), word >= 0 and self._random.random() < 0.15
                treatment = self._random.random() if picked else 1
                noise = (
                    self._random.choices(ids[words >= 0].tolist(), k=len(sounds)) if 0.8 <= treatment < 0.9 else sounds
                )
                inputs += [symbols.ids[symbols.mask]] * len(sounds) if treatment < 0.8 else noise
                targets += sounds
                classes += [int(block.classes[block.word_offsets[sentence] + word]) if word >= 0 else 0] * len(sounds)
                chosen += [bool(picked)] * len(sounds)
            sentence = (sentence + 1) % (len(block.offsets) - 1)
        end = MAX_POSITIONS - 1
        return [*inputs[:end], 0], [*targets[:end], 0], [*classes[:end], SEPARATOR], [*chosen[:end], False]
