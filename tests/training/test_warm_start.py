"""What a run must keep of the model that it starts from, and of its teachers."""

import json
from pathlib import Path

import pytest
import torch

import plbert
from plbert.config import Config, preset, validated
from plbert.model.weights import read_safetensors
from plbert.runs.run import Run
from tests.helpers import SENTENCES, build, logged, many_sentences
from tests.voices import save_voice


def test_a_start_from_an_export_keeps_its_states_and_names_the_true_teacher(run, capsys):
    plbert.export(out="out")
    before, moved = plbert.load("out").encode(SENTENCES[0]).hidden_states, {}
    for name, teacher in (("kept", "auto"), ("free", "none")):
        plbert.train(run=name, config="tiny", steps=12, init_from="out", teacher=teacher)
        moved[name] = (plbert.load(name).encode(SENTENCES[0]).hidden_states - before).norm()
    assert moved["kept"] < 0.5 * moved["free"]
    assert Run("kept").newest().config.voice.model == str(Path("out").resolve())
    assert "Kokoro" not in capsys.readouterr().err


def test_a_warm_start_keeps_the_voice_teachers_axes_and_verify_misses_the_teacher(corpus):
    save_voice("voice.pth", 64)
    plbert.train(config="tiny", steps=2, teacher="voice.pth")
    plbert.train(build(many_sentences(200))["out"], "next", "tiny", steps=1, init_from="runs/tr")
    first, second = (read_safetensors(Run(name).newest().path / "model.safetensors") for name in ("runs/tr", "next"))
    names = [name for name in first if name.startswith("constants.voice.") and "axes" in name]
    assert names and all(torch.equal(first[name], second[name]) for name in names)
    Path("voice.pth").unlink()
    assert not plbert.verify("runs/tr")["ok"]


def test_the_shipped_losses_fall_on_held_out_text_and_the_run_is_judged_by_them(corpus):
    save_voice("voice.pth", 64)
    small = validated(Config, preset("small"), "")
    settings = {"losses": small.losses.model_dump(), "voice.weight": small.voice.weight, "validation.every": 10}
    plbert.train(config="tiny", teacher="voice.pth", settings=settings)
    lines = [json.loads(line) for line in Path("runs/tr/metrics.jsonl").read_bytes().splitlines()]
    first, *_, last = (line["eval"] for line in lines if "eval" in line)
    held_out = last["objectives"]["held_out"]
    assert all(held_out[name] < first["objectives"]["held_out"][name] for name in ("voice", "symbol"))
    weighted = 16 * held_out["voice"] + 2 * held_out["symbol"] + 0.1 * (last["phoneme_loss"] + last["word_loss"])
    assert last["objectives"]["weighted"] == pytest.approx(weighted, rel=1e-3)
    assert "Teacher" in Path("runs/tr/report.html").read_text("utf-8")


def test_a_voices_targets_that_are_used_again_resume_exactly(corpus):
    save_voice("voice.pth", 64)
    options = {"config": "tiny", "steps": 10, "teacher": "voice.pth"}
    options["settings"] = {"batch.repeat_after": 4, "validation.every": 999}
    whole = plbert.train(run="whole", **options)
    plbert.train(stop_at=6, **options)
    assert plbert.train()["weights_sha256"] == whole["weights_sha256"] and len(logged()) == 10
