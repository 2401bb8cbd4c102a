from pathlib import Path
from typing import Annotated

from typer import Option

from plbert.cli.common import AllowedG2P, Json, print_result
from plbert.cli.tables import aligned


def command(
    data: Annotated[Path | None, Option(metavar="DIR", help="The corpus. Default: the only one in data/.")] = None,
    limit: Annotated[int, Option(min=0, metavar="N", help="How many words to list; 0 is all.")] = 30,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the listed words as a lexicon to edit.")] = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="Compare with this lexicon, such as WikiPron's.")
    ] = None,
    g2p: AllowedG2P = None,
    as_json: Json = False,
) -> None:
    """List the words of a corpus that were probably misread, commonest first."""
    from plbert.api.audit import audit

    result = audit(data, out=out, reference=reference, limit=limit, g2p=g2p)
    shares = ", ".join(f"{share:.2%} {reason}" for reason, share in result["shares"].items())
    lines = [f"{result['distinct_suspects']:,} of {result['distinct_words']:,} distinct words are suspect."]
    suspects = result["suspects"]
    if suspects:
        rows = [[s["word"], f"{s['count']:,}", s["phonemes"], s.get("reference", ""), s["reason"]] for s in suspects]
        lines += [f"Of the running text: {shares}.", ""]
        lines += aligned([["word", "times", "phonemes", "reference" if reference else "", "why"], *rows])
    compared = result["reference"]
    if compared:
        lines.append(
            f"\n{compared['words']:,} words are in {reference}. Leaving aside stress, length and fine detail, "
            f"{compared['word_agreement']:.1%} of them agree ({compared['word_agreement_in_text']:.1%} in running "
            f"text), and {compared['phone_agreement']:.1%} of their phones."
        )
    if result["out"]:
        lines.append(f"\nCorrect the phonemes in {out}, delete the lines that are right, and give it to --lexicon.")
    print_result(result, as_json, lines)
