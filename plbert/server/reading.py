"""Turns requests' text into phonemes in a process of its own, so that a crash of the G2P fails one request alone."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field

from joblib.externals.loky import ProcessPoolExecutor

from plbert.core.errors import InputError
from plbert.maps import SymbolTable
from plbert.text.passages import Piece, pieces_to_speak
from plbert.text.pipeline import Pipeline
from plbert.text.respelling import Respeller
from plbert.text.spec import TextSpec

MOST_SECONDS = 20
_pipelines: dict[str, Pipeline] = {}  # of the reading process, by their fingerprints


@dataclass(frozen=True)
class Script:
    pieces: list[Piece]
    left_out: list[str] = field(default_factory=list)


class Reader:
    def __init__(self, g2p: str | None) -> None:
        """`g2p` is the plug-in that whoever started the server has allowed."""
        self._g2p = g2p
        self._turn = asyncio.Lock()  # only one text is in the process when it dies
        self._process = ProcessPoolExecutor(1)

    async def read(
        self, text: str, spec: TextSpec, symbols: SymbolTable, speed: float, respellings: Mapping[str, str]
    ) -> Script:
        return await asyncio.shield(self._read_in_turn(text, spec, symbols, speed, respellings))

    def close(self) -> None:
        self._process.shutdown(kill_workers=True)

    async def _read_in_turn(self, text: str, spec: TextSpec, *others: object) -> Script:
        """Loading a pipeline doesn't count toward the time that a text may take."""
        async with self._turn:
            try:
                await asyncio.wrap_future(self._process.submit(_load, spec, self._g2p))
                reading = self._process.submit(_read, text, spec, *others)
                return await asyncio.wait_for(asyncio.wrap_future(reading), MOST_SECONDS)
            except (BrokenExecutor, TimeoutError):
                self.close()
                self._process = ProcessPoolExecutor(1)
                raise InputError("This text can't be read: the G2P crashed or hung on it.") from None


def _load(spec: TextSpec, g2p: str | None) -> None:
    if spec.fingerprint not in _pipelines:
        _pipelines[spec.fingerprint] = Pipeline.restore(spec, g2p)


def _read(text: str, spec: TextSpec, symbols: SymbolTable, speed: float, respellings: Mapping[str, str]) -> Script:
    pipeline, left_out = _pipelines[spec.fingerprint], list[str]()
    if respellings:
        respell = Respeller(pipeline)
        entries = {spec.rules.fold(word): respell(word, value) for word, value in respellings.items()}
        pipeline = Pipeline(spec.with_entries(entries, symbols), pipeline.pronounce.g2p)
    return Script(list(pieces_to_speak(text, pipeline, symbols, left_out.append, speed, starts_early=True)), left_out)
