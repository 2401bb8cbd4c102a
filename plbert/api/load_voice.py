"""`load_voice`: a voice that speaks through onnxruntime."""

from plbert.core.files import PathLike
from plbert.runtime.folder import GRAPH, KOKORO_WEIGHTS, VoiceFolder, choose_voice
from plbert.runtime.graph.kokoro import Network
from plbert.runtime.session import Session
from plbert.runtime.voice import RuntimeVoice
from plbert.runtime.weights import Weights
from plbert.text.pipeline import Pipeline
from plbert.text.spec import pick_spec


def load_voice(
    folder: PathLike | None = None, lang: str | None = None, g2p: str | None = None, lexicon: PathLike | None = None
) -> RuntimeVoice:
    """Opens a voice that `adapt` or `export` wrote, by default the one that `say` takes.

    `lang` is for a voice of several languages. `g2p` allows the `module:function` that it was made with.
    `lexicon` adds words to the voice's own.
    """
    voice = choose_voice(folder)
    return RuntimeVoice(voice, open_pipeline(voice, lang, g2p, lexicon), open_session(voice))


def open_pipeline(voice: VoiceFolder, lang: str | None, g2p: str | None, lexicon: PathLike | None) -> Pipeline:
    voice.checked()
    spec = pick_spec(voice.pipelines, lang, voice.path)
    return Pipeline.restore(spec.with_lexicon(lexicon, voice.symbols, g2p), g2p)


def open_session(voice: VoiceFolder, weights: PathLike | None = None) -> Session:
    """Only a fine-tune's checkpoint, `weights`, and a text branch that has been tuned need torch."""
    if voice.is_shipped and not weights:
        return Session(voice.checked(GRAPH))
    if not weights and voice.record.shape:
        own = Weights.read(voice.checked(KOKORO_WEIGHTS))
        if not (voice.record.text_branch and own["bert.text_projection.weight"].any()):
            return Session.of(Network(own, voice.record.shape))
    from plbert.voice.encoders import open_voice
    from plbert.voice.for_runtime import network_of

    return Session.of(network_of(open_voice(voice.path, weights)))
