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
    if not known and lower.isalpha():
        known = [lower[:-1] if lower.endswith("s") else lower + "s"]
    plural = (lower + "s", lower + "es", lower[:-1] + "ies")
    singular = (lower.removesuffix("s"), lower.removesuffix("es"), lower.removesuffix("ies") + "y")
    forms = dict.fromkeys([*(f for f in known if f in plural + singular), *known])
    return [form for form in forms if form != lower and stem(form) == stem(lower)]


@cache
def _families() -> dict[str, list[str]]:
    stem = vocabulary(language("en")).stem
    families = defaultdict(list)
    for word in lexicon():
        if word.isalpha() and word.islower():
            families[stem(word)].append(word)
    return dict(families)
