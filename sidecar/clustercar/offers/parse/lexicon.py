"""The forms that a collection spells out: its words, and the leading parts of its codes.

A form is found by a hash of its bytes that can be extended, so that asking whether
"k" and "200" occur as "k200" needs no new string.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.parse.kinds import CODE, LONG_NUMBER, NUMBER, QUANTITY, WORD
from clustercar.offers.parse.phrasebook import NONE, Phrasebook
from clustercar.offers.parse.spelling import as_lines, is_spelt, spell

FORM = np.dtype(
    [
        ("hash", np.uint64),
        ("offset", np.int32),
        ("uses", np.int32),  # as a whole word
        ("amount", np.float32),  # of a number, a quantity, or a code such as "24t"
        ("stem", np.int32),  # a code up to its last digit, or a plural's singular
        ("core", np.int32),  # a code's longest number, a unit, or a slip's likely word
        ("length", np.int16),
        ("kind", np.int8),
        ("attribute", np.int8),
    ]
)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SPACE, _NEWLINE, _POINT, _ZERO, _NINE, _S = b" \n.09s"
NEGATION = -1
"""As the attribute of a word such as "unlined", whose `core` is what it negates."""
_LONGEST_PREFIX, _SHORTEST_NEGATED, _SHORT_CODE = 6, 5, 6
_SPARE_FORMS, _MOST_SPARE_FORMS = 256, 30_000


class Lexicon(NamedTuple):
    text: NDArray[np.uint8]
    forms: NDArray[Any]
    size: NDArray[np.int64]  # one cell: the forms in use
    slots: NDArray[np.int32]  # open addressing, by hash
    beginnings: NDArray[np.uint8]  # a bit for the hash of each word's every proper prefix


class Spelt(NamedTuple):
    """Vocabulary entry `e` reads as the forms `words[starts[e]:starts[e + 1]]`."""

    words: NDArray[np.int32]
    starts: NDArray[np.int32]


def read_vocabulary(
    vocabulary: Sequence[str], terms: NDArray[np.int32], book: Phrasebook
) -> tuple[Lexicon, Spelt]:
    spellings = (term if is_spelt(term) else spell(term) for term in vocabulary)
    lines = book.spellings + as_lines(spellings)
    text = np.frombuffer(lines, np.uint8).copy()
    digit = (text >= _ZERO) & (text <= _NINE)
    words = lines.count(b"\n") + lines.count(b" ")
    # Each word, and for each number in it a prefix on either side, itself and some quantities.
    numbers = int(np.count_nonzero(digit[1:] > digit[:-1]))
    room = words + 4 * numbers + min(60 * numbers, _MOST_SPARE_FORMS) + _SPARE_FORMS
    slots = np.full(1 << room.bit_length(), NONE, np.int32)
    lexicon = Lexicon(
        text, np.zeros(room, FORM), np.zeros(1, np.int64), slots, np.zeros(len(slots), np.uint8)
    )
    spelt = Spelt(np.zeros(words, np.int32), np.zeros(len(vocabulary) + 1, np.int32))
    line_starts = np.flatnonzero(text == _NEWLINE) + 1
    _read(lexicon, spelt, line_starts, terms, book.tries.known)
    return lexicon, spelt


@inner_kernel
def is_digit(byte: int) -> bool:
    return (_ZERO <= byte <= _NINE) or byte == _POINT


@inner_kernel
def extend_hash(code: Any, text: NDArray[np.uint8], start: int, end: int) -> Any:
    for at in range(start, end):
        code = (code + np.uint64(text[at])) * _MULTIPLIER
        code ^= code >> np.uint64(29)
    return code


@inner_kernel
def slot_of(slots: NDArray[np.int32], forms: NDArray[Any], code: Any) -> int:
    """Where the form with this hash is, or would be."""
    mask = len(slots) - 1
    slot = int(np.int64(code >> np.uint64(20))) & mask
    while slots[slot] != NONE and forms[slots[slot]]["hash"] != code:
        slot = (slot + 1) & mask
    return slot


@inner_kernel
def _bit_of(beginnings: NDArray[np.uint8], code: Any) -> tuple[int, int]:
    bit = int(np.int64(code >> np.uint64(20)))
    return (bit >> 3) & (len(beginnings) - 1), 1 << (bit & 7)


@inner_kernel
def may_go_on(beginnings: NDArray[np.uint8], code: Any) -> bool:
    """False only if no form is longer than the text with this hash and starts with it."""
    byte, bit = _bit_of(beginnings, code)
    return bool(beginnings[byte] & bit)


@inner_kernel
def find(lexicon: Lexicon, start: int, end: int) -> int:
    code = extend_hash(np.uint64(0), lexicon.text, start, end)
    return int(lexicon.slots[slot_of(lexicon.slots, lexicon.forms, code)])


@inner_kernel
def _add(lexicon: Lexicon, code: Any, start: int, end: int) -> int:
    slot = slot_of(lexicon.slots, lexicon.forms, code)
    if lexicon.slots[slot] == NONE:
        lexicon.slots[slot] = lexicon.size[0]
        form = lexicon.forms[lexicon.size[0]]
        form["hash"], form["offset"], form["length"] = code, start, end - start
        form["stem"] = form["core"] = NONE
        lexicon.size[0] += 1
    return int(lexicon.slots[slot])


@inner_kernel
def _add_text(lexicon: Lexicon, start: int, end: int) -> int:
    return _add(lexicon, extend_hash(np.uint64(0), lexicon.text, start, end), start, end)


@inner_kernel
def quantity(lexicon: Lexicon, attribute: int, amount: float, precision: int) -> int:
    """The form for an amount to so many digits, equal for "1.7 l" and "1700 ml"; or NONE."""
    if lexicon.size[0] == len(lexicon.forms):
        return NONE
    digits = precision - 1 - int(np.floor(np.log10(abs(amount) * 1.000001))) if amount else 0
    amount = round(amount * 10.0**digits) / 10.0**digits
    key = round(amount * 1e6) * 128 + attribute
    found = _add(lexicon, np.uint64(key) * _MULTIPLIER, 0, 0)
    form = lexicon.forms[found]
    form["kind"], form["amount"], form["attribute"] = QUANTITY, amount, attribute
    return found


@inner_kernel
def amount_of(text: NDArray[np.uint8], start: int, end: int) -> float:
    amount, divisor = 0.0, 0.0
    for at in range(start, min(end, start + 20)):
        if text[at] == _POINT:
            divisor = 1.0
        else:
            amount, divisor = amount * 10 + (text[at] - _ZERO), divisor * 10
    return amount / max(divisor, 1.0)


@inner_kernel
def _describe(lexicon: Lexicon, known: NDArray[Any], number: int) -> None:
    """Find a form's kind, and add the parts by which other spellings of a code are found."""
    text, form = lexicon.text, lexicon.forms[number]
    start, end = int(form["offset"]), int(form["offset"]) + int(form["length"])
    pieces, piece, first_end, digits_end, core, core_end = 0, start, end, start, start, start
    for at in range(start + 1, end + 1):
        if at == end or is_digit(text[at]) != is_digit(text[piece]):
            pieces += 1
            first_end = min(first_end, at)
            if is_digit(text[piece]):
                digits_end = at
                if at - piece > core_end - core:
                    core, core_end = piece, at
            piece = at
    if digits_end == start:
        form["kind"] = WORD
        if end - start > 3 and text[end - 1] == _S:
            form["stem"] = find(lexicon, start, end - 1)
        for at in range(start + 2, min(start + _LONGEST_PREFIX, end - _SHORTEST_NEGATED) + 1):
            prefix = find(lexicon, start, at)
            if 0 <= prefix < len(known) and known[prefix]["negates"] and number >= len(known):
                form["core"] = find(lexicon, at, end)
                form["attribute"] = NEGATION * (form["core"] != NONE)
        return
    if pieces == 1:
        form["amount"] = amount_of(text, start, end)
        is_whole = form["amount"] == np.floor(form["amount"])
        form["kind"] = LONG_NUMBER if end - start > 2 and is_whole else NUMBER
        return
    if pieces == 2 and is_digit(text[start]):
        unit = find(lexicon, first_end, end)
        may_be_a_code = first_end - start > (3 if end - first_end == 1 else 5)
        if 0 <= unit < len(known) and known[unit]["is_unit"] and not may_be_a_code:
            form["kind"], form["core"] = QUANTITY, unit
            return
    form["kind"] = CODE
    if pieces == 2 and end - start <= _SHORT_CODE:
        form["amount"] = amount_of(text, core, core_end)
    if core_end - core >= 3:
        form["core"] = _add_text(lexicon, core, core_end)
    for at in range(start + 3, end):
        if at >= first_end + 1 and is_digit(text[at]) != is_digit(text[at - 1]):
            prefix = _add_text(lexicon, start, at)
            if at == digits_end or (digits_end == end and is_digit(text[at - 1])):
                form["stem"] = prefix


@kernel
def _read(
    lexicon: Lexicon,
    spelt: Spelt,
    line_starts: NDArray[np.int64],
    terms: NDArray[np.int32],
    known: NDArray[Any],
) -> None:
    text, forms, known_count = lexicon.text, lexicon.forms, len(known)
    beginnings = lexicon.beginnings
    for word in range(known_count):
        _add_text(lexicon, line_starts[word - 1] if word else 0, line_starts[word] - 1)
    line_starts = line_starts[known_count - 1 :]
    for entry in range(len(line_starts) - 1):
        words = int(line_starts[entry + 1] - line_starts[entry] > 1)
        for at in range(line_starts[entry], line_starts[entry + 1]):
            words += text[at] == _SPACE
        spelt.starts[entry + 1] = spelt.starts[entry] + words
    # Forms are numbered as the titles bring them, so the vocabulary's order is of no account.
    seen = np.zeros(len(line_starts), np.bool_)
    for entry in terms:
        if entry < 0:
            continue
        start = line_starts[entry]
        for word in range(spelt.starts[entry], spelt.starts[entry + 1]):
            if not seen[entry]:
                end, code = start, np.uint64(0)
                while text[end] > _SPACE:
                    byte, bit = _bit_of(beginnings, code)
                    beginnings[byte] |= bit
                    end, code = end + 1, extend_hash(code, text, end, end + 1)
                spelt.words[word] = _add(lexicon, code, start, end)
                start = end + 1
            forms[spelt.words[word]]["uses"] += 1
        seen[entry] = True
    number = 0
    while number < lexicon.size[0]:
        _describe(lexicon, known, number)
        if number < known_count and known[number]["attribute"]:
            forms[number]["attribute"] = known[number]["attribute"]
            if forms[number]["kind"] == WORD:
                forms[number]["kind"] = known[number]["kind"]
        number += 1
