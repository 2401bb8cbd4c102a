"""Makes text speakable: a language file's rewriting rules, and then the reader of numbers.

It runs before sentences are split, since the full stop of "15." or "Dr." doesn't end a sentence.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import groupby
from operator import itemgetter

import regex
from babel import Locale
from unicode_rbnf import RbnfEngine

from plbert.core.errors import InputError, suggest
from plbert.text.language import Rule, Rules, base_language
from plbert.text.numbers.cldr import locale_of
from plbert.text.numbers.reader import JOIN, NumberReader, from_roman
from plbert.text.numbers.speller import Speller
from plbert.text.numbers.wording import FIELDS, Filter, Wording

_FIELD = re.compile(r"\{(\d+)((?:\|[\w-]+)*)\}")
_DIGIT = re.compile("[0-9]")
# A pattern that opens with a digit, and has no alternative outside its (unnested) groups.
_NEEDS_DIGIT_FIRST = re.compile(r"\\d(?![?*]|\{0)(?:[^|(]|\([^()]*\))*$")
_ROMAN = "(?=[IVXLC])(?:C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_MAX_JOIN_ROUNDS = 8


class Normalizer:
    def __init__(self, language: str, rules: Rules, reads_numbers: bool = False, revision: int = 1) -> None:
        self._rules, self._revision = rules, revision
        self.words = dict(rules.reading.words)  # for signs, such as "dot"
        self._patterns = {"roman": _ROMAN} | {name: _any_of(table) for name, table in rules.tables.items()}
        self._filters: dict[str, Filter] = {"roman": from_roman, "int": lambda digits: digits.lstrip("0") or "0"}
        self._filters |= {"lower": rules.fold, "title": str.title, "spelled": partial(_spell_out, rules)}
        self._filters |= {name: partial(_look_up, table) for name, table in rules.tables.items()}
        self._reader: NumberReader | None = None
        if reads_numbers and (locale := locale_of(language)):
            self._reader = self._number_reader(language, locale, rules)
        else:
            self._filters |= {name: _plain_speller(language, ruleset) for name, ruleset in rules.numbers.items()}
        self._groups = [
            (when, bool(_NEEDS_DIGIT_FIRST.match(when.pattern)), list(group))
            for when, group in groupby(map(self._compile, rules.rules), key=itemgetter(0))
        ]
        # A join that keeps the seam lets later joins fit the rest of the suffix. Before revision 3, the seam was lost.
        self._joins = [self._compile(rule, keeps_seam=revision > 2) for rule in rules.joins]

    def _number_reader(self, language: str, locale: Locale, rules: Rules) -> NumberReader:
        respellings = [self._compile(rule) for rule in rules.reading.respell]

        def respell(words: str) -> str:
            for _, pattern, say in respellings:
                words = pattern.sub(say, words)
            return words

        speller = Speller(language, rules.reading, respell, self._revision)
        built_in = {name: function for name, function in self._filters.items() if name not in rules.tables}
        for name, ruleset in rules.numbers.items():
            short = ruleset.removeprefix("spellout-")
            if short not in speller.rulesets:
                raise InputError(f"{language!r} has no number rule set {ruleset!r}.{suggest(short, speller.rulesets)}")
            built_in[name] = partial(speller.spell, short)
        wording = Wording(locale, rules.reading, speller, built_in, self._revision)
        self.words = wording.words
        # A table that is named like a way of spelling numbers holds that way's exceptions.
        for name, table in rules.tables.items():
            wording.filters[name] = partial(_look_up, table, otherwise=wording.filters.get(name, str))
        self._filters = wording.filters
        try:
            wording.check()
        except (LookupError, ValueError) as error:
            raise InputError(f"The language file's `reading` has an unknown field, filter or unit: {error}.") from None
        return NumberReader(locale, rules.reading, speller, wording, self._join)

    def check(self) -> None:
        """Refuses what would misread text without an error. A saved pipeline is not checked: it must go on working."""
        empty = [name for name, table in self._rules.tables.items() if not all(table) or not table]
        if empty:
            raise InputError(
                f"The language file's table {empty[0]!r} is empty or has an empty key, so it matches everywhere."
            )
        reading = self._rules.reading
        forms = {key: getattr(reading, key) for key in FIELDS} | reading.scales | reading.names | reading.cents
        for key, form in forms.items():
            if isinstance(form, dict) and "other" not in form:
                raise InputError(
                    f"The language file's {key!r} needs an entry `other`, for all cases that it doesn't list."
                )
        for key, fields in FIELDS.items() if self._reader else ():
            form = forms[key] or ""
            for template in form.values() if isinstance(form, dict) else [form]:
                self._check_template(key, template, fields)

    def _check_template(self, key: str, template: str, fields: tuple[str, ...]) -> None:
        for field, filters in re.findall(r"\{(\w+)([^}]*)\}", template):
            for name, known in [(field, fields), *((name, self._filters) for name in filters.split("|")[1:])]:
                if name not in known:
                    raise InputError(f"The language file's {key!r} uses unknown {name!r}.{suggest(name, known)}")

    def digits(self, digits: str) -> str:
        """Reads a number digit by digit."""
        return self._filters.get("digits", " ".join)(digits)

    def __call__(self, text: str) -> str:
        # Most text needs few of the rules. Neighbours with the same `when` try it once, and those that
        # start with a digit look only from the first one on.
        digit = _DIGIT.search(text)
        for when, from_digit, rules in self._groups:
            if (digit and when.search(text, digit.start())) if from_digit else when.search(text):
                for _, pattern, say in rules:
                    text = pattern.sub(say, text)
                digit = _DIGIT.search(text)
        return self._reader(text) if self._reader else text

    def _compile(
        self, rule: Rule, keeps_seam: bool = False
    ) -> tuple[re.Pattern[str], regex.Pattern[str], Callable[[regex.Match[str]], str]]:
        source = re.sub(r"%\{(\w+)\}", lambda name: f"(?:{self._named(self._patterns, name[1], rule)})", rule.match)
        try:
            when, pattern = re.compile(rule.when, re.ASCII), regex.compile(source)
        except (re.error, regex.error) as error:
            raise InputError(f"The language file's rule {rule.match!r} is no regular expression: {error}.") from None
        for field in _FIELD.finditer(rule.say):
            if int(field[1]) > pattern.groups:
                raise InputError(f"The language file's rule {rule.match!r} has no group {field[1]}.")
            for name in field[2].split("|")[1:]:
                self._named(self._filters, name, rule)
        return when, pattern, partial(self._say, rule.say, keeps_seam)

    @staticmethod
    def _named(known: dict[str, str] | dict[str, Filter], name: str, rule: Rule) -> object:
        if name not in known:
            raise InputError(f"The language file's rule {rule.match!r} uses unknown {name!r}.{suggest(name, known)}")
        return known[name]

    def _say(self, template: str, keeps_seam: bool, match: regex.Match[str]) -> str:
        def fill(field: re.Match[str]) -> str:
            value = match[int(field[1])] or ""
            for name in field[2].split("|")[1:]:
                value = value and self._filters[name](value)
            return value

        said = _FIELD.sub(fill, template)
        return self._join(said) if JOIN in said and not keeps_seam else said

    def _join(self, said: str) -> str:
        for _ in range(0 if said.endswith(JOIN) else _MAX_JOIN_ROUNDS):
            before = said
            for _, pattern, say in self._joins:
                said = pattern.sub(say, said)
            if said == before:
                break
        return said.replace(JOIN, "")


def _any_of(table: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(table, key=lambda key: (-len(key), key))))


def _look_up(table: dict[str, str], key: str, otherwise: Filter = str) -> str:
    return table[key] if key in table else otherwise(key)


def _spell_out(rules: Rules, word: str) -> str:
    names = rules.tables.get("letter_names", {})
    return " ".join(names.get(letter, letter) for letter in word)


def _plain_speller(language: str, ruleset: str) -> Filter:
    """Spells numbers by one of CLDR's rule sets, for a pipeline without the reader of numbers."""
    try:
        engine = RbnfEngine.for_language(base_language(language))
    except ValueError:
        raise InputError(f"unicode-rbnf can't spell numbers in {language!r}; remove 'numbers' from its file.") from None
    if ruleset not in engine.rulesets:
        raise InputError(f"{language!r} has no number rule set {ruleset!r}.{suggest(ruleset, engine.rulesets)}")

    @cache
    def spell(digits: str) -> str:
        if not digits.isdecimal() or len(digits) > 12:
            return digits
        return engine.format_number(int(digits), ruleset_names=[ruleset]).text.replace("\u00ad", "")

    return spell
