"""One stream of records from a file in any of our formats."""

import zlib
from collections.abc import Iterator

from clustercar.errors import InputError
from clustercar.files.delimited import read_delimited
from clustercar.files.feeds import read_feed
from clustercar.files.objects import read_json, read_ndjson, read_parquet
from clustercar.files.source import FileRow, Rejection, Source
from clustercar.files.workbooks import read_workbook

_READERS = {
    "csv": read_delimited,
    "json": read_json,
    "ndjson": read_ndjson,
    "parquet": read_parquet,
    "xlsx": read_workbook,
    "xml": read_feed,
}


def read(source: Source) -> Iterator[FileRow | Rejection]:
    try:
        yield from _READERS[source.resolved_format()](source)
    except UnicodeError as error:
        raise InputError(
            f"{source.path} is not {source.encoding.removesuffix('-sig')} text"
            f"{_excerpt(error)}. Name its encoding with --encoding: Excel on Windows writes "
            "cp1252 for CSV in western languages."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {source.path}: {error}") from error


def _excerpt(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" at {bytes(error.object[max(error.start - 20, 0) : error.end + 20])!r}"
