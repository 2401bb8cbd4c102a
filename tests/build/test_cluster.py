"""A real Dask scheduler and real workers, on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from plbert.core.errors import InputError, MismatchError
from tests.helpers import PLAIN, PLBERT, cli, many_sentences, plain_corpus, wait_for, write

DASK = [sys.executable, "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard"]
# The first worker to meet this word holds on to its shard until it is killed.
G2P = """
import os, pathlib, time
def read(text):
    if "tuzak" in text and not (caught := pathlib.Path("caught")).exists():
        pathlib.Path("draft").write_text(str(os.getppid()))
        pathlib.Path("draft").rename(caught)
        parent = os.getppid()
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)
    return text.lower()
"""


@pytest.fixture
def cluster():
    with ExitStack() as stack:

        def start(*arguments, **environment):
            process = subprocess.Popen([*DASK, *arguments], env=os.environ | environment, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", *LOCAL, "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "at.json")
        wait_for(lambda: Path("at.json").is_file() and Path("at.json").read_bytes().rstrip().endswith(b"}"))
        address = json.loads(Path("at.json").read_bytes())["address"]
        flags = ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0", "--local-directory", "scratch"]
        yield address, lambda *more, **environment: start("worker", address, *LOCAL, *flags, *more, **environment)


@pytest.mark.slow
def test_a_killed_workers_shard_is_redone_and_the_corpus_equals_the_local_one(cluster):
    address, start_worker = cluster
    write("mine.py", G2P)
    sentences = many_sentences(9000)
    write("text.txt", "\n".join([*sentences[:4000], "Bu bir tuzak idi.", *sentences[4000:]]))
    workers = {worker.pid: worker for worker in (start_worker(), start_worker())}
    flags = ["build-map", *PLAIN, "--lang", "tr", "--source", "text.txt", "--g2p", "mine:read", "--json"]
    with subprocess.Popen([*PLBERT, *flags, "--cluster", address], stdout=subprocess.PIPE) as build:
        wait_for(Path("caught").exists)
        workers[int(Path("caught").read_bytes())].kill()
        built = json.loads(build.communicate(timeout=90)[0])
    local = json.loads(cli(*flags, "--out", "local", "--workers", 1).stdout)
    assert (built["fingerprint"], built["dropped"]) == (local["fingerprint"], local["dropped"])
    assert built["sentences"] == 9001


@pytest.mark.slow
def test_espeak_builds_the_same_corpus_there_and_another_version_is_refused(cluster):
    address, start_worker = cluster
    write("text.txt", "\n".join(many_sentences(50)))
    good = start_worker()
    there = plain_corpus("tr", "text.txt", "there", cluster=address)
    assert there["fingerprint"] == plain_corpus("tr", "text.txt", "here", workers=1)["fingerprint"]

    good.terminate()
    good.wait()
    write("older.py", "from plbert.text import espeak\nespeak.installed = lambda: ('1.49.2', {})")
    start_worker("--preload", "older.py")
    with pytest.raises(MismatchError, match=r"has version 1\.49\.2 of the G2P, and this machine espeak-ng"):
        plain_corpus("tr", "text.txt", "refused", cluster=address)
    assert not Path("refused").exists()


def test_no_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("plbert.build.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            plain_corpus("tr", write("text.txt", "Ev."), cluster=f"127.0.0.1:{closed.getsockname()[1]}")
    assert not Path("data").exists()
