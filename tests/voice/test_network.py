"""Our forward pass against the `kokoro` package's, and the bridge's use of it."""

from pathlib import Path

import pytest
import torch
from torch import nn

from plbert.core.errors import InputError
from plbert.voice import bridge
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.network.predictor import Predictor
from plbert.voice.network.synthesiser import Prosody
from tests.voices import kokoro_model, with_newer_names

IDS = torch.tensor([[0, 50, 83, 54, 156, 31, 16, 65, 156, 87, 123, 54, 46, 4, 0]])


@pytest.fixture
def model():
    model, _ = kokoro_model()
    model.predictor.duration_proj.linear_layer.bias.data.fill_(-3)
    model.predictor.F0_proj.bias.data.fill_(120)
    for name, tensor in model.named_parameters():  # at their first values, a mistake in these would not show
        if any(part in name for part in (".norm.", "alpha", "gamma", "beta", "weight_g")):
            tensor.data += 0.1 * tensor.data.abs().mean().clamp(min=0.1) * torch.randn_like(tensor)
    return model


def voice_of(model, names=dict):
    torch.save({"net": {name: names(part.state_dict()) for name, part in model.named_children()}}, "voice.pth")
    return TtsCheckpoint.read(Path("voice.pth"))


@pytest.mark.parametrize(("names", "speed"), [(dict, 1), (with_newer_names, 0.7)])
@torch.no_grad()
def test_it_speaks_as_kokoros_own_code_does(model, names, speed, monkeypatch):
    def same_noise(like):
        samples = torch.arange(max(like.shape))
        return (
            torch.sin(1.3 * samples).view([size if size == len(samples) else 1 for size in like.shape]).expand_as(like)
        )

    monkeypatch.setattr(torch, "randn_like", same_noise)
    curves = []
    model.decoder.register_forward_pre_hook(lambda _, inputs: curves.extend(inputs[1:3]))
    style, ours = 0.2 * torch.randn(1, 256), voice_of(model, names).synthesiser()
    wanted, durations = model.forward_with_tokens(IDS, style, speed)
    prosody = ours.prosody(model.bert(IDS), style, speed)
    torch.testing.assert_close(prosody, Prosody(durations, *curves), atol=1e-3, rtol=1e-4)
    # The source's phase adds up any rounding in the pitch, so the decoder gets the very same curves.
    features = ours.features(IDS, Prosody(durations, *curves), style)
    samples = ours.decoder.generator(features, curves[0], style[:, :128])[0]
    assert (samples - wanted).norm() < 0.03 * wanted.norm()


def test_what_it_writes_loads_into_kokoros_own_modules(model):
    voice = voice_of(model)
    voice.with_synthesiser(voice.synthesiser()).write_for_kokoro(Path("again.pth"))
    fresh, _ = kokoro_model()
    for name, part in torch.load("again.pth").items():
        missing, unexpected = nn.DataParallel(getattr(fresh, name)).load_state_dict(part, strict=False)
        assert not unexpected and all(".norm." in key for key in missing)
    torch.testing.assert_close(voice_of(fresh).synthesiser().state_dict(), voice.synthesiser().state_dict())


def test_a_tensor_that_is_missing_or_has_no_place_is_named(model):
    voice = voice_of(model)
    decoder = voice.parts["decoder"]
    for changed in (decoder | {"extra.bias": torch.ones(1)}, {n: t for n, t in decoder.items() if n != "N_conv.bias"}):
        with pytest.raises(InputError, match=r"(extra|N_conv)\.bias"):
            voice.with_parts(decoder=changed).synthesiser()


def test_tuning_the_bridge_brings_the_durations_nearer():
    """A regression that has shrunk towards the mean gives durations that are too even."""
    torch.manual_seed(0)
    predictor = Predictor(hidden=16, style_size=4, blocks=1, longest_duration=50).requires_grad_(False)
    for tensor in predictor.parameters():  # durations that depend much on the text
        tensor.mul_(3)
    right, bias = torch.randn(16, 8) / 3, torch.zeros(16)
    sentences = [(states, states @ right.T) for states in torch.randn(40, 20, 8)]
    shrunk = right * (1 + 0.05 * torch.randn(16, 8)) * 0.98
    with torch.no_grad():
        tuned = bridge._tuned(shrunk, bias, sentences[:30], predictor)
        before, after = (bridge._timing(*layer, sentences[30:], predictor) for layer in ((shrunk, bias), tuned))
    assert 1 - after["durations_r"] < 0.8 * (1 - before["durations_r"])
