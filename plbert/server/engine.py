"""What both protocols share: the voices by name, the queue, and the one thread that speaks."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from onnxruntime import RunOptions

from plbert.core.errors import InputError, PlbertError
from plbert.runtime.folder import VoiceFolder
from plbert.runtime.session import Session
from plbert.runtime.speech import speak
from plbert.runtime.styles import default_style
from plbert.runtime.voice import check_speed
from plbert.server.reading import Reader, Script
from plbert.text.language import base_language
from plbert.text.passages import Piece
from plbert.text.spec import TextSpec

MOST_CHARACTERS, MOST_REQUESTS = 4096, 32
_LOADED_VOICES = 2
_OPENAI_NAMES = {
    "alloy",
    "ash",
    "ballad",
    "cedar",
    "coral",
    "echo",
    "fable",
    "marin",
    "nova",
    "onyx",
    "sage",
    "shimmer",
    "verse",
}


class BusyError(PlbertError):
    """The queue is full."""


@dataclass(frozen=True)
class ServedVoice:
    """One style and one language of a folder."""

    name: str
    folder: VoiceFolder
    spec: TextSpec
    style: np.ndarray


def served_voices(folder: VoiceFolder) -> Iterator[ServedVoice]:
    """A name has the language and the style only where the folder has several."""
    for language, spec in folder.pipelines.items():
        styles = folder.styles or dict([default_style(spec.language)])
        for style, vectors in styles.items():
            parts = [folder.name, *[language] * (len(folder.pipelines) > 1), *[style] * (len(styles) > 1)]
            yield ServedVoice(":".join(parts), folder, spec, vectors)


class Engine:
    def __init__(
        self, voices: Sequence[ServedVoice], open_session: Callable[[VoiceFolder], Session], g2p: str | None
    ) -> None:
        """The first of `voices` is the default."""
        self.voices = voices
        self.requests = 0  # that are waiting or being spoken
        self._session_of = lru_cache(_LOADED_VOICES)(open_session)
        self._reader = Reader(g2p)
        self._speaker = ThreadPoolExecutor(1)  # requests take turns, a sentence each

    def voice(self, name: str | None, language: str | None = None) -> ServedVoice:
        named = [voice for voice in self.voices if name in (voice.name, voice.folder.name)]
        if named:
            return named[0]
        if name and name.lower() not in _OPENAI_NAMES:
            raise InputError(
                f"There is no voice {name!r:.60}. There are: {', '.join(voice.name for voice in self.voices)}."
            )
        fitting = [
            voice
            for voice in self.voices
            if not language or base_language(voice.spec.language) == base_language(language)
        ]
        if not fitting:
            raise InputError(f"No voice speaks {language!r:.20}.")
        return fitting[0]

    @contextmanager
    def place_in_queue(self) -> Iterator[None]:
        if self.requests >= MOST_REQUESTS:
            raise BusyError(f"{MOST_REQUESTS} requests are waiting already. Try again shortly.")
        self.requests += 1
        try:
            yield
        finally:
            self.requests -= 1

    async def read(
        self, text: str, voice: ServedVoice, speed: float = 1, respellings: Mapping[str, str] | None = None
    ) -> Script:
        check_speed(speed)
        check_length(text)
        return await self._reader.read(text, voice.spec, voice.folder.symbols, speed, respellings or {})

    async def speech(
        self, pieces: Sequence[Piece], voice: ServedVoice, speed: float = 1
    ) -> AsyncGenerator[np.ndarray, None]:
        """If it is cancelled, even the sentence that is being spoken ends at once."""
        options = RunOptions()

        def spoken(piece: Piece) -> np.ndarray:
            return speak(self._session_of(voice.folder), piece, voice.style, speed, options)

        try:
            for piece in pieces:
                yield await asyncio.wrap_future(self._speaker.submit(spoken, piece))
        finally:
            options.terminate = True

    async def warm_up(self) -> None:
        voice = self.voices[0]
        await self.read("", voice)
        await asyncio.wrap_future(self._speaker.submit(self._session_of, voice.folder))

    def close(self) -> None:
        self._reader.close()
        self._speaker.shutdown(cancel_futures=True)


def check_length(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text has over {MOST_CHARACTERS:,} characters. Send it in parts.")
