"""The words for an amount, a measure, a sum of money, a date or a time, once it has been recognised."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache, partial
from typing import NamedTuple

from babel import Locale

from plbert.text.language import Forms, Reading
from plbert.text.numbers import cldr
from plbert.text.numbers.speller import Speller

Filter = Callable[[str], str]

# What each template of a language file's `reading` may refer to.
FIELDS = {
    "decimal": ("whole", "decimals"),
    "fraction": ("top", "bottom"),
    "mixed_fraction": ("whole", "fraction"),
    "date": ("day", "month", "year"),
    "time": ("hour", "minute"),
    "time_with_seconds": ("hour", "minute", "second"),
}
_FIELD = re.compile(r"\{(\w+)((?:\|[\w-]+)*)\}")
_LONGEST_NUMBER = 18  # digits; a longer one is read one by one
_LARGE = Decimal(1_000_000)


class Amount(NamedTuple):
    whole: str
    decimals: str = ""
    fraction: tuple[str, str] | None = None

    @property
    def value(self) -> Decimal:
        """The amount as a number, exact enough to choose a plural form."""
        if self.fraction:
            return Decimal(f"{int(self.whole[-9:])}.5") if self.whole else Decimal(1)
        if not self.decimals:
            return Decimal(int(self.whole[-12:]))
        decimals = self.decimals[:6]
        return Decimal(f"{int(self.whole[-12:] or 0)}.{int(decimals):0{len(decimals)}}")


class Noun(NamedTuple):
    """A unit by its CLDR name, or a currency by its code."""

    name: str
    in_full: bool = False

    @property
    def is_currency(self) -> bool:
        return self.name.isupper()


class Wording:
    def __init__(
        self, locale: Locale, reading: Reading, speller: Speller, filters: Mapping[str, Filter], revision: int
    ) -> None:
        """`filters` are the language file's, which go before those that CLDR gives."""
        self._locale, self._reading, self._speller = locale, reading, speller
        self._revision = revision
        self.words = {"minus": speller.minus or "−", "point": speller.point, "range": "—"} | reading.words
        self.decimal_mark = locale.number_symbols["latn"]["decimal"]
        self._genders = {name: gender for gender, names in reading.genders.items() for name in names}
        self._phrase = lru_cache(maxsize=1 << 14)(self._find_phrase)
        usual = {
            "cardinal": "numbering",
            "year": speller.first_of("numbering-year"),
            "ordinal": speller.first_of("ordinal", "ordinal-masculine", "ordinal-common"),
            **{g: speller.first_of(f"cardinal-{g}", "cardinal") for g in ("masculine", "feminine", "neuter")},
        }
        self.filters: dict[str, Filter] = {
            **{name: partial(speller.spell, name) for name in speller.rulesets},
            **{name: partial(speller.spell, ruleset) for name, ruleset in usual.items()},
            "digits": lambda digits: " ".join(map(self.filters["cardinal"], digits.replace(" ", ""))),
            "padded": self._padded,
            "plural": lambda digits: locale.plural_form(int(digits[-12:])),
            "power": lambda digits: "1" + "0" * len(digits),
            "month": self._month,
            **{f"{unit}s": partial(self._duration, f"duration-{unit}") for unit in ("hour", "minute", "second")},
            **filters,
        }
        if reading.year_in_hundreds:
            self.filters["year"] = self._year_in_hundreds

    def amount(self, amount: Amount, gender: str = "cardinal") -> str:
        if amount.fraction:
            return self._fraction(amount)
        if not amount.decimals:
            unspellable = len(amount.whole) > _LONGEST_NUMBER or (len(amount.whole) > 1 and not int(amount.whole[0]))
            return self.filters["digits" if unspellable else gender](amount.whole)
        if not self.words["point"]:  # the G2P may know the word
            return f"{amount.whole}{self.decimal_mark}{amount.decimals}"
        # Those who write a decimal comma mostly say a few decimals as one number.
        way = "padded" if self.decimal_mark == "," and len(amount.decimals) <= 3 else "digits"
        template = self._reading.decimal or f"{{whole|cardinal}} {self.words['point']} {{decimals|{way}}}"
        last = Decimal(amount.decimals[-6:])
        return self._fill(template, str(len(amount.decimals)), last, whole=amount.whole, decimals=amount.decimals)

    def measure(self, amount: Amount, noun: Noun, scale: str = "", before: str = "", singular: bool = False) -> str:
        """`scale` is a word such as "million" after the amount, and `before` the start of a range."""
        if noun.name in self._reading.cents and not scale and 0 < len(amount.decimals.rstrip("0")) <= 2:
            return before + self._with_cents(amount, noun)
        if noun.is_currency and not scale and not amount.decimals.strip("0"):
            amount = amount._replace(decimals="")
        said = f"{self.amount(amount, self.gender(scale or noun.name))} {scale}".strip()
        is_round = bool(scale) or (amount.whole.endswith("000000") and not amount.decimals)
        if is_round and (link := self.words.get("of")) and not said.endswith(self.filters["cardinal"]("1000")):
            said = f"{said} {link}"
        counted = Decimal(1) if singular else _LARGE if scale else amount.value
        return self._phrase(noun, counted).replace("{}", before + said)

    def per(self, said: str, unit: str) -> str:
        word = self.words.get("per")
        if word:
            return f"{said} {word} {self._phrase(Noun(unit), Decimal(1)).replace('{}', '').strip()}"
        return cldr.per_phrase(self._locale, unit).replace("{}", said)

    def date(self, day: str, month: str, year: str) -> str:
        template = self._reading.date or cldr.date_template(self._locale)
        return self._fill(template, str(int(day)), None, day=str(int(day)), month=month, year=year)

    def time(self, hour: str, minute: str, second: str | None) -> str:
        hour = str(int(hour))
        if second:
            template = self._reading.time_with_seconds or "{hour|hours} {minute|minutes} {second|seconds}"
            return self._fill(template, "", None, hour=hour, minute=minute, second=second)
        template = self._reading.time or {"00": "{hour|cardinal}", "other": "{hour|cardinal} {minute|padded}"}
        return self._fill(template, minute, None, hour=hour, minute=minute)

    def form(self, forms: Forms, exact: str, amount: Decimal | None) -> str:
        if isinstance(forms, str):
            return forms
        category = "other" if amount is None else self._locale.plural_form(amount)
        return next((forms[key] for key in (exact, category, "other") if key in forms), "")

    def _fraction(self, amount: Amount) -> str:
        assert amount.fraction
        top, bottom = amount.fraction
        # CLDR has no words for parts, and the ordinals serve as such in few languages. The G2P will say "slash".
        forms = self._reading.fraction or "{top}/{bottom}"
        template: Forms = {"other": forms} if isinstance(forms, str) else forms
        exact = f"{top}/{bottom}" if f"{top}/{bottom}" in template else f"/{bottom}"
        if exact not in template and _is_unwieldy(bottom) and "large" in template:
            exact = "large"
        said = self._fill(template, exact, Decimal(int(top)), top=top, bottom=bottom)
        if not amount.whole:
            return said
        template = self._reading.mixed_fraction or "{whole|cardinal} {fraction}"
        return self._fill(template, f"{top}/{bottom}", None, whole=amount.whole, fraction=said)

    def _with_cents(self, amount: Amount, noun: Noun) -> str:
        cents = str(int(amount.decimals[:2].ljust(2, "0")))
        name = self.form(self._reading.cents[noun.name], cents, Decimal(cents))
        small = f"{self.filters[self.gender(f'{noun.name} cents')](cents)} {name}"
        if not (amount.whole if self._revision > 2 else amount.whole[-12:]).strip("0"):
            return small
        return f"{self.measure(Amount(amount.whole), noun)} {self.words.get('and_cents', '')} {small}"

    def _find_phrase(self, noun: Noun, amount: Decimal) -> str:
        if not noun.in_full and (forms := self._reading.names.get(noun.name)):
            name = self.form(forms, str(amount), amount)
            return name if "{}" in name else f"{{}} {name}"
        if noun.is_currency:
            return f"{{}} {cldr.currency_name(self._locale, noun.name, amount, bare=not noun.in_full)}"
        return cldr.unit_phrase(self._locale, noun.name, amount)

    def unit_genders(self) -> dict[str, str]:
        """The singular and the plural of each unit that the language file gives a gender."""
        units = {unit for unit in self._genders if unit in cldr.UNITS.values() or unit.startswith("duration-")}
        names = {
            (unit, self._phrase(Noun(unit), Decimal(count)).replace("{}", "").strip())
            for unit in units
            for count in (1, 2)
        }
        return {name: self._genders[unit] for unit, name in names if self._genders[unit] != "cardinal"}

    def gender(self, name: str) -> str:
        return self._genders.get(name, "masculine")

    def _duration(self, unit: str, digits: str) -> str:
        return self.measure(Amount(str(int(digits))), Noun(unit))

    def _month(self, number: str) -> str:
        name = self._locale.months["format"]["wide"][int(number)]
        return re.sub(r"\d+", lambda digits: self.filters["cardinal"](digits[0]), name)

    def _year_in_hundreds(self, digits: str) -> str:
        cardinal = self.filters["cardinal"]
        if not 1100 <= int(digits) < 2000:
            return cardinal(digits)
        rest = cardinal(digits[2:]) if int(digits[2:]) else ""
        return f"{cardinal(digits[:2])} {self._reading.year_in_hundreds} {rest}".strip()

    def _padded(self, digits: str) -> str:
        """Reads leading zeros one by one, and the rest as a number."""
        rest = digits.lstrip("0")
        zeros = self.filters["digits"](digits[: len(digits) - len(rest)])
        return f"{zeros} {rest and self.filters['cardinal'](rest)}".strip()

    def _fill(self, forms: Forms, exact: str, amount: Decimal | None, **fields: str) -> str:
        def value(field: re.Match[str]) -> str:
            text = fields[field[1]]
            for name in field[2].split("|")[1:]:
                text = text and self.filters[name](text)
            return text

        return " ".join(_FIELD.sub(value, self.form(forms, exact, amount)).split())

    def check(self) -> None:
        """Raises KeyError for a template's unknown field or filter, or LookupError for an unknown unit."""
        self.amount(Amount("1", "5")), self.amount(Amount("1", fraction=("2", "3"))), self.date("2", "3", "2004")
        for name in (self._reading.day_before_month or "cardinal", *self._reading.agreeing.values()):
            self.filters[name]("1")
        self.time("1", "00", None), self.time("1", "02", None), self.time("1", "02", "03")
        for name in filter(None, self._reading.symbols.values()):
            self.measure(Amount("2"), Noun(name))


def _is_unwieldy(denominator: str) -> bool:
    """Whether its ordinal would be several words."""
    return len(denominator.rstrip("0")) > 1
