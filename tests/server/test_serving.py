"""`plbert serve` as a process of its own, with the real `openai` and `wyoming` clients and a real browser."""

import asyncio
import base64
import json
import os
import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openai
import psutil
import pytest
import requests
from playwright.sync_api import expect, sync_playwright
from wyoming.client import AsyncClient
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeVoice

import plbert
from plbert.runtime.encoding import as_integers
from plbert.server.engine import MOST_REQUESTS
from plbert.speech.audio import read_audio
from tests.helpers import PLBERT, SENTENCES, browser, cli, edit_json, write

TEXT = " ".join(SENTENCES[:3])
LONG = "Su geldi ve gitti.\n\n" * 200
# A G2P that can end its process, as espeak-ng does on some texts.
CRASHING = """
import os
def g2p(text):
    return os.abort() if "boom" in text else "su " * len(text.split())
"""


@contextmanager
def running(folder, *flags, **env):
    command = [*PLBERT, "serve", "--port", "0", *flags]
    with subprocess.Popen(
        command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | env
    ) as process:
        try:
            printed = ""
            while "/v1" not in printed:
                printed += process.stderr.readline()
                assert process.poll() is None, printed
            wyoming = re.search(r"tcp://\S+", printed)
            url = re.search(r"(http://\S+)/v1", printed)[1]
            yield SimpleNamespace(
                url=url, wyoming=wyoming and wyoming[0], process=psutil.Process(process.pid), folder=folder
            )
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(kokoro_export, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for name in ("tr", "<b>other"):
        shutil.copytree(kokoro_export / "voices/tr", folder / "voices" / name)
    with running(folder, "--run", "voices/tr", "--wyoming-port", "0") as started:
        yield started


def post(server, headers=None, stream=False, **body):
    return requests.post(
        f"{server.url}/v1/audio/speech",
        json={"response_format": "pcm"} | body,
        headers=headers,
        stream=stream,
        timeout=90,
    )


def spoken(server, text):
    return as_integers(np.concatenate(list(plbert.load_voice(server.folder / "voices/tr").stream(text)))).tobytes()


def test_the_openai_client_gets_every_format_with_any_model_and_its_own_voice_names(server):
    client, wanted = openai.OpenAI(base_url=f"{server.url}/v1", api_key="any"), spoken(server, TEXT)
    for kind in ("mp3", "opus", "aac", "flac", "wav"):
        client.audio.speech.create(model="tts-1", voice="alloy", input=TEXT, response_format=kind).write_to_file(
            f"a.{kind}"
        )
        assert len(read_audio(Path(f"a.{kind}"))) == pytest.approx(len(wanted) / 2, abs=3000)
    asked = {"model": "kokoro", "voice": {"id": "tr"}, "input": TEXT, "response_format": "pcm", "instructions": "Calm."}
    with client.audio.speech.with_streaming_response.create(**asked) as response:
        assert b"".join(response.iter_bytes()) == wanted
    assert len(client.audio.speech.create(**asked, speed=0.25).content) > 2 * len(wanted)
    *deltas, done = (
        json.loads(line[6:]) for line in post(server, input=TEXT, stream_format="sse").iter_lines() if line
    )
    assert len(deltas) == 3 and b"".join(base64.b64decode(delta["audio"]) for delta in deltas) == wanted
    assert done["type"] == "speech.audio.done" and [model.id for model in client.models.list()] == ["plbert"]
    voices = requests.get(f"{server.url}/v1/audio/voices", timeout=9).json()["voices"]
    assert [voice["id"] for voice in voices] == ["tr", "<b>other"]
    with pytest.raises(openai.BadRequestError, match="There is no voice"):
        client.audio.speech.create(model="tts-1", voice="voices/tr", input="Su.")


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"input": "a" * 4097},
        {"input": "Su.", "x": "a" * 200_000},
        {"input": "…"},
        {"input": "Su.", "speed": 9},
        {"input": "Su.", "response_format": "midi"},
    ],
)
def test_bad_input_gets_a_400_in_openais_shape(server, body):
    response = post(server, **body)
    assert response.status_code == 400 and set(response.json()["error"]) == {"message", "type", "param", "code"}


def test_a_page_from_another_origin_is_refused(server):
    for headers in ({"Origin": "https://example.org"}, {"Origin": "null"}, {"Host": "example.org"}):
        assert post(server, headers, input="Su.").status_code == 403
    with socket.create_connection(("127.0.0.1", int(server.wyoming.rpartition(":")[2]))) as connection:
        connection.sendall(b'POST / HTTP/1.1\r\n\r\n{"type": "describe"}\n')
        assert connection.recv(100) == b""


def test_clients_at_once_get_their_own_audio(server):
    texts = [f"{100 + number} gemi geldi." for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        together = list(pool.map(lambda text: post(server, input=text).content, texts))
    assert together == [post(server, input=text).content for text in texts] and len(set(together)) == 20


def test_a_full_queue_gives_429_and_clients_that_hang_up_stop_their_work(server):
    silences = ["[pause:10s]" * 300] * (MOST_REQUESTS - 2)  # these wait for their clients to read
    waiting = [post(server, input=text, stream=True) for text in (*silences, LONG, LONG)]
    assert post(server, input="Su.").status_code == 429
    for response in waiting:
        response.close()
    time.sleep(0.5)
    assert server.process.cpu_percent(1) < 10 and post(server, input="Su.").ok


def test_wyoming_speaks_a_stream_as_it_speaks_the_whole_text(server):
    async def until(client, last):
        events = [await client.read_event()]
        while events[-1].type != last:
            events.append(await client.read_event())
        return events

    async def talk():
        async with AsyncClient.from_uri(server.wyoming) as client:
            await client.write_event(Describe().event())
            (program,) = Info.from_event(await client.read_event()).tts
            assert program.supports_synthesize_streaming and program.voices[0].languages == ["tr"]
            await client.write_event(Synthesize(TEXT).event())
            whole = await until(client, "audio-stop")
            await client.write_event(SynthesizeStart(SynthesizeVoice(name="tr")).event())
            for start in range(0, len(TEXT), 7):
                await client.write_event(SynthesizeChunk(TEXT[start : start + 7]).event())
            streamed = await until(client, "audio-chunk")  # it begins before the text has ended
            await client.write_event(Synthesize(TEXT).event())
            await client.write_event(SynthesizeStop().event())
            streamed += await until(client, "synthesize-stopped")
            await client.write_event(Synthesize("Su.", SynthesizeVoice(name="nobody")).event())
            assert "There is no voice" in (await client.read_event()).data["text"]
        return whole, streamed

    for events in asyncio.run(asyncio.wait_for(talk(), 60)):
        assert [event.type for event in events if not event.payload][:2] == ["audio-start", "audio-stop"]
        assert b"".join(event.payload or b"" for event in events) == spoken(server, TEXT)


def test_the_page_speaks_shows_phonemes_and_tries_a_respelling(server):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser()).new_page()
        page.goto(server.url)
        page.get_by_label("Voice").select_option("<b>other")
        page.get_by_label("Text").fill("Whittaker geldi.")
        page.get_by_label("Word").fill("Whittaker")
        page.get_by_label("Respelling").fill("vitıkır")
        page.get_by_role("button").click()
        wanted = plbert.phonemize("vitıkır geldi.", run=server.folder / "voices/tr")[0].phonemes
        expect(page.locator("dd")).to_have_text(wanted, timeout=30_000)
        expect(page.get_by_role("button")).to_be_enabled(timeout=30_000)
        assert page.locator("audio").evaluate("audio => audio.duration") > 0.3
        assert page.locator("#entry").inner_text() == "Whittaker = vitıkır" and page.locator("b").count() == 0
        assert page.get_by_role("alert").all_inner_texts() in ([], [""])


def test_other_machines_need_a_key_and_a_crash_fails_one_request(kokoro_export):
    shutil.copytree(kokoro_export / "voices/tr", "voices/tr")
    assert "PLBERT_API_KEY" in cli("serve", "--host", "0.0.0.0", status=2).stderr
    shutil.copytree("voices/tr", "voices/own")
    write("crashing.py", CRASHING)
    edit_json(Path("voices/own/pipeline.json"), lambda spec: spec.update(g2p="crashing:g2p"))
    edit_json(Path("voices/own/export.json"), lambda record: record["fingerprints"].pop("pipeline"))
    with running(Path.cwd(), "--wyoming-port", "0", "--g2p", "crashing:g2p", PLBERT_API_KEY="secret") as server:
        key = {"Authorization": "Bearer secret"}
        assert [post(server, headers, input="Su.").status_code for headers in ({}, {"Authorization": "Bearer x"})] == [
            401,
            401,
        ]
        assert requests.get(f"{server.url}/v1/audio/voices", timeout=9).ok
        with ThreadPoolExecutor(3) as pool:
            texts = ["Su geldi.", "boom geldi.", "Su gitti."]
            assert list(pool.map(lambda text: post(server, key, input=text, voice="own").status_code, texts)) == [
                200,
                400,
                200,
            ]
