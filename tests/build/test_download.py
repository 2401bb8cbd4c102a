import bz2
import hashlib
import json
import random
import shutil
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from plbert.build.sources import download
from plbert.build.sources.contact import user_agent
from plbert.core.errors import InputError, PlbertError
from plbert.text.language import wiki_language
from tests.helpers import PLAIN, SENTENCES, cli, dump, plain_corpus, rows, serving

NAME = "trwiki-20260101-pages-articles-multistream{}.xml-p{}p999.bz2"


def part(sentences, filler=0):
    noise = [f"<!-- {random.Random(n).randbytes(20_000).hex()} -->" for n in range(filler)]
    return b"".join(bz2.compress(line.encode()) for line in dump([*sentences, *noise]).splitlines(True))


@pytest.fixture
def wiki(monkeypatch):
    """A dump server as Wikimedia runs it. The newest dump is unfinished, and the one before has two parts."""
    files = {NAME.format(10, 500): part(SENTENCES[3:]), NAME.format(2, 1): part(SENTENCES[:3], filler=20)}
    listed = {name: {"size": len(data), "sha1": hashlib.sha1(data).hexdigest()} for name, data in files.items()}
    listed["trwiki-20260101-pages-articles-multistream-index2.txt-p1p999.bz2"] = {"size": 1, "sha1": "0"}
    state = SimpleNamespace(files=files, faults=[], ranges=[], sent=0, down=False)
    pages = {
        "/trwiki/": "".join(
            f'<a href="{d}/">{d}/</a>' for d in ("20251201", "20260101", "20260120", "20260201", "latest")
        ),
        "/trwiki/20260120/dumpstatus.json": json.dumps({"jobs": {"articlesmultistreamdump": {"status": "waiting"}}}),
        "/trwiki/20260101/dumpstatus.json": json.dumps(
            {"jobs": {"articlesmultistreamdump": {"status": "done", "files": listed}}}
        ),
    }

    state.pages = pages

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if state.down or not (data := files.get(self.path.rpartition("/")[2])):
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()

        def do_GET(self):
            data = files.get(self.path.rpartition("/")[2])
            if state.down or not self.headers["User-Agent"].startswith("plbert/"):
                return self.send_error(403)
            if data is None:
                return self.reply(200, pages[self.path].encode()) if self.path in pages else self.send_error(404)
            fault = state.faults.pop(0) if state.faults else None
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            state.ranges.append(first)
            if fault == "busy":
                return self.send_error(503)
            self.reply(*((200, data) if fault == "no ranges" else (206, data[first : last + 1])), cut=fault == "cut")

        def reply(self, status, body, cut=False):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            state.sent += self.wfile.write(body[: len(body) // 2] if cut else body)

    monkeypatch.setattr(download, "RETRY_SECONDS", (0.01, 0.02))
    monkeypatch.setattr(download, "ON_DEMAND_BYTES", 1 << 15)
    with serving(Handler) as url:
        monkeypatch.setenv("PLBERT_DUMP_URL", url)
        yield state


def texts():
    return sorted(row.text for row in rows("data/tr"))


def test_the_newest_complete_dump_is_fetched_once_and_then_works_offline(wiki):
    first = plain_corpus("tr")
    assert texts() == sorted(SENTENCES)
    assert wiki.ranges == [0, 0]
    wiki.down = True
    assert plain_corpus("tr", out="again")["fingerprint"] == first["fingerprint"]
    sources = json.loads(Path("again/manifest.json").read_bytes())["sources"]
    assert [source["name"] for source in sources] == [NAME.format(2, 1), NAME.format(10, 500)]


@pytest.mark.parametrize("faults", [["cut", "busy", "cut"], ["cut", "no ranges"]])
def test_a_broken_transfer_resumes(wiki, faults):
    wiki.faults = faults
    plain_corpus("tr")
    assert wiki.ranges[1] > 0
    assert texts() == sorted(SENTENCES)


def test_after_giving_up_the_next_command_resumes(wiki):
    wiki.faults = ["cut", *["busy"] * 9]
    with pytest.raises(PlbertError, match=r"HTTP 503.*again to resume"):
        plain_corpus("tr")
    wiki.ranges.clear()
    plain_corpus("tr")
    assert wiki.ranges[0] > 0


def test_a_wrong_checksum_is_refused_and_not_cached(wiki):
    wiki.files[NAME.format(2, 1)] = wiki.files[NAME.format(2, 1)][::-1]
    with pytest.raises(PlbertError, match="checksum"):
        plain_corpus("tr")
    assert not [*Path(".cache").rglob("*.bz2"), *Path(".cache").rglob("*.part")]


def test_max_articles_fetches_only_the_beginning(wiki):
    assert plain_corpus("tr", max_articles=3)["articles"] == 3
    assert wiki.sent < len(wiki.files[NAME.format(2, 1)]) / 3
    plain_corpus("tr")
    assert texts() == sorted(SENTENCES)


def test_a_language_without_a_wikipedia(wiki):
    with pytest.raises(InputError, match=r"HTTP 404.*--source"):
        plain_corpus("es")


def test_offline_it_points_to_source():
    assert "--source trwiki" in cli("build-map", *PLAIN, "--lang", "tr", status=2).stderr


def add_export(wiki, date, sentences):
    """One of the monthly content exports, beside a newer one that is still being written."""
    name, folder = f"trwiki-{date}-p1p999.xml.bz2", "/other/mediawiki_content_current/trwiki/"
    wiki.files[name] = part(sentences)
    wiki.pages[folder] = f'<a href="{date}/">a</a><a href="2099-01-01/">b</a>'
    wiki.pages[f"{folder}{date}/xml/bzip2/SHA256SUMS"] = f"{hashlib.sha256(wiki.files[name]).hexdigest()}  {name}\n"


def test_a_corpus_stays_on_its_dump_even_once_server_and_cache_have_lost_it(wiki):
    first = plain_corpus("tr")
    add_export(wiki, "2026-03-01", SENTENCES[:4])
    assert plain_corpus("tr", vocab_size=20)["sentences"] == first["sentences"]
    kept = dict(wiki.files)
    wiki.files.clear()
    shutil.rmtree(".cache")
    assert plain_corpus("tr", vocab_size=20)["sentences"] == first["sentences"]
    wiki.files.update(kept)
    plain_corpus("tr", force=True)
    assert texts() == sorted(SENTENCES[:4])


def test_an_unfinished_build_stays_on_its_dump(wiki):
    wiki.faults = ["cut", *["busy"] * 9]
    with pytest.raises(PlbertError):
        plain_corpus("tr")
    add_export(wiki, "2026-03-01", SENTENCES[:4])
    plain_corpus("tr")
    assert texts() == sorted(SENTENCES)


def test_wikis_go_by_wikimedias_names():
    codes = ("yue", "zh-yue", "nb", "pt_BR", "be-tarask", "be")
    assert [wiki_language(code) for code in codes] == ["zh_yue", "zh_yue", "no", "pt", "be_x_old", "be"]


def test_wikimedia_is_told_who_downloads_or_is_not_asked_at_all(monkeypatch):
    monkeypatch.delenv("PLBERT_CONTACT", raising=False)
    url = "https://dumps.wikimedia.org/trwiki/"  # only the header is made; nothing is requested
    with pytest.raises(InputError, match="Set PLBERT_CONTACT"):
        user_agent(url)
    monkeypatch.setenv("PLBERT_CONTACT", "me@example.org")
    assert "(me@example.org;" in user_agent(url)
