"""How fast a voice speaks, against Kokoro's published graph and Piper, and whether its shipped forms lose anything.

    python tools/bench_ship.py VOICE SENTENCES.txt [--parts speed latency quality] [--earlier PYTHON EARLIER_VOICE]

`speed` times each graph on one thread, in turns. `latency` times the first audio of the first three sentences, and
`plbert say` of the first one from start to end, on all cores; --earlier does the same for another installation.
`quality` compares the shipped form with the voice itself, with 95% intervals from resampling sentences in pairs.
See judges.py for what to install.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

import plbert
from plbert.core.hub import KOKORO_GRAPH, download
from plbert.runtime.kokoro import SAMPLE_RATE
from plbert.runtime.styles import choose_style, style_for
from plbert.voice.kokoro_graph import GRAPH

_TIMED_SENTENCES, _TURNS = 4, 3
_PIPER = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
_PIPER_TEXT = "The little boat sailed on through the night, and nobody in the village ever saw it again."


def one_thread(file: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options)


def piper() -> Callable[[Any], float]:
    """It speaks one English sentence, whatever it is given."""
    file = download("rhasspy/piper-voices", [f"{_PIPER}.json", _PIPER]) / _PIPER
    config, session = json.loads(Path(f"{file}.json").read_bytes()), one_thread(file)
    symbols = f"^{plbert.phonemize(_PIPER_TEXT, 'en-us', voice='none')[0].phonemes}$"
    ids = np.array([[number for symbol in "_".join(symbols) for number in config["phoneme_id_map"].get(symbol, ())]])
    inputs = {"input": ids, "input_lengths": np.array([ids.size]), "scales": np.array([0.667, 1, 0.8], "f4")}
    return lambda _: session.run(None, inputs)[0].size / config["audio"]["sample_rate"]


def speed(voice: Path, shipped: Path, texts: Sequence[str]) -> None:
    loaded = plbert.load_voice(voice)
    _, style = choose_style(loaded.folder.styles, None, loaded.pipeline.spec.language, False)

    def seconds_spoken(session: onnxruntime.InferenceSession, ids: list[int]) -> float:
        inputs = {"input_ids": np.array([ids]), "style": style_for(style, len(ids)), "speed": np.ones(1, "f4")}
        return session.run(None, inputs)[0].size / SAMPLE_RATE

    graphs: dict[str, Callable[[list[int]], float]] = {
        "Kokoro's published graph": partial(seconds_spoken, one_thread(download(KOKORO_GRAPH, [GRAPH]) / GRAPH)),
        "the shipped graph": partial(seconds_spoken, one_thread(shipped / "model.onnx")),
        "Piper's en_US-ljspeech-medium": piper(),
    }
    rows = [pieces[0].ids for pieces in plbert.phonemize(texts[:_TIMED_SENTENCES], run=voice, for_speech=True)]
    taken, spoken = np.zeros((2, len(graphs)))
    for turn, ids in enumerate([rows[0], *rows]):
        for side, speak in enumerate(graphs.values()):
            started, seconds = time.perf_counter(), speak(ids)
            if turn:  # the first only warms up
                taken[side] += time.perf_counter() - started
                spoken[side] += seconds
    for name, cost in zip(graphs, taken / spoken, strict=True):
        print(f"{name}: {cost:.2f} s for a second of speech, {taken[0] / spoken[0] / cost:.2f} times as fast")


def latency(voice: Path, texts: Sequence[str], work: Path, earlier: Sequence[str] | None) -> None:
    """The commands come first, since a child's peak of memory counts that of this process."""
    for name, (python, folder) in {
        "say": (sys.executable, voice),
        **({"the earlier say": earlier} if earlier else {}),
    }.items():
        runs = []
        for _ in range(_TURNS):
            command = [
                str(python),
                "-m",
                "plbert",
                "say",
                "--run",
                str(Path(folder).resolve()),
                "--out",
                "say.wav",
                texts[0],
            ]
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=work, stdout=subprocess.DEVNULL).pid, 0)
            assert not status
            runs.append((time.perf_counter() - started, usage.ru_maxrss / 1e6))
        print("{}: {:.1f} s from start to end, in {:.2f} GB".format(name, *np.median(runs, axis=0)))
    loaded, firsts = plbert.load_voice(voice), []
    for reply in [texts[:3], *(texts[start : start + 3] for start in range(0, min(len(texts), 30), 3))]:
        started = time.perf_counter()
        next(loaded.stream(" ".join(reply)))
        firsts.append(time.perf_counter() - started)
    cores = len(os.sched_getaffinity(0))
    print(f"first audio, {cores} core(s): median {np.median(firsts[1:]):.2f} s, at most {max(firsts[1:]):.2f} s")


def quality(folders: dict[str, Path], texts: Sequence[str]) -> None:
    from bench_adapt import paired_interval
    from judges import JUDGING_WHISPER, for_judges, predicted_quality

    from plbert.transcribing.listening import listen
    from plbert.transcribing.whisper import Whisper

    scores = []
    for name, folder in folders.items():
        loaded = plbert.load_voice(folder)
        speech = [np.concatenate(list(loaded.stream(text))) for text in texts]
        letters = listen(
            Whisper(loaded.pipeline.spec.language, JUDGING_WHISPER), texts, speech, loaded.pipeline.normalize
        )
        predicted = predicted_quality(list(map(for_judges, speech)))
        scores.append([letters, np.column_stack([predicted, np.ones(len(texts))])])
        letter_gap, quality_gap = map(paired_interval, scores[0], scores[-1])
        print(
            f"{name}: letters {np.divide(*letters.sum(axis=0)):.1%} ({letter_gap[0]:+.1%} to {letter_gap[1]:+.1%}), "
            f"quality {predicted.mean():.2f} ({quality_gap[0]:+.2f} to {quality_gap[1]:+.2f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("voice", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--parts", nargs="+", default=["latency", "speed", "quality"])
    parser.add_argument("--earlier", nargs=2)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    texts = options.sentences.read_text("utf-8").splitlines()

    def shipped(bits: int) -> Path:
        folder = options.work / f"{options.voice.resolve().name}-{bits}-bits"
        if not folder.exists():
            decibels = plbert.export(options.voice, to="kokoro-onnx", out=folder, small=bits == 8)["max_difference"]
            print(f"{bits} bits: {(folder / 'model.onnx').stat().st_size / 1e6:.0f} MB, spectra {decibels:.2f} dB off")
        return folder

    if "latency" in options.parts:
        latency(options.voice, texts, options.work, options.earlier)
    if "speed" in options.parts:
        speed(options.voice, shipped(8), texts)
    if "quality" in options.parts:
        quality({"the voice": options.voice, "8 bits": shipped(8)}, texts)


if __name__ == "__main__":
    main()
