from plbert.cli.common import AllowedG2P, Json, Lang, Lexicon, VoiceRun, print_result


def command(
    run: VoiceRun = None, lexicon: Lexicon = None, lang: Lang = None, g2p: AllowedG2P = None, as_json: Json = False
) -> None:
    """Give a voice new words, or the newest reading of numbers and documents."""
    from plbert.api.update import update

    result = update(run, lexicon=lexicon, lang=lang, g2p=g2p)
    news = (
        "now reads text as this plbert does, with the sounds that it has learned"
        if result["changed"]
        else "is up to date"
    )
    if lexicon:
        news = f"has {result['words']:,} new or changed word(s) in its lexicon"
    print_result(result, as_json, [f"{result['run']} {news}."])
