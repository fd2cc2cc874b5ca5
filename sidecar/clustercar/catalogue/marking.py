"""Marking a product as right, which holds until its offers change."""

from collections import defaultdict
from collections.abc import Collection
from hashlib import sha256

import orjson

from clustercar.catalogue.editing import decisions_on, editing, next_sequence
from clustercar.catalogue.judging import Answer, apply_review, verdicts_from
from clustercar.catalogue.state.corrections import decision_id
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.reviews import Mark, Review, marks_in_force
from clustercar.catalogue.state.views import View, view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import unless_forbidden
from clustercar.engine.scan import scan_all
from clustercar.errors import InputError, NotFoundError
from clustercar.jobs.access import as_shown
from clustercar.names import PRODUCT_ID, PRODUCT_SCORE

MAX_OFFERS = 5_000
_MOST_TIED = 20
"""So many of the weakest offers are judged the same as the best. Each slows later decisions."""


def mark(engine: Engine, index: str, product: str, seen: str | None = None) -> Json:
    """`seen` is the digest of the offers that the person has looked at. Twice is as once."""
    with editing(engine, index) as (engine, view):
        offers = _offers(engine, view, [product])[product]
        made = Mark(product, len(offers), _digest(view, offers))
        _check(index, made, seen)
        for review in decisions_on(engine, view).reviews:
            if review.mark == made:
                return apply_review(engine, view, review)
        offers.sort(key=lambda hit: (hit["fields"].get(PRODUCT_SCORE, [0]), hit["_id"]))
        *weaker, best = (f"{hit['_index']}/{hit['_id']}" for hit in offers)
        answers = [Answer(f"product {product}", best, x, True) for x in weaker[:_MOST_TIED]]
        verdicts, sequence = verdicts_from(engine, view, answers), next_sequence(engine, view)
        return apply_review(engine, view, Review.new(decision_id(None), sequence, verdicts, made))


def digest_of(engine: Engine, view: View, product: str) -> str:
    return _digest(view, _offers(engine, view, [product])[product])


def note_lapsed(engine: Engine, index: str, corrections: list[Json]) -> None:
    """Tell of each mark among these whether its product's offers have changed since."""
    if listed := [each for each in corrections if each["kind"] == "mark"]:
        products = {each["offers"][0]["product"] for each in listed} - {None}
        holding = Marks(engine, view_of(engine, index)).among(products).values()
        for each in listed:
            each["lapsed"] = each["id"] not in holding


class Marks:
    """Those of a catalogue, as one caller may know them."""

    def __init__(self, engine: Engine, view: View | None) -> None:
        self._engine, self._view, self._marks = engine, view, dict[str, Mark]()
        if view:
            with unless_forbidden():
                self._marks = marks_in_force(CatalogueStore(engine, view.source))

    def __len__(self) -> int:
        return len(self._marks)

    def among(self, products: Collection[str]) -> dict[str, str]:
        """The id of the mark of each product that shows the very offers that were marked.

        So one from whom any of those is hidden learns of no mark.
        """
        wanted = set(products) & {each.product for each in self._marks.values()}
        if not (wanted and self._view):
            return {}
        offers = _offers(self._engine, self._view, wanted)
        return {
            each.product: id_
            for id_, each in self._marks.items()
            if each.product in wanted and each.digest == _digest(self._view, offers[each.product])
        }


def _check(index: str, made: Mark, seen: str | None) -> None:
    if not (offers := made.offers):
        raise NotFoundError(f"No offer of {index!r} belongs to a product {made.product!r}.")
    if seen not in (None, made.digest):
        raise InputError("This product's offers have changed since you saw them. Look at it again.")
    if not 1 < offers <= MAX_OFFERS:
        raise InputError(
            f"Only a product of 2 to {MAX_OFFERS:,} offers can be marked, and this has {offers:,}."
        )


def _offers(engine: Engine, view: View, products: Collection[str]) -> dict[str, list[Json]]:
    body = {
        "query": {"terms": {PRODUCT_ID: sorted(products)}},
        "_source": False,
        "fields": [*view.clustered.recipe.fields, PRODUCT_ID, PRODUCT_SCORE],
    }
    found = defaultdict(list)
    for hit in scan_all(as_shown(engine, view.indices), view.name, body):
        found[hit["fields"][PRODUCT_ID][0]].append(hit)
    return found


def _digest(view: View, offers: list[Json]) -> str:
    """A new price leaves it as it is, and so does a copy into another index."""
    titles = view.clustered.recipe.fields
    each = (orjson.dumps([x["_id"], *map(x["fields"].get, titles)]) for x in offers)
    return sha256(b"".join(sorted(each))).hexdigest()[:16]
