"""`export`: writes the encoder for another program, and proves it by loading it back as that program would."""

from itertools import islice
from pathlib import Path
from typing import Any

from plbert.api.next_steps import after_export
from plbert.console import warn
from plbert.corpus.manifest import only_voice
from plbert.corpus.mixture import Mixture
from plbert.defaults import Default
from plbert.encoders import open_encoder
from plbert.errors import InputError, PlbertError, suggest
from plbert.evaluation.evaluator import evaluate_checkpoint
from plbert.evaluation.readiness import assess_saved
from plbert.exports.branch import with_text_branch
from plbert.exports.destination import Destination
from plbert.exports.finetune import Finetune
from plbert.exports.handoff import hand_off, sample_phonemes
from plbert.exports.model_card import model_card
from plbert.exports.target import ExportJob
from plbert.exports.targets import TARGETS
from plbert.exports.writing import pipeline_with_words, write_export
from plbert.files import PathLike, Paths, as_paths
from plbert.formats.voice import Voice
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.locate import corpora_of
from plbert.runs.results import Evaluation, Readiness
from plbert.runs.verifier import readable_by
from plbert.speech.audio_check import unfamiliar_sounds
from plbert.speech.list_check import check_list
from plbert.text.spelling import is_kokoros
from plbert.voices import KOKORO, STYLETTS2, checkpoint_of, recorded_name

_UNLESS_A_VOICE_WAS_CHOSEN = Default(STYLETTS2)
_CHECKED_SENTENCES = 8


def export(
    run: PathLike | None = None,
    *,
    to: str = _UNLESS_A_VOICE_WAS_CHOSEN,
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
    text_model: str | None = None,
) -> dict[str, Any]:
    """Exports `run`: a run, one of its checkpoints, or any folder that `plbert.load` opens.

    Returns what `plbert export --json` prints. An earlier export at `out` is replaced as a whole.
    `lexicon` adds words to the export's pipeline.
    `lang` is the language of `tts_list` and `lexicon`, for a run that has several.
    `bridge` fits the layer that follows the encoder in `tts_checkpoint` to ours.
    `tts_config` is a config of StyleTTS2; a copy gets the export's paths, `tts_list`, `val_list` and `audio_root`.
    `text_model` adds a text branch: "auto", or a BERT on the Hub or in a folder.
    The voice that the corpus was built for gives `to` and `tts_checkpoint` their defaults.
    """
    if to not in TARGETS:
        raise InputError(f"--to takes {', '.join(TARGETS)}, not {to!r}.{suggest(to, TARGETS)}")
    if audio_root and not (tts_list or val_list or tts_config):
        raise InputError("--audio-root goes with --tts-list or --tts-config.")
    out = Path(out)
    train, validation, root = (Path(path) if path else None for path in (tts_list, val_list, audio_root))
    source = open_encoder(run, data)
    if source.folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the encoder that is being exported. Choose another folder.")
    mixture = _corpora(source, data, needed=bool(train or validation))
    to, tts_checkpoint = _target_and_checkpoint(source, mixture, to, tts_checkpoint)
    if tts_config and not tts_checkpoint:
        raise InputError("--tts-config needs --tts-checkpoint: the voice that the fine-tune starts from.")
    kind = TARGETS[to]
    if text_model or source.branch:
        kind.check_takes_branch()
    Destination(out, to)  # refused before any long work

    readiness = _readiness(source, with_branch=bool(text_model))
    voice = Voice.read(checkpoint_of(str(tts_checkpoint))) if tts_checkpoint else None
    kind.check_fits(source, voice)
    corpus = mixture.one(lang) if mixture and (train or validation or tts_config or len(mixture.paths) == 1) else None
    findings = [check_list(path, corpus, root) if path and corpus else None for path in (train, validation)]
    paths = {"train_data": train, "val_data": validation, "root_path": root}
    finetune = Finetune.read(Path(tts_config), voice, paths, corpus) if tts_config and voice else None
    source = with_text_branch(source, text_model, mixture) if text_model else source
    amended = pipeline_with_words(source, lexicon, lang) if lexicon else {}
    card = model_card(source, _evaluation(source, data), readiness) if kind.has_model_card or source.branch else None
    handoff = hand_off(source, voice, sample_phonemes(train, mixture) if bridge else None) if voice else None

    sentences = [*islice(sample_phonemes(None, mixture), _CHECKED_SENTENCES)] if source.branch else []
    target = kind(ExportJob(handoff.source if handoff else source, out, sentences, handoff, finetune))
    inputs = [Path(path) for path in (tts_checkpoint, tts_list, val_list, tts_config, lexicon) if path]
    record, difference = write_export(
        target, to, recorded_name(str(tts_checkpoint)) if tts_checkpoint else None, inputs, card, amended
    )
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
        "text_branch": record.text_branch and record.text_branch.as_json(),
        "unfamiliar_sounds": unfamiliar_sounds(corpus) if corpus else {},
        **after_export(out, record, corpus, target.instructions(), train, root),
    }


def _target_and_checkpoint(
    source: Pretrained, mixture: Mixture | None, to: str, checkpoint: PathLike | None
) -> tuple[str, PathLike | None]:
    """What was given, or else what the voice of the encoder's corpora calls for."""
    voice = only_voice((source.corpora or (mixture.identities if mixture else {})).values())
    own_target = KOKORO if is_kokoros(source.symbols) else STYLETTS2
    to = own_target if voice and isinstance(to, Default) else str(to)
    if checkpoint and not TARGETS[to].takes_tts_checkpoint:
        raise InputError("--tts-checkpoint goes with --to styletts2 or --to kokoro.")
    return to, checkpoint or (voice if to == own_target else None)


def _readiness(source: Pretrained, with_branch: bool) -> Readiness | None:
    """Warns about an encoder that is not ready."""
    if (layers := source.encoder.shape.layers) < source.planned_layers:
        warn(
            f"at step {source.step:,} the run has grown to {layers} of its {source.planned_layers} layers, and so has "
            "this export. Let `plbert train` finish for the whole model."
        )
    readiness = assess_saved(source.origin, with_branch) if isinstance(source.origin, Checkpoint) else None
    if readiness and readiness.answer == "not ready":
        warn(f"this encoder is not ready for a voice. {readiness.evidence} {readiness.next_step}")
    return readiness


def _corpora(source: Pretrained, data: Paths, needed: bool) -> Mixture | None:
    if not isinstance(checkpoint := source.origin, Checkpoint):
        if needed and not data:
            raise InputError("--tts-list is compared with a corpus, and this encoder is not from a run. Give --data.")
        return Mixture(as_paths(data)) if data else None
    try:
        return readable_by(checkpoint, corpora_of(checkpoint, data))
    except PlbertError:
        if needed or data:
            raise
        return None


def _evaluation(source: Pretrained, data: Paths) -> Evaluation | None:
    """The metrics of these weights if the corpus is available, or else the run's latest validation."""
    if not isinstance(checkpoint := source.origin, Checkpoint):
        return None
    latest = checkpoint.state.eval
    if not latest or latest.step != source.step:
        try:
            return evaluate_checkpoint(checkpoint, data)
        except InputError as error:
            warn(f"the model card has no metrics for step {source.step}: {error}")
    return latest
