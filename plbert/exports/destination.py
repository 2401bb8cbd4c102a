"""The folder that an export goes into. Only what an earlier export wrote there, unchanged, is ever replaced."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

from plbert.atomic import finish_killed_write, is_vacant
from plbert.console import warn
from plbert.errors import InputError, PlbertError
from plbert.files import checksum
from plbert.formats.foreign import read_foreign
from plbert.formats.original import STEP_FILE
from plbert.runs.folders import EXPORT_RECORD, Export
from plbert.runs.locate import locate

_CARD, _SPARE_CARD = "README.md", "README.plbert.md"


class Destination:
    def __init__(self, out: Path, to: str, inputs: Sequence[Path] = ()) -> None:
        self._out = out
        self.replaceable: set[str] = set()
        self.checksums: dict[str, str] = {}
        self._tts_checkpoints: dict[str, str] = {}
        finish_killed_write(out.resolve())
        if is_vacant(out):
            return
        if out.is_file() or not isinstance(earlier := locate(out), Export):
            raise InputError(f"{out} already holds something that is not an export of plbert. Choose another --out.")
        record = earlier.record
        if record.to != to:
            raise InputError(f"{out} holds an export for {record.to}. Give --to {record.to}, or choose another --out.")
        patched = record.tts_checkpoints or {
            n: record.encoder_sha256 for n in record.files if n.endswith("_plbert.pth")
        }
        self._tts_checkpoints = {name: sha256 for name, sha256 in patched.items() if (out / name).exists()}
        self.checksums = record.checksums

        def is_changed(name: str) -> bool:
            if not (out / name).is_file():
                return False
            if name in record.checksums:
                return checksum(out / name) != record.checksums[name]
            if name.endswith((".pth", ".t7")):  # exports up to 0.2.0 have no checksums of their weights' files
                return not _holds(out / name, patched.get(name, record.encoder_sha256))
            return name.endswith(".md")

        read = {path.resolve().name for path in inputs if path.resolve().parent == out.resolve()}
        self.replaceable = {EXPORT_RECORD} | {name for name in (*record.files, *patched) if not is_changed(name)} - read
        for entry in out.glob("step_*"):
            if entry.name not in self.replaceable and entry.is_file():
                effect = (
                    "could be loaded instead of the export" if STEP_FILE.fullmatch(entry.name) else "upsets the loader"
                )
                raise InputError(f"{entry} is not from plbert and {effect}. Move it away, or choose another --out.")

    def make_room(self, draft: Path, encoder_sha256: str) -> dict[str, str]:
        """Sees that the draft overwrites nothing of the user's. Returns the earlier TTS checkpoints that stay."""
        if (draft / _CARD).exists() and self._is_theirs(_CARD):
            (draft / _CARD).rename(draft / _SPARE_CARD)
            warn(f"{self._out / _CARD} stays as it is, and the new model card is {_SPARE_CARD}.")
        for entry in draft.iterdir():
            is_same = entry.is_file() and (old := self._out / entry.name).is_file() and filecmp.cmp(entry, old, False)
            if self._is_theirs(entry.name) and not is_same:
                raise InputError(
                    f"The export would overwrite {self._out / entry.name}. Move it, or choose another --out."
                )
        # A config may point at one, so it stays even when this export makes none.
        kept = {name: sha256 for name, sha256 in self._tts_checkpoints.items() if not (draft / name).exists()}
        for name in (name for name, sha256 in kept.items() if sha256 != encoder_sha256):
            warn(
                f"{self._out / name} STILL HOLDS AN EARLIER ENCODER, and a fine-tune that starts from it will use that "
                "one. Export again with --tts-checkpoint to renew it."
            )
        return kept

    def _is_theirs(self, name: str) -> bool:
        return name not in self.replaceable and ((self._out / name).exists() or (self._out / name).is_symlink())


def _holds(file: Path, encoder_sha256: str) -> bool:
    try:
        return read_foreign(file).sha256 == encoder_sha256
    except PlbertError:
        return False
