"""`serve`: the voices, for other programs."""

import asyncio
import os
from importlib.util import find_spec

from plbert.api.load_voice import open_session
from plbert.core.console import warn
from plbert.core.errors import InputError, PlbertError
from plbert.core.files import PathLike
from plbert.runtime.folder import choose_voice, voices_here
from plbert.server.engine import Engine, served_voices

_WYOMING_PORT = 10_200


def serve(
    run: PathLike | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8880,
    wyoming_port: int | None = None,
    g2p: str | None = None,
) -> None:
    """Serves the voice `run`, which is the default, and all under `voices/`. It returns when it is interrupted.

    If `PLBERT_API_KEY` is set, HTTP requests need that key. Any `host` but this machine's own needs it to be set.
    """
    if not all(map(find_spec, ("starlette", "uvicorn", "wyoming"))):
        raise InputError("`plbert serve` needs the extra plbert[serve]: pip install '.[serve]' in the checkout.")
    from plbert.server.guard import is_loopback
    from plbert.server.running import run_server

    key = os.environ.get("PLBERT_API_KEY")
    if is_loopback(host):
        wyoming_port = _WYOMING_PORT if wyoming_port is None else wyoming_port
    elif not key:
        raise InputError(f"Other machines could reach --host {host}. Set PLBERT_API_KEY to a key that they must send.")
    default = choose_voice(run)
    voices = list(served_voices(default))
    if not voices:
        raise InputError(f"{default.path} doesn't say how it reads text. Export it with --data.")
    for folder in voices_here():
        try:
            voices += served_voices(folder) if folder.name != default.name else ()
        except PlbertError as error:
            warn(f"{folder.path} is not served: {error}")
    asyncio.run(run_server(Engine(voices, open_session, g2p), host, port, wyoming_port, key))
