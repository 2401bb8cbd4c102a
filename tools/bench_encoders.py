"""What the encoder is worth in a whole voice: Kokoro's own and a run's, each with and without the text branch.

    python tools/bench_encoders.py RECORDINGS --run runs/de [--work DIR]

Run bench_adapt.py first, with the same --work. Only the prosody reads the encoder, so that stage is tuned again for
each encoder and seed, on the same frames, and all voices share the sounds of the one that bench_adapt.py made.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from bench_adapt import Judges, given_recordings, paired_interval

from plbert.adapting.job import with_timing
from plbert.adapting.judging import spoken
from plbert.adapting.loop import tune
from plbert.adapting.model import AdaptedModel
from plbert.adapting.plan import DEFAULT_STEPS, USUAL_AUDIO_SECONDS
from plbert.adapting.preparing import prepare_clips
from plbert.adapting.prosody import ProsodyStage
from plbert.adapting.timing import SpectrumGuess
from plbert.api.export import adopting_pipeline, open_with_corpora
from plbert.branch.building import with_text_branch
from plbert.corpus.mixture import Mixture
from plbert.evaluation.speech.task import PAUSE_SECONDS
from plbert.model.devices import keep_no_cpu_kernels
from plbert.model.pretrained import Pretrained
from plbert.runtime.kokoro import STYLE_SIZE
from plbert.runtime.session import Session
from plbert.runtime.styles import BUILT_IN, read_style
from plbert.speech.aligner import Aligner, Sample
from plbert.speech.clips import Skipped
from plbert.speech.features import Features
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.speech.recordings import Phones
from plbert.speech.scripts import Script, scripts_of
from plbert.text.pipeline import Pipeline
from plbert.transcribing.listening import listen
from plbert.voice.encoders import open_encoder, open_voice
from plbert.voice.for_runtime import network_of
from plbert.voice.handoff import hand_off, sample_phonemes

_FORMS = {
    "word length error, ms": "{:.1f}",
    "pauses wrong": "{:.1%}",
    "word pitch error, semitones": "{:.2f}",
    "letters wrong": "{:.1%}",
}


def words_in(script: Script, samples: np.ndarray, aligner: Aligner) -> tuple[np.ndarray, np.ndarray]:
    """Each word's start and end, and its pitch in semitones from the sentence's median."""
    features = Features.of(samples)
    words = np.repeat(range(len(script.words)), [len(phones) for phones in script.phones])
    times = Phones(words, words, words, aligner.align(Sample(script, features.cepstra)).times).word_times
    frames = [features.pitch[round(100 * start) : round(100 * end)] for start, end in times]
    semitones = np.array([12 * np.log2(np.median(hertz[hertz > 0])) if hertz.any() else np.nan for hertz in frames])
    return times, semitones - np.nanmedian(semitones)


def score(judges: Judges, speech: Sequence[np.ndarray], aligner: Aligner) -> np.ndarray:
    """A numerator and a denominator for each figure and sentence: [figures, sentences, 2]."""
    rows, texts = [], [clip.text for clip in judges.kept]
    for text, *both in zip(texts, speech, judges.real, strict=True):
        (times, pitch), (real_times, real_pitch) = (
            words_in(scripts_of(text, judges.pipeline)[-1], side, aligner) for side in both
        )
        pauses, real_pauses = (side[1:, 0] - side[:-1, 1] >= PAUSE_SECONDS for side in (times, real_times))
        pitch_errors = np.abs(pitch - real_pitch)
        lengths = 1000 * np.abs(np.diff(times) - np.diff(real_times)).sum(), len(times)
        rows.append(
            [
                lengths,
                ((pauses != real_pauses).sum(), len(pauses)),
                (np.nansum(pitch_errors), np.isfinite(pitch_errors).sum()),
            ]
        )
    return np.stack([*np.swapaxes(rows, 0, 1), listen(judges.whisper, texts, speech, judges.pipeline.normalize)])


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
    ours, _, mixture = open_with_corpora(options.run, None)
    assert mixture
    listed, work = find_clips(Source(options.recordings), Skipped()), options.work / options.recordings.stem
    pipeline = Pipeline.restore(ours.text_spec(None))
    judges = Judges(pipeline, listed[-options.sentences :][: options.scored], listed[: -options.sentences])
    recordings = prepare_recordings(Source(given_recordings(judges.others, 30, work)), pipeline)
    stock, adapted = open_voice("kokoro"), open_voice(work / "adapted")
    sounds = {name: adapted.checkpoint.parts[name] for name in ("text_encoder", "decoder")}
    style = np.hstack(
        [next(iter(adapted.styles.values()))[:, : STYLE_SIZE // 2], read_style(BUILT_IN)[:, STYLE_SIZE // 2 :]]
    )
    phonemes = [clip.phonemes for clip in recordings.training]

    baseline = None
    print(f"| {len(judges.kept)} sentences: each seed, and the change in their mean | {' | '.join(_FORMS)} |")
    for number, (name, encoder) in enumerate(encoders(ours, mixture, options.text_model)):
        clips = prepare_clips(recordings, encoder, pipeline, USUAL_AUDIO_SECONDS, Skipped())
        start = hand_off(replace(stock, encoder=encoder), sample_phonemes(phonemes, mixture))
        untuned = AdaptedModel.starting_from(start, read_style(BUILT_IN), 1)
        guess = SpectrumGuess.of(untuned, clips.first_sentences, spoken(untuned, clips.first_sentences, name))
        examples = with_timing(clips.training, untuned, guess, work / "frames.safetensors")
        start = replace(start, checkpoint=start.checkpoint.with_parts(**sounds))
        seeds = []
        for seed in range(options.seeds):
            model = AdaptedModel.starting_from(start, style, 1)
            tune(
                ProsodyStage(model, examples),
                DEFAULT_STEPS["prosody"],
                seed,
                work / f"encoder-{number}-{seed}.safetensors",
            )
            tuned = model.put_into(start, ["speaker"])
            speech = judges.spoken(Session.of(network_of(tuned)), tuned.styles["speaker"], encoder.symbols)
            seeds.append(score(judges, speech, recordings.aligner))
        pooled = np.sum(seeds, axis=0)
        baseline = pooled if baseline is None else baseline
        cells = []
        for figure, form in enumerate(_FORMS.values()):
            values = ", ".join(form.format(np.divide(*scores[figure].sum(axis=0))) for scores in seeds)
            cells.append(
                f"{values} ({' to '.join(map(form.format, paired_interval(baseline[figure], pooled[figure])))})"
            )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
