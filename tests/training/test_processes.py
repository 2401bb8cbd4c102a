import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil
import pytest
import torch

import plbert
from plbert.core.errors import InputError
from plbert.model.weights import read_model
from plbert.runs.run import Run
from plbert.training.distributed.launch import launch
from tests.helpers import PLBERT, logged, wait_for
from tests.training.test_resume import start

FLAGS = ["--config", "tiny", "--steps", "12", "--teacher", "original", "--set", "hardware.precision=fp32"]
OPTIONS = {"config": "tiny", "steps": 12, "teacher": "original", "settings": {"hardware.precision": "fp32"}}
TORCHRUN = [sys.executable, "-m", "torch.distributed.run"]
TWO_HERE = [*TORCHRUN, "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]


@pytest.fixture
def single(corpus, original):
    original()
    plbert.train(run="single", **OPTIONS)


def assert_agrees_with_single(run="runs/tr"):
    assert logged(run, "phonemes") == logged("single", "phonemes")
    for key in ("phoneme_loss", "word_loss", "voice_loss", "gradient_norm"):
        assert logged(run, key) == pytest.approx(logged("single", key), rel=1e-3)
    ours, theirs = (read_model(Run(name).newest()).state_dict() for name in (run, "single"))
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_a_run_goes_from_one_process_to_two_and_back(single, strategy):
    plbert.train(stop_at=3, **OPTIONS)
    settings = {"hardware.strategy": strategy, "hardware.micro_batch": 512}
    assert plbert.train(stop_at=9, devices=2, settings=settings)["resumed_from"] == 3
    assert plbert.train()["resumed_from"] == 9
    assert_agrees_with_single()


@pytest.mark.slow
def test_more_processes_than_rows(single):
    plbert.train(devices=3, **OPTIONS)
    assert_agrees_with_single()


@pytest.mark.slow
def test_under_torchrun(single):
    command = [*TWO_HERE, "-m", "plbert", "train", *FLAGS, "--set", "hardware.strategy=fsdp", "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert json.loads(done.stdout)["step"] == 12
    assert "2 × cpu" in done.stderr
    assert_agrees_with_single()


@pytest.mark.slow
def test_under_accelerate_launch(single):
    command = [sys.executable, "-m", "accelerate.commands.launch", "--cpu", "-m", "plbert", "train", *FLAGS]
    subprocess.run(command, check=True)
    assert_agrees_with_single()


def test_a_refusal_comes_through_from_the_processes():
    with pytest.raises(InputError, match="nowhere"):
        launch(partial(plbert.verify, "nowhere"), 2)


@pytest.mark.slow
def test_when_one_process_dies_the_others_end_with_an_error(corpus):
    with start("--steps", "100000", "--devices", "2") as process:
        ranks = psutil.Process(process.pid).children()
        ranks[1].kill()
        assert process.wait(60) == 1
        assert "Process 1 was killed by signal 9" in json.load(process.stdout)["error"]
    assert not any(rank.is_running() for rank in ranks)


@pytest.fixture
def hosts():
    """Two network namespaces joined by a cable."""
    names = [f"plbert{os.getpid()}{side}" for side in "ab"]
    with ExitStack() as stack:
        for name in names:
            if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name], capture_output=True).returncode:
                pytest.skip("can't make network namespaces")
            stack.callback(subprocess.run, ["ip", "netns", "delete", name])
        lines = [f"link add cable netns {names[0]} type veth peer name cable netns {names[1]}"]
        for number, name in enumerate(names, start=1):
            lines += [
                f"-n {name} {rest}"
                for rest in (f"addr add 10.99.0.{number}/24 dev cable", "link set cable up", "link set lo up")
            ]
        for line in lines:
            subprocess.run(["ip", *line.split()], check=True)
        yield names


@pytest.mark.slow
def test_two_hosts_without_a_shared_folder(single, hosts):
    plbert.train(stop_at=4, **OPTIONS)
    shutil.copytree("data", "second/data")

    def on_both(*flags):
        group = ["--nnodes=2", "--master-addr=10.99.0.1", "--master-port=29511"]
        return [
            subprocess.Popen(
                ["ip", "netns", "exec", host, *TORCHRUN, *group, f"--node-rank={rank}", *PLBERT[1:], "train", *flags],
                cwd=[".", "second"][rank],
                env=os.environ | {"GLOO_SOCKET_IFNAME": "cable"},
            )
            for rank, host in enumerate(hosts)
        ]

    assert [process.wait(180) for process in on_both()] == [0, 0]
    assert_agrees_with_single()
    assert not Path("second/runs").exists()

    first, second = on_both("--steps", "100000")
    wait_for(lambda: len(logged()) > 14)
    for process in psutil.Process(second.pid).children():
        process.kill()
    assert first.wait(90) != 0 and second.wait(90) != 0


@pytest.fixture(scope="module")
def troubled(project, tmp_path_factory):
    """The run that troubled_run.py makes in two processes, and what each process printed."""
    folder, script = tmp_path_factory.mktemp("troubled"), Path(__file__).with_name("troubled_run.py")
    shutil.copytree(project / "unused", folder / "data/tr")
    accelerate_config = {"ACCELERATE_USE_FSDP": "true", "ACCELERATE_DYNAMO_BACKEND": "INDUCTOR"}
    printed = subprocess.check_output([*TWO_HERE, script], cwd=folder, env=os.environ | accelerate_config)
    return folder / "runs/tr", [json.loads(line) for line in printed.splitlines()]


@pytest.mark.slow
def test_a_long_check_of_the_corpus_and_a_saved_accelerate_config_do_no_harm(troubled):
    assert [result["step"] for result in troubled[1]] == [8, 8]


@pytest.mark.slow
def test_a_bad_gradient_in_one_process_skips_the_step_in_both(troubled):
    run, results = troubled
    assert [result["skipped_steps"] for result in results] == [1, 1]
    assert logged(run, "gradient_norm").count(None) == 1


@pytest.mark.slow
def test_only_the_first_process_keeps_the_checkpoints_clock(troubled):
    assert Run(troubled[0]).steps() == [8]


def test_a_result_of_any_size_comes_back():
    assert launch(partial(bytes, 1 << 20), 2) == bytes(1 << 20)
