"""The symbol table: position is id. It starts as StyleTTS2's, whose ids every pretrained TTS model depends on."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from plbert.core.decoding import read_text
from plbert.core.errors import InputError
from plbert.core.files import fingerprint, read_json, write_json

PUNCTUATION = ';:,.!?¡¿—…"«»“”'
_IPA = (
    "ɑɐɒæɓʙβɔɕçɗɖðʤəɘɚɛɜɝɞɟʄɡɠɢʛɦɧħɥʜɨɪʝɭɬɫɮʟɱɯɰŋɳɲɴøɵɸθœɶʘɹɺɾɻʀʁɽʂʃʈʧʉʊʋⱱʌɣɤʍχʎʏʑʐʒʔʡʕʢǀǁǂǃˈˌːˑʼʴʰʱʲʷˠˤ˞↓↑→↗↘'\u0329'ᵻ"
)
STOCK_SYMBOLS = tuple(f"${PUNCTUATION} {ascii_uppercase}{ascii_lowercase}{_IPA}")
# Stands between phones when a table has phones of several characters, where "NG" and "N·G" must stay apart.
JOINER = "·"
_STOCK_MASK = "M"
_SPARE_MASK = "<mask>"
_HOLE = re.compile(r"<unused \d+>")
Span = tuple[int, int]


@dataclass(frozen=True)
class SymbolTable:
    """Id 0 pads and bounds an utterance. Of two equal entries the later one counts, as in StyleTTS2."""

    symbols: tuple[str, ...] = STOCK_SYMBOLS
    mask: str = _STOCK_MASK

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {symbol: index for index, symbol in enumerate(self.symbols)}

    @cached_property
    def has_long_phones(self) -> bool:
        return any(len(symbol) > 1 and not is_placeholder(symbol) for symbol in self.symbols[1:])

    @property
    def is_stock(self) -> bool:
        return self.symbols == STOCK_SYMBOLS

    @property
    def fingerprint(self) -> str:
        return fingerprint([self.symbols, self.mask])

    def changes(self) -> dict[int, str]:
        """The ids that mean something else here than in StyleTTS2's table."""
        return {i: symbol for i, symbol in enumerate(self.symbols) if STOCK_SYMBOLS[i : i + 1] != (symbol,)}

    def additions(self) -> dict[str, int]:
        """The symbols that StyleTTS2's table lacks."""
        return {s: index for index, s in self.changes().items() if s not in STOCK_SYMBOLS and not is_placeholder(s)}

    def locate(self, phonemes: str) -> list[tuple[int, str]]:
        """Each symbol of `phonemes`, known or not, with the index of its first character."""
        if not self.has_long_phones:
            return list(enumerate(phonemes))
        return [(match.start(), match[0]) for match in re.finditer(f" |[^ {JOINER}]+", phonemes)]

    def known(self, phonemes: str) -> dict[int, int]:
        """The id at each symbol's first character. Unknown symbols are dropped, as StyleTTS2 drops them."""
        return {place: self.ids[symbol] for place, symbol in self.locate(phonemes) if symbol in self.ids}

    def bounded_ids(self, phonemes: str) -> list[int]:
        """What a voice is fed: the known ids, with id 0 at both ends."""
        return [0, *self.known(phonemes).values(), 0]

    def ids_and_spans(self, phonemes: str, starts: Sequence[int], ends: Sequence[int]) -> tuple[list[int], list[Span]]:
        """An utterance's known ids, with id 0 at both ends, and its words' character spans as spans of those ids."""
        known = self.known(phonemes)
        first, last = ([1 + bisect_left([*known], offset) for offset in edges] for edges in (starts, ends))
        return [0, *known.values(), 0], list(zip(first, last, strict=True))

    def encode(self, phonemes: str) -> list[int]:
        symbols = [symbol for _, symbol in self.locate(phonemes)]
        unknown = sorted(set(symbols) - self.ids.keys())
        if unknown:
            raise InputError(f"The symbol table has no {', '.join(map(repr, unknown))}, found in {phonemes!r}.")
        return [self.ids[symbol] for symbol in symbols]

    def with_symbols(self, new: Sequence[str], used: Collection[str], extend: bool) -> "SymbolTable":
        """Adds `new` at the end, or in slots whose symbols are not `used`. One free slot is left for the mask."""
        if extend:
            return SymbolTable((*self.symbols, *new), self.mask)
        slots = [slot for slot in self._free_slots(used) if self.symbols[slot] != self.mask]
        if new and len(new) + (self.mask in used) > len(slots):
            raise InputError(f"{len(new)} new symbols don't fit into {len(slots)} free slots. Use --symbols extend.")
        return self.with_slots(dict(zip(slots, new, strict=False)))

    def with_slots(self, new: Mapping[int, str]) -> "SymbolTable":
        return SymbolTable(tuple(new.get(slot, symbol) for slot, symbol in enumerate(self.symbols)), self.mask)

    def empty_slots(self) -> list[int]:
        """The ids that name nothing, but for the first, which is kept for the mask."""
        return [slot for slot, symbol in enumerate(self.symbols) if slot and is_placeholder(symbol)][1:]

    def with_free_mask(self, used: Collection[str]) -> "SymbolTable":
        """Picks a mask that is not among the `used` symbols; a table that is full gains one."""
        free = [self.symbols[slot] for slot in self._free_slots(used) if self.ids[self.symbols[slot]] == slot]
        if not free:
            return SymbolTable((*self.symbols, _SPARE_MASK), _SPARE_MASK)
        return SymbolTable(self.symbols, self.mask if self.mask in free else free[0])

    def _free_slots(self, used: Collection[str]) -> list[int]:
        """Ids that can be reused, those whose symbols a TTS list is least likely to contain first."""

        def rank(slot: int) -> int:
            symbol = self.symbols[slot]
            if self.ids[symbol] != slot or is_placeholder(symbol):
                return 0
            return 1 if symbol in ascii_uppercase else 2

        kept = {*used, *PUNCTUATION, " "}
        return sorted((i for i, s in enumerate(self.symbols) if i and (s not in kept or self.ids[s] != i)), key=rank)

    def save(self, path: Path) -> None:
        write_json(path, {"symbols": self.symbols, "mask": self.mask})

    @classmethod
    def load(cls, path: Path) -> "SymbolTable":
        content = read_json(path)
        return cls(_checked(content.get("symbols"), path), content.get("mask", _STOCK_MASK))

    @classmethod
    def from_user_file(cls, path: Path, at_least: int = 0) -> "SymbolTable":
        """Reads a JSON list, a JSON object of symbol to id (also inside a tokenizer's file), or a symbol a line."""
        text = read_text(path)
        if path.suffix.lower() != ".json":
            return cls(_checked([line.strip() or " " for line in text.split("\n") if line], path))
        try:
            content = json.loads(text)
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None
        if isinstance(content, dict) and "format" in content:
            return cls.load(path)
        if isinstance(content, dict) and type(content.get("n_token")) is int:  # Kokoro's config
            at_least = min(content["n_token"], 2**16)
        for key in ("model", "vocab", "symbols"):
            if isinstance(content, dict) and isinstance(content.get(key), dict | list):
                content = content[key]
        if isinstance(content, list) and all(isinstance(entry, list) and entry for entry in content):
            content = [piece for piece, *_ in content]  # a unigram tokenizer's pieces and scores
        if isinstance(content, dict) and content and all(type(i) is int and 0 <= i < 2**16 for i in content.values()):
            by_id = {index: symbol for symbol, index in content.items()}
            if len(by_id) < len(content):
                raise InputError(f"{path} gives the same id to two symbols.")
            if STOCK_SYMBOLS[0] not in content:  # Kokoro's published vocabulary leaves out the padding
                by_id.setdefault(0, STOCK_SYMBOLS[0])
            content = [by_id.get(index, placeholder(index)) for index in range(max(at_least, max(by_id) + 1))]
        return cls(_checked(content, path))


def visible(symbol: str) -> str:
    """A space or a combining mark can't be shown alone."""
    if symbol == " ":
        return "␣"
    return f"◌{symbol}" if unicodedata.combining(symbol[0]) else symbol


def placeholder(index: int) -> str:
    return f"<unused {index}>"


def is_placeholder(symbol: str) -> bool:
    return symbol == _SPARE_MASK or bool(_HOLE.fullmatch(symbol))


def _checked(symbols: object, path: Path) -> tuple[str, ...]:
    if not isinstance(symbols, list) or not symbols or not all(isinstance(s, str) and s for s in symbols):
        raise InputError(f"{path} must hold a list of symbols in id order, or an object of symbol to id.")
    return tuple(symbols)
