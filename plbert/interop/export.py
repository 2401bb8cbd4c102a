"""`export`: writes the encoder for another program, and proves it by loading it back as that program would."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from plbert import __version__
from plbert.config import MAX_POSITIONS
from plbert.console import warn
from plbert.errors import InputError, PlbertError, suggest
from plbert.files import PathLike, Paths, is_vacant, read_json, visible_entries, whole_folder, write_json
from plbert.interop import huggingface, onnx, styletts2
from plbert.interop.list_check import check_list
from plbert.maps import TokenMap
from plbert.model.original import STEP_FILE
from plbert.model.pretrained import STATE, Pretrained, read_pretrained
from plbert.model.weights import weights_sha256
from plbert.text.spec import spec_files
from plbert.training.assess import evaluate_run, readable_mixture
from plbert.training.run import find_checkpoint, is_ours

TARGETS = ("styletts2", "hf", "onnx")
RECORD = "export.json"
_TOLERANCE = 1e-3  # of the states' size: rounding stays far below it, and any wrong tensor far above


def export(
    run: PathLike | None = None,
    *,
    to: str = "styletts2",
    out: PathLike,
    tts_checkpoint: PathLike | None = None,
    tts_list: PathLike | None = None,
    data: Paths = None,
    lang: str | None = None,
) -> dict[str, Any]:
    """Exports `run`: a run, one of its checkpoints, or any folder that `plbert.load` opens.

    Returns what `plbert export --json` prints. An earlier export at `out` is replaced as a whole.
    `lang` is the language of `tts_list`, for a run that has several.
    """
    if to not in TARGETS:
        raise InputError(f"--to takes {', '.join(TARGETS)}, not {to!r}.{suggest(to, TARGETS)}")
    if tts_checkpoint and to != "styletts2":
        raise InputError("--tts-checkpoint goes with --to styletts2.")
    if to == "onnx":
        onnx.require()
    out = Path(out)
    keep = _files_to_keep(out, [Path(path) for path in (tts_checkpoint, tts_list) if path])
    found, checkpoint = find_checkpoint(run, data) if is_ours(run) else (None, None)
    source = read_pretrained(checkpoint.path if checkpoint else run or "")
    if source.folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the encoder that is being exported. Choose another folder.")
    if (layers := source.encoder.shape.layers) < source.planned_layers:
        warn(
            f"at step {source.step:,} the run has grown to {layers} of its {source.planned_layers} layers, and so has "
            "this export. Let `plbert train` finish for the whole model."
        )
    state = read_json(source.folder / STATE) if (source.folder / STATE).is_file() else {}
    findings = None
    if tts_list:
        if not found or not checkpoint:
            raise InputError("--tts-list compares with a run's corpus, and this encoder is not from a run.")
        findings = check_list(Path(tts_list), readable_mixture(found, checkpoint, data).one(lang))

    patched = out / f"{Path(tts_checkpoint).stem.removeprefix('step_')}_plbert.pth" if tts_checkpoint else None
    with whole_folder(out.resolve()) as draft:
        if tts_checkpoint and patched:
            for warning in styletts2.patch_checkpoint(Path(tts_checkpoint), source.encoder, draft / patched.name):
                warn(warning)
        difference = _write_and_compare(to, source, draft, state, data)
        record = {
            "plbert": __version__,
            "to": to,
            "step": source.step,
            "encoder_sha256": weights_sha256(source.encoder.state_dict()),
            "fingerprints": _write_maps(source, draft),
            "corpora": state.get("corpora", {}),
            "files": [entry.name for entry in visible_entries(draft)],
        }
        write_json(draft / RECORD, record)
        for entry in (entry for entry in keep if not (draft / entry.name).exists()):
            (shutil.copytree if entry.is_dir() else shutil.copy2)(entry, draft / entry.name)
    return {
        "out": str(out),
        **{key: record[key] for key in ("to", "step", "files", "encoder_sha256")},
        "max_difference": difference,
        "tts_checkpoint": patched and str(patched),
        "tts_list": findings,
        "instructions": styletts2.instructions(source, out, patched) if to == "styletts2" else [],
    }


def _files_to_keep(out: Path, inputs: list[Path]) -> list[Path]:
    """What a user has added to an earlier export. Any other folder that holds something is refused."""
    if is_vacant(out):
        return []
    if not (out / RECORD).is_file():
        raise InputError(f"{out} already holds something that is not an export of plbert. Choose another --out.")
    ours = {RECORD, *read_json(out / RECORD)["files"]} - {p.name for p in inputs if p.resolve().parent == out.resolve()}
    added = [entry for entry in out.iterdir() if entry.name not in ours]
    for entry in added:
        if entry.name.startswith("step_") and entry.is_file():
            effect = "could be loaded instead of the export" if STEP_FILE.fullmatch(entry.name) else "upsets the loader"
            raise InputError(f"{entry} is not from plbert and {effect}. Move it away, or choose another --out.")
    return added


def _write_maps(source: Pretrained, folder: Path) -> dict[str, str]:
    source.symbols.save(folder / "symbols.json")
    for file in spec_files(source.folder):
        shutil.copyfile(file, folder / file.name)
    if not (source.folder / "token_map.json").is_file():
        return {"symbols": source.symbols.fingerprint}
    tokens = TokenMap.load(source.folder / "token_map.json")
    tokens.save(folder / "token_map.json")
    return {"symbols": source.symbols.fingerprint, "token_map": tokens.fingerprint}


def _write_and_compare(to: str, source: Pretrained, folder: Path, state: dict[str, Any], data: Paths) -> float:
    if to == "styletts2":
        styletts2.write(source, folder)
        model = styletts2.load_back(folder)
    else:
        huggingface.write(source, folder, state, _figures(source, state, data))
        model = huggingface.load_back(folder, source.symbols)
    difference = _compare(source, lambda ids, mask: model(ids, attention_mask=mask).last_hidden_state)
    if to == "onnx":
        onnx.write(source.encoder, folder)
        difference = max(difference, _compare(source, onnx.load_back(folder)))
    return difference


def _figures(source: Pretrained, state: dict[str, Any], data: Paths) -> dict[str, Any] | None:
    """Of these very weights if the corpus is at hand, else the latest that the run measured."""
    figures = state.get("eval")
    if "eval" in state and (not figures or figures["step"] != source.step):
        try:
            return evaluate_run(*find_checkpoint(source.folder), data)
        except InputError as error:
            warn(f"the model card has no figures for step {source.step}: {error}")
    return figures


@torch.no_grad()
def _compare(source: Pretrained, exported: Callable[[Tensor, Tensor], Tensor]) -> float:
    """The largest difference in fp32 from our own encoder, over several batch sizes and lengths, with padding."""
    random, largest = torch.Generator().manual_seed(0), 0.0
    for lengths in ([3], [40, 17, 5], [MAX_POSITIONS]):
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
        ids = torch.randint(len(source.symbols), mask.shape, generator=random) * mask
        ours, theirs = source.encoder(ids, mask)[mask > 0], exported(ids, mask)[mask > 0]
        difference = float((ours - theirs).abs().max())
        if not difference <= _TOLERANCE * float(ours.abs().max()):
            raise PlbertError(f"Loaded back, the export's hidden states are off by {difference:.2g}. It was discarded.")
        largest = max(largest, difference)
    return largest
