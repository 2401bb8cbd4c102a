"""`evaluate`: held-out metrics for runs, and probes for any encoder."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from plbert.api.load import TextEncoder
from plbert.branch.building import with_text_branch
from plbert.core.console import tell, warn
from plbert.core.errors import InputError
from plbert.core.files import PathLike, Paths, as_paths, optional_path
from plbert.corpus.manifest import only_language
from plbert.corpus.mixture import Mixture
from plbert.evaluation.advice import advise
from plbert.evaluation.evaluator import evaluate_checkpoint
from plbert.evaluation.probes.fitting import Prober
from plbert.evaluation.probes.tasks import FIT_SENTENCES, Task, pause_task, tasks_from_files
from plbert.evaluation.report import write_page
from plbert.evaluation.speech.probe import probe_speech
from plbert.evaluation.speech.task import SpeechTask, speech_task
from plbert.model.devices import default_device
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.locate import corpora_of
from plbert.runs.results import WITH_BRANCH, ProbeResult, SavedProbes, SpeechResult
from plbert.runs.run import Run
from plbert.runs.verifier import readable_by
from plbert.speech.clips import Skipped
from plbert.speech.finding import find_clips, looks_like_a_list
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.speech.textgrids import is_aligned, read_alignments
from plbert.speech.timed_words import timed_clips
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline
from plbert.voice.encoders import open_encoder

PAUSES = "pauses"


def evaluate(
    run: Paths = None,
    data: Paths = None,
    probes: Sequence[PathLike] = (),
    *,
    lang: str | None = None,
    g2p: str | None = None,
    text_model: str | None = None,
    audio_root: PathLike | None = None,
    columns: str | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Held-out metrics and a verdict for a run or one of its checkpoints, and probes for any encoder.

    A probe is recordings as `align` takes them, a folder of forced alignments, a Helsinki prosody file, a CoNLL-U file,
    a text file, or "pauses" for the corpus's own text. `text_model` also scores each encoder with that text branch.
    Returns what `plbert eval --json` prints; for several encoders, their results under `runs`.
    """
    names: list[str | None] = [*dict.fromkeys(as_paths(run))] or [None]
    encoders = {name: open_encoder(name, data) for name in names}
    for name, pretrained in encoders.items():
        if not isinstance(pretrained.origin, Checkpoint) and not probes:
            raise InputError(f"{name} is an encoder without a run, so only probes can score it. Add --probe.")
    if text_model and text_model != "none":
        if not probes:
            raise InputError("Only a probe can show what --text-model adds. Add --probe with your recordings.")
        branched: dict[str | None, Pretrained] = {
            f"{name or 'model'} + text model": _with_branch(pretrained, text_model, data)
            for name, pretrained in encoders.items()
        }
        encoders = {**branched, **encoders}
    paths = [Path(probe) for probe in dict.fromkeys(probes) if probe != PAUSES]
    candidates = [Source(path, optional_path(audio_root), columns, encoding) for path in paths]
    recordings = [candidate for candidate in candidates if candidate.path.is_dir() or _lists_recordings(candidate)]
    tasks = tasks_from_files([candidate.path for candidate in candidates if candidate not in recordings])
    if PAUSES in probes:
        tasks = [task for task in tasks if task.name != PAUSES] + [_pauses_of_corpus([*encoders.values()], data, lang)]
    speech = _probe_speech(recordings, encoders, lang, g2p)
    results = []
    for name, pretrained in encoders.items():
        results_of_probes = SavedProbes(probes=_probe_words(pretrained, tasks, lang, g2p), speech=speech[name])
        _save_with_its_run(pretrained, results_of_probes)
        results.append(_evaluate_one(name, pretrained, data, results_of_probes))
    return results[0] if len(results) == 1 else {"runs": results}


def _with_branch(pretrained: Pretrained, text_model: str, data: Paths) -> Pretrained:
    if isinstance(checkpoint := pretrained.origin, Checkpoint):
        return with_text_branch(pretrained, text_model, readable_by(checkpoint, corpora_of(checkpoint, data)))
    return with_text_branch(pretrained, text_model, Mixture(as_paths(data)) if data else None)


def _save_with_its_run(pretrained: Pretrained, probes: SavedProbes) -> None:
    """Saves a run's probes for its report and its export. Those with a text branch go beside the plain ones."""
    if pretrained.branch:
        marked = {"text_model": pretrained.branch.record.model}
        speech = {name + WITH_BRANCH: result.model_copy(update=marked) for name, result in probes.speech.items()}
        probes = SavedProbes(speech=speech)
    if probes != SavedProbes() and isinstance(pretrained.origin, Checkpoint) and (run := Run.around(pretrained.origin)):
        with suppress(OSError, InputError):  # the run's folder may be read-only
            run.probes.updated(probes.at_step(pretrained.step)).write(run.probes_file)


def _evaluate_one(name: str | None, pretrained: Pretrained, data: Paths, probes: SavedProbes) -> dict[str, Any]:
    checkpoint = pretrained.origin if isinstance(pretrained.origin, Checkpoint) and not pretrained.branch else None
    run = checkpoint and Run.around(checkpoint)
    if not checkpoint or not (run or data or probes == SavedProbes()):
        return {"run": str(name), **probes.as_json()}
    evaluation, known = evaluate_checkpoint(checkpoint, data), probes.at_step(pretrained.step)
    if run and run.is_newest(checkpoint):
        with suppress(OSError, InputError):  # the run's folder may be read-only, or its own corpus gone
            mixture = corpora_of(checkpoint, data)
            if set(mixture.fingerprints) == checkpoint.corpus_fingerprints:
                write_page(run, checkpoint, mixture, evaluation)
            else:  # the page keeps the figures of the run's own corpus
                write_page(run, checkpoint, corpora_of(checkpoint), checkpoint.state.eval)
    advice = advise(checkpoint, evaluation, run.probes if run and not known.speech else known)
    return {"run": str(name or (run and run.path)), **evaluation.as_json(), **probes.as_json(), **advice._asdict()}


def _lists_recordings(source: Source) -> bool:
    """Whether the file is a list whose audio is there. What is plainly meant as one is never probed as text."""
    try:
        return bool(find_clips(source, Skipped(), quiet=True))
    except InputError:
        if source.audio_root or source.columns or looks_like_a_list(source.path):
            raise
        tell(f"{source.path} is probed as text, and no audio is used. If it lists recordings, add --audio-root FOLDER.")
        return False


def _speech_task(source: Source, pipeline: Pipeline) -> SpeechTask:
    skipped = Skipped()
    if source.path.is_dir() and is_aligned(source.path):
        return speech_task(source.name, read_alignments(source.path, skipped), skipped)
    recordings = prepare_recordings(source, pipeline, quiet=True)
    skipped.names |= recordings.index.skipped
    recordings.skip_suspects(skipped)
    return speech_task(source.name, timed_clips(recordings), skipped)


def _probe_speech(
    recordings: list[Source], encoders: dict[str | None, Pretrained], lang: str | None, g2p: str | None
) -> dict[str | None, dict[str, SpeechResult]]:
    """For each encoder, its result on each set of recordings."""
    results: dict[str | None, dict[str, SpeechResult]] = {name: {} for name in encoders}
    if len({listed.name for listed in recordings}) < len(recordings):
        raise InputError("Results go by the name of their folder, and two of the folders have the same name.")
    # Someone else's encoder names no language, so it reads that of the runs beside it.
    language = lang or only_language(
        corpus for pretrained in encoders.values() for corpus in pretrained.corpora.values()
    )
    for listed in recordings:
        readers = {
            name or "model": _reader(pretrained, None if len(pretrained.corpora) == 1 else language, g2p)
            for name, pretrained in encoders.items()
        }
        task = _speech_task(listed, next(iter(readers.values())).pipeline)
        for name, result in zip(encoders, probe_speech(task, readers).values(), strict=True):
            results[name][listed.name] = result
    return results


def _reader(pretrained: Pretrained, language: str | None, g2p: str | None) -> TextEncoder:
    pretrained.model.to(default_device())
    return TextEncoder(pretrained, language, g2p)


def _language_for(pretrained: Pretrained, task: Task, lang: str | None) -> str | None:
    """A model of one language reads every probe in it."""
    if len(pretrained.corpora) == 1:
        return None
    return (task.language or lang) if pretrained.corpora else (lang or task.language)


def _probe_words(
    pretrained: Pretrained, tasks: list[Task], lang: str | None, g2p: str | None
) -> dict[str, ProbeResult]:
    results = {}
    for wanted, group in groupby(tasks, key=lambda task: _language_for(pretrained, task, lang)):
        reader = _reader(pretrained, wanted, g2p)
        prober, language = Prober(reader), reader.pipeline.spec.language
        for task in group:
            if task.language and base_language(task.language) != base_language(language):
                warn(f"the {task.name} probe is in {task.language!r}, and this encoder reads {language!r}.")
            tell(f"Probing {task.name}: fitting on {len(task.fit):,} sentences, scoring on {len(task.scored):,}.")
            results[task.name] = prober(task)
    return results


def _pauses_of_corpus(encoders: list[Pretrained], data: Paths, lang: str | None) -> Task:
    """Both halves are held-out text: an encoder has seen the punctuation of what it was trained on."""
    ours = [pretrained.origin for pretrained in encoders if isinstance(pretrained.origin, Checkpoint)]
    if not ours and not data:
        raise InputError("--probe pauses takes its text from a corpus. Give --data, or a text file as --probe.")
    corpus = (Mixture(as_paths(data)) if data else corpora_of(ours[0])).one(lang)
    texts = [row.text for row in islice(corpus.validation.utterances(), 2 * FIT_SENTENCES)]
    cut = len(texts) * 3 // 5
    return pause_task(texts[:cut], texts[cut:], corpus.manifest.language, f"The held-out split of {corpus.path}")
