import json
import pickle
import random
from pathlib import Path

import datasets
import pytest
import torch
from transformers import AlbertConfig, AlbertForMaskedLM

import plbert
from plbert.api.import_original import import_original
from plbert.core.errors import InputError, MismatchError
from plbert.corpus.store import Corpus
from plbert.maps.symbols import STOCK_SYMBOLS
from plbert.model.weights import read_model
from plbert.runs.run import Run
from plbert.voice.encoders import open_encoder
from tests.helpers import build, cli_json, contents, rows, shared, write
from tests.hub import hub
from tests.originals import PARAMS, Hostile

EMBEDDING = "encoder.embeddings.word_embeddings.weight"
FROZEN = {"optimizer.lr": 0, "optimizer.matrix_lr": 0, "optimizer.word_head_lr": 0, "validation.phonemes": 512}


def started_from(source, data="data/tr"):
    plbert.train(data, "warm", "tiny", steps=1, init_from=source, settings=FROZEN)
    return read_model(Run("warm").newest()), Corpus(data).maps


@pytest.mark.parametrize(("prefix", "imported"), [("module.", False), ("", False), ("", True)])
def test_rows_of_an_original_go_over_by_symbol_and_by_word(corpus, original, prefix, imported, capsys):
    net = original(prefix)
    reversed_table = ["$", *reversed(STOCK_SYMBOLS[1:])]
    write("original/symbols.json", json.dumps(reversed_table))
    model, maps = started_from(import_original("original", "imported")["out"] if imported else "original")
    for symbol in "$ aˈM":
        new, old = maps.symbols.ids[symbol], reversed_table.index(symbol)
        assert torch.equal(model.encoder.symbols.weight[new], net[EMBEDDING][old])
        assert torch.equal(model.phoneme_head.weight[new], net["mask_predictor.weight"][old])
    for word, old in (("deniz", 2), ("ve", 0), ("<sep>", 3)):
        assert torch.equal(model.word_head.weight[maps.tokens.classes[word]], net["word_predictor.weight"][old])
    assert model.word_head.weight[maps.tokens.classes["bir"]].abs().max() < 0.2
    assert torch.equal(model.encoder.positions.weight, net["encoder.embeddings.position_embeddings.weight"])
    assert "of the word head's" in capsys.readouterr().err


@pytest.mark.parametrize("to", [None, "styletts2", "hf"])
def test_our_own_runs_and_exports_start_a_new_language(run, to):
    build(["Un bon vin blanc.", "Le chant des enfants.", "Nous mangeons du pain."], "fr")
    old = read_model(Run(run).newest()).encoder
    model, maps = started_from(plbert.export(to=to, out="out")["out"] if to else run, "built")
    kept = (model.encoder.symbols.weight == old.symbols.weight).all(dim=1)
    assert (~kept).nonzero().tolist() == [[maps.symbols.ids["\u0303"]]]
    assert torch.equal(model.encoder.ffn_in.weight, old.ffn_in.weight)


def test_a_warm_start_has_lower_rates_takes_the_shape_and_resumes(corpus, original):
    original(heads=False)
    options = {"config": "tiny", "steps": 4, "init_from": "original"}
    plbert.train(stop_at=2, **options)
    config = Run("runs/tr").newest().config
    assert (config.model.hidden, config.optimizer.matrix_lr) == (32, 2e-4)
    assert plbert.train(**options)["weights_sha256"] == plbert.train(run="whole", **options)["weights_sha256"]
    with pytest.raises(InputError, match="already under way"):
        plbert.train(init_from="whole")
    with pytest.raises(MismatchError, match=r"model\.hidden is 64, but the model of --init-from has 32"):
        plbert.train(run="other", settings={"model.hidden": 64}, **options)


def test_a_hugging_face_albert_by_folder_and_by_name(corpus):
    albert = AlbertForMaskedLM(AlbertConfig(**PARAMS))
    albert.save_pretrained("albert")
    model, _ = started_from("albert")
    assert torch.equal(model.encoder.projection.weight, albert.albert.encoder.embedding_hidden_mapping_in.weight)
    with hub("example/albert", {name: Path("albert", name).read_bytes() for name in contents("albert")}) as url:
        settings = [f"--set={key}={value}" for key, value in FROZEN.items()]
        flags = ["--config", "tiny", "--steps", 1, "--init-from", "example/albert", *settings]
        named = cli_json("train", *flags, env={"HF_ENDPOINT": url})
    assert named["weights_sha256"] == Run("warm").newest().state.weights_sha256


def test_the_real_kokoro_encoder_is_read_by_its_own_table():
    folder = shared("kokoro-plbert")
    source = open_encoder(folder)
    assert (source.symbols.ids["\u0303"], source.symbols.ids["A"], len(source.symbols)) == (17, 24, 178)
    assert plbert.verify(folder)["ok"]
    assert plbert.load(folder, lang="en-us").encode("Hello there.").hidden_states.shape[1] == 768


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"drop": ("ffn.bias",)}, "lacks 1 of the encoder's 23 tensors: .*ffn.bias"),
        ({"drop": ("mask_predictor.bias",)}, "only half of mask_predictor"),
        ({"vocab_size": 154}, "vocab_size: 154, but step_5.t7 has 178"),
        ({"hidden_size": 768}, "hidden_size: 768, but step_5.t7 has 32"),
        ({"hidden_act": "relu"}, "hidden_act: relu"),
    ],
)
def test_what_is_missing_or_disagrees_is_reported_by_value(original, fault, message):
    original(**fault)
    with pytest.raises((InputError, MismatchError), match=message):
        import_original("original", "out")
    assert not Path("out").exists()


def test_a_token_map_of_another_run_is_reported(original):
    original()
    write("original/token_maps.pkl", pickle.dumps({1: {"word": "a", "token": 8}}))
    with pytest.raises(MismatchError, match=r"has 9 classes, but the word head .* has 4"):
        import_original("original", "out")


@pytest.mark.parametrize("name", ["token_maps.pkl", "step_5.t7"])
def test_a_hostile_pickle_runs_nothing(original, name):
    original()
    if name.endswith("pkl"):
        write(f"original/{name}", pickle.dumps({1: Hostile()}))
    else:
        torch.save({"net": Hostile()}, f"original/{name}")
    with pytest.raises(InputError, match=r"othing in it was run|must have 'net'"):
        import_original("original", "out")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"prefix": ""}, "23 of 23 tensors would stay random"),
        ({"drop": ("position_ids",)}, "raises KeyError"),
        ({"drop": ("ffn.weight",)}, "1 of 23 tensors would stay random"),
        ({"vocab_size": 154}, "is (178, 128), but config.yml makes it (154, 128)"),
    ],
)
def test_verify_says_what_styletts2_would_not_load(original, fault, message):
    original(folder="good")
    original(**fault)
    assert plbert.verify("good")["ok"]
    assert message in " ".join(plbert.verify("original")["problems"])
    write("good/step_best.t7", "")
    assert "crashes the loader" in plbert.verify("good")["problems"][0]


def test_export_mends_a_one_gpu_checkpoint(original):
    original(prefix="")
    plbert.export("original", out="mended")
    assert plbert.verify("mended")["ok"]


@pytest.mark.parametrize("subwords", [False, True])
def test_a_processed_data_set_becomes_a_corpus_that_trains(original, subwords):
    original()
    ids = [[8, 9, 181065, 5], [11, 7], random.Random(0).choices([7, 9, 11], k=300)]
    phonemes = [["dˈenɪz", "vɛ", "(ɡˈœl)", "."], ["ðə", "dˈenɪz"], [f"vɛ{'a' * (n % 7)}" for n in range(300)]]
    columns = {"phonemes": phonemes, "input_ids": [[[i] for i in row] for row in ids] if subwords else ids}
    datasets.Dataset.from_dict(columns).save_to_disk("original/processed")
    summary = import_original("original/processed", "corpus", lang="tr")
    assert (summary["missing_ids"], summary["words"]) == ({"181065": 1}, 305)
    assert Corpus("corpus").maps.tokens.words == ("<sep>", "<unk>", "ve", "the", "deniz")
    assert {row.phonemes: row.words for row in rows("corpus")}["dˈenɪz vɛ ɡˈœl ."] == ["Deniz", "ve", "<unk>"]
    assert plbert.train("corpus", "run", "tiny", steps=2)["step"] == 2


def test_parquet_with_a_tokenizers_ids_becomes_a_corpus(capsys):
    vocabulary = write("bert/vocab.txt", "[UNK]\n[CLS]\n[SEP]\nev\n##ler\nsu\n.\n").parent
    records = [{"input_ids": [[3, 4], *[[5]] * n, [6]], "phonemes": ["evlˈɛɾ", *["sˈu"] * n, "."]} for n in range(9)]
    Path("set/tr").mkdir(parents=True)
    datasets.Dataset.from_list(records).to_parquet("set/tr/train-00000.parquet")
    with pytest.raises(InputError, match="--tokenizer"):
        import_original("set/tr", "corpus")
    assert import_original("set/tr", "corpus", tokenizer=vocabulary)["missing_ids"] == {}
    assert min(rows("corpus"), key=lambda row: abs(len(row.words) - 2)).words == ["evler", "su"]
    other = import_original("set/tr", "other", tokenizer=write("other.txt", "[UNK]\n[CLS]\n[SEP]\n"))
    assert other["coverage"]["unknown"] == 1 and "NO WORD IS KNOWN" in capsys.readouterr().err
