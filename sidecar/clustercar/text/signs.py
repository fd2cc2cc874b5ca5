"""Signs that matter in an offer, spelt out so that no analyzer can drop them.

No rule looks past white space, so a text reads the same whole as chunk by chunk.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

SIGN_WORDS = frozenset(
    {"andsign", "fractionsign", "inchsign", "minussign", "percentsign", "plussign"}
)
_LETTER, _OPENS = r"[^\W\d_]", r"(?<![^\s(/:])"
_SIGNED = r"(\d\d?(?:[.,]\d\d?)?(?![\w/-]|[.,]\d)|\d\d?[.,]\d\d?(?=[dDд]))"
_DIOPTRES = r"(\d\d?[.,](?:00|25|50|75)\b)"


def _fraction(found: re.Match[str]) -> str:
    whole, above, below = (int(number or 0) for number in found.groups())
    return _mixed(whole, above / below) if above < below else found[0]


def _vulgar_fraction(found: re.Match[str]) -> str:
    return _mixed(int(found[1] or 0), unicodedata.numeric(found[2]))


def _mixed(whole: int, part: float) -> str:
    """A whole number in the chunk before may yet belong to the fraction."""
    return f"{whole + part:g}" if whole else f"fractionsign {part:g}"


_Replacement = str | Callable[[re.Match[str]], str]
# The signs that call for a rule, what it finds, and what it writes.
_RULES: list[tuple[str, str, _Replacement]] = [
    ("+＋", rf"{_OPENS}[+＋]{_SIGNED}|(?<={_LETTER}{{3}})[+＋]{_DIOPTRES}", r" plussign \1\2 "),
    ("-−–", rf"{_OPENS}[-−–]{_SIGNED}|(?<={_LETTER}{{3}})[-−–]{_DIOPTRES}", r" minussign \1\2 "),
    ("+", r"(?<!\w)[Cc]\+\+", "cplusplus "),
    ("#", r"(?<!\w)([A-Ga-g])#", r"\1sharp "),
    # "A+" is an energy class, and "8+128" memory and storage.
    ("+＋", rf"(?:(?<=\d|[^\W\d_Aa])|(?<={_LETTER}{{2}}))[+＋](?![\w+])", " plus"),
    ("+＋", rf"(?:(?<={_LETTER}\d)|(?<={_LETTER}\d\d))[+＋](?=\d)", " plus "),
    ("+＋", r"(?<!\S)[+＋](?!\S)", "andsign"),
    # One part number, such as 430165-003. The standard analyzer would part it.
    ("-", r"(?<=\d{5})-(?=[A-Za-z]{0,2}\d{2,3}\b)", ""),
    (".", r"(?<![^\s(])\.(?=\d)", "0."),
    ("/", r"(?<![\w/.,])(?:(\d\d?)-)?([1357])/(2|4|8|16)(?![\d/]|[.,]\d|\w*[bB])", _fraction),
    ("¼½¾", r"(\d{0,3})([¼½¾])", _vulgar_fraction),
    ("\"″”'", r"(?<=\d)(?:[\"″”]|'')", " inchsign "),
    ("'’", r"(?<=\w)['’](?=[sS]\b)", ""),
    ("%％", r"[%％]", " percentsign "),
    ("×*хХ", r"×|(?:(?<=\d)|(?<!\S))[хХ](?=\d|\s|$)|(?<=\d)\*(?=\d)", "x"),
    ("№°º", r"№|(?<!\w)[nN][°º]", " no "),
    ("ºª", r"(?<=\d)[ºª]", " "),
    ("µμ", r"[µμ][gG]\b", "mcg"),
    ("üÜ", r"\b[fF][üÜ][rR]\b", "fuer"),  # Folded, it would be the English "fur".
    ("ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ²³", r"[Ⅰ-Ⅻ²³]", lambda sign: unicodedata.normalize("NFKC", sign[0])),
]
_SIGN = re.compile(f"[{re.escape(''.join(signs for signs, _, _ in _RULES))}]")


@lru_cache(maxsize=4096)
def _rules_for(*present: str) -> list[tuple[re.Pattern[str], _Replacement]]:
    return [(re.compile(rule), new) for signs, rule, new in _RULES if {*signs} & {*present}]


def spell_out_signs(text: str) -> str:
    """
    >>> spell_out_signs("S9+ .75l -2.50 Ⅲ").split()
    ['S9', 'plus', '0.75l', 'minussign', '2.50', 'III']
    """
    for rule, replacement in _rules_for(*_SIGN.findall(text)):
        text = rule.sub(replacement, text)
    return text
