"""`plbert languages`: each language's back end, and how far it can be trusted."""

from functools import cache
from typing import Any

from plbert.core.errors import InputError
from plbert.core.files import shipped
from plbert.core.records import Record
from plbert.text import back_ends, espeak
from plbert.text.language import base_language, load_rules, shipped_file
from plbert.text.spec import ESPEAK

MEASURED = "measured.json"
LEVELS = {
    "good": "tested on real text, with rules for numbers and abbreviations",
    "tested": "tested on real text; numbers are read by CLDR alone, and abbreviations by the back end",
    "untested": "the back end has it: read some rows with `plbert show` before you train",
    "needs extra": "the back end is not installed",
    "refused": "no spaces between words, so it needs your own --g2p",
}


class Measured(Record):
    """Shares between 0 and 1. `docs/results.md` says what each is of."""

    numbers: float | None = None
    numbers_by_cldr_alone: float | None = None
    sentences_lost: float | None = None
    wrong_splits: float | None = None
    notation: float | None = None
    stress: dict[str, float] | None = None  # by G2P


class Measurements(Record):
    """`configs/measured.json`, which `tools/bench_text.py --write` makes."""

    espeak: str
    languages: dict[str, Measured]


def best_g2p(language: str) -> str:
    """The G2P that was measured to stress most words rightly."""
    stress = _measured(base_language(language)).stress or {ESPEAK: 1}
    return max(stress, key=stress.__getitem__)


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
            refused = back_ends.is_unspaced(code)
            rows.append(_row(code, name, "none" if refused else "espeak-ng", "refused" if refused else _level(code)))
    return {"languages": sorted(rows, key=lambda row: row["code"])}


def shipped_text(code: str) -> str:
    if not (file := shipped_file(code)):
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


def _level(code: str) -> str:
    if _measured(code).sentences_lost is None:
        return "untested"
    rules = load_rules(code, shipped_file(code))
    return "good" if rules.numbers or rules.reading.words else "tested"


def _row(code: str, name: str, back_end: str, support: str) -> dict[str, Any]:
    measured = _measured(code).model_dump(exclude_none=True)
    return {"code": code, "name": name, "back_end": back_end, "support": support, "note": "", "measured": measured}


def _measured(voice: str) -> Measured:
    known = _measurements().languages
    return known.get(voice) or Measured()


@cache
def _measurements() -> Measurements:
    return Measurements.read(shipped(MEASURED))
