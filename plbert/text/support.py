"""`plbert languages`: each language's back end, and how far it can be trusted."""

from plbert.errors import InputError
from plbert.files import shipped
from plbert.text import espeak, unspaced
from plbert.text.language import base_language, load_rules

# Their real text is in the tests, and docs/benchmarks.md says how much of it a corpus keeps.
_TESTED = {"ar", "de", "en", "es", "hi", "ru", "tr", "vi", "zh"}
LEVELS = {
    "good": "tested on real text, with rules for numbers and abbreviations",
    "tested": "tested on real text; numbers and abbreviations are read as the back end reads them",
    "untested": "the back end has it: read some rows with `plbert show` before you train",
    "needs extra": "the back end is not installed",
    "refused": "no spaces between words, so it needs your own --g2p",
}


def languages() -> dict[str, list[dict[str, str]]]:
    """What `plbert languages --json` prints."""
    rows = [_own_back_end(g2p) for g2p in unspaced.BACK_ENDS]
    for code, name in espeak.installed()[1].items():
        if not unspaced.back_end_for(code):
            refused = unspaced.is_unspaced(code)
            rows.append(_row(code, name, "none" if refused else "espeak-ng", "refused" if refused else _level(code)))
    return {"languages": sorted(rows, key=lambda row: row["code"])}


def _own_back_end(g2p: str) -> dict[str, str]:
    known = unspaced.BACK_ENDS[g2p]
    try:
        unspaced.installed_version(g2p)
    except InputError:
        return _row(known.language, known.name, g2p, "needs extra") | {"note": known.advice}
    return _row(known.language, known.name, g2p, _level(known.language))


def _level(code: str) -> str:
    base = base_language(code)
    if base not in _TESTED or code not in (base, "en-us"):
        return "untested"
    file = shipped("languages") / f"{base}.yaml"
    return "good" if file.is_file() and load_rules(base, file).numbers else "tested"


def _row(code: str, name: str, back_end: str, support: str) -> dict[str, str]:
    return {"code": code, "name": name, "back_end": back_end, "support": support, "note": ""}
