"""A first pass over the file, so that what is wrong with all of it stops the load unwritten."""

from array import array
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from hashlib import blake2b
from itertools import chain, filterfalse, islice

import numpy as np
import orjson

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files.prices import Column
from clustercar.files.source import FileRow, Rejection, Source
from clustercar.progress import Progress

MAX_COLUMNS = 490
"""Each column takes two of the 1,000 fields that an index may have."""
MAX_ID_BYTES = 512
_ROWS_AT_ONCE = 200
Checked = tuple[str, str, Json | None]
"""A row's place, id and fields; or its place, why it is rejected, and None."""


@dataclass(frozen=True)
class Survey:
    rows: int
    columns: dict[str, Column]
    repeated: frozenset[int]
    """Hashes of the ids that occur twice: only those need their place remembered."""


def survey(
    source: Source,
    records: Iterable[FileRow | Rejection],
    price_fields: Collection[str],
    progress: Progress,
    keep: Callable[[list[Checked]], None] = lambda _: None,
) -> Survey:
    columns: dict[str, Column] = {}
    hashes = array("q")
    named = {name.casefold() for name in price_fields}
    settled: set[str] = set()  # Columns that can no longer turn out to hold prices.
    rows, first_rejection, remaining = 0, None, iter(records)
    while some := list(islice(remaining, _ROWS_AT_ONCE)):
        read = [each for each in some if isinstance(each, FileRow)]
        if not read:
            first_rejection = first_rejection or next(e for e in some if isinstance(e, Rejection))
        keep(checked := [_checked(source, each) for each in some])
        hashes.extend([hash(id_) for _, id_, fields in checked if fields is not None])
        names = dict.fromkeys(chain.from_iterable([fields for _, fields in read]))
        for name in filterfalse(settled.__contains__, names):
            column = columns.get(name) or columns.setdefault(name, Column(name))
            for place, fields in read:
                column.see(place, fields.get(name))
            if not column.may_hold_prices and name.casefold() not in named:
                settled.add(name)
        rows += len(some)
        progress("Checking", len(some), None)
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"{source.path} has over {MAX_COLUMNS} columns. Keep fewer.")
    if not columns:
        cause = f" ({': '.join(first_rejection)})" if first_rejection else ""
        raise InputError(f"{source.path} has no rows to load{cause}.")
    if source.id_field is not None and not any(map(source.is_id, columns)):
        raise NoIdsError(
            f"{source.path} has no values in a column {source.id_field!r}. Name one of "
            f"{', '.join(map(repr, columns))} with --id-field, or pass --make-ids."
        )
    values, counts = np.unique(np.asarray(hashes), return_counts=True)
    return Survey(rows, columns, frozenset(values[counts > 1].tolist()))


class NoIdsError(InputError):
    """The file lacks the id column."""


def _checked(source: Source, record: FileRow | Rejection) -> Checked:
    if isinstance(record, Rejection):
        return *record, None
    id_ = _record_id(source, record)
    return (record.place, id_, record.fields) if isinstance(id_, str) else (*id_, None)


def _record_id(source: Source, record: FileRow) -> str | Rejection:
    fields, shop = record.fields, f"{source.merchant}:" if source.merchant else ""
    if source.id_field is None:
        content = repr(sorted(fields.items())).encode()
        return shop + blake2b(content, digest_size=10).hexdigest()
    value = fields.get(source.id_field)
    if value is None:
        value = next((fields[name] for name in fields if source.is_id(name)), None)
    if type(value) is not str:
        if isinstance(value, (float, Decimal)) and abs(float(value)) < 2**53 and not value % 1:
            value = int(value)  # A table with gaps stores whole numbers as floats.
        if value is not None and type(value) is not int:
            shown = orjson.dumps(value, default=str).decode()[:40]
            return Rejection(record.place, f"its id {shown} is neither text nor a whole number")
        value = "" if value is None else str(value)
    if not (value := value.strip()):
        return Rejection(record.place, f"its {source.id_field!r} is empty")
    if len((id_ := shop + value).encode("utf-8", "replace")) > MAX_ID_BYTES:
        return Rejection(record.place, f"its id is longer than {MAX_ID_BYTES} bytes")
    return id_
