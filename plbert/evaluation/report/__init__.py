"""`report.html`: a run on one self-contained page, with no script and nothing to fetch."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from plbert.core.console import format_metric
from plbert.core.files import write_text
from plbert.corpus.mixture import Mixture
from plbert.evaluation.report.content import gather
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.results import Evaluation
from plbert.runs.run import Run


def write_page(run: Run, checkpoint: Checkpoint, mixture: Mixture, evaluation: Evaluation | None) -> Path:
    # Everything is escaped: the corpus's text is anybody's.
    pages = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    content = gather(run, checkpoint, mixture, evaluation)
    write_text(run.report_file, pages.get_template("page.html").render(content, format_metric=format_metric))
    return run.report_file
