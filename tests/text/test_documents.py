"""What people paste is read as its plain form is. The texts are model-written."""

import importlib
import json
from functools import cache

import pytest

from plbert.text.numbers.cldr import locale_of
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from tests.helpers import ROOT, write


@cache
def pipeline(language):
    return Pipeline(TextSpec.create(language))


@pytest.mark.parametrize(
    ("language", "pasted", "plain"),
    [
        ("en", '<speak>Lunch is <prosody rate="slow">late</prosody>.</speak>', "Lunch is late."),
        ("en", "<think>Hm, a greeting.</think><p>Good day &amp; night</p>", "Good day & night"),
        ("en", "So far.</think>Good day.", "Good day."),
        ("en", "Stay <5 km away, if x<y and y>z.", "Stay less than 5 km away, if x less than y and y greater than z."),
        ("en", "Type <your name> here.", "Type your name here."),
        ("en", "A beau-\ntiful, one-\nsided har\u00ad\nbour wa\ufffell.", "A beautiful, one-sided harbour wall."),
        ("de", "Die Vor-\nund Nach-\nteile", "Die Vor- und Nachteile"),
        ("en", "It sank in 1912.[4] Few knew² it.<sup>5</sup>", "It sank in 1912. Few knew it."),
        ("en", "2<sup>8</sup> is not x³ or 4 m².", "2 to the power of 8 is not x cubed or 4 square meters."),
        ("en", r"Take $a^2 - \frac{1}{2}$ of $3 and $4.", "Take a squared minus one half of $3 and $4."),
        ("fr", "Le Dʳ Roux, au XIXᵉ siècle", "Le Dr Roux, au XIXe siècle"),
        (
            "de",
            "Noch 1 Stunde, 1 Tag und 1 neue Nachricht bzgl. Platz 1.",
            "Noch eine Stunde, ein Tag und eine neue Nachricht bezüglich Platz eins.",
        ),
        ("es", "1 libro, 500 páginas y 31 días", "un libro, quinientas páginas y treinta y un días"),
        ("pt", "2 casas e 200 pessoas", "duas casas e duzentas pessoas"),
        ("fr", "1 fois", "une fois"),
        ("it", "1 ora e 1 giorno", "un'ora e un giorno"),
        ("pl", "42 książki", "czterdzieści dwie książki"),
        ("ro", "1 zi și 2 luni", "o zi și două luni"),
        ("el", "4 ημέρες", "τέσσερις ημέρες"),
        ("sv", "Ses t.ex. kl. 9.15", "Ses till exempel klockan 9:15"),
        ("nl", "Bijv. 1 appel", "bijvoorbeeld één appel"),
        ("hu", "június 12-én", "június tizenkettedikén"),
        ("vi", "ngày 3/4", "ngày ba tháng tư"),
        ("ko", "물 3병", "물 세 병"),
        ("mr", "१२,०००", "12000"),
        ("uk", "Вона була з його сестрою.", "Вона була́ з його́ сестрою."),
        ("ru", "лень", "ле́нь"),
    ],
)
def test_it_is_read_as_its_plain_form(language, pasted, plain):
    assert pipeline(language).line(pasted).phonemes == pipeline(language).line(plain).phonemes


def test_headings_and_items_are_pieces_and_wrapped_prose_is_not():
    text = "The Long Night\nIt was late when the first ships came in with\n"
    text += "Captain Reed, who said:\n1. Sit\n2. Eat a\n   little"
    assert [sentence[:12] for (sentence,) in pipeline("en").paragraphs(text)] == [
        "The Long Nig",
        "It was late ",
        "one: Sit",
        "two: Eat a l",
    ]


def test_sounds_are_not_spelled_out():
    assert pipeline("en").line("Shhh, b-but").phonemes.startswith("ʃː , bə b")


def test_korean_keeps_tense_consonants_and_makes_stops_nasal():
    read = pipeline("ko").line
    assert read("달").phonemes != read("딸").phonemes and read("입니다").phonemes == read("임니다").phonemes


@pytest.mark.parametrize(
    ("text", "word", "phonemes"),
    [
        ("They will lead us.", 2, "lˈiːd"),
        ("The pipes are made of lead.", 5, "lˈɛd"),
        ("We record a song.", 1, "kˈɔ"),
        ("It is a new record.", 4, "ɹˈɛ"),
    ],
)
def test_a_homograph_goes_by_its_context(text, word, phonemes):
    spoken = pipeline("en").line(text)
    assert phonemes in spoken.phonemes[spoken.starts[word] : spoken.ends[word]].replace("ˈoː", "ˈɔ")


@pytest.mark.parametrize("language", ["am", "az", "bn", "fa", "hi", "mr", "sl", "ta", "te", "ur"])
def test_numbers_are_read_as_espeak_reads_them_in_the_languages_own_digits_too(language, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    sweep = importlib.import_module("bench_numbers")
    assert len(list(sweep.differences(pipeline(language)))) <= 1
    assert list(sweep.misread_forms(pipeline(language), locale_of(language))) == []


def test_an_older_pipeline_gains_the_words_and_keeps_its_sounds_and_its_own_rules():
    saved = json.loads((ROOT / "tests/release/pipelines-0.4.0.json").read_bytes())["de"]["pipeline"]
    saved["rules"]["tables"]["titles"]["Fa."] = "Firma"
    old = TextSpec.read(write("pipeline.json", json.dumps(saved)))
    new = old.with_newest_reading()
    assert Pipeline(new).line("<b>Fa. Lang</b> hat 1 Minute.[2]") == Pipeline(old).line("Firma Lang hat eine Minute.")
    assert new.with_newest_reading() == new
