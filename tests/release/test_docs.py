"""Runs the manual's commands, a page at a time. Only the sizes differ: every preset is `tiny`, and runs are short."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import datasets
import pytest
import typer

import plbert
from plbert.api.demo import SAMPLE
from plbert.cli import app
from plbert.config import Config, flat
from tests.build.test_download import wiki  # noqa: F401 (a fixture)
from tests.helpers import ROOT, build, many_sentences, write
from tests.voices import save_voice

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHORT = {"--steps": 4, "--stop-at": 2, "--minutes": 0.05}
# Set-up and benchmarks take minutes, and StyleTTS2 is not ours. Lines that need it or Kokoro are fenced as `py`.
NOT_RUN = ("make ", "pip ", "source ", "python tools/", "python Utils/", "python ../", "cd ")
ON_SEVERAL_HOSTS = ("torchrun ", "sbatch ")
# Stand-ins for SLURM: one node, and it is this machine.
SLURM = {
    "sbatch": 'shift 4; SLURM_JOB_NODELIST=here SLURM_JOB_ID=1 exec bash "$@"',
    "scontrol": "echo 127.0.0.1",
    "srun": 'shift; SLURM_NNODES=1 SLURM_NODEID=0 SLURM_GPUS_ON_NODE=2 exec "$@"',
}


def blocks(page):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [(kind, text) for kind, text in found if kind in ("", "python")]


def lines_of(block):
    return [line for line in block.replace("\\\n", "").splitlines() if line.strip()]


def shortened(line):
    for flag, value in SHORT.items():
        line = re.sub(rf"{flag} \S+", f"{flag} {value}", line)
    line = re.sub(r"--config (small|base)", "", line)
    line = re.sub(r"(plbert train|train\.slurm)", r"\1 --config tiny", line)
    return f"{line} --steps 4" if "--config tiny" in line and not re.search("--steps|--minutes", line) else line


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


@pytest.fixture
def shell(monkeypatch, corpus, downloaded, brief_adapting):
    """Runs a line of the manual. Our own commands run in this process, which saves importing torch for each."""
    for name, script in SLURM.items():
        write(f"bin/{name}", f"#!/usr/bin/env bash\n{script}\n").chmod(0o755)
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(Path("bin").resolve()), str(Path(sys.executable).parent), os.environ["PATH"]])
    )
    styletts2 = Path("hub/Models/LibriTTS/epochs_2nd_00020.pth")
    save_voice(styletts2)
    monkeypatch.setattr("plbert.voice.download.download", lambda *_, **__: Path("hub").resolve())
    places = {"FIRST": "127.0.0.1", "THIS_HOST": "127.0.0.1", "PORT": free_port()}
    for name, value in (places | {"HOSTS": "1", "RANK": "0", "GPUS": "2", "CORES": "1"}).items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:

        def run(line):
            line = shortened(os.path.expandvars(line.partition("  #")[0].strip()))
            if line.startswith("plbert "):
                assert not app(shlex.split(line)[1:], standalone_mode=False), line
            elif line.endswith("&"):
                stack.callback((process := subprocess.Popen(shlex.split(line[:-1]))).wait)
                stack.callback(process.terminate)
            elif not line.startswith(NOT_RUN):
                subprocess.run(["bash", "-o", "pipefail", "-c", line], check=True, timeout=200)

        yield run


def prepare(page, original, fixture):
    if page in ("README", "kokoro", "styletts2", "corpus", "exports", "adapting", "training", "evaluating"):
        shutil.rmtree("runs")
    if page in ("README", "kokoro", "styletts2", "corpus", "exports", "adapting"):
        shutil.rmtree("data")
    if page in ("README", "kokoro", "styletts2", "adapting", "recordings", "evaluating"):
        shutil.copytree(fixture("recorded")[0], "recordings")
    if page in ("exports", "adapting"):
        plbert.build_map("tr", SAMPLE, workers=1)
        plbert.train(config="tiny", steps=2)
    if page == "evaluating":  # a probe needs more held-out text than the sample has
        build(many_sentences(400), out="data/tr", force=True)
        plbert.train(config="tiny", steps=2)
    if page == "speaking":
        shutil.copytree(fixture("kokoro_export") / "voices", "voices")
    if page == "languages":
        write("italiano.txt", "\n".join(f"Oggi il treno arriva con {n} minuti di ritardo." for n in range(30)))
    if page == "training":
        for folder in ("StyleTTS2/Utils/PLBERT", "PL-BERT/Checkpoint", "PL-BERT"):
            original(folder=folder)
        records = [{"phonemes": ["ðə", *["dɛnɪz"] * n], "input_ids": [11, *[7] * n]} for n in range(9)]
        datasets.Dataset.from_list(records).save_to_disk("PL-BERT/wikipedia.processed")


@pytest.mark.usefixtures("user_files", "wiki", "brief_probe")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_the_commands_work(page, shell, original, request):
    prepare(page.stem, original, request.getfixturevalue)
    for kind, text in blocks(page):
        if kind == "python":
            exec(text.replace('"small", steps=400', '"tiny", steps=4'), {})
        else:
            for line in lines_of(text):
                if not line.startswith(ON_SEVERAL_HOSTS):
                    shell(line)


@pytest.mark.slow
def test_the_commands_for_several_hosts_work(shell):
    shutil.copytree(ROOT / "tools", "tools")
    lines = [line for page in PAGES for _, text in blocks(page) for line in lines_of(text)]
    for line in lines:
        if line.startswith(ON_SEVERAL_HOSTS):
            shell(line)
    assert plbert.verify("runs/hosts")["ok"] and plbert.verify("runs/slurm")["ok"]


@pytest.mark.slow
def test_the_notebook_ends_with_a_shipped_voice(shell, recorded):
    shutil.copytree(recorded[0], "My Drive/recordings")
    cells = json.loads((ROOT / "notebooks/colab.ipynb").read_bytes())["cells"]
    lines = [line.strip() for cell in cells if cell["cell_type"] == "code" for line in cell["source"]]
    names = {"shlex": shlex}
    exec("\n".join(line for line in lines if re.match("[A-Z]+ = ", line)), names)
    names |= {"FOLDER": "My Drive", "SOURCE": f'--source "{SAMPLE}"'}
    commands = [line[1:].format(**names) for line in lines if line.startswith("!plbert")]
    for command in [*commands[:4], *commands]:  # after a disconnection, all cells are run again
        shell(command)
    assert plbert.verify("My Drive/shipped")["ok"] and Path("My Drive/runs/tr/report.html").is_file()
    assert Path("hello.wav").is_file() and "example.org" not in "".join(lines)


def test_the_reference_has_every_flag_and_key():
    rows = (ROOT / "docs/reference.md").read_text(encoding="utf-8").splitlines()
    for name, command in typer.main.get_command(app).commands.items():
        (row,) = (row for row in rows if row.startswith(f"| `{name}` |"))
        flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts) if "--" in flag}
        assert set(re.findall(r"`(--[\w-]+)`", row.split("|")[3])) == flags - {"--json"}
    listed = set()
    for first, *others in filter(
        None, (re.findall(r"`([\w.]+)`", row.split("|")[1]) for row in rows if row.startswith("|"))
    ):
        listed |= {first, *(f"{first.partition('.')[0]}.{name}" for name in others)}
    assert {*flat(Config().model_dump()), "mix.weights"} <= listed


def test_troubleshooting_quotes_messages_that_exist():
    page = (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8").split("## ")[1]
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "plbert").rglob("*.py"))
    quoted = [
        text for row in page.splitlines() if row.startswith("|") for text in re.findall("`(.+?)`", row.split("|")[1])
    ]
    assert quoted and [text for text in quoted if text not in source] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub("`[^`\n]+`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
