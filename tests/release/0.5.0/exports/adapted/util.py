"""A phoneme encoder with a frozen text model inside it. An export carries this file as its loader, `util.py`.

    bert = load_plbert(folder)            # for StyleTTS2: bert(ids, attention_mask=mask) gives the hidden states
    model = load_kokoro(folder, weights)  # a kokoro.KModel, from the export alone or from a fine-tune's checkpoint

The text branch spells the phoneme ids as words, cuts those into the text model's pieces, runs the text model, and gives
each phoneme a short vector for its word. A linear layer that starts at zero adds that vector to the hidden state.
All of it is tensor operations, so it runs on any device and can be traced to ONNX.

This file needs torch and transformers (4 or 5). It must not import plbert.
"""

import copy
import importlib.util
import io
import json
import re
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AlbertConfig, AlbertModel

SETTINGS_FILE, TENSORS_FILE = "text_branch.json", "text_branch.safetensors"
PROJECTION, FINGERPRINT = "text_projection.weight", "text_branch.fingerprint"
KOKORO_PARTS = ("bert", "bert_encoder", "predictor", "text_encoder", "decoder")
# The kinds of symbol. A mark is punctuation.
SPACE, SOUND, MARK, SENTENCE_END = range(4)
LONGEST_WORD = 32  # in symbols
LONGEST_PIECE = 16  # in letters
WORD_START = 1  # the letter id of the space before a word; 0 is no letter
REACH = 3  # the widest spelling rule reads this many symbols on each side
_DOUBLINGS = 12  # enough to step through the pieces of any word that fits the encoder


def hashed(values: Tensor, codes: Tensor) -> Tensor:
    """A random code for each value at its position; their sum is the hash of a row. The value 0 has the code 0."""
    return codes[torch.arange(values.shape[-1], device=values.device), values]


def pair_hash(previous: Tensor, current: Tensor) -> Tensor:
    return 3 * previous + current


def _windows(values: Tensor, starts: Tensor, width: int) -> Tensor:
    return F.pad(values, (0, width))[starts[:, None] + torch.arange(width, device=values.device)]


def _shifted(values: Tensor) -> Tensor:
    """At each position the value before it, and 0 at the first."""
    return torch.cat([values.new_zeros(1), values])[:-1]


class TextBranch(nn.Module):
    """Phoneme ids to word vectors.

    Its tensors are neither parameters nor buffers, so no optimiser or checkpoint sees them, and `DataParallel` doesn't
    copy them at every step. Each device gets its copy once. A checkpoint holds only the branch's fingerprint.
    """

    fingerprint: Tensor

    def __init__(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        super().__init__()
        self.settings = settings
        self.tensors = tensors
        self._copies: dict[tuple[str, torch.device], Tensor] = {}  # replicas share this dictionary
        self._digest = list(bytes.fromhex(settings.get("fingerprint", "00" * 32)))
        self.register_buffer("fingerprint", torch.tensor(self._digest))

    @classmethod
    def load(cls, folder: Path) -> "TextBranch":
        settings = json.loads((folder / SETTINGS_FILE).read_bytes())
        return cls(settings, load_file(folder / TENSORS_FILE))

    def __getitem__(self, name: str) -> Tensor:
        key = (name, self.fingerprint.device)
        if key not in self._copies:
            tensor = self.tensors[name]
            self._copies[key] = tensor.to(key[1], torch.float32 if tensor.is_floating_point() else tensor.dtype)
        return self._copies[key]

    @property
    def dimensions(self) -> int:
        return self.tensors["axes"].shape[1]

    def has_fingerprint(self, saved: Tensor | None) -> bool:
        """A branch that was saved without a fingerprint goes with checkpoints that have none."""
        return ([0] * 32 if saved is None else saved.tolist()) == self._digest

    @torch.no_grad()
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """At each position the vector of the last word begun, so a space or a mark gets that of the word before it."""
        states, word_at = self.word_states(ids, mask)
        vectors = (states - self["mean"]) @ self["axes"]
        return F.pad(vectors, (0, 0, 1, 0))[word_at + 1]

    def word_states(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The text model's mean state for each token (word or mark), and each position's word among those, or -1."""
        letters, owners, token_rows, word_at = self.spell(ids, mask)
        pieces, owners = self.cut_into_pieces(letters, owners)
        states = F.pad(self.read(pieces, token_rows[owners]), (0, 1), value=1.0)  # the last column counts the pieces
        sums = states.new_zeros(token_rows.shape[0], states.shape[1])
        sums = sums.scatter_add(0, owners[:, None].expand_as(states), states)
        return sums[:, :-1] / sums[:, -1:], word_at

    def spell(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The batch's text as letter ids, each letter's token, each token's row, and each position's word or -1."""
        rows = F.pad(ids * (mask > 0), (REACH, REACH))  # [batch, width]
        symbols = rows.flatten()  # [positions]
        kinds = self["kinds"][symbols]
        is_sound = (kinds == SOUND).long()
        begins = (kinds >= MARK) | (is_sound > _shifted(is_sound))  # [positions]: whether a token begins there
        token_at = begins.long().cumsum(0) * (kinds != SPACE)  # [positions]: counted from 1, and 0 between tokens
        starts = begins.nonzero()[:, 0]  # [tokens]
        token_rows = starts // rows.shape[1]
        same_row = _shifted(token_rows + 1) == token_rows + 1  # [tokens]: as the token before

        # A known token is spelled by the map: by its entry after the token before it if it has one, or else by its own.
        is_inside = _windows(token_at, starts, LONGEST_WORD) == token_at[starts, None]  # [tokens, LONGEST_WORD]
        keys = hashed(_windows(symbols, starts, LONGEST_WORD) * is_inside, self["codes"]).sum(-1)  # [tokens]
        in_pair = self._look_up("words", pair_hash(_shifted(keys) * same_row, keys))
        known = F.pad(torch.where(in_pair > 0, in_pair, self._look_up("words", keys)), (1, 0))[token_at]  # [positions]
        spellings = torch.where(known > 0, known * begins, self._by_rules(symbols, token_at) * is_sound)

        word_starts = begins[:, None].long() * WORD_START
        letters = torch.cat([word_starts, self["spellings"][spellings].long()], dim=1)  # [positions, longest spelling]
        position, column = (letters > 0).nonzero().unbind(1)  # [letters]
        letters = letters[position, column]
        owners = token_at[position] - 1
        opens_sentence = ~same_row | (_shifted(kinds[starts]) == SENTENCE_END)  # [tokens]
        is_initial = _shifted((column == 0).long()) > 0  # [letters]
        letters = torch.where(is_initial & opens_sentence[owners], self["capitals"][letters], letters)

        words_begun = (begins.long() * is_sound).view_as(rows).cumsum(1)  # [batch, width]
        word_tokens = F.pad((kinds[starts] == SOUND).nonzero()[:, 0], (1, 0), value=-1)  # [1 + words]
        in_earlier_rows = _shifted(words_begun[:, -1]).cumsum(0)[:, None]  # [batch, 1]
        word_at = word_tokens[(words_begun + in_earlier_rows) * (words_begun > 0) * (rows > 0)]
        return letters, owners, token_rows, word_at[:, REACH:-REACH]

    def _by_rules(self, symbols: Tensor, token_at: Tensor) -> Tensor:
        """Each symbol's spelling by the widest rule that matches its neighbours within the word."""
        everywhere = torch.arange(symbols.shape[0], device=symbols.device)
        around = _windows(F.pad(symbols, (REACH, 0)), everywhere, 2 * REACH + 1)  # [positions, neighbours]
        tokens = _windows(F.pad(token_at, (REACH, 0)), everywhere, 2 * REACH + 1)
        # The 1 tells a word's edge, which a rule may ask for, from a position that the rule doesn't read.
        codes = hashed(around * (tokens == token_at[:, None]) + 1, self["codes"])
        matches = self._look_up("rules", (codes[:, None] * self["contexts"]).sum(-1))  # [positions, contexts]
        spellings = torch.zeros_like(symbols)
        for index in range(self.settings["contexts"]):
            spellings = torch.where(matches[:, index] > 0, matches[:, index], spellings)
        return spellings

    def cut_into_pieces(self, letters: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        """Takes the longest piece that fits, from left to right, as WordPiece does. Returns each piece's token too."""
        everywhere = torch.arange(letters.shape[0], device=letters.device)
        prefixes = _windows(letters, everywhere, LONGEST_PIECE)  # [letters, LONGEST_PIECE]
        pieces = self._look_up("pieces", hashed(prefixes, self["codes"]).cumsum(-1)) * (prefixes > 0)
        lengths = torch.arange(1, LONGEST_PIECE + 1, device=letters.device)
        longest = ((pieces > 0) * lengths).float().argmax(-1)  # with no match: one letter, as piece 0, the unknown one
        # Follows the chain of pieces from each word's start, twice as far in each round.
        reached = F.pad((letters == WORD_START).float(), (0, 1))
        jump = torch.cat([everywhere + longest + 1, everywhere[-1:] + 1])
        for _ in range(_DOUBLINGS):
            reached = reached.scatter_add(0, jump, reached[: jump.shape[0]]).clamp(max=1)
            jump = jump[jump]
        firsts = reached[:-1].nonzero()[:, 0]
        return pieces[firsts, longest[firsts]], owners[firsts]

    def read(self, pieces: Tensor, rows: Tensor) -> Tensor:
        """The text model's state for each piece. A row with more pieces than it has positions is read in parts."""
        everywhere = torch.arange(pieces.shape[0], device=pieces.device)
        opens_row = _shifted(rows + 1) != rows + 1
        rank = everywhere - opens_row.nonzero()[:, 0][opens_row.long().cumsum(0) - 1]
        column = rank % (self["positions"].shape[0] - 2)
        part = (column == 0).long().cumsum(0) - 1  # [pieces]
        starts = (column == 0).nonzero()[:, 0]  # [parts]
        sizes = torch.cat([starts[1:], everywhere[-1:] + 1]) - starts
        width: Any = F.pad(sizes, (1, 0)).max() + 2  # a tensor, so that a traced graph takes any length
        columns = torch.arange(width, device=pieces.device)
        first, last = self.settings["bounds"]
        ids = F.pad(pieces, (1, 1))[(starts[:, None] + columns).clamp(max=pieces.shape[0])]  # [parts, width]
        ids = torch.where(columns == 0, first, torch.where(columns > sizes[:, None], last, ids))
        return self.transformer(ids, columns <= sizes[:, None] + 1)[part, column + 1]

    def transformer(self, ids: Tensor, is_real: Tensor) -> Tensor:
        """BERT's forward pass, without dropout."""

        def linear(x: Tensor, name: str) -> Tensor:
            return F.linear(x, self[f"{name}_weight"], self[f"{name}_bias"])

        def norm(x: Tensor, name: str) -> Tensor:
            return F.layer_norm(x, [size], self[f"{name}_weight"], self[f"{name}_bias"], self.settings["epsilon"])

        size, heads = self.settings["hidden"], self.settings["heads"]
        x = norm(self["embeddings"][ids] + self["positions"][: ids.shape[1]], "embedding_norm")
        for layer in range(self.settings["layers"]):
            qkv = linear(x, f"qkv{layer}").reshape(ids.shape[0], ids.shape[1], 3, heads, size // heads)
            query, key, value = qkv.permute(2, 0, 3, 1, 4).unbind()
            context = F.scaled_dot_product_attention(query, key, value, is_real[:, None, None])
            x = norm(x + linear(context.transpose(1, 2).flatten(2), f"attention_out{layer}"), f"attention_norm{layer}")
            x = norm(x + linear(F.gelu(linear(x, f"ffn_in{layer}")), f"ffn_out{layer}"), f"ffn_norm{layer}")
        return x

    def _look_up(self, table: str, keys: Tensor) -> Tensor:
        """Each key's value in a hash table that has a row of keys for each remainder; 0 for a key that it lacks."""
        stored, values = self[f"{table}_keys"], self[f"{table}_values"]
        buckets = keys % stored.shape[0]
        return ((stored[buckets] == keys.unsqueeze(-1)) * values[buckets].long()).sum(-1)


class PLBert(AlbertModel):
    """StyleTTS2's encoder, plus the text branch. An ALBERT that is narrower than the voice has its states repeated."""

    def __init__(self, config: AlbertConfig, branch: TextBranch) -> None:
        super().__init__(config)
        self.text_branch = branch
        self.copies = branch.settings["width"] // config.hidden_size
        self.text_projection = nn.Linear(branch.dimensions, branch.settings["width"], bias=False)
        nn.init.zeros_(self.text_projection.weight)
        self.config = copy.deepcopy(config)  # the voice sizes its layers by this one
        self.config.hidden_size = branch.settings["width"]

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None) -> Tensor:
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        states = super().forward(input_ids, attention_mask=mask)[0].repeat(1, 1, self.copies)
        # Adam moves a weight by about its learning rate a step, and the encoder's is tiny. The gain offsets that.
        vectors = self.text_branch(input_ids, mask) * self.text_branch.settings["gain"]
        return states + self.text_projection(vectors)

    def _load_from_state_dict(self, saved: dict[str, Tensor], prefix: str, *others: Any) -> None:
        if prefix + PROJECTION in saved and not self.text_branch.has_fingerprint(saved.get(prefix + FINGERPRINT)):
            raise ValueError(
                "This checkpoint has learned to read another text branch. Use the export that it began from."
            )
        super()._load_from_state_dict(saved, prefix, *others)


def load_plbert(log_dir: str | Path) -> PLBert:
    """The export's encoder, ready to fine-tune. A projection that is not in its file is zero."""
    folder = Path(log_dir)
    branch = TextBranch.load(folder)
    model = PLBert(AlbertConfig(**branch.settings["albert"]), branch)
    saved = torch.load(folder / branch.settings["weights"], map_location="cpu", weights_only=True)
    weights = saved.get("bert") or {name.removeprefix("module.encoder."): own for name, own in saved["net"].items()}
    load_every_tensor(model, weights, str(folder))
    return model


def load_kokoro(log_dir: str | Path, weights: str | Path | dict[str, Any] | None = None, **options: Any) -> Any:
    """A `KModel` with the export's encoder. `weights` is a fine-tune's checkpoint, and `options` go to `KModel`."""
    folder = Path(log_dir)
    if not isinstance(weights, dict):
        weights = dict(torch.load(weights or folder / "kokoro.pth", map_location="cpu", weights_only=True))
    config = json.loads((folder / "config.json").read_bytes())
    if not (folder / SETTINGS_FILE).is_file():
        return kokoro_with(config, weights, **options)
    bert = load_plbert(folder)
    config["plbert"] |= {"hidden_act": bert.config.hidden_act, "hidden_size": bert.config.hidden_size}
    return kokoro_with(config, weights, bert, **options)


def kokoro_with(config: dict[str, Any], weights: dict[str, Any], bert: PLBert | None = None, **options: Any) -> Any:
    """KModel passes over tensors that it doesn't know, so it is built from none, and each part is loaded here."""
    nothing = io.BytesIO()
    torch.save({}, nothing)
    nothing.seek(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = kmodel_class()("hexgrad/Kokoro-82M", config, nothing, **options)
    parts = weights.get("net", weights)
    if bert is not None:
        model.bert = bert
    for name in KOKORO_PARTS:
        load_every_tensor(getattr(model, name), parts.get(name, {}), f"The voice's {name}")
    return model.eval()


def kmodel_class() -> Any:
    """Without the package's `__init__`, which imports a G2P that takes over the process's espeak-ng."""
    package = None if "kokoro" in sys.modules else importlib.util.find_spec("kokoro")
    if not package:
        return importlib.import_module("kokoro.model").KModel
    sys.modules["kokoro"] = importlib.util.module_from_spec(package)
    try:
        importlib.import_module("loguru").logger.disable("kokoro")
        return importlib.import_module("kokoro.model").KModel
    finally:
        del sys.modules["kokoro"]


def load_every_tensor(module: nn.Module, saved: dict[str, Tensor], what: str) -> None:
    """Like a strict `load_state_dict`, but it takes either of torch's two namings of weight norm."""

    def plain(name: str) -> str:
        name = name.removeprefix("module.").replace("parametrizations.weight.original0", "weight_g")
        return name.replace("parametrizations.weight.original1", "weight_v")

    tensors = {plain(name): tensor for name, tensor in saved.items()}
    wanted = {plain(name): name for name in module.state_dict()}
    # Kokoro's own file has no scales for its instance norms, and nothing reads the pooler.
    optional = re.compile(r"(^|\.)(norm\.(weight|bias)|pooler\.\w+|position_ids|token_type_ids)$")
    unfit = {name for name in tensors.keys() ^ wanted.keys() if not optional.search(name)}
    unfit -= {PROJECTION, FINGERPRINT} & wanted.keys()
    if unfit:
        raise ValueError(
            f"{what} doesn't fit: {len(unfit)} tensor(s) are missing or have no place, such as {min(unfit)}."
        )
    module.load_state_dict({wanted[name]: tensors[name] for name in wanted if name in tensors}, strict=False)
