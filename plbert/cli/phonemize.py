import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from plbert.cli.common import AllowedG2P, Columns, Encoding, Json, LanguageFile, Lexicon, Voice, print_json
from plbert.core.errors import InputError

if TYPE_CHECKING:
    from plbert.text.pipeline import Pipeline


def command(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="Lines of text. Default: standard input.")] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="Use this language's pipeline.")] = None,
    run: Annotated[Path | None, Option(metavar="DIR", help="Use the pipeline of this run or export.")] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="Use the pipeline of this corpus.")] = None,
    voice: Voice = None,
    tts_list: Annotated[
        Path | None, Option(metavar="FILE", help="Turn wav|text|speaker or metadata.csv into a StyleTTS2 list.")
    ] = None,
    columns: Columns = None,
    ood: Annotated[Path | None, Option(metavar="FILE", help="Write StyleTTS2's OOD_data file from the corpus.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the lines here, not to standard output.")] = None,
    encoding: Encoding = None,
    g2p: AllowedG2P = None,
    lexicon: Lexicon = None,
    language_file: LanguageFile = None,
    as_json: Json = False,
) -> None:
    """Phonemise text exactly as a corpus is phonemised."""
    from plbert.api.phonemize import open_pipeline, write_ood_file
    from plbert.core.atomic import check_not_an_input, write_output
    from plbert.speech.tts_list import phonemize_list

    if file and tts_list:
        raise InputError("Give FILE or --tts-list, not both.")
    if out and ood and not (file or tts_list):
        raise InputError("With --ood, --out needs something to phonemise: FILE or --tts-list.")
    stdin = None if file or tts_list or ood else Path("/dev/stdin")
    inputs = [file, tts_list, lexicon, language_file, run, data, stdin]
    for flag, output, other in (("--out", out, ood), ("--ood", ood, None)):
        if output and (output.is_file() or not output.exists()):
            check_not_an_input(output, flag, [*inputs, other])
    pipeline, table = open_pipeline(lang, run, data, g2p, lexicon, language_file, voice)
    if ood:
        write_ood_file(ood, run, data, lang)

    rows: Iterable[dict[str, Any]] = []
    if tts_list:
        entries = phonemize_list(tts_list, pipeline, table, encoding, columns)
        rows = [spoken.as_json() | {"audio": audio, "speaker": speaker} for audio, spoken, speaker in entries]
    elif file or not ood:
        rows = _spoken_lines(file, encoding, pipeline)
    rows = list(rows) if as_json else rows
    lines = ("{audio}|{phonemes}|{speaker}".format_map(row) if tts_list else row["phonemes"] for row in rows)
    if out:
        if not (text := "".join(f"{line}\n" for line in lines)).strip():
            raise InputError(f"There is nothing to write, so {out} was left as it is.")
        write_output(out, text)
    if as_json:
        print_json({"rows": rows})
    elif not out:
        for line in lines:
            print(line)


def _spoken_lines(file: Path | None, encoding: str | None, pipeline: "Pipeline") -> Iterator[dict[str, Any]]:
    """A line that a corpus would drop gives an empty row and a warning, so that the lines still pair up."""
    from plbert.core.console import warn
    from plbert.core.decoding import open_text
    from plbert.text.pipeline import UnspeakableError
    from plbert.text.utterance import Utterance

    with open_text(file or sys.stdin.buffer, encoding, str(file or "The input")) as text:
        for number, line in enumerate(text, start=1):
            try:
                yield pipeline.line(line).as_json()
            except UnspeakableError as error:
                warn(f"line {number}: {error}")
                yield Utterance(line.strip()).as_json() | {"dropped": error.reason}
