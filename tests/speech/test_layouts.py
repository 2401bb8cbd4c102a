"""Every layout gives the same clips. Finding them reads no audio, so the files here are empty."""

import json
from pathlib import Path

import pyarrow.parquet
import pytest

from plbert.core.errors import InputError
from plbert.speech.clips import Skipped
from plbert.speech.finding import find_clips
from plbert.speech.layouts import Source
from tests.helpers import write

ROWS = [("a", "Su geldi.", "11"), ("b", "Peki, olur.", "22"), ("c", "Ev küçük.", "11"), ("d", "Deniz büyük.", "22")]


def lines(pattern, header=""):
    return header + "".join(pattern.format(name=name, text=text, who=who) + "\n" for name, text, who in ROWS)


def each(pattern, content=""):
    return {pattern.format(name=name, who=who): content.format(text=text) for name, text, who in ROWS}


def records(**keys):
    return lines("{" + json.dumps(keys, ensure_ascii=False) + "}")


WAVS = each("wavs/{name}.wav")
# The files of each layout, and whether it names the speakers.
LAYOUTS = {
    "LJSpeech": (WAVS | {"metadata.csv": lines("{name}|{text}|{text}")}, False),
    "in capitals": (each("wavs/{name}.WAV") | {"METADATA.CSV": lines("{name}|{text}")}, False),
    "Piper": (each("wav/{name}.wav") | {"metadata.csv": lines("{name}|{who}|{text}")}, True),
    "Coqui": (
        WAVS | {"metadata_train.csv": lines("wavs/{name}.wav|{text}|{who}", "audio_file|text|speaker_name\n")},
        True,
    ),
    "Hub CSV": (
        WAVS | {"metadata.csv": lines('wavs/{name}.wav,"{text}",calm', "file_name,transcription,mood\n")},
        False,
    ),
    "Hub JSONL": (WAVS | {"metadata.jsonl": records(file_name="wavs/{name}.wav", transcription="{text}")}, False),
    "NeMo": (WAVS | {"manifest.json": records(audio_filepath="wavs/{name}.wav", text="{text}", speaker="{who}")}, True),
    "Common Voice": (
        each("clips/{name}.mp3")
        | {"validated.tsv": lines("{who}\t{name}.mp3\t{text}\t2", "client_id\tpath\tsentence\tup_votes\n")},
        True,
    ),
    "LibriSpeech": (each("x/{who}-1-{name}.flac") | {"x/1.trans.txt": lines("{who}-1-{name} {text}")}, True),
    "LibriTTS": (each("{who}/1/{who}_1_{name}.wav") | each("{who}/1/{who}_1_{name}.normalized.txt", "{text}"), True),
    "VCTK": (each("wav48_silence_trimmed/{who}/{name}_mic1.flac") | each("txt/{who}/{name}.txt", "{text}\n"), True),
    "festival": (each("wav/{name}.wav") | {"etc/txt.done.data": lines('( {name} "{text}" )')}, False),
    "Kaldi": (
        WAVS
        | {
            "wav.scp": lines("{name} wavs/{name}.wav"),
            "text": lines("{name} {text}"),
            "utt2spk": lines("{name} {who}"),
        },
        True,
    ),
    "any name": (
        WAVS | {"my list.txt": lines("{name}.wav|{text}"), "manifest.json": '{\n"name": "app"\n}'},
        False,
    ),
    "moved": (WAVS | {"manifest.json": records(audio_filepath="/content/wavs/{name}.wav", text="{text}")}, False),
    "GPT-SoVITS": (WAVS | {"asr/opt.list": lines("D:\\tools\\wavs\\{name}.wav|{who}|TR|{text}")}, True),
    "Mimic": (WAVS | {"1-metadata.txt": "".join(f"{name}.wav|{text}|{len(text)}\n" for name, text, _ in ROWS)}, False),
    "MLS": (each("audio/1/2/1_{name}.flac") | {"transcripts.txt": lines("1_{name}\t{text}")}, False),
    "Hub columns": (WAVS | {"metadata.jsonl": records(audio_file_name="wavs/{name}.wav", text="{text}")}, False),
    "Kaldi's recipe": (
        WAVS
        | {
            "data/train/wav.scp": lines("{name} corpus/wavs/{name}.wav"),
            "data/train/text": lines("{name} {text}"),
            "data/train/utt2spk": lines("{name} {who}"),
        },
        True,
    ),
    "beside": (each("{who}/{name}.m4a") | each("{who}/{name}.TXT", "{text}"), True),
}


def found(files, **options):
    for name, content in files.items():
        write(f"in/{name}", content)
    skipped = Skipped()
    return find_clips(Source(Path("in"), **options), skipped), skipped.names


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_clips(layout):
    files, has_speakers = LAYOUTS[layout]
    clips, skipped = found(files)
    assert sorted((clip.text, clip.speaker) for clip in clips) == sorted(
        (text, who if has_speakers else "") for _, text, who in ROWS
    )
    assert len({clip.audio for clip in clips}) == len({clip.name for clip in clips}) == 4 and not skipped


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("talk.tr.srt", "1\n00:00:01,000 --> 00:00:02,500\n[A]: Su.\n"),
        ("talk.vtt", "WEBVTT\n\n00:01.000 --> 00:02.500\n<v A>Su.\n"),
        ("talk.txt", "1,000000\t2,500000\t[A]: Su.\n\\\t100\t200\n"),
        ("talk.tsv", "start\tend\ttext\n1000\t2500\t[A]: Su.\n"),
        ("talk.mp3.json", '{"segments": [{"start": 1, "end": 2.5, "text": " Su.", "speaker": "A"}]}'),
    ],
)
def test_timed_text_in_any_form_is_found_from_the_folder_the_audio_or_itself(name, content):
    found({"talk.mp3": "", name: content})
    for source in ("in", "in/talk.mp3", f"in/{name}"):
        (clip,) = find_clips(Source(Path(source)), Skipped())
        assert (clip.text, clip.span, clip.speaker) == ("Su.", (1, 2.5), "A")


def test_subtitles_in_two_languages_are_not_guessed_between():
    with pytest.raises(InputError, match="Name the one in its language"):
        found(
            {"talk.mp3": "", **dict.fromkeys(["talk.en.srt", "talk.tr.srt"], "1\n00:00:01,000 --> 00:00:02,500\nSu.\n")}
        )


def test_a_parquet_list_is_read():
    pyarrow.parquet.write_table(
        pyarrow.table({"file_name": ["wavs/a.wav"], "text": ["Su."]}), write("in/metadata.parquet", "")
    )
    assert [clip.text for clip in found(WAVS)[0]] == ["Su."]


def test_subtitles_and_segments_are_parts_of_a_long_recording():
    cues = "1\n00:00:01,000 --> 00:00:02,500\nSu\n<i>geldi.</i>\n\n2\n00:01:00,000 --> 00:01:03,000\nPeki.\n"
    kaldi = {
        "k/wav.scp": "r k/long.wav\np sox x.wav -t wav - |",
        "k/text": "u Ev.\nv Su.",
        "k/segments": "u r 3 4.5\nv p 0 1",
    }
    clips, skipped = found({"talk.mp3": "", "talk.srt": cues, "k/long.wav": "", **kaldi})
    assert [(clip.text, clip.span) for clip in clips] == [
        ("Ev.", (3, 4.5)),
        ("Su geldi.", (1, 2.5)),
        ("Peki.", (60, 63)),
    ]
    assert ["never run" in reason for reason in skipped] == [True]


@pytest.mark.parametrize("times", ["3 -1", "3 3", "-2 1", "0 inf", "nan 1"])
def test_a_span_that_marks_no_audio_is_named(times):
    kaldi = {"wav.scp": "r long.wav", "text": "u Ev.\nv Su.", "segments": f"u r 0 1\nv r {times}", "long.wav": ""}
    clips, skipped = found(kaldi)
    assert [clip.text for clip in clips] == ["Ev."]
    assert list(skipped) == ["its start and end mark no stretch of its audio"]


@pytest.mark.parametrize("segment", ["u", "u r 3", "u r 0,5 2,5"])
def test_a_segment_without_both_times_is_refused(segment):
    with pytest.raises(InputError, match="segments: expected a recording, a start and an end"):
        found({"wav.scp": "r long.wav", "text": "u Ev.", "segments": segment, "long.wav": ""})


def test_every_audio_file_is_used_or_named_and_the_bin_is_not_read():
    files = (
        each("{name}.wav") | each("{name}.txt", "{text}") | {"a.lab": "su geldi", "b.lab": "peki olmaz", "e.aiff": ""}
    )
    write("disk/f.wav", "")
    write("disk/f.txt", "Gemi.")
    write("in/.Trash/g.wav", "")
    Path("in/linked").symlink_to(Path("disk").resolve())
    Path("disk/loop").symlink_to(Path("in").resolve())
    clips, skipped = found(files | {"c.flac": ""})
    assert [clip.name for clip in clips] == ["a", "c", "d", "linked/f"]
    assert skipped == {
        "it has no text": ["in/e.aiff"],
        "it has two transcripts that differ; delete or mend one": ["in/b.wav"],
        "another file has its name": ["in/c.wav"],
    }


def test_a_row_without_text_spoils_no_other_and_a_column_of_seconds_is_no_speaker():
    clips, _ = found(WAVS | {"metadata.csv": "a|Su.\nb|\nc\nd|Ev.\n"})
    assert [clip.text for clip in clips] == ["Su.", "", "", "Ev."]
    files = {"metadata.csv": lines("{name}.wav|{text}|9.66")}
    with pytest.raises(InputError, match="--columns audio,text,-"):
        found(files)
    assert {clip.speaker for clip in found(files, columns="audio,text,-")[0]} == {""}
