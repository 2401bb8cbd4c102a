"""Fits the built-in style, which lets `plbert say` speak without any of Kokoro's style files.

    python tools/fit_style.py LJSPEECH_FOLDER configs/ljspeech_style.txt

It starts from zeros, and tunes nothing but the style's 256 numbers, with the losses of `plbert adapt`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import nn

from plbert.adapting.job import spectrum_guess
from plbert.adapting.judging import prosody_figures, sentences_to_hear
from plbert.adapting.loop import tune
from plbert.adapting.model import AdaptedModel
from plbert.adapting.preparing import prepare_material
from plbert.adapting.prosody import ProsodyStage
from plbert.adapting.sounds import SoundsStage
from plbert.adapting.timing import with_durations
from plbert.api.phonemize import open_pipeline
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.voice.download import checkpoint_of
from plbert.voice.styles import STYLE_SIZE
from plbert.voice.voice import Voice

_RATE, _SECONDS, _PROSODY_STEPS, _SOUND_STEPS = 1e-2, 360, 80, 60


class ProsodicStyle(ProsodyStage):
    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [([self.model.prosodic_styles], _RATE)]

    def finish(self) -> None:
        """Leaves the predictor as it is."""


class AcousticStyle(SoundsStage):
    def learning_rates(self) -> list[tuple[list[nn.Parameter], float]]:
        return [([self.model.acoustic_styles], _RATE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    voice = Voice.read(checkpoint_of("kokoro"))
    pipeline, _ = open_pipeline("en", None, None, None, None, None)
    material = prepare_material(prepare_recordings(Source(options.recordings), pipeline), voice.encoder(), _SECONDS)
    width = voice.bert_encoder[0].shape[1]
    model = AdaptedModel(voice.synthesiser(), torch.zeros(1, STYLE_SIZE), torch.zeros(width, 0))
    guess = spectrum_guess(model, sentences_to_hear(material.held_out))
    training = [with_durations(example, model, guess) for example in material.training]
    held_out = [with_durations(example, model, guess) for example in material.held_out]
    print("zeros:", prosody_figures(model, held_out))
    with tempfile.TemporaryDirectory() as folder:
        for stage, steps in ((ProsodicStyle, _PROSODY_STEPS), (AcousticStyle, _SOUND_STEPS)):
            tune(stage(model, training), steps, 0, Path(folder, stage.name))
    print("fitted:", prosody_figures(model, held_out))
    header = (
        "A style for Kokoro, fitted to the public-domain LJ Speech recordings (Ito and Johnson) by tools/fit_style.py."
    )
    np.savetxt(options.out, model.styles.numpy().reshape(-1, 16), "%.4f", header=header)


if __name__ == "__main__":
    main()
