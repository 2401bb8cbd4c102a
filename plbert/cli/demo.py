from pathlib import Path
from typing import Annotated

from typer import Option

from plbert.cli.common import Json, print_result
from plbert.cli.predict import describe_prediction


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where the corpus, the run and the export go.")] = Path(
        "plbert-demo"
    ),
    steps: Annotated[int | None, Option(metavar="N", help="Train for this many steps.")] = None,
    as_json: Json = False,
) -> None:
    """Do the whole job on a small bundled Turkish sample, offline."""
    from plbert.api.demo import run_demo

    result = run_demo(out, steps)
    print_result(
        result,
        as_json,
        [*describe_prediction(result), "", "For a real model: plbert build-map --lang tr --voice kokoro"],
    )
