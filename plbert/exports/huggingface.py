"""A folder for `AutoModel` and `AutoTokenizer`, with no remote code."""

from pathlib import Path
from typing import Any

import safetensors.torch

from plbert.config import MAX_POSITIONS
from plbert.core.errors import InputError, PlbertError
from plbert.exports.target import EncoderTarget, Forward, albert_forward
from plbert.maps import SymbolTable
from plbert.maps.symbols import JOINER, placeholder
from plbert.original.albert import albert_settings, albert_weights
from plbert.runs.state import WEIGHTS

# The tokenizer names this in its error, since its vocabulary has no such token.
_UNKNOWN = "for a symbol that the encoder lacks (give it phonemes, not text)"


class HuggingFace(EncoderTarget):
    name = "hf"
    is_shared = True

    @classmethod
    def check_takes_branch(cls) -> None:
        raise InputError(
            "--to hf can't hold a text branch, since AutoModel loads only a plain ALBERT. Leave out --text-model, or "
            "use --to styletts2, kokoro or onnx."
        )

    def write(self, folder: Path) -> None:
        from transformers import AlbertConfig

        encoder, table = self.pretrained.encoder, self.pretrained.symbols
        bounds: dict[str, Any] = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0}
        config = AlbertConfig(**albert_settings(encoder.shape, len(table)), **bounds, architectures=["AlbertModel"])
        config.save_pretrained(folder)
        (folder / WEIGHTS).write_bytes(safetensors.torch.save(albert_weights(encoder), {"format": "pt"}))
        _tokenizer(table).save_pretrained(folder)

    def load_back(self, folder: Path) -> list[Forward]:
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        model, report = AutoModel.from_pretrained(folder, output_loading_info=True)
        table = self.pretrained.symbols
        single = (symbol for symbol in table.symbols[1:] if table.locate(symbol) == [(0, symbol)])
        sample = (JOINER if table.has_long_phones else "").join(single)
        ids = AutoTokenizer.from_pretrained(folder)(sample).input_ids
        if any(report.values()) or ids != [0, *table.encode(sample), 0]:
            raise PlbertError(f"transformers doesn't read the export as it was written: {report}")
        return [albert_forward(model)]


def _tokenizer(table: SymbolTable) -> Any:
    """It reads phonemes. It puts id 0 at both ends, and raises an error for a symbol outside the table."""
    from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    vocabulary = {s if table.ids[s] == index else placeholder(index): index for index, s in enumerate(table.symbols)}
    pad = table.symbols[0]
    if table.has_long_phones:
        tokenizer = Tokenizer(models.WordLevel(vocabulary, _UNKNOWN))
        splits = [pre_tokenizers.Split(JOINER, "removed"), pre_tokenizers.Split(Regex(" "), "isolated")]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splits)
    else:
        tokenizer = Tokenizer(models.BPE(vocabulary, [], unk_token=_UNKNOWN))
        tokenizer.decoder = decoders.Fuse()
    tokenizer.post_processor = processors.TemplateProcessing(
        "BOUND $A BOUND", special_tokens=[{"id": "BOUND", "ids": [0], "tokens": [pad]}]
    )
    # A special token is split out of any text, which a mask that is part of a longer phone must not be.
    mask = {} if table.has_long_phones else {"mask_token": table.mask}
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token=pad,
        model_max_length=MAX_POSITIONS,
        model_input_names=["input_ids", "attention_mask"],
        **mask,
    )
