"""One checkpoint: a folder with all that a resume needs, in the same format for any number of devices."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plbert.config import Config
from plbert.core.atomic import atomic_folder
from plbert.core.files import fingerprint, read_json, write_json
from plbert.maps import Maps
from plbert.runs import migrations
from plbert.runs.folders import changed_files, content_fingerprints, noting_damage
from plbert.runs.state import STATE, WEIGHTS, TrainState
from plbert.text.spec import TextSpec, save_specs

OPTIMIZER, CHECK_BATCH = "optimizer.safetensors", "check_batch.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    path: Path

    @cached_property
    def state(self) -> TrainState:
        return TrainState.read(self.path / STATE, migrations.read_state)

    @cached_property
    def maps(self) -> Maps:
        return Maps.load(self.path)

    @property
    def config(self) -> Config:
        return self.state.config

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def corpus_fingerprints(self) -> set[str]:
        return {identity.fingerprint for identity in self.state.corpora.values()}

    def damage(self, to_resume: bool = False) -> str | None:
        """People delete the optimiser's state to share a checkpoint, and only a resume misses it."""
        with noting_damage() as problems:
            content = read_json(self.path / STATE)
            if content.pop("fingerprint", None) != fingerprint(content):
                return f"{STATE} doesn't match its fingerprint"
            needed = {name: sha256 for name, sha256 in self.state.checksums.items() if to_resume or name == WEIGHTS}
            problems += changed_files(self.path, self.state.fingerprints, needed)
        return next(iter(problems), None)

    def write(self, state: TrainState, files: Mapping[str, bytes], maps: Maps, texts: Mapping[str, TextSpec]) -> None:
        with atomic_folder(self.path) as draft:
            for name, data in files.items():
                (draft / name).write_bytes(data)
            maps.save(draft)
            save_specs(texts, draft)
            checksums = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
            content = state.as_json() | {"checksums": checksums, "fingerprints": content_fingerprints(draft)}
            write_json(draft / STATE, content | {"fingerprint": fingerprint(content)})
