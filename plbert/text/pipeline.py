"""From a line of text to utterances. Corpus, TTS lists and inference all go through here, so they can't disagree.

A sentence is read clause by clause, as `phonemizer` reads it, and punctuation is spaced as in StyleTTS2's lists.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from plbert.core.console import warn
from plbert.core.errors import InputError
from plbert.maps.symbols import JOINER, PUNCTUATION
from plbert.text import accentors, back_ends, sentences
from plbert.text.accentors import Accentor
from plbert.text.align import Span, align
from plbert.text.characters import (
    BRACKETS,
    NO_BRACKETS,
    canonical,
    has_inner_capital,
    tokenize,
    with_our_marks,
    with_plain_digits,
)
from plbert.text.documents.interjections import with_interjections_given
from plbert.text.documents.lines import with_own_paragraphs, with_whole_words
from plbert.text.documents.signs import with_signs_read, without_formulas, without_notes
from plbert.text.documents.tags import without_tags
from plbert.text.g2p import G2P, Segmenter
from plbert.text.homographs import Homographs
from plbert.text.identifiers import read_identifiers, read_urls
from plbert.text.language import base_language
from plbert.text.markup import HIDDEN, hidden, revealed, without_markup
from plbert.text.pauses import Pause, marked_pause, with_pause_marks
from plbert.text.phones import join_phones
from plbert.text.pronouncer import Pronouncer
from plbert.text.spec import ESPEAK, VERBATIM, TextSpec, installed_version
from plbert.text.utterance import Utterance

_MARKS = frozenset(PUNCTUATION)
_BREAKS = frozenset(PUNCTUATION + BRACKETS)
_EDGE_MARKS = re.compile(f"([{PUNCTUATION}]*)(.*?)([{PUNCTUATION}]*)")
_SIGN = regex.compile(r"[\p{S}%‰]")
_WHOLE_WORD = re.compile(r"(?<![\w.,:/])\w+(?![.,:/]?\w)")
_BLANK_LINE = re.compile(r"\n\s*\n")
_STAND_IN = "Tamatam"
# espeak-ng cuts a longer clause wherever its buffer ends. It holds Hangul decomposed.
_LONGEST_CLAUSE_WORDS, _LONGEST_CLAUSE_BYTES = 40, 500

# A callback for each word that can't be read. The word is then left out.
OnUnreadable = Callable[[str], None]


class UnspeakableError(InputError):
    """This sentence has no trustworthy phonemes; `reason` is what a build counts it under."""

    def __init__(self, reason: str, sentence: str = "", word: str = "") -> None:
        super().__init__(reason, sentence, word)
        self.reason, self.sentence, self.word = reason, sentence, word

    def __str__(self) -> str:
        return f"Can't phonemise {self.sentence!r}: {self.reason}{f' {self.word!r}' if self.word else ''}."


class _Clause(NamedTuple):
    words: list[str]  # as they are written
    read: list[str]  # as the G2P gets them
    alone: list[str]  # the phonemes of each by itself
    homographs: dict[int, str]  # the phonemes that were chosen, by the word's index
    mark: str  # its closing punctuation


class Pipeline:
    def __init__(self, spec: TextSpec, g2p: G2P | None = None) -> None:
        """`g2p` is that of another pipeline of the language. Each espeak-ng that is opened stays in memory."""
        self.spec = spec
        self.normalize, self.pronounce = spec.normalizer(), Pronouncer(spec, g2p)
        self._g2p, self._base, self._revised = self.pronounce.g2p, base_language(spec.language), spec.revision > 1
        self._reads_any_text = spec.revision > 2 and spec.g2p != VERBATIM
        self._reads_documents = spec.revision > 3 and spec.g2p != VERBATIM
        self._accentor = Accentor(spec.rules.accentor, spec.rules.stresses) if spec.rules.accentor else None
        self._homographs = Homographs(spec.rules.homographs) if spec.rules.homographs else None
        letters = "".join(rf"\p{{scx={script}}}" for script in spec.rules.scripts) or r"\p{L}"
        try:
            self._own_letters = regex.compile(f"[{letters}]+")
        except regex.error:
            raise InputError(f"Unknown script among {spec.rules.scripts}; use codes such as Latn or Cyrl.") from None
        self._foreign_letter = regex.compile(rf"[^\x00-\x7f\P{{L}}{letters}\p{{Latin}}\p{{Lm}}]")
        self._latin_is_foreign = not self._own_letters.match("a")
        self.replaced_by_near: Counter[str] = Counter()

    @classmethod
    def restore(cls, spec: TextSpec, g2p: str | None = None) -> "Pipeline":
        """The pipeline of a saved spec. The file may be a stranger's, so only `g2p` can allow a plug-in."""
        if spec.g2p not in (ESPEAK, VERBATIM, *back_ends.BACK_ENDS, g2p):
            raise InputError(
                f"These phonemes came from the Python function {spec.g2p!r}. "
                f"If you trust it, allow it with --g2p {spec.g2p} (in Python: g2p={spec.g2p!r})."
            )
        version = installed_version(spec.g2p)
        if version != spec.g2p_version:
            warn(f"the corpus was made with {spec.description} and {version} is installed: phonemes may differ.")
        accentor = spec.rules.accentor
        if accentor and accentors.installed_version(accentor) != spec.accentor_version:
            warn(
                f"the corpus was made with another version of {accentor}, {spec.accentor_version}: phonemes may differ."
            )
        return cls(spec)

    def line(self, text: str) -> Utterance:
        """All sentences of `text` as one utterance."""
        whole = Utterance()
        for sentence in (sentence for paragraph in self.paragraphs(text, split=False) for sentence in paragraph):
            if (spoken := self.speak(sentence)).phonemes:
                whole.extend(spoken)
        return whole

    def paragraphs(self, text: str, split: bool = True) -> list[list[str]]:
        """The sentences of a text for a voice. It may hold markup and URLs, whose sentences a corpus drops instead."""
        text = self._plain(text)
        return [self.sentences(canonical(paragraph)) for paragraph in (_BLANK_LINE.split(text) if split else [text])]

    def blocks(self, text: str) -> Iterator[list[str] | Pause]:
        """As `paragraphs`, with the pauses that the text asks for between them."""
        for paragraph in _BLANK_LINE.split(self._plain(with_pause_marks(text))):
            yield marked_pause(paragraph) or self.sentences(canonical(paragraph))

    def _plain(self, text: str) -> str:
        if self._reads_documents:
            text = without_notes(without_tags(without_formulas(HIDDEN.sub("", text))))
            text = without_markup(with_own_paragraphs(with_whole_words(text, self.spec.language)))
            text = read_urls(text, self.normalize)
            return text if isinstance(self._g2p, Segmenter) else with_interjections_given(text, self.pronounce)
        return read_urls(without_markup(text), self.normalize) if self._reads_any_text else text

    def sentences(self, paragraph: str) -> list[str]:
        """Normalises a paragraph in canonical form and splits it."""
        paragraph = with_our_marks(paragraph) if self._revised else paragraph
        if self._reads_documents:
            paragraph = with_signs_read(with_plain_digits(paragraph), self.normalize.words)
        if self._reads_any_text:
            paragraph = self._normalized(read_identifiers(paragraph, self.normalize, self.spec.rules))
        else:
            paragraph = self.normalize(paragraph)
        if isinstance(self._g2p, Segmenter):
            split = sentences.split_unspaced(paragraph)
        else:
            split = (sentences.split_whole if self._revised else sentences.split_plainly)(self._base, paragraph)
        return [bare for sentence in split if (bare := sentence.strip())]

    def _normalized(self, paragraph: str) -> str:
        """A lexicon's word such as "MP3" is hidden from the rules, which would rewrite it before it is looked up."""
        lexicon = self.spec.lexicon
        if not lexicon:
            return self.normalize(paragraph)

        def hide(word: re.Match[str]) -> str:
            has_digit = not word[0].isalpha() and self.spec.rules.fold(word[0]) in lexicon
            return hidden(word[0]) if has_digit or (word[0] in lexicon and has_inner_capital(word[0])) else word[0]

        normalized = self.normalize(_WHOLE_WORD.sub(hide, paragraph))
        return HIDDEN.sub(lambda match: match[0] if "/" in revealed(match[0]) else revealed(match[0]), normalized)

    def speak_for_corpus(self, sentence: str) -> Utterance:
        """Like `speak`, but it also refuses sentences that are readable and would be bad training data."""
        if self._latin_is_foreign and self.spec.g2p != VERBATIM:
            latin = sum(map(len, re.findall("[A-Za-z]+", sentence)))
            if latin > sum(map(len, self._own_letters.findall(sentence))):
                raise UnspeakableError("foreign script", sentence)
        return self.speak(sentence, must_align=True)

    def speak(self, sentence: str, on_unreadable: OnUnreadable | None = None, must_align: bool = False) -> Utterance:
        """Phonemises one normalised sentence, or raises UnspeakableError.

        Unless it `must_align`, a clause whose words can't be found in its phonemes is read word by word.
        """
        if self.spec.g2p == VERBATIM:
            return self.adopt(None, sentence)
        if self._reads_any_text and not must_align and not sentence.isascii() and HIDDEN.search(sentence):
            return self._with_given_phonemes(sentence, on_unreadable)
        if on_unreadable:
            sentence = self._without_unreadable(sentence, on_unreadable)
        # espeak-ng spells other scripts letter by letter.
        if not sentence.isascii() and self._foreign_letter.search(sentence) and self._lacks_entries(sentence):
            raise UnspeakableError("foreign script", sentence)
        if isinstance(self._g2p, Segmenter):
            return self._respelled(self._segment(sentence, self._g2p))
        try:
            return self._respelled(self._speak(sentence, must_align))
        finally:
            if self._g2p.recover():
                for token in self._marked(tokenize(sentence, self.spec.rules.split_hyphens)):
                    self.pronounce.remembered.pop(token, None)
                raise UnspeakableError("unreadable word", sentence)

    def _with_given_phonemes(self, sentence: str, on_unreadable: OnUnreadable | None) -> Utterance:
        """A stand-in word holds the place of each `[word](/phonemes/)`, so that its neighbours are read in context."""
        given = [revealed(hidden_text).rpartition("/")[::2] for hidden_text in HIDDEN.findall(sentence)]
        if isinstance(self._g2p, Segmenter):
            raise UnspeakableError("phonemes in brackets need a script with spaces; use a lexicon", sentence)
        read = self.speak(HIDDEN.sub(f" {_STAND_IN} ", sentence), on_unreadable)
        if read.words.count(_STAND_IN) != len(given):
            raise UnspeakableError("the phonemes in brackets can't be placed; use a lexicon", sentence)
        replacements = iter(given)
        words, sounds = zip(
            *(next(replacements) if word == _STAND_IN else (word, None) for word in read.words), strict=True
        )
        phonemes, spans = _replaced(read.phonemes, [*zip(read.starts, read.ends, strict=True)], sounds)
        text = HIDDEN.sub(lambda match: revealed(match[0]).rpartition("/")[0], sentence)
        return Utterance(text, phonemes, [*words], [start for start, _ in spans], [end for _, end in spans])

    def adopt(self, text: str | None, phonemes: str) -> Utterance:
        """Aligns ready-made phonemes to their text. Without text, each group of phonemes is its own word."""
        tokens: list[str] = []
        phonemes = join_phones(phonemes, JOINER if self.spec.long_phones else "", PUNCTUATION)
        for group in phonemes.translate(NO_BRACKETS).split():
            opening, sounds, closing = _EDGE_MARKS.fullmatch(group).groups()  # type: ignore[union-attr]
            tokens += [*opening, sounds, *closing] if sounds else [*opening, *closing]
        places: list[int] = []  # for each character of `heard`, its index in the spaced phonemes
        at = 0
        for token in tokens:
            places += range(at, at + len(token) + 1) if token not in _MARKS else ()
            at += len(token) + 1
        heard = " ".join(token for token in tokens if token not in _MARKS)
        words = heard.split()
        spans = align(heard, words)
        if text is not None:
            written = [token for token in tokenize(text, self.spec.rules.split_hyphens) if token not in _BREAKS]
            paired = spans if len(written) == len(words) else None
            spans = align(heard, [self._alone(word, text) or "?" for word in written]) or paired
            words = written
            if self._g2p.recover():
                self.pronounce.remembered.clear()
        if spans is None:
            raise UnspeakableError("not aligned", text or phonemes)
        starts, ends = [places[start] for start, _ in spans], [places[end - 1] + 1 for _, end in spans]
        return self._respelled(Utterance(text or phonemes, " ".join(tokens), words, starts, ends))

    def _respelled(self, spoken: Utterance) -> Utterance:
        spelling = self.spec.spelling
        if not spelling:
            return spoken
        self.replaced_by_near.update(spelling.lacking(spoken.phonemes))
        return spelling(spoken)

    def _speak(self, sentence: str, must_align: bool) -> Utterance:
        result = Utterance(sentence)
        parts: list[str] = []
        offset = 0
        for words, read, alone, chosen, mark in self._clauses(sentence):
            if words:
                known = len(words) == 1 and len(words[0]) > 1 and not has_inner_capital(words[0])
                heard = alone[0] if known else self.pronounce(" ".join(read))
                spans = align(heard, alone if len(words) > 1 else [heard])
                if spans is None and self._revised:  # a lone letter or an acronym may be read either way
                    as_letters = [self.pronounce(word) or sounds for word, sounds in zip(read, alone, strict=True)]
                    spans = align(heard, as_letters)
                if spans is None and must_align:
                    raise UnspeakableError("not aligned", sentence)
                if spans is None or self.pronounce.has_notation(heard):
                    heard = " ".join(alone)
                    spans = align(heard, alone) or []
                if chosen or self.spec.lexicon or "\u0301" in sentence:
                    overrides = self.pronounce.overrides(words, [heard[start:end] for start, end in spans])
                    overrides = [sounds or chosen.get(index) for index, sounds in enumerate(overrides)]
                    heard, spans = _replaced(heard, spans, overrides)
                result.words += words
                result.starts += [offset + start for start, _ in spans]
                result.ends += [offset + end for _, end in spans]
                parts.append(heard)
                offset += len(heard) + 1
            if mark in _MARKS:
                parts.append(mark)
                offset += 2
        result.phonemes = " ".join(parts)
        return result

    def _segment(self, sentence: str, reader: Segmenter) -> Utterance:
        result = Utterance()
        for token in tokenize(sentence, split_hyphens=False):
            if token in _MARKS:
                result.extend(Utterance(phonemes=token))
            words = [] if token in _BREAKS else reader.words(token)
            if words is None or (self._revised and _signs(token) - _signs("".join(word for word, _ in words))):
                raise UnspeakableError("unreadable word", sentence)
            for word, read in words:
                sounds = self.spec.lexicon.get(self.spec.rules.fold(word), read)
                result.extend(Utterance(word, sounds, [word], [0], [len(sounds)]))
        result.text = sentence
        return result

    def _marked(self, tokens: list[str]) -> list[str]:
        """The tokens as the G2P gets them. A word that has no stress, or an entry in the lexicon, stays as it is."""
        rules = self.spec.rules
        if not self._accentor or not tokens:
            return tokens
        entries = self.pronounce.look_up(tokens) if self.spec.lexicon else [None] * len(tokens)
        rows = zip(tokens, self._accentor(tokens), entries, strict=True)
        return [token if entry or rules.fold(token) in rules.unstressed else marked for token, marked, entry in rows]

    def _clauses(self, sentence: str) -> Iterator[_Clause]:
        words: list[str] = []
        read: list[str] = []
        alone: list[str] = []
        remembered, size = self.pronounce.remembered.get, 0
        # Brackets have no symbol, so a clause that ended at one would be stressed for a pause that isn't there.
        ends = _MARKS if self._revised else _BREAKS
        by_size = self._revised and not sentence.isascii() and 2 * _size(sentence) >= _LONGEST_CLAUSE_BYTES
        by_size |= bool(self.spec.rules.accentor)  # its marks add to the size
        tokens = tokenize(sentence, self.spec.rules.split_hyphens)
        homographs, chosen = self._homographs.phonemes(tokens) if self._homographs else {}, {}
        for place, (token, marked) in enumerate(zip(tokens, self._marked(tokens), strict=True)):
            if place in homographs:
                chosen[len(words)] = homographs[place]
            sounds = "" if token in _BREAKS else remembered(marked) or self._alone(marked, sentence)
            if sounds:
                words.append(token)
                read.append(marked)
                alone.append(sounds)
                size += by_size and _size(marked) + 1
            if token in ends or len(words) == _LONGEST_CLAUSE_WORDS or size >= _LONGEST_CLAUSE_BYTES:
                yield _Clause(words, read, alone, chosen, token)
                words, read, alone, chosen, size = [], [], [], {}, 0
        yield _Clause(words, read, alone, chosen, "")

    def _alone(self, word: str, sentence: str) -> str:
        sounds = self.pronounce.alone(word)
        if sounds is None:
            raise UnspeakableError("unreadable word", sentence, word)
        return sounds or (self._revised and self.pronounce.look_up([word])[0]) or ""

    def _lacks_entries(self, sentence: str) -> bool:
        """Whether a word in a foreign script is not in the lexicon."""
        foreign = [word for word in tokenize(sentence, False) if self._foreign_letter.search(word)]
        return not all(self.pronounce.look_up(foreign))

    def _without_unreadable(self, sentence: str, on_unreadable: OnUnreadable) -> str:
        try:
            self.speak(sentence)
            return sentence
        except UnspeakableError:
            kept = []
        for token in tokenize(sentence, self.spec.rules.split_hyphens):
            try:
                self.speak(token)
                kept.append(token)
            except UnspeakableError:
                on_unreadable(token)
        return " ".join(kept)


def _replaced(phonemes: str, spans: Sequence[Span], replacements: Sequence[str | None]) -> tuple[str, list[Span]]:
    """Puts the overriding phonemes in place of their words' own, and returns the new spans too."""
    result, moved, previous = "", [], 0
    for sounds, (start, end) in zip(replacements, spans, strict=True):
        result += phonemes[previous:start]
        sounds = phonemes[start:end] if sounds is None else sounds + JOINER * phonemes[:end].endswith(JOINER)
        moved.append((len(result), len(result) + len(sounds)))
        result, previous = result + sounds, end
    return result + phonemes[previous:], moved


def _size(text: str) -> int:
    return len(unicodedata.normalize("NFD", text).encode())


def _signs(text: str) -> set[str]:
    return set(_SIGN.findall(unicodedata.normalize("NFKC", text)))
