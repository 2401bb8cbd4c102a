"""The G2P back ends besides espeak-ng. Those for scripts without spaces, which it can't read, are extras."""

import re
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import NamedTuple

from plbert.core.errors import InputError
from plbert.text import espeak
from plbert.text.g2p import G2P
from plbert.text.language import base_language, scripts_of


class BackEnd(NamedTuple):
    language: str
    name: str
    module: str
    packages: tuple[str, ...]

    @property
    def advice(self) -> str:
        return f"pip install '.[{self.language}]' in the checkout, or pip install {' '.join(self.packages)}"


BACK_ENDS = {
    "pypinyin": BackEnd("zh", "Chinese (Mandarin)", "chinese", ("pypinyin", "rjieba", "pinyin-to-ipa")),
    "openjtalk": BackEnd("ja", "Japanese", "japanese", ("pyopenjtalk-plus",)),
    "turkce-vurgu": BackEnd("tr", "Turkish", "turkish", ("turkce-vurgu",)),
}
_SCRIPTS = {"Hani", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
_OTHER_CODES = {"cmn": "zh"}


def is_unspaced(code: str) -> bool:
    return bool(_SCRIPTS & set(scripts_of(code)))


def back_end_for(code: str) -> str | None:
    """The back end that a language without spaces needs, if it is such a language."""
    base = base_language(code)
    if {"yue", "hak", "nan"} & set(re.split("[-_]", code.lower())):  # as in zh-yue: other languages in the same script
        return None
    base = _OTHER_CODES.get(base, base)
    return next((g2p for g2p, known in BACK_ENDS.items() if known.language == base and is_unspaced(base)), None)


def installed_version(g2p: str) -> str:
    known = BACK_ENDS[g2p]
    try:
        versions = [version(package) for package in known.packages]
    except PackageNotFoundError:
        raise InputError(f"{known.name} with {g2p} needs the extra plbert[{known.language}]: {known.advice}.") from None
    if known.language == "zh":  # espeak-ng reads its Latin words
        versions.append(espeak.installed()[0])
    return "/".join(versions)


def open_reader(g2p: str) -> G2P:
    return import_module(f"plbert.text.{BACK_ENDS[g2p].module}").Reader()
