from functools import cache

import pytest

from plbert.errors import InputError
from plbert.text import espeak
from plbert.text.language import find_voice
from plbert.text.pipeline import Pipeline
from plbert.text.spec import TextSpec
from tests.helpers import write


@cache
def pipeline(lang):
    return Pipeline(TextSpec.create(lang))


@pytest.mark.parametrize(
    ("lang", "written", "spoken"),
    [
        ("tr", "15. yüzyıl", "on beşinci yüzyıl"),
        ("tr", "II. Mehmet geldi.", "ikinci Mehmet geldi."),
        ("tr", "XIX. yy'da I. ve II. Dünya", "on dokuzuncu yüzyılda birinci ve ikinci Dünya"),
        ("tr", "Dr. Ayşe 5 km yürüdü.", "doktor Ayşe 5 kilometre yürüdü."),
        ("tr", "M.Ö. 300'de", "milattan önce 300'de"),
        ("tr", "elma vb. şeyler", "elma ve benzeri şeyler"),
        ("tr", "saat 14.30'da ve 19.00'da", "saat 14 30'da ve on dokuzda"),
        ("tr", "3 kg'ye, 10 TL'ye, 2 kg'den, 4 km'nin", "3 kilograma, 10 liraya, 2 kilogramdan, 4 kilometrenin"),
        ("tr", "3'üncü ve 2.si", "üçüncü ve ikincisi"),
        ("tr", "12.05.1990'da", "12 Mayıs 1990'da"),
        ("tr", "%25, 1.500 ve 3,14", "%25, 1.500 ve 3,14"),
        ("tr", "M. Kemal ve C. Bayar", "M. Kemal ve C. Bayar"),
        ("en", "Henry VIII and World War II", "Henry the eighth and World War two"),
        ("en", "then I left", "then I left"),
        ("en", "on May 5, 1905, the 21st time", "on May fifth, nineteen oh-five, the twenty-first time"),
        ("en", "1 km or 3–5 mi in the 1990s", "one kilometer or 3 to 5 miles in the nineteen nineties"),
        ("en", "Dr. Lee paid $5.50 at 10:05", "doctor Lee paid 5 dollars 50 cents at 10 oh 5"),
        ("es", "Felipe II e Isabel I en el siglo XVI", "Felipe segundo e Isabel primera en el siglo dieciséis"),
        ("es", "el 1.er piso, la 2.ª vez", "el primer piso, la segunda vez"),
        ("es", "El Sr. Gil corrió 1 km a las 14:30", "El señor Gil corrió un kilómetro a las 14 y 30"),
        ("es", "$5 millones en EE. UU. hoy", "5 millones de dólares en Estados Unidos hoy"),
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
    assert pipeline("tr").normalize.fold("IŞIK İstanbul") == "ışık istanbul"
    assert pipeline("en").normalize.fold("IRIS") == "iris"


def test_a_user_adds_a_language_without_code():
    write("configs/languages/it.yaml", "tables: {u: {km: chilometri}}\nrules: [{match: '\\b(%{u})\\b', say: '{1|u}'}]")
    assert Pipeline(TextSpec.create("it")).line("5 km").words == ["5", "chilometri"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rule: []", "'rules'"),
        ("rules: [{match: '(', say: x}]", "no regular"),
        ("rules: [{match: (a), say: '{1|romn}'}]", "'roman'"),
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
