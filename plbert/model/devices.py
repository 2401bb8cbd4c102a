"""The device and the precision to compute in."""

import os
import re
import shutil
import subprocess

import torch

_DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}


def default_device() -> torch.device:
    if _cpu_was_asked_for():
        return torch.device("cpu")
    return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu")


def compute_dtype(precision: str, device: torch.device) -> torch.dtype:
    """The dtype to compute in. `auto` picks 16 bits only where the hardware supports them."""
    if precision != "auto":
        return _DTYPES[precision]
    if device.type == "cuda":
        major = torch.cuda.get_device_capability(device)[0]
        return torch.bfloat16 if major >= 8 else torch.float16 if major == 7 else torch.float32
    has_bf16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)  # torch may drop this private function
    native = device.type == "cpu" and has_bf16() and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native else torch.float32


def keep_no_cpu_kernels() -> None:
    """oneDNN keeps kernels for each length of input, so memory grows with every sentence. Call this before using it."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")  # torch's own cache above oneDNN's


def unusable_gpu() -> str | None:
    """Why an NVIDIA GPU that is in this machine can't be used, and what to do. None if that is by choice."""
    if _cpu_was_asked_for() or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    if torch.cuda.is_available():
        built_for = [int(match[1]) for name in torch.cuda.get_arch_list() if (match := re.match(r"sm_(\d+)", name))]
        cards = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
        old = [card for card in cards if 10 * card.major + card.minor < min(built_for, default=0)]
        if not old:
            return None
        cause = f"torch {torch.__version__} has no kernels for the {old[0].name}"
    elif not (cards_here := _nvidia_cards()):
        return None
    elif not torch.version.cuda:
        cause = f"there is a {cards_here[0][0]}, but torch {torch.__version__} is built without CUDA"
    else:
        name, driver = cards_here[0]
        cause = f"there is a {name}, but torch, built for CUDA {torch.version.cuda}, can't use it with driver {driver}"
    return f"{cause}. Delete .venv and run `make setup`, which picks the build for the card and its driver."


def _nvidia_cards() -> list[list[str]]:
    """Each one's name and driver."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return [fields for line in lines if len(fields := line.split(", ")) == 2]


def _cpu_was_asked_for() -> bool:
    return os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("1", "true")
