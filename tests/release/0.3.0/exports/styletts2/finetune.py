"""Runs a training script of StyleTTS2, or of its fork for Kokoro, with the export that this file lies in.

In StyleTTS2's folder:

    python EXPORT/finetune.py train_finetune.py [--config_path FILE] [--audio-root DIR]

The script itself is not edited. It gets the export's loader and symbols, and the export's config with its paths
pointing to wherever the export is now. This file must not import plbert.
"""

import argparse
import importlib
import importlib.util
import os
import runpy
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent


def config_for_here(path: Path, audio_root: str | None) -> dict[str, Any]:
    config = yaml.safe_load(path.read_bytes())
    data, was = config["data_params"], Path(config.get("PLBERT_dir", ""))
    for section, key in ((config, "pretrained_model"), (data, "train_data"), (data, "val_data"), (data, "OOD_data")):
        if (named := Path(section.get(key) or "")).parent == was and (HERE / named.name).is_file():
            section[key] = str(HERE / named.name)
    config["PLBERT_dir"], data["root_path"] = str(HERE), audio_root or data["root_path"]
    if not Path(data["root_path"]).is_dir():
        sys.exit(f"The recordings are not at {data['root_path']}. Say where they are with --audio-root DIR.")
    return config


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


def checking(load_checkpoint: Callable[..., Any]) -> Callable[..., Any]:
    """StyleTTS2 loads loosely. From a file whose names are wrapped otherwise than its models' it would load nothing."""

    def checked(model: Any, optimizer: Any, path: str, *others: Any, **options: Any) -> Any:
        import torch

        saved = torch.load(path, map_location="cpu")["net"]
        for part in ("bert", "predictor", "decoder"):
            if part in saved and not saved[part].keys() & model[part].state_dict().keys():
                sys.exit(
                    f"This script would load nothing of the {part} in {path}. Use the script that `plbert export` "
                    "printed, in one process."
                )
        return load_checkpoint(model, optimizer, path, *others, **options)

    return checked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("script", type=Path)
    parser.add_argument("-p", "--config_path", type=Path, default=HERE / "finetune.yml")
    parser.add_argument("--audio-root")
    options = parser.parse_args()
    if not options.script.is_file():
        sys.exit(f"There is no {options.script} here. Run this in StyleTTS2's folder.")
    if not options.config_path.is_file():
        sys.exit(f"There is no {options.config_path}. Export with --tts-config, or give --config_path.")
    config = config_for_here(options.config_path, options.audio_root)
    # StyleTTS2's aligner and pitch checkpoints hold Python objects, which torch 2.6 and later refuse by default.
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    sys.path.insert(0, str(options.script.resolve().parent))
    use_own_loader()
    use_own_symbols()
    models = vars(importlib.import_module("models"))
    models["load_checkpoint"] = checking(models["load_checkpoint"])
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, options.config_path.name)).write_text(yaml.safe_dump(config), encoding="utf-8")
        sys.argv = [str(options.script), "--config_path", str(file)]
        runpy.run_path(str(options.script), run_name="__main__")


if __name__ == "__main__":
    main()
