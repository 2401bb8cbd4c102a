"""Reads audio of any usual format, through FFmpeg's libraries, as mono samples at the rate that voices use."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np

from plbert.core.errors import InputError

SAMPLE_RATE = 24_000
_SUFFIXES = "wav flac mp3 ogg oga opus m4a aac aif aiff wma caf sph amr webm mp4 mkv mov"
AUDIO_SUFFIXES = tuple(f".{suffix}" for suffix in _SUFFIXES.split())
# A file may name other files or addresses, as a playlist does. Only the file itself is read.
_OPTIONS = {"format_whitelist": "wav,w64,flac,mp3,ogg,mov,aac,aiff,asf,caf,nistsphere,amr,matroska"}
# Before version 19, PyAV refuses a file whose tags are not UTF-8, unless it is told to ignore that.
_TAG_OPTIONS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
_FEW_PACKETS, _MOST_BAD_SHARE = 3, 0.02
_LEAST_ENERGY_IN_A_MIX = 0.8  # as a share of the channels' mean; below it, they cancel or some are silent

Span = tuple[float, float]  # a start and an end, in seconds


class UnreadableAudioError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"Can't read {path}: it is damaged, or holds no audio.")


def is_longer_than(path: Path, seconds: float) -> bool:
    """Counts packets without decoding them, since the length in an MP3's header may be a guess."""
    try:
        with _open(path) as container:
            counted = 0.0
            for packet in container.demux(audio=0):
                counted += float((packet.duration or 0) * (packet.time_base or 0))
                if counted > seconds:
                    return True
    except (av.FFmpegError, IndexError) as error:
        raise UnreadableAudioError(path) from error
    return False


def read_audio(path: Path) -> np.ndarray:
    blocks = list(_blocks(path))
    if not blocks:
        raise UnreadableAudioError(path)
    return _mono(np.concatenate(blocks, axis=1))


def read_blocks(path: Path) -> Iterator[np.ndarray]:
    """A second at a time."""
    yield np.zeros(0, np.float32)
    yield from map(_mono, _blocks(path))


def read_spans(path: Path, spans: Sequence[Span]) -> Iterator[np.ndarray]:
    """The samples of each span, which must be in the order of their starts. Memory holds one span at a time.

    The file is decoded from its start, because seeking is not exact in every format.
    """
    blocks = _blocks(path)
    held: list[np.ndarray] = []
    held_from = held_to = 0
    for span in spans:
        start, end = (round(seconds * SAMPLE_RATE) for seconds in span)
        for block in blocks if held_to < end else ():
            held.append(block)
            held_to += block.shape[1]
            while held and held_from + held[0].shape[1] <= start:
                held_from += held.pop(0).shape[1]
            if held_to >= end:
                break
        yield _mono(np.concatenate(held, axis=1)[:, start - held_from : end - held_from]) if held else np.zeros(0, "f")


def resample(samples: np.ndarray, rate: int, new_rate: int) -> np.ndarray:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None], np.float32), "fltp", "mono")
    frame.sample_rate = rate
    resampler = av.AudioResampler("fltp", rate=new_rate)
    frames = [*resampler.resample(frame), *resampler.resample(None)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def _open(path: Path) -> av.container.InputContainer:
    return av.open(str(path.absolute()), container_options=_OPTIONS, **_TAG_OPTIONS)


def _blocks(path: Path) -> Iterator[np.ndarray]:
    """Arrays of [channels, samples]. A few bad packets are passed over, as players do."""
    resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=SAMPLE_RATE)
    good = bad = 0
    try:
        with _open(path) as container:
            for packet in container.demux(audio=0):
                try:
                    frames = packet.decode()
                except av.InvalidDataError:
                    bad += 1
                    continue
                good += 1
                for frame in frames:
                    yield from (block.to_ndarray() for block in resampler.resample(frame))
        yield from (block.to_ndarray() for block in resampler.resample(None))
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise UnreadableAudioError(path) from error
    if bad > max(_FEW_PACKETS, _MOST_BAD_SHARE * good):
        raise UnreadableAudioError(path)


def _mono(channels: np.ndarray) -> np.ndarray:
    channels = np.nan_to_num(channels, posinf=0, neginf=0)
    mix = channels.mean(axis=0)
    energies = np.square(channels).sum(axis=1)
    if np.square(mix).sum() < _LEAST_ENERGY_IN_A_MIX * energies.mean():
        return channels[energies.argmax()]
    return mix
