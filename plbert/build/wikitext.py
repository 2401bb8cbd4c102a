"""Wikitext to paragraphs of prose, in one pass whose time is linear in the page.

A general parser takes longer than espeak-ng does, and its plain text hides where a template stood. Here words that
can't be rendered leave a HOLE, so that their sentence is dropped rather than learned with a gap in it.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import regex

from plbert.build.templates import render_template, template_name
from plbert.text.characters import HOLE, canonical

MAX_PAGE_CHARACTERS = 2 * 2**20  # MediaWiki's own limit
MAX_NESTING = 40

# A template that we don't know becomes one character for private use, which tells its name. Where it stands decides
# whether it was words, a note or a box.
_FIRST_UNKNOWN, _MOST_UNKNOWN = 0xF0000, 1000
_LONGEST_NAME = 60
_UNKNOWN = "\U000f0000-\U000ffffd"
_SILENT_TAGS = "ref|references|gallery|timeline|imagemap|table|ol|ul|dl|graph|mapframe|templatestyles|includeonly|poem"
_SPOKEN_TAGS = "math|chem|ce|code|source|syntaxhighlight|pre|score|hiero|tt|kbd|var|sub|sup|nowiki"
_TOKEN = re.compile(
    r"\[\[(?P<link>[^\[\]{}<\n]*)\]\]|\{\{(?P<template>[^{}\[\]<]*)\}\}|\[\[|\]\]|\{\{|\}\}|<!--"
    rf"|<(?P<tag>(?i:{_SILENT_TAGS}|{_SPOKEN_TAGS}))\b[^<>]*>|\n[ :]{{0,9}}\{{\||\n {{0,9}}\|\}}(?!\}})"
)
_OPENERS = {"]]": "[[", "}}": "{{", "|}": "{|"}
_MEDIA_FILE = re.compile(r"(?i):.*\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|wav|flac|mp3|mid|pdf|djvu)\s*$")
_INTERWIKI = re.compile(r"[a-z]{2,3}(?:-[a-z-]+)?|simple")
_BLOCK_TAG = re.compile(r"(?i)</?(?:blockquote|div|center|p|hr)\b[^<>]*>")
_INLINE_TAG = re.compile(r"(?i)</?(?:(br)|span|small|big|[biusq]|em|strong|font|abbr|cite|bdi|\w+include)\b[^<>]*>")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?([^\[\]\n]*+)\]")
_SWITCH = re.compile(r"__[^\W\d_]\w{0,40}?__")
_UNKNOWNS = re.compile(f"[{_UNKNOWN}]")
_BLANK = re.compile(f"[ {_UNKNOWN}]*+")
_CLOSING = """["”»')]{0,2}"""
# A note clings to the word or mark before it. After capitals it may be an ending, as in XIX{{e}}.
_NOTE = regex.compile(
    rf"(?=[{_UNKNOWN}])(?<=[.!?,;:।։]{_CLOSING}|[\p{{L}}\p{{M}}][\p{{Ll}}\p{{Lo}}\p{{M}}]|\d{{4}}|[”»)])"
    rf"[{_UNKNOWN}]++(?=[\s.,;:।։]|$)"
)
_BETWEEN_SENTENCES = regex.compile(rf"(?=[{_UNKNOWN}])(?<=^|[.!?।։]{_CLOSING} ?)[ {_UNKNOWN}]++(?=(.?))")
_GAP = HOLE + _UNKNOWN
_BROKEN_ASIDE = re.compile(rf" ?\((?:[^(){_GAP}]*+[{_GAP}][^()]*+| ?[,;:][^()]*+|[^()]*[,;:] ?| ?)\)")
_WORDS_AS_ARGUMENT = re.compile(r"\|[^|=]{0,200}?[^\W\d][^|=]*+(?!=)")


class TooDeepError(Exception):
    pass


class Wiki(NamedTuple):
    """The local names, in lower case, of a wiki's namespaces for files and categories."""

    hidden_namespaces: tuple[str, ...] = ()


class _Unknown(NamedTuple):
    name: str
    has_words: bool


def paragraphs(
    wikitext: str,
    wiki: Wiki,
    templates: Mapping[str, str],
    end_sections: tuple[str, ...] = (),
    holes: Counter[str] | None = None,
) -> Iterator[str]:
    """The page's running text in canonical form, without headings, lists, tables, captions and references.

    Each template that leaves a hole is counted in `holes`.
    """
    holes = Counter() if holes is None else holes
    renderer = _Renderer(wiki, templates)
    text = renderer.render(_UNKNOWNS.sub(HOLE, wikitext))
    text = _INLINE_TAG.sub(lambda tag: " " if tag[1] else "", _BLOCK_TAG.sub("\n\n", text))
    text = _SWITCH.sub("", _EXTERNAL_LINK.sub(r"\1", text))
    # Four quotes are an apostrophe and bold, as in '''Ankara''''da.
    text = re.sub("''+", lambda quotes: "'" if len(quotes[0]) in (4, 6) else "", text)
    lines: list[str] = []
    for line in [*text.split("\n"), ""]:
        line = line.strip()
        bare = _UNKNOWNS.sub("", line[_BLANK.match(line).end() :])  # type: ignore[union-attr]
        if bare and bare[0] not in "=*#:;|!" and not bare.startswith("----"):
            lines.append(line)
            continue
        paragraph = _finish(" ".join(lines), [*renderer.unknown], holes) if lines else ""
        if paragraph:
            yield paragraph
        lines = []
        if bare.startswith("==") and bare[2:3] != "=" and bare.strip("= ") in end_sections:
            return


def _finish(paragraph: str, unknown: list[_Unknown], holes: Counter[str]) -> str:
    def unknown_in(text: str) -> list[_Unknown]:
        return [unknown[ord(mark) - _FIRST_UNKNOWN] for mark in _UNKNOWNS.findall(text)]

    def unless_it_opens_a_sentence(place: regex.Match[str]) -> str:
        after = place[1]
        is_caseless = after.isalpha() and after.title() == after.lower()
        if is_caseless:
            opens = any(template.has_words for template in unknown_in(place[0]))
        else:
            opens = after.islower() or after in [*",;:'-(—–"]
        return place[0] if opens else " "

    if _UNKNOWNS.search(paragraph):
        paragraph = _BETWEEN_SENTENCES.sub(unless_it_opens_a_sentence, _NOTE.sub("", paragraph))
    paragraph = canonical(re.sub(r"&#?\w+;?", lambda entity: _UNKNOWNS.sub(HOLE, html.unescape(entity[0])), paragraph))
    if "(" in paragraph:
        # An aside with a gap, typically a pronunciation, goes; the sentence around it is still whole.
        paragraph = _BROKEN_ASIDE.sub("", paragraph).strip()
    holes.update(template.name for template in unknown_in(paragraph))
    paragraph = _UNKNOWNS.sub(HOLE, paragraph)
    # A paragraph that starts in lower case carries on from a formula, list or quotation that is gone.
    return HOLE + paragraph if paragraph[:1].islower() and paragraph[0].title() != paragraph[0] else paragraph


class _Renderer:
    def __init__(self, wiki: Wiki, templates: Mapping[str, str]) -> None:
        self._hidden = {"file", "image", "category", *wiki.hidden_namespaces}
        self._templates = templates
        self._unclosed: set[str] = set()
        self.unknown: dict[_Unknown, str] = {}

    def render(self, wikitext: str) -> str:
        text = "\n" + wikitext
        stack: list[tuple[str, list[str]]] = []
        out: list[str] = []
        at = 0
        while token := _TOKEN.search(text, at):
            out.append(text[at : token.start()])
            at, mark = token.end(), token[0][-2:]
            if token.lastgroup == "link":
                out.append(self._link(token["link"]))
            elif token.lastgroup == "template":
                out.append(self._template(token["template"]))
            elif token.lastgroup == "tag":
                said, at = self._tag(token, text)
                out.append(said)
            elif mark == "--":
                at = text.find("-->", at) + 3
                at = at if at > 2 else len(text)
            elif mark not in _OPENERS:
                stack.append((mark, out))
                out = []
                if len(stack) > MAX_NESTING:
                    raise TooDeepError
            elif mark == "]]" and text[at : at + 1] == "]" and out[-1].count("[") > out[-1].count("]"):
                out.append("]")  # a caption that ends in an external link
                at -= 1
            elif self._can_close(mark, stack):
                while stack[-1][0] != _OPENERS[mark]:
                    out = [*stack.pop()[1], HOLE]
                inner, (_, out) = "".join(out), stack.pop()
                out.append("\n\n" if mark == "|}" else self._link(inner) if mark == "]]" else self._template(inner))
            else:
                out.append(token[0])
        out.append(text[at:])
        # What was never closed stays as it is written, and so gets its sentence dropped.
        return "".join("".join(before) + mark for mark, before in stack) + "".join(out)

    @staticmethod
    def _can_close(mark: str, stack: list[tuple[str, list[str]]]) -> bool:
        """Whether a closing bracket matches. A stray `]]` doesn't; a template's or table's end closes all inside it."""
        return any(opener == _OPENERS[mark] for opener, _ in (stack[-1:] if mark == "]]" else stack))

    def _tag(self, token: re.Match[str], text: str) -> tuple[str, int]:
        name = token["tag"].lower()
        if token[0].endswith("/>"):
            return "", token.end()
        end = None if name in self._unclosed else re.compile(rf"(?i)</{name}\s*>").search(text, token.end())
        if not end:
            self._unclosed.add(name)
            return HOLE, token.end()
        inner = text[token.end() : end.start()]
        if name == "nowiki":
            return re.sub(r"['|]", lambda mark: f"&#{ord(mark[0])};", inner), end.end()
        if name == "sup" and inner in ("2", "3") and text[token.start() - 1] == "m":
            return "²³"[int(inner) - 2], end.end()
        return "" if name in _SILENT_TAGS.split("|") else HOLE, end.end()

    def _link(self, inner: str) -> str:
        target, _, label = inner.partition("|")
        prefix, colon, _ = target.partition(":")
        if colon and prefix:
            hidden = prefix.strip().replace("_", " ").lower() in self._hidden or _MEDIA_FILE.search(target[:300])
            if hidden or (not label and _INTERWIKI.fullmatch(prefix)):
                return ""
        return label or target.lstrip(":")

    def _template(self, inner: str) -> str:
        said = render_template(inner, self._templates)
        if said is not None:
            return said
        unknown = _Unknown(template_name(inner)[:_LONGEST_NAME], bool(_WORDS_AS_ARGUMENT.search(inner)))
        if len(self.unknown) < _MOST_UNKNOWN:
            self.unknown.setdefault(unknown, chr(_FIRST_UNKNOWN + len(self.unknown)))
        mark = self.unknown.get(unknown, HOLE)
        # A box that spans lines is not part of a sentence, even if text follows on its last line.
        return f"\n{mark}\n" if inner.count("\n") > 2 and "=" in inner else mark
