"""Models on the Hugging Face Hub."""

import re
from functools import partial
from pathlib import Path

from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.core.files import PathLike

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
DEFAULT_WHISPER = "openai/whisper-small"
KOKORO_GRAPH = "onnx-community/Kokoro-82M-v1.0-ONNX"
# plbert finds Kokoro's weights by the names of the graph's nodes, which another revision may change.
_REVISIONS = {KOKORO_GRAPH: "1939ad2a8e416c0acfeecc08a694d14ef25f2231"}
_LICENCES = dict.fromkeys((MULTILINGUAL_BERT, KOKORO_GRAPH, "kokoro"), "apache-2.0") | {"styletts2": None}
# A repository may hold its weights in several forms. Only the first of these that it has is downloaded.
_WEIGHTS = ("model.safetensors", "step_*.t7", "kokoro*.pth", "pytorch_model.bin", "onnx/model.onnx")


def fetch(source: PathLike) -> Path:
    """A path as it is, or a model's name on the Hub as the folder that it was downloaded to."""
    name = str(source)
    if Path(name).exists():
        return Path(name)
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) or ("/" in name and Path(name).parent.is_dir()):
        raise InputError(f"{name} does not exist.")
    for weights in _WEIGHTS:
        folder = download(name, ["*.json", "config.yml", weights])
        if any(folder.glob(weights)):
            break
    return folder


def download(repository: str, patterns: list[str], megabytes: int = 0) -> Path:
    """The repository's folder in the Hub's cache, with the files that match. What is there already needs no network."""
    from huggingface_hub import snapshot_download

    snapshot = partial(snapshot_download, repository, revision=_REVISIONS.get(repository), allow_patterns=patterns)
    try:
        cached = Path(snapshot(local_files_only=True))
        if any(cached.glob(patterns[-1])):
            return cached
    except (OSError, ValueError):
        pass
    if megabytes:
        tell(f"Downloading {repository}: {megabytes} MB, once.")
    try:
        return Path(snapshot(etag_timeout=10))
    except Exception as error:
        raise InputError(
            f"{repository} is not a folder here, nor a model that the Hub gives us ({type(error).__name__})."
        ) from error


def licence_of(name: str) -> str | None:
    """As the model's card states it, if it has one that can be read."""
    from huggingface_hub import ModelCard

    if name in _LICENCES:
        return _LICENCES[name]
    try:
        # Given a name, ModelCard would retry for half a minute on a machine that is offline.
        folder = Path(name) if Path(name).exists() else download(name, ["README.md"])
        return ModelCard.load(folder / "README.md").data.get("license")
    except Exception:  # the card is missing, malformed, or out of reach
        return None
