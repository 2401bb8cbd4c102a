"""What the encoder is worth in a whole voice: Kokoro's own and a run's, each with and without the text branch.

    python tools/bench_encoders.py RECORDINGS --run runs/de [--work DIR]

Run bench_adapt.py first, with the same --work. Only the prosody reads the encoder, so that stage is tuned again for
each encoder and seed, on the same frames, and all voices share the sounds of the one that bench_adapt.py made.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from bench_adapt import AUDIO_MINUTES, FORMS, Judges, paired_interval, remembered, spoken_by

from plbert.adapting.job import with_timing
from plbert.adapting.loop import tune
from plbert.adapting.model import AdaptedModel
from plbert.adapting.plan import DEFAULT_STEPS
from plbert.adapting.preparing import prepare_material
from plbert.adapting.prosody import ProsodyStage
from plbert.api.export import adopting_pipeline, open_source
from plbert.branch.building import with_text_branch
from plbert.corpus.mixture import Mixture
from plbert.model.devices import keep_no_cpu_kernels
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import Export
from plbert.speech.clips import Skipped
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.text.pipeline import Pipeline
from plbert.voice.download import checkpoint_of
from plbert.voice.encoders import open_encoder, voice_of
from plbert.voice.handoff import HandOff, hand_off, sample_phonemes
from plbert.voice.network.synthesiser import acoustic_half, prosodic_half
from plbert.voice.speaking import Speaker
from plbert.voice.styles import BUILT_IN, read_style
from plbert.voice.voice import Voice

_FIGURES = ("word length error, ms", "pauses wrong", "word pitch error, semitones", "letters wrong")


def encoders(ours: Pretrained, mixture: Mixture, text_model: str) -> Iterator[tuple[str, Pretrained]]:
    stock = adopting_pipeline(open_encoder("kokoro"), mixture, must=True)
    yield "Kokoro's", stock
    branch = with_text_branch(stock, text_model, mixture).branch
    assert branch
    yield "Kokoro's with the branch", replace(stock, branch=branch)
    yield "the run's", ours
    yield "the run's with the branch", replace(ours, branch=branch.untuned(ours.encoder.shape.hidden))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--run", type=Path, required=True)
    parser.add_argument("--text-model", default="auto")
    parser.add_argument("--sentences", type=int, default=100)
    parser.add_argument("--scored", type=int, help="Score only this many of the kept sentences.")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    keep_no_cpu_kernels()
    ours, mixture = open_source(options.run, None)
    assert mixture
    clips = find_clips(Source(options.recordings), Skipped())
    kept, others = clips[-options.sentences :][: options.scored], clips[: -options.sentences]
    judges = Judges(kept, others, options.work, Pipeline.restore(ours.text_spec(None)))
    stock, adapted = Voice.read(checkpoint_of("kokoro")), voice_of(Export(options.work / "adapted"))
    sounds = {name: adapted.parts[name] for name in ("text_encoder", "decoder")}
    halves = acoustic_half(next(iter(adapted.styles.values()))), prosodic_half(read_style(BUILT_IN))
    style = torch.cat(torch.broadcast_tensors(*halves), dim=-1)
    phonemes = [clip.phonemes for clip in judges.recordings.training]

    baseline: list[np.ndarray] = []
    print(f"| {len(judges.scripts)} sentences: each seed, and the change in their mean | {' | '.join(_FIGURES)} |")
    for number, (name, source) in enumerate(encoders(ours, mixture, options.text_model)):
        material = prepare_material(judges.recordings, source, 60 * AUDIO_MINUTES)
        start = hand_off(source, stock, sample_phonemes(phonemes, mixture))
        untuned = AdaptedModel.starting_from(start, read_style(BUILT_IN), 1)
        examples = with_timing(material.training, material.held_out, untuned, options.work / "frames.safetensors")
        start = HandOff(start.voice.with_parts(**sounds), start.source)
        seeds = []
        for seed in range(options.seeds):
            file = options.work / f"encoder-{number}-seed-{seed}.npz"
            model = AdaptedModel.starting_from(start, style, 1)
            tune(ProsodyStage(model, examples), DEFAULT_STEPS["prosody"], seed, file.with_suffix(".safetensors"))
            tuned = model.put_into(start, ["speaker"])
            speaker = Speaker(tuned.source, tuned.voice, tuned.voice.styles["speaker"])
            seeds.append(remembered(file, judges, partial(spoken_by, speaker, source.symbols, judges.scripts)))
        pooled = [np.sum([scores[figure] for scores in seeds], axis=0) for figure in _FIGURES]
        baseline = baseline or pooled
        cells = []
        for figure, before, after in zip(_FIGURES, baseline, pooled, strict=True):
            form = FORMS[figure].format
            values = ", ".join(form(np.divide(*scores[figure].sum(axis=0))) for scores in seeds)
            cells.append(f"{values} ({' to '.join(map(form, paired_interval(before, after)))})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
