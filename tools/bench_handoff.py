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

import numpy as np

from plbert.api.load_voice import open_session
from plbert.corpus.store import Corpus
from plbert.runtime.folder import VoiceFolder
from plbert.runtime.session import Session
from plbert.runtime.styles import choose_style
from plbert.text.pipeline import Pipeline
from plbert.text.utterance import Utterance
from plbert.transcribing.listening import listen
from plbert.transcribing.whisper import Whisper
from plbert.voice.encoders import open_voice
from plbert.voice.for_runtime import network_of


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

    corpus = Corpus(next((options.work / "data").iterdir()))
    export = VoiceFolder(next((options.work / "voices").iterdir()))
    rows, table = held_out(corpus, options.sentences), corpus.maps.symbols
    _, style = choose_style(export.styles, options.style, corpus.manifest.language, is_tuned=False)
    sessions = {
        "its own encoder": Session.of(network_of(open_voice(str(export.record.voice)))),
        "the export": open_session(export),
    }
    durations = []
    for name, session in sessions.items():
        speech, frames = zip(*(session([0, *table.encode(row.phonemes), 0], style) for row in rows), strict=True)
        durations.append(np.concatenate([row[1:-1] for row in frames]))  # the silent ends would flatter any encoder
        if options.whisper:
            whisper = Whisper(options.lang, f"openai/whisper-{options.whisper}")
            errors = listen(whisper, [row.text for row in rows], speech, Pipeline(corpus.text).normalize)
            print(f"letter errors with {name}: {np.divide(*errors.sum(axis=0)):.1%}", flush=True)
    correlation, pace = np.corrcoef(durations)[0, 1], durations[1].sum() / durations[0].sum()
    print(f"{len(rows)} sentences, against the voice's own encoder: durations r {correlation:.3f}, pace {pace:.3f}")


if __name__ == "__main__":
    main()
