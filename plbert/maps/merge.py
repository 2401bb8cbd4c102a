"""One pair of maps for several corpora. Entries meet by symbol and by word, never by position."""

from collections.abc import Collection, Sequence

from plbert.core.errors import InputError, MismatchError
from plbert.maps.symbols import STOCK_SYMBOLS, SymbolTable
from plbert.maps.tokens import TokenMap


def merge_symbols(tables: Sequence[SymbolTable], used: Collection[str], start: SymbolTable) -> SymbolTable:
    """`start` with the `used` symbols that it lacks. They are placed afresh, since two may have had the same slot."""
    if len(set(tables)) == 1:
        return tables[0]
    if len({table.has_long_phones for table in tables}) > 1:
        problem = "One symbol table has phones of several characters, and another has single characters."
        raise MismatchError([problem], "Build all corpora with the same --symbols.")
    new = sorted(set(used) - start.ids.keys())
    extended = any(len(table) > len(start) and table.symbols[: len(start)] == STOCK_SYMBOLS for table in tables)
    try:
        return start.with_symbols(new, used, extend=extended).with_free_mask(used)
    except InputError:  # no slots are left
        return start.with_symbols(new, used, extend=True).with_free_mask(used)


def merge_tokens(maps: Sequence[TokenMap]) -> TokenMap:
    """A spelling that two languages share is one class."""
    if len(tokenizers := {tokens.tokenizer for tokens in maps}) > 1:
        names = " and ".join(sorted(tokenizer.name if tokenizer else "a word list" for tokenizer in tokenizers))
        advice = "Build all corpora with the same --tokenizer, or none. That doesn't phonemise them again."
        raise MismatchError([f"The corpora take their word classes from {names}."], advice)
    if len({tokens.words for tokens in maps}) == 1:
        return maps[0]
    return TokenMap(tuple(dict.fromkeys(word for tokens in maps for word in tokens.words)), maps[0].tokenizer)
