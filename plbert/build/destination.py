"""The folder that a corpus goes into: what may be replaced there, and how a new corpus appears in it whole."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from plbert import __version__
from plbert.build.assemble import MapSettings, assemble
from plbert.build.drops import Drops
from plbert.build.shards import read_drops
from plbert.core.atomic import atomic_folder, is_vacant, link_or_copy, scratch_path
from plbert.core.errors import InputError
from plbert.core.files import NewerFormatError, exclusive, visible_entries
from plbert.core.records import Record
from plbert.corpus.integrity import describe_files
from plbert.corpus.manifest import MANIFEST, BuildSettings, G2PVersion, Manifest, SourceRecord
from plbert.corpus.store import Corpus
from plbert.corpus.usage import runs_using
from plbert.maps import tokenizer
from plbert.runs.run import Run
from plbert.text.spec import TextSpec

SHARD_FOLDER = "phonemized"
_BEGUN = "sources.json"


class Origin(NamedTuple):
    """Where a corpus's text is from, for its manifest."""

    sources: list[SourceRecord]
    settings: BuildSettings = BuildSettings()
    recipe: str | None = None


def existing_corpus(out: Path) -> Corpus | None:
    """The corpus at `out`, or None if `out` is free. Anything else there is an error."""
    if is_vacant(out):
        return None
    try:
        return Corpus(out)
    except NewerFormatError:
        raise
    except InputError:
        raise InputError(f"{out} already holds something that is not a corpus. Choose another --out.") from None


def check_replaceable(corpus: Corpus, language: str) -> None:
    if corpus.manifest.language != language:
        raise InputError(
            f"{corpus.path} holds a corpus in {corpus.manifest.language!r}, not {language!r}. "
            "Choose another --out, or replace it with --force."
        )
    # A run that was deleted no longer counts. One that was renamed is still found under runs/.
    known = [*map(Run, runs_using(corpus)), *map(Run, visible_entries(Path("runs")))]
    runs = sorted({str(run.path.resolve()) for run in known if corpus.fingerprint in run.fingerprints})
    if runs:
        raise InputError(
            f"The sources or settings differ from those of {corpus.path}, and {', '.join(runs)} can't be resumed "
            "without that corpus. Choose another --out, or replace it with --force."
        )


class _Begun(Record):
    sources: list[SourceRecord]


def sources_begun(out: Path, previous: Corpus | None) -> list[SourceRecord]:
    """The sources of an unfinished build at `out`, or else those of the corpus there."""
    if (note := scratch_path(out.resolve(), "build") / _BEGUN).is_file():
        return _Begun.read(note).sources
    return previous.manifest.sources if previous else []


@contextmanager
def workspace(out: Path, sources: Sequence[SourceRecord] = ()) -> Iterator[Path]:
    """A folder for shards beside `out`. It outlives a failed build, which then resumes from it."""
    folder = scratch_path(out, "build")
    made = [parent for parent in folder.parents if not parent.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't write beside {out}: {error.strerror}. Choose another --out.") from None
    with exclusive(folder / "lock", f"Another process is building {out}. Wait for it, or choose another --out."):
        _Begun(sources=list(sources)).write(folder / _BEGUN)
        try:
            yield folder
        except InputError:
            # Bad input should leave nothing behind, and a few shards are quick to make again.
            if len(list(folder.glob("*.parquet"))) <= 2:
                shutil.rmtree(folder, ignore_errors=True)
                with suppress(OSError):
                    for parent in made:
                        parent.rmdir()
            raise
    shutil.rmtree(folder, ignore_errors=True)


def publish(
    out: Path, shards: Sequence[Path], spec: TextSpec, settings: MapSettings, drops: Drops, origin: Origin
) -> None:
    """Makes the corpus from its shards and puts it at `out`."""
    for shard in shards:
        drops.merge(read_drops(shard))
    # What a user has put into the old folder stays.
    with atomic_folder(out, outdated={tokenizer.FOLDER} if _had_tokenizer(out) else ()) as draft:
        content = assemble(shards, settings, drops, draft)
        spec.save(draft)
        (draft / SHARD_FOLDER).mkdir()
        for shard in set(shards):
            link_or_copy(shard, draft / SHARD_FOLDER / shard.name)
        Manifest(
            plbert=__version__,
            language=spec.language,
            g2p=G2PVersion(name=spec.g2p, version=spec.g2p_version),
            voice=origin.settings.voice,
            **origin._asdict(),
            **content._asdict(),
            dropped=dict(sorted(drops.counts.items(), key=lambda item: (-item[1], item[0]))),
            examples=drops.examples,
            costly_templates=drops.costliest_templates() or None,
            near_sounds={sound: spec.spelling.near[sound] for sound, _ in drops.replaced_by_near.most_common()} or None,
            files=describe_files(draft),
        ).write(draft / MANIFEST)


def _had_tokenizer(out: Path) -> bool:
    return bool((corpus := existing_corpus(out)) and corpus.manifest.settings.tokenizer)
