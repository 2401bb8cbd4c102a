"""A Hugging Face tokenizer as the source of word classes: a word goes by its first piece."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from plbert.core.decoding import read_text
from plbert.core.errors import InputError
from plbert.core.files import fingerprint, write_text

FOLDER, _FILE = "tokenizer", "tokenizer.json"
_WORD_START = "▁Ġ "  # SentencePiece's and byte-level BPE's marks for a space


@dataclass(frozen=True)
class WordTokenizer:
    name: str = field(compare=False)
    definition: str = field(repr=False)  # a tokenizer.json

    @classmethod
    def named(cls, name: str) -> "WordTokenizer":
        """`name` is a model on the Hub, a folder, or a tokenizer.json."""
        from tokenizers import BertWordPieceTokenizer, Tokenizer

        fetch = _files_of(name)
        try:
            file = fetch(_FILE)
            if file:
                tokenizer = Tokenizer.from_str(read_text(file))
            elif file := fetch("vocab.txt"):  # older BERTs have nothing else
                settings = json.loads(read_text(config_file)) if (config_file := fetch("tokenizer_config.json")) else {}
                tokenizer = BertWordPieceTokenizer(str(file), lowercase=settings.get("do_lower_case", True))
            else:
                raise InputError(f"--tokenizer {name} has neither a {_FILE} nor a vocab.txt.")
        except InputError:
            raise
        except Exception as error:  # the library has no error type of its own
            raise InputError(f"Can't read the tokenizer {name}: {error}.") from None
        tokenizer.no_padding()
        return cls(Path(name).name if Path(name).exists() else name, tokenizer.to_str())

    @classmethod
    def load(cls, folder: Path, name: str) -> "WordTokenizer":
        return cls(name, read_text(folder / FOLDER / _FILE))

    def save(self, folder: Path) -> None:
        (folder / FOLDER).mkdir(exist_ok=True)
        write_text(folder / FOLDER / _FILE, self.definition)

    @cached_property
    def fingerprint(self) -> str:
        try:
            return fingerprint(json.loads(self.definition))
        except ValueError as error:
            raise InputError(f"The saved tokenizer {self.name} is not valid JSON: {error}.") from None

    def piece(self, word: str) -> str | None:
        """None for a word that the tokenizer doesn't know."""
        encoding = self._tokenizer.encode(f" {word}", add_special_tokens=False)
        for index, token in zip(encoding.ids, encoding.tokens, strict=True):
            piece = token.lstrip(_WORD_START)
            if piece:
                return None if index in self._special else piece
        return None

    def knows(self, index: int) -> bool:
        return index >= 0 and index not in self._special and self._tokenizer.id_to_token(index) is not None

    def decode(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids))

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self.definition)

    @cached_property
    def _special(self) -> set[int | None]:
        model = json.loads(self.definition)["model"]
        unknown = self._tokenizer.token_to_id(model.get("unk_token") or ""), model.get("unk_id")
        return {*unknown, *(i for i, token in self._tokenizer.get_added_tokens_decoder().items() if token.special)}


def _files_of(name: str) -> Callable[[str], Path | None]:
    if (path := Path(name)).is_file():
        return {"vocab.txt" if path.suffix == ".txt" else _FILE: path}.get
    if path.is_dir():
        return lambda wanted: path / wanted if (path / wanted).is_file() else None

    def download(wanted: str) -> Path | None:
        from huggingface_hub import errors, hf_hub_download

        try:
            return Path(hf_hub_download(name, wanted))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:
            raise InputError(
                f"--tokenizer {name} is not a file here, nor a model that the Hub gives us ({type(error).__name__})."
            ) from error

    return download
