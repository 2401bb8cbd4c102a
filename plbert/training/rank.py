"""The process that `launch` starts for one device. It answers with its result or its error."""

import os
import pickle
import sys
import threading
import traceback
from typing import Any

from plbert.errors import PlbertError
from plbert.files import private_stdout


def main() -> None:
    reply = private_stdout()
    request = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_launcher, daemon=True).start()
    outcome: Any
    try:
        from plbert.training.train import train_here  # slow, so only once a killed launcher takes us with it

        outcome = train_here(request)
    except PlbertError as error:
        outcome = error
    except (Exception, KeyboardInterrupt):
        outcome = traceback.format_exc()[-3000:]
    reply.write(pickle.dumps(outcome))
    sys.stderr.flush()
    # A broken process group can hang in its destructor.
    os._exit(0 if isinstance(outcome, dict) else 1)


def _die_with_launcher() -> None:
    """An orphan would hold the run's lock and its GPU for ever."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
