"""`export`: writes the encoder for another program, and proves it by loading it back as that program would."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from plbert.api.next_steps import after_export
from plbert.branch.building import has_written_words, with_text_branch
from plbert.core.console import say, warn
from plbert.core.decoding import read_text
from plbert.core.errors import InputError, MismatchError, PlbertError
from plbert.core.files import PathLike, Paths, as_paths, optional_path
from plbert.core.hub import MULTILINGUAL_BERT
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, corpora_in
from plbert.evaluation.evaluator import evaluate_checkpoint
from plbert.evaluation.readiness import assess_saved
from plbert.exports.choices import Choice, choose_target, default_out
from plbert.exports.destination import CARD, Destination
from plbert.exports.finetune import Finetune
from plbert.exports.model_card import model_card
from plbert.exports.target import ExportJob, Target
from plbert.exports.training_data import TrainingData
from plbert.exports.writing import pipeline_with_words, write_export
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Export
from plbert.runs.locate import corpora_of
from plbert.runs.results import Evaluation, Readiness
from plbert.runs.verifier import readable_by
from plbert.speech.audio_check import unfamiliar_sounds
from plbert.speech.layouts import Source
from plbert.speech.list_check import check_list
from plbert.speech.preparing import prepare_recordings
from plbert.speech.tts_list import out_of_distribution_lines
from plbert.text.pipeline import Pipeline
from plbert.voice.encoders import open_encoder, tuned_encoder
from plbert.voice.handoff import hand_off, sample_phonemes
from plbert.voice.styles import read_style
from plbert.voice.voice import Voice

AUTO, NONE = "auto", "none"
_CHECKED_SENTENCES = 8


def export(
    run: PathLike | None = None,
    *,
    to: str | None = None,
    out: PathLike | None = None,
    text_model: str | None = None,
    tts_checkpoint: PathLike | None = None,
    bridge: bool = True,
    weights: PathLike | None = None,
    style: PathLike | None = None,
    small: bool = False,
    recordings: PathLike | None = None,
    tts_list: PathLike | None = None,
    val_list: PathLike | None = None,
    tts_config: PathLike | None = None,
    audio_root: PathLike | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    data: Paths = None,
    lang: str | None = None,
    g2p: str | None = None,
    lexicon: PathLike | None = None,
) -> dict[str, Any]:
    """Exports `run`: a run, one of its checkpoints, or any folder that `plbert.load` opens.

    Returns what `plbert export --json` prints. The voice that the corpus was built for gives `to` and `tts_checkpoint`
    their defaults. An encoder that goes into a voice gets a text branch, unless `text_model` is "none".
    `weights` is a checkpoint of a fine-tune from the export `run`, and `style` the style that goes with it.
    `small` halves the size of a voice for kokoro-onnx or sherpa-onnx.
    `recordings` adds all that a GPU fine-tune on them needs. `tts_list` and `val_list` are lists of one's own instead.
    """
    if recordings and (tts_list or val_list):
        raise InputError("--recordings writes both lists, so it goes without --tts-list and --val-list.")
    if audio_root and not (tts_list or val_list or tts_config or recordings):
        raise InputError("--audio-root goes with --recordings, --tts-list or --tts-config.")
    source, mixture = open_source(run, data, weights)
    choice = choose_target(source, mixture, to, tts_checkpoint)
    if (tts_config or recordings) and not choice.voice:
        raise InputError(
            "--recordings and --tts-config need --tts-checkpoint: the voice that the fine-tune starts from."
        )
    if (tts_config or recordings or tts_list or val_list) and choice.target.is_for_a_runtime:
        raise InputError(f"--to {to} ships a finished voice. The flags for a fine-tune go with --to kokoro.")
    if small and not choice.target.is_for_a_runtime:
        raise InputError("--small goes with --to kokoro-onnx or --to sherpa-onnx.")
    if style:
        choice = _with_style(choice, style)
    source = adopting_pipeline(source, mixture, must=bool(choice.voice))
    out = Path(out) if out else default_out(source, choice.target, bool(recordings))
    if source.folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the encoder that is being exported. Choose another folder.")
    text_model = text_model_for(source, mixture, choice, text_model)
    destination = Destination(out, choice.target.name)  # refused before any long work
    kept_branch = destination.branch_to_keep(source, source.branch.record.model if source.branch else text_model)
    readiness = _readiness(source, with_branch=bool(text_model))
    amended = pipeline_with_words(source, lexicon, lang) if lexicon else {}

    lists = {key: Path(path) for key, path in (("train_data", tts_list), ("val_data", val_list)) if path}
    if lists and not mixture:
        raise InputError("--tts-list is compared with a corpus, and this encoder's is not in data/. Give --data.")
    needs_one_language = bool(lists or tts_config or recordings)
    corpus = mixture.one(lang) if mixture and (needs_one_language or len(mixture.paths) == 1) else None
    root = optional_path(audio_root)
    findings = {key: check_list(path, corpus, root) for key, path in lists.items() if corpus}
    if recordings:
        spec = next(iter(amended.values()), None) or source.text_spec(lang)
        prepared = prepare_recordings(Source(Path(recordings), root, columns, encoding), Pipeline.restore(spec, g2p))
        training_data = TrainingData.from_recordings(prepared, source.symbols)
    else:
        training_data = TrainingData.from_lists({key: (lists[key], findings[key]) for key in lists}, root)
    finetune = None
    if choice.voice and (tts_config or recordings):
        ood_lines = list(_ood_lines(corpus, training_data))
        finetune = Finetune.read(optional_path(tts_config), choice.target.name, choice.voice, training_data, ood_lines)

    if kept_branch and not source.branch:
        say(f"The text branch of {out} stays, since it is of the same corpus and text model.")
        source = replace(source, branch=kept_branch.untuned(source.encoder.shape.hidden))
    elif text_model:
        source = with_text_branch(source, text_model, mixture)
    texts = sample_phonemes(training_data.phonemes, mixture) if bridge else None
    handoff = hand_off(source, choice.voice, texts) if choice.voice else None
    sentences = list(islice(sample_phonemes(training_data.phonemes, mixture), _CHECKED_SENTENCES))
    job = ExportJob(
        handoff.source if handoff else source,
        out,
        sentences if source.branch or choice.target.is_for_a_runtime else [],
        handoff,
        finetune,
        training_data,
        stock_voice=choice.stock_voice,
        tuned=is_tuned(source),
        small=small,
    )
    target = choice.target(job)
    card = _card(source, target, data, readiness)
    inputs = [Path(path) for path in (tts_checkpoint, tts_list, val_list, tts_config, lexicon, recordings) if path]
    record, difference = write_export(target, inputs, card, amended)
    reports = {key: [finding.as_json() for finding in findings[key]] for key in findings}
    return {
        "out": str(out),
        **record.model_dump(include={"to", "step", "files", "encoder_sha256"}),
        "max_difference": difference,
        "tts_checkpoint": target.patched_checkpoint and str(target.patched_checkpoint),
        "tts_list": reports.get("train_data"),
        "val_list": reports.get("val_data"),
        "clips": {key: len(rows) for key, rows in training_data.lists.items()},
        "readiness": readiness and readiness.as_json(),
        "bridge": handoff and handoff.scores and handoff.scores.as_json(),
        "text_branch": record.text_branch and record.text_branch.as_json(),
        "unfamiliar_sounds": unfamiliar_sounds(corpus) if corpus and (finetune or lists) else {},
        "instructions": target.instructions(),
        "next_step": after_export(out, record, corpus, lists.get("train_data"), root, bool(finetune)),
    }


def open_source(
    run: PathLike | None, data: Paths, weights: PathLike | None = None
) -> tuple[Pretrained, Mixture | None]:
    """The encoder, and its corpora if they are at hand."""
    source = open_encoder(run, data)
    if weights:
        if not isinstance(source.origin, Export):
            raise InputError(
                "--weights is a fine-tune's checkpoint, and goes with --run EXPORT, which it started from."
            )
        source = tuned_encoder(Voice.read(Path(weights)), source)
    if isinstance(source.origin, Checkpoint):
        try:
            return source, readable_by(source.origin, corpora_of(source.origin, data))
        except PlbertError:
            if data:
                raise
            return source, None
    if data:
        return source, Mixture(as_paths(data))
    wanted = {identity.fingerprint for identity in source.corpora.values()}
    nearby = {Corpus(path).fingerprint: path for path in corpora_in(Path("data"))} if wanted or source.is_voice else {}
    if len(wanted) == 1 and wanted <= nearby.keys():
        return source, Mixture([nearby[wanted.pop()]])
    return source, Mixture(list(nearby.values())) if source.is_voice and len(nearby) == 1 else None


def adopting_pipeline(source: Pretrained, mixture: Mixture | None, must: bool) -> Pretrained:
    """Someone else's encoder has no pipeline, so it takes the corpus's. Without `must`, only if that fits."""
    if source.corpora or not mixture:
        return source
    with suppress(*([] if must and source.is_voice else [MismatchError])):
        return source.reading(mixture)
    return source


def text_model_for(source: Pretrained, mixture: Mixture | None, choice: Choice, asked: str | None) -> str | None:
    """The text model of the branch that is to be added, if any."""
    name = {AUTO: MULTILINGUAL_BERT, NONE: None}.get(asked or NONE, asked)
    if source.branch and asked and name != source.branch.record.model:
        raise InputError(
            f"{source.folder} has a text branch with {source.branch.record.model}, which can't be dropped or "
            "exchanged. Export its run instead."
        )
    is_for_a_fine_tune = choice.voice and not choice.target.is_for_a_runtime
    adds_by_default = not asked and is_for_a_fine_tune and not isinstance(source.origin, Export)
    if adds_by_default and mixture and has_written_words(mixture) and source.corpora:
        name = MULTILINGUAL_BERT
    if name or source.branch:
        choice.target.check_takes_branch()
    return None if source.branch else name


def is_tuned(source: Pretrained) -> bool:
    return isinstance(source.origin, Export) and (source.origin.record.tuned or bool(source.voice_file))


def _card(source: Pretrained, target: Target, data: Paths, readiness: Readiness | None) -> str | None:
    """An adapted voice keeps its card, which says whose recordings it has learned from."""
    is_adapted = isinstance(source.origin, Export) and source.origin.record.tuned and not source.voice_file
    if is_adapted and target.takes_tts_checkpoint and (source.folder / CARD).is_file():
        return read_text(source.folder / CARD) + target.usage()
    if target.has_model_card or source.branch:
        return model_card(source, _evaluation(source, data), readiness, target.usage())
    return None


def _with_style(choice: Choice, style: PathLike) -> Choice:
    if not choice.voice or choice.target.name == "styletts2":
        raise InputError("--style is a style of Kokoro's, and goes with an export for Kokoro.")
    return choice._replace(voice=replace(choice.voice, styles={Path(style).stem: read_style(style)}))


def _ood_lines(corpus: Corpus | None, training_data: TrainingData) -> Iterator[str]:
    texts = (row.phonemes for row in corpus.train.utterances()) if corpus else training_data.phonemes
    return out_of_distribution_lines(texts, corpus.manifest.counts.train.sentences if corpus else 0)


def _readiness(source: Pretrained, with_branch: bool) -> Readiness | None:
    """Warns about an encoder that is not ready."""
    layers = source.encoder.shape.layers
    if layers < source.planned_layers:
        warn(
            f"at step {source.step:,} the run has grown to {layers} of its {source.planned_layers} layers, and so has "
            "this export. Let `plbert train` finish for the whole model."
        )
    readiness = assess_saved(source.origin, with_branch) if isinstance(source.origin, Checkpoint) else None
    if readiness and readiness.answer == "not ready":
        warn(f"this encoder is not ready for a voice. {readiness.evidence} {readiness.next_step}")
    return readiness


def _evaluation(source: Pretrained, data: Paths) -> Evaluation | None:
    """The metrics of these weights if the corpus is available, or else the run's latest validation."""
    if not isinstance(source.origin, Checkpoint):
        return None
    latest = source.origin.state.eval
    if not latest or latest.step != source.step:
        try:
            return evaluate_checkpoint(source.origin, data)
        except InputError as error:
            warn(f"the model card has no metrics for step {source.step}: {error}")
    return latest
