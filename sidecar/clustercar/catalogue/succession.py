"""Keeping the ids while an alias moves from one night's index to the next."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import numpy as np

from clustercar.catalogue.indices import catalogue_indices
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.moving import copy_state
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.state.views import View, newcomers_with_state, view_of
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import delete_if_present
from clustercar.engine.scan import search
from clustercar.errors import MappingError, NotFoundError
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.state.lease import JOB, WRITER, Lease

_DIGITS = re.compile(r"\d+")
_SAMPLE = 200


def continue_predecessor(engine: Engine, view: View, recipe: Recipe) -> bool:
    """Begin a new index with the state of the one that it is about to replace, if there is one.

    That one is behind an alias, differs in name only by numbers, and has most of the same offers.
    """
    for alias in _aliases_of_namesakes(engine, view):
        with suppress(RefusalError, MappingError, NotFoundError):
            earlier = view_of(engine, alias)
            catalogue = earlier.clustered
            is_alike = earlier.whole and not recipe.changes_from(catalogue.recipe)
            if is_alike and _mostly_holds(engine, earlier, view, recipe):
                ours = CatalogueStore(engine, view.source)
                copy_state(CatalogueStore(engine, catalogue.source), ours)
                replace(catalogue, source=view.source, consented=[], origin=None).save(ours)
                return True
    return False


def _aliases_of_namesakes(engine: Engine, view: View) -> list[str]:
    if [index.name for index in view.indices] != [view.name] or not _DIGITS.search(view.name):
        return []
    pattern, found = _DIGITS.sub("*", view.name), dict[str, Json]()
    with suppress(RefusalError):
        found = engine.call("GET", index_path(pattern, "_alias"))
    namesakes = (each for name, each in found.items() if _DIGITS.sub("*", name) == pattern)
    return sorted(
        {alias for each in namesakes for alias in each["aliases"]} - {*view.indices[0].aliases}
    )


def _mostly_holds(engine: Engine, earlier: View, view: View, recipe: Recipe) -> bool:
    def sample(of: View, query: Json) -> tuple[list[str], Keys]:
        scanner = OfferScanner.of(of, recipe, None)
        body = scanner.wanted | {"query": query, "seq_no_primary_term": True}
        hits = search(engine, of.name, body | {"size": min(_SAMPLE, engine.scanning.page)})["hits"][
            "hits"
        ]
        return [hit["_id"] for hit in hits], scanner.columns(engine, hits).identity

    ids, ours = sample(view, {"function_score": {"random_score": {"seed": 0, "field": "_seq_no"}}})
    return bool(
        2 * np.isin(ours, sample(earlier, {"ids": {"values": ids}})[1]).sum() >= len(ours) > 0
    )


@contextmanager
def taking_in_newcomers(engine: Engine, view: View) -> Iterator[str | None]:
    """Around a round on an alias, whose catalogue replaces that of an index which has joined it.

    Its decisions are kept. Gives its name, by which its own new products can keep their ids.
    """
    newcomers = newcomers_with_state(engine, view) if view.catalogue else []
    ours = CatalogueStore(engine, view.source)
    with ExitStack() as leases:
        for theirs in (CatalogueStore(engine, each.source) for each in newcomers):
            leases.enter_context(Lease(theirs, JOB))
            leases.enter_context(Lease(theirs, WRITER, patience=float("inf")))
            own = Decisions.load(ours)
            known = {each.id for each in own.corrections} | {each.id for each in own.reviews}
            for decision in Decisions.load(theirs).following(own.next_sequence):
                if decision.id not in known:
                    decision.save(ours)
        yield newcomers[-1].source if newcomers else None
    for index in (
        index for each in newcomers for index in reversed(catalogue_indices(each.source))
    ):
        delete_if_present(engine, index)
