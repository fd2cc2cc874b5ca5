"""Languages by English name or ISO code: all that the detector knows."""

from functools import cache, lru_cache
from typing import NamedTuple

from clustercar.errors import InputError

AUTO = "auto"

# Codes that libraries or the detector use in place of the usual ones.
_OTHER_CODES = {
    "arm": "hy", "baq": "eu", "bur": "my", "chi": "zh", "cze": "cs", "dut": "nl", "fil": "tl",
    "fre": "fr", "geo": "ka", "ger": "de", "gre": "el", "ice": "is", "iw": "he", "jw": "jv",
    "may": "ms", "nb": "no", "nn": "no", "per": "fa", "rum": "ro", "slo": "sk", "wel": "cy",
}  # fmt: skip
_UNREAL = ("X_", "xx", "zzp")


class Language(NamedTuple):
    name: str
    code: str  # ISO 639

    def lower(self, text: str) -> str:
        if self.code == "tr":
            text = text.replace("İ", "i").replace("I", "ı")
        return text.lower()

    def capitalize(self, word: str) -> str:
        """Raise the first letter and leave the rest as written."""
        first = "İ" if self.code == "tr" and word.startswith("i") else word[:1].title()
        return first + word[1:]


ENGLISH = Language("English", "en")


@cache
def known_languages() -> dict[str, Language]:
    """By code and by name in lower case."""
    import pycld2

    known = {"en": ENGLISH}
    detected = set(pycld2.DETECTED_LANGUAGES)
    for name, code in sorted(pycld2.LANGUAGES):
        if name in detected and not name.startswith(_UNREAL) and not code.startswith(_UNREAL):
            code = _OTHER_CODES.get(code, code).partition("-")[0]
            known.setdefault(code, Language(name.replace("_", " ").title(), code))
    return known | {each.name.lower(): each for each in known.values()}


def find_language(name_or_code: object) -> Language | None:
    """Take "German", "de", "deu" or "de-AT" in any letter case; anything else gives None."""
    if isinstance(name_or_code, Language):
        return name_or_code
    return _named(name_or_code[:40]) if isinstance(name_or_code, str) else None


@lru_cache(maxsize=256)
def _named(given: str) -> Language | None:
    name = given.strip().lower().replace("_", "-").partition("-")[0]
    if len(name) == 3 and name.isascii() and name.isalpha() and name not in known_languages():
        from icu4py.locale import Locale

        name = Locale(name).language
    return known_languages().get(_OTHER_CODES.get(name, name))


def language(name_or_code: str | Language) -> Language:
    if found := find_language(name_or_code):
        return found
    names = sorted({known.name for known in known_languages().values()})
    raise InputError(
        f"Unknown language {name_or_code!r}. Give {AUTO!r}, or the name or ISO code of one of: "
        f"{', '.join(names)}."
    )


def named_language(name_or_code: str | Language) -> Language | None:
    """None where it is left to the texts."""
    is_auto = isinstance(name_or_code, str) and name_or_code.lower() == AUTO
    return None if is_auto else language(name_or_code)
