"""Evaluation results as text."""

from collections.abc import Sequence
from typing import Any

from plbert.core.console import format_metric
from plbert.runs.results import SPEECH_METRICS

Result = dict[str, Any]
Table = list[list[str]]


def describe_results(results: Sequence[Result], breakdowns: bool = False) -> list[str]:
    scored, several = [result for result in results if "baselines" in result], len(results) > 1
    tables = [_held_out(scored, several)] if scored else []
    tables += [_languages(result, several) for result in scored if "languages" in result]
    if breakdowns and scored and not several:
        tables += [_breakdown(scored[0], f"by_{key}", f"By {key}") for key in ("position", "length")]
    if results[0].get("probes"):
        tables.append(_probes(results, several))
    tables += [_speech(results[0], name, several) for name in results[0].get("speech", ())]
    lines = [line for table in tables for line in [*aligned(table), ""]]
    for result in scored:
        name = f" on {result['run']}" if several else ""
        shares = result.get("read_back")
        if shares:
            listed = "  ".join(f"{symbols} {read_back['share']:.1%}" for symbols, read_back in shares.items())
            lines.append(f"Symbols that a linear probe recovers{name}: {listed}")
        advice = "" if result.get("next_step") else f" {result['advice']}"
        lines.append(f"Verdict{name}: {result['verdict']}. {result['evidence']}{advice}")
        if result.get("fault"):
            lines.append(result["fault"])
    if scored and not several and scored[0].get("next_step"):
        lines.append(f"Next: {scored[0]['next_step']}")
    return lines


def _held_out(results: Sequence[Result], several: bool) -> Table:
    """Runs on one corpus share their baselines; otherwise each brings its own."""
    shared = all(result["baselines"] == results[0]["baselines"] for result in results)
    names = [name for name in results[0]["baselines"] if name in results[0]]
    table = [["Held out, with 95% intervals"], *([name.replace("_", " ")] for name in names)]
    for result in results:
        table[0].append(f"{result['run'] if several else 'model'}, step {result['step']:,}")
        for row, name in zip(table[1:], names, strict=True):
            row.append(format_metric(name, result[name], result["intervals"][name]))
        if not shared or result is results[-1]:
            table[0] += ["frequency", "lookup"]
            for row, name in zip(table[1:], names, strict=True):
                row += [format_metric(name, result["baselines"].get(key)) for key in (name, f"{name}_lookup")]
    return table


def _breakdown(result: Result, key: str, title: str) -> Table:
    return _parts(title, {f"{part['from']}–{part['to']}": part for part in result[key]}, "phonemes", "{:,}")


def _languages(result: Result, several: bool) -> Table:
    return _parts(result["run"] if several else "By language", result["languages"], "verdict", "{}")


def _parts(title: str, parts: dict[str, Result], extra: str, form: str) -> Table:
    names = ["phoneme_loss", "word_loss", "masked_phoneme_accuracy", "word_accuracy", "masked_word_accuracy"]
    table = [[f"{title} (frequency)", extra, *(name.replace("_", " ").replace("accuracy", "acc.") for name in names)]]
    for label, part in parts.items():
        cells = [
            f"{format_metric(name, part[name])} ({format_metric(name, part['baselines'][name])})" for name in names
        ]
        table.append([label, form.format(part[extra]), *cells])
    return table


def _probes(results: Sequence[Result], several: bool) -> Table:
    header = [cell for result in results for cell in (result["run"] if several else "model", "untrained")]
    table = [["Probe accuracy", *header, "majority per word"]]
    for name, first in results[0]["probes"].items():
        row = [name.replace("_", " ") + (" (balanced)" if first["balanced"] else "")]
        for probe in (result["probes"][name] for result in results):
            row.append(format_metric(name, probe["accuracy"], probe["intervals"]["accuracy"]))
            row.append(format_metric(name, probe["untrained"]))
        table.append([*row, format_metric(name, first["majority"])])
    return table


def _speech(result: Result, folder: str, several: bool) -> Table:
    """The first encoder's row, and then each baseline's and each other run's, with the first one's lead over it."""
    probe, label = result["speech"][folder], result["run"] if several else "model"
    metrics = {name: metric for name, metric in SPEECH_METRICS.items() if name in probe["scores"]}
    titles = [cell for metric in metrics.values() for cell in (metric.title, f"{label} minus it")]
    table = [[f"Real speech: {folder}, with 95% intervals", *titles]]
    for name, scores in ({label: probe["scores"]} | probe["baselines"]).items():
        table.append([name])
        for key, metric in metrics.items():
            table[-1].append(f"{scores[key]['value']:{metric.form}}")
            gap = probe["differences"].get(name, {}).get(key)
            form = f"{{:+{metric.form}}}"
            table[-1].append(f"{form} ({form} to {form})".format(gap["value"], *gap["interval"]) if gap else "")
    return table


def aligned(table: Table) -> list[str]:
    first, *widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join([title.ljust(first), *map(str.rjust, cells, widths)]) for title, *cells in table]
