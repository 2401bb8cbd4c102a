"""What users' scripts can rely on, read from the running program."""

import contextlib
import inspect
import io
import json
import shlex

import typer

import plbert
from plbert.cli import app
from plbert.config import Config, flat

JSON_CALLS = [
    "build-map --lang tr --source talks.jsonl --out built --workers 1 --voice none",
    "show --data data/tr",
    "audit --data data/tr",
    "phonemize --lang tr train.txt",
    "train --data data/tr",
    "verify",
    "eval --probe probe.txt",
    "predict 'Bir [MASK] var.'",
    "report",
    "export --out out",
    "import out --out imported",
    "doctor",
    "languages",
]
# Their keys are data, such as reasons and symbols.
_FREE = ("dropped", "examples", "new_symbols", "unfamiliar_sounds")


def call(line):
    """Runs a command in this process, and returns what it printed."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert not app(shlex.split(line), standalone_mode=False), line
    return printed.getvalue()


def functions():
    """Each argument as a caller depends on it: its place if it has one, its name, and its default."""
    result = {}
    for name in plbert.__all__:
        parameters = inspect.signature(getattr(plbert, name)).parameters.values()
        result[name] = [
            f"{place}: " * (p.kind is not p.KEYWORD_ONLY) + p.name + f"={p.default!r}" * (p.default is not p.empty)
            for place, p in enumerate(parameters)
            if p.name != "after_save"
        ]
    return result


def flags():
    commands = typer.main.get_command(app).commands
    return {
        name: [option for p in command.params for option in (*p.opts, *p.secondary_opts)]
        for name, command in commands.items()
    }


def config_keys():
    return {"keys": [*flat(Config().model_dump()), "mix.weights"]}


def json_keys():
    return {line.split()[0]: sorted(set(_keys(json.loads(call(f"{line} --json"))))) for line in JSON_CALLS}


def _keys(value, prefix=""):
    for item in value if isinstance(value, list) else ():
        yield from _keys(item, prefix)
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield prefix + key
        yield from () if key in _FREE else _keys(inner, f"{prefix}{key}.")
