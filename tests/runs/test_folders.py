"""Every command opens folders the same way, and refuses one that doesn't match its own record."""

import shutil
import subprocess
from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

import plbert
from plbert.core.errors import MismatchError
from plbert.corpus.store import Corpus
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Export, Foreign, Imported
from plbert.runs.locate import locate
from plbert.runs.run import Run
from tests.helpers import PLAIN, PLBERT, build, cli, contents, edit_json, logged, many_sentences, wait_for, write
from tests.runs.test_verifier import swap


def assert_refused_by_all(folder, message):
    assert message in " ".join(plbert.verify(folder)["problems"])
    text = write("probe.txt", "\n".join(many_sentences(30)))
    for job in (
        lambda: plbert.export(folder, out="again"),
        lambda: plbert.evaluate(folder, probes=[text]),
        lambda: plbert.train("data/tr", "warm", "tiny", steps=1, init_from=folder),
        lambda: plbert.load(folder),
    ):
        with pytest.raises(MismatchError, match=message):
            job()
    assert not Path("again").exists() and not Path("warm").exists()


def swap_symbols(folder):
    edit_json(folder / "symbols.json", lambda table: swap(table["symbols"], 69))


def change_weights(folder):
    tensors = load_file(folder / "model.safetensors")
    save_file({name: tensor + 1 for name, tensor in tensors.items()}, folder / "model.safetensors", {"format": "pt"})


def test_each_kind_of_folder_is_known(run, corpus):
    plbert.export(out="out")
    plbert.import_original("out", "imported")
    Path("theirs").mkdir()
    paths = (None, run / "checkpoints/step_000020", "out", "out/step_40.t7", "imported", corpus, "theirs")
    assert [type(locate(path)) for path in paths] == [Run, Checkpoint, Export, Export, Imported, Corpus, Foreign]
    assert all(plbert.verify(path)["ok"] for path in paths[:-1])


@pytest.mark.parametrize(
    ("to", "change", "message"),
    [
        ("styletts2", swap_symbols, "symbols.json doesn't match"),
        ("styletts2", lambda out: (out / "symbols.json").unlink(), "symbols.json is missing"),
        ("styletts2", lambda out: shutil.copy("other/step_20.t7", out / "step_40.t7"), "is damaged"),
        ("styletts2", lambda out: shutil.copy("other/step_20.t7", out / "step_90.t7"), "weights are not the ones"),
        ("styletts2", lambda out: (out / "step_40.t7").unlink(), "is damaged"),
        ("hf", change_weights, "is damaged"),
        ("hf", lambda out: edit_json(out / "config.json", lambda c: c.update(num_attention_heads=4)), "is damaged"),
        ("hf", lambda out: edit_json(out / "pipeline.json", lambda c: c.update(language="az")), "pipeline.json"),
    ],
)
def test_a_changed_export_is_refused(run, to, change, message):
    plbert.export(run / "checkpoints/step_000020", out="other")
    plbert.export(to=to, out="out")
    change(Path("out"))
    assert_refused_by_all("out", message)


@pytest.mark.parametrize(("change", "message"), [(swap_symbols, "symbols.json"), (change_weights, "model.safetensors")])
def test_a_checkpoint_without_its_optimiser_opens_unless_it_was_edited(run, change, message):
    shared = Path(shutil.copytree(run / "checkpoints/step_000040", "shared"))
    (shared / "optimizer.safetensors").unlink()
    assert plbert.export(shared, out="out")["step"] == 40
    assert plbert.evaluate(shared)["word_loss"] == plbert.evaluate(run)["word_loss"]
    change(shared)
    assert_refused_by_all(shared, message)


def test_a_run_without_its_optimisers_opens_by_name(run):
    for file in run.glob("checkpoints/*/optimizer.safetensors"):
        file.unlink()
    assert plbert.export(run, out="out")["step"] == 40


def test_maps_are_not_taken_from_a_damaged_checkpoint(run):
    for checkpoint in run.glob("checkpoints/*"):
        swap_symbols(checkpoint)
    for folder in (run, checkpoint):
        with pytest.raises(MismatchError, match="is damaged"):
            build(maps_from=folder)


@pytest.mark.parametrize(("old", "new"), [("000020", "000099"), ("000040", "000010"), ("000040", "40")])
def test_a_renamed_checkpoint_is_refused(run, old, new):
    (run / f"checkpoints/step_{old}").rename(run / f"checkpoints/step_{new}")
    before = contents(run)
    assert_refused_by_all(run, f"step_{new} holds step {int(old)}")
    with pytest.raises(MismatchError, match=f"Rename it to step_{old}"):
        plbert.train(steps=41)
    assert contents(run) == before


def test_a_resume_knows_its_first_model_by_its_weights(run):
    plbert.export(out="a/model")
    plbert.export(run / "checkpoints/step_000020", out="b/model")
    options = {"run": "warm", "config": "tiny", "steps": 3}
    plbert.train(init_from="a/model", stop_at=1, **options)
    with pytest.raises(MismatchError, match="is another model"):
        plbert.train(init_from="b/model", **options)
    Path("a").rename("moved")
    assert plbert.train(init_from="moved/model", **options)["resumed_from"] == 1


def test_a_corpus_that_is_replaced_while_open_is_never_read_with_the_old_maps(corpus):
    opened = Corpus(corpus)
    split = opened.train
    build(many_sentences(50), out="data/tr", force=True)
    for read in (lambda: split.block(0), lambda: opened.maps, opened.frequencies, lambda: opened.validation):
        with pytest.raises(MismatchError, match="was replaced"):
            read()


def test_a_rebuild_under_a_running_train_ends_it_with_status_3(corpus):
    command = [*PLBERT, "train", "--config=tiny", "--steps=100000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        wait_for(lambda: len(logged()) >= 25)
        cli("build-map", *PLAIN, "--lang=tr", "--source", write("new.txt", "\n".join(many_sentences(50))), "--force")
        assert "was replaced" in process.communicate(timeout=90)[1]
    assert process.returncode == 3
