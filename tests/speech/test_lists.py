import gzip
from pathlib import Path

import pytest

import plbert
from plbert.api.phonemize import open_pipeline
from plbert.core.errors import InputError
from plbert.corpus.store import Corpus
from plbert.speech.clips import speaker_number
from plbert.speech.list_check import check_list
from plbert.speech.tts_list import phonemize_list
from tests.helpers import cli, plain_corpus, rows, shared, write


def check(corpus, phonemes):
    path = write("list.txt", "".join(f"{n}.wav|{row}|0\n" for n, row in enumerate(phonemes)))
    return {finding.kind: finding.lines for finding in check_list(path, Corpus(corpus))}


@pytest.fixture
def spoken(corpus):
    return [row.phonemes for row in rows(corpus)[:60]]


def test_faulty_rows_are_given_by_line(corpus, spoken):
    assert check(corpus, spoken) == {}
    spoken[2] += " (a)"
    spoken[4] += " θ"
    spoken[6] = " ".join(spoken[10:30])
    assert check(corpus, spoken) == {"dropped": [3], "unseen": [5], "too long": [7]}


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda row: row.replace("ˈ", "").replace("ˌ", ""), "stress"),
        (lambda row: " ".join("ˈ" * ("ˈ" in word) + word.replace("ˈ", "") for word in row.split()), "stress"),
        (lambda row: row.translate(str.maketrans("ɪɛɔʊ", "ieou")), "g2p"),
        (lambda row: row.replace(" .", "."), "punctuation"),
    ],
)
def test_signs_of_another_convention(corpus, spoken, change, kind):
    assert kind in check(corpus, map(change, spoken))


def test_styletts2s_own_list_fits_an_english_corpus_and_not_a_turkish_one(corpus):
    plain_corpus("en", shared("text/en-xquad.jsonl"), "english", workers=1)
    listed = gzip.decompress(shared("styletts2/train_list.txt.gz").read_bytes()).decode().splitlines()[:500]
    phonemes = [line.split("|")[1] for line in listed]
    assert not {"g2p", "stress", "punctuation", "dropped"} & set(check("english", phonemes))
    assert "g2p" in check(corpus, phonemes)


@pytest.mark.parametrize(
    ("content", "speakers"),
    [
        ("a.wav|Dr. Su geldi.|3\nb.wav|Beş ev.|4\n", "34"),
        ("a.wav|Dr. Su geldi.|veli\nb.wav|Beş ev.|ali\n", [str(speaker_number("veli")), str(speaker_number("ali"))]),
        ("a|Dr. Su geldi.|Dr. Su geldi.\nb|5 ev.|Beş ev.\n", "00"),
        ("\ufefffile|text\r\n\r\na|Dr. Su geldi.\r\nb | Beş ev. \r\n", "00"),
    ],
)
def test_each_kind_of_list_gets_the_corpuss_phonemes(corpus, content, speakers):
    made = phonemize_list(write("metadata.csv", content), *open_pipeline(None, None, corpus, None, None, None))
    assert [(audio, row.words, speaker) for audio, row, speaker in made] == [
        ("a.wav", ["doktor", "Su", "geldi"], speakers[0]),
        ("b.wav", ["Beş", "ev"], speakers[1]),
    ]


def test_rows_that_styletts2_would_misread_are_refused_by_line(corpus):
    path = write("list.txt", f"a.wav|İyi.|0\nb.wav|Москва|0\nc.wav|{'uzun ' * 200}|0\n")
    with pytest.raises(InputError, match=r"(?s)line 2: .*foreign script.*line 3: .*limit is 510"):
        phonemize_list(path, *open_pipeline(None, None, corpus, None, None, None))


def test_from_text_to_a_checked_list_and_an_ood_file(run, corpus):
    texts = rows(corpus)[:30]
    write("text.txt", "".join(f"{n}.wav|{row.text}|0\n" for n, row in enumerate(texts)))
    cli("phonemize", "--run", run, "--tts-list", "text.txt", "--out", "list.txt", "--ood", "ood.txt")
    assert [line.split("|")[1] for line in Path("list.txt").read_text("utf-8").splitlines()] == [
        r.phonemes for r in texts
    ]
    ood = {line.split("|")[0] for line in Path("ood.txt").read_text("utf-8").splitlines(keepends=True)}
    assert len(ood) > 50 and ood <= {row.phonemes for row in rows(corpus)}
    assert plbert.export(out="out", tts_list="list.txt")["tts_list"] == []


@pytest.mark.parametrize(
    "saved",
    [
        'a.wav|"Su" geldi, gitti.|0\nb.wav|Beş ev.|1',
        'sep=;\r\na.wav;"""Su"" geldi, gitti.";0;\r\nb.wav;Beş ev.;1;\r\n;;;\r\n',
        'file,text,speaker\na.wav,"""Su"" geldi, gitti.",0\nb.wav,Beş ev.,１',
        '# mine\na.wav\t"Su" geldi, gitti.\t0\nb.wav\tBeş ev.\t1',
        '"a.wav"|"""Su"" geldi,\ngitti."|"0"\n"b.wav"|"Beş ev."|"1"',
        '"a.wav|""Su"" geldi, gitti.|0"\nb.wav|Beş ev.|1',
        'a.wav|"Su" geldi, gitti.|0\nb.wav|Beş ev.|1,',
    ],
)
def test_a_list_from_a_spreadsheet_reads_as_a_clean_one(corpus, saved):
    pipeline, table = open_pipeline(None, None, corpus, None, None, None)
    expected = [("a.wav", pipeline.line('"Su" geldi, gitti.'), "0"), ("b.wav", pipeline.line("Beş ev."), "1")]
    assert phonemize_list(write("list.csv", saved), pipeline, table) == expected


def test_quotes_between_bars_are_text_and_stray_values_are_named(corpus):
    def read(content):
        return phonemize_list(write("list.txt", content), *open_pipeline(None, None, corpus, None, None, None))

    assert [row[1].text for row in read('a|"Su geldi.|0\nb|Ev."|0\nc|"Beş."|0')] == ['"Su geldi.', 'Ev."', '"Beş."']
    assert read('c|"Beş."|0')[0][1].text == '"Beş."'
    with pytest.raises(InputError, match="line 2: the speaker is '#N/A'"):
        read("a|Su.|0\nb|Ev.|#N/A")
    with pytest.raises(InputError, match="line 1: It holds '<b>'"):
        read("a|<b>Su</b>|0")
