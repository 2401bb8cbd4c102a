"""The process that `launch` starts for one device. It reads its job from a folder, and leaves its outcome there."""

import os
import pickle
import sys
import threading
import time
import traceback
from pathlib import Path

from plbert.core.errors import PlbertError
from plbert.core.files import atomic_write


def main() -> None:
    os.dup2(2, 1)  # standard output is the launcher's, for --json
    folder, launcher = Path(sys.argv[1]), int(sys.argv[2])
    threading.Thread(target=_die_with, args=(launcher,), daemon=True).start()
    try:
        outcome = pickle.loads((folder / "job").read_bytes())()
    except PlbertError as error:
        outcome = error
    except (Exception, KeyboardInterrupt):
        outcome = RuntimeError(traceback.format_exc()[-3000:])
    with atomic_write(folder / f"{os.environ['RANK']}.outcome") as draft:
        draft.write_bytes(pickle.dumps(outcome))
    sys.stderr.flush()
    os._exit(isinstance(outcome, Exception))  # a broken process group can hang in its destructor


def _die_with(launcher: int) -> None:
    """A process whose launcher was killed would go on writing to the run, and keep its GPU."""
    while os.getppid() == launcher:
        time.sleep(0.02)
    os._exit(1)


if __name__ == "__main__":
    main()
