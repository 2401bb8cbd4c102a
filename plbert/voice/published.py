"""`--voice`: the pretrained voice that a corpus, and every run on it, is meant for. Nothing here needs torch."""

import pickletools
import zipfile
from pathlib import Path

from plbert.core.errors import InputError, suggest
from plbert.core.files import PathLike
from plbert.runs.folders import KOKORO

STYLETTS2 = "styletts2"
PUBLISHED = (KOKORO, STYLETTS2)


def recorded_voice(voice: PathLike) -> str | None:
    """What a corpus records for `--voice`. None stands for `none`."""
    return None if str(voice).lower() == "none" else recorded_name(str(voice))


def recorded_name(voice: str) -> str:
    """A published voice's name, or a checkpoint's absolute path."""
    if voice.lower() in PUBLISHED:
        return voice.lower()
    if not Path(voice).is_file():
        raise InputError(
            f"--voice takes kokoro, styletts2, none or a checkpoint's file, not {voice!r}.{suggest(voice, PUBLISHED)}"
        )
    return str(Path(voice).resolve())


def kind_of(voice: str) -> str:
    """KOKORO or STYLETTS2, from the names in a checkpoint. Nothing in it is loaded or run."""
    if voice in PUBLISHED:
        return voice
    try:
        with zipfile.ZipFile(voice) as archive:
            pickled = archive.read(next(name for name in archive.namelist() if name.endswith("data.pkl")))
        names = {argument for _, argument, _ in pickletools.genops(pickled) if isinstance(argument, str)}
    except (zipfile.BadZipFile, StopIteration, ValueError):
        names = set()
    if not {"bert", "bert_encoder"} <= names:
        raise InputError(f"{voice} is cut off, or is not a checkpoint of StyleTTS2 or Kokoro.")
    # StyleTTS2 saves its parts under `net`, wrapped in DataParallel, and with the older names of weight norm.
    is_wrapped = "net" in names and any(name.startswith("module.") for name in names)
    return STYLETTS2 if is_wrapped and not any("parametrizations." in name for name in names) else KOKORO
