"""The command line: each module parses one command, calls the library and prints. Heavy imports wait until then."""

import errno
import io
import os
import sys
import traceback
from contextlib import suppress
from typing import Any

import typer
from typer.core import TyperGroup

from plbert import __version__
from plbert.cli import (
    adapt,
    align,
    audit,
    build_map,
    demo,
    doctor,
    evaluate,
    export,
    import_original,
    languages,
    phonemize,
    predict,
    report,
    say,
    serve,
    show,
    train,
    update,
    verify,
)
from plbert.cli.common import print_json
from plbert.core.errors import MismatchError, PlbertError

_GROUPS = {
    "With minutes of audio and a CPU": {"adapt": adapt, "say": say, "serve": serve, "update": update},
    "With hours of audio and a GPU, before StyleTTS2's or Kokoro's fine-tune": {
        "build-map": build_map,
        "train": train,
        "export": export,
    },
    "To check the work": {"phonemize": phonemize, "align": align, "eval": evaluate, "verify": verify, "doctor": doctor},
    "Less often needed": {
        "show": show,
        "audit": audit,
        "languages": languages,
        "report": report,
        "predict": predict,
        "import": import_original,
        "demo": demo,
    },
}


class _GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(100)) for name in names])


app = typer.Typer(
    cls=_GroupedCommands,
    help="Make a voice in any language: adapt Kokoro to a speaker, or pretrain the phoneme encoder for a fine-tune.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for group in _GROUPS.values():
    for name, module in group.items():
        app.command(name)(module.command)


@app.callback(invoke_without_command=True)
def _options(
    version: bool = typer.Option(False, "--version", help="Print the version."),
    debug: bool = typer.Option(False, "--debug", help="Show an error's traceback. Works after the command too."),
) -> None:
    if version:
        print(f"plbert {__version__}")
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # phonemes fit no legacy code page
    # By default torch's idle threads spin so long that, on a busy machine, they starve the ones that have work.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    try:
        app(arguments, prog_name="plbert")
    except BrokenPipeError:  # as in `plbert show | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        sys.exit(_report(error, debug="--debug" in sys.argv, as_json="--json" in arguments))


def _report(error: Exception, debug: bool, as_json: bool) -> int:
    if debug:
        traceback.print_exception(error)
    full = _full_disk(error)
    if isinstance(error, PlbertError):
        message = str(error)
    elif full:
        message = (
            f"The disk is full ({full.strerror or full}). Nothing was replaced. Free some space, and run this again."
        )
    elif isinstance(error, ModuleNotFoundError):
        message = f"This needs the module {error.name}. For all of plbert's own, run `pip install .` in its checkout."
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    else:
        message = f"{type(error).__name__}: {error} (--debug shows where it happened)"
    with suppress(OSError):
        print(f"error: {message}", file=sys.stderr)
    if as_json:
        problems = {"problems": error.problems} if isinstance(error, MismatchError) else {}
        print_json({"ok": False, "error": message} | problems)
    return error.exit_code if isinstance(error, PlbertError) else 1


def _full_disk(error: BaseException | None) -> OSError | None:
    """torch and Arrow raise errors of their own while they handle the system's."""
    while error and getattr(error, "errno", None) not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        error = error.__cause__ or error.__context__
    return error if isinstance(error, OSError) else None
