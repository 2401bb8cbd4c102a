import pickle
from pathlib import Path

import pytest
import torch
import yaml
from transformers import AlbertConfig, AlbertModel

from tests.helpers import write

PARAMS = {
    "vocab_size": 178,
    "hidden_size": 32,
    "num_attention_heads": 2,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
}
WORDS = {3039: "<formula>", 7: "deniz", 8: "Deniz", 9: "ve", 11: "the"}
CLASSES = {3039: 3, 7: 2, 8: 2, 9: 0, 11: 1}


class Hostile:
    def __reduce__(self):
        return Path.touch, (Path("ran").resolve(),)


@pytest.fixture
def original():
    """Makes a folder as the original PL-BERT leaves it, and returns its tensors."""

    def make(prefix="module.", heads=True, drop=(), folder="original", **params):
        torch.manual_seed(1)
        net = {f"encoder.{name}": tensor for name, tensor in AlbertModel(AlbertConfig(**PARAMS)).state_dict().items()}
        net["encoder.embeddings.position_ids"] = torch.arange(512)[None]
        for name, rows in (("mask_predictor", 178), ("word_predictor", 4)) if heads else ():
            net |= {f"{name}.weight": torch.randn(rows, 32), f"{name}.bias": torch.randn(rows)}
        dataset = {"token_maps": "token_maps.pkl", "word_separator": 3039, "token_mask": "M"}
        write(f"{folder}/config.yml", yaml.safe_dump({"model_params": PARAMS | params, "dataset_params": dataset}))
        write(f"{folder}/token_maps.pkl", pickle.dumps({i: {"word": WORDS[i], "token": CLASSES[i]} for i in WORDS}))
        saved = {prefix + name: tensor for name, tensor in net.items() if not name.endswith(drop)}
        torch.save({"net": saved, "step": 5, "optimizer": {}}, f"{folder}/step_5.t7")
        return net

    return make
