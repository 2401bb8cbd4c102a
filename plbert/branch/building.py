"""Adds a text branch to an encoder. It takes a corpus and a text model, and no training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from plbert.branch.branch import Branch
from plbert.branch.loader import TextBranch
from plbert.branch.sound_map import make_sound_map, sampled, written_tokens
from plbert.branch.tensors import Pieces, compile_branch
from plbert.branch.text_model import open_text_model
from plbert.core.console import progress, tell, warn
from plbert.core.errors import InputError
from plbert.core.hub import MULTILINGUAL_BERT, licence_of
from plbert.corpus.mixture import Mixture
from plbert.maps import SymbolTable
from plbert.maps.symbols import PUNCTUATION
from plbert.model.pca import principal_axes
from plbert.model.pretrained import Pretrained
from plbert.model.weights import weights_sha256
from plbert.runs.folders import BranchRecord
from plbert.text.spec import VERBATIM
from plbert.text.utterance import Utterance

_DIMENSIONS = 16
_GAIN = 300.0  # the word vectors' length; it is large because the recipes train the encoder at a tiny learning rate
_FITTED_WORDS, _HELD_OUT_WORDS = 5_000, 20_000
_BATCH = 16
_MIN_WORDS_RIGHT, _MAX_UNKNOWN_PIECES, _MAX_PIECES_A_WORD = 0.75, 0.05, 4


def has_written_words(mixture: Mixture) -> bool:
    corpora = mixture.corpora.values()
    return all(corpus.text.g2p != VERBATIM or corpus.manifest.settings.phoneme_column for corpus in corpora)


def with_text_branch(pretrained: Pretrained, name: str, mixture: Mixture | None) -> Pretrained:
    """`name` is "auto", a text model on the Hub, or its folder."""
    if not mixture:
        raise InputError("--text-model learns the words from a corpus. Name one with --data.")
    if not has_written_words(mixture):
        raise InputError(f"--text-model needs written words, and {mixture} was built from phonemes alone.")
    corpora = list(mixture.corpora.values())
    pretrained = pretrained.reading(mixture)
    if name == "auto":
        name = MULTILINGUAL_BERT
        tell(f"The text model is multilingual BERT, from {name}. It takes 714 MB; --text-model none does without.")
    tokenizer, model = open_text_model(name)
    tell(f"Learning how the words of {mixture} are written.")
    sounds = make_sound_map(corpora, pretrained.symbols)
    settings, tensors = compile_branch(sounds, pretrained.symbols, corpora[0].text.rules, tokenizer, model)
    module = TextBranch(settings, tensors)

    held_out = [row for corpus in corpora for row in sampled(corpus.validation, _HELD_OUT_WORDS // len(corpora))]
    record = BranchRecord(
        model=name,
        licence=licence_of(name),
        layer=settings["layers"],
        known_words=len(sounds.words),
        pieces=len(tensors["embeddings"]),
        **_held_out_scores(module, held_out, pretrained.symbols, Pieces(tokenizer)),
    )
    _warn_if_weak(record)
    fitted = [row for corpus in corpora for row in sampled(corpus.train, 8 * _FITTED_WORDS // len(corpora))][::8]
    tensors |= _principal_components(module, fitted or held_out, pretrained.symbols)
    module = TextBranch(settings | {"gain": _GAIN, "fingerprint": weights_sha256(tensors)}, tensors)
    projection = torch.zeros(pretrained.encoder.shape.hidden, module.dimensions)
    return replace(pretrained, branch=Branch(module, sounds, record, projection))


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
        spelled = ["".join(alphabet[letter] for _, letter in token).strip() for _, token in by_token]
        truth = (pair for row in batch for pair in written_tokens(row))
        for spelling, (token, written) in zip(spelled, truth, strict=True):
            if token not in PUNCTUATION:
                words += 1
                right += spelling.casefold() == pieces.as_read(written or "").casefold()
        piece_ids = module.cut_into_pieces(letters, owners)[0]
        unknown += int((piece_ids == 0).sum())
        cut += len(piece_ids)
        tokens += len(spelled)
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
