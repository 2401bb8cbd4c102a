import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plbert.core.errors import InputError
from plbert.maps import Maps, SymbolTable, TokenMap
from plbert.maps.symbols import STOCK_SYMBOLS
from plbert.maps.tokens import UNKNOWN
from tests.helpers import edit_json, shared, write

COUNTS = Counter({"ve": 90, "bir": 50, **{f"kitap{end}": 1 for end in "abcdefgh"}, "zar": 1})


def test_the_stock_table_is_styletts2s():
    assert list(STOCK_SYMBOLS) == json.loads(shared("styletts2/symbols.json").read_bytes())
    assert [SymbolTable().ids[symbol] for symbol in "$ M'"] == [0, 16, 29, 176]


def test_new_symbols_take_slots_that_are_not_in_use():
    table = SymbolTable().with_symbols(["\u0303", "4", "6"], set("A ab"), extend=False)
    assert table.changes() == {174: "\u0303", 18: "4", 19: "6"}
    assert SymbolTable().with_symbols(["4"], set(), extend=True).symbols == (*STOCK_SYMBOLS, "4")


def test_the_mask_never_occurs_in_the_corpus():
    assert SymbolTable().with_free_mask(set("ab")).mask == "M"
    assert SymbolTable().with_free_mask(set("MA")).mask == "B"
    full = SymbolTable(("_", " ", "M")).with_symbols([], {"M"}, extend=False)
    assert full.with_free_mask({"M"}) == SymbolTable(("_", " ", "M", "<mask>"), "<mask>")


@pytest.mark.parametrize("size", [None, 1000])
def test_rare_words_fall_back_to_their_longest_known_prefix(size):
    tokens = TokenMap.from_counts(COUNTS, size)
    found = [tokens.words[tokens.lookup(word)] for word in ("ve", "kitaplık", "zeytin", "ωμέγα")]
    assert found == ["ve", "kitap…", "z…", "<unk>"]


@given(st.text(), st.dictionaries(st.text(min_size=1), st.integers(1, 50)), st.integers(16, 40))
def test_every_lookup_has_an_answer_in_range(word, counts, size):
    tokens = TokenMap.from_counts(counts, size)
    assert UNKNOWN <= tokens.lookup(word) < len(tokens) <= size


def test_fingerprints_ignore_layout_but_not_order():
    maps = Maps(SymbolTable(), TokenMap.from_counts(COUNTS))
    maps.save(Path())
    edit_json(Path("token_map.json"), lambda content: None)
    assert Maps.load(Path()).fingerprints == maps.fingerprints
    edit_json(Path("token_map.json"), lambda content: content["words"].reverse())
    assert Maps.load(Path()).tokens.fingerprint != maps.tokens.fingerprint


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(InputError, match=r"symbols\.json has format 99"):
        SymbolTable.load(write("symbols.json", '{"format": 99, "symbols": ["$"]}'))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", '["_", " ", "AH0"]'), ("b.json", '{"AH0": 2, "_": 0, " ": 1}'), ("c.txt", "\ufeff_\r\n \r\nAH0\r\n")],
)
def test_a_users_table_in_each_form(name, content):
    assert SymbolTable.from_user_file(write(name, content)).symbols == ("_", " ", "AH0")
