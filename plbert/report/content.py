"""All that the page shows, as plain data."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from plbert import __version__
from plbert.config import MAX_POSITIONS
from plbert.console import duration
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.evaluation.hearing import hear
from plbert.files import read_json
from plbert.maps import Maps
from plbert.maps.symbols import visible
from plbert.model.pretraining import PLBert
from plbert.report import charts
from plbert.report.charts import Line, Point
from plbert.training.checkpoint import Checkpoint
from plbert.training.metrics import read_metrics
from plbert.training.run import Run

_MOST_STEPS = 20_000  # of a longer run, a sample is read
_SENTENCES = 6
_LENGTH_STEP = 32


def gather(run: Run, checkpoint: Checkpoint, mixture: Mixture, figures: dict[str, Any] | None) -> dict[str, Any]:
    step, model = checkpoint.step, checkpoint.model()
    records = [record for record in read_metrics(run.metrics_file, 1 + step // _MOST_STEPS) if record["step"] <= step]
    seconds, phonemes = (
        step * sum(record.get(key, 0) for record in records) / max(1, len(records)) for key in ("seconds", "phonemes")
    )
    return {
        "name": run.path.resolve().name,
        "version": __version__,
        "step": step,
        "config": checkpoint.config,
        "config_sections": re.split(r"\n(?=\w)", checkpoint.config.to_yaml()),
        "figures": figures,
        "trained": {"time": duration(seconds), "phonemes": phonemes, "speed": phonemes / seconds if seconds else 0},
        "charts": list(filter(None, _curves(records, figures, step))),
        "box": {"width": charts.WIDTH, "height": charts.HEIGHT, "left": charts.LEFT, "right": charts.RIGHT},
        "probes": read_json(run.probes_file)["probes"] if run.probes_file.is_file() else {},
        "corpora": {
            name: _corpus(corpus, model, checkpoint.maps, max(2, _SENTENCES // len(mixture.paths)))
            for name, corpus in mixture.originals.items()
        },
    }


def _corpus(corpus: Corpus, model: PLBert, maps: Maps, sentences: int) -> dict[str, Any]:
    return {
        "manifest": corpus.manifest,
        "g2p": corpus.text.description,
        "maps": corpus.maps,
        "sentences": list(_sentences(model, maps, corpus, sentences)),
        "symbols": _symbol_bars(corpus),
        "lengths": _length_bars(corpus),
    }


def _curves(
    records: list[dict[str, Any]], figures: dict[str, Any] | None, last: int
) -> Iterator[dict[str, Any] | None]:
    resumes = [record["step"] - 1 for record in records if record.get("resumed")]
    validations = {record["step"]: record["eval"] for record in records if "eval" in record}
    validations |= {figures["step"]: figures} if figures else {}

    def training(name: str) -> list[Point]:
        return [(record["step"], record.get(name)) for record in records]

    def of(found: dict[str, Any], language: str | None) -> dict[str, Any]:
        return found["languages"][language] if language else found

    def held_out(name: str, language: str | None = None) -> list[Point]:
        return [(step, of(found, language)[name]) for step, found in sorted(validations.items())]

    def level(name: str, language: str | None = None) -> list[Point]:
        return [(step, of(figures, language)["baselines"][name]) for step in (0, last)] if figures else []

    for name in ("word_loss", "phoneme_loss"):
        lines = [Line("training", "faint", training(name)), Line("held out", "main", held_out(name))]
        title = name.replace("_", " ").capitalize()
        yield charts.line_chart(
            title, [*lines, Line("frequency", "level", level(name))], last, resumes, from_zero=False
        )
    for language in (figures or {}).get("languages", [None]):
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
    yield charts.line_chart("Teacher loss", [Line("training", "faint", training("teacher_loss"))], last, resumes)
    yield charts.line_chart(
        "Phonemes a second", [Line("training", "faint", training("phonemes_per_second"))], last, resumes
    )


def _sentences(model: PLBert, maps: Maps, corpus: Corpus, count: int) -> Iterator[list[dict[str, Any]]]:
    """Held-out sentences, chosen by their length and place alone, each with its middle word masked."""
    block = corpus.validation.block(0)
    rows = list(zip(corpus.validation.utterances([0]), np.split(block.classes, block.word_offsets[1:-1]), strict=True))
    rows = [(row, classes) for row, classes in rows if 5 <= len(row.words) <= 14] or rows
    for row, classes in rows[:: max(1, len(rows) // count)][:count]:
        masked = len(row.words) // 2
        heard = hear(model, maps, row, [masked]).argmax(-1).tolist()
        yield [
            {
                "text": word,
                "phonemes": row.phonemes[row.starts[index] : row.ends[index]],
                "heard": maps.tokens.words[heard[index]],
                "right": maps.tokens.words[heard[index]] == corpus.maps.tokens.words[classes[index]],
                "masked": index == masked,
            }
            for index, word in enumerate(row.words)
        ]


def _symbol_bars(corpus: Corpus) -> list[dict[str, Any]]:
    counts, symbols = corpus.frequencies()[0], corpus.maps.symbols.symbols
    used = [index for index in np.argsort(-counts, kind="stable") if counts[index]]
    return charts.bars([visible(symbols[index]) for index in used], counts[used].tolist())


def _length_bars(corpus: Corpus) -> list[dict[str, Any]]:
    lengths = np.concatenate([np.diff(block.offsets) for block in corpus.train.sample(64)])
    counts = np.bincount(lengths // _LENGTH_STEP, minlength=MAX_POSITIONS // _LENGTH_STEP)
    return charts.bars([str(index * _LENGTH_STEP) for index in range(len(counts))], counts.tolist())
