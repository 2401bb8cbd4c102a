"""A Hugging Face text encoder, such as multilingual BERT, with its tokenizer."""

from typing import Any

import torch

from plbert.errors import InputError


def open_text_model(name: str, **tokenizer_options: Any) -> tuple[Any, Any, set[str]]:
    """The tokenizer, the model, and its tensors that were not saved and so are random. No code of theirs is run."""
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()  # it would list the heads that we leave out on purpose
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **tokenizer_options)
        model, loaded = AutoModel.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        return tokenizer, model.eval(), set(loaded["missing_keys"])
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The text model {name} is no folder here, nor a model that the Hub gives us: {cause}"
        ) from error


def default_layer(depth: int) -> int:
    """The last layers serve the model's own objective. Syntax is clearest two thirds of the way up."""
    return max(1, round(depth * 2 / 3))
