"""Whether Kokoro speaks English better with the dictionary of misaki, its own front end, than with espeak-ng's words.

    python tools/bench_misaki.py misaki/data/us_gold.json SENTENCES.txt [--style af_heart.bin]

The dictionary is in misaki's wheel. Its words with one reading become a lexicon. Words of one or two letters are left
out, since misaki reads those by rules. The judges are those of judges.py.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np
from bench_adapt import as_say_speaks, kokoros_pipeline, paired_interval
from judges import JUDGING_WHISPER, for_judges, predicted_quality

from plbert.runtime.session import Session
from plbert.runtime.styles import BUILT_IN, read_style
from plbert.text.pipeline import Pipeline
from plbert.text.spelling import kokoro_table
from plbert.transcribing.listening import listen
from plbert.transcribing.whisper import Whisper
from plbert.voice.encoders import open_voice
from plbert.voice.for_runtime import network_of


def words_of(pipeline: Pipeline, sentences: list[str]) -> list[str]:
    lines = [pipeline.line(sentence) for sentence in sentences]
    return [line.phonemes[start:end] for line in lines for start, end in zip(line.starts, line.ends, strict=True)]


def broadly(phonemes: str) -> str:
    """Without the secondary stress, and with all weak vowels as one."""
    return re.sub("(?<!ˈ)[ᵊᵻɪ]", "ə", phonemes.replace("ˌ", ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--style", type=Path, default=BUILT_IN)
    options = parser.parse_args()
    sentences, ours = options.sentences.read_text("utf-8").splitlines(), kokoros_pipeline("en-us")
    entries = json.loads(options.dictionary.read_bytes()).items()
    lexicon = {word: sounds for word, sounds in entries if isinstance(sounds, str) and re.fullmatch("[a-z]{3,}", word)}
    theirs = Pipeline(ours.spec.model_copy(update={"lexicon": lexicon}))

    pairs = list(zip(words_of(ours, sentences), words_of(theirs, sentences), strict=True))
    exactly, nearly = (np.mean([form(a) == form(b) for a, b in pairs]) for form in (str, broadly))
    print(f"Of {len(pairs):,} words, {exactly:.0%} are the same, and {nearly:.0%} apart from weak vowels and stresses.")

    session, style = Session.of(network_of(open_voice("kokoro"))), read_style(options.style)
    whisper, scores = Whisper("en", JUDGING_WHISPER), []
    for pipeline in (ours, theirs):
        speech = [as_say_speaks(sentence, pipeline, kokoro_table(), session, style) for sentence in sentences]
        quality = np.column_stack([predicted_quality(list(map(for_judges, speech))), np.ones(len(speech))])
        scores.append((listen(whisper, sentences, speech, ours.normalize), quality))
    for name, form, *both in zip(("letters wrong", "quality"), ("{:.1%}", "{:.2f}"), *scores, strict=True):
        before, after = (form.format(np.divide(*figure.sum(axis=0))) for figure in both)
        change = " to ".join(map(form.format, paired_interval(*both)))
        print(f"{name}: {before} with espeak-ng, {after} with the dictionary ({change})")


if __name__ == "__main__":
    main()
