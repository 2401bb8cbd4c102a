import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
import torch.nn.functional as F
import yaml

import plbert
from plbert.api.demo import SAMPLE
from plbert.branch.loader import kmodel_class
from plbert.config import Shape
from plbert.core.errors import InputError
from plbert.model.encoder import Encoder
from plbert.model.widening import widen, wider_shape
from plbert.voice.checkpoint import TtsCheckpoint
from tests.helpers import SENTENCES, cli, plain_corpus, write
from tests.voices import save_voice, with_newer_names

CONFIG = {
    "batch_size": 2,
    "data_params": {"train_data": "Data/train_list.txt", "val_data": "Data/val_list.txt", "min_length": 50},
    "model_params": {"n_token": 178, "decoder": {"type": "istftnet"}},
}


pytestmark = pytest.mark.usefixtures("downloaded")


def test_widening_keeps_the_states_and_the_copies_train_apart():
    torch.manual_seed(0)
    narrow, ids = Encoder(Shape(hidden=16, heads=2, ffn=24, layers=3), 9), torch.randint(9, (2, 30))
    wide = widen(narrow, wider_shape(narrow.shape, 48, 40))
    torch.testing.assert_close(wide(ids, ids * 0), narrow(ids, ids * 0).repeat(1, 1, 3), atol=1e-4, rtol=0)
    # The loss treats all copies alike, so only the widening can have set them apart.
    wide(ids, ids * 0).view(2, 30, 3, 16).mean(2).sin().sum().backward()
    for layer in (wide.query, wide.value, wide.projection):
        first, second, _ = layer.weight.grad.chunk(3)
        assert (first - second).norm() > 0.01 * first.norm()
    assert wide.ffn_out.weight.grad[:, 24:].abs().min() > 0


def predictors_input(path, ids):
    voice = TtsCheckpoint.read(Path(path))
    return F.linear(voice.encoder().encoder(ids[None], torch.ones_like(ids)[None]), *voice.bert_encoder)[0]


def test_the_bridge_gives_the_voices_layers_what_they_know(run):
    save_voice("voice.pth")
    bridged = plbert.export(out="bridged", tts_checkpoint="voice.pth", text_model="none")
    swapped = plbert.export(out="swapped", tts_checkpoint="voice.pth", bridge=False, text_model="none")
    ids = plbert.load(run).encode(" ".join(SENTENCES[:2])).ids
    wanted = predictors_input("voice.pth", ids)
    errors = [(predictors_input(each["tts_checkpoint"], ids) - wanted).square().mean() for each in (bridged, swapped)]
    assert errors[0] < 0.9 * wanted.var(0).mean() < errors[1]
    assert bridged["bridge"]["bridged"] > 0.1 > bridged["bridge"]["swapped"] and swapped["bridge"] is None
    assert plbert.verify("bridged")["ok"] and plbert.load("bridged").model.shape.hidden == 128
    assert plbert.train(run="wide", config="tiny", steps=2, init_from="bridged")["finished"]


def test_without_text_it_swaps_and_says_so(run, capsys):
    save_voice("voice.pth")
    plbert.export(out="plain")
    Path("data").rename("elsewhere")
    assert plbert.export("plain", out="out", tts_checkpoint="voice.pth")["bridge"] is None
    assert "only swapped in" in capsys.readouterr().err
    assert plbert.export("plain", out="out", tts_checkpoint="voice.pth", data="elsewhere/tr")["bridge"]


def test_a_saved_scheduler_is_left_out_and_the_tensors_are_read(run):
    optimizer = torch.optim.AdamW(torch.nn.Linear(2, 2).parameters())
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.1, 10)
    save_voice("voice.pth", 64, optimizer=[("bert", {"anneal_func": scheduler._annealing_cos, "step": scheduler.step})])
    with pytest.raises(Exception, match="getattr"):
        torch.load("voice.pth", weights_only=True)
    patched = torch.load(plbert.export(out="out", tts_checkpoint="voice.pth")["tts_checkpoint"], weights_only=True)
    assert patched["optimizer"] == [("bert", {"anneal_func": None, "step": None})] and patched["epoch"] == 20


@pytest.fixture
def kokoro_run():
    plain_corpus("tr", SAMPLE, workers=1, symbols="kokoro")
    plbert.train(config="tiny", steps=2)


@pytest.mark.parametrize("net", [False, True])
def test_the_real_kmodel_receives_every_tensor(kokoro_run, real_kokoro, net):
    """With `net`, the voice is as the fine-tuning recipe saves it."""
    parts = torch.load(real_kokoro)
    torch.save({"net": {name: with_newer_names(part) for name, part in parts.items()}} if net else parts, "voice.pth")
    shutil.copy(real_kokoro.with_name("config.json"), ".")
    assert plbert.verify("voice.pth")["ok"] != net

    result = plbert.export(to="kokoro", out="out", tts_checkpoint="voice.pth", text_model="none", bridge=False)
    model, ours = kmodel_class()("hexgrad/Kokoro-82M", "out/config.json", "out/kokoro.pth"), plbert.load("out")
    saved = torch.load("out/kokoro.pth")
    arrived = {name: torch.nn.DataParallel(part).state_dict() for name, part in model.named_children()}
    torch.testing.assert_close(arrived, saved, atol=0, rtol=0)
    torch.testing.assert_close(saved["decoder"], parts["decoder"], atol=0, rtol=0)
    (piece,) = ours.phonemize(SENTENCES[0])
    assert [0, *map(model.vocab.get, piece.phonemes), 0] == piece.ids
    states = model.bert(torch.tensor([piece.ids]))[0]
    torch.testing.assert_close(
        states, plbert.load("runs/tr").encode(SENTENCES[0]).hidden_states.repeat(1, 2), atol=1e-3, rtol=0
    )
    assert "embeddings.word_embeddings.weight" in torch.load(result["tts_checkpoint"])["net"]["bert"]
    assert plbert.verify("out")["ok"]


def test_a_voice_that_holds_nan_or_lacks_a_tensor_is_refused(kokoro_run):
    save_voice("voice.pth", net=False)
    parts = torch.load("voice.pth")
    name, tensor = parts["decoder"].popitem()
    for decoder, message in (({}, "not a whole Kokoro"), ({name: tensor * torch.nan}, "NaN")):
        torch.save(parts | {"decoder": parts["decoder"] | decoder}, "voice.pth")
        with pytest.raises(InputError, match=message):
            plbert.export(to="kokoro", out="out", tts_checkpoint="voice.pth")


def test_another_target_and_a_file_that_the_user_replaced_are_never_overwritten(kokoro_run):
    save_voice("voice.pth", net=False)
    plbert.export(to="kokoro", out="out", tts_checkpoint="voice.pth")
    write("out/kokoro.pth", "mine")
    for options, message in (
        ({"to": "styletts2"}, "an export for kokoro"),
        ({"to": "kokoro", "tts_checkpoint": "voice.pth"}, "overwrite"),
    ):
        with pytest.raises(InputError, match=message):
            plbert.export(out="out", **options)
    assert Path("out/kokoro.pth").read_bytes() == b"mine"


def test_a_voice_of_the_other_kind_is_refused(run):
    save_voice("kokoro.pth", net=False)
    for options, message in (
        ({"tts_checkpoint": "kokoro.pth"}, "Use --to kokoro"),
        ({"to": "kokoro"}, "plbert build-map --lang tr --voice kokoro"),
        ({"to": "kokoro", "tts_checkpoint": "kokoro.pth"}, "doesn't have Kokoro's symbols"),
    ):
        with pytest.raises(InputError, match=message):
            plbert.export(out="out", **options)


def test_the_config_is_finished_and_the_audio_checked(run):
    save_voice("voice.pth", 64)
    write("config.yml", yaml.safe_dump(CONFIG))
    write("wavs/broken.wav", "not audio")
    for name, seconds, rate in (("good", 2, 24000), ("slow", 2, 22050), ("short", 0.5, 24000), ("long", 31, 24000)):
        soundfile.write(f"wavs/{name}.wav", np.zeros(int(seconds * rate)), rate)
    names = ["good", "slow", "short", "long", "broken", "gone"]
    write("train.txt", "".join(f"{name}.wav|{plbert.phonemize('Deniz.', run=run)[0].phonemes}|0\n" for name in names))
    options = {"tts_checkpoint": "voice.pth", "tts_config": "config.yml", "tts_list": "train.txt", "audio_root": "wavs"}
    result = plbert.export(out="out", val_list="train.txt", **options)
    found = {finding["kind"]: finding["lines"] for finding in result["tts_list"]}
    assert found == {"rate": [2], "short audio": [3], "long audio": [4], "unreadable audio": [5], "missing audio": [6]}
    assert {"ɯ", "r"} <= result["unfamiliar_sounds"].keys() and "n" not in result["unfamiliar_sounds"]

    config = yaml.safe_load(Path("out/finetune.yml").read_bytes())
    paths = [
        config["PLBERT_dir"],
        config["pretrained_model"],
        *filter(lambda v: v != 50, config["data_params"].values()),
    ]
    assert len(paths) == 6 and all(Path(path).is_absolute() and Path(path).exists() for path in paths)
    assert [line.split("|")[0] for line in Path("out/train_list.txt").read_text("utf-8").splitlines()] == [
        "good.wav",
        "slow.wav",
    ]
    assert config["loss_params"]["diff_epoch"] == 0 and Path(config["log_dir"]).is_relative_to(Path("out").resolve())
    assert config["model_params"] == CONFIG["model_params"] and config["load_only_params"]
    said = cli("export", "--out", "out", *(f"--{key.replace('_', '-')}={value}" for key, value in options.items()))
    assert "val_data stays" in said.stderr and "The bridge keeps" in said.stdout and "aligner" in said.stdout
    assert "The TTS list needs a look:" in said.stdout  # phonemising again would mend none of it

    write("out/finetune.yml", "mine")
    with pytest.raises(InputError, match="would overwrite"):
        plbert.export(out="out", **options)
    write("config.yml", yaml.safe_dump(CONFIG).replace("istftnet", "hifigan"))
    with pytest.raises(InputError, match="decoder of type hifigan"):
        plbert.export(out="other", **options)
