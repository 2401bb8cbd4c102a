"""Gets a published voice, once."""

from pathlib import Path

from filelock import FileLock

from plbert.core.console import tell
from plbert.core.files import atomic_write, cache_folder
from plbert.core.hub import KOKORO_GRAPH, download
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.kokoro_graph import GRAPH
from plbert.voice.published import KOKORO, STYLETTS2

_STYLETTS2_REPOSITORY, _STYLETTS2_FILE = "yl4579/StyleTTS2-LibriTTS", "Models/LibriTTS/epochs_2nd_00020.pth"


def checkpoint_of(voice: str | Path) -> Path:
    """The file of `kokoro` or `styletts2`. Any other name is a path."""
    if Path(voice).is_file():
        return Path(voice)
    if str(voice) == STYLETTS2:
        return download(_STYLETTS2_REPOSITORY, ["config.json", _STYLETTS2_FILE], megabytes=771) / _STYLETTS2_FILE
    return _kokoro_checkpoint() if str(voice) in (KOKORO, KOKORO_GRAPH) else Path(voice)


def _kokoro_checkpoint() -> Path:
    file = cache_folder() / KOKORO / "kokoro-v1_0.pth"
    if file.is_file():
        return file
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name("lock")):
        if not file.is_file():
            graph = download(KOKORO_GRAPH, ["config.json", GRAPH], megabytes=326) / GRAPH
            tell(f"Taking Kokoro's weights from its ONNX graph, into {file.parent}.")
            voice = TtsCheckpoint.read(graph)
            voice.synthesiser()  # refuses a graph that lacks a tensor
            with atomic_write(file) as draft:
                voice.write_for_kokoro(draft)
    return file
