"""The export's `finetune.py`, in a model-written stand-in for the recipes' folder, which loads as they do."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

import plbert
from plbert.core.errors import InputError
from tests.exports.test_handoff import CONFIG
from tests.helpers import write
from tests.voices import save_bert, save_voice

MODELS = """
import torch

def load_F0_models(path):
    return type(torch.load(path, map_location="cpu")["net"]).__name__

def load_checkpoint(model, optimizer, path, load_only_params=True, ignore_modules=[]):
    for name, tensors in torch.load(path, map_location="cpu")["net"].items():
        if name in model:
            model[name].load_state_dict(tensors, strict=False)
"""
# Like the fork's second stage: it turns safe loading off, loads before it wraps, and then copies the style encoder.
SCRIPT = """
import copy, json, sys, torch, yaml
if not hasattr(torch, "_original_load"):
    torch._original_load = torch.load
    torch.load = lambda *a, **k: torch._original_load(*a, **{**k, "weights_only": False})
from models import *
from Utils.PLBERT.util import load_plbert
config = yaml.safe_load(open(sys.argv[2]))
model = {name: torch.nn.Linear(3, 3) for name in ("decoder", "style_encoder", "predictor_encoder")}
model["bert"] = load_plbert(config["PLBERT_dir"])
pitch_model = load_F0_models("pitch.t7")
load_checkpoint(model, None, config["pretrained_model"])
model["predictor_encoder"] = copy.deepcopy(model["style_encoder"])
biases = {name: part.bias.tolist() for name, part in model.items() if name != "bert"}
print(json.dumps({"config": config, "pitch_model": pitch_model, "biases": biases}))
"""


@pytest.fixture
def logs(run):
    """An export that was copied into the recipe's folder on another machine. Returns its folder for logs."""
    save_bert("data/tr")
    save_voice("voice.pth", 64)
    write("train.txt", f"a.wav|{plbert.phonemize('Deniz.', run=run)[0].phonemes}|0\n" * 2)
    config = write("config.yml", yaml.safe_dump(CONFIG | {"log_dir": "Models/stock", "a.dotted": {"b.key": 1}}))
    lists = {"tts_list": "train.txt", "val_list": "train.txt", "tts_config": config}
    plbert.export(out="out", tts_checkpoint="voice.pth", text_model="bert", bridge=False, **lists)
    for name, content in (("train_second.py", SCRIPT), ("models.py", MODELS), ("wavs/a.wav", "")):
        write(f"gpu/{name}", content)
    write("gpu/Utils/PLBERT/util.py", "raise RuntimeError('the stock loader')")
    torch.save({"net": Path("an object")}, "gpu/pitch.t7")
    folder = Path(yaml.safe_load(Path("out/finetune.yml").read_bytes())["log_dir"]).relative_to(Path("out").resolve())
    return Path(shutil.move("out", "gpu/copied")) / folder


def launch(*flags):
    command = [sys.executable, "copied/finetune.py", "train_second.py", "--audio-root", "wavs", *flags]
    return subprocess.run(command, cwd="gpu", capture_output=True, encoding="utf-8", check=False)


def test_it_starts_with_its_own_loader_paths_and_logs(logs):
    result = json.loads(launch().stdout)
    config = result["config"]
    paths = [config["pretrained_model"], *(config["data_params"][f"{name}_data"] for name in ("train", "val", "OOD"))]
    assert all(Path(path).is_file() and Path(path).parent.name == "copied" for path in paths)
    assert Path(config["log_dir"]) == logs.resolve() and config["a.dotted"] == {"b.key": 1}
    assert result["pitch_model"] == "PosixPath"
    assert result["biases"]["decoder"] == torch.load("voice.pth")["net"]["decoder"]["module.bias"].tolist()


def test_the_second_stage_resumes_and_never_starts_over_unasked(logs):
    values = {"decoder": 1.0, "style_encoder": 2.0, "predictor_encoder": 3.0}
    net = {name: {"module.bias": torch.full((3,), value)} for name, value in values.items()}
    torch.save({"net": net, "val_loss": np.float64(0.5)}, write(logs / "epoch_2nd_00003.pth", b""))
    assert "Add --resume" in launch().stderr
    result = json.loads(launch("--resume").stdout)
    assert {name: bias[0] for name, bias in result["biases"].items()} == values
    assert result["config"]["second_stage_load_pretrained"] and not result["config"]["load_only_params"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"net": {"decoder": {"other.bias": torch.ones(3)}}}, "would load nothing of the decoder"),
        ({"net": Path("an object")}, "Weights only load failed"),
    ],
)
def test_a_checkpoint_that_doesnt_fit_or_holds_objects_is_refused(logs, content, message):
    torch.save(content, write(logs / "epoch_2nd_00000.pth", b""))
    assert message in launch("--resume").stderr


def test_a_batch_size_in_quotes_is_named(run):
    save_voice("voice.pth", 64)
    config = write("config.yml", yaml.safe_dump(CONFIG | {"batch_size": "2"}))
    with pytest.raises(InputError, match="batch_size must be a whole number"):
        plbert.export(out="out", tts_checkpoint="voice.pth", tts_config=config, text_model="none")
