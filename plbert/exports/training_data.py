"""The lists, clips and out-of-distribution texts of a GPU fine-tune, as both recipes' data loaders need them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import soundfile

from plbert.core.console import progress, tell
from plbert.core.errors import InputError
from plbert.core.files import write_text
from plbert.maps import SymbolTable
from plbert.speech.audio import SAMPLE_RATE
from plbert.speech.audio_check import LONGEST_SECONDS, SHORTEST_SECONDS
from plbert.speech.clips import Skipped, speaker_number, with_samples
from plbert.speech.features import levelled
from plbert.speech.list_check import Finding
from plbert.speech.recordings import Recording, Recordings, symbol_fault
from plbert.speech.transcripts import Transcript
from plbert.speech.tts_list import read_list

LIST_FILES = {"train_data": "train_list.txt", "val_data": "val_list.txt"}
OOD_FILE, CLIP_FOLDER = "OOD_texts.txt", "wavs"
_MARGIN_SECONDS = 0.1  # of silence at each end of a clip; the recipes add more


@dataclass(frozen=True)
class TrainingData:
    lists: dict[str, list[Transcript]] = field(default_factory=dict)  # by their keys under `data_params`
    audio_root: Path | None = None  # of the user's own lists
    recordings: Recordings | None = None  # or these, whose clips are written into the export

    @classmethod
    def from_lists(cls, checked: Mapping[str, tuple[Path, Sequence[Finding]]], audio_root: Path | None) -> Self:
        """Leaves out the rows that would crash a fine-tune or teach it wrong sounds."""
        lists = {}
        for key, (path, findings) in checked.items():
            faulty = {line for finding in findings if finding.spoils_its_rows for line in finding.lines}
            lists[key] = [row for row in read_list(path) if row.line not in faulty]
            if not lists[key]:
                problems = "; ".join(finding.message for finding in findings if finding.spoils_its_rows)
                raise InputError(f"No row of {path} can be used: {problems}.")
            if faulty:
                tell(f"The export's {LIST_FILES[key]} leaves out {len(faulty):,} faulty row(s) of {path}.")
        return cls(lists, audio_root)

    @classmethod
    def from_recordings(cls, recordings: Recordings, table: SymbolTable) -> Self:
        skipped = Skipped()
        recordings.skip_suspects(skipped)
        lists = {}
        for key, clips in (("train_data", recordings.training), ("val_data", recordings.held_out)):
            rows: list[Transcript] = []
            for clip in clips:
                start, end = _speech_span(clip, recordings)
                fault = symbol_fault(clip, table) or _length_fault(end - start)
                if fault:
                    skipped.add(fault, clip.name)
                else:
                    rows.append(Transcript(len(rows) + 1, _file_name(clip), clip.phonemes, clip.speaker))
            lists[key] = rows
        skipped.report()
        if not all(lists.values()):
            raise InputError("Too few of the recordings are left for a training list and a validation list.")
        return cls(lists, recordings=recordings)

    @property
    def phonemes(self) -> list[str]:
        return [row.text for row in self.lists.get("train_data", ())]

    def write(self, folder: Path) -> None:
        for key, rows in self.lists.items():
            lines = (f"{row.audio}|{row.text}|{speaker_number(row.speaker)}\n" for row in rows)
            write_text(folder / LIST_FILES[key], "".join(lines))
        if self.recordings:
            self._write_clips(self.recordings, folder / CLIP_FOLDER)

    def _write_clips(self, recordings: Recordings, folder: Path) -> None:
        listed = {row.audio for rows in self.lists.values() for row in rows}
        clips = [clip for clip in recordings.good if _file_name(clip) in listed]
        with progress("writing the clips") as update:
            for done, (clip, samples) in enumerate(with_samples(clips), start=1):
                start, end = (round(seconds * SAMPLE_RATE) for seconds in _speech_span(clip, recordings))
                file = folder / _file_name(clip)
                file.parent.mkdir(parents=True, exist_ok=True)
                soundfile.write(file, levelled(samples[start:end]), SAMPLE_RATE, "PCM_16")
                update(done / len(clips), f"{done:,} clips")


def _file_name(clip: Recording) -> str:
    return f"{clip.name.replace('|', '%7C').strip()}.wav"


def _speech_span(clip: Recording, recordings: Recordings) -> tuple[float, float]:
    times = recordings.phones(clip).times
    return max(0, times[0, 0] - _MARGIN_SECONDS), min(clip.seconds, times[-1, 1] + _MARGIN_SECONDS)


def _length_fault(seconds: float) -> str | None:
    if seconds > LONGEST_SECONDS:
        return f"it is over {LONGEST_SECONDS} s long, which is likely to exhaust the GPU's memory"
    if seconds < SHORTEST_SECONDS:
        return f"it is under {SHORTEST_SECONDS:.1f} s long, which the recipes can't use"
    return None
