"""Footnote marks, powers, comparisons and simple LaTeX. `words` are the language's own for the signs."""

import re
import unicodedata
from collections.abc import Mapping

import regex

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_TO_RAISED = str.maketrans("0123456789-−", f"{_RAISED}⁻")
_MAY_HAVE_SIGNS = regex.compile(rf"[{_RAISED}<>≤≥−\p{{Lm}}]|[=^]|\d\]")
_SUPERSCRIPT = regex.compile(
    rf"(?P<base>[\p{{L}}\p{{M}}]+|\d[\d.,]*\d|\S)?(?P<power>[{_RAISED}]+(?:[,˒][{_RAISED}]+)*)"
)
_UNITS = ("m", "km", "cm", "mm", "dm", "м", "км", "см")  # the reader of numbers knows their squares and cubes
_RAISED_LETTERS = regex.compile(r"(?<=[\p{Lu}\d]\p{Ll}?)[ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛ]+")
_NOTE = regex.compile(
    r"(`[^`\n]*`)|"  # code stays as it is
    r"(?:(?<=[\p{L}\p{P}\d])|(?<=\w) (?=\[[\d,–\- ]+\][.,;]))\[(?:\^\w+|\d{1,3}(?:[,–-] ?\d{1,3})*)\](?![(:])"
)
_COMPARISON = re.compile(r"(?<=[\w)] )(<=|>=|[<>≤≥])(?= [-−]?\w)|(<=|>=|[<>≤≥])(?= ?[-−$€£]?\d)")
_COMPARISONS = {"<": "less", ">": "greater", "≤": "at_most", "<=": "at_most", "≥": "at_least", ">=": "at_least"}
_MINUS = re.compile(r"(?<=[\w)]) *− +(?=[\w(])|(?<=\d)−(?=\d)|(?<=\d) - (?=\d[\d.,+×*/ -]*=)")
_FORMULA = re.compile(
    r"\$\$(.+?)\$\$|\\\((.+?)\\\)|\\\[(.+?)\\\]|(?<![\w$])\$(?=\S)([^$\n]*[a-zA-Z^=][^$\n]*)(?<=\S)\$(?!\w)", re.DOTALL
)
_COMMANDS = {"times": "×", "cdot": "×", "div": "÷", "pm": "±", "approx": "≈", "sqrt": "√", "infty": "∞", "circ": "°"}
_COMMANDS |= {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "ldots": "…", "dots": "…"}
_COMMANDS |= dict.fromkeys(("left", "right", "text", "mathrm", "mathbf", "boxed", "quad", "displaystyle"), "")


def as_superscript(text: str) -> str:
    """A number becomes raised digits. Letters stay as they are, as in 21<sup>st</sup>."""
    return text.strip("[] ").translate(_TO_RAISED) if re.fullmatch(r"\[?[-−\d, ]+\]?", text) else text


def without_formulas(text: str) -> str:
    if "$" not in text and "\\" not in text:
        return text
    return _FORMULA.sub(lambda formula: _spelled(formula[formula.lastindex or 0]), text)


def without_notes(text: str) -> str:
    return _NOTE.sub(lambda note: note[1] or "", text) if "[" in text else text


def with_signs_read(text: str, words: Mapping[str, str]) -> str:
    """A sign that the language has no word for is set apart, so that only it is left out."""
    if not _MAY_HAVE_SIGNS.search(text):
        return text
    text = _RAISED_LETTERS.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    text = re.sub(r"(?<=[\w)])\^(-?\d+)", lambda power: power[1].translate(_TO_RAISED), text)
    text = _SUPERSCRIPT.sub(lambda raised: _power_or_note(raised["base"] or "", raised["power"], words), text)
    text = _COMPARISON.sub(lambda sign: f" {words.get(_COMPARISONS[sign[0]], sign[0])} ", text)
    return " ".join(_MINUS.sub(f" {words.get('minus', '−')} ", text).split())


def _power_or_note(base: str, raised: str, words: Mapping[str, str]) -> str:
    """A power follows a number, a bracket or a short name. After a year, a word or punctuation it is a footnote."""
    if base in _UNITS and raised in ("²", "³"):
        return base + raised
    is_number = base[:1].isdecimal() and not re.fullmatch(r"[12]\d{3}", base)
    is_name = base.isalpha() and (len(base) == 1 or (len(base) == 2 and raised in ("²", "³")))
    if not (is_number or is_name or base == ")") or "," in raised:
        return base
    exponent = unicodedata.normalize("NFKC", raised)
    named = words.get({"2": "squared", "3": "cubed"}.get(exponent, ""))
    return f"{base} {named} " if named else f"{base} {words.get('power', '^')} {exponent} "


def _spelled(formula: str) -> str:
    formula = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r" \1/\2 ", formula)
    formula = re.sub(r"\^\{?\\circ\}?", "°", formula)
    formula = re.sub(r"\^(?:\{(-?\d+)\}|(\d))", lambda power: (power[1] or power[2]).translate(_TO_RAISED), formula)
    formula = re.sub(
        r"\\([a-zA-Z]+)|\\[,;! ]", lambda command: f" {_COMMANDS.get(command[1], command[1] or '')} ", formula
    )
    formula = re.sub(r"(?<=[\w)])\s*-\s*", " − ", re.sub(r"[{}_\\]", " ", formula))
    return " ".join(re.sub("[=+^<>]", r" \g<0> ", formula).split())
