"""A Hugging Face text encoder, such as multilingual BERT, with its tokenizer."""

from typing import Any

import torch

from plbert.core.errors import InputError


def open_text_model(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model. No code of theirs is run."""
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()  # it would list the heads that we leave out on purpose
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        _check_wordpiece(tokenizer, name)
        return tokenizer, AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False).eval()
    except InputError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The text model {name} is no folder here, nor a model that the Hub gives us: {cause} "
            "Try again online, or go without a text branch: --text-model none"
        ) from error


def _check_wordpiece(tokenizer: Any, name: str) -> None:
    kind = type(tokenizer.backend_tokenizer.model).__name__
    if kind != "WordPiece":
        raise InputError(
            f"--text-model takes a BERT or a DistilBERT. The text branch cuts words as their WordPiece does, and "
            f"{name} cuts them by {kind}, so it would be fed pieces that it never saw."
        )
