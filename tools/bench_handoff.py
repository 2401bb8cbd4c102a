"""From text to speech in the README's four commands, and what the hand-off keeps of the real Kokoro.

    python tools/bench_handoff.py --lang tr --source SENTENCES.txt [--work DIR]

It runs build-map, train, export and say with their defaults, and times them. Then Kokoro speaks held-out sentences with
its own encoder and with the export's. Their durations are compared, and Whisper transcribes both.
"""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

import torch

from plbert.corpus.store import Corpus
from plbert.runs.folders import Export
from plbert.text.language import base_language
from plbert.text.utterance import Utterance
from plbert.voice.download import checkpoint_of
from plbert.voice.encoders import open_encoder, voice_of
from plbert.voice.speaking import Speaker
from plbert.voice.styles import choose_style
from plbert.voice.voice import Voice


def four_commands(options: argparse.Namespace) -> None:
    """Each one that has finished before carries on from there, so it is timed only in a new --work folder."""
    options.work.mkdir(exist_ok=True)
    voice = ["--voice", options.voice.resolve()] if options.voice else []
    for command in (
        ["build-map", "--lang", options.lang, "--source", options.source.resolve(), *voice],
        ["train", "--config", options.config] if options.config else ["train"],
        ["export", "--text-model", options.text_model] if options.text_model else ["export"],
        ["say", options.text],
    ):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "plbert", *command], cwd=options.work, check=True)
        print(f"{command[0]} took {time.perf_counter() - started:.0f} s", flush=True)


def held_out(corpus: Corpus, count: int) -> list[Utterance]:
    """Plain sentences from the end of the held-out split. The bridge takes its text from the start."""
    rows = list(corpus.validation.utterances([len(corpus.validation.block_sizes) - 1]))
    plain = [row for row in rows if re.fullmatch(r"[\w ,']+\.", row.text) and row.text[1:].islower()]
    return ([row for row in plain if 6 <= len(row.words) <= 12] or plain or rows)[-count:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--source", type=Path, required=True)
    parser.add_argument("--voice", type=Path, help="A .pth file, in place of the Kokoro that plbert downloads.")
    parser.add_argument("--style", help="Default: as for `say`.")
    parser.add_argument("--text", default="Bugün hava çok güzel.")
    parser.add_argument("--config", help="For `train`.")
    parser.add_argument("--text-model", help="For `export`.")
    parser.add_argument("--whisper", default="base", help="Its size. With an empty name, nothing is transcribed.")
    parser.add_argument("--sentences", type=int, default=20)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    four_commands(options)

    corpus, export = Corpus(next((options.work / "data").iterdir())), Export(next((options.work / "voices").iterdir()))
    rows, table = held_out(corpus, options.sentences), corpus.maps.symbols
    stock, ours = Voice.read(checkpoint_of(str(export.record.voice))), voice_of(export)
    _, style = choose_style(ours, options.style, corpus.manifest.language, is_tuned=False)
    speakers = {
        "its own encoder": Speaker(stock.encoder(), stock, style),
        "the export": Speaker(open_encoder(export.path), ours, style),
    }
    durations = []
    for name, speaker in speakers.items():
        spoken = [speaker.with_prosody([0, *table.encode(row.phonemes), 0]) for row in rows]
        # The long silences at both ends would flatter any encoder.
        durations.append(torch.cat([prosody.durations[1:-1].float() for _, prosody in spoken]))
        if options.whisper:
            from judges import Listener, for_judges, letter_errors

            heard = Listener(base_language(options.lang), options.whisper).hear(
                [for_judges(samples) for samples, _ in spoken]
            )
            wrong, letters = letter_errors([row.text for row in rows], heard).sum(axis=0)
            print(f"letter errors with {name}: {wrong / letters:.1%}", flush=True)
    correlation, pace = torch.stack(durations).corrcoef()[0, 1], durations[1].sum() / durations[0].sum()
    print(f"{len(rows)} sentences, against the voice's own encoder: durations r {correlation:.3f}, pace {pace:.3f}")


if __name__ == "__main__":
    main()
