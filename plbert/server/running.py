"""Opens the ports, and serves until it is stopped."""

import asyncio
import socket
from contextlib import ExitStack

import uvicorn

from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.server.engine import Engine
from plbert.server.openai_api import create_app
from plbert.server.wyoming_api import Connection


async def run_server(engine: Engine, host: str, port: int, wyoming_port: int | None, key: str | None) -> None:
    with ExitStack() as stack:
        stack.callback(engine.close)
        http = stack.enter_context(_listening(host, port, "--port"))
        wyoming = (
            None if wyoming_port is None else stack.enter_context(_listening(host, wyoming_port, "--wyoming-port"))
        )
        await engine.warm_up()
        tell(f"Voices: {', '.join(voice.name for voice in engine.voices)}")
        if wyoming:
            server = await asyncio.start_server(lambda *streams: Connection(engine, *streams).serve(), sock=wyoming)
            stack.callback(server.close)
            tell(f"Wyoming: tcp://{_address(wyoming)}")
        tell(f"A page to try them: http://{_address(http)}/ and OpenAI's API: http://{_address(http)}/v1")
        config = uvicorn.Config(
            create_app(engine, key), log_level="warning", lifespan="off", timeout_graceful_shutdown=2
        )
        await uvicorn.Server(config).serve([http])


def _listening(host: str, port: int, flag: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Can't listen on {host}, port {port}: {error.strerror}. {flag} names another port.") from None


def _address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
