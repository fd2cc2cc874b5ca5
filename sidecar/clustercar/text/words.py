"""What is known of a word."""

import re
import struct
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
import regex
import Stemmer

from clustercar.text import tags, word_lists
from clustercar.text.languages import ENGLISH, Language
from clustercar.text.segmentation import SCRIPTS, unspaced_tag, unspaced_words
from clustercar.text.stop_words import ACRONYMS, stop_words

# One token. Stems and spellings are hashes, which are only ever compared for equality.
TOKEN = np.dtype(
    {
        "names": ["stem", "spelling", "start", "end", "flags", "tag"],
        "formats": ["<i8", "<i8", "<u2", "<u2", "<u4", "u1"],
    },
    align=True,
)
_pack = struct.Struct("<qqHHIB7x").pack

JOINED = 1  # to the token before, as by a hyphen
CAPITAL = 2
GENERIC = 4  # what pages and shops often say of themselves
UNSPACED = 8  # of a script that puts no space between words
ENDS_IN_S = 16
SHORT = 32  # one letter or ideograph
CODE = 64  # has a digit
AMOUNT = 128  # a number, with a few letters at most, as in "64GB"
UNIT = 256
UNLISTED = 512  # not a common word of the English lexicon
MODIFIER = 1024  # mostly an adjective
BRIEF = 2048  # unlisted, and two Latin letters or a few consonants, as parts of codes are
PREFERRED = 4096  # stands for a set of synonyms
ABBREVIATION = 8192  # one whose full stop ends no sentence, as in "Dr. Orla"
OPENER = 16384  # "&", or a stop word with a capital that could open a name
DESIGNATOR = 32768  # announces a number or a code, as "series" does
EVERYDAY = 65536  # of English, and so used in many senses, as "form" is

FIELD_END = "\x00"  # as a chunk of its own

MAX_WORD_LENGTH = 50
# Where suffixes pile up faster than a stemmer removes them, a stem is cut to this length.
_STEM_LENGTHS = {"tr": 5}

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{SCRIPTS}\p{{Katakana}}ー]]"
_PIECE = regex.compile(
    rf"""(?V1x)
    (?P<address>(?:https?://|www\.)[!-~]+
      | (?<![\w.@-])[A-Za-z0-9][A-Za-z0-9.@-]*
        \.(?:com|COM|org|ORG|net|edu|gov|info|co\.[a-z]{{2}})\b[!-~]*)
    | (?P<word>(?:^\.(?=[A-Za-z]{{2}}))?
        {_LETTER}+(?:(?:['’.&]|(?<=\d),(?=\d)(?<!\p{{L}}\d+,)){_LETTER}+)*
        (?:\+{{2,}}|\#|\+(?!\w)|(?<=\d)%)?
      | \p{{Katakana}}[\p{{Katakana}}ーｰﾞﾟ\p{{M}}]*)
    | (?P<unspaced>[[{SCRIPTS}]&&[\p{{L}}\p{{M}}\p{{N}}]]+)
    | (?P<joiner>(?<=\w)[-‐‑_](?=\w) | [®™\u00ad\u200b-\u200d])
    | (?P<mark>[^\p{{L}}\p{{N}}])
    """
)
_ELISION = regex.compile(r"(?i)(?:\p{L}|qu|un|[dn]ell|[ds][au]ll|all)['’](?=\p{L})")
_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"\d[\d.,x]*\D{0,6}")
_BRIEF = re.compile("[a-z]{1,2}|[bcdfghj-np-tv-xz]{3,4}")
_ELIDING = {"ca", "fr", "it"}
# The dot of "İ" is among them. Vietnamese keeps its own, which tell its words apart.
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | {ord("ı"): "i", ord("ß"): "ss"}
_DASHES = {"-", "–", "—", "|", "--", "::", "·", "•", "»"}
# Prepositions, adverbs and numbers open names; verbs and pronouns open sentences.
_OPENING_TAGS = {"IN", "RB", "RP", "CD"}
_KNOWN_ACRONYMS = {word for word in word_lists.spellings("anywhere") if len(word) > 2}
_BREAK = _pack(0, 0, 0, 0, 0, tags.BREAK)


class Vocabulary:
    """Reads the words of one language."""

    def __init__(self, language: Language) -> None:
        self._code = code = language.code
        # Like generic words, these name a group only where titles are about them.
        also_nouns = word_lists.words(code, "also_nouns")
        self._stop_words = stop_words(code).difference(also_nouns)
        self._stem_length = _STEM_LENGTHS.get(code)
        algorithm = language.name.lower()
        self.stemmer = Stemmer.Stemmer(algorithm, 0) if algorithm in Stemmer.algorithms() else None
        self._lower = language.lower if code == "tr" else str.lower
        self._stemming = threading.Lock()
        self._generic = {self.stem(word) for word in word_lists.words(code, "generic")}
        self._everyday = set(map(self.stem, tags.everyday_words() if code == "en" else ()))
        self._contractions = word_lists.words(code, "contractions")
        self._lexicon = tags.lexicon() if code == "en" else {}
        self._flags = dict.fromkeys(word_lists.spellings("units"), UNIT)
        self._flags |= dict.fromkeys(word_lists.colours() if code == "en" else (), MODIFIER)
        for flag, listed in (
            (ABBREVIATION, word_lists.words(code, "abbreviations")),
            (DESIGNATOR, word_lists.spellings("designators")),
            (GENERIC, also_nouns),
        ):
            self._flags |= {word: self._flags.get(word, 0) | flag for word in listed}
        # Among another script, Latin words are mostly English.
        is_latin = 2 * sum(word[0] < "ɐ" for word in self._stop_words) >= len(self._stop_words)
        self._for_latin: Vocabulary | None = None if is_latin else vocabulary(ENGLISH)
        # The word cache lets one thread read at a time, so its stemmer needs no lock.
        is_plain = self.stemmer and not self._stem_length
        self._stem_plainly = Stemmer.Stemmer(algorithm, 0).stemWord if is_plain else None

    def tokens(self, chunk: str) -> bytes:
        """The packed tokens of the text between two spaces: always at least one."""
        if chunk.isascii():
            if chunk.isalnum():
                return self._word(chunk, self._lower(chunk), 0, 0)
            # Hyphens are the next most common, and need no pattern either.
            head, _, tail = chunk.partition("-")
            if head.isalnum() and tail.isalnum():
                first = self._word(head, self._lower(head), 0, 0)
                return first + self._word(tail, self._lower(tail), len(head) + 1, JOINED)
        return self._pieces(chunk)

    def stem(self, lower: str) -> str:
        if self.stemmer:
            with self._stemming:
                lower = self.stemmer.stemWord(lower)
        if not lower.isascii() and self._code != "vi":
            lower = unicodedata.normalize("NFD", lower).translate(_ACCENTS)
        return lower[: self._stem_length] if self._stem_length and lower.isalpha() else lower

    def _pieces(self, chunk: str) -> bytes:
        if chunk == "&":
            return _pack(hash(" and"), hash(chunk), 0, 1, OPENER, tags.LINK)
        if chunk == FIELD_END:
            return _pack(0, 0, 0, 0, 0, tags.END)
        if chunk in _DASHES:
            return _pack(0, 0, 0, 0, 0, tags.DASH)
        packed: list[bytes] = []
        flags, kind = 0, None
        for piece in _PIECE.finditer(chunk):
            before, kind = kind, piece.lastgroup
            if kind == "joiner":
                flags |= JOINED if packed else 0
                continue
            if kind == "word":
                packed.append(self._written_word(piece[0], piece.start(), flags))
            elif kind == "unspaced":
                packed += self._unspaced(piece[0], piece.start(), flags)
            else:
                # Headlines close with a tag in brackets, as other titles do with a site's name.
                is_tag = piece[0] in "(（【" and before == "unspaced"
                packed.append(
                    _pack(0, 0, *piece.span(), flags, tags.DASH if is_tag else tags.BREAK)
                )
            flags = 0
        if kind == "unspaced":  # Where words have no space between them, one ends a clause.
            packed.append(_BREAK)
        return b"".join(packed) or _BREAK

    def _unspaced(self, run: str, start: int, flags: int) -> Iterator[bytes]:
        for word in unspaced_words(run):
            flags |= UNSPACED | SHORT * (len(word) < 2)
            yield _pack(hash(word), hash(word), start, start + len(word), flags, unspaced_tag(word))
            start, flags = start + len(word), 0

    def _written_word(self, word: str, start: int, flags: int) -> bytes:
        """A word with whatever apostrophes, dots and letters it has."""
        if self._code in _ELIDING and (article := _ELISION.match(word)):
            head, rest = word[: article.end()], word[article.end() :]
            elided = _pack(hash(head[0].lower()), hash(head), start, start, flags, tags.LINK)
            return elided + self._written_word(rest, start + len(head), 0)
        word, contracted = self._without_ending(word)
        lower = self._lower(word if word.isascii() else unicodedata.normalize("NFKC", word))
        if contracted:
            return self._stop_word(word, lower, start, flags)
        return self._word(word, lower, start, flags)

    def _word(self, word: str, lower: str, start: int, flags: int) -> bytes:
        if self._for_latin and lower.isascii():
            return self._for_latin._word(word, lower, start, flags)
        length = len(word)
        if length > MAX_WORD_LENGTH:
            return _pack(0, 0, 0, 0, flags, tags.BREAK)
        if lower in self._stop_words and word not in ACRONYMS:
            return self._stop_word(word, lower, start, flags)
        if lower.isalpha() or not _DIGIT.search(lower):
            if self._stem_plainly and lower.isascii() and "." not in lower:
                stem = self._stem_plainly(lower)
            else:  # "U.S.A" is "USA", but ".NET" is no "net".
                stem = self.stem(lower[0] + lower[1:].replace(".", ""))
            penn = self._lexicon.get(lower)
            if penn == "NN" or penn == "NNS":
                tag = tags.NOUN
            else:
                if self._lexicon:
                    tag = tags.english_tag(word, lower, penn)
                else:
                    tag = tags.usual_tag(lower, self._code)
                if tag == tags.ADJECTIVE:
                    flags |= MODIFIER
                elif not penn and (stem == lower or stem not in self._lexicon):
                    flags |= UNLISTED
                    if length < 5 and _BRIEF.fullmatch(lower) and lower not in _KNOWN_ACRONYMS:
                        flags |= BRIEF
            if stem in self._generic and not (penn and lower.endswith("ing")):
                flags |= GENERIC
            if stem in self._everyday:
                flags |= EVERYDAY
            flags |= self._flags.get(lower, 0)
            if lower[-1] == "s":
                flags |= ENDS_IN_S
            if length < 2:
                flags |= SHORT
        else:
            stem, tag = lower.replace(",", "."), tags.code_tag(lower)
            flags |= CODE | AMOUNT * bool(_AMOUNT.fullmatch(lower))
        if word[0].isupper():
            flags |= CAPITAL
        return _pack(hash(stem), hash(word), start, start + length, flags, tag)

    def _stop_word(self, word: str, lower: str, start: int, flags: int) -> bytes:
        tag = tags.function_word_tag(lower, self._code)
        flags |= CAPITAL * word[0].isupper()
        if flags & CAPITAL and tag == tags.STOP and self._lexicon.get(lower) in _OPENING_TAGS:
            flags |= OPENER
        # The space keeps it apart from real stems: "can" is not "cans".
        return _pack(hash(f" {lower}"), hash(word), start, start + len(word), flags, tag)

    def _without_ending(self, word: str) -> tuple[str, bool]:
        """Drop what follows an apostrophe if it is grammar; say whether a verb was contracted."""
        if word.isalnum():
            return word, False
        head, _, ending = word.replace("’", "'").rpartition("'")
        if head and (self._code == "tr" or ending in ("s", "S")):
            return word[: len(head)], False
        return word, bool(head) and ending.lower() in self._contractions


@cache
def vocabulary(language: Language) -> Vocabulary:
    return Vocabulary(language)
