"""When a probe's difference counts as a win or a loss. `tools/bench_evidence.py` measures how often that is chance."""

import math

from plbert.runs.results import SPEECH_METRICS, SpeechScores

MIN_SCORED_RECORDINGS = 25
# A 95% interval is widened by this factor, since any of three metrics may win.
_WIDENING = 1.5
# With a few hundred recordings, the predictor's seed moves a score more than the choice of recordings does. Two seeds
# give only a rough standard error, so three of them are asked for.
_SEED_ERRORS = 3


def outcomes(difference: SpeechScores) -> dict[str, int]:
    """For each metric that was scored: 1 if it is surely better, -1 if surely worse, and else 0."""
    leads = {}
    for key, metric in SPEECH_METRICS.items():
        estimate = getattr(difference, key)
        if estimate:
            low, high = estimate.interval
            lead = metric.better * (low + high) / 2
            margin = math.hypot(_WIDENING * (high - low) / 2, _SEED_ERRORS * (estimate.seed_error or 0))
            leads[key] = (lead > margin) - (lead < -margin)
    return leads
