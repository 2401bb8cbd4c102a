"""Finding misread words, and correcting them in a corpus or a trained voice."""

from pathlib import Path

import pytest

import plbert
from plbert.core.errors import InputError
from tests.helpers import build, cli, cli_json, rows, write

# Model-written.
GERMAN = ["Der BMW steht hier.", "Ein BMW fährt dort.", "Das Team kommt bald.", "Pst, das Haus schläft."]


def test_audit_lists_suspects_by_frequency_and_its_lexicon_mends_them():
    build(GERMAN, "de")
    found = cli_json("audit", "--data", "built", "--out", "mend.txt")["suspects"]
    assert (found[0]["word"], found[0]["count"], found[0]["reason"]) == ("BMW", 2, "spelled out")
    assert {s["word"]: s["reason"] for s in found[1:]} == {"Team": "read as another language", "Pst": "spelled out"}

    write("mend.txt", Path("mend.txt").read_text("utf-8").replace(found[0]["phonemes"], "bˈiːmɐ"))
    with pytest.raises(InputError, match="your corrections"):
        plbert.audit("built", out="mend.txt")
    build(GERMAN, "de", "mended", lexicon="mend.txt")
    assert sum("bˈiːmɐ" in row.phonemes for row in rows("mended")) == 2
    assert plbert.audit("mended")["suspects"] == []


def test_audit_finds_words_without_a_vowel():
    build(["هذا حدثت كبير.", "في البيت."], "ar", language_file=write("ar.yaml", "{}"))  # with no accentor
    assert [(s["word"], s["reason"]) for s in plbert.audit("built")["suspects"]] == [("حدثت", "no vowel")]


def test_audit_gives_the_agreement_with_a_reference():
    build(GERMAN, "de")
    result = plbert.audit("built", reference=write("wikipron.tsv", "Haus\th a ʊ̯ s\nbald\tb o l t\nMaus\tm a ʊ̯ s\n"))
    assert result["reference"] == {
        "words": 2,
        "word_agreement": 0.5,
        "phone_agreement": 7 / 8,
        "word_agreement_in_text": 0.5,
    }
    assert [s["reference"] for s in result["suspects"] if s["word"] == "bald"] == ["bolt"]
    with pytest.raises(InputError, match="none of the corpus's words"):
        plbert.audit("built", reference=write("other.tsv", "kedi\tk e d i\n"))


def test_words_are_added_to_a_trained_voice_and_cover_a_suffix(run):
    lexicon = write("names.txt", "Google ɡˈuɡɯl\n")
    said = cli("phonemize", "--run", run, "--lexicon", lexicon, stdin="Google'dan").stdout.strip()
    assert said == "ɡˈuɡɯldan"
    assert plbert.load(run, lexicon=lexicon).encode("Google'dan").phonemes == said
    plbert.export(run, out="voice", lexicon=lexicon)
    assert plbert.verify("voice")["ok"] and plbert.load("voice").encode("Google'dan").phonemes == said
    assert plbert.load(run).encode("Google'dan").phonemes != said


def test_a_word_that_the_voice_has_no_symbols_for_is_refused(run):
    with pytest.raises(InputError, match="can't say 'google'"):
        plbert.export(run, out="voice", lexicon=write("names.txt", "Google ɡuɡᴥl\n"))
