"""Language codes, and the rules in `configs/languages/` that make a language's text speakable."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import langcodes

from plbert.config import Settings, validated
from plbert.core.decoding import read_yaml
from plbert.core.errors import InputError, suggest
from plbert.core.files import PathLike, shipped

# Where the language's usual code is not the name of an espeak-ng voice, or names several.
_VOICES = {"en": "en-us", "fr": "fr-fr", "no": "nb", "es-es": "es", "chr": "chr-US-Qaaa-x-west"}
# Where Wikimedia's list of databases has another name than the language's code.
_WIKIS = {"nb": "no", "cmn": "zh", "kok": "gom", "nci": "nah", "gsw": "als", "bho": "bh", "fil": "tl", "nrf": "nrm"}
_WIKIS |= {"yue": "zh_yue", "nan": "zh_min_nan", "lzh": "zh_classical", "vro": "fiu_vro", "sgs": "bat_smg"}
_WIKIS |= {"rup": "roa_rup", "cbk": "cbk_zam", "egl": "eml", "kmr": "ku", "be-tarask": "be_x_old", "nds-nl": "nds_nl"}
_WIKIS |= {name.replace("_", "-"): name for name in _WIKIS.values()}
_SCRIPTS = {"grc": ("Grek",), "ko": ("Hang",), "sr": ("Cyrl", "Latn"), "ja": ("Hani", "Hira", "Kana")}
_SCRIPTS |= {"hyw": ("Armn",), "nog": ("Cyrl",)}


class Rule(Settings):
    match: str
    say: str
    when: str = ""


# A text, or one for each CLDR plural category (`one`, `few`, `many`, `other`) or exact value.
Forms = str | dict[str, str]


# A pattern, with its replacement or with a table that maps each letter of the match.
Rewrite = tuple[str, str | dict[str, str]]


class Reading(Settings):
    """What a language says for numbers, where CLDR doesn't know or says otherwise."""

    word_break: str = ""
    respell: tuple[Rule, ...] = ()
    words: dict[str, str] = {}
    ordinal_dot: bool | None = None
    ordinals: tuple[str, ...] = ()
    suffixes: bool = False
    day_before_month: str = ""
    years: bool = True
    year_in_hundreds: str = ""
    decimal: Forms | None = None
    fraction: Forms | None = None
    mixed_fraction: Forms | None = None
    date: Forms | None = None
    time: Forms | None = None
    time_with_seconds: Forms | None = None
    time_marks: tuple[str, ...] = ()
    scales: dict[str, Forms] = {}
    symbols: dict[str, str] = {}
    names: dict[str, Forms] = {}
    cents: dict[str, Forms] = {}
    genders: dict[str, tuple[str, ...]] = {}
    singular_after: str = ""
    noun_genders: str = ""
    agreeing: dict[str, str] = {}


class Rules(Settings):
    """A language file. `docs/languages.md` describes each key."""

    scripts: tuple[str, ...] = ()
    lowercase: dict[str, str] = {}
    split_hyphens: bool = False
    numbers: dict[str, str] = {}
    tables: dict[str, dict[str, str]] = {}
    rules: tuple[Rule, ...] = ()
    joins: tuple[Rule, ...] = ()
    phonemes: dict[str, str] = {}
    templates: dict[str, str] = {}
    end_sections: tuple[str, ...] = ()
    reading: Reading = Reading()
    letters: dict[str, str] = {}
    stressed_vowels: dict[str, str] = {}
    reduced_vowels: dict[str, str] = {}
    accentor: str = ""
    unstressed: tuple[str, ...] = ()
    alphabet: str = ""
    sounds: tuple[Rewrite, ...] = ()
    before_g2p: tuple[Rewrite, ...] = ()
    after_g2p: tuple[Rewrite, ...] = ()
    keeps_hyphens: bool = False
    stresses: tuple[str, ...] = ()
    homographs: str = ""

    def fold(self, text: str) -> str:
        """Lower case by the language's rules."""
        for upper, lower in self.lowercase.items():
            text = text.replace(upper, lower)
        return text.lower()


def base_language(code: str) -> str:
    """`pt` for `pt-br`, `pt_BR` or `por`."""
    first = code.strip().lower().replace("_", "-").split("-")[0]
    if len(first) == 3 and langcodes.tag_is_valid(first):
        short = langcodes.Language.get(first).language or first
        return short if len(short) == 2 else first
    return first


def pick_language(languages: Mapping[str, str], wanted: str | None, owner: str) -> str:
    """Picks the corpus or pipeline that `--lang` means. If there is only one, `--lang` may be left out."""
    if not wanted and len(languages) == 1:
        return next(iter(languages))
    tag = (wanted or "").strip().lower().replace("_", "-")
    exact = [name for name, language in languages.items() if tag in (name, language.lower())]
    related = [name for name, language in languages.items() if base_language(language) == base_language(tag)]
    if exact or related:
        return (exact or related)[0]
    lacks = f", not {wanted!r}" if wanted else ""
    raise InputError(f"{owner} reads {', '.join(languages)}{lacks}. Say which with --lang (in Python: lang=).")


def wiki_language(code: str) -> str:
    """The code that the language's Wikipedia goes by."""
    tag = code.strip().lower().replace("_", "-")
    return _WIKIS.get(tag) or _WIKIS.get(base_language(tag), base_language(tag))


def scripts_of(code: str) -> tuple[str, ...]:
    """The ISO 15924 scripts that a language is usually written in."""
    base = base_language(code)
    if "latn" in code.lower().split("-") or not langcodes.tag_is_valid(base):
        return ("Latn",)
    script = langcodes.Language.get(base).maximize().script or "Latn"
    return _SCRIPTS.get(base, ("Hani",) if script in ("Hans", "Hant") else (script,))


def find_voice(code: str, voices: Mapping[str, str]) -> str:
    """The espeak-ng voice for what a user typed; `voices` maps each voice to its language's name."""
    tag = code.strip().lower().replace("_", "-").split(".")[0]
    base, region = base_language(tag), tag.partition("-")[2]
    by_tag = {voice.lower(): voice for voice in voices}
    american_spanish = "es-419" if base == "es" and region else ""
    for candidate in (tag, f"{base}-{region}", _VOICES.get(tag), american_spanish, _VOICES.get(base), base):
        if candidate and candidate.lower() in by_tag:
            return by_tag[candidate.lower()]
    raise InputError(f"espeak-ng has no language {code!r}.{_near(tag, voices)} `plbert languages` lists them all.")


def load_rules(code: str, file: PathLike | None = None) -> Rules:
    """The user's file, else the one under `configs/languages/` in the working folder or in plbert, else no rules."""
    path = Path(file) if file else own_file(code) or shipped_file(code)
    rules = validated(Rules, _read_extending(path), str(path)) if path else Rules()
    return rules.model_copy(update={"scripts": rules.scripts or scripts_of(code)})


def own_file(code: str) -> Path | None:
    """The language file in the working folder, unless that folder is plbert's checkout."""
    path = _language_file(code, Path("configs/languages"))
    return None if path and path.resolve().is_relative_to(shipped("languages").resolve()) else path


def shipped_file(code: str) -> Path | None:
    return _language_file(code, shipped("languages"))


def _language_file(code: str, folder: Path) -> Path | None:
    paths = (folder / f"{name}.yaml" for name in (code.lower(), base_language(code)))
    return next((path for path in paths if path.is_file()), None)


def _read_extending(path: Path) -> dict[str, Any]:
    content = read_yaml(path, unique_keys=True)
    name = content.pop("extends", None)
    if not name:
        return content
    base = shipped_file(str(name))
    if not base:
        raise InputError(f"{path} extends {name!r}, and plbert has no file for that language. Leave the key out.")
    inherited, tables = _read_extending(base), content.get("tables")
    # A rule's `when` is a quick test that knows only the shipped entries of its tables.
    for rule in inherited.get("rules", ()):
        if isinstance(tables, dict) and any(f"%{{{table}}}" in rule["match"] for table in tables):
            rule["when"] = ""
    return _merged(inherited, content)


def _merged(base: Any, added: Any) -> Any:
    """Lays a file over the one that it extends. Its entries join the tables, and its rules come first."""
    if isinstance(base, dict) and isinstance(added, dict):
        return base | {key: _merged(base.get(key), value) for key, value in added.items()}
    return added + base if isinstance(base, list) and isinstance(added, list) else added


def _near(tag: str, voices: Mapping[str, str]) -> str:
    named: Collection[str] = [
        voice for voice, name in voices.items() if len(tag) > 1 and name.lower().startswith(tag[:4])
    ]
    if named:
        return f" Did you mean {' or '.join(f'{voice!r} ({voices[voice]})' for voice in list(named)[:3])}?"
    return suggest(tag, voices) or suggest(tag[::-1], voices)
