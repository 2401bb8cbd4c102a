"""Writes speech in the usual audio formats, through FFmpeg's libraries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import av
import numpy as np

from plbert.runtime.kokoro import SAMPLE_RATE

_BITS_A_SECOND = 64_000


class Format(NamedTuple):
    container: str
    codec: str
    media_type: str


FORMATS = {
    "wav": Format("wav", "pcm_s16le", "audio/wav"),
    "mp3": Format("mp3", "libmp3lame", "audio/mpeg"),
    "opus": Format("ogg", "libopus", "audio/ogg"),
    "flac": Format("flac", "flac", "audio/flac"),
    "m4a": Format("ipod", "aac", "audio/mp4"),
    "aac": Format("adts", "aac", "audio/aac"),
    "pcm": Format("s16le", "pcm_s16le", "audio/pcm"),
}


def as_integers(samples: np.ndarray) -> np.ndarray:
    return (samples.clip(-1, 1) * 32767).round().astype("<i2")


@contextmanager
def encoder(file: Any, name: str) -> Iterator[Callable[[np.ndarray], None]]:
    """Yields a function that takes samples. A file that can seek also gets the length of the audio."""
    kind = FORMATS[name]
    options = {"flush_packets": "1"} | ({"page_duration": "100000"} if kind.container == "ogg" else {})
    with av.open(file, "w", kind.container, options=options) as container:
        stream: Any = container.add_stream(kind.codec, SAMPLE_RATE, layout="mono")
        stream.bit_rate = _BITS_A_SECOND

        def write(samples: np.ndarray) -> None:
            if len(samples):
                frame = av.AudioFrame.from_ndarray(as_integers(samples)[None], "s16", "mono")
                frame.sample_rate = SAMPLE_RATE
                container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode(None))
