"""A cached download that resumes by range, retries with back-off, and is checked before it counts as whole."""

import hashlib
import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import requests

from plbert.build.sources.contact import user_agent
from plbert.core.console import progress, warn
from plbert.core.errors import PlbertError
from plbert.core.files import exclusive

RETRY_SECONDS: tuple[float, ...] = (1, 2, 4, 8, 16, 32, 60)
ON_DEMAND_BYTES = 1 << 20
_TIMEOUTS = (4, 30)  # to connect, and between bytes
_BUSY = (408, 429, 500, 502, 503, 504)


def get(url: str, byte_range: str | None = None, method: str = "GET") -> requests.Response:
    """Sends a GET request, and retries while the server is busy. A failure to connect is raised."""
    headers = {"User-Agent": user_agent(url)}
    if byte_range or method == "HEAD":
        headers["Accept-Encoding"] = "identity"
    if byte_range:
        headers["Range"] = f"bytes={byte_range}"
    for pause in (*RETRY_SECONDS[:4], None):
        response = requests.request(method, url, headers=headers, timeout=_TIMEOUTS, stream=bool(byte_range))
        if response.status_code not in _BUSY or pause is None:
            break
        response.close()
        asked = response.headers.get("Retry-After", "")
        time.sleep(min(int(asked), 120) if asked.isdecimal() else pause)
    response.raise_for_status()
    return response


@dataclass(frozen=True)
class Download:
    url: str
    path: Path
    checksum: str  # SHA-1 or SHA-256

    @cached_property
    def size(self) -> int:
        if self.path.exists():
            return self.path.stat().st_size
        try:
            return int(get(self.url, method="HEAD").headers["Content-Length"])
        except (requests.RequestException, KeyError) as error:
            raise PlbertError(
                f"Can't download {self.url} ({error}). Wikimedia keeps a dump for some months; --force "
                "takes the newest."
            ) from error

    @property
    def _partial(self) -> Path:
        return self.path.with_name(self.path.name + ".part")

    @contextmanager
    def open(self, on_demand: bool) -> Iterator[io.FileIO]:
        """With `on_demand`, only what is read is fetched."""
        if self.path.exists() and not self._matches(self.path):
            warn(f"{self.path} is damaged; fetching it again.")
            self.path.unlink()
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with exclusive(self.path.with_suffix(".lock"), f"Another process is downloading {self.path.name}."):
                self._partial.touch()
                if on_demand:
                    with _GrowingFile(self._partial, lambda end: self._fetch(min(end, self.size))) as file:
                        yield file
                    if self._have() >= self.size:
                        self._finish()
                    return
                with progress(f"downloading {self.path.name}") as update:
                    self._fetch(self.size, lambda have: update(have / self.size, f"{have / 1e6:,.0f} MB"))
                self._finish()
        with io.FileIO(self.path) as whole:
            yield whole

    def _fetch(self, end: int, report: Callable[[int], None] = lambda _: None) -> None:
        failures = 0
        while (have := self._have()) < end:
            try:
                self._request(have, end, report)
                problem = "the server ended the transfer early"
            except requests.RequestException as error:
                problem = f"HTTP {error.response.status_code}" if error.response is not None else "the connection broke"
                if error.response is not None and error.response.status_code not in _BUSY:
                    failures = len(RETRY_SECONDS)
            if self._have() > have:
                failures = 0
            elif failures < len(RETRY_SECONDS):
                warn(f"{problem}; trying again in {RETRY_SECONDS[failures]} s.")
                time.sleep(RETRY_SECONDS[failures])
                failures += 1
            else:
                raise PlbertError(f"Can't download {self.url}: {problem}. Run the command again to resume from here.")

    def _request(self, have: int, end: int, report: Callable[[int], None]) -> None:
        with get(self.url, f"{have}-{end - 1}") as response, self._partial.open("r+b") as file:
            # A server that ignores the range starts from the beginning.
            file.seek(have if response.status_code == 206 else 0)
            for chunk in response.iter_content(1 << 14):
                file.write(chunk)
                report(file.tell())

    def _finish(self) -> None:
        if not self._matches(self._partial):
            self._partial.unlink()
            raise PlbertError(f"{self.url} doesn't match its checksum and was discarded. Run the command again.")
        self._partial.replace(self.path)

    def _have(self) -> int:
        return self._partial.stat().st_size

    def _matches(self, path: Path) -> bool:
        algorithm = "sha1" if len(self.checksum) == 40 else "sha256"
        with path.open("rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest() == self.checksum


class _GrowingFile(io.FileIO):
    def __init__(self, path: Path, fetch_up_to: Callable[[int], None]) -> None:
        super().__init__(path)
        self._fetch_up_to = fetch_up_to

    def readinto(self, buffer: Any) -> int | None:
        count = super().readinto(buffer)
        if count:
            return count
        self._fetch_up_to(self.tell() + ON_DEMAND_BYTES)
        return super().readinto(buffer)
