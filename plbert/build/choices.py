"""From `build-map`'s flags to the text pipeline and the way that the maps are made."""

from contextlib import suppress
from pathlib import Path

from plbert import __version__
from plbert.build.assemble import MapSettings
from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.core.files import PathLike
from plbert.corpus.store import Corpus
from plbert.maps import Maps, SymbolTable
from plbert.maps.tokenizer import WordTokenizer
from plbert.runs.locate import open_folder
from plbert.text.back_ends import BACK_ENDS
from plbert.text.language import own_file
from plbert.text.spec import ESPEAK, TextSpec, installed_version
from plbert.text.spelling import KOKORO, kokoro_table
from plbert.text.support import best_g2p


def map_settings(symbols: PathLike, vocab_size: int | None, tokenizer: PathLike | None) -> MapSettings:
    words = WordTokenizer.named(str(tokenizer)) if tokenizer else None
    if symbols in ("reuse", "extend"):
        return MapSettings(extend=symbols == "extend", vocab_size=vocab_size, tokenizer=words)
    if symbols != KOKORO and not Path(symbols).is_file():
        raise InputError(f"--symbols takes 'reuse', 'extend', 'kokoro' or a file, and there is no file {symbols}.")
    table = kokoro_table() if symbols == KOKORO else SymbolTable.from_user_file(Path(symbols))
    if not table.ids.get(" "):
        raise InputError(f"{symbols} must have a padding symbol at id 0, and a space to put between words.")
    return MapSettings(table, closed=True, vocab_size=vocab_size, tokenizer=words)


def folder_with_maps(path: PathLike) -> Path:
    folder = open_folder(path).path if Path(path).exists() else Path(path)
    if not (folder / "token_map.json").is_file():
        raise InputError(
            f"--maps-from takes a run with a checkpoint, an export or a corpus, and {path} is none of them."
        )
    return folder


def inherited_maps(folder: Path) -> MapSettings:
    maps = Maps.load(folder)
    return MapSettings(maps.symbols, closed=True, tokens=maps.tokens, keep_mask=True)


def inherited_pipeline(folder: Path, spec: TextSpec) -> TextSpec:
    """New text is read as the run's was: with its rules and lexicon, if it has this language and G2P."""
    try:
        theirs = TextSpec.load(folder, spec.language)
    except InputError:
        tell(f"{folder} has no pipeline for {spec.language!r}, so the language's own is used.")
        return spec.spelled_for(Maps.load(folder).symbols)
    if (theirs.language, theirs.g2p) != (spec.language, spec.g2p):
        raise InputError(
            f"{folder} reads with {theirs.description}, and this build would with {spec.description}. "
            f"Give --lang {theirs.language} --g2p {theirs.g2p}."
        )
    return theirs.model_copy(update={"g2p_version": installed_version(theirs.g2p)})


def default_g2p(lang: str, earlier: Path | None, has_phonemes: bool) -> str:
    """That of the corpus or run that this one carries on from, or else the language's best."""
    if earlier:
        with suppress(InputError):
            g2p = TextSpec.load(earlier, lang).g2p
            if g2p == ESPEAK or g2p in BACK_ENDS:  # a plug-in is code, and must be named again
                return g2p
    return ESPEAK if has_phonemes else best_g2p(lang)


def before_corrections(spec: TextSpec, corpus: Corpus, language_file: PathLike | None) -> TextSpec:
    """The spec that the same flags gave in the version of plbert that built `corpus`."""
    then = corpus.text
    if (corpus.manifest.plbert, then.revision) == (__version__, spec.revision):
        return spec
    is_users = bool(language_file or own_file(spec.language))
    rules = spec.rules if is_users else then.rules
    earlier = {key: getattr(then, key) for key in ("revision", "notation", "spelling", "accentor_version")}
    return spec.model_copy(update=earlier | {"rules": rules})
