"""`evaluate` and `predict`, for runs and for other people's encoders."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from plbert.console import say, warn
from plbert.corpus.mixture import Mixture
from plbert.errors import InputError
from plbert.evaluation.hearing import predict_text
from plbert.evaluation.probes.fitting import Prober
from plbert.evaluation.probes.tasks import FIT_SENTENCES, Task, pause_task, tasks_from_files
from plbert.files import PathLike, Paths, as_paths, read_json, write_json
from plbert.interop.encoder import TextEncoder, load
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.training.assess import evaluate_run
from plbert.training.devices import compute_dtype, default_device
from plbert.training.run import find_checkpoint, is_ours

PAUSES = "pauses"


def evaluate(
    run: Paths = None,
    data: Paths = None,
    probes: Sequence[PathLike] = (),
    *,
    lang: str | None = None,
    g2p: str | None = None,
) -> dict[str, Any]:
    """Held-out figures and a verdict for a run or one of its checkpoints, and probes for any encoder.

    A probe is a Helsinki prosody file, a CoNLL-U file, a text file, or "pauses" for the corpus's own text.
    Returns what `plbert eval --json` prints; for several runs, their results under `runs`.
    """
    sources: list[PathLike | None] = [*as_paths(run)] or [None]
    tasks = tasks_from_files([Path(probe) for probe in probes if probe != PAUSES])
    if PAUSES in probes:
        tasks = [task for task in tasks if task.name != PAUSES] + [_pauses_of_corpus(sources, data, lang)]
    results = [_evaluate_one(source, data, tasks, lang, g2p) for source in sources]
    return results[0] if len(results) == 1 else {"runs": results}


def predict(
    text: str, run: PathLike | None = None, *, top: int = 5, lang: str | None = None, g2p: str | None = None
) -> dict[str, Any]:
    """The phonemes of `text`, the word that the run hears at each word, and candidates for each `[MASK]`."""
    _, checkpoint = find_checkpoint(run)
    pipeline = Pipeline.restore(TextSpec.load(checkpoint.path, lang), g2p)
    return predict_text(checkpoint.model(), checkpoint.maps, pipeline, text, top)


def _evaluate_one(
    source: PathLike | None, data: Paths, tasks: list[Task], lang: str | None, g2p: str | None
) -> dict[str, Any]:
    if not is_ours(source):
        encoder = load(source or "", lang or next((task.language for task in tasks if task.language), None), g2p)
        if not tasks:
            raise InputError(f"{source} is an encoder without a run, so only probes can score it. Add --probe.")
        return {"run": str(source), "probes": _probe(encoder, tasks)}
    run, checkpoint = find_checkpoint(source, data)
    probes: dict[str, Any] = {}
    several = len(checkpoint.state["corpora"]) > 1
    for language, group in groupby(tasks, key=lambda task: (task.language or lang) if several else None):
        probes |= _probe(load(checkpoint.path, language, g2p), list(group))
    if probes:
        with suppress(OSError, InputError):  # kept for the report, where the run can be written to
            earlier = read_json(run.probes_file)["probes"] if run.probes_file.is_file() else {}
            stamped = {name: result | {"step": checkpoint.step} for name, result in probes.items()}
            write_json(run.probes_file, {"probes": earlier | stamped})
    return {"run": str(source or run.path), **evaluate_run(run, checkpoint, data), "probes": probes}


def _probe(encoder: TextEncoder, tasks: list[Task]) -> dict[str, Any]:
    device, language = default_device(), encoder.pipeline.spec.language
    prober = Prober(encoder.model.to(device), encoder.symbols, encoder.pipeline, compute_dtype("auto", device))
    results = {}
    for task in tasks:
        if task.language and base_language(task.language) != base_language(language):
            warn(f"the {task.name} probe is in {task.language!r}, and this encoder reads {language!r}.")
        say(f"Probing {task.name}: fitting on {len(task.fit):,} sentences, scoring on {len(task.scored):,}.")
        results[task.name] = prober(task)
    return results


def _pauses_of_corpus(sources: list[PathLike | None], data: Paths, lang: str | None) -> Task:
    """Both halves are held-out text: an encoder has seen the punctuation of what it was trained on."""
    ours = [source for source in sources if is_ours(source)]
    if not ours and not data:
        raise InputError("--probe pauses takes its text from a corpus. Give --data, or a text file as --probe.")
    corpus = (Mixture(as_paths(data)) if data else find_checkpoint(ours[0])[0].mixture()).one(lang)
    texts = [row.text for row in islice(corpus.validation.utterances(), 2 * FIT_SENTENCES)]
    cut = len(texts) * 3 // 5
    return pause_task(texts[:cut], texts[cut:], corpus.manifest["language"], f"The held-out split of {corpus.path}")
