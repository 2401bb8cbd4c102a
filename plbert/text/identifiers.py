"""Rewrites web and mail addresses, phone numbers, capitals and emoji as people say them."""

import re
import unicodedata

import regex

from plbert.text.language import Rules
from plbert.text.normalize import Normalizer

# Endings that are no word in the languages at hand, so that a missing space after a full stop is not an address.
_ENDINGS = (
    "com org net edu gov info io dev app ai co uk de fr tr ru br nl eu ch pl jp cn "
    "txt pdf doc docx xls xlsx ppt pptx csv json yaml yml xml html md py js zip exe png jpg jpeg gif wav mp3 mp4"
)
_PATH = r"(?:[/?#](?:[\w/?#=&%+~.-]*[\w/])?)?"
_URL = re.compile(rf"(?<![\w.@])(?:(?:https?|ftp)://|(?=www\.))([\w-]+(?:[.:][\w-]+)*{_PATH})")
_NAME = re.compile(
    rf"(?<![\w.@/-])(?!www\.)(?:[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    rf"|[\w-]{{2,}}(?:\.[\w-]+)*\.(?:{_ENDINGS.replace(' ', '|')})\b{_PATH})"
)
_MAY_BE_NAME = re.compile(r"\.[a-z]")
_SIGNS = {".": "dot", "@": "at", "/": "slash", "-": "dash", "_": "underscore", "=": "equals", "+": "plus"}
_MAY_BE_NUMBER = re.compile(r"\d[ .)-]+\d")
_PHONE = re.compile(
    r"(?<![\w.,:/$€£+-])(?:\+\d{1,14}|\(\d{2,5}\)|\d{1,5})"
    r"(?:[ -]?\(\d{1,5}\) ?\d{1,8}|[ -]\d{1,8}){1,7}(?![\w%]|[.,:/-]\d)"
)
_IP_ADDRESS = re.compile(r"(?<![\w.])(?!\d+(?:\.\d{3}){3})\d{1,3}(?:\.\d{1,3}){2}\.\d{3}(?![.,]?\d)")
_PICTURE = regex.compile(
    r"(?![©®™‼⁉])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u20e3]\u200d?"
)
# Roman numerals, and circled, mathematical and other styled letters, each of which is one character.
_STYLED = re.compile("[\u2160-\u217f\u2460-\u2473\u24b6-\u24ea\U0001d400-\U0001d7ff‼⁉]+")
_MAY_BE_CAPITALS = regex.compile(r"\p{Lu}{2}[,;:]? \p{Lu}[\p{Lu} ']")
_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_WORD = regex.compile(r"\p{Lu}[\p{L}\p{M}']*")
_STAYS_IN_CAPITALS = regex.compile(r"[IVX]{2,}|[B-DF-HJ-NP-TV-XZ]+")


def read_urls(text: str, normalizer: Normalizer) -> str:
    """Rewrites URLs as they are spoken, without the scheme."""
    return _URL.sub(lambda url: _with_signs_named(url[1].rstrip("/"), normalizer), text)


def read_identifiers(text: str, normalizer: Normalizer, rules: Rules) -> str:
    if not text.isascii():
        text = _STYLED.sub(lambda styled: _plain(styled[0]), text)
        text = " ".join(_PICTURE.sub(" ", text).split())
    if _MAY_BE_NAME.search(text):
        text = _NAME.sub(lambda name: _with_signs_named(name[0], normalizer), text)
    if _MAY_BE_NUMBER.search(text):
        text = _IP_ADDRESS.sub(lambda address: _with_signs_named(address[0], normalizer), text)
        text = _PHONE.sub(lambda number: _phone(number[0], normalizer), text)
    if _MAY_BE_CAPITALS.search(text):
        text = _SENTENCE.sub(lambda sentence: _unshouted(sentence[0], rules), text)
    return text


def _plain(styled: str) -> str:
    letters = unicodedata.normalize("NFKC", styled)
    return letters.upper() if "\u2160" <= styled[0] <= "\u217f" else letters


def _with_signs_named(address: str, normalizer: Normalizer) -> str:
    """Replaces each sign by the language's word for it.

    A sign without a word is left to the G2P, unless the G2P would take it for punctuation.
    """
    words = {"dot": normalizer.words.get("point", "")} | normalizer.words

    def named(sign: re.Match[str]) -> str:
        return f" {words.get(_SIGNS.get(sign[0], ''), sign[0].strip('?:-_'))} "

    said = re.sub(r"[^\w]|_", named, address)
    return " ".join(re.sub(r"\bwww\b", words.get("www", "www"), said).split())


def _phone(written: str, normalizer: Normalizer) -> str:
    """Reads a phone number digit by digit, with a pause between its groups.

    Digits that could be an amount, a range, a date or a list are left as they are.
    """
    groups = re.findall(r"\d+", written)
    sizes = [*map(len, groups)]
    is_in_thousands = sizes[0] <= 3 and {*sizes[1:]} == {3} and groups[0][0] != "0"
    is_amount = is_in_thousands and "-" not in written and "(" not in written
    if written[0] == "+":
        is_phone = sum(sizes) >= 9 and not (is_amount and groups[-1] == "000")
    elif len(groups) == 2:  # a range's ends are mostly round, or of one length
        is_local = sizes == [3, 4] and "-" in written and not groups[1].endswith("0")
        is_phone = is_local or (groups[0][0] == "0" and sum(sizes) >= 9)
    else:
        is_range_of_amounts = all(re.fullmatch(r"[1-9]\d{0,2}( \d{3})*", part) for part in written.split("-", 1))
        is_phone = sum(sizes) >= 9 and not is_range_of_amounts and (3 in sizes or groups[0][0] == "0")
    if not is_phone:
        return written
    plus = f"{normalizer.words.get('plus', '+')} " if written[0] == "+" else ""
    return plus + ", ".join(map(normalizer.digits, groups))


def _unshouted(sentence: str, rules: Rules) -> str:
    """Puts a sentence that is all in capitals into lower case, so that it isn't spelled out as acronyms."""
    words = _WORD.findall(sentence)
    if not sentence.isupper() or len(words) < (2 if sentence.endswith("!") else 3):
        return sentence
    lowered = _WORD.sub(
        lambda word: word[0] if _STAYS_IN_CAPITALS.fullmatch(word[0]) else rules.fold(word[0]), sentence
    )
    first = sentence.index(words[0])
    return sentence[: first + 1] + lowered[first + 1 :]
