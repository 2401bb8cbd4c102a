import pytest

from plbert.config import PRESETS, Config, Shape, parse_assignments, preset, validated
from plbert.core.errors import InputError
from plbert.training.settings import resolve_config
from tests.helpers import write


def test_presets_have_the_promised_shapes():
    tiny, small, base = (validated(Config, preset(name), name) for name in PRESETS)
    assert tiny.steps == 40
    assert small.model == Shape(hidden=256, heads=4, ffn=768, layers=6)
    assert base.model == Shape(hidden=768, heads=12, ffn=2048, layers=12)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("checkpoint.evry=5", "Did you mean 'checkpoint.every'"),
        ("chekpoint.every=5", "Did you mean 'checkpoint'"),
        ("lr=0.1", "Did you mean 'optimizer.lr'"),
        ("model.vocab_size=154", "come from the corpus"),
        ("steps=0", "steps can't be 0"),
        ("model.heads=7", "multiple of heads"),
        ("steps", "key=value"),
        ("preset=3", "3 is neither"),
        ("optimizer.lr=yes", "truth values"),
    ],
)
def test_a_wrong_setting_is_named(assignment, message):
    with pytest.raises(InputError, match=message):
        resolve_config("tiny", parse_assignments([assignment]), None, "small", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_flags_go_over_the_file_and_the_file_over_its_preset(encoding):
    write("mine.yaml", "preset: tiny\r\nsteps: 7\r\nseed: 3\r\noptimizer:\r\n  lr: 1e-4\r\n", encoding)
    config = resolve_config("mine.yaml", {"seed": 4}, None, "small", None)
    assert (config.model.hidden, config.steps, config.seed, config.optimizer.lr) == (64, 7, 4, 1e-4)


def test_naming_a_runs_own_preset_again_keeps_its_settings():
    own = resolve_config("tiny", {"steps": 99}, None, "small", None).model_dump()
    assert resolve_config("tiny", {}, own, "small", None).steps == 99


def test_the_original_config_is_translated_and_each_key_accounted_for(capsys):
    write(
        "config.yml",
        "log_dir: Checkpoint\nbatch_size: 8\nnum_steps: 500\nsave_interval: 50\n"
        "dataset_params: {word_mask_prob: 0.2, phoneme_mask_prob: 0.1, replace_prob: 0.2, tokenizer: x}\n"
        "model_params: {vocab_size: 154, hidden_size: 96, num_attention_heads: 3, dropout: 0.1}\n",
    )
    config = resolve_config("config.yml", {}, None, "small", None)
    assert (config.steps, config.checkpoint.every, config.batch.phonemes) == (500, 50, 4096)
    assert (config.model.hidden, config.model.heads) == (96, 3)
    assert (config.masking.word_rate, config.masking.random_share, config.masking.keep_share) == (0.2, 0.1, 0.1)
    said = capsys.readouterr().err
    assert "mapped   num_steps to steps = 500" in said
    assert all(f"ignored  {key}" in said for key in ("log_dir", "model_params.vocab_size", "dataset_params.tokenizer"))
