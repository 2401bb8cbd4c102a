import os
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plbert.cli.common import AllowedG2P, Encoding, Json, Lang, Lexicon, VoiceRun, print_result
from plbert.core.errors import InputError, quoted


def command(
    text: Annotated[str, Argument(metavar="[TEXT|FILE]", help="Default: standard input.")] = "-",
    run: VoiceRun = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="wav, mp3, opus, flac or m4a; - is a pipe. Default: speech.wav.")
    ] = None,
    weights: Annotated[Path | None, Option(metavar="FILE", help="A checkpoint of a fine-tune from the export.")] = None,
    style: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Who speaks. Default: the voice's own speaker.")
    ] = None,
    speed: Annotated[float, Option(metavar="FACTOR", help="1.2 is a fifth faster.")] = 1,
    stock: Annotated[Path | None, Option(metavar="FILE", help="Also write the text in the stock voice.")] = None,
    lang: Lang = None,
    g2p: AllowedG2P = None,
    lexicon: Lexicon = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Speak a text or a file with a Kokoro voice."""
    if as_json and str(out) == "-":
        raise InputError("--out - and --json would both write to standard output. Choose one.")
    words = _text_or_file(text, encoding)
    from plbert.api.say import say

    result = say(
        words,
        run,
        out,
        weights=weights,
        style=style,
        speed=speed,
        stock=stock,
        lang=lang,
        g2p=g2p,
        lexicon=lexicon,
        encoding=encoding,
    )
    beside = f", and the stock voice to {stock}" if stock else ""
    lines = [f"Wrote {result['seconds']:.1f} s in the style {result['style']} to {result['out']}{beside}."]
    if not result["fine_tuned"]:
        lines += [
            "This still has the accent of the pretrained voice. Only tuning on recordings changes that.",
            "Next: plbert adapt YOUR_RECORDINGS",
        ]
    elif not weights:
        lines.append(f"Next, to use it in other programs: plbert serve --run {quoted(result['run'])}")
    if str(out) != "-":
        print_result(result, as_json, lines)


def _text_or_file(argument: str, encoding: str | None) -> str | Path:
    from plbert.core.decoding import open_text

    if argument == "-":
        if sys.stdin.isatty():
            raise InputError('Give a text or a file, as in: plbert say "Hello."')
        with open_text(sys.stdin.buffer, encoding, "The input") as text:
            return text.read()
    if os.path.isfile(argument):  # noqa: PTH113 (a long text is no valid path, and must not raise)
        return Path(argument)
    if re.fullmatch(r"[^\n]{1,200}\.(txt|md|text|html?|ssml|pdf|epub|docx?)", argument, re.IGNORECASE):
        raise InputError(f"There is no file {argument}. To speak that name, give it on standard input.")
    return argument
