"""A room's late reverberation, estimated from the recording alone, so that it isn't taken for speech.

After Lebart and Habets, the reverberation in a frame is a share of the earlier frames' power, which decays
exponentially. A recording is never quieter than its reverberation, so the estimate is the decay and the share that
follow the quiet frames most closely from below.
"""

from typing import NamedTuple

import numpy as np

_DELAY_SECONDS = 0.05  # earlier reflections count as the speech itself
_RINGING_SECONDS = np.array([0.15, 0.3, 0.5, 0.8, 1.2, 2.0])  # the candidates
_GROUPS = 7  # of bands, whose summed power varies little by chance
_NOISE_QUANTILE, _LOWER_ENVELOPE_QUANTILE = 0.03, 0.1
_LEAST_OVER_NOISE, _RANGE = 30, 1e-3  # reverberation can be seen only after sounds this loud
_SPEECH_GAP = 1.5  # a frame whose log power is this far over the reverberation is speech, however far it is
_LEAST_GAIN = 0.01


class Reverberation(NamedTuple):
    seconds: float  # in which it falls by 60 dB
    share: float  # of a steady sound's power that is left just after the sound has ended

    @classmethod
    def of(cls, bands: np.ndarray, frames_a_second: int) -> "Reverberation":
        """`bands` is the power of a clip: [bands, frames]."""
        power = np.stack([group.sum(axis=0, dtype=np.float64) for group in np.array_split(bands, _GROUPS)])
        noise = np.quantile(power, _NOISE_QUANTILE, axis=1, keepdims=True) + 1e-9 * power.max() + 1e-30
        pasts = _decaying_past(power, _RINGING_SECONDS[:, None], frames_a_second)
        gaps = {cls(0.15, 0.0): np.inf}
        for seconds, past in zip(_RINGING_SECONDS.tolist(), pasts, strict=True):
            is_visible = past > np.maximum(_LEAST_OVER_NOISE * noise, _RANGE * past.max(axis=1, keepdims=True))
            if is_visible.any():
                shares = (power - noise).clip(min=0)[is_visible] / past[is_visible]
                share = float(np.quantile(shares, _LOWER_ENVELOPE_QUANTILE))
                gap = np.log((power + noise) / (share * past + 2 * noise))
                gaps[cls(seconds, share)] = np.abs(gap).clip(max=_SPEECH_GAP).mean()
        return min(gaps, key=gaps.__getitem__)

    def power(self, bands: np.ndarray, frames_a_second: int) -> np.ndarray:
        """The reverberation's power in each of a clip's bands and frames."""
        return (self.share * _decaying_past(bands, np.array(self.seconds), frames_a_second)).astype(bands.dtype)


def speech_gain(power: np.ndarray, interference: np.ndarray, subtracted: float) -> np.ndarray:
    """The share of the power that is left when `subtracted` times the interference is taken away."""
    return np.maximum(1 - subtracted * interference / (power + 1e-20), _LEAST_GAIN)


def _decaying_past(power: np.ndarray, seconds: np.ndarray, frames_a_second: int) -> np.ndarray:
    """For each frame, a mean of the power before it, whose weights fall by 60 dB in `seconds`."""
    decay = 10 ** (-6 / seconds / frames_a_second)
    delay = round(_DELAY_SECONDS * frames_a_second)
    past = np.zeros((power.shape[1], *np.broadcast_shapes(decay.shape, power.shape[:1])))
    for frame in range(delay, len(past)):
        past[frame] = decay * past[frame - 1] + (1 - decay) * power[:, frame - delay]
    return np.moveaxis(past, 0, -1)
