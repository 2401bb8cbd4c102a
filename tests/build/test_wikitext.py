import multiprocessing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plbert.build import screen
from plbert.build.wikitext import TooDeepError, Wiki, paragraphs
from plbert.text.characters import HOLE

PIECES = [
    "{{",
    "}}",
    "[[",
    "]]",
    "[",
    "]",
    "{|",
    "|}",
    "|",
    "\n",
    "<ref>",
    "</ref>",
    "<!--",
    "-->",
    "''",
    "=",
    "(",
    ")",
]


def prose(text):
    return list(paragraphs(text, Wiki(("dosya", "kategori")), {}, ("References",)))


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("'''A''' [[b|c]] and [[d]]s.", "A c and ds."),
        ("'''Ankara''''da.", "Ankara'da."),
        ("A.<ref name=x>{{cite|t=[[y]]}}</ref> B.<ref name=x/> C.{{unknown note|date=1}}", "A. B. C."),
        ("[[Dosya:a.jpg|küçük|A [[b]] [http://x.org c]]]\nText.[[Kategori:K]][[de:Text]]", "Text."),
        ("[[Resim:a.PNG|A caption.]]Text.", "Text."),
        ("{{Box\n|a=1\n|b={{c}}\n|}}Text.", "Text."),
        ("{|\n|-\n| Cell.\n{|\n| Inner.\n|}\n|}\nText.", "Text."),
        ("== Head ==\n* Item.\n: Indent.\nOne\ntwo.<!-- Note. -->__NOTOC__", "One two."),
        ("It is {{convert|5|km|mi}} or 3 m<sup>2</sup>, {{nowrap|not more}}.", "It is 5 km or 3 m², not more."),
        ("Ada ({{IPA|x}}; born 1815) was&nbsp;here, [http://x.org see] &amp; go.", "Ada was here, see & go."),
        ("He was born in {{birth year|x}}.", f"He was born in {HOLE}."),
        ("So <math>x^2</math> grows.", f"So {HOLE} grows."),
        (":<math>y</math>\nwhere y is big.", f"{HOLE}where y is big."),
        ("One. {{odd note|x}} Two{{note}}. {{a}}{{b}}", "One. Two."),
        ("One. {{person|Ada}} was here.", f"One. {HOLE} was here."),
        ("אחת. {{הערה}} שתיים. {{שם|דן}} בא.", f"אחת. שתיים. {HOLE} בא."),
        ("In the XIX{{e}} century {{link|url=http://x.org}}it began.", f"In the XIX{HOLE} century it began."),
        ("A \U000f0000 or &#xf0001; here.", f"A {HOLE} or {HOLE} here."),
        ("Text.\n== References ==\nA book.", "Text."),
    ],
)
def test_only_prose_is_left(wikitext, expected):
    assert prose(wikitext) == [expected]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        (f"Born in {HOLE}.", "missing words"),
        ("He was born in .", "missing words"),
        ("Ada () was here.", "missing words"),
        ("A [[broken link.", "markup"),
        ("Then x = y.", "formula"),
        ("BugÃ¼n geldi.", "garbled"),
        ("Early life", "heading or fragment"),
        ('He said "no."', None),
        ("यह घर है .", None),
    ],
)
def test_screening(sentence, reason):
    assert screen.fault(sentence, "en", in_article=True, needs_end=True) == reason


def test_deep_nesting_is_refused():
    with pytest.raises(TooDeepError):
        prose("{{a|" * 100_000)


@pytest.mark.parametrize(
    "piece", ["<ref>", "<ref ", "[http://a ", "(", "(a, ", "]]", "<span ", "[[a]]", "__a", "'", "}}"]
)
def test_a_huge_page_of_unclosed_markup_ends(piece):
    """It takes under a second, and a pattern that backtracks takes hours. Only a process can be stopped in one."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        paragraphs = pool.apply_async(prose, ["A " + piece * 100_000]).get(timeout=60)
    assert len("".join(paragraphs)) <= 2 + len(piece) * 100_000


@given(
    st.lists(
        st.sampled_from([*PIECES, "Word ", "convert", "5", ". ", "&#x0;", "<sup>", "</sup>", "File:"]), max_size=30
    )
)
def test_no_markup_gets_past_cleaner_and_screen(pieces):
    for paragraph in prose("".join(pieces)):
        if not screen.fault(paragraph, "en", in_article=True, needs_end=False):
            assert not any(mark in paragraph for mark in ("{", "}", "[", "]", "|", "<", "''", "\n", "\0", "\ufff9"))
