"""Hugging Face data sets, on the Hub or saved in a folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plbert.build.drops import Drops
from plbert.build.sources.document import Document, ReadOptions, Source
from plbert.build.sources.records import from_records
from plbert.core.errors import InputError
from plbert.core.files import checksum, fingerprint


class HubSource(Source):
    """`hf:NAME[:CONFIG[:SPLIT]]`, streamed at one revision."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        from huggingface_hub import dataset_info

        self.name, self._options = name, options
        self._repository, self._config, self._split = [*name.split(":")[1:], "", ""][:3]
        try:
            info = dataset_info(self._repository, timeout=10)
        except Exception as error:
            raise self._failure(error) from error
        licence = info.card_data and info.card_data.get("license")
        self.version = (info.sha and f"{name}@{info.sha}") or ""
        self.licence = ", ".join(licence) if isinstance(licence, list) else licence or None

    def documents(self, drops: Drops) -> Iterator[Document]:
        return from_records(self._records(), self.name, self._options, drops)

    def _records(self) -> Iterator[tuple[int, Any]]:
        from datasets import load_dataset

        try:
            revision = self.version.rpartition("@")[2] or None
            rows = load_dataset(
                self._repository, self._config or None, split=self._split or "train", streaming=True, revision=revision
            )
            yield from enumerate(_without_media(rows), start=1)
        except Exception as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> InputError:
        return InputError(
            f"Can't read {self.name} from the Hugging Face Hub: {' '.join(str(error).split())[:400]} "
            "The form is hf:NAME[:CONFIG[:SPLIT]]. Offline, give a local file or folder as --source."
        )


class SavedDataset(Source):
    """A folder that `save_to_disk` wrote. All its splits are read."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.name, self._path, self._options = str(path), path, options
        files = sorted(path.rglob("*.arrow"))
        self.version, self.size = fingerprint([checksum(f) for f in files]), sum(f.stat().st_size for f in files)

    @staticmethod
    def is_one(path: Path) -> bool:
        return (path / "dataset_dict.json").is_file() or (path / "dataset_info.json").is_file()

    def documents(self, drops: Drops) -> Iterator[Document]:
        return from_records(self.records(), self.name, self._options, drops)

    def records(self) -> Iterator[tuple[int, Any]]:
        from datasets import load_from_disk

        try:
            loaded = load_from_disk(str(self._path))
        except (OSError, ValueError, KeyError) as error:
            raise InputError(f"{self._path} is not a whole `datasets` folder: {error}") from None
        splits = list(loaded.values()) if isinstance(loaded, dict) else [loaded]
        total = sum(map(len, splits))
        for number, record in enumerate((row for split in splits for row in _without_media(split)), start=1):
            self.done = number / total
            yield number, record


def _without_media(rows: Any) -> Any:
    """Removes audio and image columns. Decoding them would take long and need more packages."""
    media = [name for name, feature in (rows.features or {}).items() if hasattr(feature, "decode")]
    return rows.remove_columns(media) if media else rows
