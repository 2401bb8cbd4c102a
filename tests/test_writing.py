"""No command destroys what it didn't write."""

import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from transformers import AlbertConfig

import plbert
from plbert.core.atomic import atomic_folder
from plbert.core.errors import InputError
from tests.exports.test_export import tts_checkpoint
from tests.helpers import SENTENCES, cli, contents, plain_corpus, write


@contextmanager
def mounted(folder, *how):
    Path(folder).mkdir()
    if subprocess.run(["mount", *how, folder], capture_output=True).returncode:
        pytest.skip("can't mount")
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def test_a_second_export_keeps_the_patched_checkpoint_and_says_when_it_is_stale(run, capsys):
    tts_checkpoint(
        "tts.pth", AlbertConfig(vocab_size=178, hidden_size=64, num_attention_heads=2, intermediate_size=128)
    )
    patched = Path(plbert.export(out="out", tts_checkpoint="tts.pth", text_model="none")["tts_checkpoint"])
    before = patched.read_bytes()
    plbert.export(out="out")
    assert "EARLIER ENCODER" not in capsys.readouterr().err
    plbert.export(run / "checkpoints/step_000020", out="out")
    assert "EARLIER ENCODER" in capsys.readouterr().err and patched.read_bytes() == before
    plbert.export(run / "checkpoints/step_000020", out="out", tts_checkpoint="tts.pth", text_model="none")
    assert patched.read_bytes() != before


def test_a_users_files_outlive_an_export(run):
    plbert.export(to="hf", out="out")
    write("out/README.md", "Mine.")
    Path("out/link").symlink_to("../data")
    plbert.export(to="hf", out="out")
    assert Path("out/README.md").read_bytes() == b"Mine." and Path("out/link").is_symlink()
    write("out/config.json", "mine: too")
    before = contents("out")
    with pytest.raises(InputError, match=r"would overwrite out/config\.json"):
        plbert.export(to="hf", out="out")
    assert contents("out") == before


def test_of_two_exports_to_one_folder_the_second_is_refused(run):
    with atomic_folder(Path("out").resolve()) as draft:
        write(draft / "first", "")
        assert "Another process is writing" in cli("export", "--out", "out", status=2).stderr
    assert list(contents("out")) == ["first"]


def test_the_working_folder_can_be_the_output(run, monkeypatch):
    source = write("a.txt", "\n".join(SENTENCES)).resolve()
    for name, job in {
        "corpus": lambda size: plain_corpus("tr", source, ".", workers=1, vocab_size=size),
        "export": lambda step: plbert.export(run / f"checkpoints/step_0000{step}", out="."),
    }.items():
        (source.parent / name).mkdir()
        monkeypatch.chdir(source.parent / name)
        job(40)
        job(20)
        assert plbert.verify(".")["ok"] and not [*Path().glob(".*"), *Path().glob("step_40*")]


@pytest.mark.parametrize("how", [("-t", "tmpfs", "none"), ("--bind", "other")])
def test_a_mount_point_can_be_the_output(run, how):
    Path("other").mkdir()
    with mounted("volume", *how):
        for _ in range(2):
            plbert.export(out="volume")
        assert plbert.verify("volume")["ok"]


def test_a_full_disk_is_named_and_leaves_nothing(run):
    with mounted("volume", "-t", "tmpfs", "-o", "size=64k", "none"):
        for to in ("styletts2", "hf"):
            assert "The disk is full" in cli("export", "--to", to, "--out", "volume/out", status=1).stderr
        assert not list(Path("volume").iterdir())


@pytest.mark.parametrize(
    "flags",
    ["--lang tr --lexicon mine.txt a.txt", "--lang tr linked.txt", "--data data/tr --ood ood.txt", "--lang tr"],
)
def test_phonemize_spares_its_inputs_and_never_empties_a_file(corpus, flags):
    write("a.txt", "Su.")
    os.link(write("mine.txt", "su s u"), "linked.txt")
    cli("phonemize", *flags.split(), "--out", "mine.txt", status=2)
    assert Path("mine.txt").read_bytes() == b"su s u"


def test_phonemize_writes_through_a_link_and_into_a_pipe():
    Path("link").symlink_to(write("target", ""))
    os.mkfifo("pipe")
    received = []
    (reader := threading.Thread(target=lambda: received.append(Path("pipe").read_bytes()), daemon=True)).start()
    for name in ("link", "pipe"):
        cli("phonemize", "--lang", "tr", "--out", name, stdin="Bugün")
    reader.join(30)
    assert received == [Path("target").read_bytes()] == ["bˈuɟyn\n".encode()] and Path("link").is_symlink()


def test_a_printed_command_can_be_pasted(corpus):
    shutil.move(corpus, "data/my text")
    assert "--run 'runs/my text'" in cli("train", "--config", "tiny", "--stop-at", 1).stdout
