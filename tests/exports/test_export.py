import json
import runpy
from pathlib import Path

import onnxruntime
import pytest
import torch
import yaml
from torch import nn
from transformers import AlbertConfig, AlbertModel, AutoModel, AutoTokenizer

import plbert
from plbert.core.errors import InputError, PlbertError
from plbert.exports import styletts2
from tests.build.test_build import G2P
from tests.helpers import build, contents, write
from tests.originals import Hostile

TEXT = "Deniz bugün 15. kez kabardı."


def load_as_styletts2(folder):
    """Its loader's contract: highest step, seven characters cut, position ids deleted, no strictness."""
    model = AlbertModel(AlbertConfig(**yaml.safe_load(Path(folder, "config.yml").read_bytes())["model_params"]))
    step = max(int(path.name.split("_")[-1].split(".")[0]) for path in Path(folder).glob("step_*"))
    cut = {key[7:]: tensor for key, tensor in torch.load(f"{folder}/step_{step}.t7")["net"].items()}
    kept = {key[8:]: tensor for key, tensor in cut.items() if key.startswith("encoder.")}
    del kept["embeddings.position_ids"]
    return model, model.load_state_dict(kept, strict=False)


def assert_same_states(model, run):
    ours = plbert.load(run).encode(TEXT)
    theirs = model(ours.ids[None], attention_mask=torch.ones(1, len(ours.ids)).int()).last_hidden_state[0]
    torch.testing.assert_close(theirs, ours.hidden_states, atol=1e-4, rtol=0)


def tts_checkpoint(name, like, hidden=64):
    parts = {"bert": AlbertModel(like), "bert_encoder": nn.Linear(hidden, 8), "decoder": nn.Linear(3, 3)}
    torch.save({"net": {key: nn.DataParallel(part).state_dict() for key, part in parts.items()}, "epoch": 20}, name)


def test_every_tensor_arrives_in_styletts2(run):
    result = plbert.export(out="out")
    model, report = load_as_styletts2("out")
    assert report.missing_keys == report.unexpected_keys == []
    assert_same_states(model, run)
    assert {"symbols.json", "token_map.json", "export.json"} <= set(contents("out"))
    said = "\n".join(result["instructions"])
    assert f'PLBERT_dir: "{Path("out").resolve()}"' in said and "--tts-checkpoint" in said
    assert plbert.verify("out")["ok"]


def test_an_export_that_doesnt_load_back_is_discarded(run, monkeypatch):
    weights = styletts2.encoder_tensors
    monkeypatch.setattr(styletts2, "encoder_tensors", lambda e: {k: v.flip(0) for k, v in weights(e).items()})
    with pytest.raises(PlbertError, match="hidden states are off"):
        plbert.export(out="out")
    assert not Path("out").exists()


def test_exporting_again_leaves_no_higher_step_and_keeps_the_users_files(run):
    plbert.export(out="out")
    write("out/util.py", "mine")
    plbert.export(run / "checkpoints/step_000020", out="out")
    assert [path.name for path in Path("out").glob("step_*")] == ["step_20.t7"]
    assert Path("out/util.py").read_bytes() == b"mine"
    write("out/step_1000000.t7", "theirs")
    with pytest.raises(InputError, match=r"step_1000000\.t7 is not from plbert"):
        plbert.export(out="out")


def test_the_stock_folder_is_never_overwritten(run, original):
    original()
    before = contents("original")
    with pytest.raises(InputError, match="not an export"):
        plbert.export(out="original")
    assert contents("original") == before


def test_a_patched_tts_checkpoint_doesnt_bring_the_old_encoder_back(run):
    plbert.export(out="out")
    model, _ = load_as_styletts2("out")
    tts_checkpoint("tts.pth", model.config)
    before = Path("tts.pth").read_bytes()
    result = plbert.export(out="out", tts_checkpoint="tts.pth", text_model="none")
    old, new = torch.load("tts.pth"), torch.load(result["tts_checkpoint"])
    nn.DataParallel(model).load_state_dict(old["net"]["bert"], strict=False)
    with pytest.raises(AssertionError):
        assert_same_states(model, run)
    nn.DataParallel(model).load_state_dict(new["net"]["bert"], strict=False)
    assert_same_states(model, run)
    torch.testing.assert_close(new | {"net": new["net"]["decoder"]}, old | {"net": old["net"]["decoder"]})
    assert Path("tts.pth").read_bytes() == before
    assert f'pretrained_model: "{Path(result["tts_checkpoint"]).resolve()}"' in "".join(result["instructions"])

    tts_checkpoint("wide.pth", model.config, hidden=96)
    torch.save({"net": Hostile()}, "hostile.pth")
    for name, message in (
        ("wide.pth", "hidden size 96, and this one has 64"),
        ("hostile.pth", "Nothing in it was run"),
    ):
        with pytest.raises(InputError, match=message):
            plbert.export(out="other", tts_checkpoint=name, text_model="none")
    assert not Path("other").exists() and not Path("ran").exists()


@pytest.mark.parametrize("long_phones", [False, True])
def test_another_table_comes_ready_to_use(long_phones):
    write("my_g2p.py", G2P)
    table = write("t.json", json.dumps(["_", " ", ".", *(f"{chr(c)}1" for c in range(65, 91))]))
    options = {"g2p": "my_g2p:phones", "symbols": table} if long_phones else {"symbols": "extend"}
    build(["Un bon vin blanc.", "Le chant des enfants.", "Nous mangeons du pain."], "fr", **options)
    plbert.train("built", "run", "tiny", steps=1)
    said = "\n".join(plbert.export("run", out="out")["instructions"])
    assert f"n_token: {29 if long_phones else 179}" in said and "meldataset.py" in said and "aligner" in said
    if long_phones:
        with pytest.raises(InputError, match="If you trust it"):
            plbert.load("out").encode("Bon.")
    encoded = plbert.load("out", g2p=options.get("g2p")).encode("Un bon pain.")
    assert runpy.run_path("out/styletts2_symbols.py")["TextCleaner"]()(encoded.phonemes) == encoded.ids[1:-1].tolist()
    plbert.export("run", to="hf", out="hf")
    assert AutoTokenizer.from_pretrained("hf")(encoded.phonemes).input_ids == encoded.ids.tolist()


def test_hugging_face(run):
    plbert.export(to="hf", out="out")
    assert_same_states(AutoModel.from_pretrained("out"), run)
    encoded = plbert.load("out").encode(TEXT)
    assert encoded.words[2]["text"] == "on"
    batch = AutoTokenizer.from_pretrained("out")([encoded.phonemes, "ab'"], padding=True)
    assert batch.input_ids[0] == encoded.ids.tolist()
    assert (batch.input_ids[1][:6], batch.attention_mask[1][:6]) == ([0, 43, 44, 176, 0, 0], [1, 1, 1, 1, 1, 0])
    with pytest.raises(Exception, match="give it phonemes, not text"):
        AutoTokenizer.from_pretrained("out")("Bugün")
    card = Path("out/README.md").read_text("utf-8")
    expected = (
        "language: tr",
        "espeak-ng 1.",
        "words of `tr`",
        f"{plbert.evaluate()['word_loss']:.3f}",
    )
    assert all(part in card for part in expected) and "trwiki" not in card


def test_onnx_takes_any_batch_and_length(run):
    plbert.export(to="onnx", out="out")
    session, encoder = onnxruntime.InferenceSession("out/model.onnx"), plbert.load("out").model
    for shape in ((1, 1), (5, 33), (2, 512)):
        ids, mask = torch.randint(178, shape), torch.ones(shape, dtype=torch.int64)
        (states,) = session.run(None, {"input_ids": ids.numpy(), "attention_mask": mask.numpy()})
        torch.testing.assert_close(torch.from_numpy(states), encoder(ids, mask), atol=1e-4, rtol=0)


def test_too_long_a_text_is_refused(run):
    with pytest.raises(InputError, match="encoder takes 510"):
        plbert.load(run).encode(TEXT * 30)
