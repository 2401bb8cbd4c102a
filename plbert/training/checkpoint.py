"""One checkpoint: a folder with all that a resume needs, in the same format for any number of devices."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from plbert.config import Config, validated
from plbert.errors import InputError
from plbert.files import NewerFormatError, checksum, fingerprint, read_json, whole_folder, write_json
from plbert.maps import Maps
from plbert.model.pretrained import STATE, WEIGHTS, read_safetensors
from plbert.model.pretraining import Batch, PLBert
from plbert.model.weights import load_strictly
from plbert.text.spec import TextSpec, save_specs, spec_files

_OPTIMIZER, _CHECK_BATCH = "optimizer.safetensors", "check_batch.safetensors"


@dataclass(frozen=True)
class Snapshot:
    """Training at the end of a step. `check_batch` gave `state["check_loss"]`, and must again after loading."""

    state: dict[str, Any]
    weights: dict[str, Tensor]
    optimizer: dict[str, Tensor]
    check_batch: Batch


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def state(self) -> dict[str, Any]:
        return read_json(self.path / STATE)

    @cached_property
    def config(self) -> Config:
        return validated(Config, self.state["config"], str(self.path / STATE))

    @cached_property
    def maps(self) -> Maps:
        return Maps.load(self.path)

    @property
    def step(self) -> int:
        return int(self.state["step"])

    @property
    def corpus_fingerprints(self) -> set[str]:
        return {identity["fingerprint"] for identity in self.state["corpora"].values()}

    def damage(self) -> str | None:
        """What is wrong with the files, if anything. JSON is judged by its content, not its layout."""
        try:
            state = dict(self.state)
            if state.pop("fingerprint", None) != fingerprint(state):
                return f"{STATE} doesn't match its fingerprint"
            found = self.maps.fingerprints | _pipeline_fingerprints(self.path)
            for name, expected in state["fingerprints"].items():
                if found.get(name) != expected:
                    return f"{name}.json doesn't match its fingerprint"
            for name, expected in state["checksums"].items():
                if checksum(self.path / name) != expected:
                    return f"{name} doesn't match its checksum"
        except NewerFormatError:
            raise
        except (InputError, FileNotFoundError) as error:
            return str(error).rstrip(".")
        return None

    def model(self) -> PLBert:
        model = PLBert.for_maps(self.config, self.maps)
        load_strictly(model, read_safetensors(self.path / WEIGHTS), str(self.path))
        model.encoder.set_layers(self.state["layers"])
        return model

    def read(self) -> Snapshot:
        weights, optimizer, batch = (read_safetensors(self.path / n) for n in (WEIGHTS, _OPTIMIZER, _CHECK_BATCH))
        return Snapshot(self.state, weights, optimizer, Batch(**batch))

    def write(self, snapshot: Snapshot, maps: Maps, texts: Mapping[str, TextSpec]) -> None:
        files = {
            WEIGHTS: snapshot.weights,
            _OPTIMIZER: snapshot.optimizer,
            _CHECK_BATCH: snapshot.check_batch._asdict(),
        }
        with whole_folder(self.path) as draft:
            checksums = {}
            for name, tensors in files.items():
                data = safetensors.torch.save(tensors)
                (draft / name).write_bytes(data)
                checksums[name] = hashlib.sha256(data).hexdigest()
            maps.save(draft)
            save_specs(texts, draft)
            fingerprints = maps.fingerprints | _pipeline_fingerprints(draft)
            state = snapshot.state | {"checksums": checksums, "fingerprints": fingerprints}
            write_json(draft / STATE, state | {"fingerprint": fingerprint(state)})


def _pipeline_fingerprints(folder: Path) -> dict[str, str]:
    return {file.stem: fingerprint(read_json(file)) for file in spec_files(folder)}
