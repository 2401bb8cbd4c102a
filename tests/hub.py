"""A stand-in for the Hugging Face Hub that serves one repository."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

from plbert.core.hub import _REVISIONS
from tests.helpers import serving


def hub(repository, files, card=None):
    revision = _REVISIONS.get(repository, "a" * 40)

    def entry(name):
        if name not in files:
            return {"type": "directory", "path": name, "oid": revision}
        return {"type": "file", "path": name, "size": len(files[name]), "oid": hashlib.sha1(files[name]).hexdigest()}

    folders = sorted({name.rpartition("/")[0] for name in files} - {""})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            _, found, rest = unquote(url.path).partition(f"/{repository}")
            kind, name = re.fullmatch(r"/?([^/]*)/?[^/]*/?(.*)", rest).groups()
            if found and kind in ("", "revision"):
                siblings = [{"rfilename": name} for name in files]
                self.reply({"id": repository, "sha": revision, "siblings": siblings, "cardData": card or {}})
            elif kind == "tree" and name in ("", *folders):
                deep = "recursive=true" in url.query.lower()
                inside = [p for p in [*folders, *files] if p.rpartition("/")[0] == name or (deep and not name)]
                self.reply([entry(path) for path in inside])
            elif kind == "paths-info":
                asked = unquote(self.rfile.read(int(self.headers["Content-Length"])).decode())
                self.reply([entry(path) for path in [*folders, *files] if re.search(f'[="]{path}($|[&"])', asked)])
            elif kind == "resolve" and name in files:
                first, last = re.findall(r"\d+", self.headers.get("Range", f"0-{len(files[name])}"))
                self.reply(
                    files[name][int(first) : int(last) + 1], 206 if "Range" in self.headers else 200, entry(name)["oid"]
                )
            else:
                self.reply(b"", 404)

        do_HEAD = do_POST = do_GET

        def reply(self, body, status=200, tag=""):
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            headers = {"Content-Length": len(body), "X-Repo-Commit": revision, "ETag": f'"{tag}"'}
            for name, value in (headers | ({"X-Error-Code": "EntryNotFound"} if status == 404 else {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

    return serving(Handler)


def use_hub(patch, address, cache):
    """For this process, which has read its environment already."""
    patch.setattr(constants, "ENDPOINT", address)
    patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    patch.setattr(constants, "HF_HUB_CACHE", str(cache))
