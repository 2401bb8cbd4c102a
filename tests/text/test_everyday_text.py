"""Chat, Markdown, addresses and amounts, as people give them to a voice. The texts are model-written."""

import random
import subprocess
import sys

import pytest

import plbert
from plbert.core.errors import InputError
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.support import languages
from tests.helpers import write
from tests.text.test_normalize import pipeline


@pytest.mark.parametrize(
    ("lang", "written", "spoken"),
    [
        ("en", "A **bold**, *slanted* and `plain` [link](https://example.org).", "A bold, slanted and plain link."),
        ("en", "### First steps", "First steps"),
        ("en", "Mail sam@example.net now.", "Mail sam at example dot net now."),
        ("en", "Open draft.pdf today.", "Open draft dot pdf today."),
        ("tr", "Adres can@example.net oldu.", "Adres can et example nokta net oldu."),
        ("en", "Call 555-0182.", "Call five five five, zero one eight two."),
        ("en", "Ping 10.0.0.7 now.", "Ping ten dot zero dot zero dot seven now."),
        ("en", "SHOW US WHERE IT IS.", "Show us where it is."),
        ("en", "Scene Ⅸ ends.", "Scene nine ends."),
        ("en", "Nice work 🎉 team", "Nice work team"),
        ("en", "It cost $2,000,000,000,000.25.", "It cost two trillion dollars twenty-five cents."),
        ("en", "She paid a $9 toll.", "She paid a nine dollar toll."),
        ("en", "They won 4-2.", "They won four to two."),
        ("de", "Es gibt 1 Million Bücher.", "Es gibt eine Million Bücher."),
        ("de", "Das sind 7 Mio. Euro mehr.", "Das sind sieben Millionen Euro mehr."),
        ("tr", "Sayımız 12. Sonra arttı.", "Sayımız on iki. Sonra arttı."),
        ("tr", "Ekmeğin 1/2'sini aldı.", "Ekmeğin yarısını aldı."),
    ],
)
def test_it_is_read_as_people_say_it(lang, written, spoken):
    assert pipeline(lang).line(written).text == spoken


def test_given_phonemes_are_kept_as_they_are():
    said = pipeline("en").line("Meet [Siobhan](/ʃɪvˈɔːn/) here.")
    assert said.words[1] == "Siobhan" and said.phonemes[said.starts[1] : said.ends[1]] == "ʃɪvˈɔːn"


def test_a_characters_code_is_never_recited():
    with pytest.raises(InputError, match="Can't phonemise"):
        pipeline("en").line("The set ℵ is large.")
    assert "lˌɛɾɚ" not in pipeline("en").line("Act Ⅳ opens.").phonemes


def test_what_turkce_vurgu_cant_read_goes_to_espeak():
    said = Pipeline(TextSpec.create("tr", "turkce-vurgu")).line("Wendy & Quinn geldi.")
    assert len(said.words) == 4 and all(end > start for start, end in zip(said.starts, said.ends, strict=True))


@pytest.mark.parametrize("code", [row["code"] for row in languages()["languages"] if row["support"] != "refused"])
def test_in_every_language_our_number_words_can_be_read_and_no_digit_vanishes(code):
    reader, draw = Pipeline(TextSpec.create(code)), random.Random(code)
    for number in (*range(20), *range(20, 101, 10), 500, 900, 1000, 1995, 2 * 10**6, draw.randrange(10**7)):
        words = reader.normalize(str(number))
        if not any(map(str.isdigit, words)):  # otherwise CLDR has no words, and the G2P gets the digits
            assert reader.line(words).words
    # Were a digit lost, two texts that differ only in it would be read alike.
    for form in (
        "{}2,5",
        "3.{}",
        "$1,000,000,000,00{}.50",
        "$7.{}5",
        "202{}-03-05",
        "2020-03-1{}",
        "1{}:30",
        "{}-9 km",
    ):
        first, second = (reader.normalize(form.format(digit)) for digit in draw.sample("2345678", 2))
        assert first != second


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("reading:\n  fraction: {/7: '{top|odd} x'}", "unknown 'odd'"),
        ("reading:\n  date: {'2': 'the second of {month|month}'}", "needs an entry `other`"),
        ("tables: {none: {}}\nrules: [{match: '%{none}', say: x}]", "is empty"),
        ("rules: []\nrules: []", "line 3: 'rules' is there twice"),
    ],
)
def test_a_language_file_is_checked_when_it_is_loaded(content, message):
    with pytest.raises(InputError, match=message):
        TextSpec.create("en", language_file=write("mine.yaml", f"extends: en\n{content}\n"))


def test_an_abbreviation_that_a_language_file_adds_takes_effect():
    file = write("mine.yaml", "extends: en\ntables:\n  abbreviations: {Hwy.: highway}\n")
    assert Pipeline(TextSpec.create("en", language_file=file)).line("The Hwy. is shut.").text == "The highway is shut."


def test_another_package_that_sets_phonemizers_library_changes_nothing():
    """As misaki does when `kokoro` is imported."""
    script = (
        "import plbert; from phonemizer.backend.espeak.wrapper import EspeakWrapper as W; W.set_library('theirs.so'); "
        "print(ascii(plbert.phonemize('Bugün hava güzel.', 'tr')[0].phonemes))"
    )
    found = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8")
    assert found.strip() == ascii(plbert.phonemize("Bugün hava güzel.", "tr")[0].phonemes)
