"""Everything that decides how text becomes phonemes. It is saved with corpus, checkpoint and export."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import Field

from plbert.config import Settings, validated
from plbert.core.errors import InputError
from plbert.core.files import PathLike, checksum, fingerprint, read_json, write_json
from plbert.maps.symbols import JOINER, SymbolTable
from plbert.text import accentors, back_ends, espeak
from plbert.text.characters import tokenize
from plbert.text.g2p import Plugin
from plbert.text.language import Reading, Rules, base_language, find_voice, load_rules, pick_language
from plbert.text.lexicon import read_lexicon
from plbert.text.normalize import Normalizer
from plbert.text.rewriting import Rewriter
from plbert.text.spelling import Spelling, spelling_for

FILE_NAME = "pipeline.json"
ESPEAK, VERBATIM = "espeak", "none"
# A voice depends on its phonemes, so a saved pipeline keeps its revision, and corrections come with a new one.
# Revision 2 reads numbers by CLDR, gives only IPA, lets no sign be silent, and splits sentences with more care.
# Revision 3 reads Markdown, addresses, phone numbers and sentences in capitals, and recites no character's code.
# Revision 4 reads HTML, wrapped lines, footnotes, formulas, and the digits of every script.
REVISION = 4
_FOR_ESPEAK = ("accentor", "unstressed", "alphabet", "sounds", "before_g2p", "after_g2p", "homographs", "stresses")


class TextSpec(Settings):
    language: str
    g2p: str = ESPEAK
    g2p_version: str = ""
    accentor_version: str = ""
    long_phones: bool = False
    rules: Rules = Rules()
    lexicon: dict[str, str] = {}
    added_words: tuple[str, ...] = ()  # entries that cover their word before a suffix in revision 1 too
    revision: int = Field(1, ge=1, le=REVISION)
    notation: dict[str, str] = {}  # espeak-ng's own names for phonemes, each with its IPA
    spelling: Spelling = Spelling()  # the last step, for a symbol table that is not StyleTTS2's

    @classmethod
    def create(
        cls,
        lang: str,
        g2p: str = ESPEAK,
        language_file: PathLike | None = None,
        lexicon: PathLike | None = None,
        long_phones: bool = False,
    ) -> "TextSpec":
        language, g2p = language_and_back_end(lang, g2p)
        rules = Rules() if g2p == VERBATIM else load_rules(language, language_file)
        if g2p != ESPEAK:  # these keys mend or replace espeak-ng, and another G2P gets the text as it is
            rules = rules.model_copy(update={key: getattr(Rules(), key) for key in _FOR_ESPEAK})
        spec = cls(
            language=language,
            g2p=g2p,
            g2p_version=installed_version(g2p),
            accentor_version=accentors.installed_version(rules.accentor) if rules.accentor else "",
            long_phones=long_phones,
            rules=rules,
            revision=REVISION,
            notation=espeak.notation_of(language) if g2p == ESPEAK else {},
        )
        spec.normalizer().check()  # a fault in the rules shows now, not in a worker
        Rewriter([*rules.sounds, *rules.before_g2p, *rules.after_g2p])
        return spec.with_lexicon(lexicon, g2p=g2p)

    def with_newest_reading(self) -> "TextSpec":
        """Gains today's ways to turn text into words. The sound of each word, and its own rules, stay as they are."""
        if self.revision == 1:
            raise InputError("This pipeline is from plbert 0.1, whose sounds can't be kept apart from its words.")
        if self.g2p == VERBATIM:
            return self
        old, new = self.rules, load_rules(self.language)
        reading = new.reading.model_dump()
        for key, value in old.reading.model_dump(exclude_defaults=True).items():
            if isinstance(value, tuple):
                value = (*value, *(item for item in reading[key] if item not in value))
            are_tables = isinstance(value, dict) and isinstance(reading[key], dict)
            reading[key] = reading[key] | value if are_tables else value
        words = {
            "numbers": new.numbers | old.numbers,
            "tables": {name: new.tables.get(name, {}) | old.tables.get(name, {}) for name in new.tables | old.tables},
            "rules": tuple(dict.fromkeys([*old.rules, *new.rules])),
            "joins": old.joins or new.joins,
            "reading": Reading.model_validate(reading),
            "homographs": new.homographs if self.g2p == ESPEAK else "",
            "stresses": new.stresses if old.accentor else (),
        }
        return self.model_copy(update={"rules": old.model_copy(update=words), "revision": REVISION})

    def normalizer(self) -> Normalizer:
        reads_numbers = self.revision > 1 and self.g2p != VERBATIM and not back_ends.is_unspaced(self.language)
        reads_numbers &= self.revision < 3 or not self.language.endswith("-latn")  # CLDR's words are in another script
        return Normalizer(self.language, self.rules, reads_numbers, self.revision)

    def spelled_for(self, table: SymbolTable) -> "TextSpec":
        return self.model_copy(update={"spelling": spelling_for(table, self.language)})

    def with_lexicon(
        self, file: PathLike | None, table: SymbolTable | None = None, g2p: str | None = None
    ) -> "TextSpec":
        """Adds a lexicon's entries, which replace earlier ones. `g2p` allows a plug-in to read its respellings."""
        from plbert.text.pipeline import Pipeline  # these two modules build on this one
        from plbert.text.respelling import Respeller

        if not file:
            return self
        respeller = cache(lambda: Respeller(Pipeline.restore(self, g2p)))

        def words_of(written: str) -> list[str]:
            # Before revision 3, digits are spelled out before a word is looked up.
            never_seen = self.revision < 3 and re.search(r"\d", written)
            return [] if never_seen else tokenize(written, self.rules.split_hyphens)

        joiner = JOINER if self.long_phones else ""
        entries = read_lexicon(Path(file), words_of, self.rules.fold, joiner, lambda *entry: respeller()(*entry))
        return self.with_entries(entries, table)

    def with_entries(self, entries: dict[str, str], table: SymbolTable | None) -> "TextSpec":
        """Adds words with their phonemes. With `table`, they may use only its symbols."""
        if table:
            _check_sayable({word: self.spelling.respell(sounds)[0] for word, sounds in entries.items()}, table)
        added = (*self.added_words, *entries) if self.revision == 1 else ()
        return self.model_copy(update={"lexicon": self.lexicon | entries, "added_words": added})

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.model_dump(exclude_defaults=True))

    @property
    def description(self) -> str:
        name = {ESPEAK: "espeak-ng", VERBATIM: "ready-made phonemes"}.get(self.g2p, self.g2p)
        accentor = f"{self.rules.accentor} {self.accentor_version} and " if self.accentor_version else ""
        return f"{accentor}{name} {self.g2p_version}".strip() + f" ({self.language})"

    def save(self, folder: Path) -> None:
        save_specs({self.language: self}, folder)

    @classmethod
    def read(cls, file: Path) -> "TextSpec":
        return validated(cls, read_json(file), str(file))

    @classmethod
    def load(cls, folder: Path, lang: str | None = None) -> "TextSpec":
        """`lang` chooses among the languages of a model that has several."""
        return pick_spec(load_specs(folder), lang, folder)


def load_specs(folder: Path) -> dict[str, TextSpec]:
    """The folder's pipelines, by name."""
    specs = {file: TextSpec.read(file) for file in spec_files(folder)}
    return {file.stem.partition(".")[2] or spec.language: spec for file, spec in specs.items()}


def pick_spec(specs: Mapping[str, TextSpec], lang: str | None, owner: Path) -> TextSpec:
    if not specs:
        raise InputError(
            f"{owner} doesn't say how it reads text. Export it with --data, which adds a corpus's pipeline."
        )
    return specs[pick_language({name: spec.language for name, spec in specs.items()}, lang, str(owner))]


def save_specs(specs: Mapping[str, TextSpec], folder: Path) -> None:
    for name, spec in specs.items():
        write_json(folder / (FILE_NAME if len(specs) == 1 else f"pipeline.{name}.json"), spec.model_dump())


def spec_files(folder: Path) -> list[Path]:
    return [folder / FILE_NAME] if (folder / FILE_NAME).is_file() else sorted(folder.glob("pipeline.*.json"))


def _check_sayable(entries: Mapping[str, str], table: SymbolTable) -> None:
    for word, sounds in entries.items():
        try:
            table.encode(sounds)
        except InputError as error:
            raise InputError(f"With this lexicon, the voice can't say {word!r} as {sounds!r}. {error}") from None


def language_and_back_end(lang: str, g2p: str) -> tuple[str, str]:
    if g2p != ESPEAK and g2p not in back_ends.BACK_ENDS:
        return lang.strip().lower().replace("_", "-"), g2p
    if g2p != ESPEAK and back_ends.BACK_ENDS[g2p].language == base_language(lang):
        return base_language(lang), g2p
    needed = back_ends.back_end_for(lang)
    if needed:
        return back_ends.BACK_ENDS[needed].language, needed
    if g2p != ESPEAK:
        raise InputError(f"--g2p {g2p} reads {back_ends.BACK_ENDS[g2p].name}, not {lang!r}.")
    voice = lang if back_ends.is_unspaced(lang) else find_voice(lang, espeak.installed()[1])
    if back_ends.is_unspaced(voice):
        raise InputError(
            f"espeak-ng can't read {lang!r}, whose script has no spaces between words. "
            "Bring text that is split into words, and your own G2P with --g2p module:function."
        )
    return voice, g2p


def installed_version(g2p: str) -> str:
    """A plug-in's version is its module's `__version__`, or else a checksum of its file."""
    if g2p in (ESPEAK, VERBATIM):
        return espeak.installed()[0] if g2p == ESPEAK else ""
    if g2p in back_ends.BACK_ENDS:
        return back_ends.installed_version(g2p)
    module = Plugin(g2p, "").module
    source = getattr(module, "__file__", None)
    return str(getattr(module, "__version__", "") or (checksum(Path(source))[:12] if source else ""))
