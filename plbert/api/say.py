"""`say`: speech from a voice, or from weights that were fine-tuned from it."""

import itertools
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from plbert.api.load_voice import open_pipeline, open_session
from plbert.core.atomic import check_not_an_input
from plbert.core.console import duration, progress
from plbert.core.decoding import read_text
from plbert.core.errors import InputError
from plbert.core.files import PathLike, atomic_write, optional_path
from plbert.runs.folders import KOKORO
from plbert.runtime.encoding import FORMATS, encoder
from plbert.runtime.folder import VoiceFolder, choose_voice
from plbert.runtime.kokoro import SAMPLE_RATE
from plbert.runtime.session import Session
from plbert.runtime.speech import speak
from plbert.runtime.styles import choose_style, default_style
from plbert.runtime.voice import check_speed
from plbert.text.passages import Piece, pieces_to_speak, warn_left_out

PIPE = "-"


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
    lexicon: PathLike | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Speaks `text`, a string or a `Path` to a file. Returns what `plbert say --json` prints.

    `run` is a voice, and `weights` a checkpoint of a fine-tune from it. The suffix of `out` says its format, and "-"
    writes WAV to standard output. `style` is a style by name or as a file. `stock` is a second file, for the same
    phonemes in the stock voice.
    """
    check_speed(speed)
    text_file = None if isinstance(text, str) else Path(text)
    for flag, file, other in (("--out", out, stock), ("--stock", stock, None)):
        if file and (flag, str(file)) != ("--out", PIPE):
            if _format_of(Path(file)) not in FORMATS:
                raise InputError(f"{flag} names a file that ends in .{', .'.join(FORMATS)}, not {file}.")
            check_not_an_input(Path(file), flag, [optional_path(other), text_file, optional_path(lexicon)])
    voice = choose_voice(run)
    pipeline, left_out = open_pipeline(voice, lang, g2p, lexicon), list[str]()
    words = read_text(text_file, encoding) if text_file else str(text)
    pieces = list(pieces_to_speak(words, pipeline, voice.symbols, left_out.append, speed))
    for word in left_out:
        warn_left_out(word)
    if not any(piece.words for piece in pieces):
        raise InputError(f"There is no word to say in {text_file or repr(words[:60])}.")
    is_tuned, language = bool(weights or voice.record.tuned), pipeline.spec.language
    session = open_session(voice, weights)
    style_name, vectors = choose_style({} if weights else voice.styles, style, language, is_tuned)

    with _output(optional_path(out), optional_path(stock)) as (path, audio_file):
        seconds = _write(session, pieces, vectors, speed, audio_file, _format_of(path))
    if stock:
        with _output(Path(stock), None) as (_, audio_file):
            stock_vectors = default_style(language)[1] if is_tuned else vectors
            _write(_stock_session(voice), pieces, stock_vectors, speed, audio_file, _format_of(Path(stock)))
    return {
        "out": str(path),
        "run": str(voice.path),
        "seconds": seconds,
        "phonemes": [piece.phonemes for piece in pieces if piece.words],
        "left_out": left_out,
        "style": style_name,
        "fine_tuned": is_tuned,
        "stock": stock and str(stock),
    }


def _format_of(path: Path) -> str:
    return "wav" if str(path) == PIPE else path.suffix.lower().removeprefix(".")


def _stock_session(voice: VoiceFolder) -> Session:
    from plbert.voice.checkpoint import TtsCheckpoint
    from plbert.voice.download import checkpoint_of
    from plbert.voice.for_runtime import network_of
    from plbert.voice.voice import Voice

    checkpoint = TtsCheckpoint.read(checkpoint_of(voice.record.voice or KOKORO))
    return Session.of(network_of(Voice(checkpoint.encoder(voice.symbols), checkpoint)))


@contextmanager
def _output(named: Path | None, taken: Path | None) -> Iterator[tuple[Path, IO[bytes]]]:
    if named and str(named) == PIPE:
        yield named, sys.stdout.buffer
        return
    path = named or _reserved_name(taken)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with atomic_write(path) as draft, draft.open("wb") as file:
            yield path, file
    except BaseException:
        if not named:
            path.unlink()
        raise


def _reserved_name(taken: Path | None) -> Path:
    """Makes an empty file under a free name, so that no other process takes it too."""
    for number in itertools.count(1):
        name = Path(f"speech-{number}.wav" if number > 1 else "speech.wav")
        if not taken or name.resolve() != taken.resolve():
            with suppress(FileExistsError):
                name.touch(exist_ok=False)
                break
    return name


def _write(
    session: Session, pieces: Sequence[Piece], style: np.ndarray, speed: float, file: IO[bytes], kind: str
) -> float:
    """Writes each piece as it is spoken, so that memory doesn't grow with the text. Returns the seconds."""
    seconds = 0.0
    with encoder(file, kind) as write, progress("speaking") as update:
        for done, piece in enumerate(pieces, start=1):
            samples = speak(session, piece, style, speed)
            write(samples)
            file.flush()
            seconds += len(samples) / SAMPLE_RATE
            update(done / len(pieces), f"{duration(seconds)} of speech")
    return round(seconds, 2)
