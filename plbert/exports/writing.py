"""Writes a target's files, the maps and the record as one folder, which appears only once it has been loaded back."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from plbert import __version__
from plbert.core.atomic import atomic_folder
from plbert.core.files import checksum, visible_entries, write_text
from plbert.exports.destination import CARD, Destination
from plbert.exports.model_card import shown_name
from plbert.exports.target import Target
from plbert.maps import TokenMap
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import EXPORT_RECORD, ExportRecord, content_fingerprints
from plbert.text.spec import save_specs, spec_files
from plbert.voice.published import PUBLISHED


def write_export(target: Target, inputs: Sequence[Path], card: str | None) -> tuple[ExportRecord, float]:
    """Returns the export's record, and how far its states are from ours. `inputs` are never replaced."""
    pretrained, job, voice = target.pretrained, target.job, target.job.voice
    outdated: set[str] = set()
    with atomic_folder(job.out.resolve(), outdated) as draft:
        target.write(draft)
        if card:
            write_text(draft / CARD, card)
        _write_maps(pretrained, draft, has_token_map=not (voice and target.is_shared))
        difference = target.check(draft)
        fingerprints = content_fingerprints(draft)
        voice_sha256 = voice.sha256 if voice and target.is_for_a_runtime else None
        destination = Destination(job.out, target.name, inputs, voice_sha256)
        destination.check_fine_tune_survives(
            pretrained, fingerprints, has_new_words=bool(pretrained.own_specs and not pretrained.adopted)
        )
        kept = destination.make_room(draft, pretrained.sha256)
        outdated |= destination.replaceable - kept
        checksums, patched = {}, {}
        if destination.earlier:
            checksums = {name: sha for name, sha in destination.earlier.checksums.items() if name.split("/")[0] in kept}
            patched = {name: sha for name, sha in destination.earlier.tts_checkpoints.items() if name in kept}
        checksums |= {file.relative_to(draft).as_posix(): checksum(file) for file in draft.rglob("*") if file.is_file()}
        if target.patched_checkpoint:
            patched[target.patched_checkpoint.name] = pretrained.sha256
        record = ExportRecord(
            plbert=__version__,
            to=target.name,
            step=pretrained.step,
            encoder_sha256=pretrained.sha256,
            shape=pretrained.encoder.shape,
            fingerprints=fingerprints,
            corpora=pretrained.corpora,
            files=sorted({entry.name for entry in visible_entries(draft)} | (kept - patched.keys())),
            checksums=dict(sorted(checksums.items())),
            tts_checkpoints=patched,
            voice=voice and voice.stock,
            text_branch=pretrained.branch.record if pretrained.branch else None,
            tuned=bool(voice and voice.is_tuned),
            styles=list(voice.styles) if voice else [],
            adaptations=list(voice.adaptations) if voice else [],
            voice_sha256=voice_sha256,
        )
        if target.is_shared:
            record = _without_private_names(record)
        record.write(draft / EXPORT_RECORD)
    return record, difference


def _without_private_names(record: ExportRecord) -> ExportRecord:
    """Public data, which has a licence, keeps its credit."""

    def published(voice: str | None) -> str | None:
        return voice if voice in PUBLISHED else None

    corpora = {}
    for name, corpus in record.corpora.items():
        sources = [source for source in corpus.sources if source.licence]
        corpora[name] = corpus.model_copy(update={"sources": sources, "voice": published(corpus.voice)})
    branch = record.text_branch and record.text_branch.model_copy(
        update={"model": shown_name(record.text_branch.model)}
    )
    return record.model_copy(update={"corpora": corpora, "voice": published(record.voice), "text_branch": branch})


def _write_maps(pretrained: Pretrained, folder: Path, has_token_map: bool) -> None:
    """A voice needs no token map, whose words come from a text that may be private."""
    pretrained.symbols.save(folder / "symbols.json")
    if pretrained.own_specs:
        save_specs(pretrained.own_specs, folder)
    else:
        for file in spec_files(pretrained.folder):
            shutil.copyfile(file, folder / file.name)
    if has_token_map and (pretrained.folder / "token_map.json").is_file():
        TokenMap.load(pretrained.folder / "token_map.json").save(folder / "token_map.json")
