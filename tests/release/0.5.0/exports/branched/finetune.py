"""Runs a training script of StyleTTS2, or of its fork for Kokoro, with the export that this file lies in.

In StyleTTS2's folder:

    python EXPORT/finetune.py train_finetune.py [--resume] [--config_path FILE] [--audio-root DIR]

The script itself is not edited. It gets the export's loader and symbols, and the export's config with its paths
pointing to wherever the export is now. This file must not import plbert.
"""

import argparse
import collections
import importlib
import importlib.util
import runpy
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import yaml

HERE = Path(__file__).resolve().parent
WRAPPER = "module."


def config_for_here(path: Path, audio_root: str | None) -> dict[str, Any]:
    config = yaml.safe_load(path.read_bytes())
    data, written_at = config["data_params"], Path(config.get("PLBERT_dir", ""))
    places = [(config, "pretrained_model"), (config, "log_dir")]
    places += [(data, key) for key in ("train_data", "val_data", "OOD_data", "root_path")]
    for section, key in places:
        named = Path(section.get(key) or "")
        if written_at.name and named.is_relative_to(written_at):
            section[key] = str(HERE / named.relative_to(written_at))
    config["PLBERT_dir"] = str(HERE)
    data["root_path"] = audio_root or data["root_path"]
    if not Path(data["root_path"]).is_dir():
        sys.exit(f"The recordings are not at {data['root_path']}. Say where they are with --audio-root DIR.")
    return config


def choose_start(config: dict[str, Any], script: str, resume: bool) -> None:
    """Starting over would overwrite the checkpoints of the earlier attempt, one by one."""
    is_first_stage = script == "train_first.py"
    logs = Path(config.get("log_dir", "."))
    saved = sorted(logs.glob("epoch_1st_*.pth" if is_first_stage else "epoch_2nd_*.pth"))
    is_users_choice = Path(config.get("pretrained_model") or "").name.startswith("epoch_")
    if resume and not saved:
        sys.exit(f"There is no checkpoint of {script} in {logs} to resume from.")
    if resume:
        config.update(pretrained_model=str(saved[-1]), load_only_params=False, second_stage_load_pretrained=True)
        print(f"Resuming from {saved[-1]}.", file=sys.stderr)
    elif saved and not is_users_choice:
        sys.exit(f"{saved[-1]} is from an earlier start. Add --resume to carry on, or move {logs} away to start over.")


def use_own_loader() -> None:
    if (HERE / "text_branch.json").is_file():
        spec = importlib.util.spec_from_file_location("Utils.PLBERT.util", HERE / "util.py")
        assert spec and spec.loader
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])


def use_own_symbols() -> None:
    """The fork takes its table from `kokoro_symbols`, and StyleTTS2 has a copy in each of two modules."""
    if (HERE / "styletts2_symbols.py").is_file():
        symbols = sys.modules["kokoro_symbols"] = importlib.import_module("styletts2_symbols")
        for name in ("text_utils", "meldataset"):
            vars(importlib.import_module(name))["TextCleaner"] = symbols.TextCleaner


def keep_loading_safe() -> None:
    """The recipes' checkpoints hold NumPy numbers, which torch's restricted loader may safely build."""
    scalar = np.float64(0).__reduce__()[0]
    scalars = [(scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")]
    number_types = [type(np.dtype(name)) for name in ("float32", "float64", "int32", "int64")]
    allowed: list[Any] = [*scalars, np.dtype, *number_types, collections.defaultdict, dict]
    torch.serialization.add_safe_globals(allowed)
    vars(torch)["_original_load"] = torch.load  # the fork's scripts turn safe loading off unless this name exists


def trusting(load_helper: Callable[..., Any]) -> Callable[..., Any]:
    """StyleTTS2's own aligner and pitch checkpoints hold Python objects, which the restricted loader refuses."""

    def trusted(*arguments: Any, **options: Any) -> Any:
        with patch("torch.load", partial(torch.load, weights_only=False)):
            return load_helper(*arguments, **options)

    return trusted


def fitting_names(load_checkpoint: Callable[..., Any]) -> Callable[..., Any]:
    """The recipes load loosely, and would load nothing from a file whose names are wrapped unlike their models'."""

    def load(model: Any, optimizer: Any, path: str, *others: Any, **options: Any) -> Any:
        state = torch.load(path, map_location="cpu")
        for part in state["net"].keys() & model.keys():
            wanted = model[part].state_dict().keys()
            prefix = WRAPPER if any(name.startswith(WRAPPER) for name in wanted) else ""
            saved = {prefix + name.removeprefix(WRAPPER): tensor for name, tensor in state["net"][part].items()}
            if part in ("bert", "predictor", "decoder") and not saved.keys() & wanted:
                sys.exit(f"This script would load nothing of the {part} in {path}. Is it the right checkpoint?")
            state["net"][part] = saved
        with patch("torch.load", lambda *_, **__: state):
            result = load_checkpoint(model, optimizer, path, *others, **options)
        if Path(path).name.startswith("epoch_2nd_") and "predictor_encoder" in model:
            # The fork now copies the style encoder over the predictor's. In a resume, that one is trained already.
            trained = model["predictor_encoder"]
            model["style_encoder"].__deepcopy__ = lambda _: trained
        return result

    return load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("script", type=Path)
    parser.add_argument("-p", "--config_path", type=Path, default=HERE / "finetune.yml")
    parser.add_argument("--audio-root")
    parser.add_argument("--resume", action="store_true", help="Carry on from the script's newest checkpoint.")
    options = parser.parse_args()
    if not options.script.is_file():
        sys.exit(f"There is no {options.script} here. Run this in StyleTTS2's folder.")
    if not options.config_path.is_file():
        sys.exit(f"There is no {options.config_path}. Export with --recordings, or give --config_path.")
    config = config_for_here(options.config_path, options.audio_root)
    choose_start(config, options.script.name, options.resume)
    sys.path.insert(0, str(options.script.resolve().parent))
    keep_loading_safe()
    use_own_loader()
    use_own_symbols()
    models = vars(importlib.import_module("models"))
    models["load_checkpoint"] = fitting_names(models["load_checkpoint"])
    for name in {"load_ASR_models", "load_F0_models"} & models.keys():
        models[name] = trusting(models[name])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, options.config_path.name)
        file.write_text(yaml.safe_dump(config), encoding="utf-8")
        sys.argv = [str(options.script), "--config_path", str(file)]
        runpy.run_path(str(options.script), run_name="__main__")


if __name__ == "__main__":
    main()
