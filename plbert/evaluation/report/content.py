"""All that the page shows, for its template."""

import re
from collections.abc import Iterator

import numpy as np

from plbert import __version__
from plbert.config import MAX_POSITIONS
from plbert.core.console import duration
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.evaluation.advice import advise
from plbert.evaluation.report import charts
from plbert.evaluation.report.charts import Line, Point
from plbert.evaluation.word_prediction import word_probabilities
from plbert.maps import Maps
from plbert.maps.symbols import visible
from plbert.model.heads import PLBert
from plbert.model.weights import read_model
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.metrics import StepRecord, read_metrics
from plbert.runs.results import SPEECH_METRICS, Evaluation
from plbert.runs.run import Run

_MAX_STEPS = 20_000  # of a longer run, a sample is read
_SENTENCES = 6
_LENGTH_STEP = 32
_TITLES = {"voice": "Teacher's loss", "symbol": "Symbol code's loss"}


def gather(run: Run, checkpoint: Checkpoint, mixture: Mixture, evaluation: Evaluation | None) -> dict[str, object]:
    step, model = checkpoint.step, read_model(checkpoint)
    records = [record for record in read_metrics(run.metrics_file, 1 + step // _MAX_STEPS) if record.step <= step]
    sampled = step / max(1, len(records))
    seconds, phonemes = sampled * sum(r.seconds or 0 for r in records), sampled * sum(r.phonemes for r in records)
    probes = run.probes
    return {
        "name": run.path.resolve().name,
        "version": __version__,
        "step": step,
        "config": checkpoint.config,
        "config_sections": re.split(r"\n(?=\w)", checkpoint.config.to_yaml()),
        "evaluation": evaluation,
        "trained": {"time": duration(seconds), "phonemes": phonemes, "speed": phonemes / seconds if seconds else 0},
        "charts": list(filter(None, _curves(records, evaluation, step))),
        "box": {"width": charts.WIDTH, "height": charts.HEIGHT, "left": charts.LEFT, "right": charts.RIGHT},
        "probes": probes.probes,
        "speech": probes.speech_to_show,
        "speech_metrics": SPEECH_METRICS,
        "advice": advise(checkpoint, evaluation, probes),
        "corpora": {
            name: _corpus(corpus, model, checkpoint.maps, max(2, _SENTENCES // len(mixture.paths)))
            for name, corpus in mixture.originals.items()
        },
    }


def _corpus(corpus: Corpus, model: PLBert, maps: Maps, sentences: int) -> dict[str, object]:
    return {
        "manifest": corpus.manifest,
        "g2p": corpus.text.description,
        "maps": corpus.maps,
        "sentences": list(_sentences(model, maps, corpus, sentences)),
        "symbols": _symbol_bars(corpus),
        "lengths": _length_bars(corpus),
    }


def _curves(records: list[StepRecord], evaluation: Evaluation | None, last: int) -> Iterator[charts.Chart | None]:
    resumes = [record.step - 1 for record in records if record.resumed]
    validations = {record.step: record.eval for record in records if record.eval}
    validations |= {evaluation.step: evaluation} if evaluation else {}

    def training(name: str) -> list[Point]:
        return [(record.step, record.losses.get(name)) for record in records]

    def of(validation: Evaluation, language: str | None) -> Evaluation:
        return validation.languages[language] if language and validation.languages else validation

    def held_out(name: str, language: str | None = None) -> list[Point]:
        return [(step, getattr(of(validation, language), name)) for step, validation in sorted(validations.items())]

    def level(name: str, language: str | None = None) -> list[Point]:
        return [(step, getattr(of(evaluation, language).baselines, name)) for step in (0, last)] if evaluation else []

    # The teacher comes first, since its loss bears most on a voice.
    for name in sorted({*(records[0].losses if records else ())} - {"word", "phoneme"}, reverse=True):
        validated = [
            (step, validation.objectives.held_out.get(name))
            for step, validation in sorted(validations.items())
            if validation.objectives
        ]
        lines = [Line("training", "faint", training(name)), Line("held out", "main", validated)]
        yield charts.line_chart(_TITLES.get(name, f"{name.capitalize()} loss"), lines, last, resumes)
    for name in ("word_loss", "phoneme_loss"):
        lines = [
            Line("training", "faint", training(name.removesuffix("_loss"))),
            Line("held out", "main", held_out(name)),
        ]
        title = name.replace("_", " ").capitalize()
        yield charts.line_chart(
            title, [*lines, Line("frequency", "level", level(name))], last, resumes, from_zero=False
        )
    for language in [*evaluation.languages] if evaluation and evaluation.languages else [None]:
        lines = [
            Line("held out", "main", held_out("word_accuracy", language)),
            Line("frequency", "level", level("word_accuracy", language)),
            Line("lookup", "mark", level("word_accuracy_lookup", language)),
        ]
        title = "Visible words named" + (f", {language}" if language else "")
        yield charts.line_chart(title, lines, last, resumes, percent=True)
    for name, title in (("masked_phoneme_accuracy", "Masked phonemes"), ("masked_word_accuracy", "Masked words")):
        lines = [Line("held out", "main", held_out(name)), Line("frequency", "level", level(name))]
        yield charts.line_chart(f"{title} guessed", lines, last, resumes, percent=True)
    speeds = [(record.step, record.phonemes_per_second) for record in records]
    yield charts.line_chart("Phonemes a second", [Line("training", "faint", speeds)], last, resumes)


def _sentences(model: PLBert, maps: Maps, corpus: Corpus, count: int) -> Iterator[list[dict[str, object]]]:
    """Held-out sentences, chosen by their length and place alone, each with its middle word masked."""
    block = corpus.validation.block(0)
    rows = list(zip(corpus.validation.utterances([0]), np.split(block.classes, block.word_offsets[1:-1]), strict=True))
    rows = [(row, classes) for row, classes in rows if 5 <= len(row.words) <= 14] or rows
    for row, classes in rows[:: max(1, len(rows) // count)][:count]:
        masked = len(row.words) // 2
        predicted = word_probabilities(model, maps, row, [masked]).argmax(-1).tolist()
        yield [
            {
                "text": word,
                "phonemes": row.phonemes[row.starts[index] : row.ends[index]],
                "predicted": maps.tokens.words[predicted[index]],
                "right": maps.tokens.words[predicted[index]] == corpus.maps.tokens.words[classes[index]],
                "masked": index == masked,
            }
            for index, word in enumerate(row.words)
        ]


def _symbol_bars(corpus: Corpus) -> list[dict[str, object]]:
    counts, symbols = corpus.frequencies()[0], corpus.maps.symbols.symbols
    used = [index for index in np.argsort(-counts, kind="stable") if counts[index]]
    return charts.bars([visible(symbols[index]) for index in used], counts[used].tolist())


def _length_bars(corpus: Corpus) -> list[dict[str, object]]:
    lengths = np.concatenate([np.diff(block.offsets) for block in corpus.train.sample(64)])
    counts = np.bincount(lengths // _LENGTH_STEP, minlength=MAX_POSITIONS // _LENGTH_STEP)
    return charts.bars([str(index * _LENGTH_STEP) for index in range(len(counts))], counts.tolist())
