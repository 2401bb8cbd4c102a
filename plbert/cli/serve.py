from typing import Annotated

from typer import Option

from plbert.cli.common import AllowedG2P, VoiceRun


def command(
    run: VoiceRun = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but this machine's own needs PLBERT_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="For OpenAI's API and the page.")] = 8880,
    wyoming_port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="Default: 10200, and none with another --host.")
    ] = None,
    g2p: AllowedG2P = None,
) -> None:
    """Serve the voices to other programs, by OpenAI's speech API and Wyoming."""
    from plbert.api.serve import serve

    serve(run, host=host, port=port, wyoming_port=wyoming_port, g2p=g2p)
