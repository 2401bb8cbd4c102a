"""The parts of adapting whose right result is known."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch._subclasses import FakeTensorMode

from plbert.adapting.examples import Example, _continuous
from plbert.adapting.model import AdaptedModel
from plbert.adapting.prosody import ProsodyStage
from plbert.adapting.sounds import SoundsStage
from plbert.adapting.spectra import (
    BANDS,
    Channel,
    band_power,
    cepstra,
    kokoro_energy,
    power_spectrum,
    without_interference,
)
from plbert.adapting.timing import warp, whole_frames
from plbert.speech.audio import read_audio, resample
from plbert.speech.features import levelled
from plbert.voice.checkpoint import TtsCheckpoint


@given(st.lists(st.floats(-5, 80), min_size=1, max_size=30), st.integers(30, 60))
def test_every_token_gets_a_frame_and_none_is_lost(ends, total):
    durations = whole_frames(np.array(ends), total)
    assert len(durations) == len(ends) and durations.min() >= 1 and durations.sum() == total


def test_warping_finds_a_known_shift():
    spoken = torch.randn(200, 13, generator=torch.Generator().manual_seed(0))
    truth = np.interp(np.arange(200), [0, 50, 150, 199], [0, 60, 140, 199]).round().astype(int)
    assert np.abs(warp(spoken[truth], spoken) - truth).mean() < 0.1


def test_pitch_runs_on_through_a_consonant_but_not_through_a_pause():
    pitch = np.array([100, 0, 0, 0, 140, *[0] * 30, 200.0])
    filled = _continuous(pitch, torch.ones(len(pitch), dtype=torch.bool))
    assert filled[:5].tolist() == [100, 110, 120, 130, 140] and not filled[7:33].any()


def test_silence_has_the_energy_that_kokoro_gives_it():
    assert kokoro_energy(power_spectrum(torch.zeros(6000))).tolist() == pytest.approx([-9.3] * 20, abs=0.1)


def test_noise_echo_and_a_narrow_band_are_told_from_the_voice(recorded):
    def spectrum(samples):
        return power_spectrum(torch.from_numpy(levelled(samples)))

    def channel(power):
        return Channel.of(band_power(power))

    def gap(power):
        """From the clean speech, where a loss would count it."""
        interference = channel(power).interference(band_power(power))
        floor, cleaned = interference + 0.1, band_power(without_interference(power, interference))
        wanted = band_power(clean) * cleaned.sum() / band_power(clean).sum()
        return ((cleaned + floor) / (wanted + floor)).log().abs().mean(), (
            (band_power(power) + 0.1) / (wanted + 0.1)
        ).log().abs().mean()

    samples, random = read_audio(recorded[0] / "clip_00.wav"), np.random.default_rng(0)
    clean = spectrum(samples)
    noisy = spectrum(samples + random.normal(0, samples.std() / 10, len(samples)))
    room = np.r_[1, 0.02 * random.normal(size=9600) * 10 ** (-3 * np.arange(9600) / 9600)]
    echoing = spectrum(np.convolve(samples, room)[: len(samples)])
    assert (
        channel(noisy).signal_to_noise == pytest.approx(22, abs=3)
        and channel(echoing).reverberation.share > 4 * channel(clean).reverberation.share
    )
    for power in (noisy, echoing):
        counted, raw = gap(power)
        assert counted < 0.7 * raw
    narrow = spectrum(resample(resample(samples, 24_000, 8000), 8000, 24_000))
    assert channel(narrow).heard_bands[:30].all() and not channel(narrow).heard_bands[40:].any()


@pytest.mark.parametrize("kind", [ProsodyStage, SoundsStage])
def test_a_step_keeps_every_tensor_on_the_models_device(small_kokoro, kind, monkeypatch):
    """Under FakeTensorMode, mixing a CPU tensor into one on the device `meta` raises, as it would on a GPU."""
    tokens, fine = torch.arange(10), torch.ones(80)
    example = Example(
        "a", "", 0, tokens, torch.ones(10, 64).half(), torch.ones(10, 16), 3, tokens, tokens // 3, tokens, 100 * fine,
        fine, *[fine.expand(BANDS, -1)] * 2, torch.ones(BANDS, dtype=torch.bool), torch.full((10,), 4),
    )  # fmt: skip
    frames = torch.arange(10).repeat_interleave(4)
    monkeypatch.setattr(f"{kind.__module__}.token_of_frame", lambda _: frames)  # it reads values, on the host
    cepstra(band_power(power_spectrum(torch.ones(6000))))  # so that no fake tensor is cached
    model = AdaptedModel(TtsCheckpoint.read(small_kokoro).synthesiser(), torch.zeros(1, 256), torch.zeros(128, 16)).to(
        "meta"
    )
    stage = kind(model.requires_grad_(), [example] * 4)
    with FakeTensorMode(allow_non_fake_inputs=True):
        loss = stage.loss(np.random.default_rng(0))
        assert loss.device.type == "meta"
        with pytest.raises(RuntimeError, match="device"):
            model.states(example)
