"""What the common inline templates of Wikipedia say. A language file adds its own under `templates`."""

import re
from collections.abc import Mapping

_NOTES = (
    "citation needed, cn, fact, rp, r, sfn, sfnp, sfnm, efn, refn, #tag:ref, clarify, when, who, which, where, "
    "by whom, according to whom, page needed, failed verification, better source, verify source, dubious, vague, "
    "dead link, update inline, update after, weasel-inline, full, anchor, flagicon, sic, clear, -"
)
_COMMON = {
    **dict.fromkeys(_NOTES.split(", "), ""),
    **dict.fromkeys(["nowrap", "nobr", "small", "big", "em", "sc", "smallcaps", "abbr", "ill", "formatnum"], "{1}"),
    **dict.fromkeys(["snd", "spaced ndash", "mdash", "mdashb"], " — "),
    **dict.fromkeys(["nbsp", "spaces", "thinsp"], " "),
    "ndash": "–",
    "'": "&#39;",
    "'s": "&#39;s",
    "lang": "{2}",
    "transl": "{last}",
    "convert": "{measure}",
    "cvt": "{measure}",
}
_FIELD = re.compile(r"\{(\w+)(\?)?\}")
_CITATION = re.compile(r"(?i)https?://|\b(?:isbn|doi) ?=")
_NUMBER = re.compile(r"[-−]?\d[\d.,]*")
_RANGES = {"-": "–", "–": "–", "to": "–"}
_UNITS = {"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "sqkm": "km²"}
_PLAIN_UNITS = "km m cm mm mi ft kg g ha °C °F km² m² m³ km/h m/s"
_ENGLISH_UNITS = "sqmi nmi sqft yd lb oz mph"


def template_name(inner: str) -> str:
    return " ".join(re.split("[|:](?<!#tag:)", inner, maxsplit=1)[0].replace("_", " ").lower().split())


def render_template(inner: str, language_templates: Mapping[str, str]) -> str | None:
    """The words of `{{inner}}`, or None if we don't know them."""
    name = template_name(inner)
    rest = inner.partition(":" if name == "formatnum" else "|")[2]
    form = language_templates.get(name, _COMMON.get(name))
    if form is None and _CITATION.search(rest):
        return ""
    if not form or "{" not in form:
        return form
    arguments = [argument.strip() for argument in rest.split("|") if argument.strip() and "=" not in argument]
    values = {str(number): argument for number, argument in enumerate(arguments, start=1)}
    if arguments:
        values["last"] = arguments[-1]
    # As an adjective ("a 5-mile road") the unit would need another form.
    if "adj=" not in rest and (measure := _measure(arguments)):
        values["measure"] = measure
    if arguments:  # as 3|5|1990 or 3|mai|1990 or 3 mai 1990, and perhaps more that isn't shown
        parts = arguments[:3] if len(arguments) > 2 else arguments[:1]
        numeric = len(words := " ".join(parts).split()) == 3 and all(map(str.isdecimal, words))
        values["date"] = ("/" if numeric else " ").join(words)
    try:
        said = _FIELD.sub(lambda field: values.get(field[1], "") if field[2] else values[field[1]], form)
    except KeyError:
        return None
    return said.strip()


def _measure(arguments: list[str]) -> str | None:
    """Renders `5|km|mi` as "5 km". The conversion is left out, and the language file reads the unit."""
    if len(arguments) >= 4 and arguments[1] in _RANGES and _NUMBER.fullmatch(arguments[2]):
        amount, rest = arguments[0] + _RANGES[arguments[1]] + arguments[2], arguments[3:]
    else:
        amount, rest = "".join(arguments[:1]), arguments[1:]
    if not rest or not _NUMBER.match(amount):
        return None
    unit = _UNITS.get(rest[0], rest[0])
    in_two_units = len(rest) > 2 and _NUMBER.fullmatch(rest[1]) and rest[2].isalpha()
    return f"{amount} {unit}" if unit in f"{_PLAIN_UNITS} {_ENGLISH_UNITS}".split() and not in_two_units else None
