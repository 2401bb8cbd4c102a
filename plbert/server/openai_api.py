"""OpenAI's speech API, the lists that Open WebUI reads, and the page."""

import asyncio
import base64
import io
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from plbert.core.errors import InputError, PlbertError
from plbert.runtime.encoding import FORMATS, encoder
from plbert.server.engine import MOST_CHARACTERS, BusyError, Engine, ServedVoice
from plbert.server.guard import check_caller
from plbert.server.reading import Script

_MOST_BYTES = 100_000
_MODEL = "plbert"
_PAGE_POLICY = "default-src 'self'; style-src 'unsafe-inline'; media-src blob:; img-src data:; frame-ancestors 'none'"


class VoiceId(BaseModel):
    id: str


class SpeechRequest(BaseModel):
    """Any other field, such as the model, is ignored."""

    input: str = Field(max_length=MOST_CHARACTERS)
    voice: str | VoiceId | None = None
    speed: float = 1
    response_format: Literal["mp3", "opus", "aac", "flac", "wav", "pcm"] = "mp3"
    stream_format: Literal["audio", "sse"] = "audio"
    respellings: dict[str, str] = Field(default_factory=dict, max_length=20)  # plbert's own


def create_app(engine: Engine, key: str | None) -> Starlette:
    def open_route(path: str, respond: Callable[[], Response]) -> Route:
        """Open WebUI asks for its lists without the key."""

        async def endpoint(request: Request) -> Response:
            check_caller(request, key, needs_key=False)
            return respond()

        return Route(path, endpoint)

    def file_route(path: str, name: str) -> Route:
        headers = {"Content-Security-Policy": _PAGE_POLICY}
        return open_route(path, lambda: FileResponse(Path(__file__).with_name(name), headers=headers))

    async def phonemes(request: Request) -> Response:
        asked = await _parsed(request, key)
        with engine.place_in_queue():
            _, script = await _read(engine, asked)
        sentences = [{"text": piece.text, "phonemes": piece.phonemes} for piece in script.pieces if piece.words]
        return JSONResponse({"sentences": sentences, "left_out": script.left_out})

    async def speech(request: Request) -> Response:
        return _SpeechResponse(engine, await _parsed(request, key))

    voices = [{"id": voice.name, "name": voice.name, "language": voice.spec.language} for voice in engine.voices]
    models = [{"id": _MODEL, "object": "model", "created": 0, "owned_by": _MODEL}]
    routes = [
        file_route("/", "page.html"),
        file_route("/page.js", "page.js"),
        open_route("/v1/audio/voices", lambda: JSONResponse({"voices": voices})),
        open_route("/v1/audio/models", lambda: JSONResponse({"models": models})),
        open_route("/v1/models", lambda: JSONResponse({"object": "list", "data": models})),
        Route("/v1/audio/speech", speech, methods=["POST"]),
        Route("/v1/audio/phonemes", phonemes, methods=["POST"]),
    ]
    handled = (HTTPException, PlbertError, ValidationError, ClientDisconnect, Exception)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(handled, _error_response))


class _SpeechResponse(Response):
    """It holds a place in the queue until it has been sent or the client has hung up."""

    def __init__(self, engine: Engine, asked: SpeechRequest) -> None:
        super().__init__()
        self._engine = engine
        self._asked = asked

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._engine.place_in_queue():
            sending = asyncio.create_task(self._send(send))
            hanging_up = asyncio.ensure_future(receive())  # the body has been read, so only that can come
            hanging_up.add_done_callback(lambda _: sending.cancel())
            try:
                await asyncio.wait([sending])
            finally:
                hanging_up.cancel()
            if not sending.cancelled():
                sending.result()

    async def _send(self, send: Send) -> None:
        """The status waits for the first sentence, so that a voice which can't speak gives an error."""
        asked = self._asked
        voice, script = await _read(self._engine, asked)
        if not script.pieces:
            raise InputError("There is no word to say in this text.")
        chunks, media_type = _audio(self._engine, script, voice, asked), FORMATS[asked.response_format].media_type
        if asked.stream_format == "sse":
            chunks, media_type = _events(chunks, script), "text/event-stream"
        async with aclosing(chunks):
            first = await anext(chunks)
            await send(
                {"type": "http.response.start", "status": 200, "headers": [(b"content-type", media_type.encode())]}
            )
            await send({"type": "http.response.body", "body": first, "more_body": True})
            async for chunk in chunks:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})


class _Pipe:
    """A file that can't seek, so an encoder writes nothing that it would go back to."""

    def __init__(self) -> None:
        self._content = bytearray()

    def write(self, data: bytes) -> int:
        self._content += data
        return len(data)

    def take(self) -> bytes:
        content, self._content = bytes(self._content), bytearray()
        return content


async def _audio(
    engine: Engine, script: Script, voice: ServedVoice, asked: SpeechRequest
) -> AsyncGenerator[bytes, None]:
    """FLAC is sent whole, since many programs can't read one that doesn't state its length."""
    file = io.BytesIO() if asked.response_format == "flac" else _Pipe()
    with encoder(file, asked.response_format) as write:
        async with aclosing(engine.speech(script.pieces, voice, asked.speed)) as speech:
            async for samples in speech:
                write(samples)
                if isinstance(file, _Pipe):
                    yield file.take()
    yield file.take() if isinstance(file, _Pipe) else file.getvalue()


async def _events(chunks: AsyncGenerator[bytes, None], script: Script) -> AsyncGenerator[bytes, None]:
    def event(kind: str, **content: object) -> bytes:
        return f"data: {json.dumps({'type': f'speech.audio.{kind}', **content})}\n\n".encode()

    async with aclosing(chunks):
        async for chunk in chunks:
            yield event("delta", audio=base64.b64encode(chunk).decode()) if chunk else b""
    tokens = sum(len(piece.ids) for piece in script.pieces)
    yield event("done", usage={"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens})


async def _parsed(request: Request, key: str | None) -> SpeechRequest:
    check_caller(request, key, needs_key=True)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            raise InputError(
                f"The request has over {_MOST_BYTES:,} bytes. Send at most {MOST_CHARACTERS:,} characters."
            )
    return SpeechRequest.model_validate_json(body)


async def _read(engine: Engine, asked: SpeechRequest) -> tuple[ServedVoice, Script]:
    voice = engine.voice(asked.voice.id if isinstance(asked.voice, VoiceId) else asked.voice)
    return voice, await engine.read(asked.input, voice, asked.speed, asked.respellings)


async def _error_response(_request: Request, error: Exception) -> Response:
    status, message, field = 500, str(error) if isinstance(error, PlbertError) else "The server failed.", None
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        field = str(first["loc"][0]) if first["loc"] else None
        status, message = 400, f"{field or 'The body'}: {first['msg']}."
    elif isinstance(error, BusyError | InputError | ClientDisconnect):
        status = 429 if isinstance(error, BusyError) else 400
    kind = {429: "rate_limit_error", 500: "server_error"}.get(status, "invalid_request_error")
    return JSONResponse({"error": {"message": message, "type": kind, "param": field, "code": None}}, status)
