"""The graph that is built from the weights says what the torch modules say."""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch

from plbert.core.errors import InputError
from plbert.exports.graph_check import spectral_distance
from plbert.runtime.graph.kokoro import Network
from plbert.runtime.session import Session
from plbert.runtime.styles import for_every_length
from plbert.runtime.weights import Weights, read_tensors
from plbert.voice.encoders import open_voice
from tests.originals import Hostile


@pytest.mark.parametrize("tokens", [3, 40])
@torch.no_grad()
def test_without_noise_the_samples_are_torchs(small_kokoro, tokens, monkeypatch):
    for module in ("runtime.graph.generator", "voice.network.generator"):
        monkeypatch.setattr(f"plbert.{module}.VOICED_NOISE", 0.0)
    content = torch.load(small_kokoro)
    content["predictor"]["module.F0_proj.bias"] += 150  # so that all of it is voiced
    for name, tensor in content["decoder"].items():
        if ".norm." in name or "alpha" in name:
            tensor += 0.3 * torch.rand_like(tensor)
        if "noise_convs" in name and "weight" in name:  # the source's phases jump by 2π with any rounding error
            tensor[:, 11:] = 0
    torch.save(content, "kokoro.pth")
    Path("config.json").write_bytes(small_kokoro.with_name("config.json").read_bytes())
    voice, ids, style = open_voice("kokoro.pth"), torch.randint(1, 170, (1, tokens)), 0.1 * torch.randn(1, 256)
    wanted, prosody = voice.checkpoint.synthesiser()(ids, voice.encoder.model(ids, torch.ones_like(ids)), style, 0.5)
    session = Session.of(Network(Weights.read(Path("kokoro.pth")), voice.encoder.encoder.shape))
    samples, durations = session(ids[0].tolist(), for_every_length(style.numpy()), 0.5)
    assert durations.tolist() == prosody.durations.tolist()
    assert spectral_distance(wanted[0], torch.from_numpy(samples)) < 0.1


def test_tensors_are_read_without_torch_whatever_their_layout():
    whole = torch.arange(24.0).reshape(4, 6)
    torch.save({"half": whole.half(), "part": whole[1:3, ::2].T}, "file.pt")
    read = read_tensors(Path("file.pt"))
    assert np.array_equal(read["half"](), whole) and np.array_equal(read["part"](), whole[1:3, ::2].T)


def test_a_hostile_file_runs_nothing():
    with zipfile.ZipFile("bad.pth", "w") as archive:
        archive.writestr("bad/data.pkl", pickle.dumps(Hostile()))
    with pytest.raises(InputError, match="holds more than tensors"):
        read_tensors(Path("bad.pth"))
    assert not Path("ran").exists()
