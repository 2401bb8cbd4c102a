"""`export`: writes the encoder for another program, and proves it by loading it back as that program would."""

import random
import shutil
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from plbert import __version__
from plbert.atomic import atomic_folder
from plbert.console import warn
from plbert.corpus.mixture import Mixture
from plbert.errors import InputError, suggest
from plbert.evaluation.evaluator import evaluate_checkpoint
from plbert.evaluation.readiness import assess_saved
from plbert.files import PathLike, Paths, as_paths, checksum, visible_entries, write_json
from plbert.formats.audio_check import unfamiliar_sounds
from plbert.formats.destination import Destination, editable
from plbert.formats.finetune import Finetune
from plbert.formats.handoff import hand_off
from plbert.formats.list_check import check_list
from plbert.formats.reading import open_encoder
from plbert.formats.target import ExportJob, Target
from plbert.formats.targets import TARGETS
from plbert.formats.tts_list import read_list
from plbert.formats.voice import Voice
from plbert.maps import TokenMap
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import EXPORT_RECORD, ExportRecord, content_fingerprints
from plbert.runs.locate import corpora_of
from plbert.runs.results import Evaluation, Readiness
from plbert.runs.verifier import readable_by
from plbert.text.spec import TextSpec, spec_files


def export(
    run: PathLike | None = None,
    *,
    to: str = "styletts2",
    out: PathLike,
    tts_checkpoint: PathLike | None = None,
    tts_list: PathLike | None = None,
    data: Paths = None,
    lang: str | None = None,
    lexicon: PathLike | None = None,
    bridge: bool = True,
    tts_config: PathLike | None = None,
    val_list: PathLike | None = None,
    audio_root: PathLike | None = None,
) -> dict[str, Any]:
    """Exports `run`: a run, one of its checkpoints, or any folder that `plbert.load` opens.

    Returns what `plbert export --json` prints. An earlier export at `out` is replaced as a whole.
    `lexicon` adds words to the export's pipeline.
    `lang` is the language of `tts_list` and `lexicon`, for a run that has several.
    `bridge` fits the layer that follows the encoder in `tts_checkpoint` to ours.
    `tts_config` is a config of StyleTTS2; a copy gets the export's paths, `tts_list`, `val_list` and `audio_root`.
    """
    if to not in TARGETS:
        raise InputError(f"--to takes {', '.join(TARGETS)}, not {to!r}.{suggest(to, TARGETS)}")
    kind, out = TARGETS[to], Path(out)
    if tts_checkpoint and not kind.takes_tts_checkpoint:
        raise InputError("--tts-checkpoint goes with --to styletts2 or --to kokoro.")
    if tts_config and not tts_checkpoint:
        raise InputError("--tts-config needs --tts-checkpoint: the voice that the fine-tune starts from.")
    if audio_root and not (tts_list or val_list or tts_config):
        raise InputError("--audio-root goes with --tts-list or --tts-config.")
    train, validation, root = (Path(path) if path else None for path in (tts_list, val_list, audio_root))
    Destination(out)  # refused before any work
    source = open_encoder(run, data)
    if source.folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the encoder that is being exported. Choose another folder.")
    readiness = _readiness(source)
    amended = _with_words(source, lexicon, lang) if lexicon else None
    voice = Voice.read(Path(tts_checkpoint)) if tts_checkpoint else None
    kind.check_fits(source, voice)
    mixture = _corpora(source, data, needed=bool(train or validation)) if voice or train or validation else None
    corpus = mixture.one(lang) if mixture and (train or validation or tts_config or len(mixture.paths) == 1) else None
    findings = [check_list(path, corpus, root) if path and corpus else None for path in (train, validation)]
    paths = {"train_data": train, "val_data": validation, "root_path": root}
    finetune = Finetune.read(Path(tts_config), voice, paths, corpus) if tts_config and voice else None
    if finetune and voice and not voice.has_net:
        raise InputError(
            f"--tts-config needs a checkpoint in the form that is fine-tuned, and {voice.path} has no 'net'."
        )
    evaluation = _evaluation(source, data) if kind.has_model_card else None
    handoff = hand_off(source, voice, _bridging_text(train, mixture) if bridge else None) if voice else None
    source = handoff.source if handoff else source
    target = kind(ExportJob(source, out, evaluation, handoff, finetune))

    inputs = [Path(path) for path in (tts_checkpoint, tts_list, val_list, tts_config, lexicon) if path]
    record, difference = _write(target, to, source, out, inputs, amended)
    return {
        "out": str(out),
        **record.model_dump(include={"to", "step", "files", "encoder_sha256"}),
        "max_difference": difference,
        "tts_checkpoint": target.patched_checkpoint and str(target.patched_checkpoint),
        **{
            key: found and [each.as_json() for each in found]
            for key, found in zip(("tts_list", "val_list"), findings, strict=True)
        },
        "readiness": readiness and readiness.as_json(),
        "bridge": handoff and handoff.kept and handoff.kept.as_json(),
        "unfamiliar_sounds": unfamiliar_sounds(corpus) if corpus else {},
        "instructions": target.instructions(),
    }


def _readiness(source: Pretrained) -> Readiness | None:
    """Warns about an encoder that is not ready."""
    if (layers := source.encoder.shape.layers) < source.planned_layers:
        warn(
            f"at step {source.step:,} the run has grown to {layers} of its {source.planned_layers} layers, and so has "
            "this export. Let `plbert train` finish for the whole model."
        )
    readiness = assess_saved(source.origin) if isinstance(source.origin, Checkpoint) else None
    if readiness and readiness.answer == "not ready":
        warn(f"this encoder is not ready for a voice. {readiness.evidence} {readiness.next_step}")
    return readiness


def _write(
    target: Target, to: str, source: Pretrained, out: Path, inputs: list[Path], amended: dict[str, TextSpec] | None
) -> tuple[ExportRecord, float]:
    """The export's record, and how far its states are from ours."""
    outdated: set[str] = set()
    with atomic_folder(out.resolve(), outdated) as draft:
        target.write(draft)
        difference = target.check(draft)
        _write_maps(source, draft, amended)
        destination = Destination(out, inputs)
        kept = destination.make_room(draft, source.sha256)
        outdated |= destination.replaceable - set(kept)
        record = ExportRecord(
            plbert=__version__,
            to=to,
            step=source.step,
            encoder_sha256=source.sha256,
            shape=source.encoder.shape,
            fingerprints=content_fingerprints(draft),
            corpora=source.corpora,
            files=[entry.name for entry in visible_entries(draft)],
            checksums={entry.name: checksum(entry) for entry in editable(draft)},
            tts_checkpoints=kept | ({patched.name: source.sha256} if (patched := target.patched_checkpoint) else {}),
        )
        record.write(draft / EXPORT_RECORD)
    return record, difference


def _corpora(source: Pretrained, data: Paths, needed: bool) -> Mixture | None:
    if not isinstance(checkpoint := source.origin, Checkpoint):
        if needed:
            raise InputError("--tts-list compares with a run's corpus, and this encoder is not from a run.")
        return Mixture(as_paths(data)) if data else None
    try:
        return readable_by(checkpoint, corpora_of(checkpoint, data))
    except InputError:
        if needed or data:
            raise
        return None


def _bridging_text(tts_list: Path | None, mixture: Mixture | None) -> Iterator[str]:
    """First what the voice will be fine-tuned on, and then the corpora's sentences in turn, held-out ones first."""
    chance = random.Random(0)
    listed = [row.text for row in read_list(tts_list)] if tts_list else []
    yield from chance.sample(listed, len(listed))
    for split in ("validation", "train"):
        blocks = [[*getattr(corpus, split).utterances([0])] for corpus in (mixture.corpora.values() if mixture else ())]
        for rows in zip_longest(*(chance.sample(block, len(block)) for block in blocks)):
            yield from (row.phonemes for row in rows if row)


def _with_words(source: Pretrained, lexicon: PathLike, lang: str | None) -> dict[str, TextSpec]:
    """The pipeline that gains the words, by its file's name."""
    if not (files := spec_files(source.folder)):
        raise InputError(f"{source.folder} has no text pipeline to add the words of {lexicon} to.")
    spec = TextSpec.load(source.folder, lang)
    name = next(file.name for file in files if TextSpec.read(file) == spec)
    return {name: spec.with_lexicon(lexicon, source.symbols)}


def _write_maps(source: Pretrained, folder: Path, amended: dict[str, TextSpec] | None) -> None:
    source.symbols.save(folder / "symbols.json")
    for file in spec_files(source.folder):
        shutil.copyfile(file, folder / file.name)
    for name, spec in (amended or {}).items():
        write_json(folder / name, spec.model_dump())
    if (source.folder / "token_map.json").is_file():
        TokenMap.load(source.folder / "token_map.json").save(folder / "token_map.json")


def _evaluation(source: Pretrained, data: Paths) -> Evaluation | None:
    """Of these very weights if the corpus is at hand, else the latest that the run measured."""
    if not isinstance(checkpoint := source.origin, Checkpoint):
        return None
    latest = checkpoint.state.eval
    if not latest or latest.step != source.step:
        try:
            return evaluate_checkpoint(checkpoint, data)
        except InputError as error:
            warn(f"the model card has no metrics for step {source.step}: {error}")
    return latest
