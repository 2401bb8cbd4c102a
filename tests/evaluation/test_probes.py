import gzip
import random

import numpy as np
import pytest

import plbert
from plbert.core.errors import InputError
from plbert.evaluation.bootstrap import interval
from plbert.evaluation.probes.features import encode
from plbert.evaluation.probes.tasks import tasks_from_files
from plbert.maps import SymbolTable
from plbert.text.pipeline import Pipeline
from tests.helpers import cli, cli_json, many_sentences, shared, write
from tests.text.test_normalize import pipeline

TAGS = {"kedi": "NOUN", "deniz": "NOUN", "geldi": "VERB", "uyudu": "VERB", "büyük": "ADJ", "sarı": "ADJ"}


def treebank(name, tag=TAGS.get):
    chance = random.Random(name)
    sentences = [[chance.choice(list(TAGS)) for _ in range(6)] for _ in range(120)]
    lines = ["".join(f"{n}\t{w}\t_\t{tag(w)}\t_\t_\t_\t_\t_\t_\n" for n, w in enumerate(s, 1)) for s in sentences]
    return write(name, "\n".join(lines))


def test_a_probe_finds_what_is_there_and_not_what_isnt(run):
    found = plbert.evaluate(probes=[treebank("real.conllu")])["probes"]["parts_of_speech"]
    assert found["accuracy"] > 0.95 and found["majority"] == 1
    assert (found["fit_words"], found["scored_words"]) == (72 * 6, 48 * 6)
    chance = random.Random(0)
    noise = plbert.evaluate(probes=[treebank("noise.conllu", lambda _: chance.choice("AB"))])["probes"][
        "parts_of_speech"
    ]
    assert all(0.38 < noise[name] < 0.62 for name in ("accuracy", "untrained", "majority"))


def test_the_real_files_are_paired_whatever_their_order():
    names = [
        "helsinki-prosody-test.txt.gz",
        "helsinki-prosody-dev.txt.gz",
        "tr_boun-ud-dev.conllu.gz",
        "tr_boun-ud-test.conllu.gz",
    ]
    paths = [shared(f"probes/{name}") for name in names]
    prominence, boundary, speech = tasks_from_files(paths)
    assert (prominence.name, boundary.name, speech.name, speech.language) == (
        "prominence",
        "boundary",
        "parts_of_speech",
        "tr",
    )
    test_words = " ".join(line.split("\t")[0] for line in gzip.decompress(paths[0].read_bytes()).decode().splitlines())
    assert all(" ".join(sentence.tokens) in test_words for sentence in prominence.scored[:50])
    assert {label for sentence in prominence.fit for label in sentence.labels} == {"plain", "prominent", None}


def test_conllu_as_people_save_it_with_words_that_the_treebank_splits():
    rows = [
        "# text",
        "1-2\tevdeydi\t_\t_",
        "1\tevde\t_\tNOUN",
        "2\tydi\t_\tAUX",
        "2.1\tx\t_\tX",
        "3\t{}\t_\tNUM",
        "4\t.\t_\tPUNCT",
        "",
    ]
    content = "".join("\r\n".join(rows).format(n) + "\r\n" for n in range(20))
    (task,) = tasks_from_files([write("A.CONLLU", content, "utf-16")])
    assert min(task.fit) == (("evdeydi", "0", "."), ("NOUN", "NUM", None))
    with pytest.raises(InputError, match="line 2: not CoNLL-U"):
        tasks_from_files([write("b.conllu", content.replace("\t", " "))])


def test_pauses_are_labels_and_never_input():
    (task,) = tasks_from_files([write("a.txt", "".join(f'Evet, "{n}" dedi; sonra gitti.\n' for n in range(20)))])
    assert min(task.fit) == (("Evet", "0", "dedi", "sonra", "gitti"), ("pause", "none", "pause", "none", None))


def test_tokens_get_their_own_phonemes():
    table = SymbolTable()
    encoded = encode(["Of", "the", ",", "well-known", "day"], pipeline("en"), table)
    spoken = ["".join(table.symbols[i] for i in encoded.ids[start:end]) for start, end in encoded.spans]
    assert spoken == ["ʌv", "ðə", "", "wˈɛl nˈoʊn", "dˈeɪ"]
    kokoro = SymbolTable.from_user_file(shared("kokoro-plbert/vocab.json"))
    spelled = Pipeline(pipeline("en").spec.spelled_for(kokoro))
    assert encode(["day"], spelled, kokoro).ids == [0, *kokoro.encode("dˈA"), 0]


def test_an_interval_is_as_wide_as_the_utterances_not_the_phonemes_allow():
    values = np.random.default_rng(0).random(400) < 0.5
    low, high = interval(values.repeat(50), np.ones(20_000), np.arange(400).repeat(50))
    assert low < values.mean() < high and high - low == pytest.approx(2 * 1.96 * 0.025, rel=0.2)


def test_several_encoders_side_by_side(run):
    plbert.export(out="export")
    write("text.txt", "\n".join(many_sentences(60)))
    flags = ["--run", run, "--run", "export", "--probe", treebank("a.conllu"), "--probe", "text.txt"]
    ours, exported = cli_json("eval", *flags)["runs"]
    assert ours["probes"] == exported["probes"] and set(ours["probes"]) == {"parts_of_speech", "pauses"}
    assert "word_loss" in ours and "word_loss" not in exported
    assert "majority per word" in cli("eval", *flags).stdout
    with pytest.raises(InputError, match="Add --probe"):
        plbert.evaluate("export")


def test_predict_names_words_and_fills_masks(run):
    result = cli_json("predict", "Deniz [MASK], 2. kez [MASK]", "--top", 3)
    assert [word["text"] for word in result["words"]] == ["Deniz", "[MASK]", "ikinci", "kez", "[MASK]"]
    assert result["phonemes"].startswith("dˈenɪz [MASK] , ")
    chances = [candidate["probability"] for candidate in result["words"][1]["candidates"]]
    assert len(chances) == 3 and chances == sorted(chances, reverse=True)
    with pytest.raises(InputError, match="no word"):
        plbert.predict("...")


def test_files_of_two_languages_are_two_tasks():
    paths = [treebank(f"{lang}_x-ud-{part}.conllu") for part in ("dev", "test") for lang in ("tr", "es")]
    tasks = tasks_from_files(paths)
    assert [(task.name, task.language) for task in tasks] == [
        ("parts_of_speech_tr", "tr"),
        ("parts_of_speech_es", "es"),
    ]
    assert sorted(tasks[1].fit) == sorted(tasks_from_files(paths[1::2])[0].fit)
