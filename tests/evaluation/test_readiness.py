import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

import plbert
from plbert.config import Config, preset, validated
from plbert.corpus.store import Corpus
from plbert.evaluation.evaluator import Evaluator
from plbert.evaluation.readiness import NextSteps, assess, assess_saved
from plbert.model.weights import read_model
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.history import History
from plbert.runs.results import Estimate, ReadBack, SavedProbes, SpeechResult, SpeechScores
from plbert.runs.run import Run
from tests.helpers import build, cli, many_sentences

TAUGHT = {"voice.model": "kokoro"}


def speech(bare, untrained=(-3, -2), step=1000, recordings=300):
    """The intervals of its length error minus each baseline's."""
    own = SpeechScores(length_error_ms=Estimate(value=47, interval=(46, 48)))
    gaps = {"bare symbols": bare, "untrained": untrained}
    differences = {name: SpeechScores(length_error_ms=Estimate(value=0, interval=gap)) for name, gap in gaps.items()}
    counts = dict.fromkeys(["fit_recordings", "scored_recordings", "skipped_recordings", "matched_words"], recordings)
    found = SpeechResult(scores=own, baselines=dict.fromkeys(gaps, own), differences=differences, step=step, **counts)
    return SavedProbes(speech={"clips": found})


def with_branch(plain, branched, step=1000):
    result = speech(branched, step=step).speech["clips"].model_copy(update={"text_model": "bert"})
    return SavedProbes(speech=speech(plain, step=step).speech | {"clips with a text branch": result})


@pytest.mark.parametrize(
    ("settings", "step", "commas", "probes", "answer", "next_step"),
    [
        (TAUGHT, 1000, 1, speech((-2, -1)), "ready", "plbert export"),
        (TAUGHT, 1000, 1, speech((-2, -1), recordings=3), "probably ready", "plbert export"),
        (TAUGHT, 1000, 1, speech((-2, -0.1)), "harmless", "plbert export"),
        (TAUGHT, 1000, 1, speech((-2, -1), untrained=(-1, 1)), "harmless", "plbert export"),
        (TAUGHT, 1000, 1, speech((1, 2)), "not ready", "Add a text branch: plbert export"),
        ({}, 1000, 1, speech((1, 2)), "not ready", "--teacher auto"),
        (TAUGHT, 1000, 1, with_branch((1, 2), (-2, -1)), "ready", "--text-model bert"),
        (TAUGHT, 1000, 1, with_branch((1, 2), (1, 2)), "not ready", "--steps 2000"),
        (TAUGHT, 1000, 1, speech((-2, -1), step=500), "probably ready", "plbert export"),
        (TAUGHT, 1000, 0.98, speech((-2, -1)), "not ready", "--steps 2000"),
        (TAUGHT, 600, 1, SavedProbes(), "not ready", "finish"),
        (TAUGHT | {"steps": 40}, 40, 1, SavedProbes(), "not ready", "--steps 889"),
        (TAUGHT | {"voice.dimensions": None, "steps": 200}, 200, 0.98, SavedProbes(), "probably ready", "export"),
        ({}, 1000, 1, SavedProbes(), "harmless", "--teacher auto"),
        ({"losses.symbol": 0}, 1000, 1, SavedProbes(), "not ready", "--teacher auto"),
    ],
)
def test_the_answer_and_the_next_step(run, settings, step, commas, probes, answer, next_step, monkeypatch):
    monkeypatch.setattr("plbert.evaluation.readiness.ENOUGH_TEXT", 1000)
    real = Run(run.rename("my run")).newest()
    config = validated(Config, preset("small") | {"steps": 1000} | settings, "")
    evaluation = SimpleNamespace(verdict="learning", read_back={",": ReadBack(share=commas, count=300)})
    checkpoint = SimpleNamespace(config=config, step=step, path=real.path, state=real.state, maps=real.maps)
    found = assess(checkpoint, evaluation, probes)
    assert found.answer == answer and next_step in found.next_step
    assert "plbert " not in found.next_step or " --run 'my run" in found.next_step


def test_an_export_is_judged_by_the_probes_that_had_a_text_branch_only_if_it_has_one(run, monkeypatch):
    monkeypatch.setattr("plbert.evaluation.readiness._erased", lambda _: "")
    checkpoint = Run(run).newest()
    with_branch((1, 2), (-2, -1), checkpoint.step).write(Run(run).probes_file)
    assert assess_saved(checkpoint, with_branch=True).answer == "ready"
    assert "worse than bare symbols" in assess_saved(checkpoint, with_branch=False).evidence


def test_the_export_command_names_an_earlier_checkpoint_by_its_folder(run):
    earlier = run / "checkpoints/step_000020"
    assert f"--run {earlier} " in NextSteps(Checkpoint(earlier)).export()
    assert f"--run {run} " in NextSteps(Run(run).newest()).export()


def test_the_export_command_names_a_renamed_checkpoint_by_its_folder(run):
    renamed = Path("checkpoints/mine")
    shutil.copytree(Run(run).newest().path, renamed)
    assert f"--run {renamed} " in NextSteps(Checkpoint(renamed)).export()


def test_a_short_run_is_not_ready_in_every_place_that_says_so(run):
    assert all(part in cli("train").stdout for part in ("For a voice: not ready", "Next: Add text"))
    assert plbert.evaluate()["readiness"]["answer"] == "not ready"
    assert "For a voice: not ready" in (run / "report.html").read_text(encoding="utf-8")
    assert "not ready for a voice" in cli("export", "--out", "out").stderr


def test_a_symbol_that_the_states_lose_is_noticed(run):
    build([sentence.replace(" kez", ", kez") for sentence in many_sentences(1500)], maps_from=run)
    model, corpus = read_model(Run(run).newest()), Corpus("built")
    evaluator, ids = Evaluator({"tr": corpus}, 20_000), corpus.maps.symbols.ids
    whole = evaluator(model, torch.float32, 40, History()).read_back
    assert {"sounds", "stress", ",", "."} == whole.keys() and not any(found.is_erased for found in whole.values())
    model.encoder.symbols.weight.data[ids["ˈ"]] = model.encoder.symbols.weight.data[ids["a"]]
    erased = evaluator(model, torch.float32, 40, History()).read_back
    assert erased["sounds"].is_erased and not erased["."].is_erased
