"""An encoder's text branch, with all that an export saves of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors.torch
import torch
from torch import Tensor, nn

from plbert.files import write_json
from plbert.maps.sounds import SOUND_MAP, SoundMap
from plbert.model.encoder import Encoder
from plbert.runs.folders import BranchRecord

if TYPE_CHECKING:
    from plbert.model.text_branch import TextBranch

LOADER = "util.py"


@dataclass(frozen=True)
class Branch:
    module: "TextBranch"
    sounds: SoundMap
    record: BranchRecord
    width: int  # of the states that the voice gets: the encoder's own, repeated

    @classmethod
    def read(cls, folder: Path, record: BranchRecord) -> "Branch":
        """With our own code. The folder's copy of it is never run."""
        from plbert.model.text_branch import TextBranch  # it imports transformers, which is slow

        module = TextBranch.load(folder)
        return cls(module, SoundMap.read(folder / SOUND_MAP), record, module.settings["width"])

    def write(self, folder: Path, albert: dict[str, Any], weights: str) -> None:
        """`albert` are the arguments of `AlbertConfig`, and `weights` names the file of the phoneme encoder."""
        from plbert.model import text_branch

        tensors = {
            name: tensor.half() if tensor.is_floating_point() and tensor.equal(tensor.half().float()) else tensor
            for name, tensor in self.module.named_buffers()
        }
        (folder / text_branch.TENSORS_FILE).write_bytes(safetensors.torch.save(tensors))
        settings = self.module.settings | {"width": self.width, "albert": albert, "weights": weights}
        write_json(folder / text_branch.SETTINGS_FILE, settings)
        self.sounds.write(folder / SOUND_MAP)
        (folder / LOADER).write_bytes(Path(text_branch.__file__).read_bytes())


class BranchedEncoder(nn.Module):
    """Is called like an `Encoder`, and gives the states that the voice gets before its fine-tune."""

    def __init__(self, encoder: Encoder, branch: Branch) -> None:
        super().__init__()
        self.encoder, self.text_branch = encoder, branch.module
        self.shape, self._copies = encoder.shape, branch.width // encoder.shape.hidden

    def forward(self, ids: Tensor, mask: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        return self.encoder(ids, mask, dtype=dtype).repeat(1, 1, self._copies)


def all_features(model: Encoder | BranchedEncoder, ids: Tensor, mask: Tensor, dtype: torch.dtype) -> Tensor:
    """All that a fine-tune can learn to read: the hidden states, and after them any text branch's word vectors."""
    if isinstance(model, Encoder):
        return model(ids, mask, dtype=dtype)
    return torch.cat([model.encoder(ids, mask, dtype=dtype), model.text_branch(ids, mask).to(dtype)], dim=-1)
