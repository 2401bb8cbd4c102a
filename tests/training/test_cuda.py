"""What only a GPU can show. Nothing here needs espeak-ng or `datasets`."""

import pytest

from tests.helpers import build, cli_json, logged, many_sentences


@pytest.mark.cuda
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_cuda_learns_and_resumes(precision):
    build([text.lower() for text in many_sentences(600)], out="data/letters", g2p="none")

    def train(*flags):
        settings = ["--config", "tiny", "--steps", "300", "--devices", "1", "--set", f"hardware.precision={precision}"]
        return cli_json("train", *settings, *flags, env={"ACCELERATE_USE_CPU": "0"})

    whole = train("--run", "whole")
    train("--stop-at", "150")
    resumed = train()
    assert resumed["resumed_from"] == 150 and resumed["skipped_steps"] < 10
    assert resumed["eval"]["word_accuracy"] > resumed["eval"]["baselines"]["word_accuracy"] + 0.1
    assert logged("runs/letters", "word_loss")[150:160] == pytest.approx(
        logged("whole", "word_loss")[150:160], rel=0.05
    )
    assert resumed["eval"]["word_loss"] == pytest.approx(whole["eval"]["word_loss"], rel=0.1)
