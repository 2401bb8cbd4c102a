"""`report.html`: a run on one self-contained page, with no script and nothing to fetch."""

from functools import partial, update_wrapper
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from plbert.console import figure
from plbert.files import PathLike, Paths, write_text
from plbert.report.content import gather
from plbert.training import train as training
from plbert.training.assess import evaluate_run
from plbert.training.run import find_checkpoint


def write_report(run: PathLike | None = None, data: Paths = None, *, measure: bool = True) -> Path:
    """Writes the page into the run. Without `measure`, it shows the run's latest validation and makes no new one."""
    found, checkpoint = find_checkpoint(run, data)
    figures = checkpoint.state["eval"]
    if measure and (not figures or figures["step"] != checkpoint.step):
        figures = evaluate_run(found, checkpoint, data)
    # Everything is escaped: the corpus's text is anybody's.
    pages = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = pages.get_template("page.html").render(
        gather(found, checkpoint, found.mixture(data), figures), figure=figure
    )
    write_text(found.report_file, page)
    return found.report_file


# `plbert.train`. Training can't import this package, which reads runs, so it is handed the way to refresh the page.
train = update_wrapper(partial(training.train, after_save=partial(write_report, measure=False)), training.train)
