from difflib import SequenceMatcher

import pytest
from phonemizer.backend import EspeakBackend

from plbert.core.errors import InputError
from plbert.maps.symbols import PUNCTUATION
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.text.spec import TextSpec
from plbert.text.support import languages
from tests.helpers import SENTENCES, shared, write
from tests.text.test_normalize import pipeline

WORDS = "of the a an to be I have been there was out for it is not 1923 3.5% NATO FBI well-known it's , . ( ) \" — x"


def sounds(spoken):
    return [spoken.phonemes[start:end] for start, end in zip(spoken.starts, spoken.ends, strict=True)]


def assert_sound(spoken):
    """Words are in order and not empty, and all that lies outside them is a separator."""
    edges = [0, *(edge for span in zip(spoken.starts, spoken.ends, strict=True) for edge in span), len(spoken.phonemes)]
    assert edges == sorted(edges)
    assert all(sound and sound == sound.strip() for sound in sounds(spoken))
    between = "".join(spoken.phonemes[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert set(between) <= set(PUNCTUATION + " ")


def test_it_is_phonemizers_output_with_spaced_punctuation():
    theirs = EspeakBackend("tr", preserve_punctuation=True, with_stress=True).phonemize(SENTENCES, strip=True)
    spaced = [text.replace(",", " ,").replace(".", " .").replace("?", " ?") for text in theirs]
    assert [pipeline("tr").line(sentence).phonemes for sentence in SENTENCES] == spaced


def test_merged_words_are_cut_apart():
    spoken = pipeline("en").line("Some of the books of a man are for the boy.")
    assert "ʌvðə" in spoken.phonemes
    assert [sounds(spoken)[i] for i in (1, 2, 4, 5, 8, 9)] == ["ʌv", "ðə", "əv", "ə", "fɚ", "ðə"]


def test_an_expanded_word_keeps_all_its_groups():
    spoken = Pipeline(TextSpec(language="tr")).line("Ankara 1923'te başkent oldu.")  # revision 1 leaves digits
    assert spoken.words == ["Ankara", "1923'te", "başkent", "oldu"]
    assert [len(sound.split()) for sound in sounds(spoken)] == [1, 4, 1, 1]


def test_a_nul_doesnt_end_the_text():
    assert pipeline("tr").line("bir\0iki").words == ["bir", "iki"]


def test_no_language_switch_marker_and_no_bracket_is_left():
    assert pipeline("de").line("Das Team (durch) gewann.").phonemes == "das tˈiːm dʊɐç ɡəvˈan ."


@pytest.mark.parametrize(("lang", "text"), [("tr", "Adı Москва idi."), ("tr", "ʿAli geldi.")])
def test_what_espeak_would_spell_out_is_refused(lang, text):
    with pytest.raises(UnspeakableError):
        pipeline(lang).line(text)


def test_a_lexicon_overrides_the_g2p():
    lexicon = write("lexicon.txt", "# names\nIşık\tz ˈa p\n", "utf-16")
    spoken = Pipeline(TextSpec.create("tr", lexicon=lexicon)).line("Bu ışık yandı.")
    assert sounds(spoken) == ["bʊ", "zˈap", "jandˈɯ"]


def test_a_script_without_spaces_is_refused_by_name():
    refused = {row["code"] for row in languages()["languages"] if row["support"] == "refused"}
    assert refused == {"hak", "my", "shn", "th", "yue"}
    for voice in refused:
        with pytest.raises(InputError, match="no spaces"):
            TextSpec.create(voice)


@pytest.mark.parametrize(("lang", "text"), [("hyw", "Նաւը մեկնեցաւ։"), ("nog", "Бу уьй.")])
def test_a_language_that_langcodes_takes_for_latin_is_read_in_its_own_script(lang, text):
    assert len(pipeline(lang).speak_for_corpus(text).words) == 2


def test_styletts2s_own_list_is_reproduced():
    texts, listed = (
        shared(f"styletts2/{n}").read_text("utf-8").splitlines() for n in ("val_texts.txt", "val_list.txt")
    )
    same = total = 0
    for text, row in zip(texts, listed, strict=True):
        wanted, ours = row.split("|")[1].split(), pipeline("en-us").line(text).phonemes.split()
        same += sum(block.size for block in SequenceMatcher(None, wanted, ours, autojunk=False).get_matching_blocks())
        total += len(wanted)
    assert same / total >= 0.97
