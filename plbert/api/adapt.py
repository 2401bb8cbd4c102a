"""`adapt`: a Kokoro voice that speaks like the user's recordings, in their language."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from plbert.adapting.choosing import UnfitVoiceError
from plbert.adapting.job import Job, adapt_model
from plbert.adapting.listeners import choose_listener, share
from plbert.adapting.model import AdaptedModel
from plbert.adapting.plan import PLAN, audio_seconds_for, open_plan
from plbert.adapting.preparing import TrainingClips, prepare_clips
from plbert.adapting.report import Report
from plbert.adapting.start import style_names, version_of, with_new_sounds
from plbert.api.export import adopting_pipeline, open_with_corpora, text_model_for
from plbert.branch.building import with_text_branch
from plbert.core.atomic import is_vacant, scratch_path
from plbert.core.console import tell, warn
from plbert.core.errors import InputError, quoted
from plbert.core.files import PathLike, Paths, as_paths, exclusive, fingerprint, optional_path, write_text
from plbert.core.hub import DEFAULT_WHISPER
from plbert.corpus.manifest import only_voice
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, corpora_in
from plbert.exports.choices import choose_target
from plbert.exports.kokoro import AdaptedKokoro
from plbert.exports.model_card import CONSENT, voice_card
from plbert.exports.target import ExportJob
from plbert.exports.writing import write_export
from plbert.model.devices import default_device, keep_no_cpu_kernels, unusable_gpu
from plbert.runs.folders import KOKORO, Adaptation, Export
from plbert.runtime.folder import VOICES_FOLDER
from plbert.runtime.styles import choose_style
from plbert.speech.clips import Skipped, with_samples
from plbert.speech.layouts import Source
from plbert.speech.recordings import Recordings
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.spelling import is_kokoros
from plbert.text.support import best_g2p
from plbert.transcribing.recordings import note_skipped, open_recordings
from plbert.voice.encoders import open_voice
from plbert.voice.handoff import hand_off, sample_phonemes
from plbert.voice.voice import Voice

_CHECKED_SENTENCES = 4


def adapt(
    recordings: PathLike,
    run: PathLike | None = None,
    out: PathLike | None = None,
    *,
    minutes: float | None = None,
    style: PathLike | None = None,
    text_model: str | None = None,
    seed: int = 0,
    data: Paths = None,
    lang: str | None = None,
    g2p: str | None = None,
    lexicon: PathLike | None = None,
    whisper: str = DEFAULT_WHISPER,
    audio_root: PathLike | None = None,
    columns: str | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Tunes a voice to `recordings`, and returns what `plbert adapt --json` prints. Run again, it carries on.

    It starts from stock Kokoro. `run` names another voice or a run in its place, and `text_model` adds a text branch.
    `minutes` is the time that the whole job may take, and `style` the style that it starts from. `whisper` is the model
    that transcribes audio without text, and judges the voice.
    """
    if minutes is not None and not minutes > 0:
        raise InputError(f"--minutes must be over 0, not {minutes:g}.")
    deadline = None if minutes is None else time.monotonic() + 60 * minutes
    source = Source(Path(recordings), optional_path(audio_root), columns, encoding)
    wanted, is_named = Path(out) if out else VOICES_FOLDER / source.stem, bool(out)
    version_of(wanted, None, is_named)  # refused before any long work
    keep_no_cpu_kernels()
    problem = unusable_gpu()
    if problem:
        warn(f"ADAPTING ON THE CPU, NOT THE GPU: {problem}")

    with _workspace(wanted) as folder:
        start, mixture = _starting_voice(run, data, lang, g2p, text_model)
        start = replace(start, encoder=start.encoder.with_lexicon(lexicon, lang, g2p))
        pipeline = Pipeline.restore(start.encoder.text_spec(lang), g2p)
        language = pipeline.spec.language
        _, first_style = choose_style(start.styles, style, language, start.is_tuned)
        prepared = open_recordings(source, pipeline, whisper, audio_seconds_for(minutes))
        known_by = [prepared.fingerprint, pipeline.spec.fingerprint, start.sha256, first_style.tolist(), seed]
        inputs, inputs_and_time = fingerprint(known_by), fingerprint([known_by, minutes])
        out = version_of(wanted, inputs_and_time, is_named)
        commands = _next_commands(out, prepared, names_language=len(start.encoder.specs) > 1)
        if not is_vacant(out):
            tell(f"{out} was made from these very recordings, so there is nothing to do.")
            return _result(out, commands)
        if out != wanted:
            tell(f"{wanted} stays as it is, and the new voice will be {out}.")

        tell(CONSENT)
        job = Job(folder, open_plan(folder, inputs, minutes), seed, minutes, deadline)
        phonemes, skipped = [clip.phonemes for clip in prepared.training], Skipped(dict(prepared.index.skipped))
        start = replace(start, encoder=with_new_sounds(start.encoder, phonemes))
        try:
            clips = prepare_clips(prepared, start.encoder, pipeline, job.plan.audio_seconds, skipped)
        finally:
            note_skipped(source, skipped.names)
        start = hand_off(start, sample_phonemes(phonemes, mixture))
        model = AdaptedModel.starting_from(start, first_style, len(clips.speakers)).to(default_device())
        report = _adapted(model, clips, prepared, pipeline, whisper, job)

        names = style_names(clips.speakers, wanted.resolve().name, language)
        learned = Adaptation(speakers=names, summary=report.summary, figures=report.table, inputs=inputs_and_time)
        voice = replace(model.cpu().put_into(start, names), adaptations=(*start.adaptations, learned))
        target = AdaptedKokoro(ExportJob(voice.encoder, out, phonemes[:_CHECKED_SENTENCES], voice))
        write_export(target, [], voice_card(voice))
        (folder / PLAN).unlink()

    try:
        write_text(_page_of(out), report.page(out.resolve().name, skipped.names, commands))
    except Exception as error:
        warn(f"the voice has no page, since that failed: {error!r}")
    return _result(out, commands) | report.as_json() | {"skipped": skipped.names}


def _adapted(
    model: AdaptedModel, clips: TrainingClips, recordings: Recordings, pipeline: Pipeline, whisper: str, job: Job
) -> Report:
    """Changes `model` in place."""
    by_name = {clip.name: clip for clip in recordings.held_out}
    heard = [by_name[sentence.name] for sentence in clips.recorded_sentences]
    samples = {clip.name: real for clip, real in with_samples(heard)}
    real = [samples[clip.name] for clip in heard]
    listener, errors = choose_listener(whisper, recordings, pipeline, [clip.text for clip in heard], real)
    return Report(adapt_model(model, clips, listener, job), clips, listener, real, share(errors))


def _starting_voice(
    run: PathLike | None, data: Paths, lang: str | None, g2p: str | None, text_model: str | None
) -> tuple[Voice, Mixture | None]:
    """With its pipeline: its own, or a corpus's, or else a new one for `lang`."""
    data = data or (None if run else _corpus_at_hand(lang))
    if run or data:
        encoder, own, mixture = open_with_corpora(run or _kokoro_of(data), data)
    else:
        if not lang:
            raise InputError("Say which language the recordings are in with --lang, or name a voice with --run.")
        own, mixture = open_voice(KOKORO), None
        encoder = own.encoder
    choice = choose_target(encoder, own, mixture, KOKORO, None)
    assert choice.voice
    encoder = adopting_pipeline(encoder, mixture, must=True)
    if lang and not encoder.specs:
        spec = TextSpec.create(lang, g2p or best_g2p(lang)).spelled_for(encoder.symbols)
        encoder = replace(encoder, own_specs={spec.language: spec})
    text_model = text_model_for(encoder, choice.target, text_model)
    if text_model:
        encoder = with_text_branch(encoder, text_model, mixture)
    return replace(choice.voice, encoder=encoder), mixture


def _corpus_at_hand(lang: str | None) -> Path | None:
    """The corpus under data/ in this language, if any. `en` takes any English, but `en-gb` only its own."""
    paths = corpora_in(Path("data"))
    if lang:
        tag, languages = (
            lang.strip().lower().replace("_", "-"),
            {path: Corpus(path).manifest.language for path in paths},
        )
        paths = [path for path, language in languages.items() if tag in (language, base_language(language))]
    if len(paths) > 1:
        raise InputError(f"There are several corpora: {', '.join(map(str, paths))}. Name one with --data.")
    if not paths:
        return None
    tell(f"Starting from Kokoro's own encoder, and reading text as {paths[0]} does. --run names a voice or a run.")
    return paths[0]


def _kokoro_of(data: Paths) -> str:
    """The Kokoro checkpoint that the corpora were built for, or else the published one."""
    mixture = Mixture(as_paths(data))
    voice = only_voice(mixture.identities.values())
    return voice if voice and is_kokoros(mixture.maps.symbols) else KOKORO


@contextmanager
def _workspace(out: Path) -> Iterator[Path]:
    """A hidden folder for unfinished work. It stays only while it has a plan to carry on with."""
    folder = scratch_path(out.resolve(), "adapting")
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / "lock", f"Another `plbert adapt` is making {out}. Wait for it, or choose another --out."):
        try:
            yield folder
        except UnfitVoiceError:
            (folder / PLAN).unlink()
            raise
        finally:
            if not (folder / PLAN).is_file() or not any(folder.glob("*.safetensors")):
                shutil.rmtree(folder, ignore_errors=True)


def _page_of(voice: Path) -> Path:
    folder = voice if voice.name else voice.resolve()
    return folder.with_name(f"{folder.name}.report.html")


def _next_commands(out: Path, recordings: Recordings, names_language: bool) -> dict[str, str]:
    run, lang = f"--run {quoted(out)}", f" --lang {quoted(recordings.index.language)}" * names_language
    example = min((clip.text for clip in recordings.held_out), key=len, default="")
    return {
        "Speak": f"plbert say {run}{lang} -- {quoted(example)}",
        "Use it in Home Assistant, Open WebUI and other programs": f"plbert serve {run}",
        "Convert it for kokoro-onnx": f"plbert export {run} --to kokoro-onnx",
    }


def _result(out: Path, commands: dict[str, str]) -> dict[str, Any]:
    record, page = Export(out).record, _page_of(out)
    return {
        "out": str(out),
        "report": str(page) if page.is_file() else None,
        "styles": record.styles,
        "summary": record.adaptations[-1].summary,
        "figures": record.adaptations[-1].figures,
        "next_step": commands["Speak"],
    }
