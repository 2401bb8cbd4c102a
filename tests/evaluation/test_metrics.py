import numpy as np
import pytest
import torch
import torch.nn.functional as F

import plbert
from plbert.corpus.store import Corpus
from plbert.evaluation.heldout import fixed_batches
from plbert.evaluation.metrics import means, measures
from plbert.evaluation.scoring import Guesses, Targets, model_guesses
from plbert.model.weights import read_model
from plbert.runs.run import Run


@pytest.fixture
def batches(corpus):
    return fixed_batches(Corpus(corpus), Corpus(corpus).train, 5000)


def test_copying_the_input_and_naming_only_separators_and_unknowns_scores_nothing(batches):
    targets = Targets.of(batches)
    inputs = np.concatenate([batch.inputs[batch.rows.utterances > 0] for batch in batches])
    zeros = np.zeros(len(inputs))
    metrics = means(measures(targets, Guesses(zeros, inputs, zeros, targets.classes.clip(max=1)[:, None])))
    assert (inputs == targets.ids).mean() > 0.85
    assert metrics["masked_phoneme_accuracy"] < 0.03
    assert metrics["word_accuracy"] == metrics["masked_word_accuracy"] == 0


def test_the_losses_are_the_papers(run, batches):
    model = read_model(Run(run).newest())
    metrics = means(measures(Targets.of(batches), model_guesses(model, batches, torch.float32)))
    phonemes, words = [], []
    for batch in batches:
        for number in range(1, batch.rows.utterances.max() + 1):
            at = batch.rows.utterances == number
            inputs, ids, classes = (torch.from_numpy(f[at]) for f in (batch.inputs, batch.rows.ids, batch.rows.classes))
            hidden = model.encoder(inputs[None], torch.ones(1, len(inputs)))[0].detach()
            phonemes += F.cross_entropy(model.phoneme_head(hidden), ids, reduction="none")[batch.chosen[at]].tolist()
            words += F.cross_entropy(model.word_head(hidden), classes, reduction="none").tolist()
    assert (metrics["phoneme_loss"], metrics["word_loss"]) == pytest.approx(
        (np.mean(phonemes), np.mean(words)), rel=1e-4
    )


def test_eval_repeats_what_train_measured(run):
    metrics = plbert.evaluate()
    assert metrics.pop("fault") and metrics.pop("next_step")
    assert metrics == Run(run).newest().state.eval.as_json() | {"run": "runs/tr", "probes": {}, "speech": {}}
    assert metrics["intervals"]["word_loss"][0] < metrics["word_loss"] < metrics["intervals"]["word_loss"][1]
    assert metrics["baselines"]["word_accuracy_lookup"] > 0.5 > metrics["baselines"]["word_accuracy"]
    for parts in (metrics["by_position"], metrics["by_length"]):
        weighted = np.average([part["word_loss"] for part in parts], weights=[part["phonemes"] for part in parts])
        assert weighted == pytest.approx(metrics["word_loss"], rel=1e-4)
    assert plbert.evaluate(run / "checkpoints/step_000020")["step"] == 20
