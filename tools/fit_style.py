"""Fits the built-in style, which lets `plbert say` speak without any of Kokoro's style files.

    python tools/fit_style.py LJSPEECH_FOLDER configs/ljspeech_style.txt

It starts from zeros, and tunes nothing but the style's 256 numbers, with the losses of `plbert adapt`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from plbert.adapting.judging import prosody_figures, spoken
from plbert.adapting.loop import tune
from plbert.adapting.model import AdaptedModel
from plbert.adapting.preparing import prepare_clips
from plbert.adapting.prosody import ProsodicStyleStage
from plbert.adapting.sounds import AcousticStyleStage
from plbert.adapting.timing import SpectrumGuess, with_durations
from plbert.api.phonemize import open_pipeline
from plbert.runtime.kokoro import STYLE_SIZE
from plbert.runtime.styles import for_every_length
from plbert.speech.clips import Skipped
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.voice.encoders import open_voice

_SECONDS, _PROSODY_STEPS, _SOUND_STEPS = 360, 80, 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    voice = open_voice("kokoro")
    pipeline, _ = open_pipeline("en", None, None, None, None, None)
    clips = prepare_clips(
        prepare_recordings(Source(options.recordings), pipeline), voice.encoder, pipeline, _SECONDS, Skipped()
    )
    model = AdaptedModel.starting_from(voice, for_every_length(np.zeros(STYLE_SIZE)), 1)
    guess = SpectrumGuess.of(model, clips.first_sentences, spoken(model, clips.first_sentences, "a style of zeros"))
    training = [with_durations(example, model, guess) for example in clips.training]
    held_out = [with_durations(example, model, guess) for example in clips.held_out]
    print("zeros:", prosody_figures(model, held_out))
    with tempfile.TemporaryDirectory() as folder:
        for stage, steps in ((ProsodicStyleStage, _PROSODY_STEPS), (AcousticStyleStage, _SOUND_STEPS)):
            tune(stage(model, training), steps, 0, Path(folder, stage.name))
    print("fitted:", prosody_figures(model, held_out))
    header = (
        "A style for Kokoro, fitted to the public-domain LJ Speech recordings (Ito and Johnson) by tools/fit_style.py."
    )
    np.savetxt(options.out, model.styles.numpy().reshape(-1, 16), "%.4f", header=header)


if __name__ == "__main__":
    main()
