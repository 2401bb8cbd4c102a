"""Compares a TTS training list with the corpus: is this what the encoder was pretrained on?"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from plbert.config import MAX_SYMBOLS
from plbert.core.records import Record
from plbert.corpus.store import Corpus
from plbert.speech.audio_check import AUDIO_KINDS, audio_problems
from plbert.speech.transcripts import Transcript
from plbert.speech.tts_list import read_list

_SAMPLED_BLOCKS = 64
_MAX_STRANGE_PAIRS = 0.02
_COMMON_SHARE = 0.01
_ATTACHED_MARK = re.compile(r"[^\s.][,.!?;:](?=\s|$)")


class Finding(Record):
    kind: str
    message: str
    lines: list[int]

    @property
    def spoils_its_rows(self) -> bool:
        return self.kind in ("dropped", "too long", *AUDIO_KINDS) and self.kind != "rate"


def check_list(path: Path, corpus: Corpus, audio_root: Path | None = None) -> list[Finding]:
    table, entries, counts = corpus.maps.symbols, read_list(path), corpus.frequencies()[0]
    rows = {line: [symbol for _, symbol in table.locate(phonemes)] for line, _, phonemes, _ in entries}
    faults: dict[tuple[str, str], list[int]] = defaultdict(list)
    for line, *_ in entries:
        for symbol in sorted(set(rows[line])):
            if symbol not in table.ids:
                faults["dropped", f"StyleTTS2 would drop {symbol!r} ({symbol!a}): it is not in the table"].append(line)
            elif not counts[table.ids[symbol]]:
                role = ", where it was the mask" if symbol == table.mask else ""
                faults["unseen", f"{symbol!r} never occurred in the pretraining text{role}"].append(line)
        if sum(symbol in table.ids for symbol in rows[line]) > MAX_SYMBOLS:
            faults["too long", f"over {MAX_SYMBOLS} symbols, which crashes the encoder"].append(line)
    faults |= _other_conventions(entries, rows, corpus, counts)
    faults |= audio_problems(entries, audio_root, table) if audio_root else {}
    return [Finding(kind=kind, message=message, lines=lines) for (kind, message), lines in faults.items()]


def describe(findings: Sequence[Finding], name: str = "TTS list") -> list[str]:
    if not findings:
        return [f"The {name} fits the corpus: same symbols, same conventions, no row too long."]
    of_text = any(finding.kind not in AUDIO_KINDS for finding in findings)
    advice = " (`plbert phonemize --run RUN --tts-list FILE` writes phonemes that fit)" if of_text else ""
    lines = [f"The {name} needs a look{advice}:"]
    for finding in findings:
        numbers = finding.lines
        more = f" and {len(numbers) - 8:,} more" if len(numbers) > 8 else ""
        lines.append(f"  {finding.message}; line {', '.join(map(str, numbers[:8]))}{more}")
    return lines


def _other_conventions(
    entries: list[Transcript], rows: dict[int, list[str]], corpus: Corpus, counts: np.ndarray
) -> dict[tuple[str, str], list[int]]:
    table, faults = corpus.maps.symbols, {}
    used = Counter(symbol for row in rows.values() for symbol in row)
    # A symbol that should have come up twenty times and never does is no accident.
    shares = {s: counts[i] / counts.sum() for s, i in table.ids.items() if s.isalpha() and not used[s]}
    absent = [symbol for symbol, share in shares.items() if share > _COMMON_SHARE and share * used.total() > 20]
    if "ˈ" in absent:
        faults["stress", "the corpus marks stress and the list doesn't"] = list(rows)
    sounds = [symbol for symbol in absent if symbol not in "ˈˌ"]
    if sounds:
        message = f"common in the corpus but absent here: {' '.join(sounds)}. Another G2P, or plain text?"
        faults["g2p", message] = list(rows)

    seen = _pairs_in(corpus)
    pairs = {line: list(pairwise(table.ids[s] for s in row if s in table.ids)) for line, row in rows.items()}
    strange = {line: [pair for pair in row if not seen[pair]] for line, row in pairs.items()}
    tally = Counter(pair for row in strange.values() for pair in row)
    share = tally.total() / max(1, sum(map(len, pairs.values())))
    if share > _MAX_STRANGE_PAIRS:
        stress = sum(count for pair, count in tally.items() if table.symbols[pair[0]] in "ˈˌ") > tally.total() / 3
        examples = " ".join(repr(table.symbols[a] + table.symbols[b]) for (a, b), _ in tally.most_common(5))
        cause = "stress marks stand in other places" if stress else "this looks like another G2P or language"
        message = f"{share:.0%} of neighbouring symbols never meet in the corpus ({examples}): {cause}"
        faults["stress" if stress else "g2p", message] = [line for line, row in strange.items() if row]

    attached = [row.line for row in entries if _ATTACHED_MARK.search(row.text)]
    if len(attached) > len(entries) / 2 and not corpus.text.spelling.tight_marks:
        faults["punctuation", "punctuation touches its word; the corpus has a space between them"] = attached
    return faults


def _pairs_in(corpus: Corpus) -> np.ndarray:
    size = len(corpus.maps.symbols)
    seen = np.zeros((size, size), bool)
    for block in corpus.train.sample(_SAMPLED_BLOCKS):
        seen[block.ids[:-1], block.ids[1:]] = True
    return seen
