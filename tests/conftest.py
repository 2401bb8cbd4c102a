import gc
import os
import shutil
import socket
from pathlib import Path

import pytest
import torch
from hypothesis import settings

import plbert
from tests.helpers import plain_corpus
from tests.hub import use_hub
from tests.originals import original  # noqa: F401 (a fixture)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=20_000, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# Tests run side by side, and weights are equal bit for bit only for equal numbers of threads.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)
# Many containers set this, and then each process that a test starts compiles all of plbert again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is left alone with one at the end."""
    long_files = (
        "test_real_voice.py",
        "test_tools.py",
        "test_docs.py",
        "test_voice_path.py",
        "test_commands.py",
        "test_processes.py",
    )
    items.sort(key=lambda item: item.path.name not in long_files)
    gc.freeze()  # spares the garbage collector all that torch and transformers have imported


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(scope="session", autouse=True)
def offline_on_the_cpu(tmp_path_factory):
    """Default servers become a port of ours that refuses connections, so no test can reach out."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        for name in ("PLBERT_DUMP_URL", "HF_ENDPOINT"):
            patch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        use_hub(patch, os.environ["HF_ENDPOINT"], os.environ["HF_HOME"])
        patch.setenv("ACCELERATE_USE_CPU", "1")
        yield


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLBERT_CACHE", str(tmp_path / ".cache"))


@pytest.fixture(autouse=True)
def shards_in_this_process(request, monkeypatch):
    """A worker takes a second to start. Tests of building and of the commands use real ones, and the others don't."""

    def run_jobs(jobs, folder, spec, workers):
        from plbert.build.shards import phonemize_documents, write_shard
        from plbert.text.pipeline import Pipeline

        for job in jobs:
            documents, drops = phonemize_documents(job.documents, Pipeline(spec), may_try=lambda: True)
            write_shard(folder / job.name, documents, drops, spec.rules.fold)
            yield job

    if request.path.parent.name not in ("build", "cli") and not request.node.get_closest_marker("cuda"):
        monkeypatch.setattr("plbert.build.pool.run_jobs", run_jobs)
    if request.path.parent.name != "speech":
        monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture(scope="session")
def project(tmp_path_factory, offline_on_the_cpu):
    """The demo's corpus as data/tr, and 40 steps of `tiny` as runs/tr. Copy it before changing it."""
    from plbert.api.demo import SAMPLE  # it imports packages that the CUDA tests must do without

    folder = tmp_path_factory.mktemp("project")
    plain_corpus("tr", SAMPLE, folder / "data/tr", workers=1)
    shutil.copytree(folder / "data/tr", folder / "unused")
    plbert.train(folder / "data/tr", folder / "runs/tr", "tiny")
    return folder


@pytest.fixture
def corpus(project, tmp_path):
    return shutil.copytree(project / "unused", tmp_path / "data/tr")


@pytest.fixture
def run(project, corpus, tmp_path):
    return shutil.copytree(project / "runs/tr", tmp_path / "runs/tr")


@pytest.fixture(scope="session")
def real_kokoro(tmp_path_factory):
    """The weights of an untrained `KModel` with a small encoder, in the published layout, beside its config."""
    from tests.voices import save_kokoro

    return save_kokoro(tmp_path_factory.mktemp("kokoro") / "kokoro-v1_0.pth", small=False)


@pytest.fixture(scope="session")
def small_kokoro(tmp_path_factory):
    from tests.voices import save_kokoro

    return save_kokoro(tmp_path_factory.mktemp("small_kokoro") / "kokoro-v1_0.pth")


@pytest.fixture
def downloaded(small_kokoro, project, in_own_folder, monkeypatch):
    """As if Kokoro and multilingual BERT had been downloaded: a folder of a model's name is read before the Hub."""
    from tests.voices import save_bert

    shutil.copytree(small_kokoro.parent, ".cache/kokoro")
    save_bert(project / "data/tr", folder="google-bert/bert-base-multilingual-cased")
    monkeypatch.setattr("plbert.voice.bridge._TUNING_STEPS", 2)
    monkeypatch.setattr("plbert.voice.bridge.SYMBOLS", 2000)


@pytest.fixture
def brief_adapting(monkeypatch):
    """An untrained voice fits no text, whatever it learns, so any result is accepted."""
    monkeypatch.setattr("plbert.adapting.plan.DEFAULT_STEPS", {"prosody": 12, "sounds": 8})
    monkeypatch.setattr("plbert.adapting.preparing.LISTENED_LETTERS", 80)
    monkeypatch.setattr("plbert.adapting.judging._TOLERANCE", 2)
    monkeypatch.setattr("plbert.adapting.listeners.AlignerListener.margin", 9)


@pytest.fixture
def brief_probe(monkeypatch):
    """For tests of what the speech probe reports, and not of how well it predicts."""
    monkeypatch.setattr("plbert.evaluation.speech.predictor._STEPS", 10)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A folder of 40 clips with their text, and each one's words with their start and end."""
    from tests.recordings import record_clips

    return record_clips(tmp_path_factory.mktemp("clips"))


@pytest.fixture
def clips(recorded):
    return Path(shutil.copytree(recorded[0], "clips"))


@pytest.fixture(scope="session")
def kokoro_export(small_kokoro, project, tmp_path_factory):
    """A folder with data/tr, runs/tr and voices/tr for the small Kokoro, and its text model in bert/."""
    from plbert.api.demo import SAMPLE
    from tests.voices import save_bert

    folder = tmp_path_factory.mktemp("kokoro_export")
    save_bert(project / "data/tr", folder=folder / "bert")
    plbert.build_map("tr", SAMPLE, folder / "data/tr", workers=1, voice=small_kokoro)
    plbert.train(folder / "data/tr", folder / "runs/tr", "tiny", steps=10)
    plbert.export(folder / "runs/tr", out=folder / "voices/tr", text_model=str(folder / "bert"))
    return folder
