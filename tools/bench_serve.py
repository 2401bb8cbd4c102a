"""`plbert serve` under load: whether each client gets its own text's audio, and whether its memory stays flat.

    python tools/bench_serve.py VOICE [--clients 20] [--requests 1000]

Each client asks for a number of its own, again and again. Its audio must be the same, byte for byte, as when it asked
alone. Some requests are refused or hung up on, as real ones are.
"""

import argparse
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import requests

_ROUNDS = 10


def megabytes(process: psutil.Process) -> int:
    return round(sum(member.memory_info().rss for member in (process, *process.children(recursive=True))) / 1e6)


def measure(address: str, server: psutil.Process, options: argparse.Namespace) -> None:
    def ask(client: int) -> bytes:
        body = {"input": f"{101 + client}.", "response_format": "pcm", "speed": options.speed}
        requests.post(f"{address}/audio/speech", json=body | {"voice": "nobody"}, timeout=600)
        response = requests.post(f"{address}/audio/speech", json=body, timeout=600)
        response.raise_for_status()
        return response.content

    clients, memory, wrong = range(options.clients), [], 0
    alone = list(map(ask, clients))
    assert len(set(alone)) == len(alone)
    turns, started = max(1, options.requests // options.clients // _ROUNDS), time.perf_counter()
    with ThreadPoolExecutor(options.clients) as pool:
        for _ in range(_ROUNDS):
            requests.post(f"{address}/audio/speech", json={"input": "100.\n\n" * 100}, stream=True, timeout=600).close()
            wrong += sum(pool.map(lambda client: sum(ask(client) != alone[client] for _ in range(turns)), clients))
            memory.append(megabytes(server))
    count = _ROUNDS * turns * options.clients
    seconds = time.perf_counter() - started
    print(f"{count:,} requests by {options.clients} clients in {seconds:.0f} s: {wrong} got other audio")
    print(f"MB after each tenth: {memory}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("voice", type=Path)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--speed", type=float, default=4, help="Fast speech makes the benchmark shorter.")
    options = parser.parse_args()
    command = [sys.executable, "-m", "plbert", "serve", f"--run={options.voice}", "--port=0", "--wyoming-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = next(found[0] for line in server.stderr or () if (found := re.search(r"http://\S+/v1", line)))
            measure(address, psutil.Process(server.pid), options)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
