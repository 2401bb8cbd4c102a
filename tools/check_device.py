"""Proves a device in under eight minutes: python tools/check_device.py [--data data/tr] [--out device.json]

It needs no network, espeak-ng or `datasets`. Without --data it makes a corpus of invented words, on which the sweep of
rates says little. Each part runs in a process of its own, so one that fails or hangs doesn't stop the rest.
On a CPU the sizes are `tiny`'s, which checks this tool and says nothing about `base`.
"""

import argparse
import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import nn

import plbert
from plbert.config import Config, preset, validated
from plbert.corpus.store import Corpus
from plbert.model.devices import default_device, unusable_gpu
from plbert.original.albert import albert_settings
from plbert.runs.metrics import read_metrics
from plbert.training.distributed.devices import Devices

Findings = dict[str, Any]
_ON_GPU = default_device().type == "cuda"
_RESUME_TOLERANCE = 0.05


def config_with(**settings: object) -> Config:
    values = preset("base" if _ON_GPU else "tiny") | {"hardware.compile": False}
    return validated(Config, values | {key.replace("__", "."): value for key, value in settings.items()}, "The check")


def save_teacher(path: Path) -> Path:
    """An untrained voice encoder, which costs a step what a trained one does."""
    from transformers import AlbertConfig, AlbertModel

    shape = config_with().model
    parts = {
        "bert": AlbertModel(AlbertConfig(**albert_settings(shape, 178))),
        "bert_encoder": nn.Linear(shape.hidden, 8),
    }
    torch.save({name: part.state_dict() for name, part in parts.items()}, path)
    return path


def cuda_tests(data: Path) -> Findings:
    if not _ON_GPU:
        return {"skipped": "no GPU"}
    tests = Path(__file__).parent.parent / "tests/training/test_cuda.py"
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", tests], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError((done.stdout + done.stderr)[-1500:])
    return {"result": done.stdout.strip().splitlines()[-1]}


def resume(precision: str, data: Path) -> Findings:
    steps, settings = 60 if _ON_GPU else 4, {"hardware.precision": precision, "hardware.compile": False}
    with tempfile.TemporaryDirectory() as folder:
        teacher = str(save_teacher(Path(folder, "voice.pth")))
        train = partial(plbert.train, data, config="tiny", steps=steps, settings=settings, devices=1, teacher=teacher)
        train(f"{folder}/whole")
        train(f"{folder}/stopped", stop_at=steps // 2)
        resumed = train(f"{folder}/stopped")
        losses = [
            [r.losses["word"] for r in read_metrics(Path(folder, run, "metrics.jsonl"))] for run in ("whole", "stopped")
        ]
    if not (gap := float(np.nanmax(np.abs(np.diff(np.array(losses, float), axis=0))))) < _RESUME_TOLERANCE:
        raise RuntimeError(f"the resumed run's word loss is off by up to {gap:.3f}")
    return {"largest loss difference": round(gap, 5), "skipped steps": resumed["skipped_steps"]}


def speed(compiled: bool, data: Path) -> Findings:
    from bench_train import MATMUL, ORIGINAL, OURS, make_step, rate

    config = config_with(optimizer__growth=0, hardware__compile=compiled)
    steps = {recipe: make_step(recipe, str(data), config) for recipe in (OURS, MATMUL, ORIGINAL)}
    rounds = [{recipe: rate(step) for recipe, step in steps.items()} for _ in range(12 if _ON_GPU else 3)]
    rounds = rounds[len(rounds) // 3 :]  # the first ones fill caches
    return {
        "phonemes/s": round(median(each[OURS].phonemes for each in rounds)),
        "times the original": round(median(each[OURS].phonemes / each[ORIGINAL].phonemes for each in rounds), 2),
        "share of the matmul rate": round(median(each[OURS].flops / each[MATMUL].flops for each in rounds), 3),
    }


def with_teacher(data: Path) -> Findings:
    """The shipped recipe's speed, and the share of its time that the device waits for batches."""
    from trial import fresh_step, synchronize

    with tempfile.TemporaryDirectory() as folder:
        teacher = str(save_teacher(Path(folder, "voice.pth")))
        step, loader = fresh_step(Corpus(data), config_with(steps=150 if _ON_GPU else 20, voice__model=teacher))
        working = started = phonemes = 0.0
        for number, batch in loader.prefetched(range(1, step.config.steps + 1), Devices()):
            began = time.perf_counter()
            started = started or began
            phonemes += step(number, batch).phonemes
            synchronize()
            working += (ended := time.perf_counter()) - began
    seconds = ended - started
    return {"phonemes/s": round(phonemes / seconds), "share spent waiting for batches": round(1 - working / seconds, 4)}


def sweep(data: Path) -> Findings:
    from trial import train_ours

    rates, found = config_with().optimizer, {}
    for factor in (0.5, 1, 2, 4):
        scaled = {"optimizer__matrix_lr": factor * rates.matrix_lr, "optimizer__lr": factor * rates.lr}
        point = train_ours(Corpus(data), config_with(steps=150 if _ON_GPU else 5, **scaled))
        found[f"rates × {factor:g}"] = f"{point.phoneme_loss:.3f} and {point.word_loss:.3f}"
    return found


# Each with its limit in seconds.
PARTS: dict[str, tuple[Callable[[Path], Findings], int]] = {
    "CUDA tests": (cuda_tests, 100),
    "resume in bf16": (partial(resume, "bf16"), 35),
    "resume in fp16": (partial(resume, "fp16"), 35),
    "step, eager": (partial(speed, False), 50),
    "step, compiled": (partial(speed, True), 125),
    "steps with a teacher": (with_teacher, 45),
    "phoneme and word loss": (sweep, 70),
}


def invented_corpus(folder: Path) -> Path:
    """Words of Zipf's law, each of which often follows from the one before."""
    random = np.random.default_rng(0)
    syllables = [onset + vowel for onset in "ptkbdmnslr" for vowel in "aeiou"]
    words = ["".join(random.choice(syllables, random.integers(1, 5))) for _ in range(8000)]
    picks = random.zipf(1.2, (30_000 if _ON_GPU else 2000, 24)) % len(words)
    picks[:, 1::2] = np.where(random.random(picks[:, 1::2].shape) < 0.5, picks[:, ::2] * 7 % len(words), picks[:, 1::2])
    lines = (" ".join(words[pick] for pick in row[: random.integers(5, 25)]) + " ." for row in picks)
    (text := folder / "invented.txt").write_text("\n".join(lines), encoding="utf-8")
    return Path(plbert.build_map("und", text, folder / "corpus", g2p="none", voice="none")["out"])


def attempt(name: str, data: Path, reply: Path) -> Findings:
    command = [sys.executable, __file__, f"--part={name}", f"--data={data}", f"--out={reply}"]
    return finished(command, PARTS[name][1], reply)


def finished(command: list[str], limit: float, reply: Path) -> Findings:
    """What the command wrote to `reply`, or its error. At the limit it is killed, with all its children."""
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True) as part:
        try:
            error = part.communicate(timeout=limit)[1].decode(errors="replace").strip()[-2000:]
            found = (
                {"error": error or f"status {part.returncode}"} if part.returncode else json.loads(reply.read_bytes())
            )
        except subprocess.TimeoutExpired:
            found = {"error": f"stopped after {limit} s"}
        finally:
            with suppress(ProcessLookupError):
                os.killpg(part.pid, signal.SIGKILL)
    return found | {"seconds": round(time.monotonic() - started)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("device.json"))
    parser.add_argument("--part", choices=PARTS, help="Only this one, in this process.")
    options = parser.parse_args()
    if options.part:
        options.out.write_text(json.dumps(PARTS[options.part][0](options.data)), encoding="utf-8")
        return
    device = torch.cuda.get_device_name() if _ON_GPU else f"{default_device().type}, {platform.machine()}"
    versions = {"plbert": plbert.__version__, "python": platform.python_version(), "torch": torch.__version__}
    report = {"machine": {"device": device, **versions} | ({"error": problem} if (problem := unusable_gpu()) else {})}
    print("| part | result |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        data = options.data or invented_corpus(Path(folder))
        for name in ("machine", *PARTS):
            report[name] = report.get(name) or attempt(name, data, Path(folder, "reply.json"))
            cells = (f"{key}: {str(value).splitlines()[-1].replace('|', '/')}" for key, value in report[name].items())
            print(f"| {name} | {'; '.join(cells)} |", flush=True)
            options.out.write_text(json.dumps(report, indent=1, ensure_ascii=False), encoding="utf-8")
    sys.exit(any("error" in found for found in report.values()))


if __name__ == "__main__":
    main()
