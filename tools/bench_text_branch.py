"""What the text branch adds on real speech, and what it costs.

python tools/bench_text_branch.py --run runs/fr --alignments siwis-fr --style af_heart.bin [--parts ...]

probe      the run with and without the branch, against bare symbols; `--with-voice` adds Kokoro's own encoder
predictor  Kokoro's duration predictor, fine-tuned under the run's encoder and its own, with and without the branch
speed      the export's loader against the stock PL-BERT, a sentence at a time; and the size of its files

The run's corpus must be in Kokoro's spelling. Only recordings that `eval --probe` holds out are scored.
"""

import argparse
import runpy
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import torch
from duration_predictor import DurationModel, Timed, errors_ms, fine_tune
from kokoro_voice import stock_kokoro, write_checkpoint
from transformers import AlbertConfig, AlbertModel

import plbert
from plbert.api.load import TextEncoder
from plbert.cli.tables import describe_results
from plbert.config import Shape
from plbert.corpus.mixture import Mixture
from plbert.encoders import open_encoder
from plbert.evaluation.bootstrap import interval
from plbert.evaluation.speech.probe import probe_speech
from plbert.evaluation.speech.reading import read_recording
from plbert.evaluation.speech.task import SpeechTask, speech_task
from plbert.exports.branch import with_text_branch
from plbert.exports.handoff import hand_off, sample_phonemes
from plbert.formats.albert import albert_settings
from plbert.formats.styles import read_styles
from plbert.formats.voice import Voice
from plbert.model.inference import hidden_states
from plbert.model.pretrained import Pretrained
from plbert.runs.locate import corpora_of, open_checkpoint
from plbert.speech.alignments import Recording

_FITTED, _SCORED = 1000, 375
_TIMED_SENTENCES = 20


def probe(task: SpeechTask, branched: Pretrained, voice: Pretrained | None) -> None:
    sources = {"with the branch": branched, "without": replace(branched, branch=None)} | (
        {"Kokoro's": voice} if voice else {}
    )
    result = probe_speech(task, {name: TextEncoder(source, None, None) for name, source in sources.items()})
    shown = [{"run": name, "speech": {task.name: own.as_json()}} for name, own in result.items()]
    print("\n".join(describe_results(shown)), flush=True)


def timed(recordings: Sequence[Recording], branched: Pretrained, voice: Pretrained | None) -> list[list[Timed]]:
    """Under the run's encoder, and under the voice's, sorted by length. A word's length includes the pause after it."""
    pipeline = TextEncoder(branched, None, None).pipeline
    read = [(each, own) for each in recordings if (own := read_recording(each, pipeline, branched.symbols))]
    read.sort(key=lambda pair: len(pair[1].ids))
    ids, size = [own.ids for _, own in read], branched.encoder.shape.hidden
    ours = []
    for (recording, own), features in zip(read, hidden_states(branched.model, ids, "reading"), strict=True):
        starts, times = torch.from_numpy(own.spans[:, 0]), torch.tensor([word.start for word in recording.words])
        known, features = (starts[:-1] > 0) & (starts[1:] > 0), features.float()
        spans = torch.stack([starts[:-1], starts[1:]], 1)[known]
        ours.append(Timed(features[:, :size], features[:, size:], spans, times.diff()[known]))
    if not voice:
        return [ours]
    theirs = hidden_states(voice.encoder, ids, "reading with the voice's encoder")
    return [ours, [each._replace(states=states.float()) for each, states in zip(ours, theirs, strict=True)]]


def predictor(
    task: SpeechTask, branched: Pretrained, mixture: Mixture, voice: Voice, options: argparse.Namespace
) -> None:
    assert branched.branch
    kokoro, styles, own = stock_kokoro(voice.path), read_styles(options.style, "")[1], voice.encoder()
    fit = timed(task.recordings[: task.fitted][:_FITTED], branched, own)
    scored = timed(task.recordings[task.fitted :][:_SCORED], branched, own)
    recording = np.repeat(range(len(scored[0])), [len(each.seconds) for each in scored[0]])
    bridges = hand_off(branched, voice, sample_phonemes(None, mixture)).bridge or voice.projection, voice.projection
    gain, size = branched.branch.module.settings["gain"], fit[0][0].vectors.shape[1]
    for seed in range(options.seeds):
        for name, bridge, fitting, scoring in zip(("ours", "Kokoro's"), bridges, fit, scored, strict=True):
            errors = []
            for model in (DurationModel(kokoro, bridge, styles, size, each) for each in (0, gain)):
                fine_tune(model, fitting, options.steps, seed)
                errors.append(errors_ms(model, scoring))
            without, with_branch = (each.mean() for each in errors)
            low, high = interval(errors[1] - errors[0], np.ones(len(recording)), recording) or (0, 0)
            print(
                f"{name}, seed {seed}: {without:.1f} ms without the branch and {with_branch:.1f} with it: "
                f"{with_branch - without:+.1f} ({low:+.1f} to {high:+.1f}), {with_branch / without - 1:+.1%}",
                flush=True,
            )


@torch.no_grad()
def speed(mixture: Mixture, voice: Voice, options: argparse.Namespace) -> None:
    out, started = options.work / "export", time.perf_counter()
    plbert.export(options.run, to="kokoro", out=out, tts_checkpoint=voice.path, text_model=options.text_model)
    size = sum(file.stat().st_size for file in out.iterdir() if file.suffix != ".pth")
    print(f"the export took {time.perf_counter() - started:.0f} s, and the encoder's files are {size / 1e6:.0f} MB")
    table = mixture.maps.symbols
    ours, stock = (
        runpy.run_path(str(out / "util.py"))["load_plbert"](out),
        AlbertModel(AlbertConfig(**albert_settings(Shape(), 178))),
    )
    times: list[list[float]] = [[], []]
    for row in [*mixture.one(None).validation.utterances([0])][:_TIMED_SENTENCES]:
        ids = torch.tensor([[0, *table.encode(row.phonemes), 0]])
        for model, own in zip((ours, stock), times, strict=True):
            started = time.perf_counter()
            model.eval()(ids, attention_mask=torch.ones_like(ids))
            own.append(1000 * (time.perf_counter() - started))
    ratio = median(theirs / mine for mine, theirs in zip(*times, strict=True))
    ours_ms, stock_ms = map(median, times)
    print(f"a sentence takes {ours_ms:.0f} ms, and {stock_ms:.0f} in the stock PL-BERT: {ratio:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--run", required=True)
    parser.add_argument("--alignments", type=Path, required=True)
    parser.add_argument("--style", type=Path, required=True, help="One of Kokoro's voice files.")
    parser.add_argument("--parts", nargs="+", default=(parts := ["probe", "predictor", "speed"]), choices=parts)
    parser.add_argument("--text-model", default="auto")
    parser.add_argument("--with-voice", action="store_true")
    parser.add_argument("--steps", type=int, default=250)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    mixture, voice = corpora_of(open_checkpoint(options.run)), Voice.read(write_checkpoint(options.work / "kokoro"))
    if {"probe", "predictor"} & {*options.parts}:
        task = speech_task(options.alignments)
        branched = with_text_branch(open_encoder(options.run), options.text_model, mixture)
        print(branched.branch and branched.branch.record, flush=True)
    if "probe" in options.parts:
        probe(task, branched, replace(voice.encoder(), adopted=mixture) if options.with_voice else None)
    if "predictor" in options.parts:
        predictor(task, branched, mixture, voice, options)
    if "speed" in options.parts:
        speed(mixture, voice, options)


if __name__ == "__main__":
    main()
