"""The one command that an export ends with, ready to paste."""

from pathlib import Path

from plbert.core.errors import quoted
from plbert.corpus.store import Corpus
from plbert.runs.folders import ExportRecord
from plbert.voice.published import KOKORO, STYLETTS2

_LONGEST_EXAMPLE = 80  # characters


def after_export(
    out: Path, record: ExportRecord, corpus: Corpus | None, tts_list: Path | None, root: Path | None, has_config: bool
) -> str | None:
    lang = f" --lang {quoted(corpus.manifest.language)}" if corpus and len(record.corpora) > 1 else ""
    if tts_list and root:
        align = (
            f"plbert align {quoted(tts_list)} --audio-root {quoted(root)} --run {quoted(out)}{lang} --out alignments"
        )
        return f"A wrong transcript spoils a fine-tune, so find any first: {align}"
    if record.to == STYLETTS2 and record.tts_checkpoints and not has_config:
        return f"Prepare a fine-tune: plbert export --run {quoted(out)}{lang} --recordings YOUR_RECORDINGS"
    if record.to != KOKORO or not corpus or has_config:
        return None
    texts = sorted((row.text for row in corpus.validation.utterances([0])), key=len)
    text = next((text for text in reversed(texts) if len(text) <= _LONGEST_EXAMPLE), texts[0])
    return f"Hear it: plbert say --run {quoted(out)}{lang} -- {quoted(text)}"
