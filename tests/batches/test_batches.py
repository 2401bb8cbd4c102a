from collections import Counter

import datasets
import numpy as np
import pytest
import torch

from plbert.batches.batch import own_rows
from plbert.batches.masking import mask_words
from plbert.batches.sampler import WINDOW_STEPS, Sampler
from plbert.config import Batching, Config, Masking
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, Split
from plbert.maps import SymbolTable
from plbert.training.objectives.base import IGNORED
from plbert.training.objectives.word_prediction import WordPrediction
from tests.helpers import build, loader, plain_corpus, shared


def sampler(path, phonemes=1024, join_rate=0.1, **settings):
    return Sampler(Mixture([path]), Config(batch=Batching(phonemes=phonemes, join_rate=join_rate), **settings))


def utterances(rows):
    return [rows.utterances == number for number in range(1, rows.utterances.max() + 1)]


def test_a_batch_depends_on_its_step_and_seed_alone(corpus):
    walked = dict(loader(Config(), corpus).prefetched(range(1, 140)))
    for step in (139, 5, 128, 129):
        torch.testing.assert_close(walked[step].tensors, loader(Config(), corpus).batch(step).tensors, atol=0, rtol=0)
    assert not torch.equal(walked[5]["inputs"], loader(Config(seed=1), corpus).batch(5)["inputs"])


def numbered_corpus(monkeypatch, sentences, block_rows):
    monkeypatch.setattr("plbert.corpus.store._BLOCK_ROWS", block_rows)
    letters = str.maketrans("0123456789", "bcdefghijk")
    build([f"{'a' * 60} {str(n).translate(letters)}" for n in range(sentences)], g2p="none")
    return Corpus("built")


def test_a_far_step_reads_no_more_than_an_early_one(monkeypatch):
    assert len(numbered_corpus(monkeypatch, 20_000, 100).train.block_sizes) > 150
    block = Split.block
    for step in (10, 1_000_000):
        read = []
        monkeypatch.setattr(Split, "block", lambda split, index, read=read: read.append(index) or block(split, index))
        sampler("built").rows(step)
        assert 0 < len(read) <= 3 * 32  # a window may span a short group of blocks, and one on each side of it


def test_a_split_of_several_arrow_files_reads_as_one(monkeypatch):
    monkeypatch.setattr("plbert.corpus.store._FILE_BLOCKS", 3)
    split = numbered_corpus(monkeypatch, 1000, 100).train
    assert len(list(split.folder.glob("*.arrow"))) == 4
    stored = datasets.load_from_disk(split.folder)
    assert [row.text for row in split.utterances()] == list(stored["text"]) and len(set(stored["text"])) > 900
    ids = np.concatenate([split.block(index).ids for index in range(len(split.block_sizes))])
    assert ids.tolist() == [symbol for row in stored["ids"] for symbol in row]


def test_every_sentence_comes_once_an_epoch(corpus):
    plain, table = sampler(corpus, join_rate=0), Corpus(corpus).maps.symbols
    steps = 2 * WINDOW_STEPS
    seen = Counter(tuple(r.ids[u]) for r in map(plain.rows, range(1, steps + 1)) for u in utterances(r))
    assert set(seen) == {(0, *table.encode(row.phonemes), 0) for row in Corpus(corpus).train.utterances()}
    assert set(seen.values()) == {int(plain.epochs(steps)["tr"]), int(plain.epochs(steps)["tr"]) + 1}


def test_a_window_draws_on_many_blocks_and_still_no_sentence_comes_twice(monkeypatch):
    numbered_corpus(monkeypatch, 5000, 100)
    plain, split = sampler("built", join_rate=0), Corpus("built").train
    table = Corpus("built").maps.symbols
    blocks = range(len(split.block_sizes))
    block_of = {(0, *table.encode(row.phonemes), 0): index for index in blocks for row in split.utterances([index])}
    seen = [tuple(r.ids[u]) for r in map(plain.rows, range(1, 3 * WINDOW_STEPS + 1)) for u in utterances(r)]
    assert len({block_of[ids] for ids in seen[:1000]}) == 32
    assert len(set(seen[:3900])) == 3900 and set(seen) == block_of.keys()


def test_utterances_look_as_styletts2_feeds_them_and_reach_the_last_positions(corpus):
    lengths = []
    for rows in map(sampler(corpus).rows, range(1, WINDOW_STEPS + 1)):
        for utterance in utterances(rows):
            ids = rows.ids[utterance]
            assert (ids == 0).tolist() == [True, *[False] * (len(ids) - 2), True]
            assert rows.positions[utterance].tolist() == list(range(len(ids)))
            lengths.append(len(ids))
    assert min(lengths) < 40 and 500 < max(lengths) <= 512


def test_whole_words_are_masked_at_the_papers_rates(corpus):
    treatments = Counter()
    for step, rows in enumerate(map(sampler(corpus).rows, range(1, 100))):
        masked = mask_words(rows, Masking(word_rate=0.15, stray_rate=0), SymbolTable(), np.random.default_rng(step))
        assert not masked.chosen[rows.words < 0].any()
        assert (masked.inputs == rows.ids)[~masked.hidden].all()
        for word in (rows.words == number for number in range(rows.words.max() + 1)):
            assert len(set(masked.chosen[word])) == 1
            hidden = "mask" if (masked.inputs[word] == 29).all() else "noise"
            treatments[hidden if masked.hidden[word].all() else "kept" if masked.chosen[word].all() else "visible"] += 1
    shares = {treatment: count / treatments.total() for treatment, count in treatments.items()}
    assert shares == pytest.approx({"visible": 0.85, "mask": 0.12, "noise": 0.015, "kept": 0.015}, abs=0.008)


def test_one_word_rows_always_have_masked_positions():
    build(["Ev", "Su", "Taş"])
    rare = loader(Config(masking=Masking(word_rate=1e-9), batch=Batching(phonemes=1024)), "built")
    for batch in map(rare.batch, range(1, 20)):
        assert (batch["inputs"][batch["phoneme_targets"] != IGNORED] == 29).any()


def test_the_sampled_softmax_has_the_full_denominator_on_average(corpus):
    (masked, random), objective = sampler(corpus).masked(1), WordPrediction(Config(), Mixture([corpus]), None)
    objective.outputs, logits = 5000, random.normal(size=5000)
    draws = [objective.targets(masked, random) for _ in range(200)]
    real, candidates = masked.rows.utterances > 0, draws[0]["candidates"]
    assert candidates[draws[0]["word_targets"][real]].tolist() == masked.rows.classes[real].tolist()
    assert len(set(candidates.tolist())) == len(candidates) == 1024
    estimate = np.mean([np.exp(logits[draw["candidates"]] + draw["candidate_offsets"]).sum() for draw in draws])
    assert estimate == pytest.approx(np.exp(logits).sum(), rel=0.02)


@pytest.mark.parametrize("lang", ["tr", "es", "ru"])
def test_real_text_is_padded_by_under_five_percent_in_few_shapes(lang):
    plain_corpus(lang, shared(f"text/{lang}-xquad.jsonl"), "out", workers=1)
    for phonemes in (1024, 16384):
        batches = [rows.utterances for rows in map(sampler("out", phonemes).rows, range(1, WINDOW_STEPS + 1))]
        assert sum((b == 0).sum() for b in batches) < 0.05 * sum(b.size for b in batches)
        assert len({b.shape for b in batches}) <= 6


@pytest.mark.parametrize("ranks", [2, 3, 40])
def test_each_process_makes_only_its_own_rows_of_the_same_batch(corpus, ranks):
    batches = loader(Config(), corpus)
    whole = batches.batch(7)
    for rank in range(ranks):
        own, part = own_rows(whole.step_rows, rank, ranks), batches.batch(7, rank, ranks)
        assert (len(part["inputs"]), part.step_rows) == (max(1, len(own)), len(whole["inputs"]))
        torch.testing.assert_close(part.rows(0, len(own)).tensors, whole.rows(own.start, own.stop).tensors)
