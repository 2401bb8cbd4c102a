"""`write_report`: a run's `report.html`."""

from pathlib import Path

from plbert.core.errors import InputError
from plbert.core.files import PathLike, Paths
from plbert.evaluation.evaluator import evaluate_checkpoint
from plbert.evaluation.report import write_page
from plbert.runs.locate import open_checkpoint
from plbert.runs.run import Run


def write_report(run: PathLike | None = None, data: Paths = None, *, measure: bool = True) -> Path:
    """Writes the page into the run. Without `measure`, it shows the run's latest validation and makes no new one."""
    checkpoint = open_checkpoint(run, data)
    owner = Run.around(checkpoint)
    if not owner:
        raise InputError(f"{checkpoint.path} is outside its run, whose metrics the report shows.")
    evaluation = checkpoint.state.eval
    if measure and (not evaluation or evaluation.step != checkpoint.step):
        evaluation = evaluate_checkpoint(checkpoint, data)
    return write_page(owner, checkpoint, owner.mixture(data), evaluation)
