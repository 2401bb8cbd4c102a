"""Nothing written is silent, a word holds only IPA, and our clean-up spoils nothing. The sentences are
model-written.
"""

import re

import pytest

from plbert.text.characters import canonical
from plbert.text.espeak import Espeak
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.text.spec import TextSpec
from tests.helpers import PLAIN, build, cli, rows, write
from tests.text.test_normalize import pipeline


def phonemes(lang, text):
    return pipeline(lang).line(text).phonemes


@pytest.mark.parametrize(
    ("lang", "one", "other"),
    [
        ("he", "נבנה ב-1948", "נבנה ב-2012"),
        ("hi", "₹500", "500"),
        ("de", "−5 Grad", "5 Grad"),
        ("ru", "за́мок", "замо́к"),
    ],
)
def test_what_is_written_differently_sounds_different(lang, one, other):
    assert phonemes(lang, one) != phonemes(lang, other)


@pytest.mark.parametrize(
    ("lang", "one", "other"),
    [
        ("tr", "resmî", "resmi"),
        ("en", "a (very old) car", "a very old car"),
        ("si", "ප්\u200dරශ්නය", "ප්රශ්නය"),
        ("ru", "Москва́", "Москва"),
    ],
)
def test_what_is_said_alike_sounds_alike(lang, one, other):
    assert phonemes(lang, one) == phonemes(lang, other)


def test_a_sign_without_a_sound_drops_its_sentence():
    summary = build(["Bugün hava güzel.", "Yarın gel.", "Fiyatı ₠ kadar."])
    assert summary["dropped"] == {"unreadable word": 1}


@pytest.mark.parametrize(
    ("lang", "text", "sound"),
    [
        ("ar", "صَدِيقِي طَبِيبٌ", "ɑ"),
        ("fa", "قیمت قند", "ɢ"),
        ("da", "Byen har mange huse", "ʔ"),
        ("hi", "बड़ा घर", "ɽ"),
        ("vi", "một người bạn cũ", "˩"),
    ],
)
def test_espeaks_own_notation_becomes_ipa(lang, text, sound):
    assert sound in phonemes(lang, text) and not re.search("[!-`]", phonemes(lang, text))


def test_hebrew_points_are_read_as_plain_espeak_reads_them():
    written = "\u05e9\u05c1\u05b8\u05dc\u05d5\u05b9\u05dd"
    assert phonemes("he", written) == Espeak("he")(written).strip()


def test_a_clause_longer_than_espeaks_buffer_is_read_whole():
    assert len(pipeline("ko").speak_for_corpus(" ".join(["전국청소년독서토론대회참가자들과"] * 12)).words) == 12


def test_latin_words_stop_a_corpus_but_no_speech():
    sentence = "मेरा mobile number बदल गया."
    assert len(pipeline("hi").line(sentence).words) == 5
    with pytest.raises(UnspeakableError, match="foreign script"):
        pipeline("hi").speak_for_corpus(sentence)


@pytest.mark.parametrize(
    ("lang", "text", "count"),
    [
        ("hy", "Գյուղը մեծ է։ Այնտեղ դպրոց կա։ Ջուրը սառն է։", 3),
        ("pl", "Kościół św. Anny stoi od XIII w. na rynku. Ma ok. sto lat.", 2),
        ("hi", "यह घर बड़ा था। वहाँ नदी है।", 2),
        ("de", "Er kam z. B. am 3. Mai. Sie blieb.", 2),
    ],
)
def test_sentences_are_whole(lang, text, count):
    assert len(pipeline(lang).sentences(canonical(text))) == count


def test_turkce_vurgu_stresses_the_vowel_and_is_aligned():
    spoken = Pipeline(TextSpec.create("tr", "turkce-vurgu")).line("Ankara'ya 4'ü gelmedi.")
    words = [spoken.phonemes[start:end] for start, end in zip(spoken.starts, spoken.ends, strict=True)]
    assert spoken.words == ["Ankara'ya", "dördü", "gelmedi"]
    assert words[0].startswith("ˈa") and words[1].endswith("dˈy") and words[2][1] == "ˈ"


def test_the_summary_names_the_better_g2p():
    assert "turkce-vurgu" in build()["advice"] and not build(out="b", g2p="turkce-vurgu")["advice"]
    assert build(["Hola a todos.", "Hasta luego."], "es", "c")["advice"] == ""


def test_the_summary_names_the_templates_that_cost_sentences():
    texts = ["Il pleut. Il vit à {{ville|Nice}} au sud.", "La tour a {{unité|300|m}}. Elle vit à {{Ville|Lyon}} ici."]
    pages = "".join(f"<page><title>A</title><ns>0</ns><revision><text>{t}</text></revision></page>" for t in texts)
    dump = write("fr.xml", f"<mediawiki>{pages}</mediawiki>")
    printed = cli("build-map", *PLAIN, "--lang", "fr", "--source", dump, "--out", "fr").stdout
    assert "ville (2)" in printed
    assert sorted(row.text for row in rows("fr")) == ["Il pleut.", "La tour a trois cents mètres."]
