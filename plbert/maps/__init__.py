"""The two maps that give every id its meaning, and that travel with every corpus, checkpoint and export."""

from dataclasses import dataclass
from pathlib import Path

from plbert.maps.symbols import SymbolTable
from plbert.maps.tokens import TokenMap

__all__ = ["Maps", "SymbolTable", "TokenMap"]


@dataclass(frozen=True)
class Maps:
    symbols: SymbolTable
    tokens: TokenMap

    @classmethod
    def load(cls, folder: Path) -> "Maps":
        return cls(SymbolTable.load(folder / "symbols.json"), TokenMap.load(folder / "token_map.json"))

    def save(self, folder: Path) -> None:
        self.symbols.save(folder / "symbols.json")
        self.tokens.save(folder / "token_map.json")

    @property
    def fingerprints(self) -> dict[str, str]:
        return {"symbols": self.symbols.fingerprint, "token_map": self.tokens.fingerprint}

    def differences(self, saved: "Maps") -> list[str]:
        """How these maps differ from a checkpoint's, in sentences."""
        symbols = difference(self.symbols.symbols, saved.symbols.symbols, "symbols", "id")
        words = difference(self.tokens.words, saved.tokens.words, "word classes", "class")
        problems = [f"The symbol table differs: {symbols}."] if symbols else []
        if self.symbols.mask != saved.symbols.mask:
            problems.append(f"The mask symbol is {self.symbols.mask!r}, checkpoint has {saved.symbols.mask!r}.")
        if not words and self.tokens.fingerprint != saved.tokens.fingerprint:
            words = "it has the same entries from another tokenizer"
        return [*problems, f"The token map differs: {words}."] if words else problems


def difference(ours: tuple[str, ...], saved: tuple[str, ...], plural: str, index_name: str) -> str | None:
    if ours == saved:
        return None
    first = next((i for i, (a, b) in enumerate(zip(ours, saved, strict=False)) if a != b), min(len(ours), len(saved)))
    here, there = (repr(entries[first]) if first < len(entries) else "nothing" for entries in (ours, saved))
    if len(ours) != len(saved):
        size = f"{len(ours)} {plural}, checkpoint has {len(saved)}"
    else:
        size = f"{len(ours)} {plural} in both, but {'in another order' if set(ours) == set(saved) else 'other ones'}"
    return f"{size}; first at {index_name} {first}: {here} and {there}"
