"""A shipped voice under its real runtime, against `plbert say` and against the stock Kokoro graph.

    python tools/bench_ship.py VOICE SENTENCES.txt --python ENV/bin/python [--to kokoro-onnx sherpa-onnx]

ENV has kokoro-onnx, sherpa-onnx and soundfile, and needs neither torch nor plbert. It runs the program of the export's
model card, with the phonemes made beforehand. The first runtime's `--small` form is then compared with its large one,
with 95% intervals from resampling sentences in pairs. See judges.py for what else to install.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
from bench_adapt import paired_interval
from judges import Listener, for_judges, letter_errors, predicted_quality

import plbert
from plbert.core.hub import KOKORO_GRAPH, download
from plbert.runs.folders import RUNTIMES, Export
from plbert.text.language import base_language
from plbert.text.spec import TextSpec
from plbert.voice import kokoro_graph
from plbert.voice.encoders import open_encoder, voice_of
from plbert.voice.speaking import Speaker
from plbert.voice.styles import choose_style, style_for

_TIMED_SENTENCES = 3


def spoken_by_runtime(folder: Path, phonemes: Sequence[list[str]], python: Path) -> list[np.ndarray]:
    card = (folder / "README.md").read_text("utf-8")
    program = re.findall(r"```python\n(.*?)```", card, re.DOTALL)[-1].replace("import plbert\n", "")
    start, _, rest = re.split(r"(sentences = .*\n)", program)
    load, speak = re.split(r"(?m)^(?=speech = |request = )", rest)
    speak = speak.replace('"speech.wav"', 'folder / f"{number}.wav"').replace("\n", "\n    ")
    loop = f"for number, sentences in enumerate({json.dumps(phonemes)}):\n    {speak}"
    (folder / "bench.py").write_text(start + load + loop, encoding="utf-8")
    subprocess.run([python, folder / "bench.py"], check=True)
    return [soundfile.read(folder / f"{number}.wav", dtype="float32")[0] for number in range(len(phonemes))]


def relative_speed(graph: Path, rows: Sequence[list[int]], style: np.ndarray) -> float:
    """Samples a second on one thread, as a multiple of the stock graph's. The two take turns."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    stock = download(KOKORO_GRAPH, [kokoro_graph.GRAPH]) / kokoro_graph.GRAPH
    sessions = [onnxruntime.InferenceSession(file, options) for file in (graph, stock)]
    samples, seconds = np.zeros((2, 2))
    for turn, ids in enumerate([rows[0], *rows]):
        for side, session in enumerate(sessions):
            started = time.perf_counter()
            waveform = session.run(None, {"input_ids": np.array([ids]), "style": style, "speed": np.ones(1, "f4")})[0]
            if turn:  # the first only warms up
                seconds[side] += time.perf_counter() - started
                samples[side] += waveform.size
    return float(np.divide(*(samples / seconds)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("voice", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--python", type=Path, default=Path(sys.executable))
    parser.add_argument("--to", nargs="+", choices=RUNTIMES, default=RUNTIMES)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    texts = options.sentences.read_text("utf-8").splitlines()
    language, export = TextSpec.load(options.voice).language, Export(options.voice)
    pieces = plbert.phonemize(texts, run=options.voice, for_speech=True)
    voice, listener = voice_of(export), Listener(base_language(language))
    _, style = choose_style(voice, None, language, export.record.tuned)
    phonemes = [[piece.phonemes for piece in row] for row in pieces]
    rows = [row[0].ids for row in pieces[:_TIMED_SENTENCES]]

    def judge(name: str, speech: Sequence[np.ndarray]) -> list[np.ndarray]:
        narrow = [for_judges(samples) for samples in speech]
        letters, quality = letter_errors(texts, listener.hear(narrow)), predicted_quality(narrow)
        print(f"{name}: {np.divide(*letters.sum(axis=0)):.1%} of letters wrong, quality {quality.mean():.2f}")
        return [letters, np.column_stack([quality, np.ones(len(quality))])]

    def ship(runtime: str, small: bool) -> list[np.ndarray]:
        folder = options.work / (f"{runtime}-small" if small else runtime)
        decibels = plbert.export(options.voice, to=runtime, out=folder, small=small)["max_difference"]
        graph = folder / "model.onnx"
        speed = relative_speed(graph, rows, style_for(style, len(rows[0])).numpy())
        megabytes = graph.stat().st_size / 1e6
        print(
            f"{folder.name}: {megabytes:.0f} MB, spectra {decibels:.2f} dB off, {speed:.2f} of the stock graph's speed"
        )
        return judge(folder.name, spoken_by_runtime(folder, phonemes, options.python))

    large, *_ = [ship(runtime, small=False) for runtime in options.to]
    letters, quality = map(paired_interval, large, ship(options.to[0], small=True))
    print("small minus large: letters wrong {:+.1%} to {:+.1%}, quality {:+.2f} to {:+.2f}".format(*letters, *quality))
    speaker = Speaker(open_encoder(options.voice), voice, style)
    judge("say", [np.concatenate([speaker(piece.ids) for piece in row]) for row in pieces])


if __name__ == "__main__":
    main()
