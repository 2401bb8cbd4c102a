import errno
import json
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import plbert
from plbert.core.errors import InputError, MismatchError, PlbertError
from plbert.runs.metrics import MetricsFile
from plbert.runs.run import Run
from plbert.runs.state import Counters
from plbert.training.validator import Validator
from tests.helpers import PLBERT, ROOT, SMALLEST, contents, edit_json, logged, wait_for, write


@pytest.fixture
def unbroken(project):
    return Run(project / "runs/tr").newest().state.weights_sha256


def start(*flags):
    process = subprocess.Popen([*PLBERT, "train", "--config", "tiny", "--json", *flags], stdout=subprocess.PIPE)
    wait_for(lambda: len(logged()) >= 3)
    return process


def test_stops_anywhere_end_in_the_same_weights_and_losses(corpus, project, unbroken):
    resumed = [plbert.train(config="tiny", stop_at=stop) for stop in (1, 9, 10, 20, 33, None)]
    assert [result["resumed_from"] for result in resumed] == [None, 1, 9, 10, 20, 33]
    assert resumed[-1]["weights_sha256"] == unbroken
    assert logged() == list(range(1, 41))
    assert logged(key="word_loss") == logged(project / "runs/tr", "word_loss")


def test_it_runs_across_epochs_and_windows_until_its_last_step(corpus):
    options = {"config": "tiny", "steps": 135, "settings": SMALLEST}
    whole = plbert.train(run="whole", **options)
    plbert.train(stop_at=128, **options)
    assert plbert.train()["weights_sha256"] == whole["weights_sha256"]
    assert logged("whole") == list(range(1, 136))
    assert (
        sum(logged(key="phonemes"))
        > 10 * json.loads((corpus / "manifest.json").read_bytes())["counts"]["train"]["phonemes"]
    )


def test_fp16_resumes_exactly_with_its_loss_scale(corpus, monkeypatch):
    monkeypatch.setattr("plbert.training.step._SCALE_GROWTH_STEPS", 2)
    options = {"config": "tiny", "steps": 6, "settings": SMALLEST | {"hardware.precision": "fp16"}}
    plbert.train(stop_at=3, **options)
    assert Run("runs/tr").newest().state.counters.loss_scale != Counters().loss_scale
    assert plbert.train()["weights_sha256"] == plbert.train(run="whole", **options)["weights_sha256"]
    assert Run("runs/tr").newest().state.counters == Run("whole").newest().state.counters


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_leaves_and_a_second_train_is_refused(corpus, number):
    with start("--steps", "100000", "--set", "checkpoint.every=99999") as process:
        with pytest.raises(InputError, match="Another `plbert train` is running"):
            plbert.train()
        process.send_signal(number)
        result = json.load(process.stdout)
    assert (process.returncode, result["interrupted"]) == (128 + number, number.name)
    assert Run("runs/tr").newest().step == result["step"] == logged()[-1]


@pytest.mark.parametrize("processes", ["1", "2"])
@pytest.mark.slow
def test_chaos(corpus, processes):
    subprocess.run(
        [sys.executable, ROOT / "tools/chaos.py", "--kills", "3", "--processes", processes, "--data", corpus],
        check=True,
    )


@pytest.mark.parametrize("name", ["model.safetensors", "optimizer.safetensors", "state.json", "symbols.json"])
def test_a_damaged_checkpoint_is_set_aside(run, unbroken, name, capsys):
    file = run / "checkpoints/step_000040" / name
    data = file.read_bytes()
    write(
        file, data.replace(b"a", b"e", 1) if name == "symbols.json" else data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]
    )
    assert not plbert.verify()["ok"]
    result = plbert.train()
    assert (result["resumed_from"], result["weights_sha256"]) == (20, unbroken)
    assert "step_000040 is damaged" in capsys.readouterr().err
    assert (run / "damaged/step_000040.1" / name).is_file()
    assert logged() == list(range(1, 41))


def test_with_no_whole_checkpoint_it_never_starts_from_scratch(run):
    for file in run.glob("checkpoints/*/model.safetensors"):
        file.unlink()
    before = contents(run)
    with pytest.raises(MismatchError, match="never restarts"):
        plbert.train()
    assert contents(run) == before


def test_a_load_that_goes_wrong_is_caught_before_any_step(run, monkeypatch):
    def loads_half(model, saved, what):
        model.load_state_dict({name: tensor / (1 + ("ffn" in name)) for name, tensor in saved.items()})

    monkeypatch.setattr("plbert.training.checkpointer.load_strictly", loads_half)
    with pytest.raises(MismatchError, match="loss on a fixed batch"):
        plbert.train(steps=50)
    assert logged()[-1] == 40


def test_a_full_disk_leaves_earlier_checkpoints_whole(run):
    before, limits = contents(run / "checkpoints"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(PlbertError, match=r"Can't save step 42.*Step 40 is whole") as caught:
            plbert.train(steps=42)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert caught.value.__cause__.errno == errno.EFBIG
    assert contents(run / "checkpoints") == before
    assert plbert.train()["resumed_from"] == 40


def test_checkpoints_come_by_the_clock_and_the_last_few_and_the_best_stay(corpus, monkeypatch):
    evaluate = Validator.evaluate

    def best_at_step_4(validator, model, step, settled):
        found = evaluate(validator, model, step, settled)
        return found.model_copy(update={"objectives": found.objectives.model_copy(update={"weighted": abs(step - 4)})})

    monkeypatch.setattr(Validator, "evaluate", best_at_step_4)
    plbert.train(config="tiny", steps=10, settings={"checkpoint.minutes": 1e-9, "validation.every": 2})
    assert Run("runs/tr").steps() == [4, 8, 9, 10]


def test_a_run_and_its_corpus_can_move(corpus, unbroken, monkeypatch):
    plbert.train(config="tiny", stop_at=10)
    Path("elsewhere").mkdir()
    for name in ("data", "runs"):
        shutil.move(name, "elsewhere")
    assert plbert.train(run="elsewhere/runs/tr", stop_at=20)["resumed_from"] == 10
    shutil.move("elsewhere/data/tr", "corpus")
    with pytest.raises(InputError, match="--data"):
        plbert.train(run="elsewhere/runs/tr")
    assert plbert.train("corpus", "elsewhere/runs/tr")["weights_sha256"] == unbroken


def test_a_finished_run_stays_as_it_is_and_can_be_extended(run, unbroken):
    again = plbert.train()
    assert (again["finished"], again["resumed_from"], again["weights_sha256"]) == (True, 40, unbroken)
    with pytest.raises(InputError, match="at step 40"):
        plbert.train(steps=30)
    assert plbert.train(steps=45)["step"] == 45
    assert logged() == list(range(1, 46))


def test_metrics_are_cut_back_to_the_checkpoint_even_with_a_torn_line():
    path = write("metrics.jsonl", "".join(json.dumps({"step": n}) + "\n" for n in range(1, 50_000)) + '{"step": 3')
    MetricsFile(path, 77).close()
    assert logged(".") == list(range(1, 78))


def test_a_checkpoint_holds_no_pickle_and_a_newer_format_is_refused(run):
    newest = Run(run).newest().path
    assert {path.suffix for path in newest.iterdir()} == {".json", ".safetensors"}
    assert load_file(newest / "model.safetensors")["word_head.bias"].dtype == torch.float32
    edit_json(newest / "state.json", lambda state: state.update(format=9))
    with pytest.raises(InputError, match="format 9"):
        plbert.train()


def test_a_folder_that_is_not_a_run_is_refused(corpus):
    write("runs/tr/thesis.txt", "mine")
    with pytest.raises(InputError, match="not a run"):
        plbert.train()
    with pytest.raises(InputError, match="unknown key"):
        plbert.train(run="new/run", settings={"stepz": 1})
    assert not Path("new").exists()
