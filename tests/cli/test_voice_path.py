"""From a language code to speech with no flags. The voice is a real Kokoro, small and untrained."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

import plbert
from plbert.api.demo import SAMPLE
from plbert.core.errors import InputError
from plbert.core.hub import KOKORO_GRAPH
from plbert.corpus.store import Corpus
from plbert.runs.run import Run
from plbert.text.spelling import is_kokoros
from tests.helpers import SENTENCES, cli, cli_json, shared, write
from tests.hub import hub, use_hub
from tests.voices import save_kokoro, save_voice

pytestmark = pytest.mark.usefixtures("downloaded")
BUILD = ["build-map", "--lang", "tr", "--source", SAMPLE, "--workers", 1]


@pytest.fixture
def voice(kokoro_export):
    return Path(shutil.copytree(kokoro_export / "voices/tr", "voices/tr"))


def pasted(done, *more):
    """Runs the command that the last line ends with."""
    return cli(*shlex.split(re.search(r"Next: .*?plbert (.+)$", done.stdout.strip())[1]), *more)


def test_each_next_step_leads_on_to_speech_with_no_warning(monkeypatch):
    for name in (
        "build.summary.ENOUGH_TEXT",
        "evaluation.advice.ENOUGH_TEXT",
        "evaluation.advice.ENOUGH_TRAINING",
    ):
        monkeypatch.setattr(f"plbert.{name}", 1000)
    built = cli(*BUILD)
    corpus = Corpus("data/tr")
    assert is_kokoros(corpus.maps.symbols) and corpus.text.g2p == "turkce-vurgu"
    trained = pasted(built, "--config", "tiny")
    assert Run("runs/tr").newest().config.voice.model == "kokoro"
    exported = pasted(trained)
    assert plbert.load("voices/tr").encode("Su.").word_vectors is None
    said = pasted(exported)
    assert "plbert adapt" in said.stdout and soundfile.info("speech.wav").duration > 0.5
    assert [done.stderr for done in (built, trained, exported, said) if "warning" in done.stderr] == []
    assert plbert.phonemize(SENTENCES, "tr") == plbert.phonemize(SENTENCES, data="data/tr")


def test_a_checkpoint_beside_the_published_config_is_a_voice():
    file = save_kokoro("published/kokoro-v1_0.pth")
    ours = file.with_name("config.json").read_text("utf-8")
    published = shared("kokoro/config.json").read_text("utf-8")
    write(file.with_name("config.json"), ours[: ours.index('"vocab"')] + published[published.index('"vocab"') :])
    cli(*BUILD, "--voice", file)
    cli("train", "--config", "tiny", "--steps", 2)
    cli(
        "export",
    )
    assert cli_json("say", "Su.")["seconds"] > 0


def test_kokoros_own_encoder_speaks_without_a_text_branch():
    cli(*BUILD)
    assert plbert.export("kokoro", data="data/tr")["text_branch"] is None
    said = plbert.say("Su.", stock="stock.wav")
    assert Path(said["out"]).read_bytes() == Path("stock.wav").read_bytes()


def test_none_gives_the_plain_forms_and_the_other_voice_is_refused_with_its_command():
    shutil.rmtree(".cache/kokoro")
    shutil.rmtree("google-bert")
    cli(*BUILD, "--voice", "none")
    cli("train", "--config", "tiny", "--steps", 1)
    result = cli_json("export")
    assert (result["to"], result["text_branch"], result["tts_checkpoint"]) == ("styletts2", None, None)
    assert plbert.phonemize(SENTENCES, "tr", voice="none") == plbert.phonemize(SENTENCES, data="data/tr")
    command = re.search(r"run: plbert (.+?) &&", cli("export", "--to", "kokoro", status=2).stderr)[1]
    shutil.copy(SAMPLE, ".")  # a corpus records the names of its sources, but not their folders
    cli(*shlex.split(command), "--workers", 1)
    assert is_kokoros(Corpus("data/tr-kokoro").maps.symbols)
    cli("train", "--data", "data/tr-kokoro", "--config", "tiny", "--steps", 1, "--teacher", "none")
    save_voice("styletts2.pth", 64)
    with pytest.raises(InputError, match="build-map --lang tr --voice styletts2"):
        plbert.export("runs/tr-kokoro", to="styletts2", tts_checkpoint="styletts2.pth")


def test_flags_override_the_voice_and_too_little_text_is_said():
    assert "Next: Add text" in cli(*BUILD, "--g2p", "espeak", "--symbols", "reuse").stdout
    corpus = Corpus("data/tr")
    assert not is_kokoros(corpus.maps.symbols) and corpus.text.g2p == "espeak" and not corpus.manifest.voice
    with pytest.raises(InputError, match="Did you mean 'kokoro'"):
        plbert.build_map("tr", SAMPLE, voice="kokorro")


def test_say_takes_a_file_or_standard_input_and_replaces_nothing_unasked(voice):
    text = " ".join(SENTENCES)
    write("speech.wav", "mine")
    results = [cli_json("say", text), cli_json("say", write("book.txt", text, "utf-16")), cli_json("say", stdin=text)]
    assert [result["out"] for result in results] == ["speech-2.wav", "speech-3.wav", "speech-4.wav"]
    assert len({Path(result["out"]).read_bytes() for result in results}) == 1 and len(results[0]["phonemes"]) > 1
    assert Path("speech.wav").read_bytes() == b"mine"
    assert "There is no file gone.txt" in cli("say", "gone.txt", status=2).stderr
    assert cli_json("say", text, "--speed", 0.25)["seconds"] > 2 * results[0]["seconds"]


def test_a_style_comes_from_the_hub_or_a_file_and_never_holds_nan(voice, monkeypatch):
    vectors = np.random.default_rng(0).normal(0, 0.1, (510, 256)).astype(np.float32)
    torch.save(torch.from_numpy(vectors)[:, None], "mine.pt")
    with hub(KOKORO_GRAPH, {"voices/ef_dora.bin": vectors.tobytes()}) as address:
        use_hub(monkeypatch, address, Path("hub").resolve())
        spoken = [Path(plbert.say("Su.", style=style)["out"]).read_bytes() for style in ("ef_dora", "mine.pt", None)]
        assert spoken[0] == spoken[1] != spoken[2]
        with pytest.raises(InputError, match="Can't get the style nobody"):
            plbert.say("Su.", style="nobody")
    torch.save(torch.full((510, 1, 256), torch.nan), "broken.pt")
    with pytest.raises(InputError, match="NaN"):
        plbert.say("Su.", style="broken.pt")


def test_a_deleted_run_frees_its_corpus(corpus):
    plbert.train(config="tiny", steps=1)
    other = write("other.txt", "Deniz büyük.\nGemi küçük.\nHava güzel.")
    with pytest.raises(InputError, match="--force"):
        plbert.build_map("tr", other, workers=1)
    shutil.rmtree("runs/tr")
    assert plbert.build_map("tr", other, workers=1)["sentences"] == 3
