"""Starts a model from a pretrained one. Rows go over by symbol and by word, never by position."""

from collections.abc import Mapping

import torch
from torch import nn

from plbert.maps import Maps, SymbolTable
from plbert.maps.symbols import is_placeholder
from plbert.model.encoder import Pair
from plbert.model.heads import PLBert
from plbert.model.pretrained import Pretrained


@torch.no_grad()
def transfer(pretrained: Pretrained, model: PLBert, maps: Maps) -> list[str]:
    """Fills `model`, whose fresh weights stay where `pretrained` has none. Returns sentences on what was kept."""
    weights = pretrained.encoder.state_dict()
    rows = _symbol_rows(maps.symbols, pretrained.symbols)
    # New symbols start with the standard deviation of the trained ones, or the position would drown them.
    known = weights["symbols.weight"][sorted(set(rows.values()))]
    table = model.encoder.symbols.weight
    table.mul_(known.std() / table.std())[list(rows)] = weights["symbols.weight"][list(rows.values())]
    model.encoder.load_state_dict(weights | {"symbols.weight": table})

    words = {
        new: pretrained.word_classes[word]
        for new, word in enumerate(maps.tokens.words)
        if word in pretrained.word_classes
    }
    moved = sum(new != old for new, old in rows.items())
    return [
        f"Kept the encoder of {pretrained.folder}, "
        f"with {len(rows)} of {len(maps.symbols)} symbols ({moved} at new ids).",
        _carry("phoneme head", pretrained.phoneme_head, model.phoneme_head, rows),
        _carry("word head", pretrained.word_head, model.word_head, words),
    ]


def _symbol_rows(new: SymbolTable, old: SymbolTable) -> dict[int, int]:
    """New id to old id. Padding and the mask go by their role, whichever symbols stand for them."""
    rows = {
        index: old.ids[symbol]
        for index, symbol in enumerate(new.symbols)
        if old.ids.get(symbol) and symbol not in (old.mask, new.mask) and not is_placeholder(symbol)
    }
    return rows | {0: 0} | ({new.ids[new.mask]: old.ids[old.mask]} if old.mask in old.ids else {})


def _carry(name: str, source: Pair | None, head: nn.Linear, rows: Mapping[int, int]) -> str:
    if source is None or not rows:
        return f"The {name} starts fresh: the source has {'none' if source is None else 'no token map that fits it'}."
    for target, tensor in zip((head.weight, head.bias), source, strict=True):
        target[list(rows)] = tensor[list(rows.values())]
    return f"Kept {len(rows):,} of the {name}'s {head.out_features:,} rows; the rest start fresh."
