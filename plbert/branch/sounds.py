"""The sound map: from a spoken word's phonemes back to how it is written. Only an export with a text branch has one."""

from plbert.core.records import Record


class SoundMap(Record):
    """A token is a run of phonemes between spaces and punctuation, or one punctuation mark."""

    words: dict[str, str]  # each token's commonest spelling; several words where the G2P merged them
    pairs: list[tuple[str, str, str]]  # a token, the next one, and its spelling there, where that is another one
    # Spelling rules for unknown tokens: (left context, symbol, right context, letters). "" is a word's edge.
    rules: list[tuple[tuple[str, ...], str, tuple[str, ...], str]]
