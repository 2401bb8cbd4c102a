"""The one place that knows what earlier releases stored. It upgrades content as it is read, and rewrites no file.

Corpora, maps and pipelines are the same in all formats. A pipeline keeps its phonemes through its `revision`.
"""

from pathlib import Path
from typing import Any

from plbert.config import flat, nested
from plbert.core.files import read_json_with_format

Content = dict[str, Any]
# A run of format 1 may lack these keys, whose defaults have changed since.
_DEFAULTS_OF_FORMAT_1 = {
    "masking.word_rate": 0.15,
    "masking.stray_rate": 0,
    "losses.phoneme": 1,
    "losses.word": 1,
    "losses.symbol": 0,
}


def read_state(path: Path) -> Content:
    """A checkpoint's `state.json`."""
    state, version = read_json_with_format(path)
    if version > 1 or not isinstance(state.get("config"), dict):
        return state
    old = flat(state["config"])
    state["config"] = nested(settings(old, version))
    state["notices"] = []
    if old.get("teacher.model"):
        state["teachers"] = {name: sha256 for name, sha256 in state["teachers"].items() if name == "the voice"}
        state["unused_tensors"] = ["teacher_head."]
        state["check_loss"] = None  # it included that loss
        state["notices"].append(
            f"This run learned from the text model {old['teacher.model']}, and goes on without that loss. "
            "The text branch, which `plbert export` adds, gains more from such a model."
        )
    if old.get("masking.punctuation_rate"):
        state["notices"].append("This run masked punctuation, and goes on without that.")
    return state


def settings(saved: Content, version: int) -> Content:
    """A run's settings, by their dotted keys. Upgrading them twice does no harm."""
    if version > 1:
        return saved
    kept = {key: value for key, value in saved.items() if not key.startswith(("teacher.", "masking.punctuation_rate"))}
    if saved.get("teacher.model") and saved.get("losses.symbol"):
        dimensions = saved.get("teacher.dimensions", 64)
        kept["losses.idle_dimensions"] = min(saved.get("teacher.leading") or dimensions, dimensions)
    return _DEFAULTS_OF_FORMAT_1 | kept


def read_export_record(path: Path) -> Content:
    record, version = read_json_with_format(path)
    if version == 2 and record.get("tuned") and record.get("styles"):
        record["adaptations"] = [{"speakers": record["styles"]}]
    if version > 1:
        return record
    patched = [name for name in record.get("files", ()) if name.endswith("_plbert.pth")]
    record["tts_checkpoints"] = record.get("tts_checkpoints") or dict.fromkeys(patched, record.get("encoder_sha256"))
    return {"checksums": {}} | record
