"""The evidence for and against two groups being one product. `columns.py` names the numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.parse import kinds
from clustercar.offers.parse.kinship import SAME_STEM, kinship, same_amount
from clustercar.offers.parse.lexicon import is_digit
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.score import columns as c
from clustercar.offers.score.attribute_evidence import compare_attributes, compare_numbers
from clustercar.offers.score.facts import NOTE, NOTES_SHAPE, Facts, Floats
from clustercar.offers.score.field_evidence import compare_fields, vouch
from clustercar.offers.score.groups import root_of
from clustercar.offers.score.wording_evidence import compare_wording

_USUAL = 0.3
"""A form belongs to a group from this share of its titles."""


@inner_kernel
def gather_evidence(
    facts: Facts, a: int, b: int, cosine: float, row: Floats, notes: NDArray[Any]
) -> None:
    """Fill `row`. `notes` is room to work in."""
    x, y = facts.groups[a], facts.groups[b]
    if (x["titles"], x["length"], a) > (y["titles"], y["length"], b):
        a, b, x, y = b, a, y, x
    ours = facts.entries[x["start"] : x["start"] + x["length"]]
    theirs = facts.entries[y["start"] : y["start"] + y["length"]]
    small, large = row[c.OF_THE_PAIR :], row[c.OF_THE_PAIR + c.OF_A_SIDE :]
    own, other = notes[0], notes[1]
    for column in range(c.WIDTH):
        row[column] = 0
    row[c.COSINE] = cosine
    _shared(facts, ours, theirs, own, other, row, small, large)
    our_fields = their_fields = facts.particulars[:0]
    if len(facts.spans):
        our_fields = facts.particulars[facts.spans[a]["start"] : facts.spans[a]["end"]]
        their_fields = facts.particulars[facts.spans[b]["start"] : facts.spans[b]["end"]]
        vouch(ours, own, their_fields)
        vouch(theirs, other, our_fields)
    our_norms = _unshared(facts, ours, theirs, own, other, small)
    their_norms = _unshared(facts, theirs, ours, other, own, large)
    row[c.PLAIN_COSINE] /= np.sqrt(our_norms[0] * their_norms[0]) + 1e-6
    row[c.RELIABLE_COSINE] /= np.sqrt(our_norms[1] * their_norms[1]) + 1e-6
    compare_attributes(facts.forms, ours, theirs, own, other, row)
    compare_numbers(facts.forms, ours, theirs, own, other, (x["titles"], y["titles"]), row)
    compare_wording(facts.terms, ours, theirs, own, other, row, small, large)
    if len(facts.spans):
        compare_fields(facts, our_fields, their_fields, ours, theirs, own, other, row, small, large)
    _standing(facts.groups, x, b, cosine, small)
    _standing(facts.groups, y, a, cosine, large)
    _shops(facts, x, y, row)
    for conflict, column in (
        (c.CODE_CONFLICT, c.OTHER_CODE),
        (c.STRAY_CONFLICT, c.STRAY_CODES),
        (c.SIBLING_CONFLICT, c.SIBLING_CODE),
        (c.NUMBER_CONFLICT, c.OTHER_NUMBER),
        (c.WORD_CONFLICT, c.WORD),
        (c.RELIABLE_CONFLICT, c.MOST_RELIABLE),
        (c.BRAND_CONFLICT, c.BRAND),
        (c.COLOUR_CONFLICT, c.OTHER_COLOUR),
        (c.EDITION_CONFLICT, c.OTHER_EDITION),
    ):
        row[conflict] = min(small[column], large[column])
    # Saying more than the other side costs less than saying something else.
    rests = small[c.REST] * small[c.MASS] ** 2, large[c.REST] * large[c.MASS] ** 2
    shared = row[c.SHARED_MASS] ** 2
    row[c.CONTAINMENT] = shared / (shared + min(rests) + 0.2)
    row[c.OVERLAP] = shared / (shared + (rests[0] + rests[1]) / 2 + 0.2)
    for at in range(len(facts.catalogue)):
        row[c.CATALOGUE_SIZE + at] = facts.catalogue[at]


@inner_kernel
def _shared(
    facts: Facts,
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    row: Floats,
    small: Floats,
    large: Floats,
) -> None:
    for at in range(len(ours)):
        own[at]["across"] = own[at]["lacking"] = 0
    for at in range(len(theirs)):
        their[at]["across"] = their[at]["lacking"] = 0
    i = j = 0
    while i < len(ours) and j < len(theirs):
        x, y = ours[i], theirs[j]
        if x["form"] == y["form"]:
            own[i]["across"], their[j]["across"] = y["share"], x["share"]
            term, kind, product = (
                facts.terms[x["form"]],
                max(x["kind"], y["kind"]),
                x["share"] * y["share"],
            )
            both, rarity = np.sqrt(product), term["rarity"]
            row[c.PLAIN_COSINE] += product
            row[c.RELIABLE_COSINE] += (
                product * (term["group_rarity"] * term["reliability"] ** 2) ** 2
            )
            row[c.SHARED_COUNT] += both
            row[c.SHARED_MASS] += both * rarity
            row[c.RAREST_SHARED] = max(row[c.RAREST_SHARED], both * rarity)
            row[c.RAREST_AMONG_GROUPS] = max(
                row[c.RAREST_AMONG_GROUPS], both * term["group_rarity"]
            )
            row[c.PUREST_SHARED] = max(row[c.PUREST_SHARED], both * term["purity"])
            row[c.SHARED_OPENING] = max(row[c.SHARED_OPENING], both * x["early"] * y["early"] / 1e4)
            if kinds.LONG_NUMBER <= kind <= kinds.CODE:
                length = _specificity(facts.forms[x["form"]], facts.text)
                row[c.SHARED_CODE] = max(
                    row[c.SHARED_CODE], both * term["group_rarity"] ** 2 * (0.5 + length)
                )
                row[c.SHARED_CODE_LENGTH] = max(row[c.SHARED_CODE_LENGTH], both * length)
                row[c.SHARED_CODES] += both * rarity**2
            elif kind == kinds.QUANTITY:
                row[c.SHARED_AMOUNT] = max(row[c.SHARED_AMOUNT], both)
            elif kinds.LETTERS <= kind <= kinds.NUMBER:
                row[c.SHARED_NUMBER] = max(row[c.SHARED_NUMBER], both * x["early"] / 100)
            row[c.SHARED_ATTRIBUTES] += both * (kind >= kinds.QUANTITY)
            if (x["link"] ^ y["link"]) & kinds.NEGATED:
                row[c.IN_FORMULATION] = max(row[c.IN_FORMULATION], both)
            small[c.FITS] += both * rarity * (x["link"] & ~y["link"] & kinds.AFTER_FOR > 0)
            large[c.FITS] += both * rarity * (y["link"] & ~x["link"] & kinds.AFTER_FOR > 0)
        i += x["form"] <= y["form"]
        j += x["form"] >= y["form"]
    small[c.FITS] /= row[c.SHARED_MASS] + 0.1
    large[c.FITS] /= row[c.SHARED_MASS] + 0.1
    for column in (c.SHARED_COUNT, c.SHARED_MASS, c.SHARED_CODES, c.SHARED_ATTRIBUTES):
        row[column] = np.sqrt(row[column])


@inner_kernel
def _specificity(code: Any, text: NDArray[np.uint8]) -> float:
    """How far a code reads as one model's. "1080p" is as likely a measure."""
    length = min(code["length"], 10) / 10
    return float(length / 2 if is_digit(text[code["offset"]]) and code["length"] < 7 else length)


@inner_kernel
def _opens_alike(text: NDArray[np.uint8], x: Any, y: Any) -> bool:
    """Two codes of one maker's scheme: of about one length, and with the same first two signs."""
    i, j = x["offset"], y["offset"]
    return bool(
        abs(x["length"] - y["length"]) <= 2 and text[i] == text[j] and text[i + 1] == text[j + 1]
    )


@inner_kernel
def _bits(word: Any) -> int:
    count = 0
    while word:
        word, count = word & (word - np.uint64(1)), count + 1
    return count


@inner_kernel
def _spelt_like(term: Any, others: tuple[Any, Any, Any, Any]) -> float:
    """From 0 to 1, as more than chance would have of the term's trigrams are among the others."""
    own = term["trigrams0"], term["trigrams1"], term["trigrams2"], term["trigrams3"]
    found = total = 0
    for word in range(4):
        found, total = found + _bits(own[word] & others[word]), total + _bits(own[word])
    return max(0.0, (found - 0.25 * total) / (0.75 * total + 0.5))


@inner_kernel
def _one_slip_from(
    forms: NDArray[Any], word: int, theirs: NDArray[Any], their: NDArray[Any]
) -> float:
    """The share of their titles that have another spelling of the word."""
    usual, share = word if forms[word]["core"] == NONE else forms[word]["core"], 0.0
    for at, other in enumerate(theirs):
        if other["form"] != word and usual in (other["form"], forms[other["form"]]["core"]):
            share = max(share, other["share"] * (1 - their[at]["across"]))
    return float(np.sqrt(share))


@inner_kernel
def _unshared(
    facts: Facts,
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    side: Floats,
) -> tuple[float, float]:
    """What one side says and the other does not. Returns its squared norms for two cosines."""
    terms, forms = facts.terms, facts.forms
    w0 = w1 = w2 = w3 = np.uint64(0)
    spellings = 0  # a bit for each class of the words that we lack
    numeric = 0  # a bit for each of their entries that holds a number
    for j in range(len(theirs)):
        numeric |= (kinds.NUMBER <= theirs[j]["kind"] <= kinds.QUANTITY) << j
        if theirs[j]["share"] - their[j]["across"] >= _USUAL:
            term = terms[theirs[j]["form"]]
            spellings |= 1 << term["spelling"]
            w0, w1 = w0 | term["trigrams0"], w1 | term["trigrams1"]
            w2, w3 = w2 | term["trigrams2"], w3 | term["trigrams3"]
    plain = reliable = mass = 0.0
    for i in range(len(ours)):
        entry, term = ours[i], terms[ours[i]["form"]]
        share, kind, rarity, reliability = (
            entry["share"],
            entry["kind"],
            term["rarity"],
            term["reliability"],
        )
        plain += share * share
        reliable += (share * term["group_rarity"] * reliability**2) ** 2
        mass += share * rarity
        side[c.COHESION] += share * share * rarity
        is_code = kinds.LONG_NUMBER <= kind <= kinds.CODE
        code = 0.0
        if is_code:
            # Summed, so that it also shows a group whose titles each have another code.
            code = share * rarity**2 * _specificity(forms[entry["form"]], facts.text)
            side[c.STRAY_CODES] += code * (1 - own[i]["across"]) ** 4
        # A form is against a match if most of this side has it, and next to none of the other.
        lacking = share * share * (1 - own[i]["across"]) ** 4
        side[c.NOVEL] += share * rarity * (own[i]["across"] == 0)
        if lacking < 0.02:
            continue
        credit = sibling = 0.0
        form = forms[entry["form"]]
        for j in range(len(theirs) if kinds.NUMBER <= kind <= kinds.QUANTITY else 0):
            if not numeric >> j & 1:
                continue
            other, other_kind = forms[theirs[j]["form"]], theirs[j]["kind"]
            rivalry = theirs[j]["share"] ** 2 * (1 - their[j]["across"]) ** 4
            if theirs[j]["form"] == entry["form"]:
                continue
            if is_code and kinds.LONG_NUMBER <= other_kind <= kinds.CODE:
                relation = kinship(facts.text, form, other)
                if relation > SAME_STEM:
                    shorter = min(form["length"], other["length"])
                    credit = max(credit, np.sqrt(theirs[j]["share"]) * min(1.0, (shorter - 2) / 4))
                elif relation or _opens_alike(facts.text, form, other):
                    sibling = max(sibling, rivalry / (1 + (relation == SAME_STEM)))
            elif same_amount(form, other):
                credit = max(credit, np.sqrt(theirs[j]["share"] * (1 - their[j]["across"])))
        if is_code:
            side[c.KINDRED_CODE] = max(side[c.KINDRED_CODE], lacking * credit * rarity)
            side[c.STRAY_CODES] -= code * (1 - own[i]["across"]) ** 4 * credit
        if kind <= kinds.LETTERS:
            respelt = _spelt_like(term, (w0, w1, w2, w3))
            if kind == kinds.WORD and spellings >> term["spelling"] & 1:
                respelt = max(respelt, _one_slip_from(forms, entry["form"], theirs, their))
            side[c.RESPELT] += lacking * respelt * rarity
            credit = respelt
        own[i]["lacking"] = lacking * (1 - credit)
        _count_against(entry, term, own[i]["lacking"], sibling, side)
    side[c.MASS] = np.sqrt(mass)
    for column in (c.COHESION, c.REST, c.UNIQUE, c.ONE_SHOP, c.RESPELT, c.NOVEL):
        side[column] /= mass + 0.05
    for column in (c.REST_COUNT, c.REST_RELIABLE, c.SURPRISE, c.STRAY_CODES):
        side[column] = np.sqrt(max(side[column], 0))
    return plain, reliable


@inner_kernel
def _count_against(entry: Any, term: Any, lacking: float, sibling: float, side: Floats) -> None:
    kind, early, reliability = entry["kind"], entry["early"] / 100, term["reliability"]
    rare = lacking * term["rarity"]
    side[c.REST] += rare
    side[c.REST_COUNT] += lacking
    side[c.REST_RELIABLE] += rare * reliability**2
    side[c.SURPRISE] += lacking * reliability**2 / (1.1 - reliability)
    side[c.MOST_RELIABLE] = max(side[c.MOST_RELIABLE], lacking * reliability**2)
    side[c.UNIQUE] += rare * term["is_unique"]
    side[c.ONE_SHOP] += rare * term["one_shop"]
    column, value = c.OTHER_CODE, rare
    if kind == kinds.WORD:
        column, value = c.WORD, rare * reliability * (1 - term["one_shop"])
        side[c.EARLY_WORD] = max(side[c.EARLY_WORD], rare * early)
        side[c.PURE_WORD] = max(side[c.PURE_WORD], lacking * term["purity"])
        side[c.BRAND] = max(side[c.BRAND], lacking * term["opens"])
    elif kind == kinds.LETTERS:
        column, value = c.OTHER_LETTERS, lacking * early
    elif kind == kinds.NUMBER:
        column, value = c.OTHER_NUMBER, lacking * early
    elif kind == kinds.QUANTITY:
        column, value = c.OTHER_AMOUNT, lacking * reliability
    elif kind == kinds.VARIANT:
        column, value = c.OTHER_EDITION, lacking
    elif kind == kinds.COLOUR:
        column, value = c.OTHER_COLOUR, lacking * reliability
    elif kind == kinds.TRAIT:
        column, value = c.OTHER_TRAIT, lacking * reliability
    elif kind == kinds.ACCESSORY:
        column, value = c.OTHER_ACCESSORY, lacking
    else:
        side[c.SIBLING_CODE] = max(side[c.SIBLING_CODE], rare * sibling)
    side[column] = max(side[column], value)


@inner_kernel
def _standing(groups: NDArray[Any], group: Any, other: int, cosine: float, side: Floats) -> None:
    """A match counts less if this side has a better one, or many as good."""
    is_nearest = group["nearest"] != NONE and root_of(groups, group["nearest"]) == other
    side[c.BEHIND] = (group["second"] if is_nearest else group["best"]) - cosine
    side[c.CROWD] = group["crowd"]
    side[c.TITLES] = np.log(min(group["titles"], 200))
    side[c.REPEATS] = min(np.log(group["offers"] / group["titles"]), 2)
    side[c.HAS_IDENTIFIER] = group["identifier"] > 0


@inner_kernel
def _shops(facts: Facts, x: Any, y: Any, row: Floats) -> None:
    if not (x["shops"] and y["shops"]):
        return
    ours, theirs = x["start"] + x["length"], y["start"] + y["length"]
    clash = our_strictest = their_strictest = 0.0
    for i in range(ours, ours + x["shops"]):
        shop = facts.entries[i]["form"]
        our_strictest = max(our_strictest, facts.strictness[shop])
        for j in range(theirs, theirs + y["shops"]):
            their_strictest = max(their_strictest, facts.strictness[facts.entries[j]["form"]])
            clash += (facts.entries[j]["form"] == shop) * facts.strictness[shop]
    row[c.SHOP_CLASH] = np.sqrt(clash)
    row[c.SHOP_CLASH_SHARE] = clash / min(x["shops"], y["shops"])
    row[c.STRICT_SHOPS], row[c.HAS_SHOPS] = min(our_strictest, their_strictest), 1


@kernel
def list_evidence(facts: Facts, pairs: NDArray[np.int32], cosines: Floats, rows: Floats) -> None:
    notes = np.empty(NOTES_SHAPE, NOTE)
    for at in range(len(pairs)):
        gather_evidence(facts, pairs[at, 0], pairs[at, 1], cosines[at], rows[at], notes)
