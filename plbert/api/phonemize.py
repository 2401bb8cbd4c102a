"""`phonemize`: text to phonemes and ids, by the pipeline of a run, a corpus or a language. It loads no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from plbert.core.atomic import write_output
from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.core.files import PathLike, optional_path
from plbert.maps import SymbolTable
from plbert.runs.folders import EXPORT_RECORD
from plbert.runtime.folder import VoiceFolder
from plbert.text.passages import phonemize_texts
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.spelling import kokoro_table
from plbert.text.support import best_g2p
from plbert.voice.published import KOKORO, kind_of, recorded_voice


def phonemize(
    text: str | Sequence[str],
    lang: str | None = None,
    *,
    run: PathLike | None = None,
    data: PathLike | None = None,
    g2p: str | None = None,
    lexicon: PathLike | None = None,
    language_file: PathLike | None = None,
    voice: PathLike | None = None,
    for_speech: bool = False,
) -> Any:
    """A list of `Piece`s, each of which fits the encoder; for a list of texts, one such list for each.

    `run` is a run or an export. With `lang` alone, the phonemes and ids are those of a corpus for `voice`.
    `for_speech` cuts the text as `say` does, into pieces of about a sentence. A word that can't be read is a warning.
    """
    run, data, lexicon, language_file = map(optional_path, (run, data, lexicon, language_file))
    pipeline, table = open_pipeline(lang, run, data, g2p, lexicon, language_file, voice)
    return phonemize_texts(text, pipeline, table or _table_of(voice), for_speech)


def open_pipeline(
    lang: str | None,
    run: Path | None,
    data: Path | None,
    g2p: str | None,
    lexicon: Path | None,
    language_file: Path | None,
    voice: PathLike | None = None,
) -> tuple[Pipeline, SymbolTable | None]:
    """A run's or a corpus's pipeline comes with its symbol table, and `lexicon` adds to its own."""
    if not (run or data):
        if not lang:
            raise InputError("Say whose phonemes you want: --lang L, --run DIR or --data DIR.")
        spec = TextSpec.create(lang, g2p or best_g2p(lang), language_file, lexicon)
        table = _table_of(voice)
        return Pipeline(spec if table.is_stock else spec.spelled_for(table)), None
    if language_file or voice:
        raise InputError(
            "A run or corpus brings its own rules and spelling. --language-file and --voice go with --lang alone."
        )
    folder = _checked_folder(run, data)
    table = SymbolTable.load(folder / "symbols.json")
    return Pipeline.restore(TextSpec.load(folder, lang).with_lexicon(lexicon, table, g2p), g2p), table


def _checked_folder(run: Path | None, data: Path | None) -> Path:
    """A voice is opened without the libraries that a corpus needs."""
    if run and (run / EXPORT_RECORD).is_file():
        return VoiceFolder(run).checked()
    from plbert.corpus.store import Corpus
    from plbert.runs.locate import open_folder

    return open_folder(run or Corpus(data or "").path).path


def _table_of(voice: PathLike | None) -> SymbolTable:
    name = recorded_voice(voice or KOKORO)
    return kokoro_table() if name and kind_of(name) == KOKORO else SymbolTable()


def write_ood_file(path: Path, run: Path | None, data: Path | None, lang: str | None) -> None:
    from plbert.corpus.store import Corpus
    from plbert.runs.locate import corpora_of, open_checkpoint
    from plbert.speech.tts_list import out_of_distribution_lines

    if data:
        corpus = Corpus(data)
    elif run:
        corpus = corpora_of(open_checkpoint(run)).one(lang)
    else:
        raise InputError("--ood takes its text from a corpus: give --run or --data.")
    texts = (row.phonemes for row in corpus.train.utterances())
    lines = list(out_of_distribution_lines(texts, corpus.manifest.counts.train.sentences))
    if len(lines) < 2:
        raise InputError(f"{corpus.path} has too few sentences that are long enough for StyleTTS2's OOD_data.")
    write_output(path, "\n".join(lines) + "\n")
    tell(f"Wrote {len(lines):,} lines to {path}. Set data_params.OOD_data to it.")
