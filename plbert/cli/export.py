from pathlib import Path
from typing import Annotated, Any

from typer import Option

from plbert.cli.common import (
    AllowedG2P,
    Columns,
    Data,
    Encoding,
    Json,
    Lang,
    TextModel,
    WhisperModel,
    next_step,
    print_result,
)
from plbert.core.hub import DEFAULT_WHISPER


def command(
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: voices/<the run's name>.")] = None,
    to: Annotated[
        str | None,
        Option(
            metavar="TARGET",
            help="kokoro, styletts2, kokoro-onnx, sherpa-onnx, hf or onnx. Default: the voice that the corpus is for.",
        ),
    ] = None,
    recordings: Annotated[
        Path | None, Option(metavar="DIR", help="Add the clips, lists and config for a GPU fine-tune on these.")
    ] = None,
    text_model: TextModel = None,
    run: Annotated[
        Path | None, Option(metavar="DIR", help="A run, a checkpoint or a PLBERT_dir. Default: the only run in runs/.")
    ] = None,
    tts_checkpoint: Annotated[
        Path | None,
        Option(metavar="FILE", help="The voice to put the encoder into. Default: the corpus's --voice."),
    ] = None,
    bridge: Annotated[
        bool, Option(help="Fit the voice's next layer to our encoder, so that it keeps its prosody.")
    ] = True,
    weights: Annotated[Path | None, Option(metavar="FILE", help="A checkpoint of a fine-tune from the export.")] = None,
    style: Annotated[str | None, Option(metavar="NAME|FILE", help="A style to ship with a Kokoro voice.")] = None,
    small: Annotated[bool, Option(help="Store most of a runtime's voice in 8 bits, and not in 16.")] = True,
    tts_config: Annotated[
        Path | None, Option(metavar="FILE", help="Write a finished copy of this fine-tuning config.")
    ] = None,
    tts_list: Annotated[Path | None, Option(metavar="FILE", help="Check this TTS list against the corpus.")] = None,
    val_list: Annotated[Path | None, Option(metavar="FILE", help="The same for the validation list.")] = None,
    audio_root: Annotated[
        Path | None, Option(metavar="DIR", help="Where the lists' audio is; it is checked too.")
    ] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    g2p: AllowedG2P = None,
    data: Data = None,
    lang: Lang = None,
    lexicon: Annotated[Path | None, Option(metavar="FILE", help="Add these words to the export's pipeline.")] = None,
    whisper: WhisperModel = DEFAULT_WHISPER,
    as_json: Json = False,
) -> None:
    """Write the encoder into its voice, or a whole voice for a program that runs Kokoro."""
    from plbert.api.export import export
    from plbert.core.console import tell

    result = export(
        run,
        to=to,
        recordings=recordings,
        weights=weights,
        style=style,
        small=small,
        columns=columns,
        encoding=encoding,
        g2p=g2p,
        text_model=text_model,
        out=out,
        tts_checkpoint=tts_checkpoint,
        tts_list=tts_list,
        data=data,
        lang=lang,
        lexicon=lexicon,
        whisper=whisper,
        bridge=bridge,
        tts_config=tts_config,
        val_list=val_list,
        audio_root=audio_root,
    )
    lines = _describe(result)
    if as_json:
        tell("\n".join(lines))
    print_result(result, as_json, lines)


def _describe(result: dict[str, Any]) -> list[str]:
    from plbert.maps.symbols import visible
    from plbert.runs.folders import RUNTIMES
    from plbert.speech.list_check import Finding, describe

    off = result["max_difference"]
    if result["to"] in RUNTIMES:
        check = f"Under onnxruntime, its durations agree with torch's, and its spectra to {off:.1f} dB."
    else:
        check = f"Loaded back, every tensor arrives, and the hidden states agree to {off:.0e}."
    step = f"step {result['step']:,} " if result["step"] else ""
    lines = [f"Exported {step}to {result['out']}. {check}"]
    kept, branch, clips = result["bridge"], result["text_branch"], result["clips"]
    if kept:
        bridged, swapped, states = (f"{max(0, kept[key]):.0%}" for key in ("bridged", "swapped", "states"))
        lines.append(
            f"The bridge keeps {bridged} of what the voice's predictors knew, on {kept['held_out_sentences']} held-out "
            f"sentences; a plain swap would keep {swapped}."
        )
        if kept["pace"]:
            lines.append(
                f"Its durations correlate with the voice's own at r = {kept['durations_r']:.2f}, and the speech is "
                f"{kept['pace']:.0%} as long."
            )
        if result["to"] == "styletts2":
            lines.append(f"The style diffusion reads the states with no bridge, and keeps {states}.")
    if branch and result["to"] not in RUNTIMES:
        lines.append(
            f"The text branch knows {branch['known_words']:,} words, and spells {branch['words_right']:.1%} of "
            f"held-out words rightly. It holds {branch['layer']} layers of {branch['model']}, which a voice "
            "learns to use when it is tuned."
        )
    if clips:
        lines.append(
            f"The lists have {clips.get('train_data', 0):,} clips to train on, "
            f"and {clips.get('val_data', 0):,} to validate on."
        )
    lines += result["instructions"]
    for key, name in (("tts_list", "TTS list"), ("val_list", "validation list")):
        if result[key] is not None:
            lines += describe([Finding(**finding) for finding in result[key]], name)
    sounds = result["unfamiliar_sounds"]
    if sounds:
        lines.append(
            f"StyleTTS2's English aligner has barely seen {sum(sounds.values()):.0%} of this language's sounds: "
            f"{' '.join(map(visible, sounds))}. Fine-tuning teaches it them; listen to those first."
        )
    return lines + next_step(result)
