"""Pretrain a phoneme-level BERT for any language and hand it to StyleTTS2.

Each job is imported on first use, so that building a corpus never loads torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plbert.corpus.build import build_map
    from plbert.interop.encoder import load
    from plbert.interop.evaluate import evaluate, predict
    from plbert.interop.export import export
    from plbert.interop.importing import import_original
    from plbert.interop.verify import verify
    from plbert.report import train, write_report
    from plbert.training.teaching import teach

__version__ = "0.1.0"
__all__ = [
    "build_map",
    "evaluate",
    "export",
    "import_original",
    "load",
    "predict",
    "teach",
    "train",
    "verify",
    "write_report",
]

_HOMES = {
    "build_map": "corpus.build",
    "evaluate": "interop.evaluate",
    "export": "interop.export",
    "load": "interop.encoder",
    "import_original": "interop.importing",
    "predict": "interop.evaluate",
    "teach": "training.teaching",
    "train": "report",
    "write_report": "report",
    "verify": "interop.verify",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plbert' has no attribute {name!r}")
    return getattr(import_module(f"plbert.{_HOMES[name]}"), name)
