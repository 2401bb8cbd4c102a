"""A whole voice for the programs that run Kokoro without torch: kokoro-onnx and sherpa-onnx."""

import json
import zipfile
from abc import abstractmethod
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx

from plbert.config import MAX_SYMBOLS
from plbert.core.files import write_text
from plbert.exports.graph_check import check_graph
from plbert.exports.kokoro import Kokoro, vocabulary_of, write_licence
from plbert.exports.model_card import as_code
from plbert.exports.target import ExportJob, Target
from plbert.exports.word_list import WordList
from plbert.model.pretrained import Pretrained
from plbert.runs.folders import KOKORO_ONNX, SHERPA_ONNX
from plbert.runtime.folder import GRAPH, STYLE_FILES
from plbert.runtime.graph.kokoro import kokoro_graph
from plbert.runtime.kokoro import SAMPLE_RATE, STYLE_SIZE
from plbert.runtime.session import Session
from plbert.voice.checkpoint import TtsCheckpoint
from plbert.voice.for_runtime import network_of

_LEXICON = "lexicon.txt"
_SPARE_SENTENCE = "ðə lˈɪTᵊl bˈOt sˈAld ɔn, ænd nˈObˌɑdi sˈɔ ɪt əɡˈɛn."  # for a voice whose corpus is not at hand
_LONG_SENTENCE = 120  # symbols
_USAGE = """
## Use it with {name}

Save this as `speak.py` in this folder, and run `python speak.py "Your text." new.wav`. It needs `{package}`,
`soundfile` and plbert, whose phonemes the voice has learned. Where plbert can't be installed, make them beforehand with
`plbert phonemize --run THIS_FOLDER`.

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
with open(sys.argv[2], "xb") as file:  # never over another file
    soundfile.write(file, np.asarray(samples), {rate})
```

Its styles, in order: {styles}.
"""


class Runtime(Target):
    takes_tts_checkpoint = is_for_a_runtime = is_shared = True
    package: str
    imports: str
    speak: str  # lines that turn `sentences` into `samples`

    def __init__(self, job: ExportJob) -> None:
        super().__init__(job)
        assert job.voice
        self._voice, self.styles = job.voice, job.voice.styles
        self.languages = [spec.language for spec in self.pretrained.specs.values()] or ["en"]
        sentences = job.sentences or [_SPARE_SENTENCE]
        texts = [min(sentences, key=len), " ".join([*sentences] * _LONG_SENTENCE)[:_LONG_SENTENCE]]
        self._sentences = [self.pretrained.symbols.bounded_ids(text[:_LONG_SENTENCE]) for text in texts]

    @classmethod
    def reads(cls, pretrained: Pretrained) -> bool:
        return Kokoro.reads(pretrained)

    @classmethod
    def check_fits(cls, checkpoint: TtsCheckpoint | None) -> None:
        Kokoro.check_fits(checkpoint)

    def write(self, folder: Path) -> None:
        graph = kokoro_graph(network_of(self._voice), bits=8 if self.job.small else 16)
        onnx.save(graph.model(self.metadata()), folder / GRAPH)
        self.write_styles_and_symbols(folder)
        write_licence(folder)

    def check(self, folder: Path) -> float:
        return check_graph(Session(folder / GRAPH), self._voice, self._sentences)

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
        return {"kokoro_config": json.dumps({"vocab": vocabulary_of(self.pretrained.symbols)})}

    def write_styles_and_symbols(self, folder: Path) -> None:
        """The symbols are in the metadata."""
        styles = {f"{name}.npy": vectors[:, None] for name, vectors in self.styles.items()}
        with zipfile.ZipFile(
            folder / STYLE_FILES[self.name], "w"
        ) as archive:  # `np.savez` can't store a style called "file"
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
        shifted = [np.concatenate([vectors[:1], vectors[:-1]]) for vectors in self.styles.values()]
        np.stack(shifted).tofile(folder / STYLE_FILES[self.name])
        symbols = {"$": 0} | vocabulary_of(self.pretrained.symbols)
        write_text(folder / "tokens.txt", "".join(f"{symbol} {index}\n" for symbol, index in symbols.items()))
        if self._words:
            sayable = {word: sounds for word, sounds in self._words.phonemes.items() if symbols.keys() >= set(sounds)}
            write_text(folder / _LEXICON, "".join(f"{word} {' '.join(sounds)}\n" for word, sounds in sayable.items()))

    def usage(self) -> str:
        return f"{super().usage()}\n{self._plain_text}"

    def instructions(self) -> list[str]:
        return [*super().instructions(), self._plain_text]

    @cached_property
    def _words(self) -> WordList | None:
        return WordList.of(self.job.words, self.job.pipeline) if self.job.words and self.job.pipeline else None

    @property
    def _plain_text(self) -> str:
        if not self._words:
            return (
                "sherpa-onnx can't speak plain text with this folder, which has no lexicon. To get one, run "
                f"`plbert build-map --lang {self.languages[0]}`, and export the voice again."
            )
        return (
            f"For plain text, give sherpa-onnx `{_LEXICON}` as `lexicon`. Its {len(self._words.phonemes):,} entries "
            f"cover {self._words.coverage:.1%} of the words of held-out text, and sherpa-onnx leaves out any other."
        )
