import json
from pathlib import Path

import pytest

from tests.release import surface
from tests.voices import save_bert

PINNED = json.loads(Path(__file__).with_name("surface.json").read_bytes())


def missing(kind):
    now = getattr(surface, kind)()
    return [
        f"{name}: {entry}"
        for name, entries in PINNED[kind].items()
        for entry in entries
        if entry not in now.get(name, ())
    ]


@pytest.mark.parametrize("kind", ["functions", "flags", "config_keys"])
def test_nothing_released_is_gone(kind):
    assert missing(kind) == []


def test_no_released_json_key_is_gone(user_files):
    save_bert("data/tr")
    assert missing("json_keys") == []
