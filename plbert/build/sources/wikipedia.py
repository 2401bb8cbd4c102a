"""A language's dump at Wikimedia. Dated dumps never change; the files under `latest/` do.

There are two series: the legacy XML dumps, and the monthly content exports that are to replace them.
"""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import requests

from plbert.build.drops import Drops
from plbert.build.sources.document import Document, ReadOptions, Source
from plbert.build.sources.download import Download, get
from plbert.build.sources.dump import read_dump
from plbert.core.console import tell, warn
from plbert.core.decoding import open_bytes
from plbert.core.errors import InputError
from plbert.core.files import cache_folder, read_json, write_json
from plbert.corpus.manifest import SourceRecord
from plbert.text.language import wiki_language

_SERVER = "https://dumps.wikimedia.org"
_EXPORTS = "other/mediawiki_content_current"
# Each holds all articles, in one file for a small wiki and in several for a large one.
_JOBS = ("articlesmultistreamdump", "articlesdump")
_PART = re.compile(
    r"(?P<wiki>\w+wiki)-(?P<date>\d{8}|\d{4}-\d\d-\d\d)"
    r"(?:-pages-articles(?:-multistream)?(?P<number>\d*)\.xml(?:-p(?P<page>\d+)p\d+)?|-p(?P<first>\d+)\w*\.xml)\.bz2"
)
# The name of each file of a dump, with its checksum.
Files = dict[str, str]


class DumpPart(Source):
    licence = "CC BY-SA 4.0"
    size = 1  # parts are about equal, and not every listing has sizes

    def __init__(self, name: str, checksum: str, options: ReadOptions) -> None:
        self.name, self.version, self._options = name, checksum, options
        wiki, date = _parts_of(name)
        folder = f"{_EXPORTS}/{wiki}/{date}/xml/bzip2" if "-" in date else f"{wiki}/{date}"
        self._download = Download(f"{_server()}/{folder}/{name}", _cache(wiki) / date / name, checksum)

    def documents(self, drops: Drops) -> Iterator[Document]:
        with self._download.open(self._options.partly) as raw, open_bytes(io.BufferedReader(raw), self.name) as content:
            for document in read_dump(content, self, self._options, drops):
                self.done = raw.tell() / self._download.size
                yield document


def dump_parts(options: ReadOptions, begun_with: Sequence[SourceRecord]) -> list[Source]:
    """The dump that the corpus was begun with, if it was one of this wiki; else the newest complete one."""
    wiki = f"{wiki_language(options.language)}wiki"
    files = {source.name: source.version for source in begun_with}
    if files and all((part := _PART.fullmatch(name)) and part["wiki"] == wiki for name in files):
        tell(
            f"Staying on {wiki} of {_parts_of(min(files))[1]}, which this corpus began with; --force takes the newest."
        )
    else:
        files = _newest(wiki, options.language)
        date = _parts_of(min(files))[1]
        (_cache(wiki) / date).mkdir(parents=True, exist_ok=True)
        write_json(
            _cache(wiki) / date / "files.json", {"files": {name: {"checksum": sha} for name, sha in files.items()}}
        )
        tell(f"Source: {wiki} of {date}, in {len(files)} file(s), kept in {_cache(wiki) / date}.")
    return [DumpPart(name, checksum, options) for name, checksum in files.items()]


def _newest(wiki: str, language: str) -> Files:
    dumps, failure = [], None
    for series in (_newest_legacy_dump, _newest_export):
        try:
            dumps.append(series(wiki))
        except requests.RequestException as error:
            failure = failure or error
    if any(dumps):
        # Of the same month the legacy dump comes first: it has only the articles, and so is smaller.
        return max(filter(None, dumps), key=lambda files: _parts_of(min(files))[1].replace("-", "")[:6])
    files = _newest_cached(wiki)
    if files:
        warn(f"{_server()} gives no dump of {wiki}; using the one in {_cache(wiki)}.")
        return files
    cause = "none is complete" if not failure else "no connection"
    if failure and failure.response is not None:
        cause = f"HTTP {failure.response.status_code}"
    raise InputError(
        f"Can't get a dump of {wiki} from {_server()} ({cause}). Give a file instead: plbert build-map --lang "
        f"{language} --source {wiki}-latest-pages-articles.xml.bz2 (text, JSON Lines, CSV and Parquet work too)."
    ) from failure


def _newest_legacy_dump(wiki: str) -> Files:
    """The newest date's folder exists while its dump is still being written, so ask each one's status."""
    for folder in _dated_folders(f"{_server()}/{wiki}"):
        with suppress(requests.HTTPError, requests.JSONDecodeError):
            jobs = get(f"{folder}/dumpstatus.json").json().get("jobs", {})
            for job in (jobs.get(name, {}) for name in _JOBS):
                files = _in_order({name: file.get("sha1") for name, file in job.get("files", {}).items()})
                if job.get("status") == "done" and files and all(files.values()):
                    return files
    return {}


def _newest_export(wiki: str) -> Files:
    """An export is complete once it has its checksums."""
    for folder in _dated_folders(f"{_server()}/{_EXPORTS}/{wiki}"):
        with suppress(requests.HTTPError):
            listed = re.findall(r"(?m)^([0-9a-f]{64}) [ *](?:\./)?(\S+)", get(f"{folder}/xml/bzip2/SHA256SUMS").text)
            files = _in_order({name: checksum for checksum, name in listed})
            if files:
                return files
    return {}


def _newest_cached(wiki: str) -> Files:
    for listing in sorted(_cache(wiki).glob("*/files.json"), key=lambda path: str(path).replace("-", ""), reverse=True):
        files = read_json(listing)["files"]
        if all((listing.parent / name).is_file() for name in files):
            return {name: file.get("checksum") or file["sha1"] for name, file in files.items()}
    return {}


def _dated_folders(url: str) -> list[str]:
    dates = re.findall(r'href="(?:[^"]*/)?(\d{8}|\d{4}-\d\d-\d\d)/?"', get(f"{url}/").text)
    return [f"{url}/{date}" for date in sorted(set(dates), reverse=True)]


def _in_order(files: Files) -> Files:
    parts = filter(None, map(_PART.fullmatch, files))
    ordered = sorted(parts, key=lambda part: (int(part["number"] or 0), int(part["page"] or part["first"] or 0)))
    return {part[0]: files[part[0]] for part in ordered}


def _parts_of(name: str) -> tuple[str, str]:
    part = _PART.fullmatch(name)
    assert part
    return part["wiki"], part["date"]


def _server() -> str:
    return os.environ.get("PLBERT_DUMP_URL", _SERVER).rstrip("/")


def _cache(wiki: str) -> Path:
    return cache_folder() / "dumps" / wiki
