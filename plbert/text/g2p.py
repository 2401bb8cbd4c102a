"""Grapheme-to-phoneme back ends other than espeak-ng."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol

from plbert.core.errors import InputError
from plbert.maps.symbols import JOINER

Words = list[tuple[str, str]]


class G2P(Protocol):
    def __call__(self, text: str) -> str:
        """The phonemes of a run of words without punctuation, with spaces between the spoken words."""

    def recover(self) -> bool:
        """Whether the output since the last call was corrupt. The G2P is reset, so later output is sound."""


class Segmenter(ABC):
    """A G2P for a script without spaces, which finds the words as it reads them."""

    @abstractmethod
    def words(self, text: str) -> Words | None:
        """Each word of a run of text without punctuation, and its phonemes. None if one can't be read."""

    def __call__(self, text: str) -> str:
        return " ".join(sounds for _, sounds in self.words(text) or ())

    def recover(self) -> bool:
        return False


class Plugin:
    """A user's `module:function`. It takes text and returns a string, or a list of phones with " " between words."""

    def __init__(self, name: str, joiner: str) -> None:
        module_name, _, function_name = name.partition(":")
        if not module_name or not function_name:
            raise InputError(f"--g2p takes 'espeak', 'none' or module:function, not {name!r}.")
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        try:
            module = import_module(module_name)
            self._function: Callable[[str], str | Sequence[str]] = getattr(module, function_name)
        except (ImportError, AttributeError) as error:
            raise InputError(f"Can't load the G2P {name!r}: {error}.") from None
        self.module, self._name, self._joiner = module, name, joiner

    def __call__(self, text: str) -> str:
        try:
            said = self._function(text)
            return said if isinstance(said, str) else self._joiner.join(said).replace(f"{JOINER} {JOINER}", " ")
        except Exception as error:
            raise InputError(f"The G2P {self._name!r} failed on {text!r}: {error!r}") from error

    def recover(self) -> bool:
        return False


class Verbatim:
    """A G2P that returns its input, for text that already is phonemes."""

    def __call__(self, text: str) -> str:
        return text

    def recover(self) -> bool:
        return False
