"""Adds a text branch to an encoder. It takes a corpus and a text model, and no training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from plbert.build.sound_map import make_sound_map, sampled, written_tokens
from plbert.console import progress, say, warn
from plbert.corpus.mixture import Mixture
from plbert.errors import InputError, MismatchError
from plbert.exports.branch_tensors import Pieces, compile_branch
from plbert.formats.text_model import open_text_model
from plbert.hub import MULTILINGUAL_BERT, licence_of
from plbert.maps import SymbolTable
from plbert.maps.symbols import PUNCTUATION, is_placeholder
from plbert.model.branched import Branch
from plbert.model.pca import principal_axes
from plbert.model.pretrained import Pretrained
from plbert.model.text_branch import TextBranch
from plbert.runs.folders import BranchRecord
from plbert.text.spec import VERBATIM
from plbert.text.utterance import Utterance

_DIMENSIONS = 16
_GAIN = 300.0  # the word vectors' length where they enter the encoder; see "The text branch" in the manual
_FITTED_WORDS, _HELD_OUT_WORDS = 5_000, 20_000
_BATCH = 16
_MIN_WORDS_RIGHT, _MAX_UNKNOWN_PIECES, _MAX_PIECES_A_WORD = 0.75, 0.05, 4


def with_text_branch(source: Pretrained, name: str, mixture: Mixture | None) -> Pretrained:
    """`name` is "auto", a text model on the Hub, or its folder."""
    if not mixture:
        raise InputError("--text-model learns the words from a corpus. Name one with --data.")
    corpora = list(mixture.corpora.values())
    if any(corpus.text.g2p == VERBATIM and not corpus.manifest.settings.phoneme_column for corpus in corpora):
        raise InputError(f"--text-model needs written words, and {mixture} was built from phonemes alone.")
    source = _fitted_to(source, mixture)
    if name == "auto":
        name = MULTILINGUAL_BERT
        say(f"The text model is multilingual BERT, from {name}. That is a download of 714 MB, once.")
    tokenizer, model, _ = open_text_model(name)
    say(f"Learning how the words of {mixture} are written.")
    sounds = make_sound_map(corpora, source.symbols)
    settings, tensors = compile_branch(sounds, source.symbols, corpora[0].text.rules, tokenizer, model)
    module = TextBranch(settings | {"gain": _GAIN}, tensors)

    held_out = [row for corpus in corpora for row in sampled(corpus.validation, _HELD_OUT_WORDS // len(corpora))]
    record = BranchRecord(
        model=name,
        licence=licence_of(name),
        layer=settings["layers"],
        known_words=len(sounds.words),
        pieces=len(tensors["embeddings"]),
        **_held_out_scores(module, held_out, source.symbols, Pieces(tokenizer)),
    )
    _warn_if_weak(record)
    fitted = [row for corpus in corpora for row in sampled(corpus.train, 8 * _FITTED_WORDS // len(corpora))][::8]
    for key, tensor in _principal_components(module, fitted or held_out, source.symbols).items():
        module.register_buffer(key, tensor, persistent=False)
    return replace(source, branch=Branch(module, sounds, record, width=source.encoder.shape.hidden))


def _fitted_to(source: Pretrained, mixture: Mixture) -> Pretrained:
    """The corpus must use the encoder's symbols. An encoder from elsewhere adopts the corpus's table and pipeline."""
    ours, theirs = mixture.maps.symbols, source.symbols
    used = {index for corpus in mixture.corpora.values() for index in corpus.frequencies()[0].nonzero()[0].tolist()}
    is_foreign = not source.corpora
    for index in sorted(used):
        symbol, held = ours.symbols[index], "".join(theirs.symbols[index : index + 1])
        is_new_sound = is_foreign and symbol not in theirs.ids and (is_placeholder(held) or theirs.is_stock)
        if len(ours) != len(theirs) or not (symbol == held or is_new_sound):
            raise MismatchError(
                [f"{mixture} writes {symbol!r} as id {index} of {len(ours)}, where this encoder has {held!r}."],
                "Build the corpus with the encoder's symbols: --voice for a voice's, or --maps-from for a run's.",
            )
    return replace(source, symbols=ours, adopted=mixture) if is_foreign else source


def _as_ids(rows: Sequence[Utterance], table: SymbolTable) -> tuple[Tensor, Tensor]:
    ids = pad_sequence([torch.tensor([*table.known(row.phonemes).values()]) for row in rows], batch_first=True)
    return ids, ids > 0


def _held_out_scores(
    module: TextBranch, rows: Sequence[Utterance], table: SymbolTable, pieces: Pieces
) -> dict[str, float]:
    right = words = unknown = cut = tokens = 0
    alphabet = module.settings["alphabet"]
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        letters, owners, *_ = module.spell(*_as_ids(batch, table))
        by_token = groupby(zip(owners.tolist(), letters.tolist(), strict=True), key=lambda pair: pair[0])
        spelled = ["".join(alphabet[letter] for _, letter in own).strip() for _, own in by_token]
        for found, (token, written) in zip(
            spelled, (pair for row in batch for pair in written_tokens(row)), strict=True
        ):
            if token not in PUNCTUATION:
                words += 1
                right += found.casefold() == pieces.as_read(written or "").casefold()
        found_pieces = module.cut_into_pieces(letters, owners)[0]
        unknown, cut, tokens = unknown + int((found_pieces == 0).sum()), cut + len(found_pieces), tokens + len(spelled)
    shares = {"words_right": right / words, "unknown_pieces": unknown / cut, "pieces_a_word": cut / tokens}
    return {name: round(value, 4) for name, value in shares.items()}


def _warn_if_weak(record: BranchRecord) -> None:
    if record.words_right < _MIN_WORDS_RIGHT:
        warn(
            f"only {record.words_right:.0%} of held-out words are spelled rightly from their sounds, so the text model "
            "reads garbled text. Build the corpus from more text."
        )
    if record.unknown_pieces > _MAX_UNKNOWN_PIECES or record.pieces_a_word > _MAX_PIECES_A_WORD:
        warn(
            f"{record.model} hardly knows this language: it cuts a word into {record.pieces_a_word:.1f} pieces, and "
            f"can't read {record.unknown_pieces:.0%} of them. Give --text-model one that was trained on it."
        )


def _principal_components(module: TextBranch, rows: Sequence[Utterance], table: SymbolTable) -> dict[str, Tensor]:
    """The words' mean, and axes on which their vectors have a length of about 1. They are not whitened."""
    rows, parts = sorted(rows, key=lambda row: len(row.phonemes)), []
    with progress("reading sentences with the text model") as update:
        for start in range(0, len(rows), _BATCH):
            states, word_at = module.word_states(*_as_ids(rows[start : start + _BATCH], table))
            parts.append(states[word_at[word_at >= 0].unique()])
            update(start / len(rows), f"{start:,} sentences")
    states = torch.cat(parts)
    variances, axes = principal_axes(states.T.cov(correction=0), _DIMENSIONS)
    return {"mean": states.mean(0), "axes": (axes / variances.sum().clamp(min=1e-12).sqrt()).float().contiguous()}
