"""Says in plain words how a run is doing, why we think so, and what to try next."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Figures = Mapping[str, Any]

_WORST_FIRST = ("broken data", "diverged", "overfitting", "plateau", "learning", "converged")
_MOST_UNKNOWN = 0.3
_PLATEAU_GAIN = 0.05
_NOISE = 0.01  # relative changes of the loss below this say nothing


class Verdict(NamedTuple):
    verdict: str
    evidence: str
    advice: str


def total_loss(figures: Figures) -> float:
    losses = figures["phoneme_loss"], figures["word_loss"]
    return float("inf") if None in losses else sum(losses)


def comparable(validations: Sequence[Figures], step: int, layers: int) -> list[Figures]:
    """Those before `step` that had all `layers`. While a model grows, its loss jumps and stalls for no fault."""
    return [past for past in validations if past["step"] < step and past["layers"] == layers]


def judge(figures: Figures, step: int, earlier: Sequence[Figures]) -> Verdict:
    """`earlier` has the run's validations before `step`, each with its `step` and its `training_loss`."""
    return (
        _broken_data(figures)
        or _got_worse(figures, earlier)
        or _on_plateau(figures)
        or _converged(figures, step, earlier)
        or Verdict("learning", _progress(figures), "Train on; a larger --steps extends a finished run.")
    )


def judge_together(pooled: Verdict, languages: Mapping[str, Verdict]) -> Verdict:
    """A fault in one language is the run's verdict: the mean would hide it. It has converged when all have."""
    worst = min(languages.values(), key=lambda found: _WORST_FIRST.index(found.verdict))
    listed = ", ".join(f"{name} {found.verdict}" for name, found in languages.items())
    name = next(name for name, found in languages.items() if found is worst)
    evidence = pooled.evidence if worst.verdict == pooled.verdict else f"In {name}: {worst.evidence}"
    return Verdict(worst.verdict, f"{evidence} By language: {listed}.", worst.advice)


def _broken_data(figures: Figures) -> Verdict | None:
    frequency, lookup = figures["baselines"]["word_accuracy"], figures["baselines"]["word_accuracy_lookup"]
    if figures["unknown_words"] > _MOST_UNKNOWN or frequency is None:
        evidence = f"{figures['unknown_words']:.0%} of the held-out words are unknown to the token map."
    elif frequency > 0.5:
        evidence = f"One word class covers {frequency:.0%} of the held-out words, so accuracy means nothing."
    elif figures["lookup_precision"] is not None and figures["lookup_precision"] < 0.5:
        evidence = (
            f"A pronunciation from training has the same word only {figures['lookup_precision']:.0%} of the time "
            f"(a lookup scores {lookup:.0%}): words and phonemes don't belong together."
        )
    else:
        return None
    return Verdict("broken data", evidence, "Read some rows with `plbert show`, and build the corpus again.")


def _got_worse(figures: Figures, earlier: Sequence[Figures]) -> Verdict | None:
    loss, guessing = total_loss(figures), total_loss(figures["baselines"])
    lower_rates = "Start a new --run with a third of each rate under `optimizer`."
    best = min(earlier, key=total_loss, default=None)
    if best and loss > (1 + 2 * _NOISE) * total_loss(best):
        rise = f"The held-out loss rose from {total_loss(best):.2f} at step {best['step']} to {loss:.2f}"
        before, now = best["training_loss"], figures["training_loss"]
        if None not in (before, now) and now < before:
            evidence = f"{rise}, while the loss on training text fell from {before:.2f} to {now:.2f}."
            return Verdict("overfitting", evidence, f"Add text, or export the checkpoint of step {best['step']}.")
        if loss > 1.15 * total_loss(best):
            return Verdict("diverged", f"{rise}, and the loss on training text rose too.", lower_rates)
    # An untrained model guesses evenly, which is worse than by frequency, but not this much.
    if loss > 1.75 * guessing:
        return Verdict("diverged", f"The loss is {loss:.2f}; guessing by frequency gives {guessing:.2f}.", lower_rates)
    return None


def _on_plateau(figures: Figures) -> Verdict | None:
    if figures["word_accuracy"] - figures["baselines"]["word_accuracy"] >= _PLATEAU_GAIN:
        return None
    advice = "The model doesn't read words yet. Train on; if this lasts a thousand steps, check the rates."
    return Verdict("plateau", _progress(figures), advice)


def _converged(figures: Figures, step: int, earlier: Sequence[Figures]) -> Verdict | None:
    then = next((past for past in reversed(earlier) if past["step"] <= 0.75 * step), None)
    if not then or not 1 - _NOISE <= total_loss(figures) / total_loss(then) <= 1 + 2 * _NOISE:
        return None
    if figures["word_accuracy"] - then["word_accuracy"] >= 2 * _NOISE:
        return None
    evidence = f"The held-out loss was {total_loss(then):.2f} at step {then['step']} and is {total_loss(figures):.2f}."
    advice = "More steps at these rates add little. Let the run finish and export it; to do better, add text."
    return Verdict("converged", f"{evidence} {_progress(figures)}", advice)


def _progress(figures: Figures) -> str:
    baselines = figures["baselines"]
    return (
        f"It names {figures['word_accuracy']:.1%} of visible words (frequency {baselines['word_accuracy']:.1%}, "
        f"lookup {baselines['word_accuracy_lookup']:.1%}); phoneme loss {figures['phoneme_loss']:.2f} "
        f"(frequency {baselines['phoneme_loss']:.2f})."
    )
