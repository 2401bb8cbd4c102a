"""Learns how to spell an unknown word from the known ones: each symbol's letters, by the symbols around it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

Symbols = tuple[str, ...]
Rule = tuple[Symbols, str, Symbols, str]

# How many symbols a rule reads before and after its own. A later context overrides an earlier one.
CONTEXTS = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, 3), (3, 3))
_ROUNDS = 4
_UNSEEN_COSTS = (4.0, 8.0, 10.0, 13.0)  # of a symbol that gives 0 to 3 letters which it has not given before
_MAX_DRIFT = 4  # letters by which an alignment may stray from an even one


def learn_rules(entries: Sequence[tuple[Symbols, str]]) -> list[Rule]:
    """A context's rule gives its commonest letters. It is kept only where narrower rules would give others."""
    aligned = _aligned(entries)
    examples = [(symbols, at, letters) for symbols, spelled in aligned for at, letters in enumerate(spelled)]
    rules: list[Rule] = []
    guesses: list[str | None] = [None] * len(examples)
    for before, after in CONTEXTS:
        contexts = [
            (("",) * before + symbols + ("",) * after)[at : at + before + 1 + after] for symbols, at, _ in examples
        ]
        votes: dict[Symbols, Counter[str]] = defaultdict(Counter)
        for context, (*_, letters) in zip(contexts, examples, strict=True):
            votes[context][letters] += 1
        chosen = {}
        for context, guess in dict(zip(contexts, guesses, strict=True)).items():
            letters, count = votes[context].most_common(1)[0]
            if guess is None or count > votes[context][guess]:
                chosen[context] = letters
        rules += [
            (context[:before], context[before], context[before + 1 :], spelled) for context, spelled in chosen.items()
        ]
        guesses = [chosen.get(context, guess) for context, guess in zip(contexts, guesses, strict=True)]
    return rules


def _aligned(entries: Sequence[tuple[Symbols, str]]) -> list[tuple[Symbols, list[str]]]:
    """Each symbol's letters, by hard EM from an even split. An entry that no alignment fits is left out."""
    aligned = []
    for symbols, spelling in entries:
        cuts = [round(at * len(spelling) / len(symbols)) for at in range(len(symbols) + 1)]
        aligned.append((symbols, [spelling[cuts[at] : cuts[at + 1]] for at in range(len(symbols))]))
    for _ in range(_ROUNDS):
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for symbols, letters in aligned:
            for symbol, spelled in zip(symbols, letters, strict=True):
                counts[symbol][spelled] += 1
        costs: dict[str, dict[str, float]] = defaultdict(dict)
        for symbol, seen in counts.items():
            total = seen.total()
            costs[symbol] = {letters: math.log(total / count) for letters, count in seen.items()}
        cheapest = ((symbols, _cheapest(symbols, spelling, costs)) for symbols, spelling in entries)
        aligned = [(symbols, letters) for symbols, letters in cheapest if letters]
    return aligned


def _cheapest(symbols: Symbols, spelling: str, costs: dict[str, dict[str, float]]) -> list[str] | None:
    best: dict[int, tuple[float, list[str]]] = {0: (0, [])}  # by the number of letters used so far
    for at, symbol in enumerate(symbols, start=1):
        reached: dict[int, tuple[float, list[str]]] = {}
        even, symbol_costs = at * len(spelling) / len(symbols), costs[symbol]
        for start, (so_far, path) in best.items():
            for end, unseen in enumerate(_UNSEEN_COSTS[: len(spelling) - start + 1], start):
                if abs(end - even) <= _MAX_DRIFT:
                    cost = so_far + symbol_costs.get(letters := spelling[start:end], unseen)
                    if end not in reached or cost < reached[end][0]:
                        reached[end] = cost, [*path, letters]
        best = reached
    return best[len(spelling)][1] if len(spelling) in best else None
