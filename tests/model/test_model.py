import subprocess
import sys

import pytest
import torch
from transformers import AlbertConfig, AlbertModel

from plbert.config import Shape
from plbert.model.encoder import Encoder, fused_attention, plain_attention
from plbert.model.heads import PLBert
from plbert.model.initialize import initialize
from plbert.original.albert import albert_name, albert_settings, albert_weights

SHAPE = Shape(hidden=64, heads=4, ffn=96, layers=3)


@pytest.fixture
def encoder():
    torch.manual_seed(0)
    encoder = Encoder(SHAPE, 178)
    for parameter in encoder.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return encoder


@pytest.mark.parametrize("attention", [plain_attention, fused_attention])
def test_outputs_and_gradients_equal_albert_models(encoder, attention, monkeypatch):
    monkeypatch.setattr("plbert.model.encoder.plain_attention", attention)
    albert = AlbertModel(AlbertConfig(**albert_settings(SHAPE, 178)))
    albert.load_state_dict(albert_weights(encoder), strict=True)
    mask = (torch.arange(512) < torch.tensor([512, 77, 3])[:, None]).long()
    ids = torch.randint(1, 178, mask.shape)
    ours, theirs = encoder(ids, mask)[mask > 0], albert(ids, attention_mask=mask).last_hidden_state[mask > 0]
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    direction = torch.randn_like(ours) / len(ours)
    for states in (ours, theirs):
        (states * direction).sum().backward()
    for name, parameter in encoder.named_parameters():
        torch.testing.assert_close(parameter.grad, albert.get_parameter(albert_name(name)).grad, atol=1e-5, rtol=1e-3)


def test_packed_utterances_come_out_as_they_do_alone(encoder):
    ids = torch.randint(178, (1, 30))
    utterances = torch.tensor([[1] * 12 + [2] * 15 + [0] * 3])
    packed = encoder(ids, utterances, torch.tensor([[*range(12), *range(15), 0, 0, 0]]))
    for span in (slice(0, 12), slice(12, 27)):
        torch.testing.assert_close(packed[:, span], encoder(ids[:, span], utterances[:, span]), atol=1e-4, rtol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_16_bits_stay_close(encoder, dtype):
    ids, mask = torch.randint(178, (2, 40)), (torch.arange(40) < 30).expand(2, -1)
    assert (encoder(ids, mask, dtype=dtype) - encoder(ids, mask)).abs().mean() < 0.05


def test_the_locality_bias_looks_at_the_neighbours():
    model = PLBert(Shape(hidden=256, heads=4, ffn=64, layers=1), 178, heads={})
    initialize(model, seed=0)
    encoder, ids = model.encoder, torch.randint(178, (200,), generator=torch.Generator().manual_seed(0))
    x = encoder.projection(encoder.embedding_norm(encoder.symbols(ids) + encoder.positions.weight[:200]))
    query, key = (part(x).view(200, 4, 64).transpose(0, 1) for part in (encoder.query, encoder.key))
    offsets = (query @ key.mT).argmax(-1) - torch.arange(200)
    assert offsets.mode().values.tolist() == [1, -1, 3, -3]


def test_training_imports_without_espeak_or_datasets():
    code = "import sys; sys.modules.update(datasets=None, phonemizer=None); import plbert.api.train"
    subprocess.run([sys.executable, "-c", code], check=True)
