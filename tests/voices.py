"""Small stand-ins for trained voices and for recordings. Their encoders are real ALBERTs, untrained."""

import numpy as np
import soundfile
import torch
from praatio import textgrid
from torch import nn
from transformers import AlbertConfig, AlbertModel

from plbert.formats.kmodel import tensor_names
from tests.helpers import SENTENCES, write

WORDS = sorted({word.strip(".,?") for sentence in SENTENCES for word in sentence.split() if word.islower()})


def save_voice(name, hidden=128, net=True, **others):
    """In StyleTTS2's form, or without `net` in Kokoro's."""
    torch.manual_seed(3)
    shape = AlbertConfig(vocab_size=178, hidden_size=hidden, num_attention_heads=hidden // 64, intermediate_size=160)
    parts = {"bert": AlbertModel(shape), "bert_encoder": nn.Linear(hidden, 8)}
    parts |= {part: nn.Linear(3, 3) for part in ("predictor", "text_encoder", "decoder")}
    saved = {key: nn.DataParallel(part).state_dict() for key, part in parts.items()}
    if not net:  # a number stands in for each of Kokoro's tensors
        for part in ("predictor", "text_encoder", "decoder"):
            own = (name.removeprefix(part) for name in sorted(tensor_names()) if name.startswith(f"{part}."))
            saved[part] = {f"module{name}": torch.zeros(1) for name in own}
    torch.save({"net": saved, "epoch": 20, **others} if net else saved, write(name, b""))
    return parts


def with_newer_names(tensors):
    """As Kokoro's fine-tuning recipe saves weight norm."""
    newer = "parametrizations.weight.original"
    return {
        name.replace("weight_g", f"{newer}0").replace("weight_v", f"{newer}1"): own for name, own in tensors.items()
    }


def save_grid(path, words, unknown=(), form="long_textgrid"):
    """`words` are (start, end, text)."""
    grid = textgrid.Textgrid()
    phones = [(start, end, "spn" if text in unknown else "a") for start, end, text in words]
    for name, entries in (("words", words), ("phones", phones)):
        grid.addTier(textgrid.IntervalTier(name, entries, 0, words[-1][1] + 0.1))
    grid.save(str(write(path, b"")), form, includeBlankSpaces=True)


def save_recordings(folder, count=24, audio=False):
    """A word lasts 50 ms a letter, and a comma is a pause. The audio is a tone: high for words that begin with b."""
    random, listed = np.random.default_rng(0), []
    for number in range(count):
        words, comma, at = [], int(random.integers(4)), 0.1
        for index, word in enumerate(random.choice(WORDS, 6).tolist()):
            words.append((at, at := round(at + 0.05 * len(word), 2), word))
            at = round(at + 0.2 * (index == comma), 2)
        name = f"clip_{number:04d}"
        save_grid(f"{folder}/{name}.TextGrid", words)
        listed.append(f"{name}|{' '.join(word + ',' * (i == comma) for i, (*_, word) in enumerate(words))}.")
        if audio:
            times = np.arange(int(8000 * (at + 0.1))) / 8000
            tones = (
                np.sin(2 * np.pi * (240 if w[0] == "b" else 120) * times) * (a <= times) * (times < b)
                for a, b, w in words
            )
            soundfile.write(f"{folder}/{name}.wav", sum(tones) / 2, 8000)
    write(f"{folder}/metadata.csv", "\n".join(listed))
