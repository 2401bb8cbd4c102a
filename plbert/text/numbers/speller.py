"""Whole numbers in words, by CLDR's rule sets."""

from collections.abc import Callable
from functools import lru_cache

from unicode_rbnf import FormatOptions, RbnfEngine
from unicode_rbnf.engine import RbnfSpecialRule, TextRulePart

from plbert.text.language import Reading, base_language

_PREFIX = "spellout-"
_NAMES = {"nb": "no", "pt": "pt_PT", "pt-br": "pt", "fr-be": "fr_BE", "fr-ch": "fr_CH", "hyw": "hy", "fa-latn": ""}
_NAMES |= {"kl": "", "chr": ""}  # espeak-ng crashes on some of their number words, or can't read them
# Its spelling leaves out the vowels and links, which espeak-ng gets right when it is given digits.
_READ_AS_DIGITS = ("fa",)
# tools/bench_numbers.py finds that CLDR and espeak-ng differ in these, and CLDR is wrong or not known to be better.
_READ_AS_DIGITS_SINCE_REVISION_4 = "af am az be bs ca cy da et ga hy is kk ky lv mk mt no sl sr ta"
_LONGEST = 18  # digits


class Speller:
    """Spells whole numbers. Where CLDR has no rule, a number stays in digits, for the G2P to read."""

    def __init__(self, language: str, reading: Reading, respell: Callable[[str], str], revision: int) -> None:
        name = _NAMES.get(language.lower(), _NAMES.get(base_language(language), base_language(language)))
        known = name in RbnfEngine.get_supported_languages()
        self._engine = RbnfEngine.for_language(name) if known else None
        self._word_break, self._respell, self._keeps_digits = reading.word_break, respell, name in _READ_AS_DIGITS
        self._keeps_digits |= revision > 3 and name in _READ_AS_DIGITS_SINCE_REVISION_4.split()
        rulesets = self._engine.rulesets if self._engine else {}
        self.rulesets = [key.removeprefix(_PREFIX) for key in rulesets if key.startswith(_PREFIX)]
        self.spell = lru_cache(maxsize=1 << 16)(self._spell)

    def first_of(self, *rulesets: str) -> str:
        return next((name for name in rulesets if name in self.rulesets), "numbering")

    @property
    def minus(self) -> str:
        words, one = self._format(-1, "numbering"), self._format(1, "numbering")
        return words.replace(one, "").strip() if words and one else ""

    @property
    def point(self) -> str:
        for ruleset in self._engine.rulesets.values() if self._engine and not self._keeps_digits else ():
            rule = ruleset.special_rules.get(RbnfSpecialRule.IMPROPER_FRACTION)
            if rule and (word := "".join(part.text for part in rule.parts if isinstance(part, TextRulePart)).strip()):
                return word
        return ""

    def _spell(self, ruleset: str, digits: str) -> str:
        if not digits.isdecimal() or len(digits) > _LONGEST:
            return digits
        if self._keeps_digits and not ruleset.startswith("ordinal"):
            return str(int(digits))
        return self._respell(self._format(int(digits), ruleset)) or str(int(digits))

    def _format(self, number: int, ruleset: str) -> str:
        if not self._engine:
            return ""
        try:
            text = self._engine.format_number(
                number, ruleset_names=[_PREFIX + ruleset], options=FormatOptions.PRESERVE_SOFT_HYPENS
            ).text
        except Exception:  # the library fails in many ways where it has no rule
            return ""
        return "" if any(map(str.isdigit, text)) else text.replace("\u00ad", self._word_break)
