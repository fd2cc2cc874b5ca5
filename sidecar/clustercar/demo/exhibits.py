"""What the demo loads, and the indices that it may touch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from secrets import token_hex

from clustercar.catalogue.guessing import BODIES, TITLES, named, recipe_by_names
from clustercar.catalogue.indices import catalogue_indices
from clustercar.catalogue.recipe import Recipe
from clustercar.corpus.indices import corpus_indices
from clustercar.demo.sample.files import write_documents, write_offers
from clustercar.demo.sample.goods import goods
from clustercar.engine.client import Engine, index_path
from clustercar.errors import InputError
from clustercar.files.formats import read
from clustercar.files.index import KINDS
from clustercar.files.source import Source
from clustercar.files.survey import NoIdsError, survey
from clustercar.names import currency_field
from clustercar.progress import silent


@dataclass(frozen=True)
class Exhibit:
    """A file, and what its columns are for."""

    source: Source
    kind: str
    recipe: Recipe
    ranges: tuple[str, ...] = ()
    """Searches that each find the variants of one product."""


def sample_exhibits(folder: Path) -> list[Exhibit]:
    ranges = {good.department: good.line for good in islice(goods(), 20)}
    offers = exhibit(Source(write_offers(folder / "offers.csv")), "offers")
    return [
        replace(offers, ranges=tuple(ranges.values())),
        exhibit(Source(write_documents(folder / "documents.ndjson")), "documents"),
    ]


def exhibit(source: Source, kind: str, fields: Sequence[str] = ()) -> Exhibit:
    """Columns get their roles from their names. A file without ids is given some."""
    try:
        columns = survey(source, read(source), (), silent).columns
    except NoIdsError:
        return exhibit(replace(source, id_field=None), kind, fields)
    title, text = named(columns, *TITLES), named(columns, *BODIES) if kind == "documents" else None
    chosen = tuple(fields or filter(None, (title, text)))
    if not chosen or any(columns.keys().isdisjoint((name, name.split(".")[0])) for name in chosen):
        raise InputError(
            f"Name the column of {source.path} that holds the titles with --field: "
            f"one of {', '.join(map(repr, columns))}."
        )
    price = named([name for name in columns if columns[name].holds_prices], "(variant)?price", ".*")
    parted = [currency_field(price)] if price and columns[price].has_currencies else []
    return Exhibit(source, kind, recipe_by_names([*columns, *parted], chosen, price).over(None))


@contextmanager
def borrowed_names(engine: Engine) -> Iterator[dict[str, str]]:
    """On someone else's engine: an index name for each kind that is new, and gone afterwards."""
    run = token_hex(4)
    names = {kind: f"clustercar-demo-{run}-{kind}" for kind in KINDS}
    try:
        yield names
    finally:
        for name in (
            *names.values(),
            *catalogue_indices(names["offers"]),
            *corpus_indices(names["documents"]),
        ):
            engine.call("DELETE", index_path(name), allow=[404])
