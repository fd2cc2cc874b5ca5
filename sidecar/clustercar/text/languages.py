"""The languages that have stop words, and mostly stems, by English name or ISO code."""

from dataclasses import dataclass

from clustercar.errors import InputError


@dataclass(frozen=True)
class Language:
    name: str
    code: str  # ISO 639-1
    other_codes: tuple[str, ...] = ()
    # Where suffixes pile up faster than a stemmer removes them, a stem is cut to this length.
    stem_length: int | None = None

    def __hash__(self) -> int:
        return hash(self.code)

    def lower(self, text: str) -> str:
        if self.code == "tr":
            text = text.replace("İ", "i").replace("I", "ı")
        return text.lower()

    def capitalize(self, word: str) -> str:
        """Raise the first letter and leave the rest as written."""
        first = "İ" if self.code == "tr" and word.startswith("i") else word[:1].title()
        return first + word[1:]


LANGUAGES = (
    Language("Arabic", "ar", ("ara",)),
    Language("Armenian", "hy", ("hye", "arm")),
    Language("Basque", "eu", ("eus", "baq")),
    Language("Catalan", "ca", ("cat",)),
    Language("Chinese", "zh", ("zho", "chi")),
    Language("Czech", "cs", ("ces", "cze")),
    Language("Danish", "da", ("dan",)),
    Language("Dutch", "nl", ("nld", "dut")),
    Language("English", "en", ("eng",)),
    Language("Estonian", "et", ("est",)),
    Language("Finnish", "fi", ("fin",)),
    Language("French", "fr", ("fra", "fre")),
    Language("German", "de", ("deu", "ger")),
    Language("Greek", "el", ("ell", "gre")),
    Language("Hindi", "hi", ("hin",)),
    Language("Hungarian", "hu", ("hun",)),
    Language("Indonesian", "id", ("ind",)),
    Language("Irish", "ga", ("gle",)),
    Language("Italian", "it", ("ita",)),
    Language("Japanese", "ja", ("jpn",)),
    Language("Korean", "ko", ("kor",)),
    Language("Lithuanian", "lt", ("lit",)),
    Language("Norwegian", "no", ("nor", "nb", "nob", "nn", "nno")),
    Language("Persian", "fa", ("fas", "per")),
    Language("Polish", "pl", ("pol",)),
    Language("Portuguese", "pt", ("por",)),
    Language("Romanian", "ro", ("ron", "rum")),
    Language("Russian", "ru", ("rus",)),
    Language("Spanish", "es", ("spa",)),
    Language("Swedish", "sv", ("swe",)),
    Language("Turkish", "tr", ("tur",), stem_length=5),
)

_BY_NAME = {
    name: known
    for known in LANGUAGES
    for name in (known.name.lower(), known.code, *known.other_codes)
}


def find_language(name_or_code: object) -> Language | None:
    """Take "German", "de", "deu" or "de-AT" in any letter case; anything else gives None."""
    if isinstance(name_or_code, Language):
        return name_or_code
    if not isinstance(name_or_code, str):
        return None
    return _BY_NAME.get(name_or_code.strip().lower().replace("_", "-").partition("-")[0])


def language(name_or_code: str | Language) -> Language:
    if found := find_language(name_or_code):
        return found
    raise InputError(
        f"Unknown language {name_or_code!r}. Give the name or ISO code of one of: "
        f"{', '.join(known.name for known in LANGUAGES)}."
    )
