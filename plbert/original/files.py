"""The files of the original PL-BERT: `config.yml`, `step_N.t7` and `token_maps.pkl`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plbert.core.errors import InputError
from plbert.maps.tokens import SEPARATOR, SPECIAL, UNKNOWN, TokenMap
from plbert.model.pickles import load_plain_pickle

CONFIG = "config.yml"
STEP_FILE = re.compile(r"step_(0|[1-9]\d*)\.t7")


@dataclass(frozen=True)
class OriginalTokenMap:
    """Tokenizer id to word and class. Several ids, such as a word's cased forms, may share a class."""

    words: dict[int, str]
    classes: dict[int, int]
    separator_id: int | None

    @classmethod
    def read(cls, path: Path, config: Mapping[str, Any]) -> "OriginalTokenMap":
        content = load_plain_pickle(path)
        try:
            words = {int(key): str(entry["word"]) for key, entry in content.items()}
            classes = {int(key): int(entry["token"]) for key, entry in content.items()}
        except (AttributeError, KeyError, TypeError, ValueError):
            words, classes = {}, {}
        # A tokenizer's own name for an unknown word is no word.
        words = {key: SPECIAL[UNKNOWN] if word.upper() in ("[UNK]", "<UNK>") else word for key, word in words.items()}
        if not classes or min(classes.values()) < 0:
            raise InputError(f"{path} is not a token map: expected {{id: {{'word': str, 'token': int}}}}.")
        return cls(words, classes, (config.get("dataset_params") or {}).get("word_separator"))

    def __len__(self) -> int:
        return max(self.classes.values()) + 1

    def class_names(self) -> dict[str, int]:
        """Each word in lower case, with its class."""
        names = {self.words[key].lower(): index for key, index in reversed(self.classes.items())}
        if self.separator_id in self.classes:
            names.pop(self.words[self.separator_id].lower(), None)
            names[SPECIAL[SEPARATOR]] = self.classes[self.separator_id]
        return names


def token_map_of(classes: dict[str, int]) -> TokenMap:
    return TokenMap((*SPECIAL, *(word for word in sorted(classes, key=classes.__getitem__) if word not in SPECIAL)))


def newest_step_file(folder: Path) -> Path | None:
    steps = {int(match[1]): path for path in folder.iterdir() if (match := STEP_FILE.fullmatch(path.name))}
    return steps[max(steps)] if steps else None


def find_beside(path: Path, *names: str) -> Path | None:
    """The original keeps its files beside its checkpoints or data, in the folder above, or in `Configs` there."""
    folder = (path if path.is_dir() else path.parent).resolve()
    places = (folder, folder.parent, folder.parent / "Configs")
    return next((place / name for place in places for name in names if (place / name).is_file()), None)


def find_token_map(path: Path, config: Mapping[str, Any]) -> Path | None:
    named = (config.get("dataset_params") or {}).get("token_maps") or "token_maps.pkl"
    return find_beside(path, Path(str(named)).name, "token_maps.pkl")
