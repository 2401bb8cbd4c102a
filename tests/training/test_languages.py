"""One model on several corpora."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

import plbert
from plbert.batches.sampler import WINDOW_STEPS, Sampler
from plbert.config import Config, Mixing
from plbert.core.errors import InputError, MismatchError
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.evaluation.verdict import judge_together
from plbert.model.weights import read_model
from plbert.runs.results import Evaluation
from plbert.runs.run import Run
from tests.helpers import SENTENCES, build, cli, cli_json, many_sentences, plain_corpus, rows, write

# Model-written. Hindi needs the nasal tilde and Vietnamese tone digits, and both take the first free slot.
TEXTS = {
    "hi": [f"मैं {n} दिन से यहाँ हूँ और गाँव में रहता हूँ।" for n in range(60)],
    "vi": [f"Hôm nay tôi mua {n} quả cam ở chợ." for n in range(60)],
    "es": [f"El tren de la mañana llegó con {n} minutos de retraso." for n in range(60)],
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, project):
    folder = tmp_path_factory.mktemp("languages")
    shutil.copytree(project / "unused", folder / "data/tr")
    for lang, sentences in TEXTS.items():
        plain_corpus(lang, write(folder / f"{lang}.txt", "\n".join(sentences)), folder / "data" / lang, workers=1)
    data = [folder / "data" / lang for lang in ("tr", "hi", "vi")]
    return folder, plbert.train(data, folder / "runs/three", "tiny", steps=20)


@pytest.fixture
def result(trained):
    shutil.copytree(trained[0], ".", dirs_exist_ok=True)
    return trained[1]


def test_merged_ids_spell_what_each_corpus_said(result):
    mixture = Mixture(["data/vi", "data/hi", "data/tr"])
    slots = [set(Corpus(f"data/{lang}").maps.symbols.additions().values()) for lang in ("hi", "vi")]
    assert slots[0] & slots[1] and len(mixture.maps.symbols) == 178
    for name, own in mixture.originals.items():
        merged = mixture.corpora[name]
        for split in ("train", "validation"):
            before, after = (getattr(corpus, split).block(0) for corpus in (own, merged))
            assert [own.maps.symbols.symbols[i] for i in before.ids] == [
                merged.maps.symbols.symbols[i] for i in after.ids
            ]
            assert [own.maps.tokens.words[i] for i in before.classes] == [
                merged.maps.tokens.words[i] for i in after.classes
            ]
        assert (merged.frequencies()[0] == np.bincount(merged.train.block(0).ids, minlength=178)).all()
        assert not merged.frequencies()[0][mixture.maps.symbols.ids[mixture.maps.symbols.mask]]


@pytest.mark.parametrize("mix", [Mixing(temperature=1), Mixing(), Mixing(weights={"tr": 1, "es": 3})])
def test_the_batches_have_the_asked_shares_and_no_utterance_mixes_languages(result, mix):
    mixture = Mixture(["data/tr", "data/es"])
    sizes = {name: size ** (1 / mix.temperature) for name, size in mixture.sizes.items()}
    expected = 0.75 if mix.weights else sizes["es"] / sum(sizes.values())
    spanish, turkish = (mixture.maps.symbols.ids[symbol] for symbol in "ɲɯ")
    seen = Counter()
    for batch in map(Sampler(mixture, Config(mix=mix)).rows, range(1, WINDOW_STEPS + 1)):
        for ids in (batch.ids[batch.utterances == n] for n in range(1, batch.utterances.max() + 1)):
            assert not (spanish in ids and turkish in ids)
            seen[spanish in ids] += len(ids)
    assert seen[True] / seen.total() == pytest.approx(expected, abs=0.02)


def test_a_resume_is_exact_in_any_order_of_the_corpora_and_another_mix_is_refused(result):
    plbert.train(["data/vi", "data/tr", "data/hi"], config="tiny", steps=20, stop_at=7)
    run = "runs/hi+tr+vi"
    with pytest.raises(MismatchError, match="corpora are hi, tr, checkpoint has hi, tr, vi"):
        plbert.train(["data/tr", "data/hi"], run)
    with pytest.raises(MismatchError, match=r"mix\.weights\.tr is 2\.0, checkpoint has None"):
        plbert.train(run=run, settings={"mix.weights": {"tr": 2, "hi": 1, "vi": 1}})
    Path("data/hi").rename("data/moved")
    assert plbert.verify(run)["ok"]
    assert plbert.train(run=run)["weights_sha256"] == result["weights_sha256"]


def test_bad_mixes_are_named_and_leave_nothing(result):
    with pytest.raises(InputError, match=r"one for each of: es \(data/es\), tr \(data/tr\)"):
        plbert.train(["data/tr", "data/es"], "new", "tiny", settings={"mix.weights.turkish": 1})
    with pytest.raises(InputError, match="the same corpus"):
        plbert.train(["data/tr", "data/tr"], "new", "tiny")
    assert not Path("new").exists()


def test_each_language_has_its_metrics_its_pipeline_and_its_part_of_the_report(result):
    languages = result["eval"]["languages"]
    assert list(languages) == ["hi", "tr", "vi"] and len({of["word_loss"] for of in languages.values()}) == 3
    losses = [of["word_loss"] for of in languages.values()]
    assert min(losses) < result["eval"]["word_loss"] < max(losses)
    assert plbert.evaluate("runs/three", "data/hi")["baselines"]["word_loss"] == pytest.approx(
        languages["hi"]["baselines"]["word_loss"], rel=0.1
    )
    assert "By language" in cli("eval").stdout
    page = Path("runs/three/report.html").read_text(encoding="utf-8")
    assert all(f"Corpus, {name}" in page and f"Visible words named, {name}" in page for name in languages)

    plbert.export("runs/three", to="hf", out="out")
    for lang in ("hi", "vi"):
        row = rows(f"data/{lang}")[0]
        assert plbert.load("out", lang).encode(row.text).phonemes == row.phonemes
    assert plbert.predict(SENTENCES[0], lang="tr")["words"][0]["text"] == "Bugün"
    with pytest.raises(InputError, match=r"reads hi, tr, vi\. Say which with --lang"):
        plbert.predict(SENTENCES[0])


def test_one_failing_language_decides_the_verdict(result):
    found = Evaluation(**result["eval"]["languages"]["tr"])
    well = found.model_copy(update={"verdict": "learning", "evidence": "Fine.", "advice": "Go on."})
    stuck = found.model_copy(update={"verdict": "plateau", "evidence": "Stuck.", "advice": "Wait."})
    together = judge_together(well, {"es": well, "tr": stuck})
    assert (together.verdict, together.advice) == ("plateau", "Wait.")
    assert together.evidence == "In tr: Stuck. By language: es learning, tr plateau."


def test_a_language_is_added_and_the_old_ones_keep_a_share(result):
    flags = ["--data", "data/es", "--run", "runs/four", "--init-from", "runs/three", "--keep-old", 0.3]
    frozen = [f"--set=optimizer.{rate}=0" for rate in ("lr", "matrix_lr", "word_head_lr")]
    added = cli_json("train", *flags, "--config", "tiny", "--steps", 2, *frozen)
    old, new = (Run(f"runs/{name}").newest() for name in ("three", "four"))
    before = Mixture(["data/tr", "data/hi", "data/vi"]).shares(Mixing())
    assert new.config.mix.weights == pytest.approx({"es": 0.7} | {n: 0.3 * s for n, s in before.items()}, rel=1e-3)
    assert list(added["eval"]["languages"]) == ["es", "hi", "tr", "vi"]
    for word in ("bir", "cam", "मैं"):
        assert torch.equal(*(read_model(c).word_head.weight[c.maps.tokens.classes[word]] for c in (old, new)))
    shutil.rmtree("runs/three")
    assert cli_json("train", *flags, "--steps", 3)["resumed_from"] == 2
    with pytest.raises(MismatchError, match=r"keep-old is 0\.5, checkpoint has 0\.3"):
        plbert.train("data/es", "runs/four", keep_old=0.5)


def test_new_text_is_encoded_with_a_runs_maps(run, capsys):
    built = build([*many_sentences(40), "Bu Çxyzq ﬂ kelimesi yeni."], out="data/news", maps_from=run)
    assert Corpus("data/news").maps == Run(run).newest().maps
    assert 0 < built["coverage"]["word"] < 1
    assert plbert.evaluate(run, "data/news")["word_loss"] > 0
    plbert.train("data/news", config="tiny", steps=1, init_from=run)
    assert f"Kept {built['classes']} of the word head's {built['classes']} rows" in capsys.readouterr().err
    with pytest.raises(InputError, match="without --vocab-size"):
        build(maps_from=run, vocab_size=50)


def test_with_a_runs_maps_text_that_holds_its_mask_or_a_new_symbol_is_dropped():
    lines = [f"ab{'a' * n} ba" for n in range(30)]
    build(lines, g2p="none", out="first")
    built = build([*lines, "aMa", "a1a"], g2p="none", maps_from="first")
    assert built["dropped"] == {"symbol not in the table '1'": 1, "symbol not in the table 'M'": 1}
    assert json.loads(Path("built/symbols.json").read_bytes())["mask"] == "M"
