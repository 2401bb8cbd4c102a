"""What the language files and the accentors mend. The texts and the values are model-written."""

import pytest
import torch

import plbert
from plbert.text.spelling import kokoro_table


def sounds(text, language):
    return plbert.phonemize(text, language)[0].phonemes


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("ru", "Она уже нашла себе сорок книг.", "anˈa uʒˈɛ naʃlˈa sʲɪbʲˈe sˈorək knʲˈik."),
        ("ru", "Он идет, а елка растет.", "ˈon idʲˈot, a jˈolkə rastʲˈot."),
        ("ru", "з+амок и зам+ок", "zˈamək i zamˈok"),
        ("ru", "му\u0301ка и мука\u0301", "mˈukə i mukˈa"),
        ("ru", "брат, брать, был, бил, зима", "brˈat, brˈaʲt, bˈɨl, bʲˈil, zʲɪmˈa"),
        ("uk", "молоко, лис, ліс, швидко, сіль", "mɔlɔkˈɔ, lˈɪs, lʲˈis, ʃʋˈɪdkɔ, sʲˈiʲl"),
        ("uk", "за\u0301мок і замо\u0301к", "zˈamɔk i zamˈɔk"),
    ],
)
def test_stress_and_sounds(language, text, expected):
    assert sounds(text, language) == expected
    assert set(expected) <= kokoro_table().ids.keys()


@pytest.mark.parametrize(
    ("language", "written", "alike"),
    [
        ("hi", "लताएँ", "लताएं"),
        ("pl", "2 książki", "dwie książki"),
        ("pl", "2 koty", "dwa koty"),
        ("ru", "2 книги", "две книги"),
        ("ru", "22 стола", "двадцать два стола"),
    ],
)
def test_two_spellings_sound_alike(language, written, alike):
    assert sounds(written, language) == sounds(alike, language)


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [("bg", "лук", "люк"), ("vi", "ta", "tha"), ("vi", "ma", "mạ"), ("ta", "புலி", "புளி"), ("pl", "zima", "zyma")],
)
def test_kokoros_spelling_keeps_a_contrast_with_symbols_that_it_has_learned(language, first, second):
    pair = sounds(first, language), sounds(second, language)
    assert pair[0] != pair[1] and set("".join(pair)) <= kokoro_table().ids.keys()


def test_arabic_gets_its_vowels_and_keeps_those_that_were_written():
    assert "ktb" not in sounds("يكتب الولد رسالة", "ar") and sounds("كُتُب", "ar") != sounds("كَتَبَ", "ar")


def test_the_russian_accentor_leaves_torch_able_to_train():
    sounds("Он поет.", "ru")
    assert torch.is_grad_enabled()


def test_words_stay_as_they_were_written():
    assert [word["text"] for word in plbert.phonemize("Он еще идет", "ru")[0].words] == ["Он", "еще", "идет"]
