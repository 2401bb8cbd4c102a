import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

import plbert
from plbert.config import Config, preset, validated
from plbert.corpus.store import Corpus
from plbert.evaluation.advice import _export, advise
from plbert.evaluation.evaluator import Evaluator
from plbert.model.weights import read_model
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.history import History
from plbert.runs.results import Estimate, ReadBack, SavedProbes, SpeechResult, SpeechScores
from plbert.runs.run import Run
from tests.helpers import build, cli, many_sentences
from tests.voices import save_recordings

TAUGHT = {"voice.model": "kokoro"}


def speech(bare, untrained=(-3, -2), step=1000, recordings=300):
    """The intervals of its length error minus each baseline's."""
    own = SpeechScores(length_error_ms=Estimate(value=47, interval=(46, 48)))
    gaps = {"bare symbols": bare, "untrained": untrained}
    differences = {name: SpeechScores(length_error_ms=Estimate(value=0, interval=gap)) for name, gap in gaps.items()}
    counts = dict.fromkeys(["fit_recordings", "scored_recordings", "skipped_recordings", "matched_words"], recordings)
    found = SpeechResult(scores=own, baselines=dict.fromkeys(gaps, own), differences=differences, step=step, **counts)
    return SavedProbes(speech={"clips": found})


@pytest.mark.parametrize(
    ("settings", "step", "commas", "probes", "fault", "next_step"),
    [
        (TAUGHT, 1000, 1, speech((-2, -1)), None, "plbert export"),
        (TAUGHT, 1000, 1, speech((1, 2), recordings=3), None, "plbert export"),
        (TAUGHT, 1000, 1, speech((1, 2), step=500), None, "plbert export"),
        ({}, 1000, 1, speech((1, 2)), "worse than bare symbols", "--teacher auto"),
        (TAUGHT, 1000, 0.98, speech((-2, -1)), "98% of ','", "--steps 2000"),
        (TAUGHT, 600, 1, SavedProbes(), "step 600 of 1,000", "finish"),
        (TAUGHT | {"steps": 40}, 40, 1, SavedProbes(), "the recipe needs", "--steps 889"),
        (TAUGHT | {"voice.dimensions": None, "steps": 200}, 200, 0.98, SavedProbes(), None, "export"),
    ],
)
def test_the_fault_and_the_next_step(run, settings, step, commas, probes, fault, next_step, monkeypatch):
    monkeypatch.setattr("plbert.evaluation.advice.ENOUGH_TEXT", 1000)
    real = Run(run.rename("my run")).newest()
    config = validated(Config, preset("small") | {"steps": 1000} | settings, "")
    evaluation = SimpleNamespace(verdict="learning", read_back={",": ReadBack(share=commas, count=300)})
    checkpoint = SimpleNamespace(config=config, step=step, path=real.path, state=real.state, maps=real.maps)
    found = advise(checkpoint, evaluation, probes)
    assert (fault in found.fault if fault else not found.fault) and next_step in found.next_step
    assert "plbert " not in found.next_step or " --run 'my run" in found.next_step


def test_the_export_command_names_an_earlier_checkpoint_by_its_folder(run):
    earlier = run / "checkpoints/step_000020"
    assert f"--run {earlier} " in _export(Checkpoint(earlier), Run(run))
    assert f"--run {run} " in _export(Run(run).newest(), Run(run))


def test_the_export_command_names_a_renamed_checkpoint_by_its_folder(run):
    renamed = Path("checkpoints/mine")
    shutil.copytree(Run(run).newest().path, renamed)
    assert f"--run {renamed} " in _export(Checkpoint(renamed), None)


def test_a_short_run_gets_the_same_advice_in_every_place(run):
    assert "Next: Add text" in cli("train").stdout and plbert.evaluate()["next_step"].startswith("Add text")
    assert "Add text" in (run / "report.html").read_text("utf-8") and "Add text" in cli("export", "--out", "out").stderr


def test_a_probe_refreshes_the_page_when_the_corpus_is_named_too(run, brief_probe):
    save_recordings("grids", 12)
    plbert.evaluate(data="data/tr", probes=["grids"])
    assert "grids" in (run / "report.html").read_text("utf-8")


def test_a_symbol_that_the_states_lose_is_noticed(run):
    build([sentence.replace(" kez", ", kez") for sentence in many_sentences(1500)], maps_from=run)
    model, corpus = read_model(Run(run).newest()), Corpus("built")
    evaluator, ids = Evaluator({"tr": corpus}, 20_000), corpus.maps.symbols.ids
    whole = evaluator(model, torch.float32, 40, History()).read_back
    assert {"sounds", "stress", ",", "."} == whole.keys() and not any(found.is_erased for found in whole.values())
    model.encoder.symbols.weight.data[ids["ˈ"]] = model.encoder.symbols.weight.data[ids["a"]]
    erased = evaluator(model, torch.float32, 40, History()).read_back
    assert erased["sounds"].is_erased and not erased["."].is_erased
