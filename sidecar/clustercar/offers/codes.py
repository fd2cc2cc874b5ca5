"""Identifiers as they really come: several in a cell, mistyped, or only filling a field."""

import re
from collections.abc import Iterable
from functools import lru_cache

from stdnum import ean, isbn

from clustercar.text.offer_terms import fold
from clustercar.text.word_lists import words_of_all_languages

MOST_CODES, LONGEST_CODE = 8, 40
_PUNCTUATION = re.compile(r"[\W_]+")
_WHOLE_FLOAT = re.compile(r"^(\d{7,})\.0$")
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+e\+\d+")
_FILLER = re.compile(r"(.)\1*|1234(5(6(7(8(90?\d{0,4})?)?)?)?)?|")
_PLACEHOLDERS = frozenset(words_of_all_languages("placeholders"))
_LONGEST_PLACEHOLDER = 20
# Part numbers hold spaces and slashes too, so those part only barcodes.
_BETWEEN_CODES = re.compile(r"[,;|\n\t]|(?<=[\dx-]{8})[ /]+(?=\d[\d-]{7})|(?<=\d{8}) \(.*")
_NAME = re.compile(r"^\W*(?:isbn|ean|upc|gtin)(?:-?(?:8|1[0234])(?=[: ]))?\W*(?=\d)")
_MAY_BE_A_BARCODE = re.compile(r"[0-9]{8,}|[0-9]{9}x")
_IN_STORE_PREFIXES = ("2", "02", "04")
_FEWEST_DIGITS_TO_BE_SURE = 12


def says_something(value: str) -> bool:
    """False for "n/a" and its like."""
    if len(value) > _LONGEST_PLACEHOLDER:
        return True
    bare = _PUNCTUATION.sub("", value.lower() if value.isascii() else fold(value))
    return bool(bare) and bare not in _PLACEHOLDERS


def bare_code(value: str) -> str:
    """Without case and punctuation; empty for a filler."""
    value = value.strip().lower() if value.isascii() else fold(value.strip())
    if _ROUNDED_BY_A_SPREADSHEET.fullmatch(value):
        return ""
    bare = _PUNCTUATION.sub("", _WHOLE_FLOAT.sub(r"\1", _NAME.sub("", value)))
    significant = bare.lstrip("0") if bare.isdecimal() else bare
    return "" if significant in _PLACEHOLDERS or _FILLER.fullmatch(significant) else bare


def codes_in(cells: Iterable[str]) -> list[str]:
    """
    >>> codes_in(["MB565LL/A; n/a", "4006381333931 036000291452"])
    ['mb565lla', '4006381333931', '036000291452']
    """
    parts = (
        part
        for cell in cells
        for part in _BETWEEN_CODES.split(_ROUNDED_BY_A_SPREADSHEET.sub("", cell.lower()))
    )
    codes = (code for code in map(bare_code, parts) if 0 < len(code) <= LONGEST_CODE)
    return list(dict.fromkeys(codes))[:MOST_CODES]


def may_be_a_barcode(code: str) -> bool:
    return _MAY_BE_A_BARCODE.fullmatch(code) is not None


@lru_cache(maxsize=65_536)
def gtin_of(code: str) -> str:
    """Without leading zeros, and an ISBN as its 13 digits. Empty if the check digit is wrong."""
    if not may_be_a_barcode(code):
        return ""
    if len(code) in (9, 10) and isbn.is_valid(code.zfill(10).upper()):
        return str(isbn.to_isbn13(code.zfill(10).upper()))
    return code.lstrip("0") if ean.is_valid(code.lstrip("0").zfill(14)) else ""


def is_in_store(gtin: str) -> bool:
    """GS1 leaves these numbers to each shop."""
    if len(gtin) <= 8:
        return gtin.zfill(8).startswith("2")
    return gtin.zfill(14)[1:].startswith(_IN_STORE_PREFIXES)


def is_long(code: str) -> bool:
    """One in ten shorter numbers has a right check digit by chance, and is a part number."""
    return len(code) >= _FEWEST_DIGITS_TO_BE_SURE


def sure_gtin(code: str) -> str:
    gtin = gtin_of(code) if is_long(code) else ""
    return "" if not gtin or is_in_store(gtin) else gtin
