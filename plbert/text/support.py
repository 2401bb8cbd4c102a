"""`plbert languages`: each language's back end, and how far it can be trusted."""

from functools import cache
from typing import Any, Self

from pydantic import Field

from plbert.core.errors import InputError
from plbert.core.files import shipped
from plbert.core.records import Record, is_absent
from plbert.text import accentors, back_ends, espeak
from plbert.text.language import Rules, base_language, load_rules, shipped_file
from plbert.text.spec import ESPEAK

MEASURED = "measured.json"
_GOOD_PHONES, _GOOD_STRESS = 0.85, 0.95
LEVELS = {
    "good": "pronounced as a public lexicon has it, tested on real text, and with rules for numbers and abbreviations",
    "tested": "measured on real text or against a lexicon, but without such rules or a known good pronunciation",
    "doubtful": "under 85% of its phones agree with a public lexicon: listen before you train",
    "untested": "the back end has it: read some rows with `plbert show` before you train",
    "needs extra": "its back end or its accentor is not installed",
    "refused": "no spaces between words, so it needs your own --g2p",
}


class Measured(Record):
    """Shares between 0 and 1. `docs/results.md` explains those that have no comment here."""

    numbers: float | None = Field(None, exclude_if=is_absent)
    numbers_by_cldr_alone: float | None = Field(None, exclude_if=is_absent)  # with no language file
    sentences_lost: float | None = Field(None, exclude_if=is_absent)
    wrong_splits: float | None = Field(None, exclude_if=is_absent)  # rows that start in mid-sentence
    notation: float | None = Field(None, exclude_if=is_absent)  # rows whose words hold anything but IPA
    lexicon_words: float | None = Field(None, exclude_if=is_absent)
    lexicon_phones: float | None = Field(None, exclude_if=is_absent)
    stress: dict[str, float] | None = Field(None, exclude_if=is_absent)  # by G2P or accentor


class Measurements(Record):
    """`configs/measured.json`, which `bench_text.py` and `bench_pronunciation.py` under `tools/` write."""

    espeak: str
    languages: dict[str, Measured]

    def updated(self, new: dict[str, Measured]) -> Self:
        languages = dict(self.languages)
        for voice, measured in new.items():
            languages[voice] = languages.get(voice, Measured()).model_copy(update=measured.model_dump())
        return self.model_copy(update={"languages": dict(sorted(languages.items()))})


def best_g2p(language: str) -> str:
    """The G2P that was measured to stress most words rightly."""
    stress = _measured(base_language(language)).stress or {}
    return max((g2p for g2p in stress if g2p in (ESPEAK, *back_ends.BACK_ENDS)), key=stress.__getitem__, default=ESPEAK)


def better_g2p(language: str, g2p: str) -> str:
    """A sentence that names a G2P which was measured to stress more words rightly, if there is one."""
    stress, best = _measured(language).stress or {}, best_g2p(language)
    if g2p not in stress or g2p == best:
        return ""
    return (
        f"Of a dictionary's words, --g2p {best} stresses {stress[best]:.0%} rightly and espeak-ng "
        f"{stress[ESPEAK]:.0%}. Choose it now if the voice is yet to be trained."
    )


def languages() -> dict[str, list[dict[str, Any]]]:
    """What `plbert languages --json` prints."""
    rows = [_own_back_end(g2p) for g2p in back_ends.BACK_ENDS if _is_only_back_end(g2p)]
    for code, name in espeak.installed()[1].items():
        if not back_ends.back_end_for(code):
            is_refused = back_ends.is_unspaced(code)
            back_end, support = ("none", "refused") if is_refused else (_back_end(code), _level(code))
            rows.append(_row(code, name, back_end, support))
    return {"languages": sorted(rows, key=lambda row: row["code"])}


def shipped_text(code: str) -> str:
    file = shipped_file(code)
    if not file:
        known = ", ".join(sorted(path.stem for path in shipped("languages").glob("*.yaml")))
        raise InputError(f"plbert ships no language file for {code!r}, only for {known}. Yours can start empty.")
    return file.read_text(encoding="utf-8")


def _is_only_back_end(g2p: str) -> bool:
    return back_ends.back_end_for(back_ends.BACK_ENDS[g2p].language) == g2p


def _own_back_end(g2p: str) -> dict[str, Any]:
    known = back_ends.BACK_ENDS[g2p]
    try:
        back_ends.installed_version(g2p)
    except InputError:
        return _row(known.language, known.name, g2p, "needs extra") | {"note": known.advice}
    return _row(known.language, known.name, g2p, _level(known.language))


@cache
def _rules(code: str) -> Rules:
    file = shipped_file(code)
    return load_rules(code, file) if file else Rules()


def _back_end(code: str) -> str:
    return _rules(code).accentor or best_g2p(code).replace(ESPEAK, "espeak-ng")


def _level(code: str) -> str:
    measured, rules = _measured(code), _rules(code)
    if rules.accentor and not accentors.is_installed(rules.accentor):
        return "needs extra"
    if measured.lexicon_phones is not None and measured.lexicon_phones < _GOOD_PHONES:
        return "doubtful"
    is_well_pronounced = measured.lexicon_phones or max((measured.stress or {"": 0}).values()) >= _GOOD_STRESS
    if is_well_pronounced and measured.sentences_lost is not None and (rules.numbers or "range" in rules.reading.words):
        return "good"
    return "untested" if measured == Measured() else "tested"


def _row(code: str, name: str, back_end: str, support: str) -> dict[str, Any]:
    measured = _measured(code).model_dump(exclude_none=True)
    return {"code": code, "name": name, "back_end": back_end, "support": support, "note": "", "measured": measured}


def _measured(voice: str) -> Measured:
    known = _measurements().languages
    return known.get(voice) or Measured()


@cache
def _measurements() -> Measurements:
    return Measurements.read(shipped(MEASURED))
