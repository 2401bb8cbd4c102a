"""Writes a target's files, the maps and the record as one folder, which appears only once it has been loaded back."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from plbert import __version__
from plbert.core.atomic import atomic_folder
from plbert.core.errors import InputError
from plbert.core.files import PathLike, checksum, visible_entries, write_json, write_text
from plbert.exports.destination import CARD, Destination
from plbert.exports.target import Target
from plbert.maps import TokenMap
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import EXPORT_RECORD, ExportRecord, content_fingerprints
from plbert.text.spec import TextSpec, save_specs, spec_files


def write_export(
    target: Target, inputs: Sequence[Path], card: str | None, amended: Mapping[str, TextSpec]
) -> tuple[ExportRecord, float]:
    """Returns the export's record, and how far its states are from ours. `inputs` are never replaced."""
    source, job = target.source, target.job
    outdated: set[str] = set()
    with atomic_folder(job.out.resolve(), outdated) as draft:
        target.write(draft)
        for name, text in {**job.extra_files, **({CARD: card} if card else {})}.items():
            write_text(draft / name, text)
        _write_maps(source, draft, amended)
        difference = target.check(draft)
        fingerprints = content_fingerprints(draft)
        destination = Destination(job.out, target.name, inputs)
        destination.check_fine_tune_survives(source, fingerprints, has_new_words=bool(amended))
        kept = destination.make_room(draft, source.sha256)
        outdated |= destination.replaceable - kept
        checksums, patched = {}, {}
        if destination.earlier:
            checksums = {name: sha for name, sha in destination.earlier.checksums.items() if name.split("/")[0] in kept}
            patched = {name: sha for name, sha in destination.earlier.tts_checkpoints.items() if name in kept}
        checksums |= {file.relative_to(draft).as_posix(): checksum(file) for file in draft.rglob("*") if file.is_file()}
        if target.patched_checkpoint:
            patched[target.patched_checkpoint.name] = source.sha256
        record = ExportRecord(
            plbert=__version__,
            to=target.name,
            step=source.step,
            encoder_sha256=source.sha256,
            shape=source.encoder.shape,
            fingerprints=fingerprints,
            corpora=source.corpora,
            files=sorted({entry.name for entry in visible_entries(draft)} | (kept - patched.keys())),
            checksums=dict(sorted(checksums.items())),
            tts_checkpoints=patched,
            voice=None if target.is_for_a_runtime else job.stock_voice,  # it may be a private path
            text_branch=source.branch.record if source.branch else None,
            tuned=job.tuned,
            styles=list(job.handoff.voice.styles) if job.handoff else [],
        )
        record.write(draft / EXPORT_RECORD)
    return record, difference


def pipeline_with_words(source: Pretrained, lexicon: PathLike, lang: str | None) -> dict[str, TextSpec]:
    """The pipeline that gains the lexicon's words, by its file's name."""
    folder = source.adopted.one(lang).path if source.adopted else source.folder
    files = spec_files(folder)
    if not files:
        raise InputError(f"{folder} has no text pipeline to add the words of {lexicon} to.")
    spec = TextSpec.load(folder, lang)
    name = next(file.name for file in files if TextSpec.read(file) == spec)
    if source.adopted and len(source.adopted.originals) > 1:
        name = next(f"pipeline.{key}.json" for key, corpus in source.adopted.originals.items() if corpus.path == folder)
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
