"""Whether a checkpoint can go on with some corpora and a config, and if not, what differs and what to do."""

from plbert.config import Config, flat
from plbert.core.errors import MismatchError, quoted
from plbert.corpus.integrity import corpus_problems
from plbert.corpus.manifest import CorpusIdentity
from plbert.corpus.mixture import Mixture
from plbert.corpus.store import Corpus
from plbert.runs.checkpoint import Checkpoint

# A resume may change these settings freely, and those on purpose, with a notice. Any other must stay as it was, so a
# new objective's settings are safe without an entry here.
_FREE = ("preset", "minutes", "checkpoint.", "validation.", "log.", "hardware.", "voice.model")
_TOLERATED = ("steps", "optimizer.", "losses.phoneme", "losses.word", "losses.symbol", "voice.weight")
_MEANINGS = {
    "The model's shape differs": ("model.",),
    "The order of the data would change": ("seed", "batch.", "masking.", "mix."),
    "The teacher differs": ("voice.",),
    "A setting differs": ("",),
}


def check(mixture: Mixture, checkpoint: Checkpoint | None, config: Config | None = None) -> None:
    """Raises MismatchError with every difference. Without a checkpoint, only the corpora are checked."""
    damage = [problem for corpus in mixture.originals.values() for problem in corpus_problems(corpus)]
    mergeable = not damage or len(mixture.paths) == 1
    other_data = _data_differences(mixture, checkpoint) if checkpoint and mergeable else []
    other_config = _config_differences(config, checkpoint.config) if checkpoint and config else []
    ways = ["restore the corpus or build it again"] if damage else []
    if checkpoint and other_data and not damage:
        old = [identity.fingerprint[:12] for identity in checkpoint.state.corpora.values()]
        ways.append(f"give --data the old {'corpus' if len(old) == 1 else 'corpora'} (fingerprint {', '.join(old)})")
    if other_config:
        ways.append("put the old settings back")
    if checkpoint and (other_data or other_config):
        ways += [
            "or start a new --run",
            f"with --init-from {quoted(checkpoint.path.parent.parent)} to keep what was learned",
        ]
    if ways:
        raise MismatchError(other_data + other_config + damage, f"Nothing was changed. To go on, {', '.join(ways)}.")


def readable_by(checkpoint: Checkpoint, mixture: Mixture) -> Mixture:
    """The corpora with the ids that the checkpoint knows them by: some of its own, or any with its maps."""
    recorded = checkpoint.corpus_fingerprints
    for corpus in mixture.originals.values():
        merged = len(recorded) > 1 and corpus.fingerprint in recorded
        if not merged and (problems := corpus.maps.differences(checkpoint.maps)):
            advice = (
                "Use the run's corpus, or encode new text with `plbert build-map --maps-from "
                f"{quoted(checkpoint.path)}`."
            )
            raise MismatchError(problems, f"The ids of {corpus.path} mean other things to this model. {advice}")
    check(mixture, None)
    return Mixture(mixture.paths, checkpoint.maps)


def tolerated_changes(config: Config, saved: Config) -> list[str]:
    """Describes the settings that a resume may change, although they change the run's result."""
    return [f"{key} changes from {old} to {new}" for key, new, old in _changes(config, saved, _TOLERATED)]


def _data_differences(mixture: Mixture, checkpoint: Checkpoint) -> list[str]:
    now, then = mixture.identities, checkpoint.state.corpora
    if len(now) == len(then) == 1:
        then = dict(zip(now, then.values(), strict=True))
    if now.keys() != then.keys():
        return [f"The corpora are {', '.join(now)}, checkpoint has {', '.join(then)}."]
    problems = mixture.maps.differences(checkpoint.maps)
    for name, corpus in mixture.originals.items():
        problems += _corpus_differences(corpus, now[name], then[name])
    return problems


def _corpus_differences(corpus: Corpus, now: CorpusIdentity, then: CorpusIdentity) -> list[str]:
    problems = []
    if now.language != then.language:
        problems.append(f"The G2P voice is {now.language!r}, checkpoint has {then.language!r}.")
    if now.g2p != then.g2p:
        ours, theirs = (f"{side.g2p.name} version {side.g2p.version}" for side in (now, then))
        problems.append(f"The G2P is {ours}, checkpoint has {theirs}.")
    if now.fingerprint != then.fingerprint:
        ours, theirs = (f"{s.fingerprint[:12]} with {s.counts.train.sentences:,} sentences" for s in (now, then))
        problems.append(f"{corpus.path} is another corpus: {ours}, checkpoint has {theirs}.")
    return problems


def _config_differences(config: Config, saved: Config) -> list[str]:
    # These may change, but not be switched on or off. A voice may move, since it is known by its weights.
    switched = [change for change in _changes(config, saved, ("losses.symbol", "voice.model")) if not all(change[1:])]
    return [f"The objectives differ: {key} is {new}, checkpoint has {old}." for key, new, old in switched] + [
        f"{next(meaning for meaning, keys in _MEANINGS.items() if key.startswith(keys))}: "
        f"{key} is {new}, checkpoint has {old}."
        for key, new, old in _changes(config, saved, ("",))
        if not key.startswith(_FREE + _TOLERATED)
    ]


def _changes(config: Config, saved: Config, prefixes: tuple[str, ...]) -> list[tuple[str, object, object]]:
    new, old = flat(config.model_dump()), flat(saved.model_dump())
    pairs = ((key, new.get(key), old.get(key)) for key in new | old if key.startswith(prefixes))
    return [(key, now, then) for key, now, then in pairs if now != then]
