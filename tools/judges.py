"""Models that judge speech in the benchmarks. None of them takes part in any loss.

Besides plbert's own packages, they need: pip install --no-deps distillmos xls-r-sqa resemblyzer
"""

import importlib.util
import io
import sys
import types
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers.audio_utils import mel_filter_bank

RATE = 16_000
JUDGING_WHISPER = "openai/whisper-base"  # `adapt` chooses with another size


def for_judges(samples: np.ndarray, rate: int = 24_000) -> np.ndarray:
    """By way of a 16-bit WAV file, as users get it. The predicted quality moves by 0.2 with how silent a pause is."""
    file = io.BytesIO()
    soundfile.write(file, samples, rate, "PCM_16", format="WAV")
    file.seek(0)
    return soxr.resample(soundfile.read(file, dtype="float32")[0], rate, RATE)


@torch.no_grad()
def predicted_quality(clips: Sequence[np.ndarray]) -> np.ndarray:
    """Distill-MOS, from 1 to 5."""
    sys.modules.setdefault("torchaudio", types.ModuleType("torchaudio"))  # only its command line needs it
    import distillmos

    model = distillmos.ConvTransformerSQAModel().eval()
    return np.array([float(model(torch.from_numpy(clip)[None])) for clip in clips])


class SpeakerEncoder(nn.Module):
    """Resemblyzer's weights. Its own package needs an audio library that no longer installs."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(40, 256, 3, batch_first=True)
        self.linear = nn.Linear(256, 256)
        package = importlib.util.find_spec("resemblyzer")
        assert package and package.origin
        saved = torch.load(Path(package.origin).with_name("pretrained.pt"), "cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: saved[name] for name in self.state_dict()})
        self._bands = torch.tensor(mel_filter_bank(201, 40, 0, 8000, RATE, "slaney", "slaney")).float()

    @torch.no_grad()
    def forward(self, clip: np.ndarray) -> Tensor:
        samples = torch.from_numpy(clip * 0.05 / clip.std())
        spectrum = torch.stft(samples, 400, 160, window=torch.hann_window(400), return_complex=True)
        frames = spectrum.abs().square().T @ self._bands  # [frames, bands]
        loudness = frames.sum(1)
        near_speech = F.max_pool1d(loudness[None], 11, 1, 5)[0] > 0.01 * loudness.mean()
        speech = frames[near_speech]
        windows = speech.unfold(0, min(160, len(speech)), 80).transpose(1, 2)
        _, (states, _) = self.lstm(windows)
        return F.normalize(F.normalize(self.linear(states[-1]).relu()).mean(0), dim=0)

    def likeness(self, clips: Sequence[np.ndarray], speaker: Sequence[np.ndarray]) -> np.ndarray:
        """Each clip's cosine with the mean of the speaker's own."""
        centre = F.normalize(torch.stack([self(clip) for clip in speaker]).mean(0), dim=0)
        return np.array([float(self(clip) @ centre) for clip in clips])
