"""What a build reports about its corpus."""

from typing import Any

from plbert.config import ENOUGH_TEXT
from plbert.core.console import warn
from plbert.core.errors import quoted
from plbert.corpus.store import Corpus
from plbert.maps.symbols import visible
from plbert.text.support import better_g2p

_WORRYING_LOSS = 0.25


def summarize(corpus: Corpus) -> dict[str, Any]:
    manifest, maps = corpus.manifest, corpus.maps
    train, validation = manifest.counts.train.as_json(), manifest.counts.validation.as_json()
    if manifest.lost_share > _WORRYING_LOSS:
        warn(
            f"{manifest.lost_share:.0%} OF THE TEXT WAS DROPPED. Check the reasons and examples in the summary: "
            "is it the right language, encoding, column and symbol table?"
        )
    return {
        "out": str(corpus.path),
        "language": manifest.language,
        **{name: train[name] + validation[name] for name in train},
        "validation": validation,
        "symbols": len(maps.symbols),
        "classes": len(maps.tokens),
        "mask": maps.symbols.mask,
        "new_symbols": maps.symbols.additions(),
        "given_symbols": corpus.has_given_symbols,
        "near_sounds": manifest.near_sounds or {},
        "free_slots": manifest.free_slots or {},
        "tokenizer": maps.tokens.tokenizer and maps.tokens.tokenizer.name,
        **manifest.model_dump(include={"coverage", "dropped", "examples", "lost_share", "fingerprint"}),
        "costly_templates": manifest.costly_templates or {},
        "advice": better_g2p(manifest.language, manifest.g2p.name),
        "voice": manifest.voice,
        "next_step": _next_step(corpus),
    }


def _next_step(corpus: Corpus) -> str:
    phonemes = corpus.manifest.counts.train.phonemes
    if phonemes < ENOUGH_TEXT:
        return f"Add text with another --source. This has {phonemes:,} phonemes, and a voice needs {ENOUGH_TEXT:,}."
    return f"plbert train --data {quoted(corpus.path)}"


def describe(summary: dict[str, Any]) -> str:
    coverage = summary["coverage"]
    source = f" from the first pieces of {summary['tokenizer']}" if summary["tokenizer"] else ""
    prefix = "" if summary["tokenizer"] else f"{coverage['prefix']:.1%} a prefix's, "
    lines = [
        f"Corpus {summary['out']} ({summary['language']}), fingerprint {summary['fingerprint'][:12]}",
        f"  {summary['articles']:,} articles, {summary['sentences']:,} sentences, {summary['words']:,} words, "
        f"{summary['phonemes']:,} phonemes; {summary['validation']['sentences']:,} sentences are held out",
        f"  {summary['symbols']} symbols, mask {summary['mask']!r}; {_beyond_the_table(summary)}",
        f"  {summary['classes']:,} word classes{source}; of held-out words, {coverage['word']:.1%} have their own, "
        f"{prefix}{coverage['unknown']:.2%} none",
        f"Dropped: {summary['lost_share']:.1%} of the text" if summary["dropped"] else "Nothing was dropped.",
    ]
    for reason, count in summary["dropped"].items():
        lines.append(f"  {count:>9,}  {reason}: {summary['examples'][reason][0][:80]!r}")
    templates = summary["costly_templates"]
    if templates:
        named = ", ".join(f"{name} ({count:,})" for name, count in templates.items())
        lines.append(f"Templates that cost most: {named}. A language file can give their words under `templates`.")
    if summary["advice"]:
        lines.append(summary["advice"])
    return "\n".join(lines)


def _beyond_the_table(summary: dict[str, Any]) -> str:
    given = summary["given_symbols"]
    slots = summary["free_slots" if given else "new_symbols"]
    notes = [f"{visible(symbol)} at id {index}" for symbol, index in slots.items()]
    notes += [
        f"{visible(sound)} {f'as {near}' if near else 'left out'}" for sound, near in summary["near_sounds"].items()
    ]
    return ("not in the given table: " if given else "beyond StyleTTS2's: ") + (", ".join(notes) or "none")
