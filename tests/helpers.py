import importlib
import io
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from http.server import ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

import plbert
from plbert.core.files import checksum
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.runs.metrics import read_metrics
from plbert.training.loader import Loader
from plbert.training.objectives import objectives_of

ROOT = Path(__file__).parent.parent
PLBERT = [sys.executable, "-m", "plbert"]
REAL_HUB = {name: os.environ.get(name) for name in ("HF_ENDPOINT", "HF_HOME")}  # before the tests replace them
PLAIN = ["--voice", "none", "--g2p", "espeak"]
# Settings over `tiny`, for runs whose learning is not the point.
SMALLEST = {"model.layers": 1, "model.heads": 1, "validation.phonemes": 512, "validation.every": 999}
SMALLEST |= {"checkpoint.every": 999}

# Model-written.
SENTENCES = [
    "Bugün hava çok güzel, değil mi?",
    "Işık sabah erken saatlerde odaya girdi.",
    "İstanbul'da yağmur bütün gün sürdü.",
    "Çocuklar öğleden sonra bahçede oynadı.",
    "Küçük gemi limandan yavaşça ayrıldı.",
    "Annem pazardan taze üzüm aldı.",
]


def shared(name):
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"the real data file {name} is not beside the checkout")
    return path


def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    return path or pytest.skip("needs Chromium")


def cli(*arguments, stdin="", env=None, status=0):
    """Runs a command in this process, or with `env` in one of its own."""
    arguments = [*map(str, arguments)]
    if env is None:
        done = _in_this_process(arguments, stdin)
    else:
        options = {"input": stdin, "capture_output": True, "encoding": "utf-8", "env": os.environ | env}
        done = subprocess.run([*PLBERT, *arguments], **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr or "--debug" in arguments
    return done


def _in_this_process(arguments, stdin):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.setattr(sys, "argv", ["plbert", *arguments])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8"))
        try:
            importlib.import_module("plbert.cli").main()  # its imports are ones that the CUDA tests must do without
        except SystemExit as stop:
            status = stop.code or 0
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def write(name, content, encoding="utf-8"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def edit_json(path, change):
    content = json.loads(path.read_bytes())
    change(content)
    write(path, json.dumps(content))


def plain_corpus(*arguments, **options):
    """With StyleTTS2's symbols and espeak-ng, and for no voice, so that nothing is downloaded."""
    return plbert.build_map(*arguments, **{"voice": "none", "g2p": "espeak", **options})


def build(sentences=SENTENCES, lang="tr", out="built", **options):
    return plain_corpus(lang, write(f"{out}.txt", "\n".join(sentences)), out, **{"workers": 1, **options})


def rows(path):
    corpus = Corpus(path)
    return [*corpus.train.utterances(), *corpus.validation.utterances()]


def logged(run="runs/tr", key="step"):
    return [record.as_json()[key] for record in read_metrics(Path(run, "metrics.jsonl"))]


def loader(config, *corpora):
    mixture = Mixture(corpora)
    return Loader(mixture, config, objectives_of(config, mixture))


def many_sentences(count):
    words = " ".join(SENTENCES).replace(".", "").replace("?", "").split()
    return [" ".join(words[(n // 31**k + k) % 31] for k in range(4)).title() + f" {n} kez geldi." for n in range(count)]


def dump(pages, lang="tr"):
    body = "".join(
        f"<page><title>Sayfa {n}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>\n"
        for n, text in enumerate(pages)
    )
    return f'<mediawiki xml:lang="{lang}">\n{body}</mediawiki>\n'


def contents(folder):
    return {str(path.relative_to(folder)): checksum(path) for path in Path(folder).rglob("*") if path.is_file()}


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


@contextmanager
def serving(handler):
    handler.log_message = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
