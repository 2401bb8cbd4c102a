"""The process that `launch` starts for one device. It reads its job from a file, and writes its outcome to another."""

import os
import pickle
import sys
import threading
import traceback
from pathlib import Path

from plbert.errors import PlbertError
from plbert.files import atomic_write


def main() -> None:
    os.dup2(2, 1)  # standard output is the launcher's, for --json
    threading.Thread(target=_die_with_launcher, daemon=True).start()
    job, reply = map(Path, sys.argv[1:])
    try:
        outcome, status = pickle.loads(job.read_bytes())(), 0
    except PlbertError as error:
        outcome, status = error, 1
    except (Exception, KeyboardInterrupt):
        outcome, status = traceback.format_exc()[-3000:], 1
    with atomic_write(reply) as draft:
        draft.write_bytes(pickle.dumps(outcome))
    sys.stderr.flush()
    # A broken process group can hang in its destructor.
    os._exit(status)


def _die_with_launcher() -> None:
    """Ends this process when its launcher dies. Otherwise it would go on writing to the run, and keep its GPU."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
