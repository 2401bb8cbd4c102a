"""Chooses how much of what a voice has learned is kept: the mix that is understood best, among those like the speaker.

Listening is slow, so the other mixes are tried only if the whole voice is understood worse than the stock one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from plbert.adapting.examples import Example, Sentence
from plbert.adapting.judging import held_out_spectral_error, spoken
from plbert.adapting.listeners import Listener, is_clearly_worse, share
from plbert.adapting.model import AdaptedModel
from plbert.adapting.preparing import TrainingClips
from plbert.core.console import tell
from plbert.core.errors import PlbertError

Weights = dict[str, Tensor]
_PROSODY = ("synthesiser.bert_encoder.", "synthesiser.predictor.", "prosodic_styles", "projection")
_TEXT_ENCODER = ("synthesiser.text_encoder.",)
_LEAST_SHARE_OF_GAIN = 0.5  # in the spectrum, for a mix to count as like the speaker


class UnfitVoiceError(PlbertError):
    """No mix is fit to be written."""


@dataclass
class Mix:
    title: str
    weights: Weights
    undone: tuple[str, ...] = ()  # the parts that keep nothing but their style
    spectral_error: float = np.nan
    speech: list[np.ndarray] = field(default_factory=list)
    errors: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))


@dataclass(frozen=True)
class Trial:
    model: AdaptedModel
    listener: Listener
    held_out: Sequence[Example]

    def hear(self, mix: Mix, sentences: Sequence[Sentence]) -> Mix:
        """Adds those of the sentences that the mix hasn't spoken yet."""
        new = sentences[len(mix.speech) :]
        if new:
            self.model.load_state_dict(mix.weights)
            speech = spoken(self.model, new, mix.title)
            mix.errors = np.concatenate([mix.errors, self.listener.errors([sentence.text for sentence in new], speech)])
            mix.speech += speech
        return mix

    def measure(self, mix: Mix) -> Mix:
        self.model.load_state_dict(mix.weights)
        mix.spectral_error = held_out_spectral_error(self.model, self.held_out)
        return mix


def choose_mix(
    trial: Trial, clips: TrainingClips, stock: Mix, tuned: Weights, fit_styles: Callable[[], Weights]
) -> Mix:
    """`fit_styles` gives the stock weights with styles that were fitted to the speakers."""
    listener, whole = trial.listener, trial.measure(Mix("the adapted voice", tuned))
    if listener.trusts_timing and whole.spectral_error < stock.spectral_error:
        for sentences in (clips.first_sentences, clips.all_sentences):
            whole_errors, stock_errors = (share(trial.hear(mix, sentences).errors) for mix in (whole, stock))
            if whole_errors <= stock_errors + listener.margin:
                return whole
        figures = f"{listener.form.format(whole_errors)}, and {listener.form.format(stock_errors)} for the stock voice"
        tell(f"The {listener.title}: {figures}. So parts of the voice are undone in turn, to find the best mix.")

    styled = fit_styles()
    without_prosody = tuned | _part(styled, _PROSODY)
    mixes = [Mix("neither", without_prosody | _part(styled, _TEXT_ENCODER), ("prosody", "pronunciation"))]
    if listener.trusts_timing:
        mixes.append(Mix("no new prosody", without_prosody, ("prosody",)))
        mixes.append(Mix("no new pronunciation", tuned | _part(styled, _TEXT_ENCODER), ("pronunciation",)))
    mixes = [trial.measure(mix) for mix in mixes]
    if listener.trusts_timing:
        mixes.append(whole)
    style_alone = trial.measure(Mix("the style alone", styled, ("prosody", "pronunciation", "sounds")))
    best_gain = max(stock.spectral_error - mix.spectral_error for mix in (*mixes, style_alone))
    if best_gain <= 0:
        raise UnfitVoiceError(
            "On held-out clips, adapting came no closer to the speaker than the voice that it started from. No voice "
            "was written. If that voice is not this speaker's already, give more recordings or more --minutes."
        )
    alike = [mix for mix in mixes if stock.spectral_error - mix.spectral_error > _LEAST_SHARE_OF_GAIN * best_gain]

    trial.hear(stock, clips.all_sentences)
    for candidates in (alike, [style_alone] if style_alone.spectral_error < stock.spectral_error else []):
        best = min(candidates, key=lambda mix: share(trial.hear(mix, clips.all_sentences).errors), default=None)
        if best and not is_clearly_worse(best.errors, stock.errors, listener.margin):
            return best
    raise UnfitVoiceError(
        "On held-out text, every voice that sounds like the speaker is understood worse than stock Kokoro. No voice "
        "was written. Give more recordings, or cleaner ones."
    )


def _part(weights: Weights, prefixes: tuple[str, ...]) -> Weights:
    return {name: tensor for name, tensor in weights.items() if name.startswith(prefixes)}
