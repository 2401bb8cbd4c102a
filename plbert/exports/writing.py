"""Writes a target's files, the maps and the record as one folder, which appears only once it has been loaded back."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from plbert import __version__
from plbert.atomic import atomic_folder
from plbert.errors import InputError
from plbert.exports.destination import Destination
from plbert.exports.target import Target
from plbert.files import PathLike, checksum, visible_entries, write_json, write_text
from plbert.maps import TokenMap
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import EXPORT_RECORD, ExportRecord, content_fingerprints
from plbert.text.spec import TextSpec, save_specs, spec_files


def write_export(
    target: Target,
    to: str,
    voice: str | None,
    inputs: Sequence[Path],
    card: str | None,
    amended: Mapping[str, TextSpec],
) -> tuple[ExportRecord, float]:
    """Returns the export's record, and how far its states are from ours. `inputs` are never replaced."""
    source, out, outdated = target.source, target.job.out, set[str]()
    with atomic_folder(out.resolve(), outdated) as draft:
        target.write(draft)
        if card:
            write_text(draft / "README.md", card)
        difference = target.check(draft)
        _write_maps(source, draft, amended)
        destination = Destination(out, to, inputs)
        kept = destination.make_room(draft, source.sha256)
        outdated |= destination.replaceable - set(kept)
        checksums = {name: own for name, own in destination.checksums.items() if name in kept}
        record = ExportRecord(
            plbert=__version__,
            to=to,
            step=source.step,
            encoder_sha256=source.sha256,
            shape=source.encoder.shape,
            fingerprints=content_fingerprints(draft),
            corpora=source.corpora,
            files=[entry.name for entry in visible_entries(draft)],
            checksums=checksums | {entry.name: checksum(entry) for entry in visible_entries(draft) if entry.is_file()},
            tts_checkpoints=kept | ({patched.name: source.sha256} if (patched := target.patched_checkpoint) else {}),
            voice=voice,
            text_branch=source.branch.record if source.branch else None,
        )
        record.write(draft / EXPORT_RECORD)
    return record, difference


def pipeline_with_words(source: Pretrained, lexicon: PathLike, lang: str | None) -> dict[str, TextSpec]:
    """The pipeline that gains the lexicon's words, by its file's name."""
    folder = source.adopted.one(lang).path if source.adopted else source.folder
    if not (files := spec_files(folder)):
        raise InputError(f"{folder} has no text pipeline to add the words of {lexicon} to.")
    spec = TextSpec.load(folder, lang)
    name = next(file.name for file in files if TextSpec.read(file) == spec)
    if source.adopted and len(corpora := source.adopted.originals) > 1:
        name = next(f"pipeline.{key}.json" for key, corpus in corpora.items() if corpus.path == folder)
    return {name: spec.with_lexicon(lexicon, source.symbols)}


def _write_maps(source: Pretrained, folder: Path, amended: Mapping[str, TextSpec]) -> None:
    source.symbols.save(folder / "symbols.json")
    if source.adopted:
        save_specs({name: corpus.text for name, corpus in source.adopted.originals.items()}, folder)
    for file in () if source.adopted else spec_files(source.folder):
        shutil.copyfile(file, folder / file.name)
    for name, spec in amended.items():
        write_json(folder / name, spec.model_dump())
    if (source.folder / "token_map.json").is_file():
        TokenMap.load(source.folder / "token_map.json").save(folder / "token_map.json")
