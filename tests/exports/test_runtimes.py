"""A small voice under the real kokoro-onnx and sherpa-onnx, through the program in its model card."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
import soundfile
import torch

import plbert
from plbert.core.errors import InputError, PlbertError
from plbert.exports import voice_graph
from tests.exports.test_fine_tune import fine_tuned
from tests.helpers import cli, write

TEXT = "Su soğuk, değil mi?\n\n25 gemi."


@pytest.fixture
def tuned(kokoro_export):
    """The flags for a fine-tune whose text branch matters, with a style that differs for each length."""
    shutil.copytree(kokoro_export, ".", dirs_exist_ok=True)
    torch.manual_seed(0)
    torch.save(torch.randn(510, 1, 256), "file.pt")
    return {"weights": fine_tuned(Path("voices/tr"), "tuned.pth", projection=0.02), "style": "file.pt"}


@pytest.mark.parametrize("runtime", ["kokoro-onnx", "sherpa-onnx"])
def test_the_cards_program_says_what_say_does_without_torch(tuned, runtime):
    said = cli("export", "--run", "voices/tr", "--to", runtime, "--weights", tuned["weights"], "--style", "file.pt")
    folder = Path(f"voices/tr-{runtime}")
    assert "its durations agree" in said.stdout and plbert.verify(folder)["ok"]
    program = re.search(r"```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.DOTALL)[1]
    write(folder / "speak.py", program + "assert 'torch' not in sys.modules\n")
    subprocess.run([sys.executable, folder / "speak.py", TEXT], check=True)
    plbert.say(TEXT, "voices/tr", "ours.wav", **tuned)
    theirs, ours = (torch.from_numpy(soundfile.read(name, dtype="float32")[0]) for name in ("speech.wav", "ours.wav"))
    assert len(theirs) == len(ours) and voice_graph._spectral_distance(ours, theirs) < 2
    with pytest.raises(InputError, match="Name the voice that it was made from"):
        plbert.export(folder)


def test_kokoro_onnx_and_plbert_each_keep_their_own_espeak_ng():
    program = (
        "from kokoro_onnx.tokenizer import Tokenizer; Tokenizer().phonemize('Hello.'); import plbert; "
        "print(plbert.phonemize('Hola.', 'es')[0].phonemes); Tokenizer().phonemize('Hello.')"
    )
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program], encoding="utf-8")
    assert printed.strip() == plbert.phonemize("Hola.", "es")[0].phonemes


def test_the_small_form_stores_the_voice_in_8_bits_and_passes_the_same_check(tuned, monkeypatch):
    def stored_bytes(small):
        plbert.export("voices/tr", to="kokoro-onnx", out=f"small-{small}", small=small, **tuned)
        graph = onnx.load(f"small-{small}/model.onnx").graph
        constants = [node for node in graph.node if node.op_type == "Constant"]
        return sum(len(node.attribute[0].t.raw_data) for node in constants if "synthesiser." in node.output[0])

    monkeypatch.setattr(voice_graph, "_LEAST_SHRUNK", 500)  # or this voice's tensors would stay as they are
    assert 0 < stored_bytes(small=True) < 0.6 * stored_bytes(small=False)
    with pytest.raises(InputError, match="--small goes with"):
        plbert.export("voices/tr", out="other", small=True)


def test_a_graph_that_differs_from_the_voice_is_discarded(tuned, monkeypatch):
    def silence_a_layer(graph, small):
        tensor = next(tensor for tensor in graph.initializer if tensor.name.endswith("conv_post.weight"))
        tensor.raw_data = bytes(len(tensor.raw_data))

    monkeypatch.setattr(voice_graph, "_shrink", silence_a_layer)
    with pytest.raises(PlbertError, match="spectra are off"):
        plbert.export("voices/tr", to="kokoro-onnx", **tuned)
    with pytest.raises(InputError, match="needs its own style"):
        plbert.export("voices/tr", to="kokoro-onnx", weights=tuned["weights"])
    assert [path.name for path in Path("voices").iterdir()] == ["tr"]
