"""Plain Python versions of the compiled kernels: sets, dicts and strings, with no index."""

import math
import re
from statistics import fmean

from clustercar.offers import known_words as kinds
from clustercar.offers.reading import AFTER_FOR, KIND
from clustercar.offers.spelling import spell
from clustercar.offers.weights import WEIGHTS
from clustercar.text.offer_terms import offer_terms

PIECE = re.compile(r"[\d.]+|[^\d. ]+")
ROUNDING = 1e-9


def words_of(title):
    return [word for term in offer_terms(title) for word in spell(term).split()]


def dice(a, b):
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 0.0


def typed(a, b):
    by_type = [
        [{term for term in side if term[0].isdigit() == number} for side in (a, b)]
        for number in (False, True)
    ]
    return fmean([dice(x, y) for x, y in by_type if x or y] or [0.0])


def algorithm_1(titles, similarity, epsilon, eta):
    """The paper's pass, comparing each offer with every cluster."""
    clusters, placed = [], []
    for title in titles:
        terms = set(PIECE.findall(" ".join(words_of(title))))
        means = [fmean(similarity(terms, other) for other in cluster) for cluster in clusters]
        best = max(means, default=0.0)
        if best < epsilon - ROUNDING:
            placed.append((len(clusters), 1.0, True))
            clusters.append([terms])
            continue
        number = next(at for at, mean in enumerate(means) if mean >= best - ROUNDING)
        placed.append((number, best, best <= eta + ROUNDING))
        if best <= eta + ROUNDING:
            clusters[number].append(terms)
    return placed


def stem(code):
    """A code up to the end of its last number that is followed by something."""
    ends = [piece.end() for piece in PIECE.finditer(code) if piece[0][0].isdigit()]
    ends = [end for end in ends if max(3, len(PIECE.match(code)[0]) + 1) <= end < len(code)]
    return code[: ends[-1]] if ends else None


def kinship(x, y):
    short, long = sorted((x, y), key=len)
    for shift in range(len(long) if 2 < len(short) < len(long) else 0):
        before, after = long[:shift], long[shift + len(short) :]
        if not long.startswith(short, shift) or (short[-1] + after[:1]).isdigit() * len(after):
            continue
        if not before:
            return "extended" if len(short) > 3 else "sibling"
        if len(short) > 5 or not (before[-1] + short[0]).isdigit():
            return "contained"
    if stem(x) and stem(x) == stem(y) and len(short) > 4:
        return "same stem"
    agree = sum(a == b for a, b in zip(short, long, strict=False))
    alike = len(long) - len(short) < 2 and x.isdigit() == y.isdigit() and 2 * agree >= len(long)
    return "sibling" if alike else None


def unpack(profiles, profile):
    """A profile as {form: its facts}."""
    terms = {}
    for feature in profiles.features[profiles.starts[profile] : profiles.starts[profile + 1]]:
        form = profiles.forms[feature["form"]]
        text = profiles.text[form["offset"] : form["offset"] + form["length"]].tobytes().decode()
        terms[int(feature["form"])] = {
            "text": text or f"{form['amount']:g} {kinds.UNIT_NAMES[form['dimension']]}",
            "kind": int(feature["kind"] & KIND),
            "fitted": bool(feature["kind"] >= AFTER_FOR),
            "weight": float(feature["weight"]),
            "naming": feature["naming"] / 100,
            "amount": float(form["amount"]),
            "unit": int(form["dimension"]),
            "coded": feature["kind"] & KIND in (kinds.CODE, kinds.LONG_NUMBER),
        }
    return terms


def credit(x, y, w=WEIGHTS):
    if x["coded"] and y["coded"]:
        short, long = sorted((len(x["text"]), len(y["text"])))
        trust = min(1, (short - 3) / w.full_length)
        return {
            "contained": w.contained * min(1, (short - 1) / w.full_length),
            "extended": trust * (w.one_more if long == short + 1 else 1),
            "same stem": trust * w.same_stem,
        }.get(kinship(x["text"], y["text"]), 0)
    if x["unit"] and y["unit"]:
        low, high = sorted((x["amount"], y["amount"]))
        return x["unit"] == y["unit"] and high - low < 0.012 * high
    return bool(x["unit"] or y["unit"]) and x["amount"] == y["amount"] != 0


def rivals(x, y):
    if x["coded"] and y["coded"]:
        return kinship(x["text"], y["text"]) == "sibling"
    low, high = sorted((x["amount"], y["amount"]))
    return 0 < x["unit"] == y["unit"] <= kinds.LAST_SIZE and high > 1.3 * low


def leftover(ours, theirs):
    own = [ours[form] for form in ours.keys() - theirs.keys()]
    other = [theirs[form] for form in theirs.keys() - ours.keys()]
    own = [x | {"credit": max(credit(x, y) for y in theirs.values())} for x in own]
    bare = [x for x in own if not x["credit"]]
    words = [x for x in own if x["kind"] == kinds.WORD]
    opposed = [x for x in bare if any(rivals(x, y) for y in other)]
    return {
        "credited": sum(x["weight"] * x["credit"] for x in own),
        "weight": sum(x["weight"] * (1 - x["credit"]) for x in own),
        "kinds": {x["kind"] for x in bare},
        "units": {x["unit"] for x in bare} - {0},
        "naming": any(x["naming"] for x in bare if x["kind"] != kinds.WORD),
        "resized": any(x["unit"] for x in opposed),
        "brand": max([0, *(x["naming"] for x in words)]),
        "word": max([0, *(x["weight"] for x in words)]),
        "code": max([0, *(x["weight"] * (1 - x["credit"]) for x in own if x["coded"])]),
        "kindred": max([0, *(x["weight"] * x["credit"] for x in own if x["coded"])]),
        "sibling": max([0, *(x["weight"] for x in opposed if x["coded"])]),
    }


def product(ours, theirs, w=WEIGHTS):
    """The similarity of two unequal profiles, and whether it holds a plain conflict."""
    if not ours or not theirs:
        return 0.0, False
    shared = {
        form: (ours[form]["weight"] + theirs[form]["weight"]) / 2 for form in ours.keys() & theirs
    }
    a, b = leftover(ours, theirs), leftover(theirs, ours)
    common = sum(shared.values()) + (a["credited"] + b["credited"]) / 2
    if not common:
        return 0.0, False

    def both(name):
        return min(a[name], b[name])

    def after_for(count):
        return sum(shared[f] for f in shared if ours[f]["fitted"] + theirs[f]["fitted"] == count)

    codes = [form for form in shared if ours[form]["coded"]]
    code = max([both("kindred"), *(shared[form] for form in codes)])
    long_code = max([0, *(shared[form] for form in codes if len(ours[form]["text"]) >= 6)])
    minor = sum(
        getattr(w, f"{name}_conflict") * both(name)
        for name in ("code", "sibling", "brand", "word", "naming")
    ) + w.number_conflict * (kinds.NUMBER in a["kinds"] & b["kinds"])
    major = (
        w.quantity_conflict * bool(a["units"] & b["units"])
        + w.variant_conflict * (kinds.VARIANT in a["kinds"] | b["kinds"])
        + w.accessory_conflict * (kinds.ACCESSORY in a["kinds"] ^ b["kinds"])
    )
    doubt = (
        minor / (1 + w.code_excuse * code)
        + major / (1 + w.long_code_excuse * long_code)
        + w.colour_conflict * (kinds.COLOUR in a["kinds"] & b["kinds"])
        + w.size_conflict * both("resized")
        + w.for_conflict * (after_for(1) > 3 * after_for(0))
        + w.nothing_rare * max(0, 1 - max([code, *shared.values()]))
    )
    rest = w.fewer * both("weight") + w.more * max(a["weight"], b["weight"]) + w.unsaid
    overlap = common / (common + rest / (1 + w.code_bonus * code**2))
    return overlap * math.exp(-doubt), both("resized") or (both("sibling") > 0 and not code)


def passes(profile, judge, near, epsilon, eta, w=WEIGHTS):
    """The sinking passes over offers with distinct titles and no shops, on lists.

    `near[p]` holds a profile's (score, neighbour) pairs, best first and padded with zeros.
    """
    members = {p: [p] for p in profile}
    stand_ins = {p: [p] for p in profile}
    hope = dict.fromkeys(profile, math.inf)

    def affinity(a, b):
        values, vetoes = [], []
        for p in stand_ins[a]:
            for q in stand_ins[b]:
                value, veto = judge(p, q)
                best = math.sqrt(near[p][0][0] * near[q][0][0])
                value *= 1 - w.regret * (1 - value / best) if value < best else 1
                values.append(value * (1 - w.crowd * (near[p][-1][0] + near[q][-1][0]) / 2))
                vetoes.append(veto)
        mean = fmean(values) * (1 - w.weakest) + min(values) * w.weakest
        return mean * w.vetoed if any(vetoes) and len(values) > 1 else mean

    bar, joined = 1.0, True
    while bar > epsilon or joined:
        bar, joined = max(epsilon, bar - 0.05), False
        for group in sorted(profile):
            if group not in members or hope[group] < bar:
                continue
            home = {p: host for host, held in members.items() for p in held}
            edges = [edge for p in members[group] for edge in near[p]]
            others = [home[q] for value, q in edges if value >= bar and home[q] != group]
            scores = {other: affinity(group, other) for other in others}
            hope[group] = max([0, *scores.values(), *(value for value, _ in edges if value < bar)])
            best = max(scores, key=scores.get, default=None)
            if scores and scores[best] >= bar:
                larger = len(members[group]) > len(members[best])
                host, guest = (group, best) if larger else (best, group)
                members[host] += members.pop(guest)
                hope[host] = max(hope[host], hope[guest])
                if scores[best] <= eta:
                    stand_ins[host] = (stand_ins[host] + stand_ins[guest])[:6]
                joined = True
    return {frozenset(held): set(stand_ins[host]) for host, held in members.items()}
