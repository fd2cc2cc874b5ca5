"""Documents into a file, which appears only once it is whole."""

import csv
import glob
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import duckdb
import orjson

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files.spreadsheets import ENCODING, as_text

MAX_COLUMNS = 2_000
_LARGEST_EXACT, _LARGEST_DOCUMENT = 2**53, 2**28
_ROWS_AT_ONCE = 2_000
Columns = dict[str, set[type]]


def write_file(path: Path, format_: str, documents: Iterable[Json]) -> None:
    try:
        with TemporaryDirectory(prefix=".clustercar-", dir=path.parent) as folder:
            unfinished = Path(folder, "unfinished")
            WRITERS[format_](unfinished, documents)
            if path.exists():  # Whoever was kept from reading it still is.
                shutil.copymode(path, unfinished)
            unfinished.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    except duckdb.Error as error:
        raise InputError(f"Cannot write {path}: {str(error).splitlines()[0]}") from error


def _ndjson(path: Path, documents: Iterable[Json], errors: str = "backslashreplace") -> None:
    """By default half an emoji becomes the escape that JSON has for it."""
    with path.open("wb") as file:
        file.writelines(_encoded(each, errors) + b"\n" for each in documents)


def _encoded(value: Any, errors: str) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:  # Half an emoji, or a number of over 64 bits.
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors=errors)


def _csv(path: Path, documents: Iterable[Json]) -> None:
    """In one pass, unless a column shows only after the first rows have been written."""
    csv.field_size_limit(_LARGEST_DOCUMENT)
    columns: Columns = {"_id": {str}}
    header: list[str] = []
    with _opened(path, "w") as file:
        writer = csv.writer(file)
        for rows in _flat_batches(documents, columns):
            if not header:
                writer.writerow(header := [*map(as_text, columns)])
            cells = (_cells([row.get(name) for row in rows]) for name in columns)
            writer.writerows(zip(*cells, strict=True))
    if len(header) < len(columns):
        with _opened(path.rename(path.with_name("rows")), "r") as short, _opened(path, "w") as file:
            writer = csv.writer(file)
            writer.writerow(map(as_text, columns))
            written = islice(csv.reader(short), 1, None)
            writer.writerows(row + [""] * (len(columns) - len(row)) for row in written)


def _opened(path: Path, mode: str) -> IO[str]:
    return path.open(mode, encoding=ENCODING, errors="replace", newline="")


def _parquet(path: Path, documents: Iterable[Json]) -> None:
    columns: Columns = {"_id": {str}}

    def typed() -> Iterator[Json]:
        for rows in _flat_batches(documents, columns):
            for name, kinds in columns.items():
                kinds.update({type(row[name]) for row in rows if name in row})
            yield from rows

    # The columns and their types come first, and only the last document may settle them.
    _ndjson(spool := path.with_name("rows"), typed(), "replace")
    if len({name.casefold() for name in columns}) < len(columns):
        raise InputError(
            "Two fields differ only in letter case, which Parquet's writer refuses. Use NDJSON."
        )
    types = {name: _sql_type(kinds) for name, kinds in columns.items()}
    with duckdb.connect() as database:
        rows = database.read_json(
            glob.escape(str(spool)),
            columns=types,
            format="newline_delimited",
            hive_partitioning=False,
            maximum_object_size=_LARGEST_DOCUMENT,
        )
        rows.write_parquet(str(path))


def _flat_batches(documents: Iterable[Json], columns: Columns) -> Iterator[list[Json]]:
    """Before each, `columns` gains the names that it brings."""
    remaining = iter(documents)
    while rows := [_flattened(each, "", {}) for each in islice(remaining, _ROWS_AT_ONCE)]:
        for name in dict.fromkeys(chain.from_iterable(rows)):
            columns.setdefault(name, set())
        if len(columns) > MAX_COLUMNS:
            raise InputError(f"The documents have over {MAX_COLUMNS:,} fields. Use NDJSON.")
        yield rows


def _flattened(document: Json, prefix: str, row: Json) -> Json:
    for key, value in document.items():
        if (kind := type(value)) is str:
            row[prefix + key] = value
        elif kind is dict:
            _flattened(value, f"{prefix}{key}.", row)
        elif kind is list or (kind is int and abs(value) > _LARGEST_EXACT):
            row[prefix + key] = _encoded(value, "replace").decode()
        elif value is not None:
            row[prefix + key] = value
    return row


def _cells(values: list[Any]) -> list[Any]:
    """Of one column, whose values mostly repeat. A spreadsheet would round a long whole number."""
    texts = (
        each for each in {*values} if type(each) is str or (type(each) is int and each >= 1e11)
    )
    marked = {each: cell for each in texts if (cell := as_text(str(each))) is not each}
    return [*map(marked.get, values, values)] if marked else values


def _sql_type(kinds: set[type]) -> str:
    if kinds == {bool}:
        return "BOOLEAN"
    return "BIGINT" if kinds == {int} else "DOUBLE" if kinds <= {int, float} else "VARCHAR"


WRITERS: dict[str, Callable[[Path, Iterable[Json]], None]] = {
    "csv": _csv,
    "ndjson": _ndjson,
    "parquet": _parquet,
}
