"""Times `build-map` on a synthetic Turkish dump, beside bare `phonemizer` and the original word-by-word recipe.

python tools/bench_corpus.py SENTENCES.txt [--words 5000000]

SENTENCES.txt has one real Turkish sentence a line. The dump splices halves of them, so that none is a duplicate, and
adds links, references, boxes and tables. Linux only: it pins itself to one core and then to two.
"""

import argparse
import bz2
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import mean
from xml.sax.saxutils import escape

import psutil
from phonemizer.backend import EspeakBackend

_TURKISH_WIKIPEDIA_WORDS = 67e6
_HEAD = """<mediawiki xml:lang="tr"><siteinfo><dbname>trwiki</dbname><namespaces>
<namespace key="6">Dosya</namespace><namespace key="14">Kategori</namespace></namespaces></siteinfo>"""


def write_dump(real: list[list[str]], words: int, path: Path) -> list[str]:
    """A multistream dump with about `words` words of prose. Returns its sentences as plain text."""
    chance, sentences, count = random.Random(0), [], 0

    def sentence() -> str:
        nonlocal count
        first, second = chance.sample(real, 2)
        plain = first[: len(first) // 2] + second[len(second) // 2 :]
        sentences.append(" ".join(plain))
        count += len(plain)
        marked = " ".join(f"[[{word}]]" if word.isalpha() and chance.random() < 0.12 else word for word in plain)
        return marked + f"<ref>{{{{Web kaynağı{fields(4)}}}}}</ref>" * (chance.random() < 0.3)

    def fields(number: int, gap: str = " ") -> str:
        return "".join(f"{gap}| alan{n} = {' '.join(chance.choice(real)[:4])}" for n in range(number))

    def page() -> str:
        sections = "\n\n== Başlık ==\n".join(
            " ".join(sentence() for _ in range(4)) for _ in range(chance.randint(1, 5))
        )
        box, table = "{{Bilgi kutusu" + fields(20, "\n") + "\n}}", "{|" + fields(15, "\n") + "\n|}"
        text = f"{box}\n[[Dosya:A.jpg|küçükresim|Bir [[resim]]]]\n{sections}\n{table}\n[[Kategori:Örnek]]"
        redirect = "<page><title>Y</title><ns>0</ns><revision><text>#YÖNLENDİRME [[A]]</text></revision></page>\n"
        return (
            f"<page><title>{count}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>{redirect}"
        )

    with path.open("wb") as file:
        file.write(bz2.compress(_HEAD.encode()))
        while count < words:
            file.write(bz2.compress("".join(page() for _ in range(50)).encode()))
        file.write(bz2.compress(b"</mediawiki>"))
    return sentences


def build(source: Path, cores: list[int]) -> tuple[float, int, int, str]:
    """Words a second, the peak bytes of the main process and of a worker, and the fingerprint."""
    os.sched_setaffinity(0, cores)
    flags = ["--lang", "tr", "--source", str(source), "--out", f"{source}.{len(cores)}", "--workers", str(len(cores))]
    started, main_peak, worker_peak = time.perf_counter(), 0, 0
    command = [sys.executable, "-m", "plbert", "build-map", "--json", "--voice", "none", "--g2p", "espeak", *flags]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                main_peak = max(main_peak, process.memory_info().rss)
                worker_peak = max([worker_peak, *(child.memory_info().rss for child in process.children())])
            time.sleep(0.25)
        summary = json.loads(process.stdout.read())
    return summary["words"] / (time.perf_counter() - started), main_peak, worker_peak, summary["fingerprint"]


def rate(sentences: list[str], work: Callable[[list[str]], object]) -> float:
    started = time.perf_counter()
    work(sentences)
    return sum(len(sentence.split()) for sentence in sentences) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--words", type=int, default=5_000_000)
    options = parser.parse_args()
    lines = options.sentences.read_text(encoding="utf-8").splitlines()
    real = [line.split() for line in lines if line.endswith(".") and not re.search(r"[\[\]{}|<>=]", line)]
    cores = sorted(os.sched_getaffinity(0))[:2]
    backend = EspeakBackend("tr", preserve_punctuation=True, with_stress=True, language_switch="remove-flags")
    bare: list[float] = []
    by_word: list[float] = []

    def time_baselines() -> None:
        """Between the builds, so that a machine whose speed drifts slows both sides."""
        os.sched_setaffinity(0, cores[:1])
        sample = random.Random(len(bare)).sample(sentences, min(len(sentences), 30_000))
        bare.append(rate(sample, lambda texts: backend.phonemize(texts, strip=True)))
        by_word.append(rate(sample[:5000], lambda texts: [backend.phonemize([w]) for t in texts for w in t.split()]))

    with tempfile.TemporaryDirectory() as scratch:
        dump, text = Path(scratch, "trwiki.xml.bz2"), Path(scratch, "text.txt")
        sentences = write_dump(real, options.words, dump)
        text.write_text("\n".join(sentences[: len(sentences) // 2]), encoding="utf-8")
        results = {}
        for name, source, used in (("text", text, cores[:1]), ("one", dump, cores[:1]), ("two", dump, cores)):
            time_baselines()
            results[name] = build(source, used)
        time_baselines()

    print(f"bare phonemizer, one core     {mean(bare):>8,.0f} words/s ({min(bare):,.0f} to {max(bare):,.0f})")
    print(f"word by word, one core        {mean(by_word):>8,.0f} words/s ({min(by_word):,.0f} to {max(by_word):,.0f})")
    labels = {"text": "half as plain text, one core", "one": "dump, one core", "two": "dump, two cores"}
    for name, (speed, main_peak, worker_peak, _) in results.items():
        print(
            f"{labels[name]:<30}{speed:>8,.0f} words/s: {speed / mean(bare):.2f} × bare, {speed / mean(by_word):.2f} × "
            f"word by word; peak {main_peak / 1e6:.0f} MB main, {worker_peak / 1e6:.0f} MB a worker"
        )
    same = results["one"][3] == results["two"][3]
    print(f"two workers against one: {results['two'][0] / results['one'][0]:.2f} ×; same fingerprint: {same}")
    print(f"67M words on two cores would take {_TURKISH_WIKIPEDIA_WORDS / results['two'][0] / 60:.0f} minutes")


if __name__ == "__main__":
    main()
