"""A small voice under the real kokoro-onnx and sherpa-onnx, through the program in its model card."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import onnx
import pytest
import sherpa_onnx
import soundfile
import torch

import plbert
from plbert.core.errors import InputError, PlbertError
from plbert.exports import runtimes
from plbert.exports.graph_check import spectral_distance
from plbert.voice.for_runtime import network_of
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
def test_the_cards_program_says_what_our_runtime_does_without_torch(tuned, runtime):
    said = cli("export", "--run", "voices/tr", "--to", runtime, "--weights", tuned["weights"], "--style", "file.pt")
    folder = Path(f"voices/tr-{runtime}")
    assert "its durations agree" in said.stdout and plbert.verify(folder)["ok"]
    program = re.search(r"```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.DOTALL)[1]
    write(folder / "speak.py", program + "assert 'torch' not in sys.modules\n")
    subprocess.run([sys.executable, folder / "speak.py", TEXT, "new.wav"], check=True)
    assert subprocess.run([sys.executable, folder / "speak.py", TEXT, "new.wav"], capture_output=True).returncode
    voice, theirs = plbert.load_voice(folder), torch.from_numpy(soundfile.read("new.wav", dtype="float32")[0])
    pieces = plbert.phonemize(TEXT, run=folder, for_speech=True)
    ours = torch.cat([torch.from_numpy(voice.session(piece.ids, voice.folder.styles["file"])[0]) for piece in pieces])
    assert len(theirs) == len(ours) and spectral_distance(ours, theirs) < 0.5
    assert plbert.say(TEXT, folder)["fine_tuned"]
    with pytest.raises(InputError, match="Name the voice that it was made from"):
        plbert.export(folder)


def test_kokoro_onnx_and_plbert_each_keep_their_own_espeak_ng():
    program = (
        "from kokoro_onnx.tokenizer import Tokenizer; Tokenizer().phonemize('Hello.'); import plbert; "
        "print(plbert.phonemize('Hola.', 'es')[0].phonemes); Tokenizer().phonemize('Hello.')"
    )
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program], encoding="utf-8")
    assert printed.strip() == plbert.phonemize("Hola.", "es")[0].phonemes


def test_the_voice_is_stored_in_8_bits_unless_16_are_asked_for(tuned):
    def stored_types(out, **options):
        plbert.export("voices/tr", to="kokoro-onnx", out=out, **options, **tuned)
        return {tensor.data_type for tensor in onnx.load(f"{out}/model.onnx").graph.initializer}

    assert stored_types("small") - stored_types("large", small=False) == {onnx.TensorProto.INT8}


def test_sherpa_onnx_speaks_plain_text_with_the_lexicon_and_the_card_gives_its_coverage(tuned):
    plbert.export("voices/tr", to="sherpa-onnx", out="out", **tuned)
    files = [f"out/{name}" for name in ("model.onnx", "voices.bin", "tokens.txt")]
    kokoro = sherpa_onnx.OfflineTtsKokoroModelConfig(*files, lexicon="out/lexicon.txt")
    tts = sherpa_onnx.OfflineTts(sherpa_onnx.OfflineTtsConfig(sherpa_onnx.OfflineTtsModelConfig(kokoro=kokoro)))
    lengths = [
        len(tts.generate(text).samples)
        for text in ("Bir.", "Bir büyük.", "Bir büyük İstanbul.", "Bir büyük İstanbul 25.")
    ]
    assert lengths == sorted(set(lengths)) and re.search(r"cover \d+\.\d%", Path("out/README.md").read_text("utf-8"))
    shutil.rmtree("data")
    assert (
        "plbert build-map --lang tr"
        in plbert.export("voices/tr", to="sherpa-onnx", out="bare", **tuned)["instructions"][1]
    )


def test_another_speakers_shipped_voice_is_not_replaced(tuned):
    for _ in range(2):
        plbert.export("voices/tr", to="kokoro-onnx", **tuned)
    torch.save(torch.zeros(510, 1, 256), "file.pt")
    with pytest.raises(InputError, match="would be lost"):
        plbert.export("voices/tr", to="kokoro-onnx", **tuned)


def test_a_graph_that_differs_from_the_voice_is_discarded(tuned, monkeypatch):
    def louder(voice):
        decoder = voice.checkpoint.parts["decoder"]
        changed = decoder | {"generator.conv_post.bias": decoder["generator.conv_post.bias"] + 0.3}
        return network_of(replace(voice, checkpoint=voice.checkpoint.with_parts(decoder=changed)))

    monkeypatch.setattr(runtimes, "network_of", louder)
    with pytest.raises(PlbertError, match="spectra are off"):
        plbert.export("voices/tr", to="kokoro-onnx", **tuned)
    with pytest.raises(InputError, match="needs its own style"):
        plbert.export("voices/tr", to="kokoro-onnx", weights=tuned["weights"])
    assert [path.name for path in Path("voices").iterdir()] == ["tr"]
