"""The four commands of the README, on a bundled, model-written Turkish dump."""

from pathlib import Path
from typing import Any

from plbert.api.build_map import build_map
from plbert.api.export import export
from plbert.api.say import say
from plbert.api.train import train
from plbert.build import summary
from plbert.core import console

SAMPLE = Path(__file__).with_name("trwiki-model-written.xml")
# The sample has these words, but not this sentence.
_SENTENCE = "Bu büyük şehirde her yıl çok sayıda insan deniz ve dağ için gelir."


def run_demo(out: Path, steps: int | None = None) -> dict[str, Any]:
    data, run, voice = out / "data", out / "run", out / "voice"
    console.tell("1/4  plbert build-map")
    built = build_map("tr", SAMPLE, data)
    console.tell(f"{summary.describe(built)}\n\n2/4  plbert train")
    trained = train(data, run, "small", steps=steps, devices=1)
    if trained["interrupted"]:
        raise KeyboardInterrupt
    console.tell("\n3/4  plbert export")
    exported = export(run, out=voice)
    console.tell("\n4/4  plbert say")
    spoken = say(_SENTENCE, voice, out / "speech.wav")
    return {"build": built, "train": trained, "export": exported, "say": spoken, "text": _SENTENCE}
