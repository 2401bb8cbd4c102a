"""An export's model card: what it learned from, under which licences, how it did, and how to speak with it."""

from pathlib import Path
from typing import Any

import yaml

from plbert.core.hub import licence_of
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Adaptation
from plbert.runs.results import Evaluation
from plbert.text.language import base_language
from plbert.voice.voice import Voice

CONSENT = "A voice may be made and shared only with its speaker's consent."
_CARD_METRICS = ("phoneme_loss", "word_loss", "masked_phoneme_accuracy", "word_accuracy", "masked_word_accuracy")
_VOICE = """# A Kokoro voice

It was made with plbert by changing Kokoro-82M, by hexgrad, whose licence is in `LICENSE`.

## Speak with it

```
plbert say --run THIS_FOLDER "Your text."
plbert serve --run THIS_FOLDER
```

In Python, `plbert.load_voice(folder).stream(text)` yields the audio of each sentence."""


def encoder_card(encoder: Pretrained, evaluation: Evaluation | None) -> str:
    shape = encoder.encoder.shape
    header = {"library_name": "transformers", "pipeline_tag": "feature-extraction", "tags": ["pl-bert", "styletts2"]}
    about = (
        f"An ALBERT encoder of phonemes (hidden size {shape.hidden}, {shape.layers} layers, {len(encoder.symbols)} "
        f"symbols), exported by plbert at step {encoder.step:,}. It reads phonemes, not text: "
        "`plbert.load(folder).encode(text)` phonemises as the training corpus did."
    )
    return _card(header, encoder, ["# Phoneme-level BERT", about, *_origins(encoder), *_metrics(evaluation)])


def voice_card(voice: Voice, usage: str = "") -> str:
    """`usage` is a section on another program that speaks with it."""
    header = {"pipeline_tag": "text-to-speech", "tags": ["kokoro", "pl-bert"]}
    header |= {"license": "apache-2.0", "base_model": "hexgrad/Kokoro-82M"}
    speakers = ["## Speakers", CONSENT, *map(_adaptation, voice.adaptations)] if voice.adaptations else []
    return _card(header, voice.encoder, [_VOICE, usage.strip(), *speakers, *_origins(voice.encoder)])


def as_code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def shown_name(model: str) -> str:
    """A model's name on the Hub, or the last part of its path."""
    return Path(model).name if Path(model).is_absolute() else model


def _card(header: dict[str, Any], encoder: Pretrained, paragraphs: list[str]) -> str:
    languages = sorted({base_language(spec.language) for spec in encoder.specs.values()})
    if languages:
        header = header | {"language": languages if len(languages) > 1 else languages[0]}
    return f"---\n{yaml.safe_dump(header)}---\n\n" + "\n\n".join(filter(None, paragraphs)) + "\n"


def _adaptation(adaptation: Adaptation) -> str:
    learned = f"It has learned from {', '.join(map(as_code, adaptation.speakers))}"
    if not adaptation.figures:
        return f"{learned}."
    return f"{learned}: {adaptation.summary}.\n\n{_table(adaptation.figures)}"


def _table(rows: list[list[str]]) -> str:
    header, *others = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|" + "---|" * len(rows[0]), *others])


def _origins(encoder: Pretrained) -> list[str]:
    """A source without a licence is the user's own file, and is not named."""
    config = encoder.origin.config if isinstance(encoder.origin, Checkpoint) else None
    teacher, branch = config.voice.model if config else None, encoder.branch
    named = [("Teacher", teacher, licence_of(teacher))] if teacher else []
    named += [("Text model, whose weights it holds", branch.record.model, branch.record.licence)] if branch else []
    lines = [
        f"- {role}: {as_code(shown_name(name))}, licence: {licence or 'not stated'}" for role, name, licence in named
    ]
    lines += [f"- Phonemes: {as_code(spec.description)}" for spec in encoder.specs.values()]
    for corpus in encoder.corpora.values():
        lines.append(f"- Corpus: {corpus.counts.train.words:,} words of {as_code(corpus.language)}")
        public = [source for source in corpus.sources if source.licence]
        lines += [f"- Source: {as_code(source.name)}, licence: {source.licence}" for source in public[:20]]
    return ["## Origins", "\n".join(lines)] if lines else []


def _metrics(evaluation: Evaluation | None) -> list[str]:
    if not evaluation:
        return []
    rows = [["", "model", "guessing by frequency"]]
    for name in _CARD_METRICS:
        if getattr(evaluation, name) is not None:
            rows.append(
                [name.replace("_", " "), *(f"{getattr(side, name):.3f}" for side in (evaluation, evaluation.baselines))]
            )
    for language, part in (evaluation.languages or {}).items():
        rows.append(
            [f"word accuracy, {language}", *(f"{side.word_accuracy or 0:.3f}" for side in (part, part.baselines))]
        )
    return [
        "## Held-out metrics",
        _table(rows),
        f"Measured at step {evaluation.step:,}. Verdict: {evaluation.verdict}.",
    ]
