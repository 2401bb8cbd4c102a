"""What each release wrote must open, whole, and carry on."""

import json
import shutil
from pathlib import Path

import datasets
import pytest
import torch

import plbert
from plbert.corpus.store import Corpus
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec, installed_version
from tests.helpers import SENTENCES, contents, rows, write
from tests.release.make import STEPS, STOP, speech_of, word_vectors

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def expected(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    return json.loads(Path("expected.json").read_bytes())


def test_there_is_a_release():
    assert RELEASES


def test_opening_rewrites_nothing(expected):
    before = contents(".")
    for folder in [*Path("runs").iterdir(), *Path("exports").iterdir()]:
        assert plbert.verify(folder)["ok"] and plbert.load(folder).symbols
    assert contents(".") == before


def test_a_corpus_opens_whole(expected):
    assert sorted(row.text for row in rows("data/tr")) == sorted(SENTENCES)
    stored, table = datasets.load_from_disk("data/tr/train"), Corpus("data/tr").maps.symbols
    assert [table.encode(row["phonemes"]) for row in stored] == [row["ids"] for row in stored]
    assert Corpus("pieces/tr").maps.tokens.tokenizer.piece("birler") == "bir"


def test_the_same_build_again_leaves_the_corpus_that_runs_depend_on(expected):
    before = Corpus("data/tr")
    text = before.text
    assert plbert.build_map("tr", write("tr.txt", "\n".join(SENTENCES)))["fingerprint"] == before.fingerprint
    assert Corpus("data/tr").text == text
    plbert.build_map("tr", write("more.txt", "\n".join(SENTENCES[::-1])), "more", maps_from="runs/plain")
    assert Corpus("more").text == text


@pytest.mark.parametrize(
    ("expected", "name"),
    [
        pytest.param(path, run.name, id=f"{path.name}-{run.name}")
        for path in RELEASES
        for run in sorted(path.glob("runs/*"))
    ],
    indirect=["expected"],
)
def test_a_run_resumes_to_where_that_release_would_have_ended(expected, name, capsys):
    run = f"runs/{name}"
    assert plbert.verify(run)["problems"] == []
    assert plbert.evaluate(run)["word_loss"] == pytest.approx(expected[name]["stopped"], rel=1e-4)
    result = plbert.train(run=run)
    assert (result["resumed_from"], result["step"]) == (STOP, STEPS)
    had_text_teacher = any(Path().glob("pieces/*/teachers")) and name == "mixed"  # so it ends elsewhere
    assert ("goes on without that loss" in capsys.readouterr().err) == had_text_teacher
    tolerance = 0.02 if had_text_teacher else 1e-4
    assert result["eval"]["word_loss"] == pytest.approx(expected[name]["finished"], rel=tolerance)
    assert plbert.verify(run)["ok"] and plbert.train(run=run, steps=STEPS + 1)["step"] == STEPS + 1
    # With `to` given, the voice of a corpus for Kokoro is not downloaded.
    assert plbert.write_report(run).is_file() and plbert.export(run, to="styletts2", out="out")["step"] > STEPS


@pytest.mark.parametrize("folder", ["runs/plain", "exports/styletts2", "exports/hf", "exports/imported"])
def test_an_encoder_gives_the_states_that_it_gave(expected, folder):
    states = plbert.load(folder).encode_phonemes(expected["encoded"]["phonemes"]).hidden_states
    torch.testing.assert_close(states[:3], torch.tensor(expected["encoded"]["states"]), atol=1e-4, rtol=0)


@pytest.mark.parametrize("expected", [path for path in RELEASES if (path / "exports/branched").exists()], indirect=True)
def test_a_text_branch_gives_the_vectors_that_it_gave(expected):
    found = word_vectors("exports/branched", expected["encoded"]["phonemes"])
    torch.testing.assert_close(found, torch.tensor(expected["word_vectors"]), atol=1e-3, rtol=0)
    assert found.any() and plbert.verify("exports/branched")["ok"]


@pytest.mark.parametrize("expected", [path for path in RELEASES if (path / "exports/adapted").exists()], indirect=True)
def test_an_adapted_voice_speaks_as_it_did_and_its_shipped_form_gets_the_same_ids(expected):
    assert speech_of("exports/adapted") == pytest.approx(expected["speech"], rel=0.04)  # the generator draws noise
    assert plbert.phonemize(SENTENCES[0], run="shipped")[0].ids == expected["shipped"]


@pytest.mark.parametrize(
    "expected", [path for path in RELEASES if (path / "shipped/model.onnx").exists()], indirect=True
)
def test_a_shipped_voice_speaks_as_it_did(expected):
    assert speech_of("shipped") == pytest.approx(expected["speech"], rel=0.04)


def test_an_export_is_verified_and_replaced(expected):
    assert plbert.verify("exports/styletts2")["ok"]
    assert plbert.export("runs/mixed", out="exports/styletts2")["step"] == STOP


PIPELINES = {
    f"{path.stem}-{language}": saved
    for path in Path(__file__).parent.glob("pipelines-*.json")
    for language, saved in json.loads(path.read_bytes()).items()
}


@pytest.mark.parametrize("name", PIPELINES)
def test_a_saved_pipeline_gives_the_phonemes_that_it_gave(name):
    """Faults included: a voice has learned them. The texts are model-written."""
    saved = PIPELINES[name]
    write("pipeline.json", json.dumps(saved["pipeline"]))
    if (spec := TextSpec.load(Path())).g2p_version != installed_version(spec.g2p):
        pytest.skip(f"pinned with {spec.description}")
    assert {text: Pipeline.restore(spec).line(text).phonemes for text in saved["phonemes"]} == saved["phonemes"]
