from typing import Annotated, Any

from typer import Option

from plbert.cli.common import Json, print_result

_MEASURES = {"lexicon_phones": "phones right"}
_MEASURES |= {"numbers": "numbers right", "sentences_lost": "sentences lost", "wrong_splits": "wrongly split"}


def command(
    show: Annotated[str | None, Option(metavar="CODE", help="Print the language file that plbert ships.")] = None,
    as_json: Json = False,
) -> None:
    """List each language with its back end, how well it is supported, and what was measured."""
    from plbert.text.support import LEVELS, languages, shipped_text

    if show:
        text = shipped_text(show)
        return print_result({"language": show, "file": text}, as_json, [text.rstrip("\n")])
    result = languages()
    rows = [{"code": "code", "name": "language", "back_end": "back end", "support": "support", "note": "measured"}]
    rows += [row | {"note": f"{row['note']} {_describe(row['measured'])}".strip()} for row in result["languages"]]
    code, name = (2 + max(len(row[key]) for row in rows) for key in ("code", "name"))
    lines = [
        f"{r['code']:<{code}}{r['name']:<{name}}{r['back_end']:<14}{r['support']:<12}{r['note']}".strip() for r in rows
    ]
    print_result(result, as_json, [*lines, "", *(f"{level}: {meaning}" for level, meaning in LEVELS.items())])


def _describe(measured: dict[str, Any]) -> str:
    parts = [f"{label} {measured[key]:.0%}" for key, label in _MEASURES.items() if key in measured]
    return ", ".join(parts + [f"stress by {g2p} {share:.0%}" for g2p, share in measured.get("stress", {}).items()])
