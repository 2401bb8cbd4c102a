"""Says in plain words how a run is doing, why we think so, and what to try next."""

from collections.abc import Mapping
from typing import NamedTuple, get_args

from plbert.runs.history import History
from plbert.runs.results import Evaluation, Scores, VerdictName

_MAX_UNKNOWN = 0.3
_PLATEAU_GAIN = 0.05
_NOISE = 0.01  # relative changes of the loss below this say nothing
_LOWER_RATES = "Start a new --run with a third of each rate under `optimizer`."


class _Verdict(NamedTuple):
    verdict: VerdictName
    evidence: str
    advice: str


def judge(scores: Scores, history: History) -> Evaluation:
    earlier, measured = history.before(scores.step), scores
    if not scores.objectives or not all(past.objectives for past in earlier.validations):
        scores, earlier = scores.model_copy(update={"objectives": None}), earlier.unweighted()
    judgements = (
        _broken_data(scores)
        or _overfitting(scores, earlier)
        or _diverged(scores, earlier)
        or _on_plateau(scores, earlier)
        or _converged(scores, earlier)
        or _Verdict("learning", _progress(scores), "Train on; a larger --steps extends a finished run.")
    )
    return Evaluation(**dict(measured), **judgements._asdict())


def judge_together(pooled: Evaluation, languages: Mapping[str, Evaluation]) -> Evaluation:
    """A fault in one language is the run's verdict: the mean would hide it. It has converged when all have."""
    name, worst = min(languages.items(), key=lambda item: get_args(VerdictName).index(item[1].verdict))
    listed = ", ".join(f"{name} {judgement.verdict}" for name, judgement in languages.items())
    evidence = pooled.evidence if worst.verdict == pooled.verdict else f"In {name}: {worst.evidence}"
    together = _Verdict(worst.verdict, f"{evidence} By language: {listed}.", worst.advice)
    return pooled.model_copy(update=together._asdict() | {"languages": dict(languages)})


def _broken_data(scores: Scores) -> _Verdict | None:
    frequency, lookup = scores.baselines.word_accuracy, scores.baselines.word_accuracy_lookup
    if (scores.unknown_words or 0) > _MAX_UNKNOWN or frequency is None:
        evidence = f"{scores.unknown_words or 0:.0%} of the held-out words are unknown to the token map."
    elif frequency > 0.5:
        evidence = f"One word class covers {frequency:.0%} of the held-out words, so accuracy means nothing."
    elif scores.lookup_precision is not None and scores.lookup_precision < 0.5:
        evidence = (
            f"A pronunciation from training has the same word only {scores.lookup_precision:.0%} of the time "
            f"(a lookup scores {lookup:.0%}): words and phonemes don't belong together."
        )
    else:
        return None
    return _Verdict("broken data", evidence, "Read some rows with `plbert show`, and build the corpus again.")


def _overfitting(scores: Scores, earlier: History) -> _Verdict | None:
    """The held-out loss rose while the training loss fell. Adding a layer raises both, so it doesn't count."""
    best, now = earlier.best, scores.judged_training_loss
    if not best or scores.judged_loss <= (1 + 2 * _NOISE) * best.judged_loss:
        return None
    if now is None or now >= (best.judged_training_loss or 0):
        return None
    evidence = (
        f"The held-out loss rose from {best.judged_loss:.2f} at step {best.step} to {scores.judged_loss:.2f}, "
        f"while the loss on training text fell from {best.judged_training_loss:.2f} to {now:.2f}."
    )
    if best.step in earlier.saved_steps:
        return _Verdict("overfitting", evidence, f"Add text, or export the checkpoint of step {best.step}.")
    return _Verdict("overfitting", evidence, f"Add text, or start a new --run with about --steps {best.step}.")


def _diverged(scores: Scores, earlier: History) -> _Verdict | None:
    best = earlier.best
    if best and earlier.settled and scores.judged_loss > 1.15 * best.judged_loss:
        rise = f"The held-out loss rose from {best.judged_loss:.2f} at step {best.step} to {scores.judged_loss:.2f}"
        return _Verdict("diverged", f"{rise}, and the loss on training text rose too.", _LOWER_RATES)
    # An untrained model guesses evenly, which is worse than by frequency, but not this much.
    if scores.loss > 1.75 * scores.baselines.loss:
        evidence = f"The loss is {scores.loss:.2f}; guessing by frequency gives {scores.baselines.loss:.2f}."
        return _Verdict("diverged", evidence, _LOWER_RATES)
    return None


def _on_plateau(scores: Scores, earlier: History) -> _Verdict | None:
    """Word accuracy is near the frequency baseline, and the loss has stopped falling."""
    if (scores.word_accuracy or 0) - (scores.baselines.word_accuracy or 0) >= _PLATEAU_GAIN:
        return None
    then = earlier.a_while_before(scores.step)
    now, before = (scores.judged_loss, then.judged_loss) if then else (scores.loss, scores.baselines.loss)
    if now < (1 - _NOISE) * before:
        return None
    advice = "The model doesn't read words yet. Train on; if this lasts a thousand steps, check the rates."
    return _Verdict("plateau", _progress(scores), advice)


def _converged(scores: Scores, earlier: History) -> _Verdict | None:
    then = earlier.a_while_before(scores.step)
    if not then or not earlier.fully_grown or not 1 - _NOISE <= scores.judged_loss / then.judged_loss <= 1 + 2 * _NOISE:
        return None
    if (scores.word_accuracy or 0) - (then.word_accuracy or 0) >= 2 * _NOISE:
        return None
    evidence = f"The held-out loss was {then.judged_loss:.2f} at step {then.step} and is {scores.judged_loss:.2f}."
    advice = "More steps at these rates add little. Let the run finish and export it; to do better, add text."
    return _Verdict("converged", f"{evidence} {_progress(scores)}", advice)


def _progress(scores: Scores) -> str:
    baselines, others = scores.baselines, scores.objectives.held_out if scores.objectives else {}
    return "".join(f"Held-out {name} loss {loss:.3f}. " for name, loss in others.items()) + (
        f"It names {scores.word_accuracy:.1%} of visible words (frequency {baselines.word_accuracy:.1%}, "
        f"lookup {baselines.word_accuracy_lookup:.1%}); phoneme loss {scores.phoneme_loss:.2f} "
        f"(frequency {baselines.phoneme_loss:.2f})."
    )
