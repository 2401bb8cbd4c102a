"""Audio as people have it, the verdict on transcripts, and what is done again after an edit."""

import json
import shutil
import tarfile
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

import plbert
from plbert.api.phonemize import open_pipeline
from plbert.core.errors import InputError
from plbert.speech.audio import SAMPLE_RATE, is_longer_than, read_audio, read_spans
from plbert.speech.layouts import Source
from plbert.speech.preparing import prepare_recordings
from plbert.speech.recordings import GUEST
from plbert.speech.scripts import check_language
from tests.helpers import many_sentences, shared, write

TIMES = np.arange(4 * 22_050) / 22_050
SWEEP = 0.3 * np.sin(2 * np.pi * (200 + 40 * TIMES) * TIMES) * (TIMES > 1)


def prepared(folder="clips", lang="tr"):
    return prepare_recordings(Source(Path(folder)), open_pipeline(lang, None, None, None, None, None)[0], workers=1)


def encode(file, codec, **options):
    with av.open(file, "w", options=options) as container:
        stream = container.add_stream(
            codec, rate=22_050, layout="mono", options={"flags": "+qscale", "global_quality": "236"}
        )
        frame = av.AudioFrame.from_ndarray(SWEEP[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate = 22_050
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return Path(file)


@pytest.mark.parametrize(("file", "codec"), [("a.mp3", "libmp3lame"), ("a.m4a", "aac"), ("a.aiff", "pcm_s16be")])
def test_the_whole_clip_is_read_even_where_the_header_has_no_length(file, codec):
    path = encode(file, codec, **({"write_xing": "0"} if file == "a.mp3" else {}))
    samples = read_audio(path)
    assert len(samples) / SAMPLE_RATE == pytest.approx(4, abs=0.1) and samples.std() == pytest.approx(SWEEP.std(), 0.05)
    assert is_longer_than(path, 3.5) and not is_longer_than(path, 4.5)
    parts = list(read_spans(path, [(0.5, 2.25), (2, 2.5), (3.5, 9), (20, 21)]))
    for part, wanted in zip(parts, (samples[12_000:54_000], samples[48_000:60_000], samples[84_000:], []), strict=True):
        np.testing.assert_array_equal(part, wanted)


@pytest.mark.parametrize("second", [1, -1, 0])
def test_channels_that_cancel_or_are_silent_are_not_averaged(second):
    soundfile.write("a.wav", np.column_stack([second * SWEEP, SWEEP]), 22_050)
    assert read_audio(Path("a.wav")).std() == pytest.approx(SWEEP.std(), 0.02)


def test_a_tag_that_is_not_utf8_does_no_harm():
    soundfile.write("clean.wav", np.sin(np.arange(2400)), SAMPLE_RATE)
    with soundfile.SoundFile("tagged.wav", "w", SAMPLE_RATE, 1) as file:
        file.title = "Gxnx"
        file.write(np.sin(np.arange(2400)))
    write("tagged.wav", Path("tagged.wav").read_bytes().replace(b"Gxnx", "Günü".encode("latin-1")))
    assert np.array_equal(read_audio(Path("tagged.wav")), read_audio(Path("clean.wav")))


def test_joined_mp3_files_and_trailing_zeros_are_no_damage():
    soundfile.write("part.mp3", np.sin(np.arange(48_000) / 9) / 2, SAMPLE_RATE)
    part = b"ID3\3\0\0\0\0\0\x20" + bytes(32) + Path("part.mp3").read_bytes()
    assert len(read_audio(write("joined.mp3", part + part + bytes(3000)))) == pytest.approx(96_000, abs=4000)


def test_one_persons_folders_are_one_speaker_and_a_guest_is_left_out(clips):
    for number, file in enumerate(sorted(file for file in clips.iterdir() if file.suffix != ".txt")):
        if number >= 28:
            samples, rate = soundfile.read(file)
            soundfile.write(file, samples, round(rate * 1.7))
        for part in (file, file.with_suffix(".txt")):
            part.rename(write(clips / f"day {number % 3}" / part.name, ""))
    result = plbert.align(clips, "out", "tr")
    left_out = [*result["skipped"].get(GUEST, ()), *(suspect["name"] for suspect in result["suspects"])]
    assert result["speakers"] == ["clips"] and sorted(name[-2:] for name in left_out) == list(map(str, range(28, 40)))


def test_german_is_not_taken_for_dutch():
    texts = [json.loads(line)["text"] for line in shared("text/de-xquad.jsonl").read_text("utf-8").splitlines()[:9]]
    check_language(texts, "de")
    with pytest.raises(InputError, match="look like the language 'de'"):
        check_language(texts, "nl")


def test_a_playlist_under_an_audio_name_is_not_followed():
    soundfile.write("real.wav", SWEEP, 22_050)
    with pytest.raises(InputError, match="damaged"):
        read_audio(write("list.wav", "ffconcat version 1.0\nfile real.wav\n"))


def slip(folder, first):
    files = sorted(Path(folder).glob("*.txt"))[first:]
    texts = [file.read_bytes() for file in files]
    for file, text in zip(files, texts[1:] + texts[:1], strict=True):
        write(file, text)
    return {file.stem for file in files}


def test_wrong_transcripts_are_named_however_many_there_are(clips):
    wrong = slip(clips, 20)
    named = {clip.name for clip in prepared().suspects}
    assert named <= wrong and len(named) >= 0.9 * len(wrong)  # by chance, a wrong text may share most words
    slip(clips, 0)
    with pytest.raises(InputError, match="the rows may have slipped"):
        prepared()


def test_a_few_minutes_of_real_speech_are_too_few_to_learn_wrong_texts_by_heart():
    with tarfile.open(shared("speech/ljspeech-chapter-1.tar.xz")) as archive:
        archive.extractall(filter="data")
    for row in Path("ljspeech-chapter-1/metadata.csv").read_text("utf-8").splitlines()[:30]:
        name, _, text = row.split("|")
        write(f"few/{name}.txt", text)
        shutil.copy(next(Path("ljspeech-chapter-1/wavs").glob(f"{name}.*")), "few")
    assert not prepared("few", "en").suspects
    slip("few", 0)
    with pytest.raises(InputError, match="the rows may have slipped"):
        prepared("few", "en")


def test_noise_and_another_language_are_refused(clips):
    for file in [file for file in clips.iterdir() if file.suffix != ".txt"]:
        soundfile.write(file, np.random.default_rng(0).normal(0, 0.01, 100_000), 22_050)
    with pytest.raises(InputError, match="0m00s of usable speech"):
        prepared()
    for file, text in zip(clips.glob("*.txt"), many_sentences(40), strict=True):
        write(file, text)
    with pytest.raises(InputError, match="look like the language 'tr'"):
        prepared(lang="fi")


def test_a_note_is_left_out_only_if_it_is_not_spoken_and_misdecoded_text_is_named(clips):
    texts = [(clips / f"clip_0{number}.txt").read_text("utf-8") for number in range(5)]
    first, second, rest = texts[3].split(" ", 2)
    edited = [
        f"[gülüyor] {texts[0]}",
        f"AYŞE: {texts[1]}",
        f"{texts[2]} (öksürük) <gürültü>",
        f"{first} ({second}) {rest}",
        "Ã§ok gÃ¼zel",
    ]
    for number, text in enumerate(edited):
        write(clips / f"clip_0{number}.txt", text)
    recordings = prepared()
    assert [clip.text for clip in recordings.good[:4]] == [*texts[:3], edited[3]]
    assert [names for reason, names in recordings.index.skipped.items() if "encoding" in reason] == [["clip_04"]]


def test_only_an_edited_clip_is_done_again(clips, monkeypatch):
    first = prepared()
    stamps = {file: file.stat().st_mtime_ns for file in first.folder.glob("*.npz")}
    samples, rate = soundfile.read(clips / "clip_00.wav")
    soundfile.write(clips / "clip_00.wav", np.pad(samples, (rate // 2, 0)), rate)
    write(clips / "clip_01.txt", (clips / "clip_01.txt").read_text("utf-8").replace(".", "!"))
    start = first.phones(first.good[0]).times[0, 0]
    second = prepared()
    new = [
        file.name.split("-")[0] for file in second.folder.glob("*.npz") if stamps.get(file) != file.stat().st_mtime_ns
    ]
    assert sorted(new) == ["features", "phones", "phones"] and second.fingerprint != first.fingerprint
    assert second.phones(second.good[0]).times[0, 0] == pytest.approx(start + 0.5, abs=0.03)
    assert [clip.name for clip in second.held_out] == [clip.name for clip in first.held_out]


def test_the_probe_notices_stray_textgrids_padded_audio_and_moved_audio(clips, run, brief_probe, capsys):
    shutil.copy(clips / "clip_05.txt", clips / "clip_04.txt")
    plbert.align(clips, clips / "aligned", run=run, workers=1)
    for grid in sorted(clips.glob("aligned/*.TextGrid"))[:12]:
        shutil.copy(grid, clips)
    probed = plbert.evaluate(probes=[clips])["speech"]["clips"]
    assert probed["fit_recordings"] + probed["scored_recordings"] == 39
    assert probed["skipped"] == {"its text doesn't fit its audio": 1}
    samples, rate = soundfile.read(clips / "clip_00.wav")
    soundfile.write(clips / "clip_00.wav", np.pad(samples, (rate // 2, 0)), rate)
    with pytest.raises(InputError, match="trimmed or padded"):
        plbert.evaluate(probes=[clips / "aligned"])
    (clips / "clip_00.wav").unlink()
    plbert.evaluate(probes=[clips / "aligned"])
    assert "has moved, so their pitch is not scored" in capsys.readouterr().err
