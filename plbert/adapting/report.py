"""The adapted voice's page, which plays held-out sentences three ways, and its part of the model card."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np
import soundfile

from plbert.adapting.job import Outcome
from plbert.adapting.judging import sentences_to_hear
from plbert.adapting.preparing import Material
from plbert.core.console import duration
from plbert.speech.audio import SAMPLE_RATE
from plbert.speech.clips import with_samples
from plbert.speech.features import FRAMES_A_SECOND, levelled, track_pitch
from plbert.speech.recordings import Recordings

REPORT = "report.html"
CONSENT = "A voice may be made and shared only with its speaker's consent."
_WIDTH, _HEIGHT = 800, 130  # of a pitch chart


class Take(NamedTuple):
    title: str
    kind: str  # its class on the page
    audio: str  # a data URL
    curve: str  # an SVG path


def figure_rows(outcome: Outcome) -> list[tuple[str, ...]]:
    """Each figure's title, and its value before and after."""
    sides = (outcome.before, outcome.after)
    return [
        ("error of a word's length", *(f"{side.prosody.word_error_ms:.0f} ms" for side in sides)),
        ("length of the speech, against the speaker's", *(f"{side.prosody.pace:.0%}" for side in sides)),
        ("error of pitch", *(f"{side.prosody.pitch_error_semitones:.1f} semitones" for side in sides)),
        ("error of the spectrum", *(f"{side.sounds.spectral_error:.2f}" for side in sides)),
        ("misfit with the speaker's sounds", *(f"{side.sounds.misfit:.2f}" for side in sides)),
    ]


def report_page(name: str, outcome: Outcome, material: Material, recordings: Recordings) -> str:
    clips = {clip.name: clip for clip in recordings.held_out}
    heard = [clips[example.name] for example in sentences_to_hear(material.held_out)]
    real = {clip.name: samples for clip, samples in with_samples(heard)}
    sentences = []
    for clip, stock, adapted in zip(heard, outcome.heard_before.speech, outcome.heard_after.speech, strict=True):
        speech = [levelled(samples) for samples in (real[clip.name], stock, adapted)]
        curves, scale = _pitch_curves([track_pitch(samples) for samples in speech])
        titles = (("The speaker", "speaker"), ("Stock voice", "stock"), ("Adapted voice", "adapted"))
        takes = [
            Take(*title, _data_url(samples), curve)
            for title, samples, curve in zip(titles, speech, curves, strict=True)
        ]
        sentences.append({"text": clip.text, "speaker": clip.speaker, "takes": takes, "scale": scale})
    template = jinja2.Template(Path(__file__).with_name(REPORT).read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        name=name,
        summary=_summary(material),
        figures=figure_rows(outcome),
        held_out=len(material.held_out),
        dropped=outcome.dropped,
        sentences=sentences,
        has_speakers=len(material.speakers) > 1,
        consent=CONSENT,
        width=_WIDTH,
        height=_HEIGHT,
    )


def card_section(origin: str, outcome: Outcome, material: Material, recordings: Recordings) -> str:
    """`origin` is the name of the recordings' folder or list, as Markdown."""
    lines = [
        "## Recordings",
        "",
        f"It was adapted to {_summary(material)}, from {origin} (fingerprint {recordings.fingerprint[:12]}). {CONSENT}",
        "",
        f"| on {len(material.held_out)} held-out clips | stock | adapted |",
        "|---|---|---|",
        *(f"| {' | '.join(row)} |" for row in figure_rows(outcome)),
    ]
    return "\n".join(lines) + "\n"


def _summary(material: Material) -> str:
    speakers = "one speaker" if len(material.speakers) == 1 else f"{len(material.speakers)} speakers"
    return f"{duration(material.seconds)} of speech by {speakers}, in {len(material.training):,} clips"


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
