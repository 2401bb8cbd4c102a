"""Any Hugging Face text encoder, as a source of one contextual vector for each word."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from plbert.console import warn
from plbert.errors import InputError
from plbert.formats.text_model import default_layer, open_text_model
from plbert.maps.symbols import PUNCTUATION
from plbert.model.weights import weights_sha256
from plbert.text.utterance import Utterance

_BATCH_SENTENCES = {"cpu": 16}
_MAX_TOKENS = 512
_MAX_UNKNOWN_SHARE = 0.2


class TextTeacher:
    def __init__(self, name: str, layer: int | None, device: torch.device, dtype: torch.dtype) -> None:
        self._tokenizer, model, unsaved = open_text_model(name, add_prefix_space=True)
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._model = model.get_encoder() if model.config.is_encoder_decoder else model
        self.size, depth = model.config.hidden_size, model.config.num_hidden_layers
        self.layer = layer or default_layer(depth)
        if self.layer > depth:
            raise InputError(f"teacher.layer is {self.layer}, but {name} has {depth} layers.")
        self._cut_above_layer("encoder")
        self.fingerprint = weights_sha256(
            {key: own for key, own in self._model.state_dict().items() if key not in unsaved}
        )
        self._cut_above_layer("transformer")  # DistilBERT's; saved fingerprints cover all its layers
        # Some models, such as T5, overflow in fp16.
        self._name, self._device, self._dtype = name, device, torch.float32 if dtype == torch.float16 else dtype
        self._model.to(device).eval()
        self._has_warned = False

    def _cut_above_layer(self, stack: str) -> None:
        if isinstance(layers := getattr(getattr(self._model, stack, None), "layer", None), nn.ModuleList):
            del layers[self.layer :]

    def word_states(self, utterances: Iterable[Utterance]) -> Tensor:
        """The mean of each word's pieces, for all words in order. A word without pieces gets NaN."""
        # Around all the batches, so that the weights are cast once.
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            return self._word_states(utterances)

    @torch.no_grad()
    def _word_states(self, utterances: Iterable[Utterance]) -> Tensor:
        sentences = list(map(_with_punctuation, utterances))
        pieces = self._tokenizer([words for words, _ in sentences], is_split_into_words=True, verbose=False).input_ids
        self._warn_if_unreadable([piece for own in pieces for piece in own])
        order = sorted(range(len(sentences)), key=lambda index: len(pieces[index]))
        size, states = _BATCH_SENTENCES.get(self._device.type, 128), {}
        for batch in (order[start : start + size] for start in range(0, len(order), size)):
            encoded = self._tokenizer(
                [sentences[index][0] for index in batch],
                is_split_into_words=True,
                padding=True,
                truncation=True,
                max_length=min(_MAX_TOKENS, self._tokenizer.model_max_length),
                return_tensors="pt",
            )
            output = self._model(**encoded.to(self._device), output_hidden_states=True).hidden_states[self.layer]
            if not output.isfinite().all():
                raise InputError(f"The teacher {self._name} gives states that are not numbers. Choose another.")
            for row, (index, hidden) in enumerate(zip(batch, output.float().cpu(), strict=True)):
                owners = torch.tensor([-1 if word is None else word for word in encoded.word_ids(row)])
                member = (torch.tensor(sentences[index][1])[:, None] == owners).float()
                states[index] = member @ hidden / member.sum(1, keepdim=True)
        return torch.cat([states[index] for index in range(len(sentences))])

    def _warn_if_unreadable(self, pieces: list[int]) -> None:
        share = pieces.count(self._tokenizer.unk_token_id) / len(pieces)
        if share > _MAX_UNKNOWN_SHARE and not self._has_warned:
            self._has_warned = True
            warn(f"{self._name} can't read {share:.0%} of this text, and will teach little. Take one for its language.")


def _with_punctuation(spoken: Utterance) -> tuple[list[str], list[int]]:
    """The words and the marks between them, and where the words are."""
    tokens: list[str] = []
    places, done = [], 0
    for word, start, end in zip(spoken.words, spoken.starts, spoken.ends, strict=True):
        tokens += [mark for mark in spoken.phonemes[done:start] if mark in PUNCTUATION]
        places.append(len(tokens))
        tokens.append(word)
        done = end
    return tokens + [mark for mark in spoken.phonemes[done:] if mark in PUNCTUATION], places
