"""A collection's titles and values as forms, under a user's rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.collection import Offers, places_in
from clustercar.offers.details import CATEGORY, Unpacked, unpacked
from clustercar.offers.parse.phrasebook import Phrasebook, phrasebook, scope_name
from clustercar.offers.parse.short_forms import with_initials_written_out
from clustercar.offers.parse.titles import Titles, read_titles
from clustercar.offers.rules import Rules


@dataclass(frozen=True)
class Reading:
    vocabulary: Sequence[str]
    texts: Unpacked
    read: Titles
    forms: NDArray[Any]
    text: NDArray[np.uint8]
    scope: NDArray[np.int32]
    """Of each offer."""

    @property
    def titles(self) -> Titles:
        return self.read._replace(starts=self.read.starts[: len(self.scope) + 1])

    def forms_of(self, texts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """All forms of these texts, after the place in `texts` that each comes from."""
        owner, places = places_in(self.read.starts, texts)
        return owner, self.read.form[places]


def read(offers: Offers, rules: Rules) -> Reading:
    book, texts = phrasebook(rules), unpacked(offers)
    scope = scopes_of(offers, texts, book)
    scopes = np.append(scope, scope[texts.offer])
    lexicon, found = read_titles(offers.vocabulary, texts.terms, texts.starts, book, scopes)
    forms = lexicon.forms[: lexicon.size[0]]
    found = with_initials_written_out(found, forms, lexicon.text, len(offers))
    return Reading(offers.vocabulary, texts, found, forms, lexicon.text, scope)


def scopes_of(offers: Offers, texts: Unpacked, book: Phrasebook) -> NDArray[np.int32]:
    scope, known = np.zeros(len(offers), np.int32), dict[bytes, int]()
    for value in texts.values(CATEGORY).tolist() if book.scopes else ():
        terms = texts.terms_of(texts.titles + value)
        if (key := terms.tobytes()) not in known:
            name = scope_name(" ".join(offers.vocabulary[term] for term in terms))
            known[key] = book.scopes.get(name, 0)
        scope[texts.offer[value]] = known[key]
    return scope
