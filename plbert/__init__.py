"""Pretrain a phoneme-level BERT for any language and hand it to Kokoro or StyleTTS2.

Each job is imported on first use, so that building a corpus never loads torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plbert.api.adapt import adapt
    from plbert.api.align import align
    from plbert.api.audit import audit
    from plbert.api.build_map import build_map
    from plbert.api.evaluate import evaluate
    from plbert.api.export import export
    from plbert.api.import_original import import_original
    from plbert.api.load import load
    from plbert.api.load_voice import load_voice
    from plbert.api.phonemize import phonemize
    from plbert.api.predict import predict
    from plbert.api.say import say
    from plbert.api.serve import serve
    from plbert.api.show import show
    from plbert.api.train import train
    from plbert.api.update import update
    from plbert.api.verify import verify
    from plbert.api.write_report import write_report

__version__ = "0.5.0"
__all__ = [
    "adapt",
    "align",
    "audit",
    "build_map",
    "evaluate",
    "export",
    "import_original",
    "load",
    "load_voice",
    "phonemize",
    "predict",
    "say",
    "serve",
    "show",
    "train",
    "update",
    "verify",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'plbert' has no attribute {name!r}")
    return getattr(import_module(f"plbert.api.{name}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
