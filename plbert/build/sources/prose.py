"""Running text: lines, hard-wrapped books, Markdown and subtitles. No document ends in the middle of a sentence."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from typing import IO

from plbert.build.drops import Drops
from plbert.build.sources.document import LONGEST_DOCUMENT, Document, ReadOptions, bounded, last_break
from plbert.build.sources.records import from_records, parse_json
from plbert.core.errors import InputError

_STOP = r"""[.!?…।。؟։]["”’»')\]]*"""
_ENDS_SENTENCE, _HAS_SENTENCE = re.compile(_STOP + "$"), re.compile(_STOP + "(?: |$)")
_NUMBERED = re.compile(r"^\d+\t")  # as in the Leipzig corpora
_FRONT_MATTER = re.compile(r"---[^\n]*\n(.*?)^(?:---+|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_LINE_WIDTHS = range(35, 133)
_LOOKAHEAD_LINES = 200
_LONGEST_PAUSE_MS, _LONGEST_UNPUNCTUATED = 3000, 300


def read_lines(text: IO[str], name: str, options: ReadOptions, drops: Drops) -> Iterator[Document]:
    """Each line is a document, or each paragraph where lines are wrapped. wikiextractor's output is lines, too."""
    lines = _lines(text)
    first = next(filter(None, lines), "")
    if not first:
        return
    if first.startswith(("<?xml", "<mediawiki")):
        raise InputError(f"{name} is XML. Give --format xml, or a name that ends in .xml.")
    if first.startswith("<doc "):
        yield from _extracted_articles(chain([first], lines), name)
    elif re.match(r'\{\s*"', first):
        whole = (line for line in chain([first], map(str.strip, text)) if line)
        records = ((number, parse_json(line, name, number)) for number, line in enumerate(whole, start=1))
        yield from from_records(records, name, options, drops)
    else:
        for is_text, block in groupby(chain([first], lines), key=bool):
            if is_text:
                for paragraph in _paragraphs((_unnumbered(line, name) for line in block), options.format):
                    yield from bounded(paragraph)


def read_markdown(text: IO[str], name: str, options: ReadOptions, drops: Drops) -> Iterator[Document]:
    from markdown_it import MarkdownIt

    page = text.read()
    front_matter = _FRONT_MATTER.match(page)
    if front_matter:
        page = page[front_matter.end() :]
        settings = front_matter[1].strip()
        if settings:
            drops.add("heading, table or code", settings)
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(page)
    for opening, token in zip([None, *tokens], tokens, strict=False):
        if token.children and opening and opening.type == "paragraph_open":
            spoken = (part for part in token.children if part.type not in ("image", "html_inline"))
            yield from bounded("".join(" " if part.type.endswith("break") else part.content for part in spoken))
        elif token.content.strip():
            drops.add("heading, table or code", token.content)


def read_subtitles(text: IO[str], name: str, options: ReadOptions, drops: Drops) -> Iterator[Document]:
    """Cues are joined until a sentence ends, or a long pause comes."""
    import pysubs2

    try:
        cues = [cue for cue in pysubs2.SSAFile.from_string(text.read()) if cue.is_text]
    except pysubs2.Pysubs2Error as error:
        raise InputError(f"{name} is not a subtitle file ({error}). For plain text, give --format text.") from None
    said = ""
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        # Captions name sounds in brackets, and a dash marks a change of speaker.
        words = re.sub(r"(?m)\[[^][]*\]|♪|^[-–] ?", "", cue.plaintext).split()
        said = re.sub(r"(?:\.\.\.|…) (?:\.\.\.|…)", " ", " ".join([said, *words])).strip()
        goes_on = following and following.start - cue.end < _LONGEST_PAUSE_MS and len(said) < _LONGEST_UNPUNCTUATED
        trails_off = said.endswith(("...", "…")) and following and following.plaintext.startswith(("...", "…"))
        if said and (not goes_on or (_ENDS_SENTENCE.search(said) and not trails_off)):
            yield Document(said)
            said = ""


def _lines(text: IO[str]) -> Iterator[str]:
    """A huge line is read in pieces."""
    carried = ""
    while line := carried + text.readline(LONGEST_DOCUMENT - len(carried)):
        cut_short = len(line) == LONGEST_DOCUMENT and not line.endswith("\n")
        if cut_short and line.startswith('{"'):
            line, cut_short = line + text.readline(), False
        end = last_break(line) if cut_short else len(line)
        yield line[:end].strip().strip("\ufeff\x1a")
        carried = line[end:]


def _unnumbered(line: str, name: str) -> str:
    bare = _NUMBERED.sub("", line)
    if bare != line and "\t" in bare:
        raise InputError(f"{name} has several columns, as in {line!r:.80}. Give the text's number with --text-column.")
    return bare


def _paragraphs(lines: Iterator[str], stated: str | None) -> Iterator[str]:
    """Joins the lines of a block that was wrapped to a width. A line goes on if the next word wouldn't have fitted."""
    if stated == "lines":
        yield from lines
        return
    opening = list(islice(lines, _LOOKAHEAD_LINES))
    width = max(map(len, opening))

    def is_full(line: str, following: str) -> bool:
        return len(line) + len(following.partition(" ")[0]) >= 0.8 * width

    # In a list of sentences most lines end one, and in a transcript without punctuation none does.
    cut = sum(is_full(a, b) and not _ENDS_SENTENCE.search(a) for a, b in pairwise(opening))
    has_sentences = sum(bool(_HAS_SENTENCE.search(line)) for line in opening) >= len(opening) / 10
    is_wrapped = stated == "wrapped" or (width in _LINE_WIDTHS and has_sentences and 2 * cut >= len(opening) - 1)
    paragraph = previous = ""
    for line in chain(opening, lines):
        if paragraph and not (is_wrapped and (stated == "wrapped" or is_full(previous, line))):
            yield paragraph
            paragraph = ""
        paragraph += line if not paragraph or re.search(r"\w-$", previous) else f" {line}"
        previous = line
    yield paragraph


def _extracted_articles(lines: Iterable[str], name: str) -> Iterator[Document]:
    article: list[str] = []
    for line in filter(None, lines):
        if line != "</doc>":
            article.append(line)
            continue
        # The tag and the title come first. Python refuses to read a number of thousands of digits.
        body = re.sub(r"&#\d{8,}", "\ufffd", "\n".join(article[2:]))
        yield from bounded(html.unescape(body), "".join(article[1:2]))
        article = []
    if article:
        raise InputError(f"{name} is cut off: its last <doc> is not closed.")
