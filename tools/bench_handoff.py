"""From text to speech in four commands with the real Kokoro weights, and what the hand-off keeps of that voice.

python tools/bench_handoff.py --lang tr --source SENTENCES.txt --style af_heart.bin [--work DIR]

It runs build-map, train, export and say with their defaults, and times them. Then Kokoro speaks held-out sentences with
its own encoder and with the export's. Their durations and pitch are compared, and Whisper transcribes both.
"""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from duration_predictor import frames
from kokoro_voice import stock_kokoro, write_checkpoint
from rapidfuzz.distance import Levenshtein
from torch import Tensor

from plbert.corpus.store import Corpus
from plbert.formats.styles import read_styles
from plbert.model.text_branch import load_kokoro
from plbert.text.language import base_language
from plbert.text.utterance import Utterance

_VOICED_HERTZ = 60


def four_commands(voice: Path, options: argparse.Namespace) -> Corpus:
    """Each one that has finished before carries on from there, so it is timed only in a new --work folder."""
    for command in (
        ["build-map", "--lang", options.lang, "--voice", voice.resolve(), "--source", options.source.resolve()],
        ["train", "--config", options.config] if options.config else ["train"],
        ["export", "--out", "my_voice", *(["--text-model", options.text_model] if options.text_model else [])],
        ["say", options.text, "--run", "my_voice", "--out", "hello.wav", "--style", options.style.resolve()],
    ):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "plbert", *command], cwd=options.work, check=True)
        print(f"{command[0]} took {time.perf_counter() - started:.0f} s", flush=True)
    return Corpus(next((options.work / "data").iterdir()))


def held_out(corpus: Corpus, count: int) -> list[Utterance]:
    """Plain sentences from the end of the held-out split. The bridge takes its text from the start."""
    rows = corpus.validation.utterances([len(corpus.validation.block_sizes) - 1])
    plain = [row for row in rows if re.fullmatch(r"[\w ,']+\.", row.text) and row.text[1:].islower()]
    return ([row for row in plain if 8 <= len(row.words) <= 16] or plain)[-count:]


@torch.no_grad()
def prosody(model: Any, phonemes: str, styles: Tensor, timing: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Durations, and pitch in Hz. With the same `timing`, two voices' pitch can be compared frame by frame."""
    ids = torch.tensor([[0, *(model.vocab[symbol] for symbol in phonemes), 0]])
    style, lengths = styles[len(phonemes) - 1, :, 128:], torch.tensor([ids.shape[1]])
    durations, features = frames(model, model.bert(ids), style, lengths)
    repeats = (durations[0] if timing is None else timing).round().clamp(min=1).long()
    return durations[0], model.predictor.F0Ntrain(features.repeat_interleave(repeats, dim=1).mT, style)[0][0]


def correlation(*sides: Tensor) -> float:
    return float(torch.stack(sides).corrcoef()[0, 1])


def agreement(own: Sequence[tuple[Tensor, Tensor]], other: Sequence[tuple[Tensor, Tensor]]) -> str:
    """The ids 0 at both ends are left out: their long silences would flatter any encoder."""
    durations = [torch.cat([durations[1:-1] for durations, _ in side]) for side in (own, other)]
    pitches = [torch.cat([pitch for _, pitch in side]) for side in (own, other)]
    voiced = pitches[0] > _VOICED_HERTZ
    return (
        f"durations r {correlation(*durations):.3f}, pace {durations[1].sum() / durations[0].sum():.3f}, "
        f"voiced pitch r {correlation(pitches[0][voiced], pitches[1][voiced]):.3f}"
    )


@torch.no_grad()
def letter_errors(model: Any, rows: Sequence[Utterance], styles: Tensor, whisper: str, language: str) -> float:
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    listener: Any = WhisperForConditionalGeneration.from_pretrained(whisper)
    processor: Any = WhisperProcessor.from_pretrained(whisper)
    errors = letters = 0
    torch.manual_seed(0)
    for row in rows:
        audio = model(row.phonemes, styles[len(row.phonemes) - 1])
        at_16k = torch.fft.irfft(torch.fft.rfft(audio), len(audio) * 2 // 3) * 2 / 3
        inputs = processor(at_16k.numpy(), sampling_rate=16_000, return_tensors="pt").input_features
        tokens = listener.generate(inputs, language=language, max_new_tokens=60)
        texts = row.text, processor.batch_decode(tokens, skip_special_tokens=True)[0]
        said, heard = (re.sub(r"\W", "", text.lower()) for text in texts)
        errors, letters = errors + min(len(said), Levenshtein.distance(said, heard)), letters + len(said)
    return errors / letters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--source", type=Path, required=True)
    parser.add_argument("--style", type=Path, required=True, help="One of Kokoro's voice files.")
    parser.add_argument("--text", default="Bugün hava çok güzel.")
    parser.add_argument("--config", help="For `train`.")
    parser.add_argument("--text-model", help="For `export`.")
    parser.add_argument("--whisper", default="openai/whisper-base", help="With an empty name, nothing is transcribed.")
    parser.add_argument("--sentences", type=int, default=20)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    voice, styles = write_checkpoint(options.work / "kokoro"), read_styles(options.style, options.lang)[1]
    rows = held_out(four_commands(voice, options), options.sentences)
    stock, ours = stock_kokoro(voice), load_kokoro(options.work / "my_voice")
    stock.vocab = ours.vocab  # a sound that Kokoro lacks has one of its unused ids

    own = [prosody(stock, row.phonemes, styles) for row in rows]
    bridged = [prosody(ours, row.phonemes, styles, timing) for row, (timing, _) in zip(rows, own, strict=True)]
    print(f"{len(rows)} sentences, against the voice's own encoder: {agreement(own, bridged)}", flush=True)
    for name, model in {"its own encoder": stock, "the export": ours}.items() if options.whisper else ():
        errors = letter_errors(model, rows, styles, options.whisper, base_language(options.lang))
        print(f"letter errors with {name}: {errors:.1%}", flush=True)


if __name__ == "__main__":
    main()
