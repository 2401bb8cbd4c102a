import json

import pytest

from plbert.core.errors import InputError
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from tests.helpers import plain_corpus, rows, write


def entries(name, content, lang="tr"):
    return TextSpec.create(lang, lexicon=write(name, content)).lexicon


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", "cam dʒ a m\nSu\tsu\n"),
        ("a.csv", "cam,dʒ a m\nsu,s u\n"),
        ("a.csv", "Sözlük;;\r\nNote;Phonemes;Word\r\nx;dʒam;cam\r\n;su;su\r\n"),
        ("mfa.dict", "cam\t0.99\t0.1\t1.0\t1.0\tdʒ a m\ncam\t0.3\t0.1\t1.0\t1.0\tʒ a m\nsu\ts u\n"),
        ("ipa-dict.txt", "cam\t/dʒam/, /ʒam/\nsu\t/su/\n"),
        ("wikipron.tsv", "cam\td͡ʒ a m\nsu\ts u\n"),
    ],
)
def test_each_kind_of_lexicon_gives_the_same_entries(name, content):
    assert entries(name, content) == {"cam": "dʒam", "su": "su"}


def test_cmudict_becomes_ipa_and_what_can_never_match_is_named(capsys):
    content = ";;; notes\n!MARK  M AA1 R K\nTOMATO  T AH0 M EY1 T OW2\nTOMATO(1)  T AH0 M AA1 T OW2\n"
    assert entries("cmudict.txt", content, "en") == {"tomato": "təmˈeɪtˌoʊ"}
    assert "line 2: '!MARK'" in capsys.readouterr().err


def test_a_phrase_covers_its_words_only_together():
    reader = Pipeline(TextSpec.create("tr", lexicon=write("a.txt", "kara deniz\tka|de\n")))
    assert reader.line("Kara deniz").phonemes == "ka de" and reader.line("kara").phonemes != "ka"
    with pytest.raises(InputError, match="line 1: 'kara deniz'"):
        entries("b.txt", "kara deniz\tk a d e\n")


@pytest.mark.parametrize("form", ["{} | {} .", "{{{}}} {{{}}} ."])
def test_arpabet_text_comes_with_bars_or_braces(form):
    table = write("t.json", json.dumps(["_", " ", ".", "AH0", "B", "IY1", "T", "MASK"]))
    words = {"a bee.": "B IY1", "a tea.": "T IY1", "a beat.": "B IY1 T"}
    records = [json.dumps({"text": text, "phones": form.format("AH0", phones)}) for text, phones in words.items()]
    plain_corpus("en", write("a.jsonl", "\n".join(records)), "a", symbols=table, phoneme_column="phones", workers=1)
    text = write("b.txt", "\n".join(form.format("AH0", phones) for phones in words.values()))
    plain_corpus("en", text, "b", symbols=table, g2p="none", workers=1)
    for corpus in "ab":
        assert sorted(row.phonemes for row in rows(corpus)) == ["AH0 B·IY1 .", "AH0 B·IY1·T .", "AH0 T·IY1 ."]
        assert {len(row.words) for row in rows(corpus)} == {2}


def test_an_entry_applies_as_it_is_written():
    reader = Pipeline(TextSpec.create("en", lexicon=write("a.txt", "IT\taɪtˈiː\nB2B\tbiːtəbˈiː\n")))
    assert reader.line("The IT desk sells it.").phonemes.count("aɪtˈiː") == 1
    assert "biːtəbˈiː" in reader.line("We sell B2B.").phonemes


@pytest.mark.parametrize("content", ["San Jose sæn hoʊzeɪ\nsu su\n", "su\tsu\tNOUN\n", "su\tsu, sʊ\n", "sˈuː\tsue\n"])
def test_an_entry_that_could_be_read_in_two_ways_is_refused_by_line(content):
    with pytest.raises(InputError, match="line 1: "):
        entries("a.txt", content, "en")
