"""`align`: TextGrids for a user's recordings, and the recordings whose text doesn't fit."""

from pathlib import Path
from typing import Any

from plbert import __version__
from plbert.api.phonemize import open_pipeline
from plbert.atomic import atomic_folder, is_vacant
from plbert.console import say
from plbert.errors import InputError, quoted
from plbert.files import PathLike, cache_folder, fingerprint
from plbert.speech.aligner import align_clips
from plbert.speech.alignments import ALIGNMENT_RECORD, AlignmentRecord
from plbert.speech.clips import Clip, Skipped, find_clips
from plbert.text.pipeline import Pipeline


def align(
    source: PathLike,
    out: PathLike,
    lang: str | None = None,
    *,
    run: PathLike | None = None,
    data: PathLike | None = None,
    audio_root: PathLike | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    g2p: str | None = None,
    lexicon: PathLike | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Aligns an LJSpeech folder, a TTS list, or audio beside text files. Returns what `plbert align --json` prints.

    The phonemes are those of `lang`, or of the pipeline of `run` or `data`.
    """
    out, skipped = Path(out), Skipped()
    if not is_vacant(out):  # people correct TextGrids by hand
        raise InputError(f"{out} already holds something. Delete it, or choose another --out.")
    run, data, root, lexicon = (Path(path) if path else None for path in (run, data, audio_root, lexicon))
    pipeline, _ = open_pipeline(lang, run, data, g2p, lexicon, None)
    record = _align_into(out, find_clips(Path(source), skipped, root, encoding, columns), pipeline, skipped, workers)
    skipped.report()
    which_run = f" --run {quoted(run)}" if run else ""
    step = f"Judge an encoder on these recordings: plbert eval{which_run} --probe {quoted(out)}"
    return {
        "out": str(out),
        "aligned": len(record.audio),
        **record.model_dump(exclude={"audio"}),
        "next_step": step,
    }


def kept_alignments(source: Path, audio_root: Path | None, pipeline: Pipeline) -> Path:
    """A folder in the cache. The recordings are aligned again only if they, their text or the pipeline have changed."""
    clips = find_clips(source, skipped := Skipped(), audio_root)
    stamps = [[c.name, c.text, str(c.audio.resolve()), (own := c.audio.stat()).st_size, own.st_mtime_ns] for c in clips]
    folder = (
        cache_folder()
        / "alignments"
        / fingerprint([__version__, pipeline.spec.fingerprint, stamps, skipped.names])[:16]
    )
    if not (folder / ALIGNMENT_RECORD).is_file():
        say(f"Aligning the {len(clips):,} recordings of {source}.")
        _align_into(folder, clips, pipeline, skipped, None)
    say(f"The alignments of {source} are kept in {folder}.")
    return folder


def _align_into(
    out: Path, clips: list[Clip], pipeline: Pipeline, skipped: Skipped, workers: int | None
) -> AlignmentRecord:
    with atomic_folder(out.resolve()) as draft:
        record = align_clips(clips, pipeline, draft, skipped, workers)
        record.write(draft / ALIGNMENT_RECORD)
    return record
