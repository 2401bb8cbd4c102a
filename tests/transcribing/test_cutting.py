"""The parts of cutting long audio that need no Whisper. `tests/test_real_voice.py` has the whole of it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

import plbert
from plbert.core.errors import InputError
from plbert.speech.audio import SAMPLE_RATE, read_audio
from plbert.speech.layouts import Source
from plbert.transcribing.clip_list import Row, list_file, read_rows, write_rows
from plbert.transcribing.letters import wrong_letters
from plbert.transcribing.passages import Book
from plbert.transcribing.windows import windows_of
from tests.helpers import write

BOOK = """Chapter One
The mill closed in March, and its wheel stood still. “Who would mend it?” asked McAllister.
Chapter Two
Nobody came that year."""


@pytest.fixture
def talk(recorded):
    """The clips as one file, with each one's row."""
    parts, rows, at = [], [], 0
    for text in sorted(recorded[0].glob("*.txt")):
        parts.append(read_audio(next(file for file in recorded[0].glob(f"{text.stem}.*") if file != text)))
        span = at / SAMPLE_RATE, (at := at + len(parts[-1])) / SAMPLE_RATE
        rows.append(Row(Path("talk.flac").resolve(), span, text=text.read_text("utf-8")))
    soundfile.write("talk.flac", np.concatenate(parts), SAMPLE_RATE)
    return rows


def test_wrong_letters_are_counted_for_each_sentence():
    assert wrong_letters(["Su geldi.", "Ev, küçük!"], "su geldi ev kücük").tolist() == [[0, 8], [1, 8]]


def test_the_users_spelling_wins_and_a_preface_or_a_skipped_heading_does_no_harm():
    heard = [
        "This is a recording by a volunteer.",
        "The mill closed in march.",
        "And its wheel stood still.",
        "Who would mend it, asked Mac Alister.",
        "Nobody came that year.",
    ]
    assert Book(BOOK).passages(heard) == [
        (heard[0], False),
        (BOOK.split("\n")[1], True),
        ("Nobody came that year.", True),
    ]


def test_windows_fit_whisper_and_end_in_pauses(talk):
    samples, windows = read_audio(Path("talk.flac")), windows_of(Path("talk.flac"))
    assert (
        all(end - start <= 29 for start, end in windows)
        and sum(end - start for start, end in windows) > 0.98 * talk[-1].span[1]
    )
    assert max(np.abs(samples[round(end * SAMPLE_RATE) :][:1200]).max() for _, end in windows[:-1]) < 0.02


def test_a_corrected_list_is_used_and_gains_the_reasons(talk):
    with pytest.raises(InputError, match="plbert needs the text of each sentence"):
        plbert.align("talk.flac", "none", "tr")
    talk[3], talk[5] = replace(talk[3], text=f"- {talk[20].text}"), replace(talk[5], skipped="a cough")
    talk.append(replace(talk[0], audio=Path("tolk.flac").resolve()))
    write_rows(Path("talk.clips.tsv"), talk)
    result = plbert.align("talk.flac", "out", "tr")
    assert result["aligned"] == 39 and result["speakers"] == ["talk"]
    assert set(result["skipped"]) == {"a cough", "talk.clips.tsv lists it, but it is not among the recordings"}
    lines = Path("talk.clips.tsv").read_text("utf-8").splitlines()
    assert lines[4].endswith("plbert: its text doesn't fit its audio") and "\t - " in lines[4]
    write("talk.clips.tsv", "\r\n".join(lines), "utf-16")  # as a spreadsheet saves it
    assert [(row.text, row.skipped) for row in read_rows(Path("talk.clips.tsv"))] == [
        (row.text, row.skipped) for row in talk
    ]
    assert list_file(Source(write("elsewhere/talk.mp3", ""))) != Path("talk.clips.tsv")


@pytest.mark.parametrize("end", ["1,012.5", "inf", "", "0:05", "1"])
def test_a_time_that_is_in_doubt_is_named(end):
    listed = write("talk.clips.tsv", f"file\tstart\tend\tspeaker\ttext\tskipped\ntalk.mp3\t2\t{end}\t\tSu.\t\n")
    with pytest.raises(InputError, match=f"line 2: '2' and '{end}'"):
        read_rows(listed)


def test_a_link_to_recordings_keeps_its_own_name():
    Path("ayse.mp3").symlink_to(write("store/3f9a.bin", ""))
    assert Source(Path("ayse.mp3")).stem == "ayse"
