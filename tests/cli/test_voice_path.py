"""From a language code to speech, by pasting each printed next step. The voice is a real Kokoro, untrained."""

import io
import re
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile
import torch

import plbert
from plbert.api.demo import SAMPLE
from plbert.core.errors import InputError
from plbert.corpus.store import Corpus
from plbert.runs.run import Run
from plbert.text.spelling import is_kokoros
from tests.helpers import cli, write
from tests.hub import hub, use_hub
from tests.training.test_targets import save_bert
from tests.voices import save_voice, with_newer_names


def pasted(done, *more):
    """Runs the command that the last line ends with."""
    return cli(*shlex.split(re.search(r"Next: .*?plbert (.+)$", done.stdout.strip())[1]), *more)


def test_each_next_step_leads_on_to_speech(real_kokoro, monkeypatch):
    for name in (
        "build.summary.ENOUGH_TEXT",
        "evaluation.readiness.ENOUGH_TEXT",
        "evaluation.readiness.ENOUGH_TRAINING",
    ):
        monkeypatch.setattr(f"plbert.{name}", 1000)
    monkeypatch.setattr("plbert.voice.bridge._TUNING_STEPS", 2)
    torch.save(torch.zeros(510, 1, 256), style := io.BytesIO())
    files = {path.name: path.read_bytes() for path in real_kokoro.parent.iterdir()}
    with hub("hexgrad/Kokoro-82M", files | {"voices/af_heart.pt": style.getvalue()}) as address:
        use_hub(monkeypatch, address, Path("hub").resolve())
        built = cli("build-map", "--lang", "tr", "--voice", "kokoro", "--source", SAMPLE, "--workers", 1)
        corpus = Corpus("data/tr")
        assert is_kokoros(corpus.maps.symbols) and corpus.text.g2p == "turkce-vurgu"
        save_bert("data/tr", folder="google-bert/bert-base-multilingual-cased")
        trained = pasted(built, "--config", "tiny")
        assert Run("runs/tr").newest().config.voice.model == "kokoro"
        exported = pasted(trained)
        assert "train_first.py" in exported.stdout and "train_finetune.py" not in exported.stdout
        assert "Only a fine-tune" in pasted(exported).stdout and soundfile.info("hello.wav").duration > 0.5
        said = plbert.say("Su.", "my_voice", "before.wav", stock="stock.wav")
        assert set(said) >= {"out", "seconds", "phonemes", "style", "fine_tuned", "stock"}

        # The recipe saves weight norm by torch's newer names, and a fine-tune moves the branch's projection.
        parts = torch.load("my_voice/kokoro-v1_0_plbert.pth")["net"]
        parts["decoder"] = with_newer_names(parts["decoder"])
        for name, weight in (("same", 0.0), ("after", 0.01)):
            parts["bert"]["text_projection.weight"] = torch.full((128, 16), weight)
            torch.save({"net": parts}, "tuned.pth")
            plbert.say("Su.", "my_voice", f"{name}.wav", weights="tuned.pth")
    before, same, after, stock = (Path(f"{name}.wav").read_bytes() for name in ("before", "same", "after", "stock"))
    assert before == same and len({before, after, stock}) == 3


def test_flags_override_the_voice_and_too_little_text_is_said():
    save_voice("voice.pth", 64, net=False)
    flags = ["--voice", "voice.pth", "--source", SAMPLE, "--workers", 1, "--g2p", "espeak", "--symbols", "reuse"]
    assert "Next: Add text" in cli("build-map", "--lang", "tr", *flags).stdout
    assert not is_kokoros(Corpus("data/tr").maps.symbols) and Corpus("data/tr").text.g2p == "espeak"
    plbert.train(config="tiny", steps=1, teacher="none")
    assert not Run("runs/tr").newest().config.has_teacher
    with pytest.raises(InputError, match="Did you mean 'kokoro'"):
        plbert.build_map("tr", SAMPLE, voice="kokorro")


def test_a_deleted_run_frees_its_corpus(corpus):
    plbert.train(config="tiny", steps=1)
    other = write("other.txt", "Deniz büyük.\nGemi küçük.\nHava güzel.")
    with pytest.raises(InputError, match="--force"):
        plbert.build_map("tr", other, workers=1)
    shutil.rmtree("runs/tr")
    assert plbert.build_map("tr", other, workers=1)["sentences"] == 3
