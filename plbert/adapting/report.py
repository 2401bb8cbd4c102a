"""The adapted voice's figures, and its page. The page plays the speaker's own recordings, so it is not for sharing."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import soundfile

from plbert.adapting.job import Outcome
from plbert.adapting.listeners import Listener, WhisperListener
from plbert.adapting.preparing import TrainingClips
from plbert.core.console import duration
from plbert.speech.audio import SAMPLE_RATE
from plbert.speech.features import FRAMES_A_SECOND, levelled, track_pitch

_PLAYED_SENTENCES = 4
_WIDTH, _HEIGHT = 800, 130  # of a pitch chart
_TAKES = (("The speaker", "speaker"), ("Stock voice", "stock"), ("Adapted voice", "adapted"))


class Row(NamedTuple):
    title: str
    meaning: str
    speaker: str
    stock: str
    adapted: str


class Take(NamedTuple):
    title: str
    kind: str  # its class on the page
    audio: str  # a data URL
    curve: str  # an SVG path


@dataclass(frozen=True)
class Report:
    outcome: Outcome
    clips: TrainingClips
    listener: Listener
    real: Sequence[np.ndarray]  # the speaker's own recordings of the sentences that were heard
    speaker_error: float  # by the listener

    @property
    def summary(self) -> str:
        speakers = "one speaker" if len(self.clips.speakers) == 1 else f"{len(self.clips.speakers)} speakers"
        return f"{duration(self.clips.seconds)} of speech by {speakers}, in {len(self.clips.training):,} clips"

    @property
    def verdict(self) -> str:
        gap = self.outcome.after.sounds.listener_error - self.outcome.before.sounds.listener_error
        than = (
            "about as well as"
            if abs(gap) <= 2 * self.listener.margin
            else "better than"
            if gap < 0
            else "a little worse than"
        )
        undone = self.outcome.chosen.undone
        kept = f" What it learned of {' and '.join(undone)} did harm, and was undone." if undone else ""
        if not isinstance(self.listener, WhisperListener):
            return (
                f"The voice has come closer to the speaker. Whisper could not judge it, so listen to it yourself.{kept}"
            )
        return f"The voice has come closer to the speaker, and is understood {than} stock Kokoro.{kept}"

    @property
    def rows(self) -> list[Row]:
        sides, form = (self.outcome.before, self.outcome.after), self.listener.form.format
        return [
            Row(
                self.listener.title,
                "How hard the speech is to understand. Lower is better.",
                form(self.speaker_error),
                *(form(side.sounds.listener_error) for side in sides),
            ),
            Row(
                "difference in timbre",
                "How far the spectrum is from the speaker's. Lower is more alike.",
                "0",
                *(f"{side.sounds.spectral_error:.2f}" for side in sides),
            ),
            Row(
                "difference in pitch",
                "How far the melody is from the speaker's, in semitones. Lower is more alike.",
                "0",
                *(f"{side.prosody.pitch_error_semitones:.1f}" for side in sides),
            ),
            Row(
                "difference in rhythm",
                "How far a word's length is from the speaker's. Lower is more alike.",
                "0",
                *(f"{side.prosody.word_error_ms:.0f} ms" for side in sides),
            ),
            Row(
                "length of the speech",
                "Over 100% is slower than the speaker, and under it faster.",
                "100%",
                *(f"{side.prosody.pace:.0%}" for side in sides),
            ),
        ]

    @property
    def table(self) -> list[list[str]]:
        return [["on held-out clips", "speaker", "stock", "adapted"], *([row.title, *row[2:]] for row in self.rows)]

    def as_json(self) -> dict[str, Any]:
        return {
            "seconds": round(self.clips.seconds, 1),
            "clips": len(self.clips.training),
            "held_out": len(self.clips.held_out),
            "steps": self.outcome.steps,
            "verdict": self.verdict,
            "dropped": dict.fromkeys(self.outcome.chosen.undone, "the voice is understood better without it"),
            "before": self.outcome.before.as_json(),
            "after": self.outcome.after.as_json(),
        }

    def page(self, name: str, skipped: Mapping[str, list[str]], commands: Mapping[str, str]) -> str:
        sentences = []
        heard = zip(
            self.clips.recorded_sentences[:_PLAYED_SENTENCES],
            self.real,
            self.outcome.stock.speech,
            self.outcome.chosen.speech,
            strict=False,
        )
        for sentence, *versions in heard:
            speech = [levelled(samples) for samples in versions]
            curves, scale = _pitch_curves([track_pitch(samples) for samples in speech])
            takes = [
                Take(*take, _data_url(samples), curve)
                for take, samples, curve in zip(_TAKES, speech, curves, strict=True)
            ]
            sentences.append(
                {
                    "text": sentence.text,
                    "speaker": self.clips.speakers[sentence.speaker],
                    "takes": takes,
                    "scale": scale,
                }
            )
        template = jinja2.Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"), autoescape=True)
        return template.render(
            name=name,
            report=self,
            skipped=skipped,
            skipped_count=sum(map(len, skipped.values())),
            sentences=sentences,
            commands=commands,
            width=_WIDTH,
            height=_HEIGHT,
        )


def _data_url(samples: np.ndarray) -> str:
    content = io.BytesIO()
    soundfile.write(content, samples, SAMPLE_RATE, format="MP3")
    return f"data:audio/mpeg;base64,{base64.b64encode(content.getvalue()).decode()}"


def _pitch_curves(tracks: Sequence[np.ndarray]) -> tuple[list[str], str]:
    """A path for each track, from its first voiced frame and on one scale, and a description of that scale."""
    tracks = [np.trim_zeros(track) for track in tracks]
    voiced = np.concatenate([*(track[track > 0] for track in tracks), [150.0]])
    low, high = np.percentile(voiced, [0.5, 99.5]) * [0.9, 1.1]
    frames = max(1, *map(len, tracks))
    paths = []
    for track in tracks:
        points = []
        for frame in np.flatnonzero(track):
            height = np.clip(np.log(track[frame] / low) / np.log(high / low), 0, 1)
            command = "L" if frame and track[frame - 1] else "M"
            points.append(f"{command}{_WIDTH * frame / frames:.0f} {_HEIGHT * (1 - height):.0f}")
        paths.append("".join(points))
    return paths, f"Pitch from {low:.0f} to {high:.0f} Hz, over {frames / FRAMES_A_SECOND:.1f} s"
