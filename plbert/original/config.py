"""Reads the original PL-BERT's `config.yml` as one of ours."""

from collections.abc import Mapping
from typing import Any

from plbert.config import MAX_POSITIONS, flat
from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.original.albert import ALBERT_SHAPE_KEYS

_SAME_MEANING = {
    "num_steps": "steps",
    "save_interval": "checkpoint.every",
    "log_interval": "log.every",
    "dataset_params.word_mask_prob": "masking.word_rate",
    **{f"model_params.{theirs}": f"model.{ours}" for ours, theirs in ALBERT_SHAPE_KEYS.items()},
}
_WHY_IGNORED = {
    "log_dir": "use --run",
    "data_folder": "use `plbert import`, then --data",
    "num_process": "use --devices",
    "mixed_precision": "the fastest that the device has is used; see hardware.precision",
    "model_params.vocab_size": "counts come from the corpus",
    "model_params.dropout": "ALBERT never read it",
}


def is_original(content: Mapping[str, Any]) -> bool:
    return "model_params" in content or "dataset_params" in content


def translate(content: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Our settings for the keys that have a counterpart. Says what became of every key."""
    theirs = flat(content)
    mapped = {key: {ours: theirs[key]} for key, ours in _SAME_MEANING.items() if key in theirs}
    try:
        if "batch_size" in theirs:
            mapped["batch_size"] = {"batch.phonemes": max(2, int(theirs["batch_size"])) * MAX_POSITIONS}
        key = "dataset_params.replace_prob"
        if key in theirs:
            # Of the chosen words, `replace_prob` are not masked; `phoneme_mask_prob` of all chosen get noise.
            unmasked = float(theirs[key])
            noisy = min(unmasked, float(theirs.get("dataset_params.phoneme_mask_prob", unmasked / 2)))
            mapped[key] = {"masking.keep_share": round(unmasked - noisy, 9)}
            mapped["dataset_params.phoneme_mask_prob"] = {"masking.random_share": noisy}
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: batch_size and the probabilities must be numbers ({error}).") from None
    tell(f"{name} is a config of the original PL-BERT.")
    for key in theirs:
        if key in mapped:
            tell(f"  mapped   {key} to {', '.join(f'{ours} = {value}' for ours, value in mapped[key].items())}")
        else:
            tell(f"  ignored  {key}" + (f" ({_WHY_IGNORED[key]})" if key in _WHY_IGNORED else ""))
    return {"preset": "base"} | {ours: value for values in mapped.values() for ours, value in values.items()}
