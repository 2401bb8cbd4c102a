"""Wikimedia's User-Agent policy asks every program to say who runs it. plbert has no address of its own to give."""

import os
import re
import sys
from urllib.parse import urlsplit

import requests

from plbert import __version__
from plbert.core.console import tell
from plbert.core.errors import InputError
from plbert.core.files import cache_folder, write_text

_CONTACT = re.compile(r"[!-~]+@[!-~]+\.[!-~]+|https?://[!-~]+")
_WHY = "Wikimedia asks whoever downloads from it for an email address or a web page."


def user_agent(url: str) -> str:
    is_wikimedias = re.search(r"(^|\.)wikimedia\.org$", urlsplit(url).hostname or "")
    contact = os.environ.get("PLBERT_CONTACT") or (_asked_once() if is_wikimedias else "")
    if is_wikimedias and not _CONTACT.search(contact):
        raise InputError(f"{_WHY} Set PLBERT_CONTACT to yours, or give --source for text of your own.")
    about = f"{contact}; builds a speech synthesis corpus" if contact else "builds a speech synthesis corpus"
    return f"plbert/{__version__} ({about}) python-requests/{requests.__version__}"


def _asked_once() -> str:
    """Asks on a terminal, and remembers the answer."""
    file = cache_folder() / "contact.txt"
    if file.is_file():
        return file.read_text(encoding="utf-8").strip()
    if not sys.stdin.isatty():
        return ""
    tell(f"{_WHY} It goes only to Wikimedia, and is kept in {file}. Yours:")
    contact = sys.stdin.readline().strip()
    if _CONTACT.fullmatch(contact):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_text(file, contact)
    return contact
