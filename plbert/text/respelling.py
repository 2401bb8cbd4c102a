"""Entries without phonemes: `Whittaker = uítaker` respells a word, and `Whittaker = en` names its language."""

from functools import cache

from plbert.core.errors import InputError
from plbert.text import espeak
from plbert.text.language import base_language
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.spelling import Spelling

_LANGUAGE = "lang:"
_LONGEST_DOUBTFUL = 3  # letters of a word whose respelling could look like a language's code, as in "N = en"


class Respeller:
    def __init__(self, pipeline: Pipeline) -> None:
        spec = pipeline.spec
        self._unspelled = {"spelling": Spelling(ties=spec.spelling.ties), "lexicon": {}}
        self._own = Pipeline(spec.model_copy(update=self._unspelled), pipeline.pronounce.g2p)

    def __call__(self, word: str, value: str) -> str:
        """The word's phonemes, as a lexicon has them."""
        is_code = value in {code for voice in espeak.installed()[1] for code in (voice, base_language(voice))}
        if is_code and len(word) <= _LONGEST_DOUBTFUL:
            raise InputError(f'Is {value} a language or a respelling of {word}? Write {_LANGUAGE}{value} or "{value}".')
        if is_code or value.startswith(_LANGUAGE):
            spoken = _pipeline_of(value.removeprefix(_LANGUAGE).strip()).line(word)
        else:
            spoken = self._own.line(value.strip('"“”„'))
        if not spoken.words:
            raise InputError(f"{value!r} is no respelling of {word!r}: it has nothing to say.")
        return " ".join(spoken.phonemes[start:end] for start, end in zip(spoken.starts, spoken.ends, strict=True))


@cache
def _pipeline_of(language: str) -> Pipeline:
    return Pipeline(TextSpec.create(language))
