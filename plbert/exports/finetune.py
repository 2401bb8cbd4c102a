"""The fine-tuning config, made from the user's own with the export's paths filled in."""

import os
import shutil
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from plbert.console import warn
from plbert.corpus.store import Corpus
from plbert.decoding import read_yaml
from plbert.errors import InputError
from plbert.files import write_text
from plbert.formats.voice import Voice
from plbert.speech.tts_list import out_of_distribution_lines, read_list

FINETUNE_CONFIG, _OOD = "finetune.yml", "OOD_texts.txt"
_FLAGS = {"train_data": "--tts-list", "val_data": "--val-list", "root_path": "--audio-root", "OOD_data": "--data"}
_LISTS = {"train_data": "train_list.txt", "val_data": "val_list.txt"}


@dataclass(frozen=True)
class Finetune:
    template: dict[str, Any]
    paths: dict[str, Path]  # by their keys under `data_params`
    ood_lines: list[str]  # out-of-distribution texts
    checkout: Path | None  # the folder that the training scripts run in, if the config lies in it or beside it

    @classmethod
    def read(cls, path: Path, voice: Voice, paths: Mapping[str, Path | None], corpus: Corpus | None) -> "Finetune":
        template = read_yaml(path)
        if not all(isinstance(template.get(key), dict) for key in ("data_params", "model_params")):
            raise InputError(f"{path} is not a config of StyleTTS2: it has no data_params and model_params.")
        # StyleTTS2 loads loosely, so a decoder of the other kind would stay random.
        own, decoder = voice.decoder_type, template["model_params"].get("decoder")
        if voice.part("decoder") and isinstance(decoder, dict) and (kind := decoder.get("type", own)) != own:
            raise InputError(f"{path} has a decoder of type {kind}, but {voice.path} has {own}. Use its own config.")
        if not isinstance(batch := template.get("batch_size", 0), int):
            raise InputError(f"{path}: batch_size must be a whole number without quotes, not {batch!r}.")
        if (train := paths.get("train_data")) and (rows := len(read_list(train))) < batch:
            warn(f"{train} has {rows} rows, less than one batch: StyleTTS2 would make no step. Lower batch_size.")
        above = path.resolve().parent.parent
        checkout = next(
            (folder for folder in (above, above / "StyleTTS2") if (folder / "train_second.py").is_file()), None
        )
        lines = list(out_of_distribution_lines(corpus)) if corpus else []
        return cls(template, {key: path for key, path in paths.items() if path}, lines * (len(lines) > 1), checkout)

    def named(self, path: Path) -> str:
        """As the training scripts will find it."""
        return Path(os.path.relpath(path.resolve(), self.checkout)).as_posix() if self.checkout else str(path.resolve())

    def data_settings(self, out: Path) -> dict[str, object]:
        """The lists are copied into the export, so that only the recordings lie outside it."""
        paths = {key: out / _LISTS[key] if key in _LISTS else path for key, path in self.paths.items()}
        paths |= {"OOD_data": out / _OOD} if self.ood_lines else {}
        return {f"data_params.{key}": self.named(path) for key, path in paths.items()}

    def write(self, folder: Path, settings: Mapping[str, object]) -> None:
        if self.ood_lines:
            write_text(folder / _OOD, "\n".join(self.ood_lines) + "\n")
        for key in _LISTS.keys() & self.paths.keys():
            shutil.copyfile(self.paths[key], folder / _LISTS[key])
        for key in (key for key in _FLAGS if f"data_params.{key}" not in settings):
            warn(f"{key} stays {self.template['data_params'].get(key)!r} in {FINETUNE_CONFIG}. {_FLAGS[key]} sets it.")
        config = deepcopy(self.template)
        for name, value in settings.items():
            section, _, key = name.rpartition(".")
            (config[section] if section else config)[key] = value
        write_text(folder / FINETUNE_CONFIG, yaml.safe_dump(config, sort_keys=False))
