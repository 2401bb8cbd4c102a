"""A voice's folder, and the one rule that chooses among several."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from plbert.config import MAX_SYMBOLS
from plbert.core.console import tell, warn
from plbert.core.errors import InputError, MismatchError, PlbertError, quoted
from plbert.core.files import PathLike, visible_entries
from plbert.maps import SymbolTable
from plbert.runs.folders import EXPORT_RECORD, KOKORO, KOKORO_ONNX, RUNTIMES, SHERPA_ONNX, STYLE_FOLDER, Export
from plbert.runtime.kokoro import STYLE_SIZE
from plbert.runtime.styles import Styles, read_style
from plbert.text.spec import TextSpec, load_specs

VOICES_FOLDER = Path("voices")
KOKORO_WEIGHTS, GRAPH = "kokoro.pth", "model.onnx"
STYLE_FILES = {KOKORO_ONNX: "voices.npz", SHERPA_ONNX: "voices.bin"}


@dataclass(frozen=True)
class VoiceFolder(Export):
    """What `adapt` wrote, or `export` for Kokoro, kokoro-onnx or sherpa-onnx."""

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def is_shipped(self) -> bool:
        return self.record.to in RUNTIMES

    @cached_property
    def symbols(self) -> SymbolTable:
        return SymbolTable.load(self.path / "symbols.json")

    @cached_property
    def pipelines(self) -> dict[str, TextSpec]:
        return load_specs(self.path)

    @cached_property
    def styles(self) -> Styles:
        names = self.record.styles
        if not self.is_shipped:
            return {name: read_style(self.checked(f"{STYLE_FOLDER}/{name}.pt")) for name in names}
        file = self.checked(STYLE_FILES[self.record.to])
        if self.record.to == KOKORO_ONNX:
            with np.load(file) as saved:
                return {name: saved[name][:, 0] for name in saved.files}
        shifted = np.fromfile(file, "f4").reshape(-1, MAX_SYMBOLS, STYLE_SIZE)  # by one row, as sherpa-onnx reads them
        return dict(zip(names or ["stock"], np.concatenate([shifted[:, 1:], shifted[:, -1:]], axis=1), strict=True))

    def checked(self, name: str = "") -> Path:
        """The path of the folder or of a file, once the maps and that file are found to match the record."""
        problems = self.problems([name] if name else [])
        if problems:
            raise MismatchError([f"{self.path} is damaged: {problems[0]}."], "Restore its files, or make it again.")
        return self.path / name


def open_voice_folder(path: PathLike) -> VoiceFolder:
    if not Path(path).exists():
        raise InputError(f"{path} does not exist.")
    folder = VoiceFolder(Path(path))
    if not _is_voice(folder):
        raise InputError(f"{path} is not a voice of Kokoro's. Make one: plbert export --run {quoted(path)} --to kokoro")
    return folder


def voices_here() -> list[VoiceFolder]:
    """Those under `voices/`, the default first: adapted ones, then unshipped ones, then the newest."""
    voices = []
    for folder in map(VoiceFolder, visible_entries(VOICES_FOLDER)):
        try:
            voices += [folder] if _is_voice(folder) else []
        except PlbertError as error:
            warn(f"{folder.path} is passed over: {error}")

    def rank(voice: VoiceFolder) -> tuple[bool, bool, float]:
        return voice.record.tuned, not voice.is_shipped, (voice.path / "symbols.json").stat().st_mtime

    return sorted(voices, key=rank, reverse=True)


def choose_voice(run: PathLike | None) -> VoiceFolder:
    """The voice `run`, or else the default one, which it names."""
    if run:
        return open_voice_folder(run)
    voices = voices_here()
    if not voices:
        raise InputError(
            f"There is no Kokoro voice under {VOICES_FOLDER}/. `plbert adapt` or `plbert export` makes one, and --run "
            "names another. A StyleTTS2 voice speaks through StyleTTS2 itself, as docs/styletts2.md shows."
        )
    kind = "adapted voice" if voices[0].record.tuned else "voice"
    tell(f"Using {voices[0].path}" + (f", the newest {kind}. --run names another." if voices[1:] else "."))
    return voices[0]


def _is_voice(folder: VoiceFolder) -> bool:
    has_files = all((folder.path / name).is_file() for name in (EXPORT_RECORD, "symbols.json"))
    return has_files and folder.record.to in (KOKORO, *RUNTIMES)
