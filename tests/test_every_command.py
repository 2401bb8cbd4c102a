"""A short path through every command. `.ci/newest` also runs it on the installed wheel, under the newest Python."""

import re
from pathlib import Path

import soundfile

from plbert.api.demo import SAMPLE
from tests.helpers import cli, cli_json, write


def test_every_command_runs(downloaded, clips, brief_adapting):
    commands = [
        ["build-map", "--lang", "tr", "--source", SAMPLE, "--workers", 1],
        ["show", "--limit", 1],
        ["audit"],
        ["languages"],
        ["phonemize", "--lang", "tr", write("text.txt", "Su soğuk.")],
        ["train", "--config", "tiny", "--steps", 2],
        ["eval"],
        ["report"],
        ["predict", "Su [MASK] değil."],
        ["verify"],
        ["export", "--to", "onnx"],
        ["export"],
        ["align", clips, "--lang", "tr", "--out", "aligned"],
        ["adapt", clips],
        ["say", "Su soğuk."],
        ["update", "--lexicon", write("words.txt", "Whittaker = en")],
        ["export", "--to", "kokoro-onnx"],
    ]
    for command in commands:
        cli(*command)
    assert soundfile.info("speech.wav").duration > 0.1 and Path("voices/clips-kokoro-onnx/model.onnx").is_file()
    assert cli_json("doctor")["checks"]
    listed = set(re.findall(r"^  ([a-z][a-z-]+)  ", cli("--help").stdout, re.MULTILINE))
    assert listed - {command[0] for command in commands} == {
        "doctor",
        "demo",
        "import",
        "serve",
    }  # `.ci/newest` names theirs
