from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plbert.cli.common import AllowedG2P, AudioRoot, Columns, Data, Encoding, Json, TextModel, next_step, print_result
from plbert.core.console import duration


def command(
    recordings: Annotated[
        Path, Argument(metavar="RECORDINGS", help="A folder of recordings with their text, or a list.")
    ],
    run: Annotated[
        Path | None, Option(metavar="DIR", help="An export or run to start from. Default: Kokoro's own encoder.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: voices/<the recordings' name>.")] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="Take this long. Default: about 25 on one core.")] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="The recordings' language, if no corpus says it.")] = None,
    style: Annotated[str | None, Option(metavar="NAME|FILE", help="The style to start from.")] = None,
    text_model: TextModel = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**31)] = 0,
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
        data=data,
        lang=lang,
        g2p=g2p,
        audio_root=audio_root,
        columns=columns,
        encoding=encoding,
    )
    lines = [
        f"Adapted {result['out']} to {duration(result['seconds'])} of speech. On {result['held_out']} held-out clips:"
    ]
    lines += [f"  {title}: {before} before, {after} now" for title, before, after in result["figures"]]
    if len(result["styles"]) > 1:
        lines.append(f"--style chooses among its speakers: {', '.join(result['styles'])}.")
    if result["report"]:
        lines.append(f"Open {result['report']} to hear the speaker, the stock voice and this one.")
    print_result(result, as_json, lines + next_step(result))
