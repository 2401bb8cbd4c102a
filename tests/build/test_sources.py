import bz2
import csv
import gzip
import io
import json
import lzma
import textwrap
import unicodedata
from itertools import pairwise
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from plbert.build.drops import Drops
from plbert.build.sources import find_sources
from plbert.build.sources.document import LONGEST_DOCUMENT, ReadOptions
from plbert.build.sources.records import table_records
from plbert.core.errors import InputError
from plbert.text.characters import canonical
from plbert.text.garbled import is_garbled
from tests.helpers import SENTENCES, dump, plain_corpus, write

TEXT = "\n".join(SENTENCES) + "\n"
JSON_LINES = "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(SENTENCES))


def read(*names, drops=None, **options):
    sources = find_sources(names, ReadOptions("tr", **options))
    return [canonical(document.text) for source in sources for document in source.documents(drops or Drops())]


def table(separator, header=("id", "text"), before=""):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *enumerate(SENTENCES)])
    return before + text.getvalue()


FILES = {
    "plain.txt": TEXT,
    "BOM.TXT": TEXT.encode("utf-8-sig"),
    "utf16.txt": TEXT.encode("utf-16"),
    "utf16-without-mark.txt": TEXT.encode("utf-16-be"),
    "crlf-and-blank-lines.txt": TEXT.replace("\n", " \r\n\r\n"),
    "old-mac.txt": TEXT.replace("\n", "\r"),
    "decomposed.txt": unicodedata.normalize("NFD", TEXT),
    "typeset.txt": TEXT.replace(" ", "\u00a0").replace("ah", "a\u00adh").replace("'", "’"),
    "no-extension": TEXT,
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "a.TXT.BZ2": bz2.compress(TEXT.encode()),
    "a.txt.xz": lzma.compress(TEXT.encode()),
    "two-frames.txt.zst": zstandard.compress(TEXT.encode()[:50]) + zstandard.compress(TEXT.encode()[50:]),
    "a.jsonl": JSON_LINES,
    "array.json": json.dumps([{"Text": text} for text in SENTENCES], indent=1),
    "a.csv": table(","),
    "titled.csv": table(",", before="Transcript,\n,\n"),
    "titled-twice.csv": table(",", before="Saved,today\n\n"),
    "leipzig.txt": "".join(f"{n}\t{text}\n" for n, text in enumerate(SENTENCES)),
    "excel.CSV": table(";", ("No", " Text"), "sep=;\r\nA title\r\n\r\n").encode("utf-8-sig"),
    "a.tsv": table("\t", ("path", "sentence")).encode("utf-16"),
    "one-column.csv": "text\n" + TEXT,
    "wiki_00": "".join(f'<doc id="1" title="T">\nT\n\n{text}\n</doc>\n' for text in SENTENCES),
    "wiki_01": JSON_LINES,
    "a.xml": dump(SENTENCES).encode("utf-16"),
    "declared.xml": ('<?xml version="1.0" encoding="ISO-8859-9"?>' + dump(SENTENCES)).encode("iso-8859-9"),
    "multistream.xml-p1p9.bz2": b"".join(bz2.compress(line.encode()) for line in dump(SENTENCES).splitlines(True)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_text(name):
    assert read(write(name, FILES[name])) == SENTENCES


def test_parquet_and_datasets_folders():
    pq.write_table(pa.table({"metin": SENTENCES, "n": range(6)}), "a.parquet")
    datasets.DatasetDict({"train": datasets.Dataset.from_dict({"text": SENTENCES})}).save_to_disk("saved")
    assert read("a.parquet", text_column="metin") == read("saved") == SENTENCES


def test_folders_patterns_and_several_sources():
    for number, text in enumerate(SENTENCES):
        write(f"texts/{number // 3}/{number}.txt", text)
    write("texts/picture.png", b"\x89PNG")
    assert read("texts") == read("texts/**/*.txt") == read("texts/0", "texts/1") == SENTENCES


def test_a_list_without_a_header_and_with_stray_quotes():
    write("list.txt", 'a.wav|"Gel dedi|0\nb.wav|Git" dedi|0\n')
    assert read("list.txt", text_column="2") == ['"Gel dedi', 'Git" dedi']


def test_a_legacy_encoding_is_never_guessed_and_a_stated_one_is_obeyed():
    legacy = write("old.txt", TEXT, "cp1254")
    with pytest.raises(InputError, match="--encoding"):
        read(legacy)
    assert read(legacy, encoding="cp1254") == SENTENCES
    assert read(write("new.txt", "gün"), encoding="cp1254") == ["gÃ¼n"]


@pytest.mark.parametrize(
    ("language", "text", "saved_as"),
    [("tr", "Yağmur dindi.", "cp1254"), ("pl", "Mały pies.", "cp1250"), ("ru", "Идёт снег.", "cp1251")]
    + [(language, text, "utf-8") for language, text in {"es": "Llegó él.", "hi": "यह घर", "ru": "Где дом"}.items()],
)
def test_text_that_was_decoded_as_western_is_garbled(language, text, saved_as):
    assert not is_garbled(text, language)
    assert is_garbled(canonical(text.encode(saved_as).decode("cp1252", "replace")), language)


def test_a_wrapped_book_gives_paragraphs_and_a_transcript_its_lines():
    paragraphs = [" ".join(SENTENCES), " ".join(SENTENCES[::-1])]
    book = write("book.txt", "BİRİNCİ BÖLÜM\n\n" + "\n\n".join(textwrap.fill(text, 64) for text in paragraphs))
    assert read(book) == ["BİRİNCİ BÖLÜM", *paragraphs]
    assert len(read(book, format="lines")) > 6
    spoken = [f"{first} {second}".translate(str.maketrans("", "", ".?")) for first, second in pairwise(SENTENCES)]
    assert read(write("transcript.txt", "\n".join(spoken))) == spoken


def test_markdown_gives_its_prose_and_counts_the_rest():
    page = (
        "---\ntitle: A\n---\n# Başlık\n\n**Bu** [yol](http://a.example)\n`çok` uzun.\n\n- İlk "
        "~~söz~~.\n\n```\nx = 1\n```\n"
    )
    drops = Drops()
    assert read(write("a.md", page), drops=drops) == ["Bu yol çok uzun.", "İlk söz."]
    assert drops.counts == {"heading, table or code": 3}
    assert read(write("b.md", "---\n---\nİlk söz.\n"), drops=drops) == ["İlk söz."]
    assert drops.counts == {"heading, table or code": 3}


@pytest.mark.parametrize(("name", "opening", "mark"), [("a.srt", "", ","), ("a.vtt", "WEBVTT\n\n", ".")])
def test_subtitles_are_joined_into_sentences(name, opening, mark):
    cues = ["<i>Küçük gemi</i>\nlimandan", "yavaşça ayrıldı.", "[müzik]", "- Kim o?\n- Benim."]
    timed = (f"{n}\n00:00:0{n}{mark}000 --> 00:00:0{n}{mark}900\n{cue}\n\n" for n, cue in enumerate(cues, start=1))
    assert read(write(name, opening + "".join(timed))) == [SENTENCES[4], "Kim o? Benim."]


def test_a_record_that_is_passed_over_counts_as_lost():
    records, drops = [{"text": "Bir."}, {"content": "İki."}, {"metin": "Üçüncü söz.", "no": 3}], Drops()
    assert read(write("a.jsonl", "\n".join(map(json.dumps, records))), drops=drops) == ["Bir.", "İki."]
    assert (drops.counts, drops.lost_characters) == ({"record without the text's field": 1}, 11)


def test_one_bad_page_costs_one_page():
    built = plain_corpus("tr", write("a.xml", dump([f"Bu &#{'9' * 5000}; kötü.", *SENTENCES])), workers=1)
    assert (built["sentences"], built["dropped"]) == (6, {"unreadable page": 1})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", dump(SENTENCES)[:-30], "cut off"),
        ("a.xml.bz2", bz2.compress(dump(SENTENCES).encode())[:-20], "cut off"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-20], "cut off"),
        ("a.txt.zst", zstandard.compress(TEXT.encode())[:-20], "cut off"),
        ("a.parquet", b"PAR1", "cut off"),
        ("a.jsonl", JSON_LINES[:-20], "line 6: not valid JSON"),
        ("a.jsonl", '{"id": 1, "txt": "a"}', "Did you mean 'txt'.*--text-column"),
        ("a.csv", "id,text\n1,a, b\n", "line 2: 3 cells"),
        ("a.csv", "id,text,note\n1,a\n2,b, c\n3,d\n", "line 3: 3 cells"),
        ("a.csv", "id,kind,metin\n1,head,Bir.\n2,body,İki.\n", "--text-column"),
        ("a.txt", "1\ttur\tBir.\n", "--text-column"),
        ("a.txt", dump(SENTENCES), "--format xml"),
        ("a.csv", 'id,text\n1,"a\n', "quote is not closed"),
        ("a.xml", dump(SENTENCES, "bg"), "dump in 'bg', but --lang is 'tr'"),
        ("a.xml", "<html></html>", "not a MediaWiki dump"),
        ("a.xml", '<!DOCTYPE m [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><mediawiki>&b;</mediawiki>', "entities"),
        ("a.docx", b"PK\x03\x04\x14\x00\x06\x00", "office document"),
    ],
    ids=lambda value: value if len(value) < 12 and isinstance(value, str) else "",
)
def test_bad_files_are_named_with_their_fault(name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_one_huge_line_comes_in_pieces_that_end_with_sentences():
    line = " ".join(SENTENCES * 3000)
    pieces = read(write("huge.txt", line))
    assert " ".join(pieces) == line
    assert len(pieces) > 3
    assert all(len(piece) <= LONGEST_DOCUMENT and piece[-1] in ".?" for piece in pieces)


def test_pages_that_are_not_articles_are_counted():
    xml = dump(["#YÖNLENDİRME [[A]]", "Söz.", "x" * 2_200_000, "Yazı."]).replace(
        "Sayfa 1</title><ns>0", "K</title><ns>14"
    )
    drops = Drops()
    assert read(write("a.xml", xml), drops=drops) == ["Yazı."]
    assert drops.counts == {"redirect": 1, "other namespace": 1, "page too large": 1}


@pytest.mark.parametrize(
    "texts",
    [
        ["Ev eski.", "# 3 numara geldi.", "## Yol uzun, dar."],
        ["Ev eski | Haber", "Yol uzun | Haber"],
        ["Ev eski.\nYol uzun.\nSu soğuk.", "Dağ yüksek.\nGöl derin.\nHava açık."],
    ],
)
def test_valid_csv_is_read_as_csv_whatever_its_cells_hold(texts):
    with Path("a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "id"), *zip(texts, "123", strict=False)])
    assert [record["text"] for _, record in table_records(Path("a.csv"), ReadOptions("tr"))] == texts


def test_a_table_of_one_column_is_not_split_at_its_commas():
    records = table_records(write("a.csv", "text\nBoyu 1,8 metre.\nEv eski.\n"), ReadOptions("tr"))
    assert [record["text"] for _, record in records] == ["Boyu 1,8 metre.", "Ev eski."]
