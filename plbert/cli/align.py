from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plbert.cli.common import (
    AllowedG2P,
    AudioRoot,
    Columns,
    Encoding,
    Json,
    Lexicon,
    Voice,
    WhisperModel,
    next_step,
    print_result,
)
from plbert.core.console import duration
from plbert.core.hub import DEFAULT_WHISPER

_SHOWN_SUSPECTS = 30


def command(
    source: Annotated[
        Path, Argument(metavar="SOURCE", help="An audio file, a folder or a list; with text or without.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the TextGrids.")],
    lang: Annotated[str | None, Option(metavar="CODE", help="Use this language's phonemes.")] = None,
    run: Annotated[Path | None, Option(metavar="DIR", help="Use the phonemes of this run or export.")] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="Use the phonemes of this corpus.")] = None,
    voice: Voice = None,
    audio_root: AudioRoot = None,
    columns: Columns = None,
    encoding: Encoding = None,
    g2p: AllowedG2P = None,
    lexicon: Lexicon = None,
    whisper: WhisperModel = DEFAULT_WHISPER,
    workers: Annotated[int | None, Option(min=1, metavar="N", help="Default: all cores.")] = None,
    as_json: Json = False,
) -> None:
    """Align recordings to their text, and name those whose text doesn't fit."""
    from plbert.api.align import align

    result = align(
        source,
        out,
        lang,
        run=run,
        data=data,
        voice=voice,
        audio_root=audio_root,
        columns=columns,
        encoding=encoding,
        g2p=g2p,
        lexicon=lexicon,
        whisper=whisper,
        workers=workers,
    )
    lines = [f"Aligned {result['aligned']:,} recordings ({duration(result['seconds'])}) into {out}."]
    if len(result["speakers"]) > 1:
        lines.append(f"The speakers are: {', '.join(result['speakers'])}.")
    suspects = result["suspects"]
    if suspects:
        lines.append(f"The text of {len(suspects):,} may not fit their audio. Listen to them, the worst first:")
        lines += [f"  {suspect['audio']}: {' '.join(suspect['words']):.100}" for suspect in suspects[:_SHOWN_SUSPECTS]]
        if len(suspects) > _SHOWN_SUSPECTS:
            lines.append(f"  {out / 'alignment.json'} has the others.")
    else:
        lines.append("Every recording's text fits its audio.")
    print_result(result, as_json, lines + next_step(result))
