from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plbert.cli.common import Json, print_result
from plbert.core.errors import quoted


def command(
    path: Annotated[Path, Argument(metavar="PATH", help="A processed data set, a step_N.t7, or its folder.")],
    out: Annotated[Path, Option(metavar="DIR")],
    lang: Annotated[str | None, Option(metavar="CODE", help="The data set's language, for the record.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="config.yml, if it is not in or above PATH.")] = None,
    token_maps: Annotated[Path | None, Option(metavar="FILE", help="token_maps.pkl, likewise.")] = None,
    tokenizer: Annotated[
        str | None, Option(metavar="NAME", help="For a data set without token_maps.pkl: the tokenizer of its ids.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Convert a data set or a checkpoint of the original PL-BERT."""
    from plbert.api.import_original import import_original
    from plbert.build.summary import describe

    result = import_original(path, out, lang=lang, config=config, token_maps=token_maps, tokenizer=tokenizer)
    if result["kind"] == "corpus":
        lines = [describe(result), f"Next: plbert train --data {quoted(out)}"]
    else:
        heads = " and ".join(result["heads"]).replace("_", " ") or "no heads"
        lines = [
            f"Imported the encoder of step {result['step']:,}, with {heads}.",
            f"Next: plbert train --init-from {quoted(out)}",
        ]
    print_result(result, as_json, lines)
