import pytest

from plbert.core.errors import InputError
from plbert.speech.transcripts import read_transcripts
from tests.helpers import write


def read(content, columns=None):
    return [row[1:] for row in read_transcripts(write("list.csv", content), columns=columns)]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("a.wav|Geldi.|Su Ak\nb.wav|Peki.|Can Er\n", None),
        ("Speaker;Text;File name\nSu Ak;Geldi.;a.wav\nCan Er;Peki.;b.wav\n", None),
        ("Kayıtlar,,\n,,\nfile,speaker,text\na.wav,Su Ak,Geldi.\nb.wav,Can Er,Peki.\n", None),
        ("client_id\tpath\tsentence\tage\nSu Ak\ta.wav\tGeldi.\t\nCan Er\tb.wav\tPeki.\t30\n", None),
        ("a.wav|Su Ak|Geldi.\nb.wav|Can Er|Peki.\n", "audio,speaker,text"),
        ("dosya|no|kim|söz\na.wav|1|Su Ak|Geldi.\nb.wav|2|Can Er|Peki.\n", "audio,-,speaker,text"),
    ],
)
def test_columns_go_by_order_header_or_flag(content, columns):
    assert read(content, columns) == [("a.wav", "Geldi.", "Su Ak"), ("b.wav", "Peki.", "Can Er")]


def test_ljspeechs_third_column_is_the_text_in_any_script():
    assert read("A1|早。|早。\nA2|2个。|两个。\n") == [("A1", "早。", ""), ("A2", "两个。", "")]


def test_a_hash_in_a_name_is_no_comment():
    assert [row[0] for row in read("# mine\n#1.wav|Geldi.|0\nb.wav|Peki.|0\n")] == ["#1.wav", "b.wav"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.wav|Geldi | gitti.\nb.wav|Peki.\nc.wav|Olur.\n", "line 1: 3 cells"),
        ("a.wav,Geldi.\nb.wav,Peki, olur.\nc.wav,Olur.\n", "line 2: 3 cells"),
        ("a.wav|su|Geldi.\nb.wav|can|Peki.\n", "--columns"),
        ("a.wav|su|geldi\nb.wav|su|peki\n", "--columns"),
        ("a.wav|0|geldi\nb.wav|1|peki\n", "--columns"),
        ("a|2 ev|iki ev\nb|3 ev|üç ev\n", "--columns"),
        ("dosya|söz\na.wav|Geldi.\n", "line 1: is this a header"),
        ("file,text,kim\na.wav,Geldi.,su\n", "--columns"),
        ("a.wav|Geldi.|0|en\n", "--columns"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_way_out(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_one_odd_row_doesnt_change_how_the_others_are_read():
    assert [row[1] for row in read("a.wav|Geldi.|0\nb.wav|2|2\nc.wav|Peki.|0\n")] == ["Geldi.", "2", "Peki."]


@pytest.mark.parametrize("content", ["Geldi.|a.wav\nPeki.|b.wav\n", "file,text,length,reader\na.wav,Geldi.,2.5,su\n"])
def test_columns_in_an_unusual_order_are_never_guessed(content):
    with pytest.raises(InputError, match="--columns"):
        read(content)
