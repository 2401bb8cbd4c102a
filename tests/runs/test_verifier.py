import pyarrow as pa
import pytest

import plbert
from plbert.core.errors import MismatchError
from plbert.core.files import checksum
from plbert.corpus import integrity
from plbert.corpus.store import ROW_SCHEMA, Corpus, read_batches
from tests.helpers import build, contents, edit_json, write


def swap(entries, first):
    entries[first], entries[first + 1] = entries[first + 1], entries[first]


def assert_refused(run, message, **options):
    before = contents(run)
    with pytest.raises(MismatchError, match=message) as caught:
        plbert.train(run=run, steps=50, **options)
    assert "--init-from" in caught.value.advice and "--run" in caught.value.advice
    assert contents(run) == before


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("symbols", lambda c: c.update(symbols=c["symbols"][:154]), "154 symbols, checkpoint has 178; first at id 154"),
        ("symbols", lambda c: swap(c["symbols"], 69), "in another order; first at id 69: 'ɐ' and 'ɑ'"),
        ("symbols", lambda c: c.update(mask="Q"), "mask symbol is 'Q'"),
        ("token_map", lambda c: swap(c["words"], 5), "token map differs.*first at class 5"),
        ("token_map", lambda c: c["words"].append("yeni"), "token map differs"),
        ("manifest", lambda c: c["g2p"].update(version="9.9"), "G2P is espeak version 9.9, checkpoint has"),
        ("manifest", lambda c: c.update(language="az"), "voice is 'az', checkpoint has 'tr'"),
    ],
)
def test_a_changed_corpus_is_refused_and_the_difference_shown(run, corpus, file, change, message):
    edit_json(corpus / f"{file}.json", change)
    assert_refused(run, message)
    assert not plbert.verify()["ok"]


def test_another_corpus_is_refused(run):
    build()
    assert_refused(run, "is another corpus", data="built")
    with pytest.raises(MismatchError, match="token map differs"):
        plbert.evaluate(run, "built")


@pytest.mark.parametrize(
    "setting", [{"model.layers": 3}, {"seed": 1}, {"batch.phonemes": 2048}, {"masking.word_rate": 0.2}]
)
def test_another_shape_or_order_of_data_is_refused(run, setting):
    ((key, value),) = setting.items()
    assert_refused(run, f"{key} is {value}, checkpoint has", settings=setting)


def test_verify_sees_an_edited_config(run):
    write(run / "config.yaml", (run / "config.yaml").read_text("utf-8").replace("hidden: 64", "hidden: 32"))
    assert plbert.verify()["problems"] == ["The model's shape differs: model.hidden is 32, checkpoint has 64."]


def test_harmless_changes_pass(run, corpus):
    for path in [*corpus.glob("*.json"), *run.glob("checkpoints/*/*.json")]:
        edit_json(path, lambda content: None)
    assert plbert.verify() | {"summary": ""} == {"ok": True, "problems": [], "advice": "", "summary": ""}
    harmless = {"log.every": 3, "checkpoint.every": 7, "validation.every": 9, "hardware.micro_batch": 512}
    assert plbert.train(steps=41, settings=harmless)["resumed_from"] == 40


def test_a_damaged_corpus_stops_a_new_run_before_its_first_step(corpus):
    file = corpus / "train/data-00000.arrow"
    write(file, file.read_bytes().replace(b"deniz", b"beniz", 1))
    with pytest.raises(MismatchError, match="doesn't match its checksum"):
        plbert.train(config="tiny")
    assert not (corpus.parent.parent / "runs").exists()


@pytest.mark.parametrize(("column", "message"), [("ids", "symbol id 9999"), ("classes", "word class 9999")])
def test_an_id_out_of_range_is_found_even_if_the_checksums_fit(corpus, column, message):
    file = corpus / "train/data-00000.arrow"
    table = read_batches(file)[0].to_pydict()
    table[column][3][0] = 9999
    with pa.ipc.new_stream(str(file), ROW_SCHEMA) as writer:
        writer.write(pa.table(table, ROW_SCHEMA))
    record = {"bytes": file.stat().st_size, "sha256": checksum(file)}
    edit_json(corpus / "manifest.json", lambda manifest: manifest["files"].update({"train/data-00000.arrow": record}))
    with pytest.raises(MismatchError, match=message):
        plbert.train(config="tiny")


def test_a_large_corpus_is_read_again_only_where_it_changed(corpus, monkeypatch):
    read = []
    monkeypatch.setattr(integrity, "_ALWAYS_READ_BYTES", 0)
    monkeypatch.setattr(integrity, "checksum", lambda path: read.append(path) or checksum(path))
    assert integrity.corpus_problems(Corpus(corpus)) == integrity.corpus_problems(Corpus(corpus)) == []
    assert len(read) == 2
    write(read[0], read[0].read_bytes()[::-1])
    assert len(integrity.corpus_problems(Corpus(corpus))) == 1
