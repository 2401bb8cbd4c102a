from plbert.cli.common import Json, print_result


def command(as_json: Json = False) -> None:
    """List each language with its back end and how well it is supported."""
    from plbert.text.support import LEVELS, languages

    result = languages()
    rows = [{"code": "code", "name": "language", "back_end": "back end", "support": "support", "note": ""}]
    rows += result["languages"]
    code, name = (2 + max(len(row[key]) for row in rows) for key in ("code", "name"))
    lines = [
        f"{r['code']:<{code}}{r['name']:<{name}}{r['back_end']:<11}{r['support']} {r['note']}".strip() for r in rows
    ]
    print_result(result, as_json, [*lines, "", *(f"{level}: {meaning}" for level, meaning in LEVELS.items())])
