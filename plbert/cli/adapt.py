from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plbert.cli.common import (
    AllowedG2P,
    AudioRoot,
    Columns,
    Data,
    Encoding,
    Json,
    Lexicon,
    TextModel,
    WhisperModel,
    next_step,
    print_result,
)
from plbert.cli.tables import aligned
from plbert.core.hub import DEFAULT_WHISPER


def command(
    recordings: Annotated[
        Path, Argument(metavar="RECORDINGS", help="An audio file, a folder or a list; with text or without.")
    ],
    run: Annotated[
        Path | None, Option(metavar="DIR", help="A voice or a run to start from. Default: stock Kokoro.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: voices/<the recordings' name>.")] = None,
    minutes: Annotated[
        float | None, Option(metavar="N", help="Take this long. Default: as long as the usual steps take.")
    ] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="The recordings' language, if no corpus says it.")] = None,
    style: Annotated[str | None, Option(metavar="NAME|FILE", help="The style to start from.")] = None,
    text_model: TextModel = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**31)] = 0,
    lexicon: Lexicon = None,
    whisper: WhisperModel = DEFAULT_WHISPER,
    data: Data = None,
    audio_root: AudioRoot = None,
    columns: Columns = None,
    encoding: Encoding = None,
    g2p: AllowedG2P = None,
    as_json: Json = False,
) -> None:
    """Tune the voice to your recordings; run it again and it carries on."""
    from plbert.api.adapt import adapt

    result = adapt(
        recordings,
        run,
        out,
        minutes=minutes,
        style=style,
        text_model=text_model,
        seed=seed,
        lexicon=lexicon,
        whisper=whisper,
        data=data,
        lang=lang,
        g2p=g2p,
        audio_root=audio_root,
        columns=columns,
        encoding=encoding,
    )
    lines = [f"{result['out']} is adapted to {result['summary']}.", *aligned(result["figures"])]
    if "verdict" in result:
        lines.append(result["verdict"])
    if len(result["styles"]) > 1:
        lines.append(f"--style chooses among its speakers: {', '.join(result['styles'])}.")
    if result["report"]:
        lines.append(f"Open {result['report']} to hear the speaker, the stock voice and this one.")
    print_result(result, as_json, lines + next_step(result))
