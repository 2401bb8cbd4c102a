"""The fine-tuning config: the user's own, or else ours, with the export's paths filled in."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
import yaml

from plbert.config import flat, nested
from plbert.core.console import warn
from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError
from plbert.core.files import shipped, write_text
from plbert.exports.training_data import CLIP_FOLDER, LIST_FILES, OOD_FILE, TrainingData
from plbert.voice.checkpoint import TtsCheckpoint

FINETUNE_CONFIG = "finetune.yml"
_FLAGS = {"train_data": "--tts-list", "val_data": "--val-list", "root_path": "--audio-root", "OOD_data": "--data"}
# The Kokoro recipe asks for 12 GB with a batch of 4. Both recipes need at least 2 clips on each GPU.
_GIGABYTES_A_CLIP, _SMALLEST_BATCH, _LARGEST_BATCH = {"kokoro": 3, "styletts2": 6}, 2, 8
_ASSUMED_GIGABYTES, _MOST_WORKERS = 12, 8


@dataclass(frozen=True)
class Finetune:
    template: dict[str, Any]
    data: TrainingData
    ood_lines: Sequence[str]  # out-of-distribution texts
    checkout: Path | None  # the folder that the training scripts run in, if the config lies in it or beside it
    to: str

    @classmethod
    def read(
        cls, path: Path | None, to: str, voice: TtsCheckpoint, data: TrainingData, ood_lines: Sequence[str]
    ) -> Self:
        if not path:
            return cls(_shipped_template(to, voice), data, ood_lines, None, to)
        template = read_yaml(path)
        if not all(isinstance(template.get(key), dict) for key in ("data_params", "model_params")):
            raise InputError(f"{path} is not a config of StyleTTS2: it has no data_params and model_params.")
        # StyleTTS2 loads loosely, so a decoder of the other kind would stay random.
        decoder = template["model_params"].get("decoder")
        kind = decoder.get("type", voice.decoder_type) if isinstance(decoder, dict) else voice.decoder_type
        if voice.parts.get("decoder") and kind != voice.decoder_type:
            raise InputError(
                f"{path} has a decoder of type {kind}, but {voice.path} has {voice.decoder_type}. Use its own config."
            )
        batch = template.get("batch_size", 0)
        if not isinstance(batch, int):
            raise InputError(f"{path}: batch_size must be a whole number without quotes, not {batch!r}.")
        if not data.recordings and 0 < len(data.phonemes) < batch:
            warn(
                f"the list has {len(data.phonemes)} rows, less than one batch: "
                "StyleTTS2 would make no step. Lower batch_size."
            )
        above = path.resolve().parent.parent
        checkouts = [folder for folder in (above, above / "StyleTTS2") if (folder / "train_second.py").is_file()]
        return cls(template, data, ood_lines, checkouts[0] if checkouts else None, to)

    def named(self, path: Path) -> str:
        """As the training scripts will find it."""
        return Path(os.path.relpath(path.resolve(), self.checkout)).as_posix() if self.checkout else str(path.resolve())

    def settings(self, out: Path) -> dict[str, object]:
        """Those that depend on the data and the machine."""
        paths = {key: out / LIST_FILES[key] for key in self.data.lists}
        audio_root = out / CLIP_FOLDER if self.data.recordings else self.data.audio_root
        if audio_root:
            paths["root_path"] = audio_root
        if len(self.ood_lines) > 1:
            paths["OOD_data"] = out / OOD_FILE
        settings: dict[str, object] = {f"data_params.{key}": self.named(path) for key, path in paths.items()}
        if self.data.recordings:
            settings["batch_size"] = min(_batch_size(self.to), len(self.data.phonemes))
            settings["data_params.num_workers"] = min(_MOST_WORKERS, os.cpu_count() or 1)
        return settings

    def write(self, folder: Path, settings: Mapping[str, object]) -> None:
        if len(self.ood_lines) > 1:
            write_text(folder / OOD_FILE, "\n".join(self.ood_lines) + "\n")
        for key, flag in _FLAGS.items():
            if f"data_params.{key}" not in settings:
                warn(f"{key} stays {self.template['data_params'].get(key)!r} in {FINETUNE_CONFIG}. {flag} sets it.")
        config = deepcopy(self.template)
        for name, value in settings.items():
            section, _, key = name.rpartition(".")
            (config.setdefault(section, {}) if section else config)[key] = value
        write_text(folder / FINETUNE_CONFIG, yaml.safe_dump(config, sort_keys=False))


def _shipped_template(to: str, voice: TtsCheckpoint) -> dict[str, Any]:
    sections = read_yaml(shipped("finetune.yaml"))
    decoder = {"model_params": {"decoder": sections["decoders"][voice.decoder_type]}}
    return nested(flat(sections["both"]) | flat(sections[to]) | flat(decoder))


def _batch_size(to: str) -> int:
    """For this machine's GPUs, or for one of 12 GB if it has none."""
    cards = [torch.cuda.get_device_properties(index).total_memory / 1e9 for index in range(torch.cuda.device_count())]
    clips = int(min(cards, default=_ASSUMED_GIGABYTES) // _GIGABYTES_A_CLIP[to])
    return max(1, len(cards)) * max(_SMALLEST_BATCH, min(_LARGEST_BATCH, clips))
