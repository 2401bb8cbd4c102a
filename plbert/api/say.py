"""`say`: speech from a Kokoro export, or from weights that were fine-tuned from it."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import soundfile

from plbert.core.atomic import check_not_an_input
from plbert.core.console import duration, progress
from plbert.core.console import say as tell
from plbert.core.decoding import read_text
from plbert.core.errors import InputError, quoted
from plbert.core.files import PathLike, atomic_write, optional_path, visible_entries
from plbert.exports.choices import VOICES_FOLDER
from plbert.runs.folders import EXPORT_RECORD, Export
from plbert.runs.locate import open_folder
from plbert.text.passages import Phonemes, sentences_to_speak
from plbert.text.pipeline import Pipeline
from plbert.voice.download import checkpoint_of
from plbert.voice.encoders import open_encoder, tuned_encoder, voice_of
from plbert.voice.network.generator import SAMPLE_RATE
from plbert.voice.published import KOKORO
from plbert.voice.speaking import Speaker
from plbert.voice.styles import choose_style, default_style
from plbert.voice.voice import Voice

_SLOWEST, _FASTEST = 0.25, 4


def say(
    text: str | os.PathLike[str],
    run: PathLike | None = None,
    out: PathLike | None = None,
    *,
    weights: PathLike | None = None,
    style: PathLike | None = None,
    speed: float = 1,
    stock: PathLike | None = None,
    lang: str | None = None,
    g2p: str | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Writes `text`, a string or a `Path` to a file, as a WAV file. Returns what `plbert say --json` prints.

    `run` is an export for Kokoro, by default the newest under `voices/`, and `weights` a checkpoint of a fine-tune from
    it. `style` is a style by name or as a file. `stock` is a second file, for the same phonemes in the stock voice.
    """
    if not _SLOWEST <= speed <= _FASTEST:
        raise InputError(f"--speed takes a factor from {_SLOWEST} to {_FASTEST}, such as 1.2, not {speed:g}.")
    text_file = None if isinstance(text, str) else Path(text)
    for flag, file, other in (("--out", out, stock), ("--stock", stock, None)):
        if file and Path(file).suffix.lower() != ".wav":
            raise InputError(f"{flag} names a .wav file, not {file}.")
        if file:
            check_not_an_input(Path(file), flag, [optional_path(other), text_file])
    export = _export(run)
    source = open_encoder(export.path)
    voice = Voice.read(Path(weights)) if weights else voice_of(export)
    speaking_source = tuned_encoder(voice, source) if weights else source
    pipeline = Pipeline.restore(source.text_spec(lang), g2p)
    words = read_text(text_file, encoding) if text_file else str(text)
    pieces = sentences_to_speak(words, pipeline, source.symbols)
    if not pieces:
        raise InputError(f"There is no word to say in {text_file or repr(words[:60])}.")
    is_tuned = bool(weights or export.record.tuned)
    style_name, vectors = choose_style(voice, style, pipeline.spec.language, is_tuned)

    out = Path(out) if out else _unused_name(optional_path(stock))
    seconds = _speak(Speaker(speaking_source, voice, vectors), pieces, speed, out)
    if stock:
        original = Voice.read(checkpoint_of(export.record.voice or KOKORO))
        stock_vectors = default_style(pipeline.spec.language)[1] if is_tuned else vectors
        _speak(Speaker(original.encoder(source.symbols), original, stock_vectors), pieces, speed, Path(stock))
    return {
        "out": str(out),
        "run": str(export.path),
        "seconds": seconds,
        "phonemes": [piece.phonemes for piece in pieces],
        "style": style_name,
        "fine_tuned": is_tuned,
        "stock": stock and str(stock),
    }


def _export(run: PathLike | None) -> Export:
    if run is None:
        exports = [Export(path) for path in visible_entries(VOICES_FOLDER) if (path / EXPORT_RECORD).is_file()]
        voices = [export for export in exports if export.record.to == KOKORO]
        if not voices:
            raise InputError(
                f"There is no Kokoro voice under {VOICES_FOLDER}/. `plbert export` makes one, and --run names another. "
                "A StyleTTS2 voice speaks through StyleTTS2 itself, as docs/styletts2.md shows."
            )
        run = max(voices, key=lambda export: (export.path / EXPORT_RECORD).stat().st_mtime).path
        if len(voices) > 1:
            tell(f"Speaking with {run}, the newest of {len(voices)} voices. --run names another.")
    export = open_folder(run)
    if not isinstance(export, Export) or export.record.to != KOKORO:
        raise InputError(f"{run} is not an export for Kokoro. Make one: plbert export --run {quoted(run)} --to kokoro")
    return export


def _unused_name(taken: Path | None) -> Path:
    """A file that the user didn't name is never replaced."""
    names = (Path(f"speech-{number}.wav" if number > 1 else "speech.wav") for number in itertools.count(1))
    return next(
        name for name in names if not os.path.lexists(name) and not (taken and name.resolve() == taken.resolve())
    )


def _speak(speaker: Speaker, pieces: Sequence[Phonemes], speed: float, out: Path) -> float:
    """Writes each piece as it is spoken, so that memory doesn't grow with the text. Returns the seconds."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        atomic_write(out) as draft,
        soundfile.SoundFile(draft, "w", SAMPLE_RATE, 1, "PCM_16", format="WAV") as file,
        progress("speaking") as update,
    ):
        for done, piece in enumerate(pieces, start=1):
            file.write(speaker(piece.ids, speed))
            update(done / len(pieces), f"{duration(file.frames / SAMPLE_RATE)} of speech")
        return round(file.frames / SAMPLE_RATE, 2)
