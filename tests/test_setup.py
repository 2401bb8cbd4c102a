"""A GPU that is there must be used, or be named. `nvidia-smi` is a stand-in."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from tests.helpers import ROOT, cli, cli_json, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the builds of torch differ only on Linux")


def with_cards(*lines):
    write("bin/nvidia-smi", "#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines)).chmod(0o755)
    return {"PATH": f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}", "ACCELERATE_USE_CPU": "0"}


@pytest.mark.parametrize(
    ("cards", "build"),
    [
        ([], "2.13.0 cpu"),
        (["NVIDIA-SMI has failed because it couldnt communicate with the driver"], "2.13.0 cpu"),
        (["580.65.06, 8.9"], "2.13.0 pypi"),
        (["580.65.06, 8.9", "580.65.06, 6.1"], "2.13.0 cu126"),
        (["550.54.15, 7.5"], "2.13.0 cu126"),
        (["570.86.10, 12.0"], "2.11.0 cu128"),
        (["515.43.04, 8.6"], "2.13.0 none"),
    ],
)
def test_the_build_of_torch_suits_the_driver_and_the_card(cards, build):
    command = ["bash", ROOT / "tools/setup.sh", "--torch-build"]
    assert subprocess.check_output(command, env=os.environ | with_cards(*cards), encoding="utf-8").strip() == build


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that can't use a GPU")
@pytest.mark.slow
def test_a_gpu_that_cant_be_used_is_named(corpus):
    env = with_cards("Tesla T4, 550.54.15")
    said = cli("train", "--config", "tiny", "--steps", 1, env=env).stderr
    assert "TRAINING ON THE CPU, NOT THE GPU: there is a Tesla T4" in said
    (device,) = (check for check in cli_json("doctor", env=env, status=1)["checks"] if check["name"] == "device")
    assert device["status"] == "missing" and "make setup" in device["detail"]
