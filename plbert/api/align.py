"""`align`: TextGrids for a user's recordings, and the recordings whose text doesn't fit."""

from pathlib import Path
from typing import Any

from plbert.api.phonemize import open_pipeline
from plbert.core.atomic import atomic_folder, is_vacant
from plbert.core.errors import InputError, quoted
from plbert.core.files import PathLike, optional_path
from plbert.core.hub import DEFAULT_WHISPER
from plbert.speech.layouts import Source
from plbert.speech.textgrids import write_alignments
from plbert.transcribing.recordings import open_recordings


def align(
    source: PathLike,
    out: PathLike,
    lang: str | None = None,
    *,
    run: PathLike | None = None,
    data: PathLike | None = None,
    voice: PathLike | None = None,
    audio_root: PathLike | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    g2p: str | None = None,
    lexicon: PathLike | None = None,
    whisper: str = DEFAULT_WHISPER,
    workers: int | None = None,
) -> dict[str, Any]:
    """Aligns a folder or a list of recordings. Returns what `plbert align --json` prints.

    The phonemes are those of the pipeline of `run` or `data`, or else those that a corpus in `lang` would have.
    """
    out = Path(out)
    if not is_vacant(out):  # people correct TextGrids by hand
        raise InputError(f"{out} already holds something. Delete it, or choose another --out.")
    pipeline, _ = open_pipeline(lang, optional_path(run), optional_path(data), g2p, optional_path(lexicon), None, voice)
    listed = Source(Path(source), optional_path(audio_root), columns, encoding)
    recordings = open_recordings(listed, pipeline, whisper, workers=workers)
    with atomic_folder(out.resolve()) as draft:
        record = write_alignments(recordings, draft)
    which_run = f" --run {quoted(run)}" if run else ""
    return {
        "out": str(out),
        "aligned": len(record.audio),
        "speakers": sorted({clip.speaker or listed.stem for clip in recordings.good}),
        **record.model_dump(exclude={"audio", "spans"}),
        "next_step": f"Judge an encoder on these recordings: plbert eval{which_run} --probe {quoted(out)}",
    }
