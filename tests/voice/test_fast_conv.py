import pytest
import torch
from torch import nn

from plbert.voice.network.fast_conv import FastConv1d

ROUNDING = {"atol": 2e-3, "rtol": 0}


@pytest.mark.parametrize("time", [1, 22, 131])
@pytest.mark.parametrize(("kernel", "dilation"), [(3, 3), (7, 1), (7, 5), (11, 1), (11, 3)])
def test_it_gives_the_outputs_and_gradients_of_a_convolution(kernel, dilation, time):
    torch.manual_seed(0)
    conv = FastConv1d(6, kernel, dilation).requires_grad_(False)
    x = torch.randn(1, 6, time, requires_grad=True)
    gradient = torch.randn(1, 6, time)
    ours, plain = conv(x), nn.Conv1d.forward(conv, x)
    assert not torch.equal(ours, plain), "the plain convolution ran"
    torch.testing.assert_close(ours, plain, **ROUNDING)
    torch.testing.assert_close(
        torch.autograd.grad(ours, x, gradient), torch.autograd.grad(plain, x, gradient), **ROUNDING
    )


@torch.no_grad()
def test_it_follows_weights_that_are_loaded_later():
    conv, other, x = FastConv1d(4, 7), FastConv1d(4, 7), torch.randn(1, 4, 50)
    conv(x)
    conv.load_state_dict(other.state_dict())
    torch.testing.assert_close(conv(x), other(x))


def test_its_weights_can_still_learn():
    conv = FastConv1d(4, 7)
    conv(torch.randn(1, 4, 50)).sum().backward()
    assert conv.weight.grad.abs().sum() > 0
