import json

import pytest

from tests.helpers import many_sentences, write
from tests.training.test_languages import TEXTS


@pytest.fixture
def user_files(run):
    """Beside data/tr and runs/tr: the files that the manual's commands name."""
    turkish = many_sentences(60)
    write("talks.jsonl", "\n".join(json.dumps({"text": text}) for text in turkish))
    write("probe.txt", "\n".join(turkish))
    write("books/one.txt", "\n".join(TEXTS["es"]))
    for name in ("train.txt", "val.txt"):
        write(name, "a.wav|Bugün hava çok güzel.|0\nb.wav|Deniz büyük.|1\n")
