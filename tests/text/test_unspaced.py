from importlib.metadata import PackageNotFoundError

import pytest

import plbert
from plbert.core.errors import InputError
from plbert.text import back_ends
from plbert.text.pipeline import Pipeline, UnspeakableError
from plbert.text.spec import TextSpec
from plbert.text.support import best_g2p, languages
from tests.helpers import build, cli, plain_corpus, shared, write

# Model-written.
JAPANESE = [
    "今日は天気がいいので、公園まで歩いて行きました。",
    "駅の近くに新しい図書館ができたそうです。",
    "彼女は毎朝七時に起きて、コーヒーを飲みます。",
    "「明日の会議は何時からですか」と田中さんが聞いた。",
    "この町の人口は2020年に約35,000人だった。",
    "雨が降り始めたので、試合は中止になりました。",
    "ジョン・スミスは京都の大学で歴史を教えている。",
    "子どもたちは川で魚を捕まえて遊んでいた。",
]


def heard(lang, text, **options):
    spoken = Pipeline(TextSpec.create(lang, **options)).line(text)
    return [(word, spoken.phonemes[a:b]) for word, a, b in zip(spoken.words, spoken.starts, spoken.ends, strict=True)]


def test_chinese_keeps_its_tones_and_reads_a_character_by_its_word():
    assert [sounds for _, sounds in heard("zh", "妈，麻，马，骂，吗")] == ["ma→", "ma↗", "ma↓", "ma↘", "ma"]
    assert heard("zh-CN", "你好！银行，行走") == [("你好", "ni↗xau↓"), ("银行", "in↗xaŋ↗"), ("行走", "ɕiŋ↗tsou↓")]


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("1990-1995年", "一九九零到一九九五年"),
        ("有1,500个和2个", "有一千五百个和两个"),
        ("３.１４％", "百分之三点一四"),
        ("6½次", "六又二分之一次"),
    ],
)
def test_chinese_numbers_are_spelled(written, spoken):
    assert "".join(word for word, _ in heard("zh", written)) == spoken


def test_japanese_keeps_its_pitch_accent():
    assert heard("ja", "箸を") == [("箸", "ha↓ɕi"), ("を", "o")]
    assert heard("ja", "橋を") == [("橋", "ha↑ɕi↓"), ("を", "o")]
    assert heard("ja", "飴を")[0] == ("飴", "a↑me")


def test_sentences_end_without_a_space():
    split = Pipeline(TextSpec.create("ja")).sentences
    assert split("値は3.5です.本当?“はい!”終わり") == ["値は3.5です.", "本当?", "“はい!”", "終わり"]


@pytest.mark.parametrize(("lang", "text"), [("zh", "这是Ꮳ字"), ("zh", "我们𪜀们"), ("ja", "これは한글です")])
def test_what_cant_be_read_is_not_skipped(lang, text):
    with pytest.raises(UnspeakableError):
        heard(lang, text)


def test_a_lexicon_overrides_the_reader():
    assert heard("zh", "银行", lexicon=write("mine.txt", "银行 jin")) == [("银行", "jin")]


@pytest.mark.parametrize("lang", ["zh", "ja"])
def test_they_build_within_the_stock_table_and_train(lang):
    if lang == "zh":
        built = plain_corpus("zh", shared("text/zh-xquad.jsonl"), "built", workers=1)
    else:
        built = build(JAPANESE, "ja")
    assert not built["new_symbols"] and built["lost_share"] < 0.06
    plbert.train("built", config="tiny", steps=2)
    assert len(plbert.predict("北京大学")["words"]) >= 1


@pytest.mark.parametrize("lang", ["zh", "cmn", "ja_JP"])
def test_without_the_extra_they_stop_and_name_it(lang, monkeypatch):
    def absent(package):
        raise PackageNotFoundError(package)

    monkeypatch.setattr(back_ends, "version", absent)
    with pytest.raises(InputError, match=r"needs the extra plbert\[(zh|ja)\]"):
        TextSpec.create(lang)
    assert {row["code"] for row in languages()["languages"] if row["support"] == "needs extra"} == {"zh", "ja"}


@pytest.mark.parametrize("lang", ["th", "my", "km", "lo", "bo", "yue", "zh-yue", "hak"])
def test_other_scripts_without_spaces_are_refused(lang):
    with pytest.raises(InputError, match="no spaces between words"):
        TextSpec.create(lang)


def test_the_list_says_what_a_build_would_do():
    rows = {row["code"]: row for row in languages()["languages"]}
    assert [rows[code]["support"] for code in ("tr", "pl", "he", "th")] == ["good", "tested", "doubtful", "refused"]
    assert rows["tr"]["measured"]["numbers"] > 0.5 and rows["lfn"]["support"] == "untested"
    for code, row in rows.items():
        if row["support"] != "refused":
            assert TextSpec.create(code, best_g2p(code)).description.startswith(row["back_end"])
    assert "Turkish" in cli("languages").stdout
