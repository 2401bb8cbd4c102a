"""Options and output that several commands share."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON object; messages go to standard error.")]
Data = Annotated[
    list[Path] | None, Option(metavar="DIR", help="A corpus; repeatable. Default: the run's, or the only one in data/.")
]
Lang = Annotated[str | None, Option(metavar="CODE", help="The language, where the model has several or states none.")]
Run = Annotated[Path | None, Option(metavar="DIR", help="The run. Default: the only one in runs/.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="For files that are not Unicode, such as cp1254.")]
AllowedG2P = Annotated[str | None, Option("--g2p", metavar="MODULE:FUNCTION", help="Use, or allow, your own G2P.")]
Lexicon = Annotated[Path | None, Option(metavar="FILE", help="Lines of 'word = respelling' or 'word phonemes'.")]
VoiceRun = Annotated[
    Path | None, Option(metavar="DIR", help="A voice. Default: the newest in voices/, an adapted one before others.")
]
LanguageFile = Annotated[Path | None, Option(metavar="FILE", help="Normalisation rules. Default: configs/languages/.")]
AudioRoot = Annotated[Path | None, Option(metavar="DIR", help="Where a list's audio is.")]
Columns = Annotated[
    str | None, Option(metavar="NAMES", help="The list's columns, such as audio,speaker,text; - skips one.")
]
WhisperModel = Annotated[str, Option(metavar="NAME|DIR", help="The Whisper that listens, from the Hub or a folder.")]
TextModel = Annotated[
    str | None, Option(metavar="auto|none|NAME", help="The text branch's model; auto is multilingual BERT.")
]


Voice = Annotated[
    str | None, Option(metavar="kokoro|styletts2|none|FILE", help="The voice that this is for. Default: kokoro.")
]


def next_step(result: dict[str, Any]) -> list[str]:
    return [f"Next: {result['next_step']}"] if result.get("next_step") else []


def speaks() -> bool:
    """Under torchrun every process runs the command, and one answer is enough."""
    return "LOCAL_RANK" not in os.environ or os.environ.get("RANK") == "0"


def print_json(content: dict[str, Any]) -> None:
    if speaks():
        print(json.dumps(content, ensure_ascii=False))


def print_result(content: dict[str, Any], as_json: bool, lines: Iterable[str]) -> None:
    if as_json:
        print_json(content)
    elif speaks():
        print("\n".join(lines))
