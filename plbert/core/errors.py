"""Errors that the command line prints without a traceback, each with its exit status."""

import shlex
from collections.abc import Iterable
from difflib import get_close_matches


class PlbertError(Exception):
    """A failure whose message names the cause and the way out."""

    exit_code = 1


class InputError(PlbertError):
    """Bad input or usage."""

    exit_code = 2


class MismatchError(PlbertError):
    """Corpus, config and checkpoint disagree; `problems` has one sentence for each difference."""

    exit_code = 3

    def __init__(self, problems: list[str], advice: str = "") -> None:
        super().__init__(problems, advice)
        self.problems = problems
        self.advice = advice

    def __str__(self) -> str:
        return "\n".join([*self.problems, self.advice]).strip()


def quoted(path: object) -> str:
    """For a printed command, so that it can be pasted."""
    return shlex.quote(str(path))


def suggest(name: str, known: Iterable[str]) -> str:
    """A ' Did you mean …?' to append to a message, or nothing if no known name is near."""
    near = get_close_matches(name, list(known), n=3, cutoff=0.6)
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
