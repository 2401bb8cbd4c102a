"""Writes this version's formats into a folder of their own: python -m tests.release.make"""

import json
import os
import shutil
from pathlib import Path

import plbert
from tests.helpers import SENTENCES, edit_json, write
from tests.training.test_languages import TEXTS
from tests.training.test_targets import save_bert

SHAPE = {"model": {"hidden": 8, "heads": 2, "ffn": 8, "layers": 3, "embedding": 8}, "hardware.precision": "fp32"}
STEPS, STOP = 6, 3


def main():
    folder = Path(__file__).with_name(plbert.__version__)
    folder.mkdir()
    os.chdir(folder)
    write("tr.txt", "\n".join(SENTENCES))
    write("hi.txt", "\n".join(TEXTS["hi"][:6]))
    plbert.build_map("tr", "tr.txt", workers=1)
    save_bert("data/tr")
    for lang in ("tr", "hi"):
        plbert.build_map(lang, f"{lang}.txt", f"pieces/{lang}", workers=1, tokenizer="bert")
    runs = {
        "plain": {"data": "data/tr", "settings": SHAPE},
        "mixed": {"data": ["pieces/tr", "pieces/hi"], "teacher": "bert", "settings": SHAPE | {"teacher.dimensions": 4}},
    }
    expected = {}
    for name, options in runs.items():
        stopped = plbert.train(run=f"runs/{name}", config="tiny", steps=STEPS, stop_at=STOP, **options)
        whole = plbert.train(run=f"whole/{name}", config="tiny", steps=STEPS, **options)
        expected[name] = {"stopped": stopped["eval"]["word_loss"], "finished": whole["eval"]["word_loss"]}
    for to in ("styletts2", "hf"):
        plbert.export("runs/plain", to=to, out=f"exports/{to}")
    plbert.import_original("exports/styletts2", "exports/imported")
    encoded = plbert.load("runs/plain").encode(SENTENCES[0])
    expected["encoded"] = {"phonemes": encoded.phonemes, "states": encoded.hidden_states[:3].tolist()}
    write("expected.json", json.dumps(expected))

    # What remains must not name this machine's folders.
    for record in Path().glob("runs/*/run.json"):
        edit_json(record, lambda content: [corpus["places"].pop() for corpus in content["corpora"]])
    for pattern in ("*.txt", "bert", "whole", "*/*/used_by.json", "*/*/report.html", "**/.lock", "**/lock"):
        for path in list(Path().glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    main()
