"""Prices as people write them."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

COMMON_CURRENCY = regex.compile(r"(?i:euros?|eur|usd|gbp|chf)|S?Fr\.|kr\.?|zł|Kč|TL")
_CURRENCY = rf"(?:[A-Z]{{0,3}}\p{{Sc}}|[A-Z]{{3}}|{COMMON_CURRENCY.pattern})"
_AMOUNT = regex.compile(rf"({_CURRENCY})? ?(-?)([0-9.,][0-9.,'’ ]*?)(?:[.,]-)? ?({_CURRENCY})?")
_CODES = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "US$": "USD", "₹": "INR"}
_CODES |= {"ZŁ": "PLN", "KČ": "CZK", "TL": "TRY", "₺": "TRY", "₽": "RUB", "SFR.": "CHF"}
LONGEST = 40
_PLAIN = regex.compile(r"(?:0|[1-9][0-9]*)(?:\.[0-9]{1,2})?")
_EXPONENT = regex.compile(r"-?[0-9](\.[0-9]+)?[eE][-+]?[0-9]{1,2}")
_DIGITS = {
    mark: regex.compile(
        rf"(0?|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'’ ][0-9]{{2,3}})*[{group}'’ ][0-9]{{3}})"
        rf"(?:[{mark}]([0-9]+))?"
    )
    for mark, group in (".,", ",.")
}


class Amount(NamedTuple):
    readings: dict[str, float]
    """The value under each decimal mark that the text allows."""
    decimals: int
    money: bool
    """Whether it has a currency sign or cents."""
    letters: str = ""
    """What stands beside the number, if that may as well be part of a code, as in XPS13."""
    currency: str = ""
    """Its ISO code, or a sign that several share."""


@lru_cache(maxsize=50_000)
def parse_amount(text: str) -> Amount | None:
    if _PLAIN.fullmatch(text):
        places = len(text.partition(".")[2])
        return Amount(dict.fromkeys("." if places else ".,", float(text)), places, places == 2)
    text = unicodedata.normalize("NFKC", text).strip()
    if _EXPONENT.fullmatch(text):
        return Amount({".": float(text), ",": float(text)}, 0, False)
    if not (parts := _AMOUNT.fullmatch(text)):
        return None
    before, sign, digits, after = parts.groups()
    readings, decimals = {}, []
    for mark, pattern in _DIGITS.items():
        if number := pattern.fullmatch(digits):
            whole, fraction = regex.sub(r"\D", "", number[1]), number[2] or ""
            readings[mark] = float(f"{sign}{whole or 0}.{fraction}")
            decimals.append(len(fraction))
    if not readings:
        return None
    currency = (before or "") + (after or "")
    has_sign = bool(regex.search(r"\p{Sc}", currency))
    has_cents = min(decimals) == 2
    letters, code = "" if has_sign else currency, currency_code(after or before or "")
    return Amount(readings, min(decimals), has_sign or has_cents, letters, code)


def currency_code(text: str) -> str:
    """One spelling for "eur", "EUR" and "€"."""
    return _CODES.get(named := text.strip().upper(), named)


def lone_amount(text: str) -> float | None:
    """Where no other value settles the decimal mark. A bare 1.299 is read as programs write it."""
    amount = parse_amount(text) if len(text) <= LONGEST else None
    if amount and (
        len({*amount.readings.values()}) == 1 or ("," not in text and not amount.currency)
    ):
        return next(iter(amount.readings.values()))
    return None
