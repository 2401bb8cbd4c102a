"""Fits the same predictor on bare symbols, on each encoder and on that encoder untrained, and compares them."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from itertools import count

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from plbert.branch.branch import BranchedEncoder
from plbert.core.console import progress, tell, warn
from plbert.core.errors import InputError
from plbert.evaluation.speech.features import prepare
from plbert.evaluation.speech.predictor import Example, fit_and_predict, steps_for
from plbert.evaluation.speech.reading import Reading, read_recording
from plbert.evaluation.speech.scores import Resampled
from plbert.evaluation.speech.task import LENGTH, PITCH, SpeechTask
from plbert.model.encoder import Encoder
from plbert.model.inference import Reader, hidden_states
from plbert.model.initialize import untrained
from plbert.runs.results import BARE, UNTRAINED, SpeechResult

_SEEDS = (0, 1)
_MIN_MATCHED = 0.5
_MIN_PITCHED_SHARE = 0.1
_UNREADABLE = "its text can't be read, or is too long for the encoder"


def probe_speech(task: SpeechTask, readers: Mapping[str, Reader]) -> dict[str, SpeechResult]:
    """Bare symbols are spelled as the first encoder spells them."""
    readings = {
        name: [read_recording(recording, reader.pipeline, reader.symbols) for recording in task.recordings]
        for name, reader in readers.items()
    }
    trial = Trial(task, list(readings.values()))
    first = next(iter(readers))
    size = len(readers[first].symbols)

    def one_hot(utterances: list[list[int]]) -> list[Tensor]:
        return [F.one_hot(torch.tensor(ids), size).byte() for ids in utterances]

    def score(title: str, encoder: Encoder | BranchedEncoder, name: str) -> Resampled:
        states = partial(hidden_states, encoder, title=f"reading with {title}")
        return trial.score(title, readings[name], encoder.shape.hidden, states)

    bare = trial.score(BARE, readings[first], size, one_hot)
    scores = {name: score(name, reader.model, name) for name, reader in readers.items()}
    blank: dict[object, Resampled] = {}
    results = {}
    for name, reader in readers.items():
        kind = (reader.model.shape, reader.symbols, reader.pipeline.spec.fingerprint)
        if kind not in blank:
            blank[kind] = score(f"{name}, {UNTRAINED}", untrained(reader.model), name)
        others = {BARE: bare, UNTRAINED: blank[kind]} | {other: scores[other] for other in readers if other != name}
        results[name] = SpeechResult(
            scores=scores[name].summary(),
            baselines={other: theirs.summary() for other, theirs in others.items()},
            differences={other: (scores[name] - theirs).summary() for other, theirs in others.items()},
            fit_recordings=trial.fitted,
            scored_recordings=len(trial.kept) - trial.fitted,
            skipped_recordings=sum(map(len, trial.skipped.names.values())),
            skipped={reason: len(names) for reason, names in trial.skipped.names.items()},
            matched_words=round(trial.matched, 4),
        )
    return results


class Trial:
    """The recordings and words that every encoder could read, so that all are scored on the same ones."""

    def __init__(self, task: SpeechTask, readings: Sequence[Sequence[Reading | None]]) -> None:
        self.skipped = deepcopy(task.skipped)
        self.kept: list[int] = []
        self._targets: list[np.ndarray] = []
        for index, (targets, *clip_readings) in enumerate(zip(task.targets, *readings, strict=True)):
            is_spoken = np.array(0)
            if all(clip_readings):
                is_spoken = np.all([reading.spans[:, 1] > reading.spans[:, 0] for reading in clip_readings], axis=0)
            if is_spoken.mean() >= _MIN_MATCHED:
                self.kept.append(index)
                self._targets.append(np.where(is_spoken[:, None], targets, np.nan))
            else:
                reason = "its text is not the text that was aligned" if all(clip_readings) else _UNREADABLE
                self.skipped.add(reason, task.recordings[index].name)
        self.skipped.report()
        self.fitted = sum(index < task.fitted for index in self.kept)
        if len(self.kept) < _MIN_MATCHED * len(task.recordings) or not 1 < self.fitted < len(self.kept):
            raise InputError(
                f"Only {len(self.kept)} of {len(task.recordings)} recordings in {task.name} can be used. The others' "
                "text is too long, can't be read in the encoder's language, or is not the text that was aligned."
            )
        self.matched = _known(self._targets, LENGTH) / sum(map(len, self._targets))
        sides = self._targets[: self.fitted], self._targets[self.fitted :]
        if any(_known(side, PITCH) < _MIN_PITCHED_SHARE * _known(side, LENGTH) for side in sides):
            if _known(self._targets, PITCH):
                warn(f"too few recordings in {task.name} have audio beside them, so pitch is not scored.")
            for targets in self._targets:
                targets[:, PITCH] = np.nan
        tell(f"Probing {task.name}: fitting on {self.fitted:,} recordings, scoring on {len(sides[1]):,}.")

    def score(
        self,
        title: str,
        readings: Sequence[Reading | None],
        size: int,
        states: Callable[[list[list[int]]], list[Tensor]],
    ) -> Resampled:
        kept_readings = [reading for index in self.kept if (reading := readings[index])]
        features = prepare(states([reading.ids for reading in kept_readings]), self.fitted, size)
        spans = [torch.from_numpy(reading.spans) for reading in kept_readings]
        examples = list(map(Example, features, spans, map(torch.from_numpy, self._targets)))
        done, steps, threads = count(1), len(_SEEDS) * steps_for(self.fitted), torch.get_num_threads()
        # The predictor is too small to gain from several threads, so its seeds run side by side with one each.
        pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
        with progress(f"predicting speech from {title}") as update, pool:
            fit = partial(fit_and_predict, examples[: self.fitted], examples[self.fitted :])
            predictions = list(pool.map(lambda seed: fit(seed, lambda: update(next(done) / steps, "fitting")), _SEEDS))
        torch.set_num_threads(threads)
        scored = self._targets[self.fitted :]
        return Resampled.of(predictions, np.concatenate(scored), np.repeat(range(len(scored)), [*map(len, scored)]))


def _known(targets: Sequence[np.ndarray], column: int) -> int:
    return sum(int(np.isfinite(rows[:, column]).sum()) for rows in targets)
