"""Kills a real training run again and again, and checks that it ends exactly where an unbroken one does.

python tools/chaos.py --kills 100 --processes 1 2
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

import plbert
from plbert.api.demo import SAMPLE
from plbert.runs.metrics import read_metrics

_SIGNALS = [signal.SIGKILL] * 6 + [signal.SIGTERM, signal.SIGINT]
_STEPS_A_KILL = 8


def command(data: Path, run: Path, steps: int, processes: int) -> list[str]:
    # A checkpoint at every other step keeps a save under way much of the time.
    flags = f"--config tiny --steps {steps} --devices {processes} --set checkpoint.every=2 --set validation.every=25"
    return [sys.executable, "-m", "plbert", "train", "--json", "--data", str(data), "--run", str(run), *flags.split()]


def finish(arguments: list[str]) -> str:
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"The run failed with status {done.returncode}:\n{done.stderr}")
    return str(json.loads(done.stdout)["weights_sha256"])


def kill_once(arguments: list[str], run: Path, chance: random.Random) -> str | None:
    """Starts the run and stops it at a random moment. Says how, or returns None if it finished first."""
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stderr
        starting, printed = chance.random() < 0.1, ""
        while not starting and (line := process.stderr.readline()):
            printed += line
            if line.startswith("step "):
                break
        time.sleep(chance.uniform(0, 4 if starting else 0.25))
        if process.poll() is not None:
            if process.returncode:
                sys.exit(f"The run failed by itself:\n{printed}{process.stderr.read()}")
            return None
        launcher, number = psutil.Process(process.pid), chance.choice(_SIGNALS)
        family = [launcher, *launcher.children()]
        victim = chance.choice(family) if number == signal.SIGKILL and not starting else launcher
        victim.send_signal(number)
        process.communicate(timeout=120)  # ends only when every process has let go of the pipe
    if starting:
        return f"{number.name} while starting"
    saving = any((run / "checkpoints").glob(".step_*"))
    return f"{number.name}{'' if victim is launcher else ' of one rank'}{' in a save' if saving else ''}"


def survives(data: Path, folder: Path, processes: int, kills: int, chance: random.Random) -> bool:
    steps, how, same = kills * _STEPS_A_KILL + 40, Counter[str](), True
    expected = finish(command(data, folder / "unbroken", steps, processes))
    while how.total() < kills:  # a run that finishes too early is followed by another
        run = folder / f"broken-{how.total()}"
        arguments = command(data, run, steps, processes)
        while how.total() < kills and (way := kill_once(arguments, run, chance)):
            how[way] += 1
        same &= finish(arguments) == expected
        same &= [record.step for record in read_metrics(run / "metrics.jsonl")] == list(range(1, steps + 1))
    verdict = "same weights, each step logged once" if same else "DIFFERENT FROM THE UNBROKEN RUN"
    print(f"{processes} process(es), {steps} steps, {kills} kills: {verdict} ({expected[:12]})")
    print("\n".join(f"  {count:>4}  {way}" for way, count in how.most_common()), flush=True)
    return same


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--processes", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--data", type=Path, help="a corpus; default: the demo's")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    # A shell's background jobs ignore SIGINT, and the runs would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as scratch:
        data = options.data or Path(plbert.build_map("tr", SAMPLE, Path(scratch, "data"), voice="none")["out"])
        chance = random.Random(options.seed)
        results = [survives(data, Path(scratch, str(n)), n, options.kills, chance) for n in options.processes]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
