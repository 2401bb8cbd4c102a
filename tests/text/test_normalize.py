import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plbert.core.errors import InputError
from plbert.text import espeak
from plbert.text.language import find_voice
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from tests.helpers import cli, write


@cache
def pipeline(lang):
    return Pipeline(TextSpec.create(lang))


@pytest.mark.parametrize(
    ("lang", "written", "spoken"),
    [
        ("tr", "15. yüzyıl", "on beşinci yüzyıl"),
        ("tr", "II. Mehmet geldi.", "ikinci Mehmet geldi."),
        ("tr", "XIX. yy'da I. ve II. Dünya", "on dokuzuncu yüzyılda birinci ve ikinci Dünya"),
        ("tr", "Dr. Ayşe 5 km yürüdü.", "doktor Ayşe beş kilometre yürüdü."),
        ("tr", "M.Ö. 300'de", "milattan önce üç yüzde"),
        ("tr", "elma vb. şeyler", "elma ve benzeri şeyler"),
        ("tr", "saat 14.30'da ve 19.00'da", "saat on dört otuzda ve on dokuzda"),
        ("tr", "3 kg'ye, 10 TL'ye, 2 kg'den, 4 km'nin", "üç kilograma, on liraya, iki kilogramdan, dört kilometrenin"),
        ("tr", "3'üncü ve 2.si", "üçüncü ve ikincisi"),
        ("tr", "12.05.1990'da", "on iki Mayıs bin dokuz yüz doksanda"),
        ("tr", "%25, 1.500 ve 3,14", "yüzde yirmi beş, bin beş yüz ve üç virgül on dört"),
        ("tr", "M. Kemal ve C. Bayar", "M. Kemal ve C. Bayar"),
        ("en", "Henry VIII and World War II", "Henry the eighth and World War two"),
        ("en", "then I left", "then I left"),
        ("en", "on May 5, 1905, the 21st time", "on May fifth, nineteen oh-five, the twenty-first time"),
        ("en", "1 km or 3–5 mi in the 1990s", "one kilometer or three to five miles in the nineteen nineties"),
        ("en", "Dr. Lee paid $5.50 at 10:05", "doctor Lee paid five dollars fifty cents at ten oh five"),
        (
            "en",
            "−3 °C on 2 March, or 2/3 of 1,200",
            "minus three degrees Celsius on the second of March, or two thirds of one thousand two hundred",
        ),
        ("tr", "4'ü, 3/4'ü ve 1/10'u THY'ye", "dördü, dörtte üçü ve onda biri te he yeye"),
        ("tr", "Ali (d. 1950 - ö. 2001)", "Ali (doğumu bin dokuz yüz elli - ölümü iki bin bir)"),
        ("de", "Im 13. Jahrhundert war es sein 4. Versuch.", "Im dreizehnten Jahrhundert war es sein vierter Versuch."),
        ("de", "2,20 € um 8:05 Uhr", "zwei Euro zwanzig Cent um acht Uhr fünf"),
        (
            "fr",
            "100 000 m² au XIXe siècle, le 1er mai",
            "cent mille mètres carrés au dix-neuvième siècle, le premier mai",
        ),
        (
            "pt-br",
            "R$ 2,50 na 3ª vez, às 6h05",
            "dois reais e cinquenta centavos na terceira vez, às seis horas e cinco",
        ),
        ("it", "il 18% nel XV secolo", "il diciotto percento nel quindicesimo secolo"),
        (
            "ru",
            "В 1945 году 2,5 кг и 21 км",
            "В тысяча девятьсот сорок пятом году две целых пять десятых килограмма и двадцать один километр",
        ),
        ("hi", "₹1,25,000 सन 1999 में", "एक लाख पच्चीस हज़ार रुपए सन उन्नीस सौ निन्यानबे में"),
        # These have no file.
        ("pl", "2 km, 5 km i −7 °C", "dwa kilometry, pięć kilometrów i minus siedem stopni Celsjusza"),
        ("id", "1.500 km pada 12/03/2020", "seribu lima ratus kilometer pada dua belas Maret dua ribu dua puluh"),
        ("fi", "5 % ja 3. kerta", "viisi prosenttia ja kolmas kerta"),
        ("es", "Felipe II e Isabel I en el siglo XVI", "Felipe segundo e Isabel primera en el siglo dieciséis"),
        ("es", "el 1.er piso, la 2.ª vez", "el primer piso, la segunda vez"),
        ("es", "El Sr. Gil corrió 1 km a las 14:30", "El señor Gil corrió un kilómetro a las catorce y media"),
        ("es", "$5 millones en EE. UU. hoy", "cinco millones de dólares en Estados Unidos hoy"),
    ],
)
def test_rules(lang, written, spoken):
    assert pipeline(lang).sentences(written) == [spoken]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("tr", "Elma, armut vb. Sonra gitti."),
        ("tr", "Maç bitti, skor 3-1. Sonra gitti."),
        ("tr", "Doğumu 1923. Sonra gitti."),
        ("en", "Apples, pears, etc. Then he left."),
        ("es", "Vivió en EE. UU. Luego volvió."),
    ],
)
def test_a_full_stop_that_also_ends_the_sentence_stays(lang, text):
    assert len(pipeline(lang).sentences(text)) == 2


def test_case_is_folded_by_the_languages_rules():
    assert pipeline("tr").spec.rules.fold("IŞIK İstanbul") == "ışık istanbul"
    assert pipeline("en").spec.rules.fold("IRIS") == "iris"


def test_a_user_adds_a_language_without_code():
    write("configs/languages/it.yaml", "tables: {u: {km: chilometri}}\nrules: [{match: '\\b(%{u})\\b', say: '{1|u}'}]")
    assert Pipeline(TextSpec.create("it")).line("5 km").words == ["cinque", "chilometri"]


def test_a_file_extends_the_shipped_one_which_a_command_prints():
    shipped = write("shipped.yaml", cli("languages", "--show", "es").stdout)
    assert TextSpec.create("es", language_file=shipped) == TextSpec.create("es")
    mine = write("mine.yaml", "extends: es\ntables: {titles: {Pdte.: presidente}}")
    read = Pipeline(TextSpec.create("es", language_file=mine)).sentences("El Pdte. Gil y el Sr. Paz")
    assert read == ["El presidente Gil y el señor Paz"]


@pytest.mark.parametrize("lang", ["tr", "en", "de", "hi", "ru", "fi"])
@given(st.text("0123456789.,:/-–' %$€°ºkmhIVX½٣a", max_size=25))
def test_no_text_breaks_the_reader_or_leaves_a_digit(lang, text):
    left = re.sub(r"\d+/\d+", "", pipeline(lang).normalize(text))  # without a file, a fraction is the G2P's
    assert not re.search(r"\d", left)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rule: []", "'rules'"),
        ("rules: [{match: '(', say: x}]", "no regular"),
        ("rules: [{match: (a), say: '{1|romn}'}]", "'roman'"),
        ("reading: {date: '{dya}'}", "dya"),
        ("reading: {symbols: {x: furlongs}}", "furlongs"),
        ("reading: {time: {'07': '{hour', '09': '{bogus}', other: '{hour}'}}", "bogus"),
        ("extends: xx", "no file"),
    ],
)
def test_a_faulty_language_file_is_explained(content, message):
    with pytest.raises(InputError, match=message):
        TextSpec.create("it", language_file=write("it.yaml", content))


@pytest.mark.parametrize(
    ("typed", "voice"),
    {
        "TR": "tr",
        "tr-TR": "tr",
        "tur": "tr",
        "pt_BR": "pt-br",
        "en": "en-us",
        "en_GB": "en-gb",
        "es-MX": "es-419",
    }.items(),
)
def test_language_codes(typed, voice):
    assert find_voice(typed, espeak.installed()[1]) == voice


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("turkish", "'tr'"),
        ("trr", "'tr'"),
    ],
)
def test_languages_that_are_refused(typed, message):
    with pytest.raises(InputError, match=message):
        TextSpec.create(typed)
