"""StyleTTS2's `PLBERT_dir`: writing one, and working out what its loader would really make of one.

That loader cuts seven characters from each key and doesn't load strictly, so a wrong name loads nothing, silently.
"""

import json
import runpy
import shutil
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor

from plbert.branch.branch import LOADER
from plbert.config import MAX_POSITIONS, Shape
from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError, PlbertError, quoted
from plbert.core.files import write_text
from plbert.exports import launcher
from plbert.exports.destination import LOG_FOLDER
from plbert.exports.finetune import FINETUNE_CONFIG
from plbert.exports.target import EncoderTarget, Forward, albert_forward
from plbert.maps import SymbolTable
from plbert.maps.symbols import JOINER, STOCK_SYMBOLS, is_placeholder
from plbert.model.pickles import load_torch_file
from plbert.model.pretrained import Pretrained
from plbert.original.albert import albert_settings
from plbert.original.files import CONFIG
from plbert.text.spelling import is_kokoros
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.published import STYLETTS2
from plbert.voice.voice import encoder_tensors

TABLE_MODULE, LAUNCHER = "styletts2_symbols.py", "finetune.py"
_NEEDS_OWN_LOADER = "This encoder has a text branch. Load it with the util.py in its folder."
_PREFIX, _POSITION_IDS = "module.encoder.", "embeddings.position_ids"


class StyleTTS2(EncoderTarget):
    name = STYLETTS2
    takes_tts_checkpoint = True
    recipe = "StyleTTS2's folder"
    scripts: tuple[str, ...] = ("train_finetune.py",)
    loads_at_second_stage = True  # `pretrained_model`, in place of the user's own first stage

    @classmethod
    def reads(cls, pretrained: Pretrained) -> bool:
        return not is_kokoros(pretrained.symbols)

    @classmethod
    def check_fits(cls, checkpoint: TtsCheckpoint | None) -> None:
        if checkpoint and checkpoint.training_state is None:
            raise InputError(f"{checkpoint.path} has no 'net', so it is Kokoro's and not StyleTTS2's. Use --to kokoro.")

    @property
    def patched_checkpoint(self) -> Path | None:
        voice = self.job.voice
        if not voice:
            return None
        return self.job.out / f"{voice.checkpoint.path.stem.removeprefix('step_').removesuffix('_plbert')}_plbert.pth"

    @property
    def settings(self) -> dict[str, object]:
        """What StyleTTS2's config must say."""
        finetune = self.job.finetune
        named = finetune.named if finetune else lambda path: str(path.resolve())
        settings: dict[str, object] = {"PLBERT_dir": named(self.job.out)}
        if self.patched_checkpoint:
            settings["pretrained_model"] = named(self.patched_checkpoint)
            settings |= {"second_stage_load_pretrained": self.loads_at_second_stage, "load_only_params": True}
            # A fine-tune from another encoder gets another folder, so that none starts from the other's first stage.
            settings["log_dir"] = named(self.job.out / LOG_FOLDER / self.pretrained.sha256[:8])
            if self.name == STYLETTS2:  # its style diffusion reads the encoder's states, and must learn the new ones
                settings["loss_params.diff_epoch"] = 0
        if len(self.pretrained.symbols) != len(STOCK_SYMBOLS):
            settings["model_params.n_token"] = len(self.pretrained.symbols)
        return settings | (finetune.settings(self.job.out) if finetune else {})

    def write(self, folder: Path) -> None:
        write_plbert_dir(self.pretrained, folder)
        if self.job.voice and self.patched_checkpoint:
            self.write_starting_point(self.job.voice.whole, folder / self.patched_checkpoint.name)
        self.job.training_data.write(folder)
        if self.job.finetune:
            self.job.finetune.write(folder, self.settings)
        if not self.pretrained.symbols.is_stock:
            write_text(folder / TABLE_MODULE, _table_module(self.pretrained.symbols))
        shutil.copyfile(launcher.__file__, folder / LAUNCHER)

    def write_starting_point(self, checkpoint: TtsCheckpoint, file: Path) -> None:
        """The checkpoint that the fine-tune starts from."""
        checkpoint.write_for_styletts2(file)

    def load_back(self, folder: Path) -> list[Forward]:
        if self.pretrained.branch:
            return [load_with_own_loader(folder)]
        problems, model, arriving = _inspect(folder)
        if problems or model is None:
            raise PlbertError(f"StyleTTS2 would not load the export: {' '.join(problems)}")
        model.load_state_dict(arriving, strict=True)
        return [albert_forward(model)]

    def instructions(self) -> list[str]:
        out, finetune = self.job.out, self.job.finetune
        lines = [f"{FINETUNE_CONFIG} has:" if finetune else "In your fine-tuning config, set:"]
        lines += [f"  {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in self.settings.items()]
        start = f"python {quoted(Path(str(self.settings['PLBERT_dir']), LAUNCHER))}"
        lines.append(f"To fine-tune, run in {self.recipe}:")
        lines += [f"  {start} {script}{'' if finetune else ' --config_path YOUR_CONFIG'}" for script in self.scripts]
        lines += _describe_table(self.pretrained.symbols, out)
        if not self.reads(self.pretrained):
            lines.append(
                "This encoder has Kokoro's symbols, so it suits only a StyleTTS2 that is trained from scratch. "
                "For a pretrained one, build the corpus with --voice styletts2."
            )
        elif not self.patched_checkpoint:
            lines.append(
                "Beware: train_finetune.py loads `pretrained_model` after this folder, and the English encoder in that "
                "file then replaces yours, silently. To fine-tune, export again with --tts-checkpoint FILE."
            )
            hidden = self.pretrained.encoder.shape.hidden
            if hidden != Shape().hidden:
                lines.append(f"The hidden size is {hidden}, and published checkpoints need 768. That flag widens it.")
        return lines


def stock_settings(pretrained: Pretrained) -> dict[str, Any]:
    """The arguments of `AlbertConfig` for a stock loader. With a text branch they make it fail, and say why."""
    settings = albert_settings(pretrained.encoder.shape, len(pretrained.symbols))
    return settings | ({"hidden_act": _NEEDS_OWN_LOADER} if pretrained.branch else {})


def write_plbert_dir(pretrained: Pretrained, folder: Path) -> None:
    write_text(folder / CONFIG, yaml.safe_dump({"model_params": stock_settings(pretrained)}, sort_keys=False))
    # The loader deletes the position ids, and fails if they aren't there.
    weights = encoder_tensors(pretrained) | {_POSITION_IDS: torch.arange(MAX_POSITIONS)[None]}
    name = f"step_{pretrained.step}.t7"
    with (folder / name).open("wb") as file:
        torch.save({"net": {_PREFIX + key: tensor for key, tensor in weights.items()}, "step": pretrained.step}, file)
    if pretrained.branch:
        pretrained.branch.write(folder, albert_settings(pretrained.encoder.shape, len(pretrained.symbols)), name)


def load_with_own_loader(folder: Path) -> Forward:
    """By the copy of the loader that was just written there."""
    model = runpy.run_path(str(folder / LOADER))["load_plbert"](folder).eval()
    return lambda ids, mask: torch.cat([model(ids, attention_mask=mask), model.text_branch(ids, mask)], dim=-1)


def loading_problems(folder: Path) -> list[str]:
    """Each reason why StyleTTS2 would fail on this folder, or would leave part of its encoder random."""
    return _inspect(folder)[0]


def _describe_table(table: SymbolTable, out: Path) -> list[str]:
    lines = []
    if len(table) != len(STOCK_SYMBOLS):
        lines.append(
            "n_token also sizes StyleTTS2's text encoder, and Utils/ASR/config.yml has one for its aligner. "
            "Their pretrained weights have 178 rows and must be resized."
        )
    if not table.is_stock and not is_kokoros(table):
        changes = {index: symbol for index, symbol in table.changes().items() if not is_placeholder(symbol)}
        shown = ", ".join(f"{index} is {symbol!a}" for index, symbol in list(changes.items())[:8])
        lines.append(
            f"The symbol table differs from StyleTTS2's at {len(changes)} id(s): {shown}. {LAUNCHER} gives it to "
            f"meldataset.py and text_utils.py; for inference, take `TextCleaner` from {out / TABLE_MODULE}. The text "
            "encoder and the aligner read the same ids, and must learn the changed ones in fine-tuning."
        )
    return lines


def _inspect(folder: Path) -> tuple[list[str], torch.nn.Module | None, dict[str, Tensor]]:
    from transformers import AlbertConfig, AlbertModel

    if not (folder / CONFIG).is_file():
        return [f"There is no {CONFIG}."], None, {}
    try:
        model = AlbertModel(AlbertConfig(**read_yaml(folder / CONFIG)["model_params"]))
    except Exception as error:
        return [f"{CONFIG} has no model_params that make an ALBERT: {error!r}."], None, {}
    numbers = {f.name: f.name.split("_")[-1].split(".")[0] for f in sorted(folder.glob("step_*")) if f.is_file()}
    odd = [name for name, number in numbers.items() if not number.isdecimal()]
    if odd:
        return [f"{odd[0]} starts with 'step_' but doesn't end in a number, which crashes the loader."], None, {}
    file = folder / f"step_{max(map(int, numbers.values()), default='N')}.t7"
    if not file.is_file():
        return [f"The loader would open {file.name}, which doesn't exist."], None, {}
    net = load_torch_file(file).get("net")
    if not isinstance(net, dict):
        return [f"{file.name} has no 'net'."], None, {}

    arriving = {key[len(_PREFIX) :]: tensor for key, tensor in net.items() if key[7:].startswith("encoder.")}
    problems = []
    if not any(key.startswith(_PREFIX) for key in net):
        problems.append(f"The keys in {file.name} start like {next(iter(net), '')!r}, not with {_PREFIX!r}.")
    if arriving.pop(_POSITION_IDS, None) is None:
        problems.append(f"{file.name} lacks {_PREFIX}{_POSITION_IDS}, so the loader raises KeyError.")
    expected = model.state_dict()
    # StyleTTS2 never reads the pooler's output.
    used = [name for name in expected if not name.startswith("pooler.")]
    missing = [name for name in used if name not in arriving]
    if missing:
        problems.append(f"{len(missing)} of {len(used)} tensors would stay random, such as {missing[0]}.")
    for name, tensor in arriving.items():
        if name not in expected:
            problems += [] if name.endswith("token_type_ids") else [f"{name} would be ignored."]
        elif tensor.shape != expected[name].shape:
            problems.append(f"{name} is {tuple(tensor.shape)}, but {CONFIG} makes it {tuple(expected[name].shape)}.")
    return problems, model, arriving


def _table_module(table: SymbolTable) -> str:
    pieces = f"re.findall({f' |[^ {JOINER}]+'!a}, text)" if table.has_long_phones else "text"
    return (
        '"""The symbol table that this encoder was trained with, in the form that StyleTTS2 uses."""\n\n'
        + ("import re\n\n" if table.has_long_phones else "")
        + f"symbols = {list(table.symbols)!a}\n"
        "dicts = {symbol: index for index, symbol in enumerate(symbols)}\n\n\n"
        "class TextCleaner:\n"
        "    def __init__(self, dummy=None):\n"
        "        self.word_index_dictionary = dicts\n\n"
        "    def __call__(self, text):\n"
        f"        return [dicts[symbol] for symbol in {pieces} if symbol in dicts]\n"
    )
