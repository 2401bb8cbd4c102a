"""An export with a text model inside it. The text model is a real BERT, small and untrained."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import onnxruntime
import pytest
import torch
from tokenizers import ByteLevelBPETokenizer, SentencePieceUnigramTokenizer
from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast

import plbert
from plbert.core.errors import InputError, MismatchError
from plbert.runs.run import Run
from tests.exports.test_export import load_as_styletts2
from tests.helpers import SENTENCES, build, cli, edit_json, rows
from tests.voices import save_bert, save_recordings, save_voice


@pytest.fixture(scope="module")
def exported(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("branched")
    save_bert(project / "data/tr", folder=folder / "bert")
    save_voice(folder / "voice.pth")
    options = {"tts_checkpoint": folder / "voice.pth", "run": project / "runs/tr"}
    plbert.export(out=folder / "plain", text_model="none", **options)
    return folder, plbert.export(out=folder / "out", text_model=str(folder / "bert"), **options)


@pytest.fixture
def out(exported):
    return Path(shutil.copytree(exported[0] / "out", "out"))


def own_loader(folder):
    return runpy.run_path(f"{folder}/util.py")["load_plbert"](folder)


def ids_of(folder, *texts):
    pieces = [torch.tensor(plbert.phonemize(text, run=folder)[0].ids) for text in texts]
    mask = nn.utils.rnn.pad_sequence([*map(torch.ones_like, pieces)], batch_first=True)
    return nn.utils.rnn.pad_sequence(pieces, batch_first=True), mask


def spelled(folder, text):
    branch = own_loader(folder).text_branch
    return "".join(branch.settings["alphabet"][letter] for letter in branch.spell(*ids_of(folder, text))[0]).strip()


def test_the_voice_is_unchanged_until_a_fine_tune(exported):
    folder, result = exported
    ids, mask = ids_of(folder / "out", *SENTENCES[:2])
    plain = load_as_styletts2(folder / "plain")[0](ids, attention_mask=mask).last_hidden_state
    torch.testing.assert_close(own_loader(folder / "out")(ids, attention_mask=mask), plain, atol=1e-3, rtol=0)
    bridges = [torch.load(folder / name / "voice_plbert.pth")["net"]["bert_encoder"] for name in ("out", "plain")]
    torch.testing.assert_close(*bridges)
    assert result["text_branch"]["words_right"] > 0.8 and plbert.verify(folder / "out")["ok"]
    assert "bert" in (folder / "out/README.md").read_text("utf-8")


def test_each_word_gets_the_state_that_the_text_model_gives_its_written_sentence(exported, project):
    folder, texts = exported[0], (row.text for row in rows(project / "data/tr"))
    text = next(text for text in texts if re.fullmatch(r"[\w ]{30,}\.", text) and text[1:].islower())
    encoded = AutoTokenizer.from_pretrained(folder / "bert")(text, return_tensors="pt")
    states = AutoModel.from_pretrained(folder / "bert")(**encoded, output_hidden_states=True).hidden_states[2][0]
    owners = torch.tensor([-1 if word is None else word for word in encoded.word_ids()])
    expected = torch.stack([states[owners == word].mean(0) for word in range(owners.max() + 1)])
    found = own_loader(folder / "out").text_branch.word_states(*ids_of(folder / "out", text))[0]
    torch.testing.assert_close(found, expected, atol=0.02, rtol=0)  # the file has 16 bits


def test_an_unknown_word_gets_a_learned_spelling(out):
    assert spelled(out, "Bir kalemlik var.") == "Bir kalemlik var ."


def test_elided_and_merged_words_come_back_as_written():
    texts = [
        f"{who} {what} à Paris."
        for who in ("L'homme", "L'enfant", "La femme")
        for what in ("arrive", "n'est pas", "dort")
    ]
    build(texts, "fr", "data/fr")
    save_bert("data/fr")
    plbert.train(config="tiny", steps=1)
    plbert.export(out="out", text_model="bert")
    assert spelled("out", texts[1]).replace(" ", "") == texts[1].replace(" ", "")


def test_a_row_is_read_alike_in_any_batch_and_with_more_pieces_than_positions(out):
    branch, (ids, mask) = own_loader(out).text_branch, ids_of(out, SENTENCES[0], " ".join(SENTENCES))
    length = mask[0].sum()
    torch.testing.assert_close(
        branch(ids, mask)[0, :length], branch(ids[:1, :length], mask[:1, :length])[0], atol=1e-4, rtol=0
    )
    branch = type(branch)(branch.settings, branch.tensors | {"positions": branch.tensors["positions"][:16]})
    vectors = branch(ids, mask)[1, 1:-1]
    assert vectors.isfinite().all() and len(vectors.unique(dim=0)) > 30
    assert not branch(ids * 0, mask).any()


def test_in_a_fine_tune_the_text_model_stays_frozen_and_unsaved_while_its_projection_learns(out):
    model, (ids, mask) = nn.DataParallel(own_loader(out)).train(), ids_of(out, SENTENCES[0])
    before, optimizer = model.module.text_branch(ids, mask), torch.optim.AdamW(model.parameters(), 1e-5)
    model(ids, attention_mask=mask).sin().sum().backward()
    optimizer.step()
    assert torch.equal(model.module.text_branch(ids, mask), before) and model.module.text_projection.weight.any()
    # DataParallel copies every parameter and buffer at each step, and can't copy 16-bit integers between GPUs.
    copied = dict(model.module.text_branch.named_buffers()) | dict(model.module.text_branch.named_parameters())
    assert {name: (tensor.numel(), tensor.dtype) for name, tensor in copied.items()} == {
        "fingerprint": (32, torch.int64)
    }


def test_the_loader_needs_no_plbert_and_the_stock_one_fails_loudly(out):
    script = "import sys; sys.modules['plbert'] = None; sys.path[0] = 'out'; import util; util.load_plbert('out')"
    subprocess.run([sys.executable, "-c", script], check=True)
    with pytest.raises(KeyError, match=r"util\.py"):
        load_as_styletts2(out)


def test_a_changed_map_is_noticed(out):
    edit_json(out / "sound_map.json", lambda content: content["words"].popitem())
    with pytest.raises(MismatchError):
        plbert.load(out)


def test_onnx_has_the_branch_and_hugging_face_refuses_it(out):
    with pytest.raises(InputError, match="--to hf"):
        plbert.export(out, to="hf", out="hf")
    plbert.export(out, to="onnx", out="onnx", data=None)
    session, (ids, mask) = onnxruntime.InferenceSession("onnx/model.onnx"), ids_of(out, *SENTENCES[:3])
    found, model = session.run(None, {"input_ids": ids.numpy(), "attention_mask": mask.numpy()}), own_loader(out)
    torch.testing.assert_close(torch.from_numpy(found[-1]), model.text_branch(ids, mask), atol=1e-3, rtol=0)


def test_a_voices_own_encoder_takes_a_branch_and_a_weak_text_model_is_named(corpus):
    save_voice("voice.pth")
    build([f"бвг где{'ж' * n} зик" for n in range(40)], g2p="none", out="other")
    save_bert("other")
    options = ["export", "--run", "voice.pth", "--out", "out", "--text-model", "bert"]
    elsewhere = corpus.rename("elsewhere")
    assert "--data" in cli(*options, status=2).stderr
    assert "hardly knows this language" in cli(*options, "--data", elsewhere).stderr
    assert json.loads(Path("out/export.json").read_bytes())["text_branch"]["unknown_pieces"] > 0.5


@pytest.mark.parametrize("kind", [ByteLevelBPETokenizer, SentencePieceUnigramTokenizer])
def test_a_text_model_that_cuts_words_otherwise_is_refused(run, kind):
    """These are RoBERTa's and XLM-R's kinds of tokenizer."""
    tokenizer = kind()
    tokenizer.train_from_iterator(SENTENCES, vocab_size=300, show_progress=False)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained("other")
    with pytest.raises(InputError, match=r"cuts them by (BPE|Unigram)"):
        plbert.export(out="out", text_model="other")


def test_eval_shows_the_branch_beside_the_plain_encoder(run, exported, brief_probe):
    save_recordings("grids", 12)
    branched, plain = plbert.evaluate(run, probes=["grids"], text_model=str(exported[0] / "bert"))["runs"]
    assert plain["run"] in branched["speech"]["grids"]["differences"]
    assert branched["speech"]["grids"]["scores"] != plain["speech"]["grids"]["scores"]
    assert Run(run).probes.speech["grids with a text branch"].text_model
    assert (run / "report.html").read_text(encoding="utf-8").count("Real speech: grids") == 1
