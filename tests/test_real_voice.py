"""The published Kokoro, real speech and Whisper, from a long recording to a shipped voice that is understood."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
import requests
import soundfile
import torch

from plbert.branch.loader import load_kokoro
from plbert.speech.audio import SAMPLE_RATE, read_audio
from plbert.transcribing.letters import wrong_letters
from tests.helpers import PLBERT, REAL_HUB, shared, write

WHISPER = "openai/whisper-base"
SENTENCE = "The little boat sailed on through the night, and nobody saw it again."
LISTEN = f"""
import sys, pathlib
from plbert.speech.audio import read_audio
from plbert.transcribing.whisper import Whisper
print(Whisper("en", "{WHISPER}").transcribe([read_audio(pathlib.Path(sys.argv[1]))])[0])
"""
# The default steps take too long.
BRIEFLY = """
import plbert.adapting.plan, plbert.adapting.preparing, plbert.cli
plbert.adapting.plan.DEFAULT_STEPS.update(prosody=12, sounds=12)
plbert.adapting.preparing.LISTENED_LETTERS = 250
plbert.cli.main()
"""


@pytest.fixture
def run_online():
    environment = {name: value for name, value in os.environ.items() if name not in REAL_HUB}
    environment |= {name: value for name, value in REAL_HUB.items() if value}
    try:
        requests.head(REAL_HUB["HF_ENDPOINT"] or "https://huggingface.co", timeout=20)
    except (requests.ConnectionError, requests.Timeout):
        pytest.skip("the Hub can't be reached at all")

    def run(*command):
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_a_chapter_and_its_text_give_a_shipped_voice_that_whisper_understands(run_online):
    with tarfile.open(shared("speech/ljspeech-chapter-1.tar.xz")) as archive:
        archive.extractall(filter="data")
    folder = Path("ljspeech-chapter-1")
    rows = [line.split("|") for line in (folder / "metadata.csv").read_text("utf-8").splitlines()[:27]]
    clips = [read_audio(next(folder.glob(f"wavs/{Path(row[0]).stem}.*"))) for row in rows]
    soundfile.write("chapter.mp3", np.concatenate([np.pad(clip, (0, 6000)) for clip in clips]), SAMPLE_RATE)
    text = " ".join(row[-1] for row in rows)
    write("chapter.txt", f"A Heading That Nobody Reads\n\n{text}")

    another_speaker = shared("kokoro-voices/af_heart.bin")  # the built-in style is this reader's already
    options = ["--lang", "en", "--whisper", WHISPER, "--style", another_speaker]
    printed = run_online(sys.executable, "-c", BRIEFLY, "adapt", "chapter.mp3", *options)
    assert "letters that Whisper gets wrong" in printed
    listed = [line.split("\t") for line in Path("chapter.clips.tsv").read_text("utf-8").splitlines()[1:]]
    used = [cells[4] for cells in listed if not cells[5]]
    assert sum(map(len, used)) > 0.8 * len(text) and "Heading" not in "".join(used)
    assert sum(file.stat().st_size for file in Path("voices/chapter").rglob("*")) < 200e6

    style = torch.load("voices/chapter/voices/a_chapter.pt")
    assert load_kokoro("voices/chapter")("jˈɛs.", style[4]).std() > 0.01  # in the `kokoro` package's own model

    run_online(*PLBERT, "export", "--to", "kokoro-onnx")
    run_online(*PLBERT, "say", "--run", "voices/chapter-kokoro-onnx", f"Yes.\n\n{SENTENCE}")
    heard = run_online(sys.executable, "-c", LISTEN, "speech.wav")
    assert wrong_letters([f"Yes. {SENTENCE}"], heard)[0, 0] <= 4, heard
