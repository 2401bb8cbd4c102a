"""`verify`: of a run, or of a folder that StyleTTS2 is to load."""

from pathlib import Path
from typing import Any

from plbert.corpus.mixture import Mixture
from plbert.errors import MismatchError
from plbert.files import PathLike, Paths, as_paths
from plbert.interop.styletts2 import loading_problems
from plbert.maps import SymbolTable, difference
from plbert.model.original import CONFIG
from plbert.model.pretrained import read_pretrained
from plbert.training.assess import verify_run
from plbert.training.run import Run


def verify(run: PathLike | None = None, data: Paths = None) -> dict[str, Any]:
    """Returns `ok`, and `problems` as sentences, and changes nothing.

    For a run it is the check that `train` makes before it resumes. For a `PLBERT_dir` it says whether StyleTTS2
    would load every tensor, and with `data`, whether that corpus has its symbol table.
    """
    folder = Path(run or "")
    if run is None or Run(folder).exists or not ((folder / CONFIG).is_file() or any(folder.glob("step_*.t7"))):
        return verify_run(run, data)
    problems, table = loading_problems(folder), SymbolTable()
    advice = f"`plbert export --run {folder} --to styletts2 --out NEW` mends key names." if problems else ""
    if not problems:
        try:
            table = read_pretrained(folder).symbols
        except MismatchError as error:
            problems, advice = error.problems, error.advice
    if (
        not problems
        and data
        and (found := difference(Mixture(as_paths(data)).maps.symbols.symbols, table.symbols, "symbols", "id"))
    ):
        problems, advice = (
            [f"The symbol table differs: {found}."],
            "`plbert train --init-from` carries it over by symbol.",
        )
    own_table = (
        "" if table.is_stock else f" Its own symbol table differs from StyleTTS2's at {len(table.changes())} ids."
    )
    summary = f"StyleTTS2 would load every tensor of {folder}.{own_table}"
    return {"ok": not problems, "problems": problems, "advice": advice, "summary": summary}
