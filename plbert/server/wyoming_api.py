"""Wyoming, the protocol of Home Assistant's voice assistants."""

import asyncio
import re
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass
from typing import Any

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.info import Attribution, Describe, Info, TtsProgram, TtsVoice
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeStopped, SynthesizeVoice

from plbert import __version__
from plbert.core.errors import InputError, PlbertError
from plbert.runtime.encoding import as_integers
from plbert.runtime.kokoro import SAMPLE_RATE
from plbert.server.engine import Engine, ServedVoice, check_length
from plbert.text.language import base_language

_AUDIO: dict[str, Any] = {"rate": SAMPLE_RATE, "width": 2, "channels": 1}
_CHUNK_SAMPLES = 2048
_MOST_BYTES = 100_000
_NEW_SENTENCE = re.compile(r"[^\w ]\W*\w")


@dataclass
class _Reply:
    """A text that may still grow. It is read again from its start, so it sounds as it would have if sent whole."""

    voice: ServedVoice
    text: str = ""
    characters_read: int = 0
    pieces_spoken: int = 0


class _BoundedReader:
    """An event states its own length, and the `wyoming` package would wait for that many bytes."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader
        self.readline = reader.readline

    async def readexactly(self, count: int) -> bytes:
        if count > _MOST_BYTES:
            raise InputError(f"The event has over {_MOST_BYTES:,} bytes.")
        return await self._reader.readexactly(count)


class Connection:
    def __init__(self, engine: Engine, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._engine = engine
        self._reader: Any = _BoundedReader(reader)
        self._writer = writer
        self._streamed: _Reply | None = None

    async def serve(self) -> None:
        """An error is reported, and ends the connection."""
        with suppress(ConnectionError, asyncio.IncompleteReadError), closing(self._writer):
            try:
                while event := await async_read_event(self._reader):
                    await self._handle(event)
            except (PlbertError, KeyError, TypeError, AttributeError) as error:
                text = str(error) if isinstance(error, PlbertError) else "The event is malformed."
                await self._write(Error(text, type(error).__name__))

    async def _handle(self, event: Event) -> None:
        if Describe.is_type(event.type):
            await self._write(_info(self._engine))
        elif Ping.is_type(event.type):
            await self._write(Pong(Ping.from_event(event).text))
        elif SynthesizeStart.is_type(event.type):
            self._streamed = _Reply(self._voice(SynthesizeStart.from_event(event).voice))
            await self._write(AudioStart(**_AUDIO))
        elif Synthesize.is_type(event.type) and not self._streamed:  # a stream repeats its whole text in this event
            asked = Synthesize.from_event(event)
            reply = _Reply(self._voice(asked.voice), asked.text)
            await self._write(AudioStart(**_AUDIO))
            await self._speak(reply, is_whole=True)
        elif SynthesizeChunk.is_type(event.type) and self._streamed:
            self._streamed.text += SynthesizeChunk.from_event(event).text
            check_length(self._streamed.text)
            if _NEW_SENTENCE.search(self._streamed.text, max(0, self._streamed.characters_read - 1)):
                await self._speak(self._streamed, is_whole=False)
        elif SynthesizeStop.is_type(event.type) and self._streamed:
            await self._speak(self._streamed, is_whole=True)
            await self._write(SynthesizeStopped())
            self._streamed = None

    def _voice(self, asked: SynthesizeVoice | None) -> ServedVoice:
        return self._engine.voice(asked.name, asked.language) if asked else self._engine.voice(None)

    async def _speak(self, reply: _Reply, is_whole: bool) -> None:
        """The last piece of a text that may grow is held back."""
        with self._engine.place_in_queue():
            script = await self._engine.read(reply.text, reply.voice)
            pieces = script.pieces[reply.pieces_spoken : None if is_whole else -1]
            reply.characters_read = len(reply.text)
            reply.pieces_spoken += len(pieces)
            async with aclosing(self._engine.speech(pieces, reply.voice)) as speech:
                async for samples in speech:
                    for start in range(0, len(samples), _CHUNK_SAMPLES):
                        await self._write(
                            AudioChunk(audio=as_integers(samples[start : start + _CHUNK_SAMPLES]).tobytes(), **_AUDIO)
                        )
        if is_whole:
            await self._write(AudioStop())

    async def _write(self, message: Eventable) -> None:
        await async_write_event(message.event(), self._writer)


def _info(engine: Engine) -> Info:
    credit = Attribution("Kokoro-82M, by hexgrad", "https://huggingface.co/hexgrad/Kokoro-82M")
    voices = [
        TtsVoice(voice.name, credit, True, voice.name, __version__, [_language_tag(voice)]) for voice in engine.voices
    ]
    return Info(tts=[TtsProgram("plbert", credit, True, "Voices made with plbert", __version__, voices, True)])


def _language_tag(voice: ServedVoice) -> str:
    """Home Assistant knows `en-US`, but not espeak-ng's `en-us`."""
    region = re.match(r"\w+-([a-z]{2})\b", voice.spec.language)
    return base_language(voice.spec.language) + (f"-{region[1].upper()}" if region else "")
