"""Under torchrun: a run of two processes with three troubles. Each process prints its result."""

import itertools
import json
import os
import time
from datetime import timedelta
from types import SimpleNamespace

from torch.distributed.distributed_c10d import _set_pg_timeout

import plbert
from plbert.runs import verifier
from plbert.training import checkpointer
from plbert.training.distributed.devices import SILENT_PEER, Devices
from plbert.training.model import PretrainingModel

is_second, passes = os.environ["RANK"] == "1", itertools.count()
check, from_first, forward = verifier.check, Devices.from_first, PretrainingModel.forward


def slow_check(*arguments):
    time.sleep(1)
    return check(*arguments)


def impatient_from_first(devices, make):
    """The check of the corpus takes longer than a silent process is waited for."""
    _set_pg_timeout(timedelta(seconds=0.2))
    found = from_first(devices, make)
    _set_pg_timeout(SILENT_PEER)
    return found


def spoiled_forward(*arguments):
    """One step has an infinite gradient in the second process."""
    factor = float("inf") if is_second and next(passes) == 3 else 1
    return {name: loss * factor for name, loss in forward(*arguments).items()}


if is_second:  # its clock is hours ahead, as it would seem if nothing ever reset it
    checkpointer.time = SimpleNamespace(monotonic=itertools.count(step=3600).__next__)

verifier.check, Devices.from_first, PretrainingModel.forward = slow_check, impatient_from_first, spoiled_forward
result = plbert.train(config="tiny", steps=8, settings={"checkpoint.keep": 99})
os.write(1, json.dumps({key: result[key] for key in ("step", "skipped_steps")}).encode() + b"\n")
