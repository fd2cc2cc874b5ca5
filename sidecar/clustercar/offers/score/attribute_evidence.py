"""The attributes in which two groups conflict."""

from typing import Any

from numpy.typing import NDArray

from clustercar.compiled import inner_kernel
from clustercar.offers.parse import attributes, kinds
from clustercar.offers.parse.kinship import same_amount
from clustercar.offers.score import columns as c
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.shared_codes import is_outweighed

_STATED = 0.4
"""A group is sure of a value from this share of its titles. The silent ones must not water it
down, or they would bridge two values."""
_MARKED, _LEAST_SHARE, _FEW = 0.5, 0.1, 2


@inner_kernel
def _question(forms: NDArray[Any], entry: Any) -> int:
    """The attribute that an entry states, or 0."""
    if entry["kind"] < kinds.QUANTITY or entry["share"] < _LEAST_SHARE:
        return 0
    return int(attributes.COMPARED_AS[forms[entry["form"]]["attribute"]])


@inner_kernel
def stated_attributes(forms: NDArray[Any], entries: NDArray[Any]) -> int:
    """A bit for each."""
    asked = 0
    for entry in entries:
        asked |= 1 << _question(forms, entry)
    return asked


@inner_kernel
def _commonest(forms: NDArray[Any], entries: NDArray[Any], question: int) -> float:
    most = 0.0
    for entry in entries:
        if _question(forms, entry) == question:
            most = max(most, entry["share"])
    return most


@inner_kernel
def _said_otherwise(
    forms: NDArray[Any], form: Any, theirs: NDArray[Any], their: NDArray[Any]
) -> float:
    """The share of their titles that have this amount in a form which we lack."""
    found = 0.0
    for at, other in enumerate(theirs):
        is_numeric = kinds.NUMBER <= other["kind"] <= kinds.QUANTITY
        if is_numeric and their[at]["across"] < 1 and same_amount(form, forms[other["form"]]):
            found = max(found, other["share"])
    return found


@inner_kernel
def _dissent(
    forms: NDArray[Any],
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    question: int,
    our_top: float,
    their_top: float,
) -> tuple[float, int]:
    """How far we hold a value that they lack, and its attribute."""
    most, attribute = 0.0, 0
    for at, entry in enumerate(ours):
        if entry["kind"] in (kinds.COLOUR, kinds.ACCESSORY) or _question(forms, entry) != question:
            continue
        form, found = forms[entry["form"]], own[at]["across"]
        if entry["kind"] == kinds.QUANTITY:
            found = max(found, _said_otherwise(forms, form, theirs, their))
        dissent = (entry["share"] / our_top) ** 2 * (1 - min(1, found / (their_top or 1))) ** 4
        if dissent > most:
            most, attribute = dissent, form["attribute"]
    return most, attribute


@inner_kernel
def _is_made_for_something(entries: NDArray[Any]) -> bool:
    links = 0
    for entry in entries:
        links |= entry["link"] * (entry["share"] >= _STATED)
    return bool(links & kinds.AFTER_FOR)


@inner_kernel
def compare_attributes(
    forms: NDArray[Any],
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    row: Floats,
) -> None:
    we_state, they_state = stated_attributes(forms, ours), stated_attributes(forms, theirs)
    open_questions = (we_state & they_state | (we_state | they_state) & attributes.MARKED_BITS) >> 1
    question = 0
    while open_questions:
        is_open, question, open_questions = open_questions & 1, question + 1, open_questions >> 1
        if not is_open:
            continue
        our_top, their_top = _commonest(forms, ours, question), _commonest(forms, theirs, question)
        x, attribute = _dissent(forms, ours, theirs, own, their, question, our_top, their_top)
        y, other = _dissent(forms, theirs, ours, their, own, question, their_top, our_top)
        attribute = attribute if x >= y else other
        if our_top and their_top:
            conflict = max(x, y) if attributes.IS_WHOLE[question] else min(x, y)
            conflict *= min(1, our_top / _STATED) * min(1, their_top / _STATED)
        else:
            stated = min(1, max(x * our_top, y * their_top) / _MARKED)
            conflict = attributes.IS_MARKED[attribute] * stated**3
            # "Filter for X" may well be a spare or a copy, without saying so.
            if question in (attributes.PART, attributes.COPY):
                conflict *= not _is_made_for_something(theirs if our_top else ours)
        column = c.WEIGHED + attributes.CONFLICT[attribute]
        weighed = c.MEASURE_CONFLICT if column == c.IN_MEASURE else c.ATTRIBUTE_CONFLICT
        row[weighed] = max(row[weighed], conflict)
        if not is_outweighed(row, column, question, our_top * their_top > 0):
            row[column] = max(row[column], conflict)


@inner_kernel
def _other_numbers(
    forms: NDArray[Any],
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    titles: int,
) -> tuple[float, bool]:
    """How sure we are of a number that they have in no form, and whether no word says of what."""
    most, is_bare, count = 0.0, False, 0.0
    sure = _STATED if titles <= _FEW else 1
    for at, entry in enumerate(ours):
        form = forms[entry["form"]]
        is_a_number = kinds.NUMBER <= entry["kind"] <= kinds.QUANTITY and form["amount"] != 0
        if not is_a_number or own[at]["across"]:
            continue
        if entry["kind"] == kinds.QUANTITY and attributes.HAS_UNITS[form["attribute"]]:
            continue
        is_akin = own[at]["lacking"] < entry["share"] ** 2 / 2
        if (
            entry["share"] >= _LEAST_SHARE
            and not is_akin
            and not _said_otherwise(forms, form, theirs, their)
        ):
            most, count = max(most, min(1, entry["share"] / sure) ** 3), count + entry["share"]
            is_bare |= entry["kind"] != kinds.QUANTITY
    return most * (count <= _FEW), is_bare


@inner_kernel
def compare_numbers(
    forms: NDArray[Any],
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    titles: tuple[int, int],
    row: Floats,
) -> None:
    """Where no code names the product, its few numbers do: "3 drawers", "5-drawer", "48T"."""
    if not row[c.SHARED_CODE_LENGTH]:
        x, ours_is_bare = _other_numbers(forms, ours, theirs, own, their, titles[0])
        y, theirs_is_bare = (
            _other_numbers(forms, theirs, ours, their, own, titles[1]) if x else (0.0, False)
        )
        row[c.IN_NUMBER] = max(row[c.IN_NUMBER], x * y * (ours_is_bare or theirs_is_bare))
