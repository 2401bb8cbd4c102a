"""`adapt`: a Kokoro voice that speaks like the user's recordings, in their language."""

import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from plbert.adapting.job import adapt_model
from plbert.adapting.model import AdaptedModel
from plbert.adapting.plan import PLAN, saved_plan
from plbert.adapting.preparing import prepare_material
from plbert.adapting.report import CONSENT, REPORT, card_section, figure_rows, report_page
from plbert.api.build_map import build_map
from plbert.api.export import adopting_pipeline, is_tuned, open_source, text_model_for
from plbert.branch.building import with_text_branch
from plbert.core.atomic import finish_killed_write, is_vacant, scratch_path
from plbert.core.console import say, warn
from plbert.core.errors import InputError, quoted
from plbert.core.files import PathLike, Paths, as_paths, exclusive, optional_path, write_text
from plbert.corpus.manifest import only_voice
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus, corpora_in
from plbert.exports.choices import VOICES_FOLDER, choose_target
from plbert.exports.kokoro import Kokoro
from plbert.exports.model_card import as_code, model_card
from plbert.exports.target import ExportJob
from plbert.exports.writing import write_export
from plbert.model.devices import default_device, keep_no_cpu_kernels, unusable_gpu
from plbert.model.weights import weights_sha256
from plbert.speech.clips import Skipped
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline
from plbert.text.spelling import is_kokoros
from plbert.voice.handoff import hand_off, sample_phonemes
from plbert.voice.published import KOKORO
from plbert.voice.styles import choose_style

_USUAL_MINUTES, _USUAL_AUDIO_SECONDS, _MOST_AUDIO_SECONDS = 20, 1800, 7200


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
    audio_root: PathLike | None = None,
    columns: str | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Tunes a voice to `recordings`, and returns what `plbert adapt --json` prints. Run again, it carries on.

    It starts from Kokoro's own encoder with no text branch, since no other gave a better voice. `run` names a Kokoro
    export or a run in its place, and `text_model` adds a branch.
    `minutes` is the time that the whole job may take, and `style` the style that it starts from.
    """
    if minutes is not None and not minutes > 0:
        raise InputError(f"--minutes must be over 0, not {minutes:g}.")
    deadline = None if minutes is None else time.monotonic() + 60 * minutes
    listed = Source(Path(recordings), optional_path(audio_root), columns, encoding)
    name = listed.name.removesuffix(listed.path.suffix) if listed.path.is_file() else listed.name
    out = Path(out) if out else VOICES_FOLDER / name
    finish_killed_write(out.resolve())
    if not is_vacant(out):
        raise InputError(f"{out} already holds something. Delete it, or choose another --out.")
    keep_no_cpu_kernels()
    problem = unusable_gpu()
    if problem:
        warn(f"ADAPTING ON THE CPU, NOT THE GPU: {problem}")

    with _workspace(out) as folder:
        if not run and not data:
            data = _corpus_at_hand(lang) or _corpus_of_transcripts(listed, lang, g2p, folder)
        source, mixture = open_source(run or _kokoro_of(data), data)
        choice = choose_target(source, mixture, KOKORO, None)
        assert choice.voice
        source = adopting_pipeline(source, mixture, must=True)
        spec = source.text_spec(lang)
        prepared = prepare_recordings(listed, Pipeline.restore(spec, g2p))
        inputs = {
            "the recordings": prepared.fingerprint,
            "the symbols": source.symbols.fingerprint,
            "the encoder": source.sha256,
            "--seed": str(seed),
            "--minutes": str(minutes),
        }
        saved_plan(folder, inputs)  # refused before any more work
        say(CONSENT)
        text_model = text_model and text_model_for(source, mixture, choice, text_model)
        if text_model:
            source = with_text_branch(source, text_model, mixture)
        audio_seconds = min(_MOST_AUDIO_SECONDS, _USUAL_AUDIO_SECONDS * (minutes or _USUAL_MINUTES) / _USUAL_MINUTES)
        material = prepare_material(prepared, source, max(audio_seconds, _USUAL_AUDIO_SECONDS / 6))
        phonemes = [clip.phonemes for clip in prepared.training]
        start = hand_off(source, choice.voice, sample_phonemes(phonemes, mixture))
        _, first_style = choose_style(start.voice, style, spec.language, is_tuned(source))
        model = AdaptedModel.starting_from(start, first_style, len(material.speakers))
        inputs["the voice, its style or its text branch"] = weights_sha256(
            model.state_dict() | (start.source.branch.state if start.source.branch else {})
        )
        outcome = adapt_model(model.to(default_device()), material, prepared, folder, inputs, seed, deadline)

        adapted = model.cpu().put_into(start, _style_names(material.speakers, name))
        files = {}
        try:
            files[REPORT] = report_page(out.resolve().name, outcome, material, prepared)
        except Exception as error:
            warn(f"the voice has no {REPORT}, since that failed: {error!r}")
        card = model_card(adapted.source, None, None, card_section(as_code(name), outcome, material, prepared))
        job = ExportJob(
            adapted.source,
            out,
            list(islice(phonemes, 4)),
            adapted,
            stock_voice=choice.stock_voice,
            tuned=True,
            extra_files=files,
        )
        record, _ = write_export(Kokoro(job), [], card, {})
        (folder / PLAN).unlink()

    example = min((clip.text for clip in prepared.held_out), key=len)
    which = f" --lang {quoted(spec.language)}" if len(record.corpora) > 1 else ""
    return {
        "out": str(out),
        "report": str(out / REPORT) if files else None,
        "styles": record.styles,
        "seconds": round(material.seconds, 1),
        "clips": len(material.training),
        "held_out": len(material.held_out),
        "steps": outcome.steps,
        "dropped": outcome.dropped,
        "before": outcome.before.as_json(),
        "after": outcome.after.as_json(),
        "figures": figure_rows(outcome),
        "next_step": f"plbert say --run {quoted(out)}{which} -- {quoted(example)}",
    }


@contextmanager
def _workspace(out: Path) -> Iterator[Path]:
    """A hidden folder for unfinished work. It stays only while it has a plan to carry on with."""
    folder = scratch_path(out.resolve(), "adapt")
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / "lock", f"Another `plbert adapt` is making {out}. Wait for it, or choose another --out."):
        try:
            yield folder
        finally:
            if not (folder / PLAN).is_file():
                shutil.rmtree(folder, ignore_errors=True)


def _corpus_at_hand(lang: str | None) -> Path | None:
    """The corpus under data/ that is in this language, if there is one."""
    paths = corpora_in(Path("data"))
    if lang:
        paths = [path for path in paths if base_language(Corpus(path).manifest.language) == base_language(lang)]
    if len(paths) > 1:
        raise InputError(f"There are several corpora: {', '.join(map(str, paths))}. Name one with --data.")
    if not paths:
        return None
    say(f"Starting from Kokoro's own encoder, and reading text as {paths[0]} does. --run names an export or a run.")
    return paths[0]


def _kokoro_of(data: Paths) -> str:
    """The Kokoro checkpoint that the corpora were built for, or else the published one."""
    mixture = Mixture(as_paths(data))
    voice = only_voice(mixture.identities.values())
    return voice if voice and is_kokoros(mixture.maps.symbols) else KOKORO


def _corpus_of_transcripts(listed: Source, lang: str | None, g2p: str | None, folder: Path) -> Path:
    """It gives the voice its pipeline and symbols."""
    if not lang:
        raise InputError("Say which language the recordings are in with --lang, or name a voice or a run with --run.")
    texts = (clip.text for clip in find_clips(listed, Skipped()))
    write_text(folder / "transcripts.txt", "".join(f"{text}\n" for text in texts))
    build_map(lang, folder / "transcripts.txt", folder / "corpus", format="lines", g2p=g2p, workers=1, force=True)
    return folder / "corpus"


def _style_names(speakers: Sequence[str], unnamed: str) -> list[str]:
    """Each speaker's name, made fit for a file and for a flag."""
    names: list[str] = []
    for speaker in speakers:
        name = re.sub(r"\W+", "_", speaker if speaker and len(speakers) > 1 else unnamed).strip("_")[:40] or "speaker"
        while name.lower() in map(str.lower, names):
            name += "_"
        names.append(name)
    return names
