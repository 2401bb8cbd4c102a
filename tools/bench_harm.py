"""Whether `adapt` notices bad timing, with Whisper and without it.

    python tools/bench_harm.py RECORDINGS --lang cs [--work DIR]

Give recordings from a room that rings, such as the Czech actors'. The aligner is made to take their reverberation for
speech, so the voice learns wrong durations. It is adapted once for each listener.
"""

import argparse
import os
from pathlib import Path
from unittest.mock import patch

from joblib import parallel_config

import plbert
from plbert.core.hub import DEFAULT_WHISPER


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--lang", required=True)
    parser.add_argument("--listeners", nargs="+", default=["none", DEFAULT_WHISPER])
    parser.add_argument("--minutes", type=float, help="For `adapt`.")
    parser.add_argument("--work", type=Path, default=Path("bench"))
    options = parser.parse_args()
    os.environ["PLBERT_CACHE"] = str(options.work / "harm-cache")  # so that no right alignment is used again
    with patch("plbert.speech.features._SUBTRACTED", 0), parallel_config("sequential"):
        for listener in options.listeners:
            out = options.work / f"harmed-{Path(listener).name}"
            result = plbert.adapt(
                options.recordings, out=out, lang=options.lang, whisper=listener, minutes=options.minutes
            )
            print(f"--whisper {listener} undid {list(result['dropped'])}: {result['figures'][1]}")


if __name__ == "__main__":
    main()
