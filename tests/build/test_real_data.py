import bz2
import re

import pytest

from plbert.corpus.store import Corpus
from tests.helpers import plain_corpus, rows, shared, write

FAULT = re.compile(r"[{}\[\]|<>=\ufffc]|''|&\w+;|\b(?:thumb|px|Category:|File:)\b| [.,](?: |$)|\( ?\)|, ?,")


@pytest.mark.slow
def test_turkish_keeps_the_stock_table_and_knows_nearly_every_word():
    summary = plain_corpus("tr", shared("text/tr-wikipedia.txt"), "out")
    assert Corpus("out").maps.symbols.is_stock
    assert summary["coverage"]["unknown"] < 0.01
    assert summary["lost_share"] < 0.02


@pytest.mark.slow
def test_the_english_dump_is_clean():
    summary = plain_corpus("en", shared("dumps/enwiki-sample-pages-articles.xml.bz2"), "out")
    faulty = [row.text for row in rows("out") if FAULT.search(row.text)]
    assert len(faulty) < 0.001 * summary["sentences"], faulty[:20]
    assert summary["lost_share"] < 0.08
    assert Corpus("out").maps.symbols.is_stock


def test_the_bulgarian_dump_in_utf16_equals_its_utf8_copy():
    original = shared("dumps/bgwiki-sample-pages-articles.xml.bz2")
    copy = write("copy.xml", bz2.decompress(original.read_bytes()).decode("utf-16"))
    assert plain_corpus("bg", original, "a")["fingerprint"] == plain_corpus("bg", copy, "b")["fingerprint"]


@pytest.mark.parametrize("lang", ["tr", "es", "en", "de", "ru", "hi", "ar", "vi"])
@pytest.mark.slow
def test_each_language_keeps_its_sentences_and_its_sounds(lang):
    summary = plain_corpus(lang, shared(f"text/{lang}-xquad.jsonl"), "out", workers=1)
    lost = {reason: count for reason, count in summary["dropped"].items() if reason != "foreign script"}
    assert sum(lost.values()) < 0.1 * summary["sentences"]
    assert sum(count for reason, count in lost.items() if "symbol" in reason) < 0.01 * summary["sentences"]
    assert summary["symbols"] == 178
    assert bool(summary["new_symbols"]) == (lang not in ("tr", "es", "en", "ru"))
    assert not any("(" in row.phonemes or summary["mask"] in row.phonemes for row in rows("out"))
