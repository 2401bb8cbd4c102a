"""`audit`: the words of a corpus that were probably misread, commonest first."""

from collections import Counter
from pathlib import Path
from typing import Any

from plbert.core.atomic import check_not_an_input, write_output
from plbert.core.console import progress
from plbert.core.errors import InputError
from plbert.core.files import PathLike
from plbert.corpus.store import Corpus, only_corpus
from plbert.maps.symbols import JOINER
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from plbert.text.suspects import Suspects, agreement, broad

DIFFERS = "differs from the reference"


def audit(
    data: PathLike | None = None,
    *,
    out: PathLike | None = None,
    reference: PathLike | None = None,
    limit: int = 30,
    g2p: str | None = None,
) -> dict[str, Any]:
    """Returns what `plbert audit --json` prints: the first `limit` suspects (0 is all), and totals over all.

    `out` gets the same words as a lexicon to edit. `reference` is a lexicon to compare the corpus with.
    """
    corpus = Corpus(data or only_corpus())
    if out:
        check_not_an_input(Path(out), "--out", [corpus.path, Path(reference) if reference else None])
        if Path(out).is_file():
            raise InputError(f"{out} exists, and may hold your corrections. Choose another --out.")
    spec = corpus.text
    entries = spec.model_copy(update={"lexicon": {}}).with_lexicon(reference).lexicon
    known = {spec.rules.fold(word): spec.spelling.respell(sounds)[0] for word, sounds in reversed(entries.items())}
    check = Suspects(Pipeline.restore(spec, g2p).pronounce)
    words = _words(corpus, spec)

    suspects = []
    with progress("Listening") as update:
        for done, (key, (word, sounds, count)) in enumerate(words.items()):
            differs = key in known and broad(known[key]) != broad(sounds)
            reason = check.reason(word, sounds) or (DIFFERS if differs else None)
            if reason:
                entry = {"word": word, "phonemes": sounds, "count": count, "reason": reason}
                suspects.append(entry | ({"reference": known[key]} if key in known else {}))
            update(done / len(words), f"{done:,} words")
    total, shares = sum(count for *_, count in words.values()), Counter[str]()
    for suspect in suspects:
        shares[str(suspect["reason"])] += int(suspect["count"])  # type: ignore[call-overload]
    listed = suspects[: limit or None]
    if out and listed:
        write_output(Path(out), "".join(map(_lexicon_line, listed)))
    return {
        "data": str(corpus.path),
        "words": total,
        "distinct_words": len(words),
        "distinct_suspects": len(suspects),
        "shares": {reason: count / total for reason, count in shares.most_common()},
        "suspects": listed,
        "out": str(out) if out and listed else None,
        "reference": _compare(words, known, reference) if reference else None,
    }


def _words(corpus: Corpus, spec: TextSpec) -> dict[str, tuple[str, str, int]]:
    """By its key in a lexicon, commonest first: each word's usual spelling and phonemes, and its count."""
    readings = Counter(corpus.train.spoken_words()) + Counter(corpus.validation.spoken_words())
    words: dict[str, tuple[str, str, int]] = {}
    for (word, sounds), count in readings.most_common():
        usual, its_sounds, so_far = words.get(key := spec.rules.fold(word), (word, sounds, 0))
        words[key] = usual, its_sounds, so_far + count
    return dict(sorted(words.items(), key=lambda item: -item[1][2]))


def _compare(words: dict[str, tuple[str, str, int]], known: dict[str, str], name: PathLike) -> dict[str, Any]:
    pairs = [(sounds, known[key], count) for key, (_, sounds, count) in words.items() if key in known]
    if not pairs:
        raise InputError(f"{name} has none of the corpus's words. Is it a lexicon of the same language?")
    word_share, phone_share = agreement((ours, theirs, 1) for ours, theirs, _ in pairs)
    return {
        "words": len(pairs),
        "word_agreement": word_share,
        "phone_agreement": phone_share,
        "word_agreement_in_text": agreement(pairs)[0],
    }


def _lexicon_line(suspect: dict[str, Any]) -> str:
    sounds = " | ".join(word.replace(JOINER, " ").strip() for word in suspect["phonemes"].split())
    theirs = f", which has {suspect['reference']}" if suspect["reason"] == DIFFERS else ""
    return f"{suspect['word']}\t{sounds} # {suspect['count']} times: {suspect['reason']}{theirs}\n"
