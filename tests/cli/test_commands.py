import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

import plbert
from plbert.api.demo import SAMPLE, run_demo
from tests.helpers import PLAIN, cli, cli_json, edit_json, write

FIGURES = {"phoneme_loss", "word_loss", "masked_phoneme_accuracy", "word_accuracy", "masked_word_accuracy"}


def test_the_three_commands_with_their_defaults_and_their_json():
    built = cli_json("build-map", *PLAIN, "--lang", "TR", "--source", SAMPLE)
    assert {"articles", "sentences", "words", "phonemes", "symbols", "classes", "dropped", "fingerprint"} <= set(built)
    shown = cli_json("show", "--limit", 0)["rows"]
    assert (len(shown), sum(len(row["phonemes"]) for row in shown)) == (built["sentences"], built["phonemes"])
    assert set(shown[0]["words"][0]) == {"text", "start", "end"}
    assert "İstanbul=" in cli("show", "--limit", 2).stdout

    first = cli("train", "--config", "tiny", "--stop-at", 10)
    assert "phonemes/s" in first.stderr and "left" in first.stderr and "carries on" in first.stdout
    trained = cli_json("train")
    assert (trained["step"], trained["resumed_from"], len(trained["weights_sha256"])) == (40, 10, 64)
    assert trained["phonemes_per_second"] > 0
    figures = cli_json("eval")
    assert FIGURES | {"baselines", "verdict"} <= set(figures) and set(figures["baselines"]) >= FIGURES
    assert "PLBERT_dir:" in cli("export", "--to", "styletts2", "--out", "out").stdout

    edit_json(Path("data/tr/symbols.json"), lambda table: table["symbols"].pop())
    refused = cli_json("verify", status=3)
    assert not refused["ok"] and "177 symbols, checkpoint has 178" in refused["problems"][0]
    assert "177 symbols" in cli("train", status=3).stderr


def test_the_demo_ends_with_speech(downloaded, monkeypatch):
    def train_tiny(data, run, _preset, **options):  # the stand-in for Kokoro is narrower than `small`
        return plbert.train(data, run, "tiny", **options)

    monkeypatch.setattr("plbert.api.demo.train", train_tiny)
    result = run_demo(Path("demo"), steps=2)
    assert result["text"] not in SAMPLE.read_text("utf-8")
    assert soundfile.info("demo/speech.wav").duration > 1


def test_phonemize_gives_one_line_for_each_line():
    plain = ("phonemize", "--lang", "tr", "--g2p", "espeak", "--voice", "none")
    done = cli(*plain, stdin="Bugün\n\nᏣ\r\nBugün. [bold]İyi!", env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout.splitlines()[:3] == ["buɡˈøn", "", ""] and done.stdout.splitlines()[3].startswith(
        "buɡˈøn . bˈɔɫd"
    )
    assert "line 3" in done.stderr
    (row,) = cli_json(*plain, write("a.txt", "Bugün.", "utf-16"))["rows"]
    assert row == {"text": "Bugün.", "phonemes": "buɡˈøn .", "words": [{"text": "Bugün", "start": 0, "end": 6}]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build-map --lang trr --source a.txt", "Did you mean 'tr'"),
        ("build-map --lang tr --source b.txt", "b.txt does not exist. Did you mean 'a.txt'"),
        ("build-map --lang tr --source a.txt", "too small"),
        ("build-map --lang tr --sorce a.txt", "--source"),
        ("trian", "train"),
        ("show", "no corpus under data/"),
        ("eval", "no run under runs/"),
        ("export --run nowhere --out out", "nowhere is not a run"),
        ("phonemize", "--lang"),
    ],
)
def test_bad_usage_exits_2_with_the_way_out(arguments, message):
    write("a.txt", "Tek.")
    assert message in cli(*arguments.split(), status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["a.txt"]


def test_debug_shows_the_traceback():
    assert "Traceback" in cli("show", "--debug", status=2).stderr


def test_without_espeak():
    gone = {"PHONEMIZER_ESPEAK_LIBRARY": "missing.so"}
    assert (
        "apt-get install espeak-ng"
        in cli("build-map", *PLAIN, "--lang", "tr", "--source", SAMPLE, env=gone, status=2).stderr
    )
    checks = {check["name"]: check["status"] for check in cli_json("doctor", env=gone, status=1)["checks"]}
    assert (checks["espeak-ng"], checks["torch"], checks["device"]) == ("missing", "ok", "ok")


@pytest.mark.parametrize("arguments", [["--help"], ["build-map", *PLAIN, "--lang", "tr", "--source", SAMPLE]])
def test_help_and_build_map_dont_import_torch(arguments):
    code = "import sys; sys.modules['torch'] = None; from plbert.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
