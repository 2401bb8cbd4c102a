"""Writes this version's formats into a folder of their own: python -m tests.release.make"""

import json
import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import torch

import plbert
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from tests.helpers import SENTENCES, edit_json, write
from tests.recordings import record_clips
from tests.training.test_languages import TEXTS
from tests.voices import save_bert, save_kokoro, save_recordings

SHAPE = {"model": {"hidden": 8, "heads": 2, "ffn": 8, "layers": 3, "embedding": 8}, "hardware.precision": "fp32"}
STEPS, STOP = 6, 3
MORE = {
    "en": [
        "**Mail** sam@example.org, or call 555-0182.",
        "SHOW US A $9 TOLL.",
        "[Nara](/nˈɑɹə/) won 4-2.",
        "They record a record, and <emphasis>close</emphasis> the door in <10 ms.",
    ],
    "es": ["Tiene 1 libro de 500 páginas."],
    "ko": ["국물 3개."],
    "de": ["Drei neue Häuser.", "Noch 1 Minute, ggf. 2."],
    "ru": ["Он уже нашел ее з+амок."],
    "tr": ["Sayımız 12. Sonra www.example.org'a 1/2'sini yazdık."],
}


def save_pipelines(file):
    """For the texts of the first release, and some that later ones read differently."""
    saved = {}
    for language, first in json.loads(file.with_name("pipelines-0.1.0.json").read_bytes()).items():
        spec = TextSpec.create(first["pipeline"]["language"], first["pipeline"]["g2p"])
        spec.save(Path())
        saved[language] = {
            "pipeline": json.loads(Path("pipeline.json").read_bytes()),
            "phonemes": {
                text: Pipeline(spec).line(text).phonemes for text in (*first["phonemes"], *MORE.get(language, ()))
            },
        }
    write(file, json.dumps(saved, ensure_ascii=False))


def word_vectors(folder, phonemes):
    """A few numbers of the text branch's output."""
    encoder = plbert.load(folder)
    ids = encoder.encode_phonemes(phonemes).ids[None]
    return encoder.model.text_branch(ids, torch.ones_like(ids))[0, ::8, :4]


def speech_of(folder):
    """The length and the loudness of a sentence."""
    voice = plbert.load_voice(folder)
    samples, _ = voice.session(
        plbert.phonemize(SENTENCES[0], run=folder)[0].ids, next(iter(voice.folder.styles.values()))
    )
    return [len(samples), float(samples.std())]


@patch("plbert.adapting.plan.DEFAULT_STEPS", {"prosody": 12, "sounds": 8})
@patch("plbert.adapting.preparing.LISTENED_LETTERS", 80)
@patch("plbert.adapting.listeners.AlignerListener.margin", 9)
@patch("plbert.adapting.judging._TOLERANCE", 2)  # an untrained voice fits no text, whatever it learns
def save_adapted_voice(out):
    Path("clips").mkdir()
    record_clips(Path("clips"))
    plbert.adapt(
        "clips", save_kokoro("stock/kokoro.pth", hidden=64), out, data="kokoro/tr", text_model="bert", whisper="none"
    )


def main():
    folder = Path(__file__).with_name(plbert.__version__)
    folder.mkdir()
    os.chdir(folder)
    os.environ["PLBERT_CACHE"] = tempfile.mkdtemp()
    save_pipelines(folder.with_name(f"pipelines-{plbert.__version__}.json"))
    write("tr.txt", "\n".join(SENTENCES))
    write("hi.txt", "\n".join(TEXTS["hi"][:6]))
    plbert.build_map("tr", "tr.txt", workers=1, voice="none", g2p="espeak")
    save_bert("data/tr")
    for lang in ("tr", "hi"):
        plbert.build_map(lang, f"{lang}.txt", f"pieces/{lang}", workers=1, tokenizer="bert", voice="none", g2p="espeak")
    plbert.build_map("tr", "tr.txt", "kokoro/tr", workers=1, voice="kokoro")
    runs = {
        "plain": {"data": "data/tr", "settings": SHAPE},
        "mixed": {"data": ["pieces/tr", "pieces/hi"], "settings": SHAPE},
        "voiced": {"data": "data/tr", "settings": SHAPE | {"voice": {"model": "runs/plain", "dimensions": 4}}},
        "repeating": {"data": "kokoro/tr", "teacher": "none", "settings": SHAPE | {"batch.repeat_after": 2}},
    }
    expected = {}
    for name, options in runs.items():
        stopped = plbert.train(run=f"runs/{name}", config="tiny", steps=STEPS, stop_at=STOP, **options)
        whole = plbert.train(run=f"whole/{name}", config="tiny", steps=STEPS, **options)
        expected[name] = {"stopped": stopped["eval"]["word_loss"], "finished": whole["eval"]["word_loss"]}
    save_recordings("alignments", 12)
    plbert.evaluate("runs/voiced", probes=["alignments"])
    for to in ("styletts2", "hf"):
        plbert.export("runs/plain", to=to, out=f"exports/{to}")
    plbert.import_original("exports/styletts2", "exports/imported")
    encoded = plbert.load("runs/plain").encode(SENTENCES[0])
    expected["encoded"] = {"phonemes": encoded.phonemes, "states": encoded.hidden_states[:3].tolist()}
    plbert.export("runs/plain", out="exports/branched", text_model="bert")
    expected["word_vectors"] = word_vectors("exports/branched", encoded.phonemes).tolist()
    save_adapted_voice("exports/adapted")
    expected["speech"] = speech_of("exports/adapted")
    plbert.export("exports/adapted", to="kokoro-onnx", out="shipped")
    expected["shipped"] = plbert.phonemize(SENTENCES[0], run="shipped")[0].ids
    write("expected.json", json.dumps(expected))

    # What remains must not name this machine's folders.
    for record in Path().glob("runs/*/run.json"):
        edit_json(record, lambda content: [corpus["places"].pop() for corpus in content["corpora"]])
    scratch = ("*.txt", "pipeline.json", "alignments", "bert", "whole", "clips", "stock", "exports/*.report.html")
    for pattern in (*scratch, "*/*/used_by.json", "runs/*/report.html", "**/.lock", "**/lock"):
        for path in list(Path().glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    main()
