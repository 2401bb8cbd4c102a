import signal
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from plbert.cli.common import Data, Json, print_result
from plbert.cli.tables import describe_results
from plbert.core.errors import quoted


def command(
    data: Data = None,
    run: Annotated[Path | None, Option(metavar="DIR", help="Default: runs/<the corpus's name>.")] = None,
    config: Annotated[
        str | None, Option(metavar="NAME|FILE", help="tiny, small, base or a YAML file. Default: fits the hardware.")
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="The run's length. Default: suits the corpus.")] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="Or as many steps as fit into this time.")] = None,
    stop_at: Annotated[int | None, Option(metavar="N", help="Save and leave early; the schedule stays.")] = None,
    seed: Annotated[int | None, Option(metavar="N")] = None,
    init_from: Annotated[
        str | None, Option(metavar="PATH", help="Start from a run, an export, a PLBERT_dir, an ALBERT or a voice.")
    ] = None,
    keep_old: Annotated[
        float | None, Option(metavar="SHARE", help="Keep the corpora of --init-from in the mix, such as 0.3 of it.")
    ] = None,
    teacher: Annotated[
        str | None,
        Option(
            metavar="auto|none|NAME",
            help="The encoder to learn from. Default: that of the corpus's voice.",
        ),
    ] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a config key; repeatable.")
    ] = None,
    devices: Annotated[int | None, Option(metavar="N", help="Default: all GPUs. On a CPU: processes.")] = None,
    as_json: Json = False,
) -> None:
    """Pretrain; run it again and it carries on."""
    from plbert.config import parse_assignments

    settings = parse_assignments(assignments or [])
    from plbert.api.train import train

    result = train(
        data,
        run,
        config,
        steps=steps,
        minutes=minutes,
        stop_at=stop_at,
        seed=seed,
        init_from=init_from,
        keep_old=keep_old,
        teacher=teacher,
        settings=settings,
        devices=devices,
    )
    print_result(result, as_json, _describe(result))
    if result["interrupted"]:
        raise Exit(128 + signal.Signals[result["interrupted"]])


def _describe(result: dict[str, Any]) -> list[str]:
    run, step = result["run"], result["step"]
    advice = {key: result[key] for key in ("fault", "next_step") if result["finished"]}
    shown = result["eval"] and result["eval"] | advice
    lines = describe_results([shown]) if shown and not result["interrupted"] else []
    if result["skipped_steps"]:
        lines.append(f"{result['skipped_steps']} step(s) were skipped for non-finite losses or gradients.")
    if not result["finished"]:
        return [
            *lines,
            f"Saved {run} at step {step:,} of {result['steps']:,}. `plbert train --run {quoted(run)}` carries on.",
        ]
    already = "already " if result["resumed_from"] == step else ""
    return [f"{run} is {already}finished, at step {step:,}. A larger --steps extends it.", "", *lines]
