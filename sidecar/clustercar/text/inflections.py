"""Other forms of an English word, for an index that was built without a stemmer."""

from collections import defaultdict
from functools import cache

from clustercar.text.languages import language
from clustercar.text.tags import lexicon
from clustercar.text.words import vocabulary


def other_forms(lower: str) -> list[str]:
    """Words with the same stem: the singular or plural first, then the nearest in length."""
    stem = vocabulary(language("en")).stem
    known = sorted(_families().get(stem(lower), ()), key=lambda form: abs(len(form) - len(lower)))
    forms = dict.fromkeys([*_other_number(lower), *known])
    return [form for form in forms if form != lower and stem(form) == stem(lower)]


def _other_number(lower: str) -> list[str]:
    """By the spelling rules, since the lexicon lacks many plurals."""
    if not lower.isalpha() or not lexicon().get(lower, "NN").startswith("NN"):
        return []
    if lower.endswith("ies"):
        return [lower[:-3] + "y"]
    if lower.endswith(("sses", "xes", "ches", "shes")):
        return [lower[:-2]]
    if lower.endswith(("ss", "x", "ch", "sh")):
        return [lower + "es"]
    if lower.endswith("y") and lower[-2:-1] not in "aeiou":
        return [lower[:-1] + "ies"]
    return [lower[:-1] if lower.endswith("s") else lower + "s"]


@cache
def _families() -> dict[str, list[str]]:
    stem = vocabulary(language("en")).stem
    families = defaultdict(list)
    for word in lexicon():
        if word.isalpha() and word.islower():
            families[stem(word)].append(word)
    return dict(families)
