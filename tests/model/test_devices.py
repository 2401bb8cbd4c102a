import os
import subprocess
import sys

import pytest
import torch

CONVOLVE_AT_MANY_LENGTHS = """
import sys, psutil, torch
from plbert.model.devices import keep_no_cpu_kernels

if sys.argv[1] == "without":
    keep_no_cpu_kernels()
torch.set_num_threads(1)
layer = torch.nn.Conv1d(64, 64, 7).requires_grad_(False)
layer(torch.zeros(1, 64, 1000))
before = psutil.Process().memory_info().rss
for length in range(1000, 600, -1):
    layer(torch.zeros(1, 64, length))
print(psutil.Process().memory_info().rss - before)
"""


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="only oneDNN keeps kernels")
def test_memory_does_not_grow_with_each_new_length_of_input():
    environment = {name: value for name, value in os.environ.items() if not name.endswith("CACHE_CAPACITY")}

    def growth(kernels):
        command = [sys.executable, "-c", CONVOLVE_AT_MANY_LENGTHS, kernels]
        return int(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)

    assert growth("without") < growth("with") / 4
