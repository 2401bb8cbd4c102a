"""`update`: changes how a voice reads text, in its own folder. Its weights are neither changed nor copied."""

from typing import Any

from plbert.api.load_voice import open_pipeline
from plbert.core.atomic import atomic_folder
from plbert.core.files import PathLike, checksum
from plbert.runs.folders import EXPORT_RECORD, content_fingerprints
from plbert.runtime.folder import choose_voice
from plbert.text.spec import pick_spec, save_specs


def update(
    run: PathLike | None = None, *, lexicon: PathLike | None = None, lang: str | None = None, g2p: str | None = None
) -> dict[str, Any]:
    """Gives the voice `run` the words of `lexicon`, or else the newest reading of text.

    Returns what `plbert update --json` prints.
    """
    voice = choose_voice(run)
    new = open_pipeline(voice, lang, g2p, lexicon).spec
    new = new if lexicon else new.with_newest_reading()
    old = pick_spec(voice.pipelines, lang, voice.path)
    with atomic_folder(voice.path.resolve()) as draft:
        save_specs({name: new if spec is old else spec for name, spec in voice.pipelines.items()}, draft)
        checksums = voice.record.checksums | {file.name: checksum(file) for file in draft.iterdir()}
        fingerprints = voice.record.fingerprints | content_fingerprints(draft)
        voice.record.model_copy(update={"checksums": checksums, "fingerprints": fingerprints}).write(
            draft / EXPORT_RECORD
        )
    return {"run": str(voice.path), "words": len(new.lexicon.items() - old.lexicon.items()), "changed": new != old}
