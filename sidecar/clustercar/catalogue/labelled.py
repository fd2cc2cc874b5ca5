"""Reading offers beside their true products, for evaluation and tuning. Nothing here writes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustercar.catalogue.read.analysis import analysis_for
from clustercar.catalogue.read.fields import key_field_of
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine
from clustercar.engine.mapping import refresh
from clustercar.errors import InputError
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.changes.partitions import partitions_of
from clustercar.jobs.executors.threads import ThreadExecutor
from clustercar.jobs.fields import require_field
from clustercar.jobs.writing.checks import check_readable
from clustercar.names import PRODUCT_ID
from clustercar.offers.codes import codes_in
from clustercar.offers.collection import Offers, identifier_key
from clustercar.progress import Progress


def truth_and_products(
    engine: Engine, view: View, truth_field: str, progress: Progress
) -> tuple[Keys, Keys]:
    """The true and the written product of each labelled offer; 0 where none is written."""
    check_readable(view.indices)
    engine = whole_source(engine, view.indices)
    require_field(view.indices, truth_field, "the truth")
    refresh(engine, view.name)
    scanner = OfferScanner.of(
        view, Recipe(identifier_field=truth_field), None, truth_key=stable_hash
    )
    rows = scanner.read(ThreadExecutor(engine, progress), {"match_all": {}})
    if not (labelled := rows.identifier != 0).any():
        raise InputError(f"No offer of {view.name!r} has a value in {truth_field!r}.")
    return rows.identifier[labelled], rows.written_id[labelled]


def _first_code(cell: str) -> int:
    return identifier_key("".join(codes_in([cell])[:1]))


def labelled_partitions(
    engine: Engine,
    view: View,
    recipe: Recipe,
    truth_field: str,
    is_identifier: bool,
    progress: Progress,
) -> Iterator[tuple[Offers, Keys]]:
    """Each partition's offers, without identifiers, and their true products, with 0 for unknown."""
    check_readable(view.indices)
    engine = whole_source(engine, view.indices)
    require_field(view.indices, truth_field, "the truth")
    refresh(engine, view.name)
    with_truth = replace(recipe, identifier_field=truth_field)
    analysis = analysis_for(engine, view, recipe, None, may_create=False)
    truth_key = _first_code if is_identifier else stable_hash
    scanner = OfferScanner.of(view, with_truth, analysis, truth_key=truth_key)
    executor = ThreadExecutor(engine, progress)
    partitions = partitions_of(engine, view.name, key_field_of(view.indices, recipe), PRODUCT_ID)
    executor.advance("Reading", 0, sum(size for size, *_ in partitions.values()))
    for partition in partitions:
        rows = scanner.read(executor, partition.query)
        offers = rows.offers(rows.in_hash_order(np.arange(len(rows))))
        yield replace(offers, identifiers=np.zeros(len(rows), np.int64)), offers.identifiers
