import numpy as np
import torch

import plbert
from plbert.batches.rare_symbols import injection_chances
from plbert.config import Config, preset, validated
from plbert.corpus.mixture import Mixture
from plbert.maps.symbols import PUNCTUATION, SymbolTable
from plbert.runs.run import Run
from plbert.training.objectives import objectives_of
from plbert.training.objectives.symbol_code import SymbolCode
from tests.helpers import build, loader


def test_injected_symbols_are_the_marks_and_the_rare_sounds():
    table = SymbolTable()
    counts = np.zeros(len(table))
    counts[table.encode("aeʒ")] = 5000, 5000, 3
    assert {table.symbols[i] for i in np.flatnonzero(injection_chances(table, counts))} == {*PUNCTUATION, "ʒ"}


def test_injected_symbols_fill_whole_words_that_are_not_predicted(corpus):
    config = validated(Config, preset("tiny") | {"masking.stray_rate": 0.2}, "")
    masked = loader(config, corpus).sampler.masked(1, objectives_of(config, Mixture([corpus])))[0]
    words, injected = masked.rows.words, masked.injected
    assert 0.1 < injected[words >= 0].mean() < 0.25
    assert (np.isin(words, words[injected]) == injected).all()
    assert (masked.inputs == masked.rows.ids)[masked.visible].all()


def test_marks_that_the_corpus_lacks_keep_their_own_codes():
    build([f"Bugün {n} kişi geldi, sonra gitti." for n in range(100)], out="data/tr")
    rates = {"optimizer.lr": 0.01, "optimizer.matrix_lr": 0.01}
    plbert.train(config="tiny", steps=80, settings=rates | {"masking.stray_rate": 0.3, "validation.every": 80})
    objectives, model = objectives_of(Run("runs/tr").newest().config, Mixture(["data/tr"])), plbert.load("runs/tr")
    (code,) = (each for each in objectives if isinstance(each, SymbolCode))

    def nearest(mark):
        states = model.encode_phonemes(f"sonra{mark}").hidden_states[-2].expand(len(code._codes), -1)
        return model.symbols.symbols[torch.argmin(code.subspace.squared_errors(states, code._codes))]

    assert [*map(nearest, "?!;")] == [*"?!;"]
