from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

import plbert
from plbert.core.errors import InputError
from plbert.evaluation.speech.evidence import outcomes
from plbert.evaluation.speech.probe import Trial
from plbert.evaluation.speech.reading import read_recording
from plbert.evaluation.speech.scores import Resampled
from plbert.evaluation.speech.task import LENGTH, PAUSE, PITCH, speech_task
from plbert.maps import SymbolTable
from plbert.speech.clips import Skipped
from plbert.speech.textgrids import read_alignments
from plbert.speech.timed_words import TimedClip, TimedWord
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from tests.helpers import cli, write
from tests.voices import save_grid, save_recordings

WORDS = [(0.1, 0.4, "küçük"), (0.4, 0.5, "sil"), (0.5, 0.9, "gemi"), (0.9, 1.2, "xyz")]


def aligned():
    return read_alignments(Path("in"), Skipped())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_is_read_as_praat_and_the_aligner_save_it(form, encoding):
    save_grid(path := Path("in/anna/a.TextGrid"), WORDS, unknown=["xyz"], form=form)
    write(path, path.read_text(encoding="utf-8").replace("\n", "\r\n"), encoding)
    write("in/anna/a.lab", "Küçük gemi,\r\nxyz.\r\n", encoding)
    words = [TimedWord("küçük", 0.1, 0.4, True), TimedWord("gemi", 0.5, 0.9, True), TimedWord("xyz", 0.9, 1.2, False)]
    assert aligned() == [TimedClip("anna/a", "anna", "Küçük gemi, xyz.", words, pytest.approx(1.3), None)]


def test_the_text_is_the_lists_last_column_or_a_file_of_that_name_or_none(capsys):
    for name in "abc":
        save_grid(f"in/grids/{name}.TextGrid", WORDS)
    write("in/metadata.csv", "file;text;normalized\nwavs/a.wav;2 gemi;iki gemi\n")
    write("in/texts/b.txt", "Gemi.")
    assert [recording.text for recording in aligned()] == ["iki gemi", "Gemi.", None]
    assert "1 of 3 recordings in in have no text" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("metadata.csv", "a|Küçük gemi|Küçük bir gemi.", "a header such as"),
        ("metadata.csv", "z|Küçük gemi", "names one of its TextGrids"),
        ("a.TextGrid", "", "cut off, or is no TextGrid"),
    ],
)
def test_a_wrong_file_is_named(name, content, message):
    save_grid("in/a.TextGrid", WORDS)
    write(f"in/{name}", content)
    with pytest.raises(InputError, match=message):
        aligned()


def test_a_textgrid_that_is_cut_off_between_words_is_refused():
    save_grid(path := Path("in/a.TextGrid"), WORDS)
    write(path, path.read_text(encoding="utf-8").partition("intervals [4]")[0])
    with pytest.raises(InputError, match="cut off"):
        aligned()


def test_aligned_words_are_found_in_the_phonemes_and_others_are_not_scored():
    words = [TimedWord(text, 0, 0, True) for text in ("well", "picture-books", "cost", "um", "two", "dollars")]
    pipeline, table = Pipeline(TextSpec.create("en-us")), SymbolTable()
    read = read_recording(TimedClip("a", ".", "Well, picture-books cost $2.", words, 0, None), pipeline, table)
    spoken = ["".join(table.symbols[index] for index in read.ids[start:end]) for start, end in read.spans]
    assert [sounds.replace(" ", "") for sounds in spoken] == ["wˈɛl", "pˈɪktʃɚbˈʊks", "kˈɔst", "", "tˈuː", "dˈɑːlɚz"]


def test_targets_and_a_split_that_keeps_chapters_whole():
    save_recordings("in", 40, audio=True)
    for number, path in enumerate(sorted(Path("in").glob("*.TextGrid"))):
        for old in (path, path.with_suffix(".wav")):
            old.rename(old.with_stem(f"ch{number % 10}x-{number}"))
    Path("in/metadata.csv").unlink()
    task = speech_task("in", aligned(), Skipped())
    chapters = [recording.name[:3] for recording in task.recordings]
    assert task.fitted == 32 and not set(chapters[:32]) & set(chapters[32:])
    words, targets = [word.text for each in task.recordings for word in each.words], np.concatenate(task.targets)
    np.testing.assert_allclose(targets[:, LENGTH], [0.05 * len(word) for word in words], atol=1e-6)
    assert np.nansum(targets[:, PAUSE]) == np.isnan(targets[:, PAUSE]).sum() == 40
    assert np.isclose(targets[:, PITCH], [12 * (word[0] == "b") for word in words], atol=0.3).mean() > 0.98  # octaves

    soundfile.write(task.recordings[0].audio, np.zeros(4000), 8000)
    with pytest.raises(InputError, match="Was it trimmed"):
        speech_task("in", aligned(), Skipped())


def test_the_metrics_are_the_mean_error_and_the_share_of_pairs_in_order():
    random = np.random.default_rng(0)
    targets = np.stack([random.random(90), random.random(90) < 0.3, np.full(90, np.nan)], axis=1)
    predicted = (targets + random.normal(size=(90, 3))).round(1)  # with ties
    scores = (resampled := Resampled.of([predicted], targets, np.arange(90) // 3)).summary()
    gaps = predicted[targets[:, 1] == 1, 1][:, None] - predicted[targets[:, 1] == 0, 1]
    assert scores.pause_auc.value == pytest.approx((np.sign(gaps).mean() + 1) / 2, abs=1e-4)
    assert scores.length_error_ms.value == pytest.approx(1000 * np.abs(predicted - targets)[:, 0].mean(), abs=0.01)
    assert scores.pause_auc.interval[0] < scores.pause_auc.value < scores.pause_auc.interval[1]
    assert scores.pitch_error_semitones is None and (resampled - resampled).summary().pause_auc.interval == (0, 0)


def test_states_that_lose_the_commas_predict_pauses_worse():
    save_recordings("in", 60)
    task, table, pipeline = speech_task("in", aligned(), Skipped()), SymbolTable(), Pipeline(TextSpec.create("tr"))
    readings = [read_recording(recording, pipeline, table) for recording in task.recordings]
    trial, codes = Trial(task, [readings]), torch.eye(len(table))
    whole = trial.score("whole", readings, len(table), lambda rows: [codes[ids] for ids in rows])
    # All that is left is the position.
    erased = trial.score("erased", readings, len(table), lambda rows: [codes[: len(ids)] for ids in rows])
    gap = (whole - erased).summary()
    assert whole.summary().pause_auc.value > 0.95 and gap.pause_auc.interval[0] > 0.1


def test_eval_compares_runs_on_speech_and_refreshes_the_report(run, brief_probe):
    save_recordings("clips", 12, audio=True)
    early = run / "checkpoints/step_000020"
    first, second = (each["speech"]["clips"] for each in plbert.evaluate([run, early], probes=["clips"])["runs"])
    assert list(first["baselines"]) == ["bare symbols", "untrained", str(early)]
    assert first["baselines"][str(early)] == second["scores"] != first["scores"]
    assert len(first["scores"]) == 3 and first["matched_words"] == 1
    assert "Real speech: clips" in (run / "report.html").read_text(encoding="utf-8")


def test_text_that_was_not_aligned_is_refused(run):
    save_recordings("clips", 12)
    write("clips/metadata.csv", "\n".join(f"clip_{number:04d}|Başka sözler." for number in range(12)))
    assert "is not the text that was aligned" in cli("eval", "--probe", "clips", status=2).stderr


@pytest.mark.parametrize(("errors", "outcome"), [((0.040, 0.041), 1), ((0.030, 0.051), 0)])
def test_a_lead_that_the_seeds_disagree_on_is_no_win(errors, outcome):
    targets = np.full((90, 3), np.nan)
    targets[:, 0] = np.linspace(0.1, 0.5, 90)

    def scored(*errors):
        return Resampled.of([targets + error for error in errors], targets, np.arange(90) // 3)

    difference = (scored(*errors) - scored(0.050, 0.050)).summary()
    assert difference.length_error_ms.interval[1] < 0 and outcomes(difference) == {"length_error_ms": outcome}
