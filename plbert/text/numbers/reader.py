"""Finds what is written with digits, in one pass whose time is linear in the text, and puts words in its place."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

import regex
from babel import Locale

from plbert.text.language import Forms, Reading
from plbert.text.numbers import cldr
from plbert.text.numbers.genders import NounGenders
from plbert.text.numbers.speller import Speller
from plbert.text.numbers.wording import Amount, Noun, Wording

# Stands between words that were just made and a suffix, which the language file's `joins` then fit to them.
JOIN = "‿"
_VULGAR = "¼½¾⅐-⅞"
_HAS_NUMBER = re.compile(rf"[\d{_VULGAR}]")
_ROMAN = regex.compile(r"(?<![\w'-])(?=[IVX])(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})(?<=[IVXLC])(?:(\.)(?= \p{Ll})|(?![\w-]))")
_ARC = re.compile(r"""° ?(\d\d?)['′] ?(?:(\d\d?(?:[.,]\d{1,4})?)(?:["″”]|''))?""")
_MAY_BE_ROMAN = re.compile(r"[IVX][IVXL.]")
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_ALSO_IN_LOWER_CASE = ("US$", "USD", "EUR", "GBP", "CHF", "BRL", "HKD", "INR", "JPY")  # others are words somewhere
_YEARS = range(1100, 2100)
_LONGEST_PREFIX = 8  # a sign, a currency and a space
_CONTEXT = 40  # characters
_LONGEST_SUFFIX = 3  # letters, of an ordinal


class NumberReader:
    def __init__(
        self, locale: Locale, reading: Reading, speller: Speller, wording: Wording, join: Callable[[str], str]
    ) -> None:
        self._locale, self._reading, self._wording, self._join = locale, reading, wording, join
        cldr_ordinals = [name for name in speller.rulesets if name.startswith("ordinal")]
        self._ordinals = [*reading.ordinals, "ordinal", *cldr_ordinals]
        dotted = "d." in locale.date_formats["long"].pattern
        self._ordinal_dot = dotted if reading.ordinal_dot is None else reading.ordinal_dot

        units = {symbol.replace("²", "2").replace("³", "3"): unit for symbol, unit in cldr.UNITS.items()} | cldr.UNITS
        units |= {symbol.lower(): unit for symbol, unit in units.items() if len(symbol) > 2 and symbol.isalpha()}
        units |= {"° C": "celsius", "ºC": "celsius", "° F": "fahrenheit", "°c": "celsius", "° c": "celsius"}
        units |= cldr.own_unit_symbols(locale)
        nouns = {symbol: Noun(code, in_full=True) for symbol, code in cldr.CURRENCY_CODES.items()}
        nouns |= {symbol.lower(): noun for symbol, noun in nouns.items() if symbol in _ALSO_IN_LOWER_CASE}
        named = units | cldr.CURRENCIES | cldr.own_currency_symbols(locale) | reading.symbols
        self._nouns = nouns | {symbol: Noun(name) for symbol, name in named.items() if name}
        self._scales = self._scale_words() | reading.scales
        self._months = _any_of(locale.months["format"]["wide"].values())
        self._days = regex.compile(rf"(?<![\w.,:/])0?([1-9]|[12]\d|3[01])\.?(?= {self._months}\b)")
        self._genders = NounGenders(reading.noun_genders, wording.unit_genders()) if reading.noun_genders else None
        self._pattern = self._compile()

    def __call__(self, text: str) -> str:
        if _MAY_BE_ROMAN.search(text):
            text = _ROMAN.sub(self._roman, text)
        if self._reading.day_before_month:
            text = self._days.sub(lambda day: self._wording.filters[self._reading.day_before_month](day[1]), text)
        digit = _HAS_NUMBER.search(text)
        if not digit:
            return text
        if "°" in text:
            text = _ARC.sub(lambda arc: f"° {arc[1]}′ " + (f"{arc[2]}″ " if arc[2] else ""), text)
        return " ".join("".join(self._read(text, digit)).split())

    def _read(self, text: str, digit: re.Match[str] | None) -> Iterator[str]:
        """Replaces each number with words. The large pattern is slow, so it is tried only near a digit."""
        at = 0
        while digit and (match := self._pattern.search(text, max(at, digit.start() - _LONGEST_PREFIX))):
            yield text[at : match.start()]
            yield self._say(match)
            digit = _HAS_NUMBER.search(text, at := match.end())
        yield text[at:]

    def _compile(self) -> regex.Pattern[str]:
        if self._wording.decimal_mark == ",":
            # People who write a decimal comma often write a point too.
            groups, mark = r"(?:\.\d{3}){1,7}|(?:[ ]\d{3}){1,7}|(?:'\d{3}){1,7}|(?:,\d{3}){2,7}", "[.,٫]"
        else:
            groups = r"(?:,\d\d){0,6}(?:[,٬]\d{3}){1,7}|(?=(?:[ ]\d{3})?[ ]0\d\d)(?:[ ]\d{3}){1,7}|(?:\.\d{3}){2,7}"
            mark = "[.٫]"
        whole = rf"[1-9]\d{{0,2}}(?:{groups})(?!\d)"

        def number(name: str) -> str:
            return rf"(?:(?P<{name}>{whole}|\d++)|(?<![\w.])(?=\.\d))(?:{mark}(?P<{name}_decimals>\d++))?"

        prefixes = _any_of(symbol for symbol, noun in self._nouns.items() if noun.is_currency or symbol in "%‰")
        divisors = _any_of(symbol for symbol, noun in self._nouns.items() if not noun.is_currency)
        marks = _any_of(self._reading.time_marks)
        end = r"(?:(?<!\w)|(?!\w))" if self._reading.suffixes else r"(?:(?<!\w)|(?![\w']))"
        clock = r"(?P<hour>[01]?\d|2[0-4])"
        return regex.compile(
            rf"""(?=[\d{_VULGAR}.+−-]|{prefixes})(?:
              (?P<year>[12]\d{{3}})(?P<mark>\.[ ]?|[-/])(?P<month>0?[1-9]|1[0-2])(?P=mark)(?P<day>[0-3]?\d)(?![.,]?\d)
              (?:\.(?=[ ]\p{{Ll}}))?
            | (?P<first>[0-3]?\d)(?P<mark>\.[ ]?|[-/])(?P<second>[0-3]?\d)(?P=mark)
              (?P<year>[12]\d{{3}}|(?<=\d\d/\d\d/)\d\d)(?![.,/-]?\d)
            | {clock}(?::|\.(?=\d\d[ ]?{marks}(?!\w)))(?P<minute>[0-5]\d)(?::(?P<seconds>[0-5]\d))?(?![:.,]?\d)
              (?:[ ]?{marks}(?!\w))?(?P<until>[ ]?[-–][ ]?(?=\d\d?:\d\d))?
            | (?P<parts>\d{{1,3}}(?:\.\d{{1,3}}){{2,8}})(?<!\.\d{{3}})(?![.,]?\d)
            | (?P<sign>(?<=^|[\s(\[=])[-+]|(?<!\d[ ]?)−)?
              (?:(?<!\w)(?P<prefix>{prefixes})[ ]?)?
              (?: (?:(?P<integer>\d{{1,3}})[ ])?(?<![/\d])
                  (?P<top>\d{{1,18}})[/⁄](?P<bottom>{whole}|\d{{1,18}})(?![/.,]?\d)
                | (?:(?P<integer>\d{{1,3}})[ ]?)?(?P<vulgar>[{_VULGAR}])
                | (?:(?<!\d[-–])(?P<start>{number("from")})(?P<dash>[ ]?[–~～][ ]?|-)(?P<prefix>{prefixes})?
                     (?=\d[\d.,]{{0,30}}+(?![-–]\d)))?
                  {number("whole")} )
              (?:[ ]?(?P<scale>{_any_of(self._scales)})(?!\w))?
              (?:[ ]?(?P<noun>{_any_of(self._nouns)}){end})?
              (?:/(?P<divisor>{divisors}){end})?
              (?P<dot>\.(?=[ ](?:\p{{Ll}}|{self._months})|[,–-]|(?<=^\d{{1,9}}\.)$))?
            )(?:(?P<link>[-':]|\.(?=[ºªᵉ]|er\b)|)(?P<suffix>\p{{L}}[\p{{L}}\p{{M}}]{{0,30}}+))?""",
            regex.VERBOSE,
        )

    def _say(self, match: regex.Match[str]) -> str:
        said, suffix = self._words(match), match["suffix"]
        if said is None:  # it looked like a date, and is none
            return regex.sub(r"\d+", lambda digits: f" {self._wording.amount(Amount(digits[0]))} ", match[0])
        before, after = match.string[max(0, match.start() - 1) : match.start()], match.string[match.end() :][:1]
        if suffix and (ordinal := self._ordinal(match)):
            said = ordinal
        elif suffix:
            attaches = match["link"] == "'" or self._reading.suffixes or match["link"] == ":"
            said += (JOIN if attaches and suffix == suffix.lower() else " ") + suffix
        said = self._join(said) if JOIN in said else said
        left, right = (" " if side.isalnum() or side == "/" else "" for side in (before, after))
        return left + said + right

    def _words(self, match: regex.Match[str]) -> str | None:
        wording = self._wording
        if match["year"]:
            return self._date(match)
        if match["hour"]:
            until = f" {wording.words['range']} " if match["until"] else ""
            return wording.time(match["hour"], match["minute"], match["seconds"]) + until
        if match["parts"]:  # a version or an address
            dot_word = wording.words.get("dot") or wording.words["point"]
            return f" {dot_word} ".join(wording.amount(Amount(part)) for part in match["parts"].split("."))
        amount, symbol = _amount(match, "whole"), match["prefix"] or match["noun"]
        is_plain = not (symbol or match["scale"] or match["sign"] or match["divisor"])
        before = self._range_start(match, amount, is_plain)
        scale = wording.form(self._scales[match["scale"]], "", amount.value) if match["scale"] else ""
        dot = match["dot"] or ""
        if symbol:
            context = match.string[max(0, match.start() - _CONTEXT) : match.start()]
            pattern = self._reading.singular_after
            singular = bool(pattern and regex.search(pattern, context))  # as in "a twenty dollar fee"
            said = wording.measure(amount, self._nouns[symbol], scale, before, singular)
            if match["prefix"] and match["noun"] and self._nouns[match["noun"]].name != self._nouns[symbol].name:
                said += f" {match['noun']}"
        elif dot and self._ordinal_dot and is_plain and _is_whole(amount):
            said, dot = before + wording.filters["ordinal" if len(amount.whole) < 4 else "year"](amount.whole), ""
        else:
            gender = wording.gender(scale) if scale else "cardinal"
            number = self._plain(match, "whole") if is_plain else wording.amount(amount, gender)
            said = f"{before}{number} {scale}".strip()
        if match["divisor"]:
            said = wording.per(said, self._nouns[match["divisor"]].name)
        sign = {"+": wording.words.get("plus", "+"), None: ""}.get(match["sign"], wording.words["minus"])
        return f"{sign} {said}".strip() + dot + self._sentence_stop(match)

    def _range_start(self, match: regex.Match[str], end: Amount, is_plain: bool) -> str:
        if not match["start"]:
            return ""
        start = _amount(match, "from")
        if match["prefix"] and not start.decimals.strip("0"):
            start = start._replace(decimals="")
        said = self._plain(match, "from") if is_plain else self._wording.amount(start)
        # With a hyphen it may as well be a score or a code, unless it goes up or is a pair of years.
        rises = start.value < end.value or (len(start.whole) == 4 and len(end.whole) == 2) or not is_plain
        return f"{said} {self._wording.words['range']} " if rises or match["dash"] != "-" else f"{said} "

    def _plain(self, match: regex.Match[str], group: str) -> str:
        """Reads a number with no sign or unit. One of four digits is read as a year, which it usually is."""
        amount = _amount(match, group)
        if self._reading.years and _is_whole(amount) and len(match[group]) == 4 and int(amount.whole) in _YEARS:
            return self._wording.filters["year"](amount.whole)
        gender = self._genders and not match["suffix"] and self._genders.after(match.string, match.end())
        return self._wording.amount(amount, self._reading.agreeing.get(gender or "", "cardinal"))

    def _date(self, match: regex.Match[str]) -> str | None:
        day, month = match["day"] or match["first"], match["month"] or match["second"]
        if match["first"] and (int(month) > 12 or (cldr.month_comes_first(self._locale) and int(day) <= 12)):
            day, month = month, day
        return self._wording.date(day, month, match["year"]) if 0 < int(month) <= 12 and 0 < int(day) <= 31 else None

    def _ordinal(self, match: regex.Match[str]) -> str | None:
        """The ordinal whose ending was written after the digits, as in 21st, 3e or 20-го."""
        amount, suffix = _amount(match, "whole"), unicodedata.normalize("NFKC", match["suffix"])
        if not match["whole"] or match.end("whole") != match.start("link") or len(suffix) > _LONGEST_SUFFIX:
            return None
        if match["start"] or match["prefix"] or match["sign"] or not _is_whole(amount) or self._reading.suffixes:
            return None
        forms = (self._wording.filters[name](amount.whole) for name in self._ordinals)
        return next((form for form in forms if form.endswith(suffix)), None)

    def _roman(self, match: regex.Match[str]) -> str:
        numeral, dotted = match[1] + match[2], bool(match[3])
        if len(numeral) == 1 and not (dotted and self._ordinal_dot):
            return match[0]
        if dotted and self._ordinal_dot:
            return self._wording.filters["ordinal"](from_roman(numeral))
        return self._wording.filters["cardinal"](from_roman(numeral)) + (match[3] or "")

    @staticmethod
    def _sentence_stop(match: regex.Match[str]) -> str:
        """The full stop to keep after an abbreviation that also ends its sentence."""
        last = match["noun"] or match["scale"] or ""
        return "." if last.endswith(".") and regex.match(r"$| \p{Lu}", match.string[match.end() :][:2]) else ""

    def _scale_words(self) -> dict[str, Forms]:
        """Each way to write "million" and its like, with the forms to say it in."""
        samples = [Decimal(text) for text in ("1", "2", "5", "1.5")]
        scales: dict[str, Forms] = {}
        for exponent in (3, 5, 6, 7, 9, 12):
            forms = {self._locale.plural_form(n): cldr.scale_word(self._locale, exponent, n) for n in samples}
            if all(forms.values()):
                short = cldr.scale_word(self._locale, exponent, samples[1], "short")
                bare = short.rstrip(".")
                abbreviations = [short, bare, f"{bare}."] if len(bare) > 2 else []
                scales |= dict.fromkeys(abbreviations, forms | {"other": forms.get("other") or forms["one"]})
                scales |= {written: written for form in forms.values() for written in (form, form.lower())}
        return scales


def from_roman(numeral: str) -> str:
    values = [_ROMAN_VALUES.get(letter, 0) for letter in numeral.upper()]
    return str(sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)))


def _amount(match: regex.Match[str], group: str) -> Amount:
    def digits(name: str) -> str:
        if (written := match[name] or "").isascii() and (written.isdigit() or not written):
            return written
        return "".join(str(int(digit)) for digit in written if digit.isdecimal())

    if match["vulgar"]:
        top, _, bottom = unicodedata.normalize("NFKC", match["vulgar"]).partition("⁄")
        return Amount(digits("integer"), fraction=(top, bottom))
    if match["top"]:
        return Amount(digits("integer"), fraction=(digits("top"), digits("bottom")))
    return Amount(digits(group), digits(f"{group}_decimals"))


def _is_whole(amount: Amount) -> bool:
    return bool(amount.whole) and not amount.decimals and not amount.fraction


def _any_of(texts: Iterable[str]) -> str:
    """A verbose regular expression that matches any of the texts, or nothing if there are none."""
    escaped = (regex.escape(text) for text in sorted(texts, key=lambda text: (-len(text), text)))
    return f"(?:{'|'.join(escaped) or '(?!)'})"
