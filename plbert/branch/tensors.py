"""Turns a sound map and a text model into the tensors that `TextBranch` computes with."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from plbert.branch import loader
from plbert.branch.letter_rules import CONTEXTS
from plbert.branch.loader import LONGEST_PIECE, LONGEST_WORD, REACH, TextBranch, hashed, pair_hash
from plbert.branch.sound_map import SENTENCE_ENDS
from plbert.branch.sounds import SoundMap
from plbert.core.errors import InputError
from plbert.maps import SymbolTable
from plbert.maps.symbols import PUNCTUATION
from plbert.text.language import Rules

_LONGEST_SPELLING = 32  # letters
_CODE_BITS = 44  # so that any sum of codes is exact even in a double
# Each of our tensors' names in BERT, and in DistilBERT.
_LAYER_PARTS = {
    "qkv": r"attention\.(self\.(query|key|value)|[qkv]_lin)",
    "attention_out": r"attention\.(output\.dense|out_lin)",
    "attention_norm": r"attention\.output\.LayerNorm|sa_layer_norm",
    "ffn_in": r"intermediate\.dense|ffn\.lin1",
    "ffn_out": r"output\.dense|ffn\.lin2",
    "ffn_norm": r"output\.LayerNorm|output_layer_norm",
}


class Pieces:
    """A WordPiece tokenizer's pieces as plain strings, in which a space stands before each word."""

    def __init__(self, tokenizer: Any) -> None:
        self._backend = tokenizer.backend_tokenizer
        self._continues = self._backend.model.continuing_subword_prefix
        special = set(tokenizer.all_special_ids)
        self.ids = {self._plain(piece): i for piece, i in sorted(tokenizer.get_vocab().items()) if i not in special}

    def _plain(self, piece: str) -> str:
        return piece.removeprefix(self._continues) if piece.startswith(self._continues) else f" {piece}"

    def as_read(self, text: str) -> str:
        """The text in the pieces' letters, with its words split as the tokenizer splits them: "l'eau" is "l ' eau"."""
        normalizer, splitter = self._backend.normalizer, self._backend.pre_tokenizer
        text = normalizer.normalize_str(text) if normalizer else text
        words = [word for word, _ in splitter.pre_tokenize_str(f" {text}")] if splitter else text.split()
        return "".join(map(self._plain, words)).strip()


def compile_branch(
    sounds: SoundMap, table: SymbolTable, rules: Rules, tokenizer: Any, model: Any
) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The settings and tensors of a branch, but for the principal axes of its word vectors."""
    pieces = Pieces(tokenizer)
    written = {*sounds.words.values(), *(pair[2] for pair in sounds.pairs), *(rule[3] for rule in sounds.rules)}
    as_read = {spelling: pieces.as_read(spelling)[:_LONGEST_SPELLING] for spelling in sorted(written)}
    special_capitals = {lower: upper for upper, lower in rules.lowercase.items()}
    capitals = {x: pieces.as_read(special_capitals.get(x, x.upper())) for x in {*"".join(as_read.values())}}
    capitals = {letter: capital if len(capital) == 1 else letter for letter, capital in capitals.items()}
    alphabet = ["", " ", *sorted({*capitals, *capitals.values()} - {" "})]
    letter_ids = {letter: index for index, letter in enumerate(alphabet)}
    rows = {spelling: row for row, spelling in enumerate(as_read, start=1)}
    random = torch.Generator().manual_seed(0)
    codes = torch.randint(1, 2**_CODE_BITS, (LONGEST_WORD, max(len(table) + 1, len(alphabet))), generator=random)
    codes[:, 0] = 0

    def hashes(sequences: Iterable[Sequence[int]]) -> Tensor:
        return hashed(_padded(sequences, LONGEST_WORD), codes).sum(-1)

    def in_letters(texts: Iterable[str]) -> list[list[int]]:
        return [[letter_ids[letter] for letter in text] for text in texts]

    def in_symbols(tokens: Iterable[str]) -> list[list[int]]:
        return [[*table.known(token).values()] for token in tokens]

    words = {token: spelling for token, spelling in sounds.words.items() if len(table.known(token)) < LONGEST_WORD}
    before, after = (hashes(in_symbols(pair[side] for pair in sounds.pairs)) for side in (0, 1))
    word_keys = torch.cat([hashes(in_symbols(words)), pair_hash(before, after)])
    word_rows = [rows[spelling] for spelling in (*words.values(), *(pair[2] for pair in sounds.pairs))]
    rule_keys = hashes(
        [0] * (REACH - len(left)) + [table.ids.get(symbol, 0) + 1 for symbol in (*left, middle, *right)]
        for left, middle, right, _ in sounds.rules
    )
    kept = _pieces_in_use(pieces, as_read.values(), capitals)
    bounds = [tokenizer.unk_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id]
    settings, tensors = _transformer(model, bounds + [pieces.ids[piece] for piece in kept])
    tensors |= {
        "kinds": torch.tensor([loader.SPACE, *map(_kind, table.symbols[1:])]),
        "codes": codes,
        "contexts": torch.tensor([[-a <= at <= b for at in range(-REACH, REACH + 1)] for a, b in CONTEXTS]).long(),
        "spellings": _padded(in_letters(["", *as_read.values()]), _LONGEST_SPELLING).short(),
        "capitals": torch.tensor([letter_ids[capitals.get(letter, letter)] for letter in alphabet]),
        **_hash_table("words", word_keys, word_rows),
        **_hash_table("rules", rule_keys, [rows[rule[3]] for rule in sounds.rules]),
        **_hash_table("pieces", hashes(in_letters(kept)), range(len(bounds), len(bounds) + len(kept))),
    }
    settings |= {"bounds": [1, 2], "contexts": len(CONTEXTS), "alphabet": alphabet}
    _check_same_states(TextBranch(settings, tensors), model, bounds + [pieces.ids[piece] for piece in kept[:8]])
    return settings, tensors


def _kind(symbol: str) -> int:
    if symbol in [*PUNCTUATION]:
        return loader.SENTENCE_END if symbol in SENTENCE_ENDS else loader.MARK
    return loader.SPACE if symbol == " " else loader.SOUND


def _padded(sequences: Iterable[Sequence[int]], width: int) -> Tensor:
    rows = [[*row[:width], *[0] * (width - len(row))] for row in sequences]
    return torch.tensor(rows, dtype=torch.int64).view(-1, width)


def _hash_table(name: str, keys: Tensor, values: Iterable[int]) -> dict[str, Tensor]:
    """A row for each remainder of a key. Of equal keys, the first counts."""
    entries = dict(reversed([*zip(keys.tolist(), values, strict=True)]))
    buckets: list[list[int]] = [[] for _ in range(len(entries) // 4 + 1)]
    for key in entries:
        buckets[key % len(buckets)].append(key)
    width = max(1, *map(len, buckets))
    bucket_values = _padded(([entries[key] for key in bucket] for bucket in buckets), width)
    return {f"{name}_keys": _padded(buckets, width), f"{name}_values": bucket_values.int()}


def _pieces_in_use(pieces: Pieces, spellings: Iterable[str], capitals: Mapping[str, str]) -> list[str]:
    """The pieces that the language can spell: any three letters in a row of theirs occur in some word of the map."""
    runs = {f" {capital}" for capital in capitals.values()} | {*capitals, *capitals.values()}
    for spelling in filter(None, spellings):
        for word in (f" {spelling}", f" {capitals[spelling[0]]}{spelling[1:2]}", capitals[spelling[0]] + spelling[1:3]):
            runs.update(word[at : at + size] for size in (2, 3) for at in range(len(word)))
    return [
        piece
        for piece in pieces.ids
        if len(piece) <= LONGEST_PIECE
        and " " not in piece[1:]
        and (piece == " " or all(piece[at : at + 3] in runs for at in range(max(1, len(piece) - 2))))
    ]


def _transformer(model: Any, piece_ids: list[int]) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The model's lower layers, in half precision."""
    config, weights = model.config, model.state_dict()
    layers = max(1, round(config.num_hidden_layers * 2 / 3))  # the last layers serve the model's own objective
    try:
        embeddings = model.embeddings
        positions = embeddings.position_embeddings.weight
        tensors = {
            "embeddings": embeddings.word_embeddings.weight[piece_ids],
            "positions": positions + weights.get("embeddings.token_type_embeddings.weight", [0])[0],
            "embedding_norm_weight": embeddings.LayerNorm.weight,
            "embedding_norm_bias": embeddings.LayerNorm.bias,
        }
        for layer in range(layers):
            for part, pattern in _LAYER_PARTS.items():
                for kind in ("weight", "bias"):
                    wanted = re.compile(rf"\w+\.layer\.{layer}\.({pattern})\.{kind}")
                    tensors[f"{part}{layer}_{kind}"] = torch.cat([weights[n] for n in weights if wanted.fullmatch(n)])
    except (AttributeError, RuntimeError, ValueError, TypeError) as error:
        raise _unsupported(model) from error
    settings = {"hidden": config.hidden_size, "heads": config.num_attention_heads, "layers": layers}
    return settings | {"epsilon": embeddings.LayerNorm.eps}, {name: t.detach().half() for name, t in tensors.items()}


@torch.no_grad()
def _check_same_states(branch: TextBranch, model: Any, piece_ids: list[int]) -> None:
    ids = torch.tensor([[1, *range(3, len(piece_ids)), 2]])
    theirs = model(torch.tensor(piece_ids)[ids], output_hidden_states=True).hidden_states[branch.settings["layers"]]
    try:
        ours = branch.transformer(ids, ids > 0)
    except RuntimeError as error:
        raise _unsupported(model) from error
    if not (ours - theirs).norm() < 0.02 * theirs.norm():
        raise _unsupported(model)


def _unsupported(model: Any) -> InputError:
    return InputError(f"--text-model takes a BERT or a DistilBERT, and this is a {model.config.model_type!r} model.")
