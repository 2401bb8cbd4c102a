"""`manifest.json`: where a corpus came from, what it holds, and how to tell that its files are unchanged."""

from collections.abc import Iterable

from pydantic import Field

from plbert.core.records import Record, is_absent

MANIFEST = "manifest.json"


class G2PVersion(Record):
    name: str
    version: str


class SourceRecord(Record):
    name: str
    version: str
    licence: str | None


class BuildSettings(Record):
    max_articles: int | None = None
    vocab_size: int | None = None
    symbols: str = "reuse"  # or "extend", or the fingerprint of a given table
    token_map: str | None = None
    tokenizer: str | None = None
    text_column: str | None = None
    phoneme_column: str | None = None
    encoding: str | None = None
    format: str | None = Field(None, exclude_if=is_absent)
    voice: str | None = Field(None, exclude_if=is_absent)
    max_characters: int | None = Field(None, exclude_if=is_absent)


class Counts(Record):
    articles: int
    sentences: int
    words: int
    phonemes: int


class SplitCounts(Record):
    train: Counts
    validation: Counts


class Coverage(Record):
    """The shares of held-out words that have a class of their own, a prefix's, or none."""

    word: float
    prefix: float
    unknown: float


class FileRecord(Record):
    """A JSON file is known by the fingerprint of its content, and any other by its size and checksum."""

    fingerprint: str | None = Field(None, exclude_if=is_absent)
    bytes: int | None = Field(None, exclude_if=is_absent)
    sha256: str | None = Field(None, exclude_if=is_absent)


class CorpusIdentity(Record):
    """What checkpoints and exports remember of a corpus."""

    fingerprint: str
    language: str
    g2p: G2PVersion
    sources: list[SourceRecord]
    counts: SplitCounts
    voice: str | None = Field(None, exclude_if=is_absent)  # of `build-map --voice`


class Manifest(CorpusIdentity):
    plbert: str
    settings: BuildSettings = BuildSettings()
    recipe: str | None = Field(None, exclude_if=is_absent)  # a fingerprint of all that went into the build
    fingerprints: dict[str, str]  # of the maps
    text_fingerprint: str  # of the training text, whatever the maps
    coverage: Coverage
    lost_share: float
    dropped: dict[str, int]
    examples: dict[str, list[str]]
    costly_templates: dict[str, int] | None = Field(None, exclude_if=is_absent)
    near_sounds: dict[str, str] | None = Field(None, exclude_if=is_absent)  # what stood in for those not in the table
    free_slots: dict[str, int] | None = Field(None, exclude_if=is_absent)  # the ids that a given table had to spare
    files: dict[str, FileRecord]

    @property
    def identity(self) -> CorpusIdentity:
        return CorpusIdentity.model_validate(self.model_dump())


def only_language(corpora: Iterable[CorpusIdentity]) -> str | None:
    languages = {corpus.language for corpus in corpora}
    return languages.pop() if len(languages) == 1 else None


def only_voice(corpora: Iterable[CorpusIdentity]) -> str | None:
    """The voice that the corpora were built for. Those that name none go along with the others."""
    voices = {corpus.voice for corpus in corpora if corpus.voice}
    return voices.pop() if len(voices) == 1 else None
