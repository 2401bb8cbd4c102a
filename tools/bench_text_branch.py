"""What the text branch adds on real speech, and what it costs.

python tools/bench_text_branch.py --run runs/fr --alignments siwis-fr [--parts ...]

probe      the run with and without the branch, against bare symbols; `--with-voice` adds Kokoro's own encoder
speed      the export's loader against the stock PL-BERT, a sentence at a time; and the size of its files

The run's corpus must be in Kokoro's spelling. Only recordings that `eval --probe` holds out are scored.
"""

import argparse
import runpy
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import torch
from transformers import AlbertConfig, AlbertModel

import plbert
from plbert.api.load import TextEncoder
from plbert.branch.building import with_text_branch
from plbert.cli.tables import describe_results
from plbert.config import Shape
from plbert.corpus.mixture import Mixture
from plbert.evaluation.speech.probe import probe_speech
from plbert.evaluation.speech.task import SpeechTask, speech_task
from plbert.model.pretrained import Pretrained
from plbert.original.albert import albert_settings
from plbert.runs.locate import corpora_of, open_checkpoint
from plbert.speech.clips import Skipped
from plbert.speech.textgrids import read_alignments
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.download import checkpoint_of
from plbert.voice.encoders import open_encoder

_TIMED_SENTENCES = 20


def probe(task: SpeechTask, branched: Pretrained, voice: Pretrained | None) -> None:
    sources = {"with the branch": branched, "without": replace(branched, branch=None)} | (
        {"Kokoro's": voice} if voice else {}
    )
    result = probe_speech(task, {name: TextEncoder(source, None, None) for name, source in sources.items()})
    shown = [{"run": name, "speech": {task.name: own.as_json()}} for name, own in result.items()]
    print("\n".join(describe_results(shown)), flush=True)


@torch.no_grad()
def speed(mixture: Mixture, voice: TtsCheckpoint, options: argparse.Namespace) -> None:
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
    parser.add_argument("--parts", nargs="+", default=["probe", "speed"], choices=["probe", "speed"])
    parser.add_argument("--text-model", default="auto")
    parser.add_argument("--with-voice", action="store_true")
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    mixture, voice = corpora_of(open_checkpoint(options.run)), TtsCheckpoint.read(checkpoint_of("kokoro"))
    if "probe" in options.parts:
        skipped = Skipped()
        task = speech_task(options.alignments.name, read_alignments(options.alignments, skipped), skipped)
        branched = with_text_branch(open_encoder(options.run), options.text_model, mixture)
        print(branched.branch and branched.branch.record, flush=True)
        probe(task, branched, replace(voice.encoder(), adopted=mixture) if options.with_voice else None)
    if "speed" in options.parts:
        speed(mixture, voice, options)


if __name__ == "__main__":
    main()
