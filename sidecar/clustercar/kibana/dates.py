"""The date field over which an index's topics are charted."""

from datetime import UTC, datetime
from typing import NamedTuple

from clustercar.engine.client import Engine
from clustercar.engine.mapping import Index
from clustercar.engine.scan import search
from clustercar.jobs.fields import require_field

_TYPES, _MOST_TRIED, _CURRENT_DAYS = ("date", "date_nanos"), 20, 90
_CENTURY = 100 * 365 * 24 * 3600


class Dates(NamedTuple):
    field: str
    first: str
    last: str
    """In Kibana's terms, so it may be "now"."""


def dates_of(engine: Engine, name: str, indices: list[Index], field: str | None) -> Dates | None:
    """Of the named field, or else of the date field that most documents have."""
    if field:
        require_field(indices, field, "dates", _TYPES)
    mapped = {x.name for index in indices for x in index.fields.values() if x.type in _TYPES}
    fields = [field] if field else sorted(mapped)[:_MOST_TRIED]
    aggs = {str(at): {"stats": {"field": each}} for at, each in enumerate(fields)}
    found = search(engine, name, {"size": 0, "aggs": aggs}).get("aggregations", {})
    best = max(aggs, key=lambda at: found[at]["count"], default=None)
    if best is None or not found[best]["count"]:
        return None
    first, last = map(_moment, (found[best]["min"], found[best]["max"]))
    # An index that is still fed should show what comes after the import too.
    is_current = 0 <= (datetime.now(UTC) - last).days < _CURRENT_DAYS
    return Dates(fields[int(best)], first.isoformat(), "now" if is_current else last.isoformat())


def _moment(milliseconds: float) -> datetime:
    """One date that was sent in another unit must not stretch the chart over millennia."""
    return datetime.fromtimestamp(min(max(milliseconds / 1000, -_CENTURY), 2 * _CENTURY), UTC)
