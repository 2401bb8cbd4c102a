from pathlib import Path
from typing import Annotated

from typer import Option

from plbert.cli.common import Json, print_result


def command(
    out: Annotated[Path, Option(metavar="DIR", help="Where the corpus, the run, the voice and its speech go.")] = Path(
        "plbert-demo"
    ),
    steps: Annotated[int | None, Option(metavar="N", help="Train for this many steps.")] = None,
    as_json: Json = False,
) -> None:
    """Go from a small bundled Turkish text to speech."""
    from plbert.api.demo import run_demo

    result = run_demo(out, steps)
    lines = [
        f"Listen to {result['say']['out']}. It says: {result['text']}",
        "For a voice of your own, start from more text: plbert build-map --lang tr",
    ]
    print_result(result, as_json, lines)
