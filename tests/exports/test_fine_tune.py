"""What a fine-tune needs from an export, and the way back from its checkpoints."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
import yaml

import plbert
from plbert.core.errors import InputError
from tests.helpers import SENTENCES, contents, write
from tests.voices import save_bert, with_newer_names


@pytest.fixture
def voice(kokoro_export, monkeypatch):
    monkeypatch.setattr("plbert.voice.bridge._TUNING_STEPS", 1)
    shutil.copytree(kokoro_export, ".", dirs_exist_ok=True)
    torch.save(torch.zeros(510, 1, 256), "mine.pt")
    return Path("voices/tr")


def fine_tuned(voice, file, projection=0.01):
    """As the recipe saves one: wrapped, with torch's newer names, and with the encoder's own state."""
    parts = torch.load(next(voice.glob("*_plbert.pth")))["net"]
    encoder = runpy.run_path(str(voice / "util.py"))["load_plbert"](voice)
    encoder.text_projection.weight.data.fill_(projection)
    parts = parts | {"bert": encoder.state_dict(), "decoder": with_newer_names(parts["decoder"])}
    torch.save(
        {"net": {name: {f"module.{key}": t for key, t in part.items()} for name, part in parts.items()}},
        write(file, b""),
    )
    return file


def spoken(run, **options):
    return Path(plbert.say("Su.", run, "said.wav", **options)["out"]).read_bytes()


def test_the_trained_projection_survives_every_way_out_and_in(voice):
    checkpoint = fine_tuned(voice, voice / "logs/one/epoch_2nd_00001.pth")
    tuned = spoken(voice, weights=checkpoint, style="mine.pt")
    assert (
        spoken(voice, weights=fine_tuned(voice, "same.pth", 0), style="mine.pt")
        == spoken(voice, style="mine.pt")
        != tuned
    )
    assert "--run EXPORT --weights" in plbert.verify(fine_tuned(voice, voice / "logs/one/a.pth"))["advice"]
    plbert.export(voice, weights=checkpoint, style="mine.pt", out="first")
    plbert.export(checkpoint, style="mine.pt", out="second")
    plbert.export("first", out="third")
    for folder in ("first", "second", "third"):
        assert spoken(folder) == tuned and plbert.verify(folder)["ok"]
        assert runpy.run_path(f"{folder}/util.py")["load_plbert"](folder).text_projection.weight.eq(0.01).all()
    with pytest.raises(InputError, match="has learned from recordings"):
        plbert.export("runs/tr", out="first")
    with pytest.raises(InputError, match="another encoder would undo that"):
        plbert.export("runs/tr", tts_checkpoint=checkpoint, out="other")


def test_fine_tuned_weights_need_their_own_style_and_their_own_text_branch(voice):
    checkpoint = fine_tuned(voice, "tuned.pth")
    with pytest.raises(InputError, match="needs its own style"):
        spoken(voice, weights=checkpoint)
    save_bert("data/tr", seed=1, folder="other_bert")
    plbert.export(out="other", text_model="other_bert")
    with pytest.raises(InputError, match="another text branch"):
        spoken("other", weights=checkpoint, style="mine.pt")
    encoder = torch.nn.DataParallel(runpy.run_path("other/util.py")["load_plbert"]("other"))
    with pytest.raises(ValueError, match="another text branch"):  # as the recipes load it
        encoder.load_state_dict(torch.load(checkpoint)["net"]["bert"], strict=False)


def test_exporting_again_loses_nothing_that_a_fine_tune_needs(voice, kokoro_export, clips):
    bert = str(kokoro_export / "bert")
    plbert.export(text_model=bert, recordings=clips)
    fine_tuned(voice, voice / "logs/one/epoch_2nd_00001.pth")
    before = contents(voice)
    save_bert("data/tr", seed=1, folder="other_bert")
    for text_model in ("none", "other_bert"):
        with pytest.raises(InputError, match="which any fine-tune from it needs"):
            plbert.export(text_model=text_model)
    plbert.export(text_model=bert)
    after = contents(voice)
    renewed = {"export.json", "kokoro.pth", "kokoro-v1_0_plbert.pth"}  # the bridge is fitted on other text
    assert {name for name in before if after.get(name) != before[name]} <= renewed
    assert plbert.verify(voice)["ok"]


@pytest.mark.parametrize("name", ["util.py", "kokoro.pth", "finetune.py", "config.json", "kokoro-v1_0_plbert.pth"])
def test_verify_checks_every_recorded_file(voice, name):
    write(voice / "README.md", "mine")
    assert plbert.verify(voice)["ok"]
    write(voice / name, (voice / name).read_bytes() + b" ")
    assert name in plbert.verify(voice)["problems"][0]
    (voice / name).unlink()
    assert f"{name} is missing" in plbert.verify(voice)["problems"][0]


def as_the_recipes_read(file):
    """Their loaders need three cells in every line, and look a speaker up by `str(int(speaker))`."""
    rows = [line.strip().split("|") for line in Path(file).read_text("utf-8").splitlines()]
    assert all(len(row) == 3 and row[2] == str(int(row[2])) for row in rows)
    return rows


def test_a_list_is_written_as_the_recipes_read_it_without_its_faulty_rows(voice, kokoro_export):
    sounds = plbert.phonemize(SENTENCES[0], run=voice)[0].phonemes
    write("list.txt", f"\ufeffa.wav|{sounds}\r\n\r\nb.wav|{sounds}|007\r\nc.wav|{sounds}Ж|1\r\nd.wav|{sounds}|Su\r\n")
    plbert.export(text_model=str(kokoro_export / "bert"), tts_list="list.txt", val_list="list.txt")
    rows = as_the_recipes_read(voice / "train_list.txt")
    assert [row[0] for row in rows] == ["a.wav", "b.wav", "d.wav"] and [row[2] for row in rows[:2]] == ["0", "7"]


def test_recordings_become_clips_lists_and_a_config(voice, clips, recorded):
    shutil.copy(clips / "clip_05.txt", clips / "clip_04.txt")
    before = contents(clips)
    out = Path(plbert.export(voice, recordings=clips)["out"])
    config = yaml.safe_load((out / "finetune.yml").read_bytes())
    train, validation = (as_the_recipes_read(config["data_params"][key]) for key in ("train_data", "val_data"))
    assert sorted(row[0] for row in train + validation) == [f"{name}.wav" for name in recorded[1] if name != "clip_04"]
    assert (
        len(validation) == 4 and config["batch_size"] >= 2 and config["model_params"]["decoder"]["type"] == "istftnet"
    )
    for name, phonemes, _ in validation:
        samples, rate = soundfile.read(Path(config["data_params"]["root_path"], name))
        words = recorded[1][name.removesuffix(".wav")]
        assert (rate, samples.ndim) == (24_000, 1) and 0.04 < np.std(samples) < 0.08
        assert len(samples) / rate == pytest.approx(words[-1][2] - words[0][1] + 0.2, abs=0.1)
        assert phonemes == plbert.phonemize(" ".join(word for word, *_ in words) + ".", run=voice)[0].phonemes
    assert contents(clips) == before and plbert.verify(out)["ok"]
    assert Path(config["data_params"]["OOD_data"]).read_text("utf-8").count("\n") > 10
