import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from plbert.core.hub import licence_of
from tests.helpers import PLAIN, SENTENCES, build, cli, cli_json
from tests.hub import hub, use_hub


def test_a_models_licence_is_read_from_its_card_and_is_not_waited_for_offline(monkeypatch):
    with hub("someone/bert", {"README.md": b"---\nlicense: mit\n---\n"}) as address:
        use_hub(monkeypatch, address, Path("hub").resolve())
        assert licence_of("someone/bert") == "mit"
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("it waits to try again"))
    assert [licence_of("someone/bert"), licence_of("someone/other")] == ["mit", None]


def test_a_hub_data_set_gives_the_same_corpus_as_its_text():
    pq.write_table(pa.table({"title": list("abcdef"), "text": SENTENCES}), "a.parquet")
    files = [{"split": "train", "path": "20231101.tr/train-*"}]
    card = {"license": ["cc-by-sa-3.0"], "configs": [{"config_name": "20231101.tr", "data_files": files}]}
    served = {
        "README.md": f"---\n{yaml.safe_dump(card)}---\n".encode(),
        "20231101.tr/train-00000-of-00001.parquet": Path("a.parquet").read_bytes(),
    }
    with hub("example/wikipedia", served, card) as url:
        source = "hf:example/wikipedia:20231101.tr"
        summary = cli_json("build-map", *PLAIN, "--lang", "tr", "--source", source, env={"HF_ENDPOINT": url})
    assert summary["fingerprint"] == build()["fingerprint"]
    assert json.loads(Path("data/tr/manifest.json").read_bytes())["sources"][0]["licence"] == "cc-by-sa-3.0"


def test_an_unreachable_hub_is_a_clear_error():
    assert (
        "Offline, give a local file" in cli("build-map", *PLAIN, "--lang", "tr", "--source", "hf:a/b", status=2).stderr
    )
