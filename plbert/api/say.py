"""`say`: speech from a Kokoro export, or from weights that were fine-tuned from it."""

import io
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch

from plbert.api.phonemize import open_pipeline
from plbert.atomic import check_not_an_input
from plbert.errors import InputError, quoted
from plbert.files import PathLike, atomic_write
from plbert.formats.albert import albert_settings
from plbert.formats.styles import read_styles
from plbert.formats.voice import Voice, kokoro_config
from plbert.runs.folders import Export
from plbert.runs.locate import open_folder
from plbert.text.passages import Phonemes, phonemize_texts
from plbert.voices import INSTALL_KOKORO, KOKORO, checkpoint_of

_RATE = 24_000


def say(
    text: str,
    run: PathLike,
    out: PathLike,
    *,
    weights: PathLike | None = None,
    style: PathLike | None = None,
    stock: PathLike | None = None,
    lang: str | None = None,
    g2p: str | None = None,
) -> dict[str, Any]:
    """Writes `text` as a WAV file, and returns what `plbert say --json` prints.

    `run` is an export for Kokoro, and `weights` a checkpoint of a fine-tune from it. `style` is one of Kokoro's voices,
    by name or as a file. `stock` is a second file, for the same phonemes in the voice as it was before the export.
    """
    if not isinstance(export := open_folder(run), Export) or export.record.to != KOKORO:
        raise InputError(
            f"{run} is not an export for Kokoro. Make one: plbert export --run {quoted(run)} --to kokoro --out DIR"
        )
    if missing := [name for name in ("kokoro", "loguru") if not find_spec(name)]:
        raise InputError(
            f"Speaking needs {missing[0]}. Its dependencies would replace `phonemizer`, so run: {INSTALL_KOKORO}"
        )
    for flag, file, other in (("--out", out, stock), ("--stock", stock, None)):
        if file and Path(file).suffix.lower() != ".wav":
            raise InputError(f"{flag} names a .wav file, not {file}.")
        if file and other:
            check_not_an_input(Path(file), flag, [Path(other)])
    pipeline, table = open_pipeline(lang, export.path, None, g2p, None, None)
    assert table
    if not (pieces := phonemize_texts(text, pipeline, table)):
        raise InputError(f"There is no word to say in {text!r:.60}.")
    style_name, styles = read_styles(style, pipeline.spec.language)

    from plbert.model.text_branch import kokoro_with, load_kokoro  # it imports transformers, which is slow

    voice = Voice.read(Path(weights) if weights else export.path / "kokoro.pth")
    if weights and export.record.text_branch and not voice.has_text_branch:
        raise InputError(f"{weights} has no text branch, so it was not fine-tuned from {run}.")
    try:
        seconds = _speak(load_kokoro(export.path, voice.content), pieces, styles, Path(out))
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{voice.path} doesn't go with {run}. {' '.join(str(error).split()):.300}") from error
    if stock:
        original = Voice.read(checkpoint_of(export.record.voice or KOKORO))
        shape = albert_settings(original.encoder(table).encoder.shape, len(table))
        config = kokoro_config(export.path) | {"n_token": shape.pop("vocab_size"), "plbert": shape}
        _speak(kokoro_with(config, original.content), pieces, styles, Path(stock))
    return {
        "out": str(out),
        "seconds": seconds,
        "phonemes": [piece.phonemes for piece in pieces],
        "style": style_name,
        "fine_tuned": bool(weights),
        "stock": stock and str(stock),
    }


def _speak(model: Any, pieces: Sequence[Phonemes], styles: torch.Tensor, out: Path) -> float:
    with torch.random.fork_rng(devices=[]):  # the decoder draws noise
        torch.manual_seed(0)
        rows = (model.forward_with_tokens(torch.tensor([piece.ids]), styles[len(piece.ids) - 3])[0] for piece in pieces)
        audio = np.concatenate([row.numpy().ravel() for row in rows])
    soundfile.write(content := io.BytesIO(), audio.clip(-1, 1), _RATE, format="WAV")
    out.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(out) as draft:
        draft.write_bytes(content.getvalue())
    return round(len(audio) / _RATE, 2)
