"""An export's model card: what it learned from, under which licences, and how it did."""

from pathlib import Path

import yaml

from plbert.core.hub import licence_of
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.results import Evaluation, Readiness
from plbert.text.language import base_language

_CARD_METRICS = ("phoneme_loss", "word_loss", "masked_phoneme_accuracy", "word_accuracy", "masked_word_accuracy")
_VOICE = "It was made with plbert from Kokoro-82M, by hexgrad, which is Apache-2.0."


def model_card(
    source: Pretrained, evaluation: Evaluation | None, readiness: Readiness | None, about_voice: str = ""
) -> str:
    """With `about_voice`, a section on what it was adapted to or how to use it, the card is that of a whole voice."""
    corpora, shape = source.corpora.values(), source.encoder.shape
    header = {"library_name": "transformers", "pipeline_tag": "feature-extraction", "tags": ["pl-bert", "styletts2"]}
    lines = [
        "# Phoneme-level BERT",
        "",
        f"An ALBERT encoder of phonemes (hidden size {shape.hidden}, {shape.layers} layers, {len(source.symbols)} "
        f"symbols), exported by plbert at step {source.step:,}. It reads phonemes, not text: "
        "`plbert.load(folder).encode(text)` phonemises as the training corpus did.",
    ]
    answer = f"{readiness.answer}. {readiness.evidence}" if readiness else "not assessed, since it is not from a run."
    lines += ["", f"For a voice it is: {answer}"]
    if about_voice:
        header = {"pipeline_tag": "text-to-speech", "tags": ["kokoro", "pl-bert"]}
        lines = ["# A Kokoro voice", "", _VOICE, "", about_voice.strip()]
    models = _other_models(source)
    if models:
        lines += ["", "## Other models", "", *models]
    if corpora:
        languages = sorted({base_language(corpus.language) for corpus in corpora})
        header["language"] = languages if len(languages) > 1 else languages[0]
        lines += ["", "## Data"]
    for corpus in corpora:
        g2p = "espeak-ng" if corpus.g2p.name == "espeak" else corpus.g2p.name
        lines += ["", f"- Language: {as_code(corpus.language)}", f"- G2P: {as_code(f'{g2p} {corpus.g2p.version}')}"]
        lines.append(f"- Size: {corpus.counts.train.words:,} words")
        for origin in corpus.sources[:20]:
            lines.append(f"- Source: {as_code(origin.name)}, licence: {origin.licence or 'not stated'}")
    if evaluation:
        lines += ["", "## Held-out metrics", "", "| | model | guessing by frequency |", "|---|---|---|"]
        for name in _CARD_METRICS:
            value = getattr(evaluation, name)
            if value is not None:
                lines.append(f"| {name.replace('_', ' ')} | {value:.3f} | {getattr(evaluation.baselines, name):.3f} |")
        for language, part in (evaluation.languages or {}).items():
            ours, guessing = (side.word_accuracy or 0 for side in (part, part.baselines))
            lines.append(f"| word accuracy, {language} | {ours:.3f} | {guessing:.3f} |")
        lines += ["", f"Measured at step {evaluation.step:,}. Verdict: {evaluation.verdict}."]
    return f"---\n{yaml.safe_dump(header)}---\n\n" + "\n".join(lines) + "\n"


def _other_models(source: Pretrained) -> list[str]:
    config = source.origin.config if isinstance(source.origin, Checkpoint) else None
    teacher = config.voice.model if config else None
    models = [("Teacher", teacher, licence_of(teacher))] if teacher else []
    if source.branch:
        models.append(("Text model, whose weights it holds", source.branch.record.model, source.branch.record.licence))
    lines = []
    for role, name, licence in models:
        shown = Path(name).name if Path(name).is_absolute() else name
        lines.append(f"- {role}: {as_code(shown)}, licence: {licence or 'not stated'}")
    return lines


def as_code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
