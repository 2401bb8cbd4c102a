from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from plbert.cli.common import Data, Json, Run, print_result
from plbert.core.errors import MismatchError


def command(
    folder: Annotated[Path | None, Argument(metavar="[DIR]", help="Any such folder; the same as --run.")] = None,
    run: Run = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Check that a run can resume, that an export is unchanged, or that StyleTTS2 would load a PLBERT_dir."""
    from plbert.api.verify import verify

    result = verify(folder or run, data)
    print_result(result, as_json, [result["summary"]] if result["ok"] else [*result["problems"], result["advice"]])
    if not result["ok"]:
        raise Exit(MismatchError.exit_code)
