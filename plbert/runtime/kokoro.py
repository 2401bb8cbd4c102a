"""The numbers of Kokoro's design that its weights don't show."""

import math

import numpy as np

SAMPLE_RATE = 24_000
FFT, HOP = 20, 5
BINS = FFT // 2 + 1
UPSAMPLING = (10, 6)
SAMPLES_A_FEATURE = math.prod(UPSAMPLING) * HOP
SAMPLES_A_FRAME = 2 * SAMPLES_A_FEATURE  # durations are counted in frames
KERNELS, DILATIONS = (3, 7, 11), (1, 3, 5)
LOWEST_VOICED_HERTZ = 10
SINE_AMPLITUDE, VOICED_NOISE = 0.1, 0.003
STYLE_SIZE = 256


def fourier_kernels() -> np.ndarray:
    """Windowed cosines, then sines: [2 * bins, 1, FFT]."""
    angles = 2 * math.pi / FFT * np.arange(BINS)[:, None] * np.arange(FFT)
    waves = np.concatenate([np.cos(angles), -np.sin(angles)]).round(12)
    return (waves * np.hanning(FFT + 1)[:-1])[:, None].astype(np.float32)
