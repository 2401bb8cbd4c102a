"""The folder that an export goes into. Only what an earlier export wrote there, unchanged, is ever replaced.

What a fine-tune from the earlier export needs is never lost: its config, lists and clips stay unless new ones are
written, and an export that would change what its checkpoints have learned to read is refused.
"""

import filecmp
from collections.abc import Mapping, Sequence
from pathlib import Path

from plbert.branch.branch import Branch
from plbert.core.atomic import finish_killed_write, is_vacant
from plbert.core.console import warn
from plbert.core.errors import InputError, PlbertError
from plbert.core.files import checksum
from plbert.exports.finetune import FINETUNE_CONFIG
from plbert.exports.training_data import CLIP_FOLDER, LIST_FILES, OOD_FILE
from plbert.model.pretrained import Pretrained
from plbert.original.files import STEP_FILE
from plbert.runs.folders import EXPORT_RECORD, RUNTIMES, Export, ExportRecord
from plbert.runs.locate import locate
from plbert.voice.encoders import read_foreign

CARD, _SPARE_CARD = "README.md", "README.plbert.md"
LOG_FOLDER = "logs"
_FOR_A_FINE_TUNE = {FINETUNE_CONFIG, OOD_FILE, CLIP_FOLDER, *LIST_FILES.values()}
_WAY_OUT = "Choose another --out, or delete that folder if nothing needs it."


class Destination:
    def __init__(self, out: Path, to: str, inputs: Sequence[Path] = (), voice_sha256: str | None = None) -> None:
        self._out = out
        self.earlier: ExportRecord | None = None
        self.replaceable: set[str] = set()
        finish_killed_write(out.resolve())
        if is_vacant(out):
            return
        export = None if out.is_file() else locate(out)
        if not isinstance(export, Export):
            raise InputError(f"{out} already holds something that is not an export of plbert. Choose another --out.")
        record = self.earlier = export.record
        if record.to != to:
            raise InputError(f"{out} holds an export for {record.to}. Give --to {record.to}, or choose another --out.")
        if record.tuned and not (to in RUNTIMES and voice_sha256 == record.voice_sha256):
            raise InputError(f"{out} holds a voice that has learned from recordings, which would be lost. {_WAY_OUT}")
        unchanged = {name for name in (*record.files, *record.tts_checkpoints) if not self._is_changed(name, record)}
        inputs_here = {path.resolve().name for path in inputs if path.resolve().parent == out.resolve()}
        self.replaceable = {EXPORT_RECORD} | (unchanged - inputs_here)
        for entry in out.glob("step_*"):
            if entry.name not in self.replaceable and entry.is_file():
                is_loadable = STEP_FILE.fullmatch(entry.name)
                effect = "could be loaded instead of the export" if is_loadable else "upsets the loader"
                raise InputError(f"{entry} is not from plbert and {effect}. Move it away, or choose another --out.")

    def branch_to_keep(self, pretrained: Pretrained, text_model: str | None) -> Branch | None:
        """The earlier export's text branch. Checkpoints don't hold it, so it is never dropped or exchanged."""
        earlier = self.earlier
        if not earlier or not earlier.text_branch or earlier.to in RUNTIMES:
            return None
        then, now = (
            {name: corpus.fingerprint for name, corpus in side.corpora.items()} for side in (earlier, pretrained)
        )
        if then != now or earlier.fingerprints["symbols"] != pretrained.symbols.fingerprint:
            change = "is for another corpus"
        elif text_model != earlier.text_branch.model:
            change = f"reads with {text_model}" if text_model else "has none"
        else:
            if Export(self._out).damage():
                return None
            return Branch.read(self._out, earlier.text_branch)
        raise InputError(
            f"{self._out} has a text branch with {earlier.text_branch.model}, which any fine-tune from it needs, and "
            f"this export {change}. {_WAY_OUT}"
        )

    def check_fine_tune_survives(
        self, pretrained: Pretrained, fingerprints: Mapping[str, str], has_new_words: bool
    ) -> None:
        """A fine-tune's checkpoints are spoken with the export's shape, symbols, pipeline and text branch."""
        if not self.earlier or not (self._out / LOG_FOLDER).is_dir():
            return
        compared = [name for name in self.earlier.fingerprints if name != "token_map"]
        compared = [name for name in compared if not (has_new_words and name.startswith("pipeline"))]
        is_same = all(fingerprints.get(name) == self.earlier.fingerprints[name] for name in compared)
        is_same &= self.earlier.shape == pretrained.encoder.shape
        if not is_same or bool(self.earlier.text_branch) != bool(pretrained.branch):
            raise InputError(
                f"A fine-tune has begun in {self._out / LOG_FOLDER}, and its checkpoints would not fit this export. "
                "Choose another --out."
            )

    def make_room(self, draft: Path, encoder_sha256: str) -> set[str]:
        """Sees that the draft overwrites nothing of the user's. Returns the names of the earlier files that stay."""
        if (draft / CARD).exists() and self._is_theirs(CARD):
            (draft / CARD).rename(draft / _SPARE_CARD)
            warn(f"{self._out / CARD} stays as it is, and the new model card is {_SPARE_CARD}.")
        for entry in draft.iterdir():
            old = self._out / entry.name
            if not self._is_theirs(entry.name):
                continue
            if not (entry.is_file() and old.is_file() and filecmp.cmp(entry, old, shallow=False)):
                raise InputError(f"The export would overwrite {old}. Move it, or choose another --out.")
        if not self.earlier:
            return set()
        # A config may point at a patched checkpoint, so that stays too, even when this export makes none.
        needed = (_FOR_A_FINE_TUNE & set(self.earlier.files)) | self.earlier.tts_checkpoints.keys()
        kept = {name for name in needed if (self._out / name).exists() and not (draft / name).exists()}
        for name in kept:
            if self.earlier.tts_checkpoints.get(name, encoder_sha256) != encoder_sha256:
                warn(
                    f"{self._out / name} STILL HOLDS AN EARLIER ENCODER, and a fine-tune that starts from it will use "
                    "that one. Export again with --tts-checkpoint to renew it."
                )
        return kept

    def _is_changed(self, name: str, record: ExportRecord) -> bool:
        path = self._out / name
        if path.is_dir():
            files = (file.relative_to(self._out).as_posix() for file in path.rglob("*") if file.is_file())
            return any(file not in record.checksums or self._is_changed(file, record) for file in files)
        if not path.is_file():
            return False
        if name in record.checksums:
            return checksum(path) != record.checksums[name]
        if name.endswith((".pth", ".t7")):  # without a checksum, weights are known by their encoder
            return not _holds(path, record.tts_checkpoints.get(name, record.encoder_sha256))
        return name.endswith(".md")

    def _is_theirs(self, name: str) -> bool:
        return name not in self.replaceable and ((self._out / name).exists() or (self._out / name).is_symlink())


def _holds(file: Path, encoder_sha256: str) -> bool:
    try:
        return read_foreign(file)[0].sha256 == encoder_sha256
    except PlbertError:
        return False
