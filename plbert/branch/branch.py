"""An encoder's text branch, with all that an export saves of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from plbert.branch.sounds import SoundMap
from plbert.core.errors import InputError
from plbert.core.files import write_json
from plbert.model.encoder import Encoder
from plbert.runs.folders import SOUND_MAP, BranchRecord

if TYPE_CHECKING:
    from plbert.branch.loader import TextBranch

LOADER = "util.py"
PROJECTION, FINGERPRINT = "text_projection.weight", "text_branch.fingerprint"


@dataclass(frozen=True)
class Branch:
    module: "TextBranch"
    sounds: SoundMap
    record: BranchRecord
    projection: Tensor  # [width of the states that the voice gets, dimensions]; zero until the voice is tuned

    @classmethod
    def read(cls, folder: Path, record: BranchRecord) -> Self:
        """With our own code; the folder's copy of it is never run. The projection is saved with the encoder."""
        from plbert.branch.loader import TextBranch  # it imports transformers, which is slow

        module = TextBranch.load(folder)
        projection = torch.zeros(module.settings["width"], module.dimensions)
        return cls(module, SoundMap.read(folder / SOUND_MAP), record, projection)

    @property
    def state(self) -> dict[str, Tensor]:
        """What a checkpoint holds of it, beside the encoder's tensors."""
        return {PROJECTION: self.projection, FINGERPRINT: self.module.fingerprint.cpu()}

    def with_state(self, tensors: Mapping[str, Tensor]) -> Self:
        if PROJECTION not in tensors:
            return self
        if not self.module.has_fingerprint(tensors.get(FINGERPRINT)):
            raise InputError("It has learned to read another text branch.")
        return replace(self, projection=tensors[PROJECTION].float())

    def untuned(self, width: int) -> Self:
        """For an encoder of this width, whose voice has not learned to read the branch."""
        return replace(self, projection=torch.zeros(width, self.module.dimensions))

    def widened(self, width: int) -> Self:
        return replace(self, projection=self.projection.repeat(width // len(self.projection), 1))

    def around(self, encoder: Encoder) -> "BranchedEncoder":
        return BranchedEncoder(encoder, self)

    def write(self, folder: Path, albert: dict[str, Any], weights: str) -> None:
        """`albert` are the arguments of `AlbertConfig`, and `weights` names the file of the phoneme encoder."""
        from plbert.branch import loader

        (folder / loader.TENSORS_FILE).write_bytes(safetensors.torch.save(self.module.tensors))
        settings = self.module.settings | {"width": len(self.projection), "albert": albert, "weights": weights}
        write_json(folder / loader.SETTINGS_FILE, settings)
        self.sounds.write(folder / SOUND_MAP)
        (folder / LOADER).write_bytes(Path(loader.__file__).read_bytes())


class BranchedEncoder(nn.Module):
    """Is called like an `Encoder`, and gives the states that the voice gets."""

    projection: Tensor

    def __init__(self, encoder: Encoder, branch: Branch) -> None:
        super().__init__()
        self.encoder = encoder
        self.text_branch = branch.module
        self.shape = encoder.shape
        self.register_buffer("projection", branch.projection)

    def forward(self, ids: Tensor, mask: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        states = self.encoder(ids, mask, dtype=dtype).repeat(1, 1, len(self.projection) // self.shape.hidden)
        vectors = self.text_branch(ids, mask) * self.text_branch.settings["gain"]
        return states + (vectors @ self.projection.T).to(dtype)

    def features(self, ids: Tensor, mask: Tensor, dtype: torch.dtype) -> Tensor:
        """All that a fine-tune can learn to read: the phoneme encoder's states, and after them the word vectors."""
        return torch.cat([self.encoder(ids, mask, dtype=dtype), self.text_branch(ids, mask).to(dtype)], dim=-1)
