from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plbert.cli.common import AllowedG2P, Json, Lang, print_result


def command(
    text: Annotated[str, Argument(metavar="TEXT")],
    run: Annotated[Path, Option(metavar="DIR", help="An export for Kokoro.")],
    out: Annotated[Path, Option(metavar="FILE", help="The .wav file to write.")],
    weights: Annotated[Path | None, Option(metavar="FILE", help="A checkpoint of a fine-tune from the export.")] = None,
    style: Annotated[
        str | None, Option(metavar="NAME|FILE", help="One of Kokoro's voices, such as af_heart. Default: by language.")
    ] = None,
    stock: Annotated[Path | None, Option(metavar="FILE", help="Also write the text in the voice as it was.")] = None,
    lang: Lang = None,
    g2p: AllowedG2P = None,
    as_json: Json = False,
) -> None:
    """Speak through Kokoro, with an export or with weights that were fine-tuned from it."""
    from plbert.api.say import say

    result = say(text, run, out, weights=weights, style=style, stock=stock, lang=lang, g2p=g2p)
    beside = f", and the stock voice to {stock}" if stock else ""
    lines = [f"Wrote {result['seconds']:.1f} s in the style {result['style']} to {out}{beside}."]
    if not weights:
        lines += [
            "This still has the accent of the pretrained voice. Only a fine-tune on recordings changes that.",
            "Next: list your recordings, export again with --tts-config, and fine-tune, as docs/kokoro.md describes.",
        ]
    print_result(result, as_json, lines)
