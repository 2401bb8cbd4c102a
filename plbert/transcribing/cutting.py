"""From long or untranscribed audio to clips of a sentence each.

Whisper writes down windows of up to 29 seconds. An aligner is then learned on those windows, and each is cut in the
pauses between its sentences.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from joblib import Parallel

from plbert.core.console import progress
from plbert.core.errors import InputError
from plbert.core.files import cache_folder, fingerprint, write_text
from plbert.speech.aligner import Aligner, Sample, fits_in
from plbert.speech.clips import with_samples
from plbert.speech.features import cepstra_of, levelled
from plbert.speech.scripts import Script, are_alike, scripts_of
from plbert.speech.split import shuffling_key
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.text.sentences import split_whole
from plbert.transcribing.clip_list import Row
from plbert.transcribing.passages import Book, Passage
from plbert.transcribing.whisper import BATCH, Whisper

NOT_IN_THE_TEXT = "it is not in the recording's text"
_LEARNED_WINDOWS, _LANGUAGE_WINDOWS = 36, 3
_LONGEST_CHARACTERS, _SHORTEST_SECONDS = 220, 1.5
_LEAST_PAUSE, _MARGIN_SECONDS = 0.06, 0.3


def cut_into_clips(
    windows: Sequence[Row], texts: Mapping[Path, str], whisper: Whisper, pipeline: Pipeline
) -> list[Row]:
    """`texts` has the whole text of those files that have one."""
    language, books = base_language(pipeline.spec.language), {audio: Book(text) for audio, text in texts.items()}
    passages = {}
    for window, heard in _transcribed(windows, whisper, language):
        book, sentences = books.get(window.audio), _sentences(heard, language)
        whole = book.passages(sentences) if book else [Passage(heard)]
        passages[window] = [part._replace(text=text) for part in whole for text in _sentences(part.text, language)]
    readings = {window: _readings(found, pipeline) for window, found in passages.items()}

    readable = [window for window in windows if readings[window]]
    learned_from = sorted(readable, key=lambda window: shuffling_key(window.name))[:_LEARNED_WINDOWS]
    samples = [Sample(_joined(readings[window]), cepstra_of(audio)) for window, audio in with_samples(learned_from)]
    samples = list(filter(fits_in, samples))
    if not samples:
        raise InputError(f"Whisper hears no words in {windows[0].audio}.")
    with progress("learning the sounds") as update:
        aligner = Aligner.learn(samples, Parallel(1), lambda share: update(share, f"{len(samples)} windows"))
    rows = [
        replace(window, text=" ".join(part.text for part in passages[window]))
        for window in windows
        if not readings[window]
    ]
    with progress("cutting into sentences") as update:
        for done, (window, audio) in enumerate(with_samples(readable), start=1):
            times = aligner.align(Sample(_joined(readings[window]), cepstra_of(audio))).times
            rows += _clips(window, readings[window], times)
            update(done / len(readable), f"{len(rows):,} clips")
    return rows


def _transcribed(windows: Sequence[Row], whisper: Whisper, language: str) -> Iterator[tuple[Row, str]]:
    """In the order of the recordings. What is heard is kept in the cache, so an interrupted job carries on."""
    folder = cache_folder() / "transcripts"
    folder.mkdir(parents=True, exist_ok=True)
    sampled = sorted(windows, key=lambda window: shuffling_key(window.name))[:_LANGUAGE_WINDOWS]
    heard_language = whisper.language_of([levelled(samples) for _, samples in with_samples(sampled)])
    if heard_language and not are_alike(heard_language, language):
        raise InputError(f"Whisper hears the language {heard_language!r}, and not {language!r}. Give the right --lang.")
    stream, done = with_samples(windows), 0
    with progress("transcribing") as update:
        while batch := list(islice(stream, BATCH)):
            files = [
                folder / fingerprint([whisper.name, language, sha256(samples.tobytes()).hexdigest()])[:32]
                for _, samples in batch
            ]
            new = {
                file: levelled(samples) for file, (_, samples) in zip(files, batch, strict=True) if not file.is_file()
            }
            for file, text in zip(new, whisper.transcribe(list(new.values())), strict=True):
                write_text(file, text)
            yield from ((window, file.read_text("utf-8")) for (window, _), file in zip(batch, files, strict=True))
            done += len(batch)
            update(done / len(windows), f"{done:,} of {len(windows):,} windows")


def _sentences(text: str, language: str) -> list[str]:
    """A long one is cut at its commas, too."""
    sentences: list[str] = []
    for line in text.split("\n"):
        for sentence in split_whole(language, line) if line.strip() else ():
            sentences += re.split(r"(?<=[,;:]) ", sentence) if len(sentence) > _LONGEST_CHARACTERS else [sentence]
    return [sentence.strip() for sentence in sentences if re.search(r"\w", sentence)]


def _readings(passages: Sequence[Passage], pipeline: Pipeline) -> list[tuple[Passage, Script]]:
    """Empty if any of them can't be read, since the others' places would then be in doubt."""
    with suppress(UnspeakableError):
        return [(passage, scripts[0]) for passage in passages if (scripts := scripts_of(passage.text, pipeline))]
    return []


def _joined(readings: Sequence[tuple[Passage, Script]]) -> Script:
    words = [word for _, script in readings for word in script.words]
    return Script("", "", words, [phones for _, script in readings for phones in script.phones])


def _clips(window: Row, readings: Sequence[tuple[Passage, Script]], times: np.ndarray) -> Iterator[Row]:
    """A sentence stays with the next one if it is very short, or no pause parts them."""
    if not len(times):
        yield replace(window, text=" ".join(passage.text for passage, _ in readings))
        return
    passages = [passage for passage, _ in readings]
    ends = np.cumsum([sum(map(len, script.phones)) for _, script in readings])
    spoken = [(times[first, 0], times[end - 1, 1]) for first, end in pairwise([0, *ends])]
    offset, length = window.span[0], window.span[1] - window.span[0]
    first, start = 0, max(0, spoken[0][0] - _MARGIN_SECONDS)
    for last, (_, speech_end) in enumerate(spoken):
        is_final = last + 1 == len(spoken)
        next_start = 2 * length - speech_end if is_final else spoken[last + 1][0]
        is_too_little = next_start - speech_end < _LEAST_PAUSE or speech_end - start < _SHORTEST_SECONDS
        if is_final or not is_too_little or passages[last].is_in_the_text != passages[last + 1].is_in_the_text:
            margin = min(_MARGIN_SECONDS, (next_start - speech_end) / 2)
            span = round(float(offset + start), 2), round(float(offset + speech_end + margin), 2)
            text = " ".join(passage.text for passage in passages[first : last + 1])
            yield replace(
                window, span=span, text=text, skipped="" if passages[last].is_in_the_text else NOT_IN_THE_TEXT
            )
            first, start = last + 1, next_start - margin
