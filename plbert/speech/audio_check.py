"""What StyleTTS2 would make of a TTS list's recordings, and which of a language's sounds its aligner hardly knows."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import soundfile

from plbert.core.errors import InputError
from plbert.corpus.store import Corpus
from plbert.maps import SymbolTable
from plbert.maps.symbols import PUNCTUATION
from plbert.speech.transcripts import Transcript

AUDIO_KINDS = ("missing audio", "unreadable audio", "rate", "channels", "short audio", "long audio", "cut audio")
_RATE = 24_000
_PADDING, _FRAME = 10_000 / _RATE, 600 / _RATE  # seconds that StyleTTS2 adds to a clip, and that a symbol needs
SHORTEST_SECONDS, LONGEST_SECONDS = 41 * _FRAME - _PADDING, 30
# Each of these occurs over 200 times in StyleTTS2's own English list of 1.35M symbols, and any other under 25 times.
_ENGLISH = "ˈˌːɪntədɹslðkiɛzæʌmpwvʊɚfabehɑoʃɔᵻɐuŋɾɜɡʒjθʔ\u0329"
_RARE = 0.0005


def audio_problems(entries: Sequence[Transcript], root: Path, table: SymbolTable) -> dict[tuple[str, str], list[int]]:
    """Lines, by the kind of fault and its description."""
    if not root.is_dir():
        raise InputError(f"--audio-root {root} is not a folder.")
    lines = defaultdict(list)
    for entry in entries:
        for fault in _faults(root / entry.audio, len(table.locate(entry.text)) + 2):
            lines[fault].append(entry.line)
    return lines


def _faults(path: Path, symbols: int) -> list[tuple[str, str]]:
    if not path.is_file():
        return [("missing audio", "the audio file is missing")]
    try:
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)  # a header can be whole in a broken file
    except soundfile.SoundFileError:
        return [("unreadable audio", "the audio file can't be read")]
    seconds, channels = len(samples) / rate, samples.shape[1]
    is_short, is_long = seconds < SHORTEST_SECONDS, seconds > LONGEST_SECONDS
    checks = [
        (rate != _RATE, "rate", f"the audio has {rate} Hz, so StyleTTS2 resamples it to {_RATE} in every epoch"),
        (channels > 2, "channels", "the audio has over two channels, which crashes StyleTTS2's loader"),
        (is_short, "short audio", f"under {SHORTEST_SECONDS:.2f} s, so StyleTTS2 skips each batch that has it"),
        (is_long, "long audio", f"over {LONGEST_SECONDS} s, which is likely to exhaust the GPU's memory"),
        (seconds + _PADDING < symbols * _FRAME, "cut audio", "the audio is too short for its text, or is cut off"),
    ]
    return [(kind, message) for applies, kind, message in checks if applies]


def unfamiliar_sounds(corpus: Corpus) -> dict[str, float]:
    """Each one's share of the corpus's sounds, the commonest first."""
    counts = zip(corpus.maps.symbols.symbols, corpus.frequencies()[0].tolist(), strict=True)
    sounds = {symbol: count for symbol, count in counts if count and symbol not in {*PUNCTUATION, " "}}
    shares = {symbol: count / sum(sounds.values()) for symbol, count in sounds.items() if symbol not in set(_ENGLISH)}
    commonest_first = sorted(shares.items(), key=lambda item: -item[1])
    return {symbol: round(share, 4) for symbol, share in commonest_first if share >= _RARE}
