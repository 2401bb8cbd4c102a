import json
import subprocess
import unicodedata
from pathlib import Path

import datasets
import pytest

import plbert
from plbert.build import pool
from plbert.core.errors import InputError, PlbertError
from plbert.corpus.store import Corpus
from plbert.maps.symbols import STOCK_SYMBOLS
from tests.helpers import (
    PLAIN,
    PLBERT,
    SENTENCES,
    build,
    contents,
    dump,
    many_sentences,
    plain_corpus,
    rows,
    wait_for,
    write,
)
from tests.text.test_normalize import pipeline

G2P = """
import os, time

def letters(text):
    print("noise on standard output")
    if "çöker" in text:
        os.abort()
    if "takılır" in text:
        time.sleep(600)
    if "hata" in text:
        raise KeyError("no such word")
    return text.lower().encode("ascii", "ignore").decode()

def phones(text):
    return [" " if letter == " " else letter.upper() + "1" for letter in letters(text) if letter != "'"]
"""


def test_ids_words_and_classes_agree_with_the_strings(corpus):
    opened = Corpus(corpus)
    symbols, tokens = opened.maps.symbols.symbols, opened.maps.tokens
    saved = datasets.load_from_disk(str(corpus / "train"))
    assert len(saved) == opened.manifest.as_json()["counts"]["train"]["sentences"] > 100
    for row in saved:
        assert "".join(symbols[index] for index in row["ids"]) == row["phonemes"]
        expected = [-1] * len(row["ids"])
        for word, (start, end) in enumerate(zip(row["starts"], row["ends"], strict=True)):
            expected[start:end] = [word] * (end - start)
        assert row["word_index"] == expected
        assert row["classes"] == [tokens.lookup(w.replace("İ", "i").replace("I", "ı").lower()) for w in row["words"]]


def test_the_split_is_by_document_and_no_sentence_is_in_both():
    pages = [" ".join(many_sentences(200)[start : start + 5]) + " Bu hep aynı." for start in range(0, 200, 5)]
    summary = plain_corpus("tr", write("a.xml", dump(pages)), "out", workers=1)
    train, held_out = (
        {row.text for row in split.utterances()} for split in (Corpus("out").train, Corpus("out").validation)
    )
    assert held_out and not train & held_out
    own = [set(pipeline("tr").sentences(page)[:-1]) for page in pages]
    assert all(sentences <= train or sentences <= held_out for sentences in own)
    assert summary["dropped"] == {"duplicate": 39}


def test_a_file_as_people_save_it_gives_the_same_corpus():
    messy = unicodedata.normalize("NFD", "\r\n\r\n".join(SENTENCES)).replace(" ", "\u00a0")
    assert plain_corpus("tr-TR", write("A.TXT", messy, "utf-16"), workers=1)["fingerprint"] == build()["fingerprint"]
    assert Path("data/tr/manifest.json").is_file()


@pytest.mark.slow
def test_a_killed_build_resumes_and_no_worker_count_changes_the_result(capsys):
    sentences = many_sentences(12_000)
    expected = build(sentences, out="whole", workers=2)["fingerprint"]
    with subprocess.Popen(
        [*PLBERT, "build-map", *PLAIN, "--lang", "tr", "--source", "whole.txt", "--out", "cut", "--workers", "1"]
    ) as p:
        wait_for(lambda: any(Path(".cut.build").glob("*.parquet")))
        p.kill()
    assert not Path("cut").exists()
    assert plain_corpus("tr", "whole.txt", "cut", workers=3)["fingerprint"] == expected
    assert "shards were already phonemised" in capsys.readouterr().err
    assert not Path(".cut.build").exists()


def test_a_rebuild_notices_changes_and_phonemises_only_when_it_must(capsys):
    first = build()
    write("built/notes.txt", "mine")
    assert build() == first
    assert "up to date" in capsys.readouterr().err
    assert build(vocab_size=16)["classes"] == 16
    assert "1 of 1 shards were already" in capsys.readouterr().err
    assert build([*SENTENCES, "Yeni bir cümle."])["sentences"] == 7
    assert Path("built/notes.txt").read_bytes() == b"mine"


def test_a_corpus_that_a_run_depends_on_needs_force(corpus):
    plbert.train(config="tiny", steps=1)
    before = contents(corpus)
    with pytest.raises(InputError, match=r"runs/tr can't be resumed.*--force"):
        build(out="data/tr")
    assert contents(corpus) == before
    assert build(out="data/tr", force=True)["sentences"] == 6


@pytest.mark.parametrize(("sentences", "message"), [([], "is empty"), (["", " "], "is empty"), (["Tek."], "too small")])
def test_too_little_text_is_refused_and_leaves_nothing(sentences, message):
    with pytest.raises(InputError, match=message):
        build(sentences)
    assert [path.name for path in Path().iterdir()] == ["built.txt"]


def test_a_folder_that_holds_something_else_is_never_overwritten():
    write("built/thesis.txt", "mine")
    with pytest.raises(InputError, match="not a corpus"):
        build(force=True)
    assert list(contents("built")) == ["thesis.txt"]


def test_a_single_long_document_is_split_by_sentence():
    summary = build([" ".join(many_sentences(40))])
    assert (summary["sentences"], summary["validation"]["sentences"]) == (40, 2)


def test_a_sentence_of_thousands_of_symbols_is_split_with_no_word_lost():
    words = [f"kalem{letter}" for letter in "abcdefghijklmnoprstuvyz" for _ in range(20)]
    build([*SENTENCES, " ".join(f"{word} {number}" for number, word in enumerate(words))])
    assert max(len(row.phonemes) for row in rows("built")) <= 510
    assert sorted(word for row in rows("built") for word in row.words if word.startswith("kalem")) == sorted(words)


@pytest.mark.parametrize(("mode", "count", "place"), [("reuse", 178, 174), ("extend", 179, 178)])
def test_a_sound_outside_the_stock_table_gets_an_id(mode, count, place):
    summary = build(["Un bon vin blanc.", "Le chant des enfants.", "Nous mangeons du pain."], "fr", symbols=mode)
    assert (summary["symbols"], summary["new_symbols"], summary["dropped"]) == (count, {"\u0303": place}, {})


def test_a_stray_symbol_costs_its_sentence_and_not_the_stock_table():
    summary = build([*(f"We met {n} times." for n in range(99)), "It was a rapprochement."], "en")
    assert summary["dropped"] == {"rare symbol '\\u0303'": 1}
    assert Corpus("built").maps.symbols.symbols == STOCK_SYMBOLS


def test_a_users_g2p_with_phones_of_several_characters_and_a_lexicon():
    write("my_g2p.py", G2P)
    table = write("phones.json", json.dumps(["_", " ", ".", "NG", *(f"{chr(c)}1" for c in range(65, 91))]))
    lexicon = write("lexicon.txt", "gemi NG I1")
    summary = build(g2p="my_g2p:phones", symbols=table, lexicon=lexicon)
    assert summary["dropped"] == {"symbol not in the table ','": 1}
    both = [*datasets.load_from_disk("built/train"), *datasets.load_from_disk("built/validation")]
    row = next(row for row in both if "gemi" in row["words"])
    assert row["phonemes"].startswith("K1·K1 NG·I1 L1·I1")
    assert (row["ids"][:6], row["word_index"][:6]) == ([14, 14, 1, 3, 12, 1], [0, 0, -1, 1, 1, -1])


def test_ready_made_phonemes_with_and_without_their_text():
    write("a.tsv", "text\tipa\nOf the sea.\tʌvðə sˈiː.\nNo, thanks!\tnˈoʊ, θˈæŋks!\n")
    plain_corpus("en", "a.tsv", "paired", phoneme_column="ipa", workers=1)
    found = {row.phonemes: (row.words, row.starts) for row in rows("paired")}
    assert found == {"ʌvðə sˈiː .": (["Of", "the", "sea"], [0, 2, 5]), "nˈoʊ , θˈæŋks !": (["No", "thanks"], [0, 7])}
    plain_corpus("en", "a.tsv", "alone", text_column="ipa", g2p="none", workers=1)
    assert sorted(row.words for row in rows("alone")) == [["nˈoʊ", "θˈæŋks"], ["ʌvðə", "sˈiː"]]


def test_a_crash_or_a_hang_costs_one_sentence(monkeypatch):
    write("my_g2p.py", G2P)
    expected = build(out="clean", g2p="my_g2p:letters")
    monkeypatch.setattr(pool, "HANG_SECONDS", 1.5)
    summary = build(["Burada çöker.", *SENTENCES[:3], "Burada takılır.", *SENTENCES[3:]], g2p="my_g2p:letters")
    assert summary["dropped"] == {"crash or hang": 2}
    assert summary["examples"]["crash or hang"] == ["Burada çöker.", "Burada takılır."]
    assert summary["fingerprint"] == expected["fingerprint"]


def test_a_workers_error_is_the_commands_error():
    write("my_g2p.py", G2P)
    with pytest.raises(PlbertError, match="no such word"):
        build([*SENTENCES, "Bir hata."], g2p="my_g2p:letters")
    assert not Path("built").exists()


def test_losing_much_of_the_text_is_said_loudly(capsys):
    summary = build([*SENTENCES, *(f"Это предложение номер {n} на русском." for n in range(9))])
    assert summary["dropped"] == {"foreign script": 9}
    assert "OF THE TEXT WAS DROPPED" in capsys.readouterr().err


def test_a_page_nested_too_deeply_is_counted():
    summary = plain_corpus("tr", write("a.xml", dump(["{{a|" * 9999, *SENTENCES])), "out", workers=1, max_articles=4)
    assert (summary["dropped"], summary["articles"]) == ({"page nested too deeply": 1}, 3)


def test_a_heading_mark_or_a_bar_in_a_cell_costs_no_row():
    table = 'id,text\n1,Dağ yüksektir | Gezi\n2,"## Göl derindir, suyu tatlıdır."\n3,# Yol uzundur.\n'
    plain_corpus("tr", write("a.csv", table), workers=1)
    texts = sorted(row.text for row in rows("data/tr"))
    assert texts == ["Dağ yüksektir", "Gezi", "Göl derindir, suyu tatlıdır.", "Yol uzundur."]
