from pathlib import Path
from typing import Annotated

from typer import Option

from plbert.cli.common import AllowedG2P, AudioRoot, Columns, Data, Encoding, Json, Lang, TextModel, print_result
from plbert.cli.tables import describe_results


def command(
    run: Annotated[
        list[Path] | None,
        Option(
            metavar="DIR", help="A run, checkpoint, PLBERT_dir, ALBERT or voice; repeatable. Default: the only run."
        ),
    ] = None,
    data: Data = None,
    probe: Annotated[
        list[str] | None,
        Option(
            metavar="DIR|FILE",
            help="Your recordings, or TextGrids; a Helsinki, CoNLL-U or text file; or 'pauses'. Repeatable.",
        ),
    ] = None,
    text_model: TextModel = None,
    audio_root: AudioRoot = None,
    columns: Columns = None,
    encoding: Encoding = None,
    lang: Lang = None,
    g2p: AllowedG2P = None,
    as_json: Json = False,
) -> None:
    """Score runs on held-out text and on probes, beside what no model at all would score."""
    from plbert.api.evaluate import evaluate

    result = evaluate(
        run,
        data,
        probe or (),
        lang=lang,
        g2p=g2p,
        text_model=text_model,
        audio_root=audio_root,
        columns=columns,
        encoding=encoding,
    )
    print_result(result, as_json, describe_results(result.get("runs", [result]), breakdowns=True))
