"""`--keep-old`: a model that learns a new language goes on seeing the ones that it knows."""

from collections.abc import Sequence

from plbert.config import Mixing
from plbert.core.errors import InputError, MismatchError
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.runs.checkpoint import Checkpoint
from plbert.runs.locate import corpora_of, open_folder


def with_old_corpora(data: Sequence[str], init_from: str | None) -> Mixture:
    if not data or not init_from or not isinstance(start := open_folder(init_from), Checkpoint):
        raise InputError("--keep-old needs the new corpora as --data, and a run as --init-from.")
    new = {Corpus(path).fingerprint for path in data}
    old = [c.path for c in corpora_of(start).originals.values() if c.fingerprint not in new]
    if not old:
        raise InputError(f"--data already names all corpora of {init_from}. Set mix.weights instead of --keep-old.")
    return Mixture([*data, *old])


def replay_weights(mixture: Mixture, data: Sequence[str], share: float, start: Checkpoint) -> dict[str, float]:
    """The old corpora divide `share` as they did before, and the new ones the rest."""
    before = {identity.fingerprint: name for name, identity in start.state.corpora.items()}
    new, mix = {Corpus(path).fingerprint for path in data}, start.config.mix
    by_size = mixture.shares(Mixing(temperature=mix.temperature))
    weights: dict[str, float] = {}
    for is_new, part in ((True, 1 - share), (False, share)):
        group = {
            name: by_size[name] if is_new else mix.weights.get(before.get(corpus.fingerprint, ""), by_size[name])
            for name, corpus in mixture.originals.items()
            if (corpus.fingerprint in new) == is_new
        }
        weights |= {name: float(f"{part * weight / sum(group.values()):.4g}") for name, weight in group.items()}
    return weights


def check_share(mixture: Mixture, data: Sequence[str], share: float, mix: Mixing) -> None:
    """A run that is under way keeps its mix, so another --keep-old must not pass unnoticed."""
    new, shares = {Corpus(path).fingerprint for path in data}, mixture.shares(mix)
    kept = sum(shares[name] for name, corpus in mixture.originals.items() if corpus.fingerprint not in new)
    if data and abs(kept - share) > 1e-3:
        problem = f"The order of the data would change: --keep-old is {share:g}, checkpoint has {kept:.3g}."
        raise MismatchError([problem], "Nothing was changed. Put it back, or start a new --run.")
