"""The state's subspaces, and a voice's encoder as the teacher."""

from pathlib import Path

import numpy as np
import pytest
import torch

import plbert
from plbert.batches.rows import Rows
from plbert.batches.translation import translate
from plbert.config import Config
from plbert.core.errors import InputError, MismatchError
from plbert.corpus.store import Corpus
from plbert.maps import SymbolTable
from plbert.runs.run import Run
from plbert.text.spelling import kokoro_table, spelling_for
from plbert.training.objectives.subspace import _basis
from tests.helpers import SENTENCES, build, cli_json, contents, loader, logged
from tests.hub import hub
from tests.voices import save_voice


def test_the_subspaces_directions_are_orthonormal():
    frame = _basis(48, torch.device("cpu"), torch.float64)
    torch.testing.assert_close(frame @ frame.T, torch.eye(48).double())


def test_the_teacher_gets_each_utterance_in_its_own_spelling(corpus):
    ours, theirs = Corpus(corpus).maps.symbols, kokoro_table()
    rows, spelling = loader(Config(), corpus).sampler.rows(1), spelling_for(theirs, "tr")
    found = translate(rows, ours, theirs, spelling)
    for number in range(1, rows.utterances.max() + 1):
        text = "".join(ours.symbols[index] for index in rows.ids[rows.utterances == number])
        own = found.utterances == number
        assert "".join(theirs.symbols[index] for index in found.ids[own]) == spelling.respell(text)[0]
        assert found.positions[own].tolist() == list(range(own.sum()))
    stressed = rows.ids == ours.ids["ˈ"]
    assert (np.take_along_axis(found.ids, found.places, 1)[stressed] == theirs.ids["ˈ"]).all()
    assert (found.places[rows.utterances == 0] < 0).all()


def test_a_run_learns_from_a_voice_and_resumes_exactly_unless_the_voice_changed(corpus):
    save_voice("voice.pth", 64)
    options = {"config": "tiny", "steps": 20, "teacher": "voice.pth"}
    whole, losses = plbert.train(run="whole", **options), logged("whole", "voice_loss")
    assert np.median(losses[-5:]) < 0.8 * np.median(losses[:5])
    plbert.train(stop_at=9, **options)
    Path("voice.pth").rename("moved.pth")
    assert plbert.train(teacher="moved.pth")["weights_sha256"] == whole["weights_sha256"]
    assert plbert.evaluate("runs/tr")["step"] == plbert.export("runs/tr", out="out")["step"] == 20
    save_voice("moved.pth", 128)
    before = contents("runs/tr")
    with pytest.raises(MismatchError):
        plbert.train(steps=21)
    assert contents("runs/tr") == before
    with pytest.raises(MismatchError, match=r"voice\.model is None"):
        plbert.train(steps=21, settings={"voice.model": None})


def test_auto_takes_kokoro_and_a_text_model_is_sent_to_the_text_branch(corpus, downloaded):
    plbert.train(config="tiny", steps=1, teacher="auto")
    assert Run("runs/tr").newest().config.voice.model == "kokoro"
    with pytest.raises(InputError, match="plbert export --text-model"):
        plbert.train(run="other", config="tiny", teacher="google-bert/bert-base-multilingual-cased")


def test_a_resume_with_auto_keeps_its_teacher(corpus):
    save_voice("voice.pth", 64)
    plbert.train(run="voiced", config="tiny", steps=2, stop_at=1, teacher="voice.pth")
    assert plbert.train(run="voiced", teacher="auto")["finished"]


def test_kokoro_is_a_teacher_by_its_name_on_the_hub(corpus):
    save_voice("weights", 64, net=False)
    files = {"kokoro-v1_0.pth": Path("weights").read_bytes(), "config.json": b'{"plbert": {"num_hidden_layers": 2}}'}
    with hub("someone/Kokoro-82M", files) as address:
        cli_json(
            "train", "--config", "tiny", "--steps", 2, "--teacher", "someone/Kokoro-82M", env={"HF_ENDPOINT": address}
        )
    assert len(logged(key="voice_loss")) == 2


def test_a_run_that_starts_from_a_voice_stays_near_its_states(corpus):
    save_voice("voice.pth", 64)
    before = plbert.load("voice.pth", "tr").encode(SENTENCES[0]).hidden_states
    moved = {}
    for name, settings in (("held", {}), ("free", {"voice.model": None})):
        plbert.train(run=name, config="tiny", steps=12, init_from="voice.pth", settings=settings)
        moved[name] = (plbert.load(name).encode(SENTENCES[0]).hidden_states - before).norm()
    assert moved["held"] < 0.5 * moved["free"]


def test_teachers_that_cant_work_are_refused(corpus):
    save_voice("voice.pth")
    with pytest.raises(InputError, match="needs its hidden size, 128"):
        plbert.train(config="tiny", teacher="voice.pth", settings={"voice.dimensions": None})
    with pytest.raises(InputError, match="too few for the symbol"):
        plbert.train(config="tiny", teacher="voice.pth", settings={"voice.dimensions": 60})
    assert not Path("runs").exists()


def test_a_voice_that_cant_read_the_corpus_is_no_teacher():
    save_voice("voice.pth", 64)
    build([f"бвг где{'ж' * n} зик" for n in range(40)], g2p="none", out="data/other")
    with pytest.raises(InputError, match=r"can't read \d\d% of the corpus's symbols, such as ж"):
        plbert.train(config="tiny", teacher="voice.pth")


def test_a_teachers_row_that_overflows_is_cut_and_unknown_symbols_have_no_place():
    ours, theirs = SymbolTable(), kokoro_table()
    ids = np.array([[0, *ours.encode("ɚ ɚʘ"), 0], [0, *ours.encode('"a'), 0, 0, 0]])
    utterances, positions = np.array([[1] * 6, [2] * 4 + [0] * 2]), np.array([range(6), [0, 1, 2, 3, 0, 0]])
    found = translate(Rows(ids, utterances, positions, ids, ids), ours, theirs, spelling_for(theirs, "en-us"))
    assert ["".join(theirs.symbols[index] for index in row) for row in found.ids] == ["$əɹ əɹ", '$"a$$$']
    assert found.places.tolist() == [[0, 1, 3, 4, -1, -1], [0, 1, 2, 3, -1, -1]]
