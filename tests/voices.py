"""Small stand-ins for trained voices and for recordings. Their encoders are real ALBERTs, untrained."""

import io
import json
import warnings

import numpy as np
import soundfile
import torch
import transformers
from praatio import textgrid
from torch import nn
from transformers import AlbertConfig, AlbertModel

from plbert.branch.loader import kmodel_class
from plbert.text.spelling import kokoro_table
from tests.helpers import ROOT, SENTENCES, rows, write

WORDS = sorted({word.strip(".,?") for sentence in SENTENCES for word in sentence.split() if word.islower()})


def kokoro_model(hidden=128, small=True):
    """An untrained `KModel` of the `kokoro` package, and its config, whose vocabulary has no id 0, as published.

    The package fixes the decoder's widths, so a small one is put together from the package's own blocks.
    """
    encoder = {
        "hidden_size": hidden,
        "num_attention_heads": hidden // 64,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
    }
    vocabulary = {symbol: index for symbol, index in kokoro_table().ids.items() if index and len(symbol) == 1}
    config = json.loads((ROOT / "configs/kokoro.json").read_bytes()) | {
        "n_token": 178,
        "plbert": encoder,
        "vocab": vocabulary,
    }
    if small:
        config["hidden_dim"] = config["istftnet"]["upsample_initial_channel"] = 16
    torch.manual_seed(0)
    with warnings.catch_warnings(action="ignore"):
        model = kmodel_class()("hexgrad/Kokoro-82M", config, _no_weights())
        if small:
            block = type(model.decoder.encode)
            model.decoder.encode = block(18, 24, 128)
            model.decoder.decode = nn.ModuleList(
                [*(block(34, 24, 128) for _ in range(3)), block(34, 16, 128, upsample=True)]
            )
            model.decoder.asr_res = nn.Sequential(nn.utils.weight_norm(nn.Conv1d(16, 8, 1)))
    model.predictor.duration_proj.linear_layer.bias.data.fill_(-4)  # a frame a symbol, so that it speaks quickly
    model.decoder.generator.conv_post.bias.data[:11] = -4  # and not too loudly
    return model.eval(), config


def _no_weights():
    content = io.BytesIO()
    torch.save({}, content)
    content.seek(0)
    return content


def save_kokoro(file, hidden=128, small=True):
    """In the published layout, beside its config."""
    model, config = kokoro_model(hidden, small)
    for weight in (
        () if small else model.decoder.parameters()
    ):  # one row repeated is saved as one row, which spares 200 MB
        weight.data = weight.data[:1].clone().expand_as(weight)
    file = write(file, b"")
    torch.save({name: nn.DataParallel(part).state_dict() for name, part in model.named_children()}, file)
    write(file.with_name("config.json"), json.dumps(config))
    return file


def save_voice(name, hidden=128, net=True, **others):
    """In StyleTTS2's form, or without `net` in Kokoro's. No config lies beside it, so its encoder has 12 layers."""
    torch.manual_seed(3)
    shape = AlbertConfig(vocab_size=178, hidden_size=hidden, num_attention_heads=hidden // 64, intermediate_size=160)
    parts = {"bert": AlbertModel(shape), "bert_encoder": nn.Linear(hidden, 8)}
    parts |= {part: nn.Linear(3, 3) for part in ("predictor", "text_encoder", "decoder")}
    if not net:
        parts = dict(kokoro_model(hidden)[0].named_children()) | {"bert": parts["bert"]}
    saved = {key: nn.DataParallel(part).state_dict() for key, part in parts.items()}
    torch.save({"net": saved, "epoch": 20, **others} if net else saved, write(name, b""))
    return parts


def save_bert(corpus, seed=0, folder="bert", size=32):
    """A real BERT, small and untrained, that knows some words whole and spells the others."""
    letters = sorted({letter for row in rows(corpus) for letter in row.text} - {" "})
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "bir",
        "Bir",
        "şehir",
        *letters,
        *(f"##{x}" for x in letters),
    ]
    transformers.BertTokenizer({piece: i for i, piece in enumerate(pieces)}, do_lower_case=False).save_pretrained(
        folder
    )
    torch.manual_seed(seed)
    shape = {"hidden_size": size, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    return pieces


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
    """A word lasts 50 ms a letter, and a comma is a pause. The audio is a buzz: high for words that begin with b."""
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
            tones = (_buzz((240 if w[0] == "b" else 120) * times) * (a <= times) * (times < b) for a, b, w in words)
            soundfile.write(f"{folder}/{name}.wav", sum(tones) / 2, 8000)
    write(f"{folder}/metadata.csv", "\n".join(listed))


def _buzz(turns):
    return sum(np.sin(2 * np.pi * harmonic * turns) / harmonic for harmonic in range(1, 8)) / 2
