"""Recordings of espeak-ng, made a word at a time, so that their boundaries are known."""

import io
import subprocess

import numpy as np
import soundfile

from tests.helpers import write
from tests.voices import WORDS

RATE = 22_050


def spoken(word):
    samples = soundfile.read(io.BytesIO(subprocess.check_output(["espeak-ng", "-v", "tr", "--stdout", word])))[0]
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    return samples[loud[0] : loud[-1]]


def record_clips(folder):
    """A folder of clips in three formats, and each one's words with their start and end."""
    random, sounds, truth = np.random.default_rng(0), {}, {}
    for number in range(40):
        parts, words, pause = [np.zeros(RATE // 5)], [], random.integers(6)
        for index, word in enumerate(random.choice(WORDS, 8).tolist()):
            start = sum(map(len, parts)) / RATE
            sound = sounds[word] = sounds[word] if word in sounds else spoken(word)
            parts += [sound, np.zeros(RATE // 4 * (index in (pause, 7)))]
            words.append((word, start, start + len(sound) / RATE))
        samples, name = np.concatenate(parts), f"clip_{number:02d}"
        samples += random.normal(0, 0.001, len(samples))
        stereo = np.column_stack([samples, samples])
        soundfile.write(
            folder / f"{name}.{('wav', 'flac', 'ogg')[number % 3]}", stereo if number % 2 else samples, RATE
        )
        write(folder / f"{name}.txt", " ".join(word for word, *_ in words) + ".")
        truth[name] = words
    return folder, truth
