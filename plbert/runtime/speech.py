"""Turns a piece of text into speech: clear even when short, steady in loudness, and with its pause."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from onnxruntime import RunOptions

from plbert.runtime.kokoro import SAMPLE_RATE, SAMPLES_A_FRAME
from plbert.runtime.session import Session
from plbert.text.passages import SHORT_SYMBOLS, Piece
from plbert.text.spelling import kokoro_table

# Kokoro normalises over time, and garbles an utterance that is mostly its silent ends. So a short one is spoken
# before these sounds, which every language has, and is cut off in the pause between them.
_CARRIER = "tˈana melˈina sˈoma nalˈeta."
_SOUND_LEAD, _CUT_FRAMES = 3, 5  # frames by which a sound comes before its id, and in which the pause is looked for
_SPEECH_DECIBELS, _PEAK, _MOST_GAIN = -19, 0.89, 10
_DITHER = 5e-5  # 86 dB under full scale, which nobody hears
_BLOCK = SAMPLE_RATE // 200
_SILENT_SHARE, _LOUD_SHARE = 1e-4, 1e-2  # of the loudest blocks' power
_MARGIN_BLOCKS, _LIMITER_BLOCKS = 10, 5


def speak(
    session: Session, piece: Piece, style: np.ndarray, speed: float, options: RunOptions | None = None
) -> np.ndarray:
    pause = np.zeros(round(SAMPLE_RATE * piece.pause.seconds_at(speed)), np.float32)
    if not piece.words:
        return _dithered(pause)
    if len(piece.ids) < SHORT_SYMBOLS:
        samples = _before_carrier(session, piece.ids, style, speed, options)
    else:
        samples, _ = session(piece.ids, style, speed, options)
    return _dithered(np.concatenate([_levelled(_trimmed(samples)), pause]))


def _before_carrier(
    session: Session, ids: list[int], style: np.ndarray, speed: float, options: RunOptions | None
) -> np.ndarray:
    table = kokoro_table()
    ending = table.encode(" " if table.symbols[ids[-2]] in ".!?…" else ". ")
    reply = [*ids[:-1], *ending]
    samples, durations = session([*reply, *table.encode(_CARRIER), 0], style, speed, options)
    end = max(int(durations[: len(reply)].sum()) - _SOUND_LEAD, _CUT_FRAMES)
    power = np.square(samples[: end * SAMPLES_A_FRAME]).reshape(end, -1).mean(axis=1)
    quietest = end - _CUT_FRAMES + int(power[-_CUT_FRAMES:].argmin())
    return samples[: (quietest + 1) * SAMPLES_A_FRAME]


def _trimmed(samples: np.ndarray) -> np.ndarray:
    """Without the silence at its ends, as blocks: [blocks, samples]."""
    blocks = samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    power = np.square(blocks).mean(axis=1)
    sounding = np.flatnonzero(power >= _SILENT_SHARE * np.quantile(power, 0.95))
    return blocks[max(0, sounding[0] - _MARGIN_BLOCKS) : sounding[-1] + _MARGIN_BLOCKS + 1]


def _levelled(blocks: np.ndarray) -> np.ndarray:
    """The gain dips smoothly around any peak that would pass the limit, and fades in and out."""
    power = np.square(blocks).mean(axis=1)
    speech_power = power[power >= _LOUD_SHARE * np.quantile(power, 0.95)].mean()
    gain = min(_MOST_GAIN, 10 ** (_SPEECH_DECIBELS / 20) / np.sqrt(speech_power + 1e-12))
    allowed = np.minimum(gain, _PEAK / (np.abs(blocks).max(axis=1) + 1e-9))
    lowest = _around(allowed, _LIMITER_BLOCKS + 1).min(axis=1)
    gains = _around(lowest, _LIMITER_BLOCKS).mean(axis=1)
    gains[[0, -1]] = 0
    return (blocks.ravel() * np.interp(np.arange(blocks.size) / _BLOCK - 0.5, np.arange(len(gains)), gains)).astype(
        "f4"
    )


def _dithered(samples: np.ndarray) -> np.ndarray:
    """No recording has exact zeros, and models that listen to speech are misled by them."""
    return samples + _DITHER * np.random.default_rng(0).standard_normal(len(samples), np.float32)


def _around(values: np.ndarray, reach: int) -> np.ndarray:
    return sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
