"""Benchmarks run to their end on a small input. No figure that depends on the machine is checked.

Those that need the trained Kokoro and the judges of judges.py are not run here.
"""

import importlib
import re
import shutil
import sys
from itertools import product
from pathlib import Path

import psutil
import pytest

from plbert.api.demo import SAMPLE
from tests.helpers import ROOT, SENTENCES, shared, wait_for, write
from tests.voices import save_grid, save_recordings


@pytest.fixture
def tool(monkeypatch, capsys, brief_probe):
    monkeypatch.syspath_prepend(ROOT / "tools")

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        importlib.import_module(name).main()
        return capsys.readouterr().out

    return run


@pytest.mark.slow
def test_the_hand_off_and_the_text_branch(tool, downloaded):
    bert = Path("google-bert/bert-base-multilingual-cased").resolve()
    options = ["--lang", "tr", "--source", SAMPLE, "--config", "tiny", "--whisper", "", "--text", "Su."]
    assert "durations r" in tool("bench_handoff", *options, "--sentences", 2, "--text-model", bert)
    save_recordings("grids", 12)
    printed = tool("bench_text_branch", "--run", "bench/runs/tr", "--alignments", "grids")
    assert "with the branch minus it" in printed and "times as fast" in printed


@pytest.mark.slow
def test_the_aligner(tool, recorded):
    shutil.copytree(recorded[0], "clips")
    for name, words in recorded[1].items():
        save_grid(f"clips/mfa/{name}.TextGrid", [(round(a, 3), round(b, 3), word) for word, a, b in words])
    printed = tool("bench_align", "clips", "--lang", "tr", "--workers", 1, "--parts", "boundaries", "transcripts")
    assert "pause F1" in printed and "10% wrong: 4 of 4 named" in printed and "100% wrong: refused" in printed


@pytest.mark.slow
def test_the_evidence(tool):
    save_recordings("grids", 16)
    options = ["--sizes", 3, "--fits", 6, "--trials", 2]
    assert "a gain by chance" in tool("bench_evidence", "--alignments", "grids", "--lang", "tr", *options)


@pytest.mark.slow
def test_the_step_and_the_build(tool, corpus, monkeypatch):
    monkeypatch.setattr("os.sched_setaffinity", lambda *_: None)  # it would pin the tests that come after
    options = ["--config", "tiny", "--phonemes", 1024, "--rounds", 1]
    assert "plbert is faster by" in tool("bench_train", "--data", corpus, *options)
    assert "words" in tool("bench_corpus", write("a.txt", "\n".join(SENTENCES)), "--words", 2000)


@pytest.mark.slow
def test_the_server_under_load(tool, kokoro_export):
    printed = tool("bench_serve", kokoro_export / "voices/tr", "--clients", 2, "--requests", 20)
    assert "20 requests by 2 clients" in printed and ": 0 got other audio" in printed


def test_the_reading_of_text(tool):
    assert re.search(r"\nit +\d+\.\d%", tool("bench_text", shared("normalisation").parent, "--lang", "it"))


def test_the_device_check_uses_a_teacher_and_never_calls_eager_speed_compiled(tool, corpus, monkeypatch):
    tool("check_device", "--data", corpus, "--part", "steps with a teacher")
    assert "phonemes/s" in Path("device.json").read_text("utf-8")
    monkeypatch.setattr("torch.compile", lambda *_, **__: 1 / 0)
    with pytest.raises(RuntimeError, match=r"torch\.compile failed"):
        tool("check_device", "--data", corpus, "--part", "step, compiled")


def test_a_part_of_the_device_check_that_hangs_leaves_no_process(tool):
    found = importlib.import_module("check_device").finished(["sh", "-c", "sleep 99 & echo $! > pid; wait"], 1, Path())
    assert found["error"] == "stopped after 1 s"
    pid = int(Path("pid").read_bytes())
    wait_for(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE, 5)


def test_the_pronunciation_against_a_lexicon(tool):
    words = ["".join(syllables) for syllables in product(["ma", "to", "ki", "lu", "pe", "sa", "no"], repeat=3)]
    write("lexicons/epo_latn_broad.tsv", "".join(f"{word}\t{' '.join(word)}\n" for word in words))
    tool("bench_pronunciation", "lexicons")
    figures = importlib.import_module("bench_pronunciation").measure("eo", Path("lexicons/epo_latn_broad.tsv"), False)
    assert figures["lexicon_phones"] > 0.95
