"""Documents into a file, which appears only once it is whole."""

import csv
import glob
import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import orjson

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.files.spreadsheets import ENCODING, as_text

MAX_COLUMNS = 2_000
_LARGEST_EXACT = 2**53
Columns = dict[str, set[type]]


def write_file(path: Path, format_: str, documents: Iterable[Json]) -> None:
    try:
        with TemporaryDirectory(prefix=".clustercar-", dir=path.parent) as folder:
            unfinished = Path(folder, "unfinished")
            WRITERS[format_](unfinished, documents)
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
    columns = _spooled(spool := path.with_name("rows"), documents)
    with spool.open("rb") as rows, path.open("w", encoding=ENCODING, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, columns))
        writer.writerows(map(_cell, map(row.get, columns)) for row in map(orjson.loads, rows))


def _parquet(path: Path, documents: Iterable[Json]) -> None:
    columns = _spooled(spool := path.with_name("rows"), documents)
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
            maximum_object_size=2**28,
        )
        rows.write_parquet(str(path))


def _spooled(spool: Path, documents: Iterable[Json]) -> Columns:
    """A table names its columns first, and only the last document may show the last of them."""
    columns: Columns = {"_id": {str}}
    seen: set[tuple[str, type]] = set()

    def flat() -> Iterator[Json]:
        for document in documents:
            row = _flattened(document, "", {})
            if not seen.issuperset(kinds := [*zip(row, map(type, row.values()), strict=True)]):
                seen.update(kinds)
                for name, kind in kinds:
                    columns.setdefault(name, set()).add(kind)
            if len(columns) > MAX_COLUMNS:
                raise InputError(f"The documents have over {MAX_COLUMNS:,} fields. Use NDJSON.")
            yield row

    _ndjson(spool, flat(), "replace")
    return columns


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


@lru_cache(maxsize=4_096, typed=True)
def _cell(value: Any) -> Any:
    is_a_code = type(value) is int and value >= 10**11  # A spreadsheet would round it.
    return as_text(str(value)) if is_a_code or isinstance(value, str) else value


def _sql_type(kinds: set[type]) -> str:
    if kinds == {bool}:
        return "BOOLEAN"
    return "BIGINT" if kinds == {int} else "DOUBLE" if kinds <= {int, float} else "VARCHAR"


WRITERS: dict[str, Callable[[Path, Iterable[Json]], None]] = {
    "csv": _csv,
    "ndjson": _ndjson,
    "parquet": _parquet,
}
