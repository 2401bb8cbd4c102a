"""A whole voice for the programs that run Kokoro without torch: kokoro-onnx and sherpa-onnx."""

import json
import zipfile
from abc import abstractmethod
from pathlib import Path

import numpy as np
import torch

from plbert.config import MAX_SYMBOLS
from plbert.core.files import write_text
from plbert.exports.kokoro import Kokoro, vocabulary_of
from plbert.exports.model_card import as_code
from plbert.exports.target import ExportJob, Target
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import KOKORO_ONNX, SHERPA_ONNX
from plbert.voice.network.generator import SAMPLE_RATE
from plbert.voice.styles import STYLE_SIZE, choose_style
from plbert.voice.voice import Voice

GRAPH = "model.onnx"
_SPARE_SENTENCE = "ðə lˈɪTᵊl bˈOt sˈAld ɔn, ænd nˈObˌɑdi sˈɔ ɪt əɡˈɛn."  # for a voice whose corpus is not at hand
_LONG_SENTENCE = 200  # symbols
_USAGE = """
## Use it with {name}

Save this as `speak.py` in this folder, and run `python speak.py "Your text."`. It needs `{package}`, `soundfile` and
plbert. **Always pass plbert's phonemes, never text:** the voice has learned them, and no other G2P gives the same.
Where plbert can't be installed, make them beforehand with `plbert phonemize --run THIS_FOLDER`.

```python
import sys
from pathlib import Path

import numpy as np
import soundfile
{imports}

import plbert

folder = Path(__file__).parent
sentences = [piece.phonemes for piece in plbert.phonemize(sys.argv[1]{lang}, run=folder, for_speech=True)]
{speak}
soundfile.write("speech.wav", np.asarray(samples), {rate})
```

Its styles, in order: {styles}.
"""


class Runtime(Target):
    takes_tts_checkpoint = is_for_a_runtime = has_model_card = True
    package: str
    imports: str
    speak: str  # lines that turn `sentences` into `samples`

    def __init__(self, job: ExportJob) -> None:
        from plbert.exports.voice_graph import WholeVoice

        super().__init__(job)
        assert job.handoff
        voice = job.handoff.voice
        self.languages = [corpus.language for corpus in self.source.corpora.values()] or ["en"]
        self.styles = voice.styles or dict([choose_style(voice, None, self.languages[0], job.tuned)])
        self._voice = WholeVoice(self.source.model, voice.synthesiser())
        sentences = job.sentences or [_SPARE_SENTENCE]
        texts = [min(sentences, key=len), " ".join([*sentences] * _LONG_SENTENCE)[:_LONG_SENTENCE]]
        self._sentences = [self.source.symbols.bounded_ids(text[:_LONG_SENTENCE]) for text in texts]

    @classmethod
    def reads(cls, source: Pretrained) -> bool:
        return Kokoro.reads(source)

    @classmethod
    def check_fits(cls, voice: Voice | None) -> None:
        Kokoro.check_fits(voice)

    def write(self, folder: Path) -> None:
        from plbert.exports.voice_graph import write_graph

        # The check then runs on other lengths than the traced one.
        write_graph(self._voice, [*self._sentences[1][:12], 0], self.metadata(), self.job.small, folder / GRAPH)
        self.write_styles_and_symbols(folder)

    def check(self, folder: Path) -> float:
        from plbert.exports.voice_graph import check_graph

        return check_graph(folder / GRAPH, self._voice, next(iter(self.styles.values())), self._sentences)

    def usage(self) -> str:
        return _USAGE.format(
            name=self.name,
            package=self.package,
            imports=self.imports,
            lang=f", {self.languages[0]!r}" if len(self.languages) > 1 else "",
            speak=self.speak.format(style=repr(next(iter(self.styles)))),
            rate=SAMPLE_RATE,
            styles=", ".join(map(as_code, self.styles)),
        )

    def instructions(self) -> list[str]:
        return [f"Its README.md has a short program that speaks with {self.name}."]

    @abstractmethod
    def metadata(self) -> dict[str, str]:
        """What the runtime reads from the graph's file."""

    @abstractmethod
    def write_styles_and_symbols(self, folder: Path) -> None: ...


class KokoroOnnx(Runtime):
    name = KOKORO_ONNX
    package = "kokoro-onnx>=0.6"
    imports = "from kokoro_onnx import Kokoro"
    speak = """kokoro = Kokoro(str(folder / "model.onnx"), str(folder / "voices.npz"))
speech = [kokoro.create(sentence, {style}, is_phonemes=True, trim=False)[0] for sentence in sentences]
samples = np.concatenate(speech)"""

    def metadata(self) -> dict[str, str]:
        return {"kokoro_config": json.dumps({"vocab": vocabulary_of(self.source.symbols)})}

    def write_styles_and_symbols(self, folder: Path) -> None:
        """The symbols are in the metadata."""
        styles = {f"{name}.npy": vectors[:, None].numpy() for name, vectors in self.styles.items()}
        with zipfile.ZipFile(folder / "voices.npz", "w") as archive:  # `np.savez` can't store a style called "file"
            for name, vectors in styles.items():
                with archive.open(name, "w") as member:
                    np.save(member, vectors)


class SherpaOnnx(Runtime):
    name = SHERPA_ONNX
    package = "sherpa-onnx>=2"
    imports = "import sherpa_onnx"
    speak = """files = [str(folder / name) for name in ("model.onnx", "voices.bin", "tokens.txt")]
model = sherpa_onnx.OfflineTtsModelConfig(kokoro=sherpa_onnx.OfflineTtsKokoroModelConfig(*files), num_threads=2)
tts = sherpa_onnx.OfflineTts(sherpa_onnx.OfflineTtsConfig(model))
request = sherpa_onnx.GenerationConfig()
request.sid = 0  # the style's place in the list below, from 0
request.silence_scale = 1  # keeps the pauses that the voice has learned
request.phoneme_codepoints = [[ord(symbol) for symbol in sentence] for sentence in sentences]
samples = tts.generate("", request).samples"""

    def metadata(self) -> dict[str, str]:
        return {
            "model_type": "kokoro",
            "version": "2",
            "sample_rate": str(SAMPLE_RATE),
            "style_dim": f"{MAX_SYMBOLS},1,{STYLE_SIZE}",
            "n_speakers": str(len(self.styles)),
            "speaker_names": ",".join(self.styles),
            "has_espeak": "1",
            "voice": self.languages[0],
        }

    def write_styles_and_symbols(self, folder: Path) -> None:
        # For n symbols it reads row n of a style, where Kokoro reads row n - 1.
        shifted = [torch.cat([vectors[:1], vectors[:-1]]) for vectors in self.styles.values()]
        torch.stack(shifted).numpy().tofile(folder / "voices.bin")
        symbols = {"$": 0} | vocabulary_of(self.source.symbols)
        write_text(folder / "tokens.txt", "".join(f"{symbol} {index}\n" for symbol, index in symbols.items()))
