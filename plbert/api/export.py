"""`export`: writes the encoder for another program, and proves it by loading it back as that program would."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from plbert.api.next_steps import after_export
from plbert.branch.building import with_text_branch
from plbert.core.console import tell, warn
from plbert.core.errors import InputError, MismatchError, PlbertError
from plbert.core.files import PathLike, Paths, as_paths, optional_path
from plbert.core.hub import DEFAULT_WHISPER, MULTILINGUAL_BERT
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, corpora_in
from plbert.evaluation.advice import advise_from_saved
from plbert.evaluation.evaluator import evaluate_checkpoint
from plbert.exports.choices import Choice, choose_target, default_out
from plbert.exports.destination import Destination
from plbert.exports.finetune import Finetune
from plbert.exports.model_card import encoder_card, voice_card
from plbert.exports.target import ExportJob, Target
from plbert.exports.training_data import TrainingData
from plbert.exports.writing import write_export
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import RUNTIMES, SHERPA_ONNX, Export
from plbert.runs.locate import corpora_of
from plbert.runs.results import Evaluation
from plbert.runs.verifier import readable_by
from plbert.runtime.folder import choose_voice, voices_here
from plbert.runtime.styles import choose_style, with_language_letter
from plbert.speech.audio_check import unfamiliar_sounds
from plbert.speech.layouts import Source
from plbert.speech.list_check import check_list
from plbert.speech.tts_list import out_of_distribution_lines
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline
from plbert.transcribing.recordings import open_recordings
from plbert.voice.encoders import open_encoder_and_voice
from plbert.voice.handoff import hand_off, sample_phonemes
from plbert.voice.published import STYLETTS2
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
    small: bool = True,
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
    whisper: str = DEFAULT_WHISPER,
) -> dict[str, Any]:
    """Exports `run`: a run, one of its checkpoints, or any folder that `plbert.load` opens.

    Returns what `plbert export --json` prints. The voice that the corpus was built for gives `to` and `tts_checkpoint`
    their defaults. `text_model` adds a text branch.
    `weights` is a checkpoint of a fine-tune from the export `run`, and `style` the style that goes with it.
    `small` stores most of a voice for kokoro-onnx or sherpa-onnx in 8 bits, and not in 16.
    `recordings` adds all that a GPU fine-tune on them needs. `tts_list` and `val_list` are lists of one's own instead.
    """
    if recordings and (tts_list or val_list):
        raise InputError("--recordings writes both lists, so it goes without --tts-list and --val-list.")
    if audio_root and not (tts_list or val_list or tts_config or recordings):
        raise InputError("--audio-root goes with --recordings, --tts-list or --tts-config.")
    if not run and to in RUNTIMES and voices_here():
        run = choose_voice(None).path
    pretrained, own, mixture = open_with_corpora(run, data, weights)
    choice = choose_target(pretrained, own, mixture, to, tts_checkpoint)
    if (tts_config or recordings) and not choice.voice:
        raise InputError(
            "--recordings and --tts-config need --tts-checkpoint: the voice that the fine-tune starts from."
        )
    if (tts_config or recordings or tts_list or val_list) and choice.target.is_for_a_runtime:
        raise InputError(f"--to {to} ships a finished voice. The flags for a fine-tune go with --to kokoro.")
    pretrained = adopting_pipeline(pretrained, mixture, must=bool(choice.voice)).with_lexicon(lexicon, lang, g2p)
    voice = _with_styles(choice, pretrained, style)
    out = Path(out) if out else default_out(pretrained, choice.target, bool(recordings))
    if pretrained.folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the encoder that is being exported. Choose another folder.")
    text_model = text_model_for(pretrained, choice.target, text_model)
    voice_sha256 = voice.sha256 if voice and choice.target.is_for_a_runtime else None
    destination = Destination(out, choice.target.name, voice_sha256=voice_sha256)  # refused before any long work
    kept_branch = destination.branch_to_keep(
        pretrained, pretrained.branch.record.model if pretrained.branch else text_model
    )
    _warn_if_unfit(pretrained)

    lists = {key: Path(path) for key, path in (("train_data", tts_list), ("val_data", val_list)) if path}
    if lists and not mixture:
        raise InputError("--tts-list is compared with a corpus, and this encoder's is not in data/. Give --data.")
    needs_one_language = bool(lists or tts_config or recordings)
    corpus = mixture.one(lang) if mixture and (needs_one_language or len(mixture.paths) == 1) else None
    root = optional_path(audio_root)
    findings = {key: check_list(path, corpus, root) for key, path in lists.items() if corpus}
    if recordings:
        spec = pretrained.text_spec(lang)
        prepared = open_recordings(
            Source(Path(recordings), root, columns, encoding), Pipeline.restore(spec, g2p), whisper
        )
        training_data = TrainingData.from_recordings(prepared, pretrained.symbols)
    else:
        training_data = TrainingData.from_lists({key: (lists[key], findings[key]) for key in lists}, root)
    finetune = None
    if voice and (tts_config or recordings):
        ood_lines = list(_ood_lines(corpus, training_data))
        finetune = Finetune.read(
            optional_path(tts_config), choice.target.name, voice.checkpoint, training_data, ood_lines
        )

    if kept_branch and not pretrained.branch:
        tell(f"The text branch of {out} stays, since it is of the same corpus and text model.")
        pretrained = replace(pretrained, branch=kept_branch.untuned(pretrained.encoder.shape.hidden))
    elif text_model:
        pretrained = with_text_branch(pretrained, text_model, mixture)
    texts = sample_phonemes(training_data.phonemes, mixture) if bridge else None
    voice = voice and hand_off(replace(voice, encoder=pretrained), texts)
    sentences = list(islice(sample_phonemes(training_data.phonemes, mixture), _CHECKED_SENTENCES))
    words = _corpus_for_words(pretrained, mixture, lang) if choice.target.name == SHERPA_ONNX else None
    job = ExportJob(
        voice.encoder if voice else pretrained,
        out,
        sentences if pretrained.branch or choice.target.is_for_a_runtime else [],
        voice,
        finetune,
        training_data,
        small,
        words,
        Pipeline.restore(pretrained.text_spec(words.manifest.language), g2p) if words else None,
    )
    target = choice.target(job)
    inputs = [Path(path) for path in (tts_checkpoint, tts_list, val_list, tts_config, lexicon, recordings) if path]
    record, difference = write_export(target, inputs, _card(target, data))
    reports = {key: [finding.as_json() for finding in findings[key]] for key in findings}
    return {
        "out": str(out),
        **record.model_dump(include={"to", "step", "files", "encoder_sha256"}),
        "max_difference": difference,
        "tts_checkpoint": target.patched_checkpoint and str(target.patched_checkpoint),
        "tts_list": reports.get("train_data"),
        "val_list": reports.get("val_data"),
        "clips": {key: len(rows) for key, rows in training_data.lists.items()},
        "bridge": voice and voice.bridge and voice.bridge.as_json(),
        "text_branch": record.text_branch and record.text_branch.as_json(),
        "unfamiliar_sounds": unfamiliar_sounds(corpus) if corpus and (finetune or lists) else {},
        "instructions": target.instructions(),
        "next_step": after_export(out, record, corpus, lists.get("train_data"), root, bool(finetune)),
    }


def open_with_corpora(
    run: PathLike | None, data: Paths, weights: PathLike | None = None
) -> tuple[Pretrained, Voice | None, Mixture | None]:
    """The encoder, the voice that it lies in, and its corpora if they are at hand."""
    pretrained, voice = open_encoder_and_voice(run, data, weights)
    return pretrained, voice, _corpora_at_hand(pretrained, data)


def _corpora_at_hand(pretrained: Pretrained, data: Paths) -> Mixture | None:
    if isinstance(pretrained.origin, Checkpoint):
        try:
            return readable_by(pretrained.origin, corpora_of(pretrained.origin, data))
        except PlbertError:
            if data:
                raise
            return None
    if data:
        return Mixture(as_paths(data))
    wanted = {identity.fingerprint for identity in pretrained.corpora.values()}
    nearby = (
        {Corpus(path).fingerprint: path for path in corpora_in(Path("data"))} if wanted or pretrained.is_voice else {}
    )
    if len(wanted) == 1 and wanted <= nearby.keys():
        return Mixture([nearby[wanted.pop()]])
    return Mixture(list(nearby.values())) if pretrained.is_voice and len(nearby) == 1 else None


def adopting_pipeline(pretrained: Pretrained, mixture: Mixture | None, must: bool) -> Pretrained:
    """Someone else's encoder has no pipeline, so it takes the corpus's. Without `must`, only if that fits."""
    if pretrained.corpora or not mixture or (isinstance(pretrained.origin, Export) and pretrained.specs):
        return pretrained
    with suppress(*([] if must and pretrained.is_voice else [MismatchError])):
        return pretrained.reading(mixture)
    return pretrained


def text_model_for(pretrained: Pretrained, target: type[Target], asked: str | None) -> str | None:
    """The text model of the branch that is to be added, if any."""
    name = {AUTO: MULTILINGUAL_BERT, NONE: None}.get(asked or NONE, asked)
    if pretrained.branch and asked and name != pretrained.branch.record.model:
        raise InputError(
            f"{pretrained.folder} has a text branch with {pretrained.branch.record.model}, which can't be dropped or "
            "exchanged. Export its run instead."
        )
    if name or pretrained.branch:
        target.check_takes_branch()
    return None if pretrained.branch else name


def _card(target: Target, data: Paths) -> str | None:
    pretrained, voice = target.pretrained, target.job.voice
    if voice and target.name != STYLETTS2:
        return voice_card(voice, target.usage())
    return encoder_card(pretrained, _evaluation(pretrained, data)) if target.is_shared or pretrained.branch else None


def _with_styles(choice: Choice, pretrained: Pretrained, asked: PathLike | None) -> Voice | None:
    """The voice with the styles that are written. A runtime needs one, and Kokoro's own programs read their names."""
    voice, is_for_kokoro = choice.voice, choice.target.name != STYLETTS2
    if asked and not (voice and is_for_kokoro):
        raise InputError("--style is a style of Kokoro's, and goes with an export for Kokoro.")
    if not voice:
        return None
    styles, language = voice.styles, next((spec.language for spec in pretrained.specs.values()), "en")
    if asked or (choice.target.is_for_a_runtime and not styles):
        name, vectors = choose_style(styles, asked, language, voice.is_tuned)
        styles = {Path(name).stem: vectors}
    if not choice.target.is_for_a_runtime:
        styles = {with_language_letter(name, language): vectors for name, vectors in styles.items()}
    return replace(voice, encoder=pretrained, styles=styles)


def _corpus_for_words(pretrained: Pretrained, mixture: Mixture | None, lang: str | None) -> Corpus | None:
    """The voice's own corpus, or else the largest under data/ in its language."""
    if not pretrained.specs:
        return None
    language = base_language((pretrained.text_spec(lang) if lang else next(iter(pretrained.specs.values()))).language)
    corpora = map(Corpus, mixture.paths if mixture else corpora_in(Path("data")))
    alike = [corpus for corpus in corpora if base_language(corpus.manifest.language) == language]
    return max(alike, key=lambda corpus: corpus.manifest.counts.train.words, default=None)


def _ood_lines(corpus: Corpus | None, training_data: TrainingData) -> Iterator[str]:
    texts = (row.phonemes for row in corpus.train.utterances()) if corpus else training_data.phonemes
    return out_of_distribution_lines(texts, corpus.manifest.counts.train.sentences if corpus else 0)


def _warn_if_unfit(pretrained: Pretrained) -> None:
    layers = pretrained.encoder.shape.layers
    if layers < pretrained.planned_layers:
        warn(
            f"at step {pretrained.step:,} the run has grown to {layers} of its {pretrained.planned_layers} layers, "
            "and so has this export. Let `plbert train` finish for the whole model."
        )
    advice = isinstance(pretrained.origin, Checkpoint) and advise_from_saved(pretrained.origin)
    if advice and advice.fault:
        warn(f"{advice.fault} {advice.next_step}")


def _evaluation(pretrained: Pretrained, data: Paths) -> Evaluation | None:
    """The metrics of these weights if the corpus is available, or else the run's latest validation."""
    if not isinstance(pretrained.origin, Checkpoint):
        return None
    latest = pretrained.origin.state.eval
    if not latest or latest.step != pretrained.step:
        try:
            return evaluate_checkpoint(pretrained.origin, data)
        except InputError as error:
            warn(f"the model card has no metrics for step {pretrained.step}: {error}")
    return latest
