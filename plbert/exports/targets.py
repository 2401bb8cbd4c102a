"""The values of `export --to`."""

from plbert.exports.huggingface import HuggingFace
from plbert.exports.kokoro import Kokoro
from plbert.exports.onnx import Onnx
from plbert.exports.runtimes import KokoroOnnx, SherpaOnnx
from plbert.exports.styletts2 import StyleTTS2
from plbert.exports.target import Target

TARGETS: dict[str, type[Target]] = {
    target.name: target for target in (Kokoro, KokoroOnnx, SherpaOnnx, StyleTTS2, HuggingFace, Onnx)
}
