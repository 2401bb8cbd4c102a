"""Each verdict, on a real run that was made to go that way, or on a written history of validations."""

import pickle
import random

import datasets
import pytest

import plbert
from plbert.api.import_original import import_original
from plbert.evaluation.verdict import judge
from plbert.runs.history import History, Validation
from plbert.runs.results import ObjectiveLosses, Scores
from plbert.runs.run import Run
from tests.helpers import rows, write


def rates(value):
    return {f"optimizer.{name}": value for name in ("lr", "matrix_lr", "word_head_lr")}


def verdict(steps, settings=None, **options):
    settings = {
        "model.layers": 3,
        "validation.every": 50,
        "checkpoint.every": 9999,
        "hardware.precision": "fp32",
        **(settings or {}),
    }
    return plbert.train(config="tiny", steps=steps, settings=settings, **options)["eval"]


def test_plateau(corpus):
    assert verdict(50, rates(1e-5))["verdict"] == "plateau"


def test_a_falling_loss_is_no_plateau_even_before_words_are_read(corpus):
    found = verdict(8)
    assert found["word_accuracy"] < found["baselines"]["word_accuracy"] + 0.05 and found["verdict"] == "learning"


@pytest.fixture
def judged(project):
    """The verdict after validations at steps 100, 200 and so on, each given as (held-out loss, training loss)."""
    real = Run(project / "runs/tr").newest().state.eval

    def at(step, held_out, training):
        losses = ObjectiveLosses(held_out={}, weighted=held_out, weighted_on_training_text=training)
        return real.model_copy(update={"step": step, "objectives": losses, "word_accuracy": 0.5})

    def judge_last(*losses, **state):
        *earlier, last = (at(100 * number, *pair) for number, pair in enumerate(losses, start=1))
        scores = Scores(**{name: getattr(last, name) for name in Scores.model_fields})
        return judge(scores, History(tuple(Validation.of(each, 2, True) for each in earlier), **state))

    return judge_last


def test_converged_comes_once_all_layers_have_grown(judged):
    flat = [(3, 3), (2, 2), (2, 2), (1.99, 1.99)]
    assert judged(*flat).verdict == "converged"
    assert judged(*flat, fully_grown=False).verdict == judged(*flat[:2]).verdict == "learning"


def test_overfitting_is_seen_while_layers_grow_and_the_advice_names_a_checkpoint_that_exists(judged):
    losses = [(3, 3), (2, 1.8), (2.1, 1.2)]
    found = judged(*losses, fully_grown=False, saved_steps=frozenset({200}))
    assert found.verdict == "overfitting" and "export the checkpoint of step 200." in found.advice
    assert "about --steps 200." in judged(*losses).advice


def test_the_jump_after_a_new_layer_is_no_divergence(judged):
    losses = [(2, 2), (2.5, 2.5)]
    assert (judged(*losses).verdict, judged(*losses, settled=False).verdict) == ("diverged", "learning")


def test_diverged(corpus):
    verdict(40)
    assert verdict(60, rates(1.0) | {"optimizer.decay": 0})["verdict"] == "diverged"


@pytest.mark.parametrize(
    ("fault", "evidence"), [("missing", "unknown to the token map"), ("shuffled", "don't belong together")]
)
def test_broken_data(corpus, fault, evidence):
    sounds = [[row.phonemes[a:b] for a, b in zip(row.starts, row.ends, strict=True)] for row in rows(corpus)]
    chance = random.Random(0)
    ids = [[chance.randrange(100) + 1000 * (fault == "missing") for _ in row] for row in sounds]
    datasets.Dataset.from_dict({"phonemes": sounds, "input_ids": ids}).save_to_disk("processed")
    write("token_maps.pkl", pickle.dumps({n: {"word": f"w{n}", "token": n} for n in range(100)}))
    import_original("processed", "imported")
    found = verdict(5, data="imported")
    assert found["verdict"] == "broken data" and evidence in found["evidence"]
