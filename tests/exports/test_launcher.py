"""The export's `finetune.py`, in a model-written stand-in for StyleTTS2's folder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import plbert
from plbert.core.errors import InputError
from tests.exports.test_handoff import CONFIG
from tests.helpers import write
from tests.voices import save_bert, save_voice

TRAINING_SCRIPT = """
import json, os, sys, yaml
from Utils.PLBERT.util import load_plbert
config = yaml.safe_load(open(sys.argv[2]))
model = load_plbert(config["PLBERT_dir"])
print(json.dumps([config, hasattr(model, "text_branch"), os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"]]))
"""


def test_an_export_that_was_copied_elsewhere_starts_with_its_own_loader_and_paths(run):
    save_bert("data/tr")
    save_voice("voice.pth", 64)
    odd = {"slmadv_params": {}, "a.dotted": {"b.key": 1}}
    write("train.txt", f"a.wav|{plbert.phonemize('Deniz.', run=run)[0].phonemes}|0\n" * 2)
    options = {"tts_checkpoint": "voice.pth", "tts_list": "train.txt", "val_list": "train.txt", "text_model": "bert"}
    plbert.export(out="out", tts_config=write("config.yml", yaml.safe_dump(CONFIG | odd)), **options)
    for name, content in (("train.py", TRAINING_SCRIPT), ("models.py", "load_checkpoint = None"), ("wavs/a.wav", "")):
        write(f"gpu/{name}", content)
    write("gpu/Utils/PLBERT/util.py", "raise RuntimeError('the stock loader')")
    shutil.move("out", "gpu/copied")
    Path("train.txt").unlink()

    command = [sys.executable, "copied/finetune.py", "train.py", "--audio-root", "wavs"]
    config, has_branch, trusts = json.loads(subprocess.check_output(command, cwd="gpu"))
    paths = [config["pretrained_model"], *(config["data_params"][f"{name}_data"] for name in ("train", "val", "OOD"))]
    assert has_branch and trusts == "1" and odd.items() <= config.items()
    assert all(Path(path).is_file() and Path(path).parent.name == "copied" for path in paths)


def test_a_batch_size_in_quotes_is_named(run):
    save_voice("voice.pth", 64)
    config = write("config.yml", yaml.safe_dump(CONFIG | {"batch_size": "2"}))
    with pytest.raises(InputError, match="batch_size must be a whole number"):
        plbert.export(out="out", tts_checkpoint="voice.pth", tts_config=config)
