"""What an export is for and where it goes, when no flag says so."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from plbert.core.errors import InputError, quoted, suggest
from plbert.core.files import PathLike
from plbert.corpus.manifest import CorpusIdentity, only_voice
from plbert.corpus.mixture import Mixture
from plbert.exports.target import Target
from plbert.exports.targets import TARGETS
from plbert.model.pretrained import Pretrained
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.folders import Export
from plbert.runs.run import Run
from plbert.runtime.folder import VOICES_FOLDER
from plbert.text.language import base_language
from plbert.text.spelling import is_kokoros
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.download import checkpoint_of
from plbert.voice.published import KOKORO, STYLETTS2, kind_of, recorded_name
from plbert.voice.voice import Voice

_DUMP_PART = re.compile(r"\w+wiki-\d{8}-")


class Choice(NamedTuple):
    target: type[Target]
    voice: Voice | None  # with the encoder in it, but not yet bridged


def choose_target(
    pretrained: Pretrained, own: Voice | None, mixture: Mixture | None, to: str | None, checkpoint: PathLike | None
) -> Choice:
    """An encoder that came out of a voice goes back into it. Any other goes into the voice of its corpus."""
    if to and to not in TARGETS:
        raise InputError(f"--to takes {', '.join(TARGETS)}, not {to!r}.{suggest(to, TARGETS)}")
    native = KOKORO if is_kokoros(pretrained.symbols) else STYLETTS2
    name = recorded_name(str(checkpoint)) if checkpoint else None
    target = TARGETS[to or (kind_of(name) if name in (KOKORO, STYLETTS2) else native)]
    if not target.takes_tts_checkpoint:
        if checkpoint:
            raise InputError("--tts-checkpoint goes with --to styletts2 or --to kokoro.")
        return Choice(target, None)
    if not target.reads(pretrained) and (name or target.name != STYLETTS2):
        raise _for_the_other_voice(target, pretrained, mixture)
    if not target.reads(pretrained):
        return Choice(target, None)
    if own and (not name or Path(name) == own.checkpoint.path.resolve()):
        voice: Voice | None = own
    else:
        name = name or only_voice(_corpora(pretrained, mixture)) or (KOKORO if native == KOKORO else None)
        voice = Voice(pretrained, TtsCheckpoint.read(checkpoint_of(name)), stock=name) if name else None
        if voice and voice.checkpoint.has_text_branch:
            raise InputError(
                f"{name} was fine-tuned with a text branch, and another encoder would undo that. "
                f"To export it as it is, give the export that it started from as --run, and --weights {quoted(name)}."
            )
    target.check_fits(voice.checkpoint if voice else None)
    return Choice(target, voice)


def default_out(pretrained: Pretrained, target: type[Target], has_recordings: bool) -> Path:
    """`voices/tr` for `runs/tr`, with a suffix for anything but the plain voice."""
    run = Run.around(pretrained.origin) if isinstance(pretrained.origin, Checkpoint) else None
    if pretrained.adopted:
        name = Run.default_for(pretrained.adopted.paths).path.name
    else:
        name = (run.path if run else pretrained.folder).resolve().name.removesuffix(".pth")
    if not (target.takes_tts_checkpoint and target.reads(pretrained)) or target.is_for_a_runtime:
        return VOICES_FOLDER / f"{name}-{target.name}"
    if isinstance(pretrained.origin, Export):
        suffix = "finetune" if has_recordings else "tuned" if pretrained.voice_file else target.name
        return VOICES_FOLDER / f"{name}-{suffix}"
    return VOICES_FOLDER / name


def _corpora(pretrained: Pretrained, mixture: Mixture | None) -> list[CorpusIdentity]:
    return list((pretrained.corpora or (mixture.identities if mixture else {})).values())


def rebuild_command(voice: str, pretrained: Pretrained, mixture: Mixture | None) -> str:
    """The commands that make a corpus from the same text for another voice, and train on it."""
    corpus = next(iter(_corpora(pretrained, mixture)), None)
    language = base_language(corpus.language) if corpus else "CODE"
    names = [record.name for record in corpus.sources] if corpus else []
    files = [name for name in names if Path(name).exists() or not _DUMP_PART.match(name)]  # a dump is fetched again
    data = f"data/{language}-{voice}"
    build = ["plbert", "build-map", "--lang", corpus.language if corpus else language, "--voice", voice, "--out", data]
    build += [word for file in files for word in ("--source", file)]
    return f"{shlex.join(build)} && plbert train --data {data} && plbert export --run runs/{language}-{voice}"


def _for_the_other_voice(target: type[Target], pretrained: Pretrained, mixture: Mixture | None) -> InputError:
    if target.name == STYLETTS2:
        problem = "This encoder has Kokoro's symbols, which StyleTTS2 reads as other sounds."
        return InputError(f"{problem} For StyleTTS2, run: {rebuild_command(STYLETTS2, pretrained, mixture)}")
    problem = "This encoder doesn't have Kokoro's symbols, and the rest of the voice reads the same ids."
    return InputError(f"{problem} For Kokoro, run: {rebuild_command(KOKORO, pretrained, mixture)}")
