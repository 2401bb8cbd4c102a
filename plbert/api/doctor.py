"""Tries each thing that plbert needs on this machine."""

import platform
import shutil
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.metadata import version
from typing import Any

from plbert import __version__
from plbert.core.errors import PlbertError
from plbert.text import accentors, espeak

_REQUIRED = ("torch", "transformers", "datasets", "phonemizer", "pyarrow")
_EXTRAS = {"onnxscript": "onnx", "tensorboard": "tensorboard", "wandb": "wandb"}
_EXTRAS |= {"pypinyin": "zh", "pyopenjtalk-plus": "ja", "distributed": "cluster", **accentors.EXTRAS}


def examine() -> dict[str, Any]:
    checks = [_check("plbert", lambda: f"{__version__} on Python {platform.python_version()}")]
    checks += [_check("espeak-ng", _espeak), _check("device", _device)]
    checks += [_check(name, partial(_package, name)) for name in _REQUIRED]
    advice = {name: f"in the checkout: pip install '.[{extra}]'" for name, extra in _EXTRAS.items()}
    for name, how in advice.items():
        check = _check(name, partial(version, name))
        absent = {"status": "optional", "detail": f"not installed; {how}"}
        checks.append(check if check["status"] == "ok" else check | absent)
    checks.append(_check("disk", lambda: f"{shutil.disk_usage('.').free / 1e9:,.0f} GB free here"))
    languages = sorted(espeak.installed()[1]) if checks[1]["status"] == "ok" else []
    return {"ok": all(check["status"] != "missing" for check in checks), "checks": checks, "languages": languages}


def _check(name: str, attempt: Callable[[], str]) -> dict[str, str]:
    try:
        return {"name": name, "status": "ok", "detail": attempt()}
    except Exception as error:
        return {"name": name, "status": "missing", "detail": str(error)}


def _package(name: str) -> str:
    import_module(name)
    return version(name)


def _espeak() -> str:
    release, voices = espeak.installed()
    return f"{release}, {len(voices)} voices; it reads 'merhaba' as {espeak.Espeak('tr')('merhaba')}"


def _device() -> str:
    import torch

    from plbert.model.devices import compute_dtype, default_device, unusable_gpu
    from plbert.training.tuning.trial import try_step

    problem = unusable_gpu()
    if problem:
        raise PlbertError(problem)
    device = default_device()
    on_gpus = device.type == "cuda"
    for tested in [torch.device("cuda", index) for index in range(torch.cuda.device_count())] if on_gpus else [device]:
        try_step(tested, compute_dtype("auto", tested))
    name = f"{device.type}, {torch.get_num_threads()} threads"
    if on_gpus:
        name = f"{torch.cuda.device_count()} × {torch.cuda.get_device_name()}"
    return f"{name}, {str(compute_dtype('auto', device)).removeprefix('torch.')}; a training step works"
