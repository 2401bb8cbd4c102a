"""What CLDR knows of a language's units, currencies, large numbers and dates."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import cache

import langcodes
from babel import Locale, UnknownLocaleError
from babel.numbers import format_compact_decimal, get_currency_name, get_territory_currencies
from babel.units import format_compound_unit, format_unit

from plbert.text.language import base_language


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


# Signs that mean the same in every language. Those that may also be a word, such as "s" or "in", are left to its file.
UNITS = _pairs("""
    %=percent ‰=permille °=angle-degree °C=celsius °F=fahrenheit km=length-kilometer m=length-meter dm=decimeter
    cm=length-centimeter mm=millimeter µm=micrometer μm=micrometer nm=nanometer mi=length-mile ft=length-foot
    yd=length-yard nmi=nautical-mile km²=square-kilometer m²=square-meter cm²=square-centimeter ha=hectare
    km³=cubic-kilometer m³=cubic-meter cm³=cubic-centimeter l=volume-liter L=volume-liter hl=hectoliter dl=deciliter
    cl=centiliter ml=milliliter mL=milliliter gal=volume-gallon kg=kilogram g=mass-gram mg=milligram µg=microgram
    μg=microgram lb=mass-pound lbs=mass-pound oz=mass-ounce h=duration-hour hr=duration-hour min=duration-minute
    ms=millisecond km/h=kilometer-per-hour m/s=meter-per-second mph=mile-per-hour Hz=frequency-hertz kHz=kilohertz
    MHz=megahertz GHz=gigahertz mW=milliwatt kW=power-kilowatt MW=megawatt GW=gigawatt kWh=kilowatt-hour
    kcal=kilocalorie kJ=kilojoule mA=milliampere Ω=ohm hPa=hectopascal kPa=kilopascal kB=kilobyte KB=kilobyte
    ′=arc-minute ″=arc-second MB=megabyte GB=gigabyte TB=terabyte
""")
CURRENCIES = _pairs("$=USD €=EUR £=GBP ¥=JPY ₹=INR ₺=TRY ₽=RUB ₩=KRW ₪=ILS ₴=UAH ₫=VND ฿=THB ₦=NGN ৳=BDT ₱=PHP R$=BRL")
CURRENCIES |= _pairs("₡=CRC ₧=ESP ₸=KZT ₼=AZN ֏=AMD ₾=GEL ₲=PYG")
# Written as a code, such as USD, a currency is read with its country.
CURRENCY_CODES = _pairs("US$=USD HK$=HKD CA$=CAD A$=AUD") | {
    code: code
    for code in re.findall(r"\w+", "USD EUR GBP JPY CNY CHF INR RUB BRL MXN ARS CAD AUD HKD KRW SEK NOK DKK PLN")
}
# The word that a currency's name shares with its namesake's is the bare noun: "dollars" of "US dollars".
_NAMESAKES = _pairs("USD=CAD GBP=EGP INR=PKR RUB=BYN KRW=KPW PHP=CLP CRC=SVC SEK=NOK DKK=NOK NOK=DKK CZK=SKK CHF=BIF")
_NUMBER = re.compile(r"\d+(?:[.,٫]\d+)?")


@cache
def locale_of(language: str) -> Locale | None:
    """The CLDR locale of an espeak-ng voice. Plain `pt` is Portugal's in espeak-ng, but Brazil's in CLDR."""
    tag = {"pt": "pt_PT"}.get(language.lower(), language.replace("-", "_"))
    for name in (tag, base_language(language)):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(name)
    return None


def unit_phrase(locale: Locale, unit: str, amount: Decimal, length: str = "long") -> str:
    """The unit in the form that suits the amount, with `{}` where the amount goes."""
    said = format_unit(amount, unit, length, "0", locale, numbering_system="latn")  # type: ignore[arg-type]
    return _NUMBER.sub("{}", said, count=1).replace("\xa0", " ").replace("\u202f", " ")


def per_phrase(locale: Locale, unit: str) -> str:
    """The phrase for a rate, such as "{} per hour"."""
    said = format_compound_unit("{}", None, 1, unit, "long", "0", locale, numbering_system="latn")
    return str(said).replace("\xa0", " ")


def own_unit_symbols(locale: Locale) -> dict[str, str]:
    """The language's own unit symbols, such as км. Single letters are left out, since many are words."""
    shown = {unit_phrase(locale, unit, Decimal(2), "short").replace("{}", "").strip(): unit for unit in UNITS.values()}
    return {symbol: unit for symbol, unit in shown.items() if len(symbol.strip(".")) > 1 and not symbol.isascii()}


def own_currency_symbols(locale: Locale) -> dict[str, str]:
    territory = locale.territory or langcodes.Language.get(locale.language).maximize().territory or ""
    codes = get_territory_currencies(territory)[:1]
    return {symbol: code for code in codes if len(symbol := locale.currency_symbols.get(code, "")) > 1}


def currency_name(locale: Locale, code: str, amount: Decimal, bare: bool) -> str:
    """The currency's name. `bare` leaves out the country, as people do when they read a sign such as $."""
    name = get_currency_name(code, amount, locale)
    if not bare:
        return name
    words = re.split("[ \xa0-]", name)
    namesake = get_currency_name(_NAMESAKES.get(code, code), amount, locale).casefold()
    words = [word for word in words if word.casefold() in namesake] or words
    country = [part[:3].casefold() for part in locale.territories.get(code[:2], "").split() if len(part) > 3]
    return " ".join([word for word in words if word[:3].casefold() not in country] or words)


def scale_word(locale: Locale, exponent: int, amount: Decimal, length: str = "long") -> str:
    """The word for a power of ten, such as "million" for 6. It is empty if the language has none."""
    said = format_compact_decimal(amount * 10**exponent, format_type=length, locale=locale, fraction_digits=1)  # type: ignore[arg-type]
    number = _NUMBER.search(said)
    if not number or Decimal(re.sub("[,٫]", ".", number[0])) != amount:
        return ""
    return " ".join(_NUMBER.sub("", said).split())


def date_template(locale: Locale) -> str:
    """CLDR's long date as a template of ours, without its abbreviation of "year"."""
    pattern = re.sub(r"'\w'\.|'\w\.'|(?<=\s)[^\x00-\x7f]\.", "", locale.date_formats["long"].pattern)
    fields = {"d.": "{day|ordinal}", "d": "{day|cardinal}", "M": "{month|month}", "y": "{year|year}"}

    def field(match: re.Match[str]) -> str:
        if match[1] is not None:
            return match[1]
        if match[0][0] == "M" and len(match[0]) < 3:
            return "{month|cardinal}"
        return fields["d." if match[0].endswith("d.") else match[0][0]]

    return " ".join(re.sub(r"'([^']*)'|d+\.?|M+|y+\.?", field, pattern).replace(",", "").split())


def month_comes_first(locale: Locale) -> bool:
    return locale.date_formats["short"].pattern.startswith("M")
