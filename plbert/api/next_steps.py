"""The one command that each job ends with, ready to paste."""

from pathlib import Path
from typing import Any

from plbert.corpus.store import Corpus
from plbert.errors import quoted
from plbert.runs.folders import ExportRecord
from plbert.text.support import text_model_helps
from plbert.voices import KOKORO, STYLETTS2

_LONGEST_EXAMPLE = 80  # characters


def after_export(
    out: Path,
    record: ExportRecord,
    corpus: Corpus | None,
    instructions: list[str],
    tts_list: Path | None,
    root: Path | None,
) -> dict[str, Any]:
    """The export's `instructions`, with any advice added, and its `next_step`."""
    languages = [identity.language for identity in record.corpora.values()]
    if record.to in (KOKORO, STYLETTS2) and not record.text_branch and any(map(text_model_helps, languages)):
        instructions = [
            *instructions,
            "In this language, --text-model auto has been shown to improve word lengths or pauses. It can only be "
            "added before the fine-tune.",
        ]
    lang = f" --lang {quoted(corpus.manifest.language)}" if corpus and len(languages) > 1 else ""
    step = None
    if tts_list and root:
        align = (
            f"plbert align {quoted(tts_list)} --audio-root {quoted(root)} --run {quoted(out)}{lang} --out alignments"
        )
        step = f"A wrong transcript spoils a fine-tune, so find any first: {align}"
    elif record.to == KOKORO and corpus:
        texts = sorted((row.text for row in corpus.validation.utterances([0])), key=len)
        text = next((text for text in reversed(texts) if len(text) <= _LONGEST_EXAMPLE), texts[0])
        step = f"Hear it: plbert say --run {quoted(out)}{lang} --out hello.wav -- {quoted(text)}"
    return {"instructions": instructions, "next_step": step}
