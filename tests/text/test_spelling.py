import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plbert
from plbert.config import MAX_SYMBOLS
from plbert.core.errors import InputError
from plbert.corpus.store import Corpus
from plbert.maps import SymbolTable
from plbert.maps.symbols import STOCK_SYMBOLS
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.spelling import NO_PLACE, kokoro_table, spelling_for
from tests.helpers import PLAIN, SENTENCES, build, cli, rows, shared, write


def test_the_shipped_table_is_kokoros():
    assert kokoro_table() == SymbolTable.from_user_file(shared("kokoro-plbert/vocab.json"))


@pytest.mark.parametrize(
    ("language", "ours", "theirs"),
    [
        ("en-us", 'wˈɛl , " maɪ lˈɪɾəl bˈɜːd " !', 'wˈɛl, "mI lˈɪTᵊl bˈɜɹd"!'),
        ("en-gb", "ɡˈəʊ ðˈeə fˈɑː", "ɡˈQ ðˈɛː fˈɑː"),
        ("tr", "tʃˈɔk ɟɪtsˈɛ ɔɫˈur .", "ʧˈɔk ɟɪtsˈɛ ɔlˈur."),
        ("de", "tsvˈaɪ", "ʦvˈI"),
        ("de", "tɾˈɔøə vɑːɾ", "trˈYə vaːɾ"),
        ("es", "¿ kˈe ? « sˈi »", "kˈe? “sˈi”"),
    ],
)
def test_kokoros_spelling(language, ours, theirs):
    assert spelling_for(kokoro_table(), language).respell(ours)[0] == theirs


@given(st.text('aɪtʃɚː ,"«ɫǂ', max_size=30))
def test_every_symbol_has_its_place_in_order_or_none(text):
    table = kokoro_table()
    ids, places = spelling_for(table, "en-us").translate(list(text), table)
    found = places[places != NO_PLACE].tolist()
    assert len(places) == len(text) + 2 and found == sorted(found) and found[-1] == len(ids) - 1
    assert all(ids[place] == table.ids[","] for symbol, place in zip(text, places[1:], strict=False) if symbol == ",")
    assert all(place == NO_PLACE for symbol, place in zip(text, places[1:], strict=False) if symbol == "ǂ")


def test_a_corpus_in_kokoros_symbols_loses_nothing_and_names_its_stand_ins():
    said = cli(
        "build-map", *PLAIN, "--lang", "tr", "--source", write("a.txt", "\n".join(SENTENCES)), "--symbols", "kokoro"
    )
    assert "ɫ as l" in said.stdout and "Nothing was dropped" in said.stdout
    row = next(row for row in rows("data/tr") if row.text == SENTENCES[0])
    assert [row.phonemes[start:end] for start, end in zip(row.starts, row.ends, strict=True)] == [
        word.strip(",?") for word in row.phonemes.split()
    ]
    assert "ʧ" in row.phonemes and plbert.phonemize(row.text, data="data/tr")[0].phonemes == row.phonemes


def test_a_sound_with_no_near_one_takes_a_free_slot_of_a_users_table():
    table = {symbol: index for index, symbol in enumerate(STOCK_SYMBOLS) if symbol not in "ABɫɯ'"}
    summary = build(symbols=write("table.json", json.dumps(table)))
    assert (summary["near_sounds"], summary["free_slots"], summary["dropped"]) == ({"ɫ": "l"}, {"ɯ": 18}, {})
    assert table.items() <= Corpus("built").maps.symbols.ids.items()


def test_any_text_comes_in_pieces_that_fit_and_end_with_a_sentence(run):
    text = " ".join(SENTENCES * 6)
    pieces, encoder = plbert.phonemize(text, run=run), plbert.load(run)
    assert len(pieces) > 2 and all(len(piece.ids) <= MAX_SYMBOLS + 2 and piece.phonemes[-1] in ".?" for piece in pieces)
    assert " ".join(piece.text for piece in pieces) == text
    assert pieces[0].ids == encoder.encode(pieces[0].text).ids.tolist()
    assert encoder.phonemize([text, ""]) == [pieces, []]
    endless = plbert.phonemize("deniz " * 300, "tr")
    assert sum(len(piece.words) for piece in endless) == 300 and max(len(p.ids) for p in endless) <= MAX_SYMBOLS + 2
    with pytest.raises(InputError, match="string or a list"):
        plbert.phonemize(5, "tr")


def test_a_word_that_cant_be_read_is_a_warning(capsys):
    (piece,) = plbert.phonemize("Bugün 漢字 güzel.", "tr")
    assert [word["text"] for word in piece.words] == ["Bugün", "güzel"] and "漢字" in capsys.readouterr().err


def test_show_is_a_function_too(corpus):
    assert plbert.show(limit=2) == json.loads(cli("show", "--limit", 2, "--json").stdout)
    assert len(plbert.show(limit=2)["rows"]) == 2 and {"show", "phonemize", "train"} <= set(dir(plbert))


@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [("de", "nichts", "nˈɪçts"), ("de", "zwei", "ʦvˈI"), ("fr", "adjectif", "adʒɛktˈif"), ("tr", "çok", "ʧˈɔk")],
)
def test_only_what_espeak_ties_is_joined_as_misaki_joins_it(language, word, expected):
    assert Pipeline(TextSpec.create(language).spelled_for(kokoro_table())).line(word).phonemes == expected


def test_a_reference_is_compared_in_the_corpus_own_spelling():
    build(symbols="kokoro")
    found = plbert.audit("built", reference=write("reference.tsv", "çok\ttʃ ɔ k\n"))
    assert not [each for each in found["suspects"] if "çok" in str(each)]
